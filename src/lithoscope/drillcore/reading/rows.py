"""Finding the rows of core in a photo.

A network marks the axes of lying channels, the core's thickness, and the rock. If it sees little core, it is
shown the photo the other way up too, and the way in which it sees more stands.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.reading.networks import CoreNetworks
from lithoscope.drillcore.records.tray import LARGEST_TAPER, Point, Row
from lithoscope.images import Pixels, resized
from lithoscope.inference.session import Floats, sigmoid

FIRST_LOOK_PIXELS = 380 * 380
MOST_PIXELS = 1000 * 1000
BEST_DIAMETER_PX = 32
GOOD_DIAMETERS_PX = (22, 52)
# When less of the photo than this lies on an axis, the finder looks again from nearer and further.
LITTLE_CORE = 0.07
OTHER_SCALES = (0.4, 0.65, 1.5)


@dataclass(frozen=True)
class FoundRow:
    """A channel. At even steps from its start to its end: the chance of an axis, and the log-odds of rock."""

    row: Row
    support: Floats
    rock: Floats


@dataclass(frozen=True)
class _Look:
    """Rows, longest first, as they lie in the photo; in its mirror image about the diagonal if `upright`."""

    rows: list[Row]
    upright: bool
    scale: float
    axis: Floats
    rock: Floats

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


def find_rows(photo: Pixels, photo_scale: float, networks: CoreNetworks) -> list[FoundRow]:
    """Channels in reading order, from a copy of the photo that is `photo_scale` times its full size."""
    look = _best_look(photo, networks)

    def in_photo(point: Point) -> Point:
        x, y = point[::-1] if look.upright else point
        return float(x / photo_scale), float(y / photo_scale)

    def found(row: Row) -> FoundRow:
        steps = np.linspace(0, 1, 2 + round(row.length_px * look.scale / CELL_PX))
        points = look.scale * np.array([row.point_at(step) for step in steps])
        whole = Row(in_photo(row.start), in_photo(row.end), row.diameter_px / photo_scale, taper=row.taper)
        return FoundRow(whole, values_at(look.axis, points), values_at(look.rock, points))

    return [found(row) for box in fitted_boxes(look.rows) for row in box]


def _best_look(photo: Pixels, networks: CoreNetworks) -> _Look:
    def best(looks: Iterable[_Look]) -> _Look:
        return max(looks, key=lambda look: look.merit)

    def look_at(scale: float, ways: Sequence[bool] = (False, True)) -> _Look:
        small = resized(photo, scale)
        return best(_look(small, upright, photo.shape[:2], networks) for upright in ways)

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


def _look(small: Pixels, upright: bool, photo_shape: tuple[int, ...], networks: CoreNetworks) -> _Look:
    y_step, x_step = np.divide(photo_shape, small.shape[:2])
    if upright:
        small, x_step, y_step = np.asarray(cv2.transpose(small)), y_step, x_step
    height, width = small.shape[:2]
    maps = networks.tray(small)[:, : math.ceil(height / CELL_PX), : math.ceil(width / CELL_PX)]
    axis = sigmoid(maps[0])
    rows = []
    for row in rows_in_maps(axis, BEST_DIAMETER_PX * np.exp(maps[1])):
        start, end = ((x * x_step, y * y_step) for x, y in (row.start, row.end))
        rows.append(Row(start, end, float(row.diameter_px * y_step), taper=row.taper))
    return _Look(rows, upright, 1 / y_step, axis, maps[2])


# From the row finder's maps to straight rows, each running left to right.

CELL_PX = 4
ON_AXIS, SURELY_ON_AXIS = 0.35, 0.5
# In diameters: the mean distance from a fitted line beyond which a mark is two rows run together.
WIDEST_MARK = 0.3
SHORTEST_ROW = 2


@dataclass(frozen=True)
class _Mark:
    """Cells of the network's map that lie on one axis."""

    points: NDArray[np.float64]
    weights: Floats
    diameters: Floats

    def __add__(self, other: _Mark) -> _Mark:
        return _Mark(
            np.concatenate([self.points, other.points]),
            np.concatenate([self.weights, other.weights]),
            np.concatenate([self.diameters, other.diameters]),
        )

    def fit(self) -> Row:
        centre = np.average(self.points, axis=0, weights=self.weights)
        offsets = self.points - centre
        direction = np.linalg.eigh((offsets.T * self.weights) @ offsets)[1][:, 1]
        direction *= np.copysign(1, direction[0])
        along = offsets @ direction
        start, end = (centre + reach * direction for reach in (along.min() - 1, along.max() + 1))
        # Its own taper is only a hint, until the other rows of its box bear it out.
        growth = (self.weights * along) @ np.log(self.diameters) / ((self.weights * along) @ along + 1e-9)
        taper = math.exp(growth * np.ptp(along))
        return Row(tuple(start.tolist()), tuple(end.tolist()), float(np.median(self.diameters)), taper=taper)


