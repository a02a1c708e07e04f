"""Reading boxes of text, whichever way up they lie."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.reading.strips import Band
from lithoscope.drillcore.records.reading import Line, Ruler, Writing
from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.images import Raster
from lithoscope.inference.ocr import LINE_PX, STEP_PX, STUBBY, Glyph, read_line

# Where text may run: to the right, down, up, or to the left.
HEADINGS = ((1, 0), (0, 1), (0, -1), (-1, 0))
LEGIBLE, RIGHT_WAY_UP, CLEARLY_BETTER = 0.5, 0.8, 0.12
TRIED = 2
FIGURES = set("0123456789.,")
MOST_OTHERS = 8


def read_lines(photo: Raster, areas: Sequence[Sequence[Band]]) -> list[Line]:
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


def is_stubby(box: Band) -> bool:
    """One or two figures are as high as they are long, and may run any way."""
    return box.length_px < STUBBY * box.width_px


def _headings(box: Band) -> tuple[tuple[int, int], ...]:
    return tuple(heading for heading in HEADINGS if is_stubby(box) or abs(box.direction @ heading) > 0.7)


def _right_way_up(
    photo: Raster, boxes: Sequence[Band], usual: tuple[int, int]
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


def turned(box: Band, heading: tuple[int, int]) -> Band:
    """The same rectangle, with its axis running that way."""
    if abs(box.direction @ heading) < 0.7:
        half = box.sideways * box.width_px / 2
        (x0, y0), (x1, y1) = (box.middle + np.array([-half, half])).round(1).tolist()
        box = Band((x0, y0), (x1, y1), round(box.length_px, 1))
    return box if box.direction @ heading > 0 else replace(box, start=box.end, end=box.start)


def _confidence(lines: Sequence[Line]) -> float:
    return fmean(line.confidence for line in lines)


def _read_box(photo: Raster, box: Band) -> Line:
    frame = box.frame(LINE_PX, LINE_PX, STEP_PX)
    glyphs = read_line(frame.cut(photo.pixels, photo.scale))
    seen = [glyph for glyph in glyphs if glyph.text]
    stretch = frame.width_px / (frame.x_of(1) - frame.x_of(0))
    return Line(
        "".join(glyph.text for glyph in seen),
        box.start,
        box.end,
        box.width_px,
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


# Telling a ruler's numbers from other writing: they stand on one line along the rows, and count evenly.

# A number alone; and, since numbers that stand close are read as one, those that a row of figures may hold.
ALONE = r"(?<![0-9])([0-9][.,][0-9]|[1-9][0-9]{0,3}|0)(?![0-9])"
NUMBERS = tuple(map(re.compile, (ALONE, r"(?=([1-9][0-9]))", r"(?=(1[0-9][0-9]|[1-9]00))")))
UNIT = re.compile(r"(?<=\d) ?(mm|cm|in(?=ch|\b)|ft)(?![a-bd-z])")
FEWEST_STEPS = 3
# As shares of the row: the shortest ruler, and how far a number may stand from its mark.
SHORTEST, ASTRAY = 0.2, 0.012
MOST_TRIALS = 2000


@dataclass(frozen=True)
class _Number:
    value: float
    at: Point
    figures: int
    line: Line


def with_ruler_apart(lines: Sequence[Line], row: Row) -> Writing:
    numbers = _in_step([number for line in lines for number in _numbers(line)], row)
    values, along = [number.value for number in numbers], [row.position_of(number.at) for number in numbers]
    if not _counts_evenly(values) or np.ptp(along) < SHORTEST:
        return Writing(tuple(lines))
    its_own = {number.line for number in numbers}
    units = {unit for line in its_own for unit in UNIT.findall(line.text.casefold())}
    ruler = Ruler(
        tuple(values), tuple(number.at for number in numbers), units.pop() if len(units) == 1 else ""
    )
    return Writing(tuple(line for line in lines if line not in its_own), ruler)


def _numbers(line: Line) -> Iterator[_Number]:
    for span in sorted({found.span(1) for pattern in NUMBERS for found in pattern.finditer(line.text)}):
        text, (x, y) = line.text[slice(*span)], line.middle_of(*span)
        yield _Number(float(text.replace(",", ".")), (round(x, 1), round(y, 1)), len(text), line)


def _in_step(numbers: Sequence[_Number], row: Row) -> list[_Number]:
    """Each two numbers propose a ruler. The one that most figures agree with wins."""
    if len(numbers) <= FEWEST_STEPS:
        return []
    values, figures, heights = np.array(
        [(each.value, each.figures, each.line.height_px) for each in numbers]
    ).T
    points = np.array([each.at for each in numbers])
    along, across = points @ row.direction / row.length_px, points @ row.sideways
    apart, aside = along - along[:, None], across - across[:, None]
    level = np.abs(aside) < heights + 0.1 * np.abs(apart) * row.length_px
    pairs = np.argwhere((apart > SHORTEST / 2) & level & (values != values[:, None]))
    one, other = np.random.default_rng(0).permutation(pairs)[:MOST_TRIALS].T[..., None]
    share: NDArray[np.float64] = (values - values[one]) / (values[other] - values[one])
    fits = np.abs(along[one] + share * apart[one, other] - along) < ASTRAY
    fits &= np.abs(across[one] + share * aside[one, other] - across) < heights / 2
    return list(compress(numbers, fits[(fits @ figures).argmax()])) if len(pairs) else []


def _counts_evenly(values: Sequence[float]) -> bool:
    """Whether enough of them follow each other by one step, of which they are multiples."""
    distinct = np.unique(values)
    steps = zip(distinct, np.diff(distinct).round(3), strict=False)
    counts = Counter(step for value, step in steps if round(value / step, 3) % 1 == 0)
    return max(counts.values(), default=0) >= FEWEST_STEPS
