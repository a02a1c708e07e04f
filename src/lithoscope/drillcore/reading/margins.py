"""The parts of a photo that are not core, where boards, labels, box edges and rulers are."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.records.tray import Row, Tray

# In core diameters: the narrowest margin worth reading, and the widest wall between two rows of one box.
NARROWEST, WIDEST_WALL = 0.25, 0.7
# A margin overlaps the rows by this much, so that no figure at its edge is cut.
OVERLAP = 0.15

Patch = tuple[float, float, float, float]


def margins_of(tray: Tray) -> list[Row]:
    """Rectangles square to the rows, each given by its axis, which is as level as can be, and its width."""
    diameter_px = float(np.median([row.diameter_px for row in tray.rows]))
    along = np.median(
        [row.direction * np.sign(row.direction @ tray.rows[0].direction) for row in tray.rows], 0
    )
    along *= np.sign(along[np.abs(along).argmax()]) / np.hypot(*along)
    axes = np.array([along, along[::-1] * (-1, 1)])
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * tray.size_px @ axes.T
    rows = sorted((_extent(row, axes) for row in tray.rows), key=lambda extent: extent[1])
    patches = _around(rows, (*corners.min(axis=0), *corners.max(axis=0)), diameter_px)
    least_px = (NARROWEST + OVERLAP) * diameter_px
    return [
        _level(patch, axes) for patch in patches if min(patch[2] - patch[0], patch[3] - patch[1]) > least_px
    ]


def _extent(row: Row, axes: NDArray[np.float64]) -> Patch:
    """Its left, top, right and bottom, less what a slant would add."""
    (left, high), (right, low) = np.sort(np.array([row.start, row.end]) @ axes.T, axis=0)
    half_px = max(0, (0.5 - OVERLAP) * row.diameter_px - (low - high) / 2)
    inset_px = OVERLAP * row.diameter_px
    return left + inset_px, (high + low) / 2 - half_px, right - inset_px, (high + low) / 2 + half_px


def _around(rows: list[Patch], photo: Patch, diameter_px: float) -> Iterator[Patch]:
    left, top, right, bottom = photo
    yield left, top, right, rows[0][1]
    yield left, rows[-1][3], right, bottom
    for above, below in pairwise(rows):
        if below[1] - above[3] > (WIDEST_WALL + 2 * OVERLAP) * diameter_px:
            yield left, above[3], right, below[1]
    high, low = max(top, rows[0][1] - diameter_px / 2), min(bottom, rows[-1][3] + diameter_px / 2)
    yield left, high, max(row[0] for row in rows), low
    yield min(row[2] for row in rows), high, right, low


def _level(patch: Patch, axes: NDArray[np.float64]) -> Row:
    left, top, right, bottom = patch
    x, y = (left + right) / 2, (top + bottom) / 2
    if abs(axes[0, 0]) >= abs(axes[0, 1]):
        ends, width_px = [(left, y), (right, y)], bottom - top
    else:
        ends, width_px = [(x, bottom), (x, top)], right - left
    start, end = (np.array(ends) @ axes).tolist()
    return Row(tuple(start), tuple(end), float(width_px))
