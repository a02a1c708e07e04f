"""Reading the text of one photo: around its rows, and on its markers. The rock itself is passed over."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

from lithoscope.drillcore.reading.graduations import GRADUATED_PX, find_tapes
from lithoscope.drillcore.reading.margins import margins_of
from lithoscope.drillcore.reading.ruler_numbers import with_ruler_apart
from lithoscope.drillcore.reading.strips import StripFrame, brightened
from lithoscope.drillcore.reading.text_lines import is_stubby, read_lines, turned
from lithoscope.drillcore.records.tray import Marker, Row, Tray
from lithoscope.drillcore.records.writing import Line, Ruler, Writing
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

    def read(areas: Iterable[Row]) -> Writing:
        boxes = [_find_boxes(small, area, min(scale, _most_scale(area))) for area in areas]
        return with_ruler_apart(read_lines(photo, boxes), row)

    level = read(margins := margins_of(tray))
    has_depths, is_upright = any(map(_may_be_depths, level.lines)), abs(row.direction[1]) > 0.7
    if has_depths and (level.ruler or not is_upright):
        return level
    sideways = read(turned(area, (0, 1)) for area in margins if area.diameter_px > area.length_px)
    more = () if has_depths else filter(_may_be_depths, sideways.lines)
    return Writing((*level.lines, *more), level.ruler or sideways.ruler)


def _may_be_depths(line: Line) -> bool:
    return sum(map(str.isdigit, line.text)) >= FEWEST_FIGURES


def _read_tape(photo: Raster, tape: Row, row: Row) -> Ruler | None:
    boxes = _find_boxes(photo, tape, TAPE_PX / tape.diameter_px)
    return with_ruler_apart(read_lines(photo, [boxes]), row).ruler


def _most_scale(margin: Row) -> float:
    return math.sqrt(MOST_MARGIN_PIXELS / (margin.length_px * margin.diameter_px))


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
    face = Row((x - width_px / 2, y), (x + width_px / 2, y), height_px)
    boxes = _find_boxes(photo, face, min(3, MARKER_PX / side_px))
    # A depth of one or two figures stands alone. Beside other writing, so short a box is a blot or a count.
    lines = read_lines(photo, [[box for box in boxes if not is_stubby(box)] or boxes[:1]])
    return "; ".join(line.text for line in lines)


def _find_boxes(photo: Raster, area: Row, scale: float) -> list[Row]:
    """The lines of text in an area, the tallest first. Like the area, each is an axis and a width."""
    height_px = area.diameter_px * scale
    frame = StripFrame.around(area, height_px, math.ceil(height_px))
    boxes = []
    for box in find_text(brightened(frame.cut(photo.pixels, photo.scale))):
        (x0, y0), (x1, y1) = (
            frame.to_photo([box.middle - box.along, box.middle + box.along]).round(1).tolist()
        )
        boxes.append(Row((x0, y0), (x1, y1), round(float(box.height_px / scale), 1)))
    return sorted(boxes, key=lambda box: -box.diameter_px)[:MOST_LINES]
