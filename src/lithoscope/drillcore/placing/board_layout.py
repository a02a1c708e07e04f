"""How the lines of a board stand to each other."""

import math
import re

from lithoscope.drillcore.records.tray import Point
from lithoscope.drillcore.records.writing import Line


def label_of(line: Line, writing: tuple[Line, ...]) -> str:
    """On a form, the words in the cell to the left of a line, or else above it."""
    for axis, follows in enumerate((is_beside, is_below)):
        near = (other for other in writing if follows(other, line))
        nearest = max(near, key=lambda other: _offset(line, other.point_at(0.5))[axis], default=None)
        if nearest and not re.search(r"\d", nearest.text):
            return nearest.text
    return ""


def is_beside(one: Line, other: Line) -> bool:
    along, down = _offset(one, other.point_at(0.5))
    return along > 0 and abs(down) < 0.6 and _offset(one, other.start)[0] > _offset(one, one.end)[0] - 1


def is_below(one: Line, other: Line) -> bool:
    (left, down), (right, _) = _offset(one, other.start), _offset(one, other.end)
    half = _offset(one, one.end)[0]
    return 0.4 < down < 1.5 + other.height_px / one.height_px and left < half and right > -half


def _offset(line: Line, point: Point) -> tuple[float, float]:
    """From the line's middle, along it and down from it, in its heights."""
    (x0, y0), (x1, y1), (x, y) = line.start, line.end, line.point_at(0.5)
    size = math.dist(line.start, line.end) * line.height_px
    dx, dy = point[0] - x, point[1] - y
    return (dx * (x1 - x0) + dy * (y1 - y0)) / size, (dy * (x1 - x0) - dx * (y1 - y0)) / size
