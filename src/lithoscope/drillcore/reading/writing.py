"""Reading the text of one photo: around its rows, and on its markers. The rock itself is passed over."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.reading.strips import Band, brightened
from lithoscope.drillcore.reading.text_lines import is_stubby, read_lines, turned, with_ruler_apart
from lithoscope.drillcore.records.reading import Line, Ruler, Writing
from lithoscope.drillcore.records.tray import Marker, Point, Row, Tray
from lithoscope.images import Raster, resized
from lithoscope.inference.ocr import find_text

# Text is looked for where the core is this thick, within limits on the photo's and one margin's size.
CORE_PX, LEAST_PHOTO_PX, MOST_MARGIN_PIXELS = 48, 640, 130_000
MARKER_PX, SMALLEST_MARKER_PX, MARKER_MARGIN = 128, 24, 1.15
TAPE_PX, MOST_TAPES = 128, 2
MOST_LINES, FEWEST_FIGURES = 40, 4


def read_writing(photo: Raster, tray: Tray, decode: Callable[[float], Raster]) -> Writing:
    """`decode` gives the photo at a larger scale, for the small numbers of a tape."""
    if not tray.rows:
        return Writing()
    row = max(tray.rows, key=lambda row: row.length_px)
    writing = _read_margins(photo, tray, row)
    if writing.ruler or row.diameter_px < CORE_PX:
        return writing
    if photo.scale < min(1, GRADUATED_PX / row.diameter_px):
        photo = decode(GRADUATED_PX / row.diameter_px)
    tapes = (_read_tape(photo, tape, row) for tape in islice(find_tapes(photo, tray), MOST_TAPES))
    return replace(writing, ruler=next(filter(None, tapes), None))


def _read_margins(photo: Raster, tray: Tray, row: Row) -> Writing:
    """Small text is seldom found sideways. So upright margins are turned too, if it may have been missed."""
    scale = max(CORE_PX / row.diameter_px, LEAST_PHOTO_PX / max(tray.size_px))
    small = Raster(resized(photo.pixels, min(1, scale / photo.scale)), photo.size_px)

    def read(areas: Iterable[Band]) -> Writing:
        boxes = [_find_boxes(small, area, min(scale, _most_scale(area))) for area in areas]
        return with_ruler_apart(read_lines(photo, boxes), row)

    level = read(margins := margins_of(tray))
    has_depths, is_upright = any(map(_may_be_depths, level.lines)), abs(row.direction[1]) > 0.7
    if has_depths and (level.ruler or not is_upright):
        return level
    sideways = read(turned(area, (0, 1)) for area in margins if area.width_px > area.length_px)
    more = () if has_depths else filter(_may_be_depths, sideways.lines)
    return Writing((*level.lines, *more), level.ruler or sideways.ruler)


def _may_be_depths(line: Line) -> bool:
    return sum(map(str.isdigit, line.text)) >= FEWEST_FIGURES


def _read_tape(photo: Raster, tape: Band, row: Row) -> Ruler | None:
    boxes = _find_boxes(photo, tape, TAPE_PX / tape.width_px)
    return with_ruler_apart(read_lines(photo, [boxes]), row).ruler


def _most_scale(margin: Band) -> float:
    return math.sqrt(MOST_MARGIN_PIXELS / (margin.length_px * margin.width_px))


def with_marker_texts(photo: Raster, row: Row) -> Row:
    """Sample tickets and spacers carry no depth, and are not read. A mark that is illegible is left out."""
    markers = (
        replace(marker, text=_marker_text(photo, marker)) if marker.kind in ("run", "mark") else marker
        for marker in row.markers
    )
    return replace(row, markers=tuple(marker for marker in markers if marker.text or marker.kind != "mark"))


def _marker_text(photo: Raster, marker: Marker) -> str:
    left, top, right, bottom = marker.box_px or (0, 0, 0, 0)
    width_px, height_px = MARKER_MARGIN * (right - left), MARKER_MARGIN * (bottom - top)
    if (side_px := math.sqrt(width_px * height_px)) < SMALLEST_MARKER_PX:
        return ""
    x, y = (left + right) / 2, (top + bottom) / 2
    face = Band((x - width_px / 2, y), (x + width_px / 2, y), height_px)
    boxes = _find_boxes(photo, face, min(3, MARKER_PX / side_px))
    # A depth of one or two figures stands alone. Beside other writing, so short a box is a blot or a count.
    lines = read_lines(photo, [[box for box in boxes if not is_stubby(box)] or boxes[:1]])
    return "; ".join(line.text for line in lines)


def _find_boxes(photo: Raster, area: Band, scale: float) -> list[Band]:
    """The lines of text in an area, the tallest first."""
    height_px = area.width_px * scale
    frame = area.frame(height_px, math.ceil(height_px))
    boxes = []
    for box in find_text(brightened(frame.cut(photo.pixels, photo.scale))):
        (x0, y0), (x1, y1) = (
            frame.to_photo([box.middle - box.along, box.middle + box.along]).round(1).tolist()
        )
        boxes.append(Band((x0, y0), (x1, y1), round(float(box.height_px / scale), 1)))
    return sorted(boxes, key=lambda box: -box.width_px)[:MOST_LINES]


# The parts of a photo that are not core, where boards, labels, box edges and rulers are.

# In core diameters: the narrowest margin worth reading, and the widest wall between two rows of one box.
NARROWEST, WIDEST_WALL = 0.25, 0.7
# A margin overlaps the rows by this much, so that no figure at its edge is cut.
OVERLAP = 0.15

Patch = tuple[float, float, float, float]


def margins_of(tray: Tray) -> list[Band]:
    """Bands square to the rows, each running as nearly level as it can."""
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


def _level(patch: Patch, axes: NDArray[np.float64]) -> Band:
    left, top, right, bottom = patch
    x, y = (left + right) / 2, (top + bottom) / 2
    if abs(axes[0, 0]) >= abs(axes[0, 1]):
        ends, width_px = [(left, y), (right, y)], bottom - top
    else:
        ends, width_px = [(x, bottom), (x, top)], right - left
    start, end = (np.array(ends) @ axes).tolist()
    return Band(tuple(start), tuple(end), float(width_px))


# Where a tape lies beside the rows. Its numbers are too small to be seen without a closer look.

# In core diameters: how far from the rows a tape may lie, the stretch that is tried, and the band to read.
REACH, TRIED, BAND = 3, 2, 0.9
# As shares of a row: where along it a tape is tried for, the likeliest first, and how much of one is read.
PLACES, READ = (0.5, 0.17, 0.83), 0.3
# Where the core is this thick, millimetre ticks are still apart.
GRADUATED_PX, SLICE_PX = 180, 6
FEWEST_TICKS = 6
# The pitch of the ticks stands out this many times from the pitches near it, and by this many grey levels.
STANDS_OUT, FAINTEST = 5, 3


def find_tapes(photo: Raster, tray: Tray) -> Iterator[Band]:
    """Stretches of the bands, along the rows, that have even ticks."""
    row = max(tray.rows, key=lambda row: row.length_px)
    sides = (np.array([other.point_at(0.5) for other in tray.rows]) - row.start) @ row.sideways
    across_px = float(np.ptp(sides) + 2 * REACH * row.diameter_px)
    tried: list[Band] = []
    for place in PLACES:
        middle = row.point_at(place) + (sides.min() + sides.max()) / 2 * row.sideways
        for point in _ticked(photo, _along(row, middle, TRIED * row.diameter_px, across_px), row):
            on_core = any(other.distance_px(point) <= other.diameter_px / 2 for other in tray.rows)
            if not on_core and all(abs((point - t.middle) @ t.sideways) > t.width_px / 2 for t in tried):
                tried.append(_along(row, np.array(point), READ * row.length_px, BAND * row.diameter_px))
                yield tried[-1]


def _ticked(photo: Raster, area: Band, row: Row) -> list[Point]:
    """The middles of the area's slices that have even ticks, the plainest first."""
    height_px = area.width_px * GRADUATED_PX / row.diameter_px
    frame = area.frame(height_px, int(height_px // SLICE_PX) * SLICE_PX)
    evenness = _evenness(cv2.cvtColor(frame.cut(photo.pixels, photo.scale), cv2.COLOR_RGB2GRAY))
    slices = np.argsort(-evenness)[: np.count_nonzero(evenness > STANDS_OUT)]
    middles = np.column_stack([np.full(len(slices), frame.width_px / 2), (slices + 0.5) * SLICE_PX])
    return [(x, y) for x, y in frame.to_photo(middles).tolist()]


def _evenness(grey: np.ndarray) -> np.ndarray:
    """For each slice of the picture, how far its strongest pitch stands out."""
    slices = grey.reshape(-1, SLICE_PX, grey.shape[1]).mean(axis=1, dtype=np.float32)
    window = np.hanning(grey.shape[1]).astype(np.float32)
    swings = np.abs(np.fft.rfft((slices - slices.mean(axis=1, keepdims=True)) * window)) * 2 / window.sum()
    usual = np.exp(cv2.blur(np.log(swings + FAINTEST / STANDS_OUT), (25, 1)))
    return np.asarray((swings / usual)[:, FEWEST_TICKS:].max(axis=1))


def _along(row: Row, middle: np.ndarray, length_px: float, width_px: float) -> Band:
    half = row.direction * length_px / 2 * np.sign(row.direction[np.abs(row.direction).argmax()])
    (x0, y0), (x1, y1) = (middle - half).tolist(), (middle + half).tolist()
    return Band((x0, y0), (x1, y1), width_px)
