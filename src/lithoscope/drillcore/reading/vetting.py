"""Whether what was found is core. Along a row, `support` is the finder's belief and `rock` the profile's."""

import cv2
import numpy as np

from lithoscope.drillcore.reading.profile import DIAMETER
from lithoscope.drillcore.records.tray import ROCK, Row
from lithoscope.images import Pixels
from lithoscope.inference.session import Floats

SURELY_ROCK, LEAST_SUPPORT = 0.75, 0.45
LONG_ROW, SHORT_ROW, SHORTEST_SCAN = 7, 3.5, 2  # in diameters
SURE_SUPPORT, STRAIGHT_SIDES = 0.82, 0.25
SIDE_PX = 16  # how far into a strip the core's side may lie


def holds_rock(row: Row, rock: Floats, support: Floats) -> bool:
    """The finder and the strip's networks must agree: an empty channel or a ruler seldom fools both."""
    is_rock = rock > 0.5
    beside = np.interp(np.linspace(0, 1, len(is_rock)), np.linspace(0, 1, len(support)), support)
    return bool(
        any(span.kind in ROCK for span in row.spans)
        and is_rock.sum() > DIAMETER / 2
        and rock[is_rock].mean() > SURELY_ROCK
        and beside[is_rock].mean() > LEAST_SUPPORT
    )


def surely_core(row: Row, strip: Pixels, support: Floats, size_px: tuple[int, int]) -> bool:
    """A slab between two joints of an outcrop is rock too, so a row must show two of three signs of core.

    They are its length, the finder's belief, and two straight sides. A scan, which is all core, has no sides.
    """
    diameters = row.length_px / row.diameter_px
    if row.diameter_px > 0.7 * min(size_px) and row.length_px > 0.8 * max(size_px):
        return diameters > SHORTEST_SCAN
    signs = diameters > LONG_ROW, support.mean() > SURE_SUPPORT, _side_contrast(strip) > STRAIGHT_SIDES
    return diameters > SHORT_ROW and sum(map(bool, signs)) >= 2


def _side_contrast(strip: Pixels) -> float:
    """The step in log brightness that lasts all along a side of the row: the lesser of the two sides'."""
    grey = strip[:, ::4].mean(axis=2, dtype=np.float32)
    lit = cv2.erode((grey > 0).view(np.uint8), np.ones((9, 1)))  # beyond the photo's edge a strip is black
    logs = np.log(grey + 12)
    steps = abs(np.median((logs[4:] - logs[:-4]) * lit[2:-2], axis=1))
    return float(min(steps[:SIDE_PX].max(), steps[-SIDE_PX:].max()))
