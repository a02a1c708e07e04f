"""Reading boxes of text, whichever way up they lie. A box is given as a row is, by its axis and its width."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Row
from lithoscope.drillcore.records.writing import Line
from lithoscope.images import Raster
from lithoscope.inference.ocr import LINE_PX, STEP_PX, STUBBY, Glyph, read_line

# Where text may run: to the right, down, up, or to the left.
HEADINGS = ((1, 0), (0, 1), (0, -1), (-1, 0))
LEGIBLE, RIGHT_WAY_UP, CLEARLY_BETTER = 0.5, 0.8, 0.12
TRIED = 2
FIGURES = set("0123456789.,")
MOST_OTHERS = 8


def read_lines(photo: Raster, areas: Sequence[Sequence[Row]]) -> list[Line]:
    """Boxes of one area and one shape are the same way up, and most likely as the photo's longest line is."""
    groups = [
        [box for box in area if _headings(box) == way] for area in areas for way in set(map(_headings, area))
    ]
    lines: list[Line] = []
    usual = HEADINGS[0]
    for group in sorted(groups, key=lambda group: -max(box.length_px for box in group)):
        heading, read = _right_way_up(photo, group, usual)
        legible = [line for line in read if line.confidence >= LEGIBLE]
        usual = heading if not lines and _confidence(read) >= RIGHT_WAY_UP else usual
        lines += legible
    # A step of one line down outweighs any step along it.
    order = np.array(usual[::-1]) * (-1, 1) + np.array(usual) / 8
    return sorted(lines, key=lambda line: float(order @ line.start))


def is_stubby(box: Row) -> bool:
    """One or two figures are as high as they are long, and may run any way."""
    return box.length_px < STUBBY * box.diameter_px


def _headings(box: Row) -> tuple[tuple[int, int], ...]:
    return tuple(heading for heading in HEADINGS if is_stubby(box) or abs(box.direction @ heading) > 0.7)


def _right_way_up(
    photo: Raster, boxes: Sequence[Row], usual: tuple[int, int]
) -> tuple[tuple[int, int], list[Line]]:
    """Only the longest are tried the other ways, and only if the usual way reads badly."""
    boxes = sorted(boxes, key=lambda box: -box.length_px)
    best, *others = sorted(_headings(boxes[0]), key=lambda heading: heading != usual)
    tried = [_read_box(photo, turned(box, best)) for box in boxes[:TRIED]]
    for heading in others:
        if _confidence(tried) < RIGHT_WAY_UP:
            again = [_read_box(photo, turned(box, heading)) for box in boxes[:TRIED]]
            if _confidence(again) > max(RIGHT_WAY_UP, _confidence(tried) + CLEARLY_BETTER):
                best, tried = heading, again
    return best, tried + [_read_box(photo, turned(box, best)) for box in boxes[TRIED:]]


def turned(box: Row, heading: tuple[int, int]) -> Row:
    """The same rectangle, with its axis running that way."""
    if abs(box.direction @ heading) < 0.7:
        half = box.sideways * box.diameter_px / 2
        (x0, y0), (x1, y1) = (box.point_at(0.5) + np.array([-half, half])).round(1).tolist()
        box = Row((x0, y0), (x1, y1), round(box.length_px, 1))
    return box if box.direction @ heading > 0 else replace(box, start=box.end, end=box.start)


def _confidence(lines: Sequence[Line]) -> float:
    return fmean(line.confidence for line in lines)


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
