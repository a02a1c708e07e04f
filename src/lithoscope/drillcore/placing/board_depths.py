"""Every from and to that one photo's writing may give, with the odds that the text alone lends it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, permutations, product

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.board_layout import is_below, is_beside, label_of
from lithoscope.drillcore.placing.written_numbers import Number, numbers_in, plain_text
from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.drillcore.records.writing import Line

DASH = re.compile(r"\s*[.,]?\s*[-‐–—−~一_/]+[\s.]*$")
# What a decimal mark may have been read as, by how many numbers its line seems to have.
MISREAD_MARKS = {
    count: re.compile(rf"(?<![\d.,])(\d+)[{marks}](\d\d?)(?![.,]?\d)")
    for count, marks in {2: " :", 3: " :'-", 4: " :'-"}.items()
}
RUN_TOGETHER = re.compile(r"(?=\d*[.,]\d)(?:\d[.,]?){6,12}(?!\d)")
# Odds, against "12.0-15.0" on one line, for two numbers that are...
UNJOINED, SIDE_BY_SIDE, AT_CORNERS = 0.4, 0.4, 0.3
# ...and for numbers that have lost a mark, are whole, differ in their decimals, or seem to be something else.
LOST_MARK, WHOLE, WHOLE_AND_UNJOINED, UNLIKE, LOST_UNLIKE = 0.7, 0.8, 0.1, 0.6, 0.1
LOST_DASH, IN_A_NAME, NOT_A_DEPTH = 0.6, 0.5, 0.01
LONGEST, FAINTEST = 200, 0.003


@dataclass(frozen=True)
class Depths:
    """As they are written. `unit` is empty where none is, and `text` is for messages."""

    top: float
    base: float
    unit: str
    odds: float
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True)
class _Seen:
    """A number in one reading of a line. `label` is the text before it, there or in the line beside."""

    number: Number
    label: str
    odds: float
    line: Line


@lru_cache(maxsize=20_000)
def depths_written(writing: tuple[Line, ...], corners: tuple[Row, Row]) -> tuple[Depths, ...]:
    """The likeliest first. `corners` are the first and last rows, beside which a box's edge may have them."""
    ways = defaultdict(list)
    for top, base, odds in _pairs(writing, corners):
        for found in _read(top, base, odds):
            ways[found.top, found.base, found.unit].append(found)
    summed = (
        replace(max(same, key=lambda found: found.odds), odds=min(1, sum(found.odds for found in same)))
        for same in ways.values()
    )
    kept = [depths for depths in summed if depths.odds > FAINTEST]
    return tuple(sorted([*kept, *_series(kept)], key=lambda depths: -depths.odds))


def _series(found: list[Depths]) -> Iterator[Depths]:
    """Several boxes in one photo may each have a label, and the base of one is the top of the next."""
    known = {(depths.top, depths.base) for depths in found}
    down_to: dict[float, Depths] = {}
    for depths in sorted((each for each in found if each.odds > SIDE_BY_SIDE), key=lambda each: each.top):
        if above := down_to.get(depths.top):
            lines, odds = (*above.lines, *depths.lines), min(above.odds, depths.odds)
            depths = Depths(above.top, depths.base, above.unit or depths.unit, odds, lines)
            if (depths.top, depths.base) not in known:
                yield depths
        down_to[depths.base] = depths


def _pairs(writing: tuple[Line, ...], corners: tuple[Row, Row]) -> Iterator[tuple[_Seen, _Seen, float]]:
    readings = [list(_readings(line, label_of(line, writing))) for line in writing]
    for seen in (seen for line in readings for seen in line):
        for top, base in combinations(seen, 2):
            if top.number.end == base.number.start - len(base.number.before):
                yield top, base, top.odds * _joined(top, base, UNJOINED)
    for above, below in permutations([line for line in readings if line[-1]], 2):
        nearness = _nearness(above[-1][0].line, below[-1][0].line, corners)
        if not nearness and not words.TOP.search(above[-1][-1].label):
            continue
        for tops, bases in product(filter(None, above), filter(None, below)):
            top, base = tops[-1], bases[0]
            if _stands_alone(top, tops, words.TOP) and _stands_alone(base, bases, words.BASE):
                yield top, base, top.odds * base.odds * _joined(top, base, nearness)


