"""A field cut into regions that follow its grains, and pictures of what each region counts for."""

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.images import Pixels
from lithoscope.inference.session import Floats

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
