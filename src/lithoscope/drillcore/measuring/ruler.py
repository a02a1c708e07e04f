"""A channel's length, from the ruler or tape that lies along the rows of one photo."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.measuring.scale import whole_rows
from lithoscope.drillcore.records.tray import Point, Row, Tray
from lithoscope.drillcore.records.writing import Ruler

UNITS_M = {"mm": 0.001, "cm": 0.01, "in": 0.0254, "dm": 0.1, "ft": 0.3048, "m": 1.0}
CORE_M, CHANNEL_M = (0.03, 0.125), (0.45, 1.65)


def channel_m(tray: Tray, ruler: Ruler | None) -> float | None:
    """A ruler seldom names its unit. It is the only one in which core and channel are of sizes that exist."""
    if not ruler or not tray.rows:
        return None
    rows = whole_rows(tray.rows)
    length = abs(float(np.polyfit(_along_channel(rows, ruler.points), ruler.values, 1)[0]))
    diameter = length * median(row.diameter_px / row.length_px for row in rows)
    units = {
        unit
        for unit, unit_m in UNITS_M.items()
        if CHANNEL_M[0] <= length * unit_m <= CHANNEL_M[1] and CORE_M[0] <= diameter * unit_m <= CORE_M[1]
    }
    if ruler.unit in units:
        return length * UNITS_M[ruler.unit]
    # A rule in tenths of a foot counts to nine, and is too like one in inches.
    is_sure = len(units) == 1 and (units != {"in"} or max(ruler.values) > 9)
    return length * UNITS_M[units.pop()] if is_sure else None


def _along_channel(rows: Sequence[Row], points: Sequence[Point]) -> NDArray[np.float64]:
    """From 0 at the rows' starts to 1 at their ends, as if the tray reached the points, in perspective."""
    first, last = rows[0], rows[-1]
    if abs((np.subtract(last.start, first.start)) @ first.sideways) < first.diameter_px / 2:
        return np.array([first.position_of(point) for point in points])
    corners = np.array(
        [first.start, first.end, *sorted((last.start, last.end), key=first.position_of)], np.float32
    )
    square = cv2.getPerspectiveTransform(corners, np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32))
    return np.asarray(cv2.perspectiveTransform(np.array([points], np.float64), square)[0, :, 0], np.float64)
