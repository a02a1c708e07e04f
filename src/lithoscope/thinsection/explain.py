"""Why an image matches a class: SHAP values over its area, and where a routed network looked."""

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
from lithoscope.thinsection.views import VIEW_PX, Square, cut_view, squares_of

HIDING_BLUR_PX = 12
RED, BLUE = (255, 0, 82), (0, 120, 255)
# Cells along the side of an overview, and of a detail. Trained networks are slower, and get fewer.
GRID = (5, 3)
COARSE_GRID = (3, 2)

_shap_random = Lock()  # the library draws from NumPy's global generator


@dataclass(frozen=True)
class Attribution:
    """`values` has one number for each pixel of the field. They add up to `match` less `hidden_match`."""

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

    values, base = np.zeros(field.shape[:2], np.float32), 0.0
    grid = COARSE_GRID if isinstance(backbone, Exported) else GRID
    for turns, (square, view) in enumerate(zip(squares, views, strict=True)):
        side = grid[square.side < len(field)]
        cells, view_base = _shap_cells(part, view, cut_view(blurred, square, turns), side)
        values[square.area] += _spread(np.rot90(cells, -turns), square)
        base += view_base
    return Attribution(values, float(places.sum(0) @ space.prototypes[label] / divisor), base)


def _shap_cells(
    score: Callable[[Pixels], float], view: Pixels, blurred: Pixels, side: int
) -> tuple[Floats, float]:
    import shap

    cell_of = np.arange(VIEW_PX) * side // VIEW_PX

    @cache
    def score_showing(cells: tuple[float, ...]) -> float:
        shown = np.reshape(cells, (side, side, 1))[np.ix_(cell_of, cell_of)]
        return score(np.where(shown, view, blurred))

    def scores(masks: Floats) -> Floats:
        return np.array([score_showing(tuple(mask)) for mask in masks])

    with _shap_random:
        state = np.random.get_state()
        # Cells are shown in one order and hidden in the same: exact for effects of cells and of pairs.
        explainer = shap.PermutationExplainer(scores, _as_floats, seed=0)
        found = explainer(np.ones((1, side**2)), max_evals=2 * side**2 + 1, silent=True)
        np.random.set_state(state)
    return found.values.reshape(side, side), float(found.base_values.item())


def _as_floats(mask: NDArray[np.bool_], cells: Floats) -> Floats:
    return (mask * cells)[None]


def _spread(cells: Floats, square: Square) -> Floats:
    """Each cell's value, shared evenly among its pixels."""
    cell_of = np.arange(square.side) * len(cells) // square.side
    sizes = np.bincount(cell_of)
    return (cells / np.outer(sizes, sizes)).astype(np.float32)[np.ix_(cell_of, cell_of)]


def shap_picture(field: Pixels, values: Floats) -> Pixels:
    """Red speaks for the class and blue against it, over the field in grey."""
    smooth = cv2.GaussianBlur(values, (0, 0), 6)
    strength = (0.65 * np.abs(smooth) / max(np.abs(smooth).max(), 1e-20))[..., None]
    grey = 0.8 * cv2.cvtColor(field, cv2.COLOR_RGB2GRAY)[..., None] + 50
    return (grey * (1 - strength) + np.where(smooth[..., None] > 0, RED, BLUE) * strength).astype(np.uint8)


def routes_picture(field: Pixels, backbone: Backbone) -> Pixels | None:
    """The two overviews side by side. A region is brighter the more regions were routed to it."""
    squares = squares_of(field)[:2]
    views = [cut_view(field, square, turns) for turns, square in enumerate(squares)]
    if not isinstance(backbone, Exported) or (routes := backbone.routes(views)) is None:
        return None
    side, pictures = round(routes.shape[1] ** 0.5), []
    for turns, (square, chosen) in enumerate(zip(squares, routes, strict=True)):
        visits = np.rot90(np.bincount(chosen.ravel(), minlength=side**2).reshape(side, side), -turns)
        light = _spread(visits.astype(np.float32), square)
        pictures.append(field[square.area] * (0.15 + 0.85 * light / light.max())[..., None])
    return np.hstack(pictures).astype(np.uint8)
