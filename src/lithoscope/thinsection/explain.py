"""Why an image matches a class: SHAP values over its regions, and where a routed network looked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.images import Pixels
from lithoscope.inference.session import Floats
from lithoscope.thinsection.backbone import Backbone, Exported
from lithoscope.thinsection.head import Space
from lithoscope.thinsection.views import VIEW_PX, cut_view, squares_of

HIDING_BLUR_PX = 12
# Each region costs several passes of the network. Trained networks are slower, and get fewer.
REGIONS = 60
FEWER_REGIONS = 24

_shap_random = Lock()  # the library draws from NumPy's global generator


@dataclass(frozen=True)
class Attribution:
    """`values` has one number for each region. They add up to `match` less `hidden_match`."""

    regions: Regions
    values: Floats
    match: float
    hidden_match: float


def hidden(field: Pixels) -> Pixels:
    """The field with its grains blurred away."""
    return np.asarray(cv2.GaussianBlur(field, (0, 0), HIDING_BLUR_PX))


def attribute(field: Pixels, backbone: Backbone, space: Space, label: int) -> Attribution:
    """Share out the image's match to a class.

    The match is a cosine. With the image's own length held as the divisor, it is a sum over the views,
    so each view is explained by itself: six small problems, in place of one too large for a laptop.
    """
    squares, blurred = squares_of(field), hidden(field)
    views = [cut_view(field, square, turns) for turns, square in enumerate(squares)]
    places = space.place(backbone(views))
    divisor = np.linalg.norm(places.sum(0))

    def part(view: Pixels) -> float:
        return float(space.place(backbone([view])[0]) @ space.prototypes[label] / divisor)

    regions = regions_of(field, FEWER_REGIONS if isinstance(backbone, Exported) else REGIONS)
    values, base = np.zeros(regions.max() + 1, np.float32), 0.0
    for turns, (square, view) in enumerate(zip(squares, views, strict=True)):
        seen, own = np.unique(np.rot90(_sampled(regions[square.area], VIEW_PX), turns), return_inverse=True)
        view_values, view_base = _shap_values(part, view, cut_view(blurred, square, turns), own)
        values[seen] += view_values
        base += view_base
    return Attribution(regions, values, float(places.sum(0) @ space.prototypes[label] / divisor), base)


def _shap_values(
    score: Callable[[Pixels], float], view: Pixels, blurred: Pixels, regions: Regions
) -> tuple[Floats, float]:
    import shap

    count = regions.max() + 1

    @cache
    def score_showing(shown: tuple[float, ...]) -> float:
        return score(np.where(np.array(shown)[regions, None], view, blurred))

    def scores(masks: Floats) -> NDArray[np.float64]:
        return np.array([score_showing(tuple(mask)) for mask in masks])

    with _shap_random:
        state = np.random.get_state()
        # Regions are shown in one order and hidden in the same: exact for their own effects and for pairs.
        explainer = shap.PermutationExplainer(scores, _as_floats, seed=0)
        found = explainer(np.ones((1, count)), max_evals=2 * count + 1, silent=True)
        np.random.set_state(state)
    return found.values.ravel(), float(found.base_values.item())


def _as_floats(mask: NDArray[np.bool_], shown: Floats) -> Floats:
    return (mask * shown)[None]


def _sampled(numbers: Regions, side: int) -> Regions:
    """A square of numbers at another size."""
    nearest = np.arange(side) * len(numbers) // side
    return numbers[np.ix_(nearest, nearest)]


def routes_picture(field: Pixels, backbone: Backbone) -> Pixels | None:
    """The two overviews side by side. A region is brighter the more regions were routed to it."""
    squares = squares_of(field)[:2]
    views = [cut_view(field, square, turns) for turns, square in enumerate(squares)]
    if not isinstance(backbone, Exported) or (routes := backbone.routes(views)) is None:
        return None
    side, pictures = round(routes.shape[1] ** 0.5), []
    for turns, (square, chosen) in enumerate(zip(squares, routes, strict=True)):
        visits = np.rot90(np.bincount(chosen.ravel(), minlength=side**2).reshape(side, side), -turns)
        light = _sampled(visits, square.side)
        pictures.append(field[square.area] * (0.15 + 0.85 * light / light.max())[..., None])
    return np.hstack(pictures).astype(np.uint8)


# A field cut into regions that follow its grains, and pictures of what each region counts for.

Regions = NDArray[np.intp]  # each pixel's region, numbered from 0

RED, BLUE = (235, 20, 60), (0, 105, 255)
GAP_PX = 8
# Detail finer than this belongs to a grain, and does not part two.
FINEST_PX = 11
SEED_PX = 5
SEED_SPACING = 0.72  # times the side of an average region


def regions_of(field: Pixels, count: int) -> Regions:
    """Each region floods outwards from a calm spot until it meets the edge of a grain, or another region.

    Coarse grains and pores get their own. Fine ones are gathered into patches of fabric.
    """
    smooth = cv2.GaussianBlur(cv2.medianBlur(field, FINEST_PX), (0, 0), 1.5)
    flooded = cv2.watershed(smooth, _seeds(np.asarray(smooth), count)).astype(np.float32)
    whole = np.where(
        flooded > 0, flooded, cv2.dilate(flooded, np.ones((5, 5), np.uint8))
    )  # the lines between
    return np.unique(whole, return_inverse=True)[1]


def _seeds(smooth: Pixels, count: int) -> NDArray[np.int32]:
    """Numbered spots where the picture has the fewest edges, kept apart."""
    edges = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)).max(2)
    busy, seeds = cv2.GaussianBlur(edges.astype(np.float32), (0, 0), 8), np.zeros(edges.shape, np.int32)
    for number in range(1, count + 1):
        calmest = cv2.minMaxLoc(busy)[2]
        cv2.circle(seeds, calmest, SEED_PX, number, cv2.FILLED)
        cv2.circle(busy, calmest, round(SEED_SPACING * (busy.size / count) ** 0.5), 256, cv2.FILLED)
    return seeds


def evidence_picture(field: Pixels, regions: Regions, values: Floats) -> Pixels:
    """The field, and beside it the same in grey, with regions red for the class and blue against it."""
    density = values / np.bincount(regions.ravel())
    full = max(np.quantile(np.abs(density), 0.9), 1e-20)  # so that one small region does not pale the rest
    shown = (density / full).clip(-1, 1)[regions, None]
    colour, strength = np.where(shown > 0, RED, BLUE), np.abs(shown)
    grey = cv2.normalize(cv2.cvtColor(field, cv2.COLOR_RGB2GRAY), None, 90, 255, cv2.NORM_MINMAX)[..., None]
    # A tint multiplies, so that the grains show through it.
    tinted = grey * (1 - 0.75 * strength * (1 - colour / 255))
    edges = cv2.morphologyEx(regions.astype(np.uint16), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    tinted[edges] *= 0.45
    return np.hstack([field, np.full((len(field), GAP_PX, 3), 255), tinted]).astype(np.uint8)