def _stands_alone(seen: _Seen, line: list[_Seen], label: re.Pattern[str]) -> bool:
    """Whether a number may pair with one on another line: it is labelled, or nothing else is on its own."""
    in_a_name = seen.number.before.strip() and not (seen.number.decimals or seen.number.unit)
    return bool(label.search(seen.label)) or (not in_a_name and line[0].number.end > line[-1].number.start)


def _readings(line: Line, beside: str) -> Iterator[list[_Seen]]:
    """The line's own text comes last."""
    read = {**dict(line.others), line.text: 1.0}
    texts = {mended: odds * read[text] for text in read for mended, odds in _mended(text)} | read
    for text in sorted(texts, key=line.text.__eq__):
        numbers, odds = numbers_in(plain_text(text)), texts[text] * line.confidence / sum(read.values())
        labels = [f"{'' if index else beside} {number.before}" for index, number in enumerate(numbers)]
        yield [_Seen(number, label, odds, line) for number, label in zip(numbers, labels, strict=True)]


def _mended(text: str) -> Iterator[tuple[str, float]]:
    """With a decimal mark that was misread, or a lost dash between two like numbers."""
    if misread := MISREAD_MARKS.get(len(numbers_in(text))):
        yield misread.sub(r"\1.\2", text), LOST_MARK
    for run in RUN_TOGETHER.finditer(text):
        figures = [at for at in range(*run.span()) if text[at].isdigit()]
        for at in {figures[len(figures) // 2], figures[(len(figures) + 1) // 2]}:
            if text[at - 1].isdigit() or len(figures) % 2 == 0:
                yield f"{text[:at].rstrip('.,')}-{text[at:]}", LOST_DASH


def _joined(top: _Seen, base: _Seen, otherwise: float) -> float:
    """The odds that two numbers are a from and a to, by what stands between and before them."""
    labelled = bool(words.TOP.search(top.label)) + bool(words.BASE.search(base.label))
    after_top = top.line.text.rstrip()[-1:] if top.line is not base.line else ""
    if labelled == 2 or (otherwise and (labelled or DASH.match(after_top + base.number.before))):
        return 1 if labelled == 2 or top.line is base.line else 2 * otherwise
    marked = any(seen.number.decimals or seen.number.unit for seen in (top, base))
    return otherwise * (1 if marked else WHOLE_AND_UNJOINED)


def _read(top: _Seen, base: _Seen, odds: float) -> Iterator[Depths]:
    one, other = top.number, base.number
    if one.unit and other.unit and one.unit != other.unit:
        return
    if not (one.decimals or other.decimals or one.unit or other.unit):
        odds *= WHOLE
    for seen in (top, base):
        if not seen.number.decimals and (words.BOX.search(seen.label) or words.OTHER.search(seen.label)):
            odds *= NOT_A_DEPTH
    if not one.decimals and words.HOLE_LETTERS.search(one.before) and not words.TOP.search(top.label):
        odds *= IN_A_NAME
    lines = tuple(dict.fromkeys((top.line, base.line)))
    for (from_value, from_places), (to_value, to_places) in product(one.ways, other.ways):
        if 0 < to_value - from_value <= LONGEST:
            lost = from_places != len(one.decimals) or to_places != len(other.decimals)
            unlike = LOST_UNLIKE if lost and from_places and to_places else UNLIKE
            likeness = (LOST_MARK if lost else 1) * unlike ** abs(from_places - to_places)
            yield Depths(from_value, to_value, one.unit or other.unit, odds * likeness, lines)


def _nearness(one: Line, other: Line, corners: tuple[Row, Row]) -> float:
    if is_beside(one, other) or is_below(one, other):
        return SIDE_BY_SIDE
    first, last = corners
    at_corners = _is_at(one.point_at(0.5), first, 0) and _is_at(other.point_at(0.5), last, 1)
    return AT_CORNERS if at_corners else 0


def _is_at(point: Point, row: Row, end: int) -> bool:
    return math.dist(point, row.point_at(end)) < 0.2 * row.length_px