def rows_in_maps(axis: Floats, diameter_px: Floats) -> list[Row]:
    """Rows, longest first, from each cell's chance of lying on an axis and the core's diameter there."""
    rows = [mark.fit() for mark in _mended(list(_marks(axis, diameter_px, ON_AXIS)), axis)]
    rows = _without_strays(sorted(rows, key=lambda row: -row.length_px))
    return rows if rows and rows[0].length_px > SHORTEST_ROW * rows[0].diameter_px else []


def _marks(axis: Floats, diameter_px: Floats, threshold: float) -> Iterator[_Mark]:
    count, owners = cv2.connectedComponents((axis > threshold).astype(np.uint8), connectivity=4)
    for owner in range(1, count):
        ys, xs = np.nonzero(owners == owner)
        mark = _Mark((np.column_stack([xs, ys]) + 0.5) * CELL_PX, axis[ys, xs], diameter_px[ys, xs])
        row = mark.fit()
        off_axis_px = np.abs((mark.points - row.start) @ row.sideways).mean()
        if off_axis_px > WIDEST_MARK * row.diameter_px:
            yield from _marks(np.where(owners == owner, axis, 0), diameter_px, threshold + 0.1)
        elif mark.weights.max() > SURELY_ON_AXIS and row.length_px > row.diameter_px:
            yield mark


def _mended(marks: list[_Mark], axis: Floats) -> list[_Mark]:
    """Join the parts of a row that a tag or a shadow has parted, but not rows of two boxes end to end."""
    marks = sorted(marks, key=lambda mark: -len(mark.points))
    rows = [mark.fit() for mark in marks]
    for first, row in enumerate(rows):
        for second in range(first + 1, len(rows)):
            if _continues(row, rows[second], rows, axis):
                rest = [mark for index, mark in enumerate(marks) if index not in (first, second)]
                return _mended([marks[first] + marks[second], *rest], axis)
    return marks


def _continues(row: Row, other: Row, rows: list[Row], axis: Floats) -> bool:
    slack_px = 0.4 * row.diameter_px
    if max(row.distance_px(other.start), row.distance_px(other.end)) > slack_px + 0.02 * other.length_px:
        return False
    near, far = sorted(map(row.position_of, (other.start, other.end)))
    gap = np.linspace(1, max(near, 1), 9) if near + far > 1 else np.linspace(min(far, 0), 0, 9)
    if values_at(axis, [row.point_at(position) for position in gap]).min() > 0.15:
        return True
    middle = row.point_at(float(gap[4]))
    beside = [each for each in rows if slack_px < each.distance_px(middle) < 3.5 * row.diameter_px]
    return any(0.03 < each.position_of(middle) < 0.97 for each in beside)


def _without_strays(rows: list[Row]) -> list[Row]:
    """Drop marks that lie across, within, or far out of scale with the longer rows."""
    kept = rows[:1]
    for row in rows[1:]:
        middle, longest = row.point_at(0.5), kept[0]
        passing = (each for each in kept if 0 < each.position_of(middle) < 1)
        nearest = min(passing, key=lambda each: each.distance_px(middle), default=None)
        apart = nearest.distance_px(middle) / nearest.diameter_px if nearest else math.inf
        aligned = row.direction @ longest.direction > 0.9
        if not (aligned and apart > 0.6 and 0.5 < row.diameter_px / longest.diameter_px < 2):
            continue
        if nearest and apart < 2 and row.length_px < 0.5 * nearest.length_px:
            # The last pieces in a box: too short a mark to aim by, so it lies as its neighbour does.
            start, end = (middle + half * row.length_px * nearest.direction for half in (-0.5, 0.5))
            kept.append(Row(tuple(start), tuple(end), row.diameter_px))
        elif row.length_px > 0.3 * longest.length_px:
            kept.append(row)
    return kept


