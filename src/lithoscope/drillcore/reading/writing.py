"""Reading the text of one photo: around its rows, and on its markers. The rock itself is passed over."""

import math
from collections.abc import Iterable
from dataclasses import replace

from lithoscope.drillcore.reading.graduations import find_tape
from lithoscope.drillcore.reading.margins import margins_of
from lithoscope.drillcore.reading.ruler_numbers import with_ruler_apart
from lithoscope.drillcore.reading.strips import StripFrame, brightened
from lithoscope.drillcore.reading.text_lines import read_lines, turned
from lithoscope.drillcore.records.tray import Marker, Row, Tray
from lithoscope.drillcore.records.writing import Ruler, Writing
from lithoscope.images import Raster, resized
from lithoscope.inference.ocr import find_text

# Text is looked for where the core is this thick, within limits on the photo's and one margin's size.
CORE_PX, LEAST_PHOTO_PX, MOST_MARGIN_PIXELS = 48, 640, 130_000
MARKER_PX, SMALLEST_MARKER_PX, MARKER_MARGIN = 128, 24, 1.15
TAPE_PX = 128
MOST_LINES = 40


def read_writing(photo: Raster, tray: Tray) -> Writing:
    if not tray.rows:
        return Writing()
    row = max(tray.rows, key=lambda row: row.length_px)
    scale = max(CORE_PX / row.diameter_px, LEAST_PHOTO_PX / max(tray.size_px))
    small = Raster(resized(photo.pixels, min(1, scale / photo.scale)), photo.size_px)
    margins = margins_of(tray)

    def read(areas: Iterable[Row]) -> Writing:
        boxes = [_find_boxes(small, area, min(scale, _most_scale(area))) for area in areas]
        return with_ruler_apart(read_lines(photo, boxes), row)

    writing = read(margins)
    ruler = writing.ruler
    if not ruler and abs(row.direction[1]) > abs(row.direction[0]):  # small numbers are seldom found sideways
        ruler = read(turned(area, (0, 1)) for area in margins if area.diameter_px > area.length_px).ruler
    return replace(writing, ruler=ruler or _read_tape(photo, tray, row))


def _read_tape(photo: Raster, tray: Tray, row: Row) -> Ruler | None:
    if row.diameter_px < CORE_PX or not (tape := find_tape(photo, tray)):
        return None
    return with_ruler_apart(
        read_lines(photo, [_find_boxes(photo, tape, TAPE_PX / tape.diameter_px)]), row
    ).ruler


def _most_scale(margin: Row) -> float:
    return math.sqrt(MOST_MARGIN_PIXELS / (margin.length_px * margin.diameter_px))


def with_marker_texts(photo: Raster, row: Row) -> Row:
    """Sample tickets and spacers carry no depth, and are not read."""
    markers = (
        replace(marker, text=_marker_text(photo, marker)) if marker.kind in ("run", "mark") else marker
        for marker in row.markers
    )
    return replace(row, markers=tuple(markers))


def _marker_text(photo: Raster, marker: Marker) -> str:
    left, top, right, bottom = marker.box_px or (0, 0, 0, 0)
    width_px, height_px = MARKER_MARGIN * (right - left), MARKER_MARGIN * (bottom - top)
    if (side_px := math.sqrt(width_px * height_px)) < SMALLEST_MARKER_PX:
        return ""
    x, y = (left + right) / 2, (top + bottom) / 2
    face = Row((x - width_px / 2, y), (x + width_px / 2, y), height_px)
    lines = read_lines(photo, [_find_boxes(photo, face, min(3, MARKER_PX / side_px))])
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
