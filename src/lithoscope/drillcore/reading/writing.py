"""Reading the text of one photo: around its rows, and on its markers. The rock itself is passed over."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from lithoscope.drillcore.reading.margins import margins_of
from lithoscope.drillcore.reading.strips import StripFrame, brightened
from lithoscope.drillcore.records.tray import Marker, Row, Tray
from lithoscope.drillcore.records.writing import Line, Writing
from lithoscope.images import Raster, resized
from lithoscope.inference.ocr import LINE_PX, STEP_PX, Glyph, find_text, read_line

# Text is looked for where the core is this thick, within limits on the photo's and one margin's size.
CORE_PX, LEAST_PHOTO_PX, MOST_MARGIN_PIXELS = 48, 640, 130_000
MARKER_PX, SMALLEST_MARKER_PX, MARKER_MARGIN = 128, 24, 1.15
MOST_LINES = 40
LEGIBLE, RIGHT_WAY_UP = 0.5, 0.85
FIGURES = set("0123456789.,")
MOST_OTHERS = 8


def read_writing(photo: Raster, tray: Tray) -> Writing:
    if not tray.rows:
        return ()
    scale = max(CORE_PX / median(row.diameter_px for row in tray.rows), LEAST_PHOTO_PX / max(tray.size_px))
    small = Raster(resized(photo.pixels, min(1, scale / photo.scale)), photo.size_px)
    lines: list[Line] = []
    for margin in margins_of(tray):
        most = math.sqrt(MOST_MARGIN_PIXELS / (margin.length_px * margin.diameter_px))
        lines += _read_boxes(photo, _find_boxes(small, margin, min(scale, most)))
    return tuple(lines)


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
    lines = _read_boxes(photo, _find_boxes(photo, face, min(3, MARKER_PX / side_px)))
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


def _read_boxes(photo: Raster, boxes: Sequence[Row]) -> list[Line]:
    """Level lines, then upright ones, each from the top down as a reader would turn them."""
    level = [box for box in boxes if abs(box.direction[0]) >= abs(box.direction[1])]
    lines = []
    for alike in filter(None, (level, [box for box in boxes if box not in level])):
        lines += _in_order(_right_way_up(photo, alike))
    return [line for line in lines if line.confidence >= LEGIBLE]


def _right_way_up(photo: Raster, boxes: Sequence[Row]) -> list[Line]:
    """The longest lines show which way up all of them are."""
    boxes = sorted(boxes, key=lambda box: -box.length_px)
    longest = [_read_box(photo, box) for box in boxes[:2]]
    if fmean(line.confidence for line in longest) < RIGHT_WAY_UP:
        turned = [replace(box, start=box.end, end=box.start) for box in boxes]
        again = [_read_box(photo, box) for box in turned[:2]]
        if sum(line.confidence for line in again) > sum(line.confidence for line in longest):
            boxes, longest = turned, again
    return longest + [_read_box(photo, box) for box in boxes[2:]]


def _in_order(lines: Sequence[Line]) -> list[Line]:
    frame = Row(lines[0].start, lines[0].end, lines[0].height_px)
    # A step of one line down outweighs any step along it.
    reading = frame.sideways + frame.direction / 8
    return sorted(lines, key=lambda line: float(np.dot(line.start, reading)))


def _read_box(photo: Raster, box: Row) -> Line:
    frame = StripFrame.around(box, LINE_PX, LINE_PX, multiple_px=STEP_PX)
    glyphs = read_line(frame.cut(photo.pixels, photo.scale))
    seen = [glyph for glyph in glyphs if glyph.text]
    stretch = frame.width_px / (frame.x_of(1) - frame.x_of(0))
    return Line(
        "".join(glyph.text for glyph in seen),
        box.start,
        box.end,
        box.diameter_px,
        confidence=round(fmean(glyph.chance for glyph in seen), 2) if seen else 0,
        positions=tuple(round(0.5 + (glyph.at - 0.5) * stretch, 3) for glyph in seen),
        others=tuple(sorted(_others(glyphs), key=lambda other: -other[1])[:MOST_OTHERS]),
    )


def _others(glyphs: Sequence[Glyph]) -> Iterator[tuple[str, float]]:
    letters = [glyph.text for glyph in glyphs]
    for index, glyph in enumerate(glyphs):
        for rival, chance in glyph.rivals.items():
            if rival in FIGURES or (not rival and glyph.text in FIGURES):
                odds = round(min(1, chance / glyph.chance), 3)
                yield "".join([*letters[:index], rival, *letters[index + 1 :]]), odds
