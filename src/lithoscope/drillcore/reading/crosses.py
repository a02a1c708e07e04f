"""The X that loggers draw on both sides of a break that drilling or handling made."""

from functools import cache
from itertools import product

import cv2
import numpy as np

from lithoscope.images import Pixels

# In a strip's pixels, where the core is 80 thick: how near to its break an X's middle lies, and how far.
NEAREST_PX, FURTHEST_PX = 10, 64
# How much an X's faintest arm stands out from the rock between its arms: by this many grey levels,
# and by this share of the rock's own speckle on top of that.
LEAST_CONTRAST, OVER_SPECKLE = 8, 0.9
# From RGB to four pictures in which an ink is bright: white or yellow, black or blue, red, and blue.
INKS = np.array([[0.4, 0.5, 0.1, 0], [-0.4, -0.5, -0.1, 255], [1, -0.7, -0.3, 128], [-0.6, -0.4, 1, 128]])
SQUARE = np.ones((3, 3), np.uint8)


def has_x_marks(strip: Pixels, x_px: float) -> bool:
    """Whether a level strip shows an X of one ink on each side of the break at column `x_px`."""
    left = max(0, round(x_px) - FURTHEST_PX - 16)
    near = strip[8:-8, left : max(0, round(x_px) + FURTHEST_PX + 16)]
    offsets = left + 2 * np.arange(near.shape[1] // 2) + 1 - x_px
    sides = [(side * offsets >= NEAREST_PX) & (side * offsets <= FURTHEST_PX) for side in (-1, 1)]
    if not all(side.any() for side in sides):
        return False
    inks = np.asarray(cv2.transform(near[: len(near) // 2 * 2, : 2 * len(offsets)], INKS), np.uint8)
    rock = np.asarray(cv2.resize(inks, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    scores = _x_scores(inks, rock)[7:-7].max(axis=0)
    weaker = np.minimum(*(scores[side].max(axis=0) for side in sides))
    speckle = np.sort(cv2.morphologyEx(rock, cv2.MORPH_GRADIENT, SQUARE)[6:-6:2, ::2].reshape(-1, 4), axis=0)
    return bool((weaker >= LEAST_CONTRAST + OVER_SPECKLE * speckle[len(speckle) * 2 // 5]).any())


def _x_scores(inks: Pixels, rock: Pixels) -> Pixels:
    """At half size and for each ink, how far the dimmest point of an X outshines the rock round it."""
    strokes = cv2.dilate(inks, SQUARE)[::2, ::2].copy()
    scores = [
        cv2.subtract(cv2.erode(strokes, arms), cv2.dilate(rock, between)) for arms, between in _templates()
    ]
    return np.max(scores, axis=0)


@cache
def _templates() -> list[tuple[Pixels, Pixels]]:
    """For Xs of several sizes, widths and leans: points on the arms, and points between them."""
    templates = []
    for reach, (spread_deg, lean_deg) in product((4.5, 7), ((45, 0), (45, 12), (45, -12), (57, 0), (35, 0))):
        arms, between = np.zeros((2, 17, 17), np.uint8)
        arm_angles = np.radians(
            lean_deg + np.array([spread_deg, -spread_deg, 180 + spread_deg, 180 - spread_deg])
        )
        gap_angles = np.radians(lean_deg + np.arange(4) * 90)
        for kernel, angles, shares in (
            (arms, arm_angles, (0, 0.33, 0.66, 1)),
            (between, gap_angles, (0.85, 1.1)),
        ):
            points = np.outer(shares, reach * np.exp(1j * angles)) + 8 + 8j
            kernel[points.imag.round().astype(int), points.real.round().astype(int)] = 1
        templates.append((arms, between))
    return templates