def values_at(cells: Floats, points_px: ArrayLike) -> Floats:
    """A map's values under points of the picture that the finder saw."""
    xs, ys = (np.asarray(points_px) / CELL_PX).astype(int).T
    return cells[ys.clip(0, cells.shape[0] - 1), xs.clip(0, cells.shape[1] - 1)]


# Fits the rows of a box together: they are parallel on the ground, and so meet at one vanishing point.

# Standard deviations. In diameters: of where a row's end was seen, and of how askew core really lies there.
SEEN, ASKEW = 0.06, 0.08
# Of the log of a taper: as the core's thickness shows it, and among photos.
BY_THICKNESS, USUAL = 0.1, 0.2
# In diameters: a row that stops further than this from its neighbours' ends runs on to them.
SHORT = 1.5


def fitted_boxes(rows: Sequence[Row]) -> list[list[Row]]:
    """`rows` run to the right, and the longest is first. Boxes that stand end to end come left first."""
    boxes: list[list[Row]] = []
    for row in rows:
        middle = row.point_at(0.5)
        box = next((box for box in boxes if any(0 < each.position_of(middle) < 1 for each in box)), None)
        if box is None:
            boxes.append(box := [])
        box.append(row)
    return [_evened(_converging(box)) for box in sorted(boxes, key=lambda box: box[0].point_at(0.5)[0])]


def _converging(box: Sequence[Row]) -> list[Row]:
    """Top row first, by weighted least squares.

    Lines through one point have slopes that change evenly with their offsets, and that rate of change is
    also the rate at which things grow along the rows. The core's own thickness is a second witness of it.
    """
    longest = box[0]
    centre, axes = np.add(longest.start, longest.end) / 2, np.array([longest.direction, longest.sideways])
    ends = (np.array([(row.start, row.end) for row in box]) - centre) @ axes.T
    middles, (lengths, rises) = ends.mean(axis=1), (ends[:, 1] - ends[:, 0]).T
    slopes, shares = rises / lengths, lengths / longest.length_px
    seen = (2 * SEEN * longest.diameter_px / lengths / shares) ** 2
    askew = (2 * ASKEW * longest.diameter_px / longest.length_px) ** 2
    offsets, weights = middles[:, 1] - slopes * middles[:, 0] * shares, 1 / (seen + askew)
    apart = offsets - np.average(offsets, weights=weights)
    # Growth is per pixel along the rows. The three terms are the slopes', the thickness's and the prior's.
    by_thickness = np.average([np.log(row.taper) for row in box] / lengths, weights=weights)
    sure = np.array([weights @ apart**2, *(longest.length_px / np.array([BY_THICKNESS, USUAL])) ** 2])
    growth = ((weights * apart) @ slopes + sure[1] * by_thickness) / sure.sum()
    growth = np.clip(growth, *np.array([-1, 1]) * np.log(LARGEST_TAPER) / longest.length_px)
    common = np.average(slopes, weights=weights) + growth * apart
    slopes = common + (slopes - common) * askew * weights
    fitted = []
    for index in np.argsort(middles[:, 1] - slopes * middles[:, 0]):
        half = lengths[index] / 2 * np.array([1, slopes[index]])
        start, end = (centre + (middles[index] + np.array([-half, half])) @ axes).tolist()
        near, far = 1 + growth * ends[index, :, 0]
        fitted.append(Row(tuple(start), tuple(end), box[index].diameter_px, taper=float(far / near)))
    return fitted


def _evened(box: Sequence[Row]) -> list[Row]:
    """A row that stops well short of its neighbours' ends runs on to them, as its channel does."""
    evened = []
    for index, row in enumerate(box):
        beside = [*box[max(0, index - 2) : index], *box[index + 1 : index + 3]] or [row]
        slack = SHORT * row.diameter_px / row.length_px
        start = median(row.position_of(other.start) for other in beside)
        end = median(row.position_of(other.end) for other in beside)
        evened.append(row.between(start if start < -slack else 0, end if end > 1 + slack else 1))
    return evened
