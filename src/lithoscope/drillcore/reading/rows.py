"""Finding the rows of core in a photo.

A small network marks the axes of lying rows and says how thick the core is. If it sees little core, it is
shown the photo the other way up too, and the way in which it sees more stands.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from lithoscope.drillcore.reading.axes import CELL_PX, chances_along, rows_in_maps
from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.images import Pixels, resized
from lithoscope.inference.session import Floats, Session, as_batch, sigmoid

FIRST_LOOK_PIXELS = 380 * 380
MOST_PIXELS = 1000 * 1000
BEST_DIAMETER_PX = 32
GOOD_DIAMETERS_PX = (22, 52)
MULTIPLE_PX = 32
# When less of the photo than this lies on an axis, the finder looks again from nearer and further.
LITTLE_CORE = 0.07
OTHER_SCALES = (0.4, 0.65, 1.5)


@dataclass(frozen=True)
class FoundRow:
    """`support` is the finder's belief in the row, at even steps from its start to its end."""

    row: Row
    support: Floats


@dataclass(frozen=True)
class _Look:
    """Rows, longest first, as they lie in the photo; in its mirror image about the diagonal if `upright`."""

    rows: list[Row]
    upright: bool
    scale: float
    axis: Floats

    @property
    def on_axis(self) -> float:
        return float((self.axis**3).mean()) if self.rows else 0.0

    @property
    def well_sized(self) -> bool:
        return (
            bool(self.rows)
            and GOOD_DIAMETERS_PX[0] <= self.rows[0].diameter_px * self.scale <= GOOD_DIAMETERS_PX[1]
        )

    @property
    def merit(self) -> float:
        return self.on_axis * (1.5 if self.well_sized else 1)


def find_rows(photo: Pixels, photo_scale: float, finder: Session) -> list[FoundRow]:
    """Rows in reading order, from a copy of the photo that is `photo_scale` times its full size."""
    look = _best_look(photo, finder)

    def in_photo(point: Point) -> Point:
        x, y = point[::-1] if look.upright else point
        return float(x / photo_scale), float(y / photo_scale)

    return [
        FoundRow(
            Row(in_photo(row.start), in_photo(row.end), float(row.diameter_px / photo_scale)),
            chances_along(look.axis, np.linspace(row.start, row.end, 100) * look.scale),
        )
        for box in _boxes(look.rows)
        for row in _evened(box)
    ]


def _best_look(photo: Pixels, finder: Session) -> _Look:
    def best(looks: Iterable[_Look]) -> _Look:
        return max(looks, key=lambda look: look.merit)

    def look_at(scale: float, ways: Sequence[bool] = (False, True)) -> _Look:
        small = resized(photo, scale)
        return best(_look(small, upright, photo.shape[:2], finder) for upright in ways)

    area = photo.shape[0] * photo.shape[1]
    look = look_at(scale := math.sqrt(FIRST_LOOK_PIXELS / area), [False])
    if look.on_axis < LITTLE_CORE:
        look = best([look, look_at(scale, [True])])
    if look.on_axis < LITTLE_CORE:
        look = best([look, *(look_at(scale * factor) for factor in OTHER_SCALES)])
    if look.rows and not look.well_sized:
        scale = min(BEST_DIAMETER_PX / look.rows[0].diameter_px, math.sqrt(MOST_PIXELS / area))
        look = best([look, look_at(scale, [look.upright])])
    return look


def _look(small: Pixels, upright: bool, photo_shape: tuple[int, ...], finder: Session) -> _Look:
    y_step, x_step = np.divide(photo_shape, small.shape[:2])
    if upright:
        small, x_step, y_step = np.asarray(cv2.transpose(small)), y_step, x_step
    height, width = small.shape[:2]
    padded = np.pad(small, ((0, -height % MULTIPLE_PX), (0, -width % MULTIPLE_PX), (0, 0)))
    maps = finder(as_batch([padded]))[0][0, :, : math.ceil(height / CELL_PX), : math.ceil(width / CELL_PX)]
    axis = sigmoid(maps[0])
    rows = []
    for row in rows_in_maps(axis, BEST_DIAMETER_PX * np.exp(maps[1])):
        start, end = ((x * x_step, y * y_step) for x, y in (row.start, row.end))
        rows.append(Row(start, end, row.diameter_px * y_step))
    return _Look(rows, upright, 1 / y_step, axis)


def _boxes(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows that lie beside each other, top first. Boxes that stand end to end come left first."""
    boxes: list[list[Row]] = []
    for row in rows:
        middle = row.point_at(0.5)
        box = next((box for box in boxes if any(0 < each.position_of(middle) < 1 for each in box)), None)
        if box is None:
            boxes.append(box := [])
        box.append(row)
    boxes.sort(key=lambda box: box[0].point_at(0.5)[0])
    # Compare rows at one place along the box, so that tilt cannot swap a short row with its neighbour.
    return [
        sorted(box, key=lambda row: row.point_at(row.position_of(box[0].point_at(0.5)))[1]) for box in boxes
    ]


def _evened(box: Sequence[Row]) -> list[Row]:
    """A row that stops well short of its neighbours' ends runs on to them, as its channel does."""
    evened = []
    for index, row in enumerate(box):
        beside = [*box[max(0, index - 2) : index], *box[index + 1 : index + 3]] or [row]
        slack = 1.5 * row.diameter_px / row.length_px
        start = median(row.position_of(other.start) for other in beside)
        end = median(row.position_of(other.end) for other in beside)
        start, end = start if start < -slack else 0, end if end > 1 + slack else 1
        evened.append(Row(row.point_at(start), row.point_at(end), row.diameter_px))
    return evened
