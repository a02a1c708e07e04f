"""Every from and to that one photo's writing may give, with the odds that the text alone lends it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product

from lithoscope.drillcore.placing.read_numbers import BASE_LABEL, TOP_LABEL, Number, numbers_in
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.reading import Line
from lithoscope.drillcore.records.tray import Point, Row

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


def board_lines(photo: Photo) -> tuple[Line, ...]:
    """The photo's writing, less its markers': a run's from and to are not the box's."""
    tags = [m.box_px for row in photo.tray.rows for m in row.markers if m.box_px and m.kind == "run"]

    def is_on_a_tag(line: Line) -> bool:
        x, y = line.point_at(0.5)
        return any(left < x < right and top < y < bottom for left, top, right, bottom in tags)

    return tuple(line for line in photo.writing.lines if not is_on_a_tag(line)) if photo.tray.rows else ()


def depths_written(photo: Photo) -> list[Depths]:
    """The likeliest first."""
    ways = defaultdict(list)
    for top, base, odds in _pairs(board_lines(photo), photo.tray.rows):
        for found in _read(top, base, odds):
            ways[found.top, found.base, found.unit].append(found)
    summed = (
        replace(max(same, key=lambda found: found.odds), odds=min(1, sum(found.odds for found in same)))
        for same in ways.values()
    )
    kept = [depths for depths in summed if depths.odds > FAINTEST]
    return sorted([*kept, *_series(kept)], key=lambda depths: -depths.odds)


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


def _pairs(writing: tuple[Line, ...], rows: Sequence[Row]) -> Iterator[tuple[_Seen, _Seen, float]]:
    readings = [list(_readings(line, label_of(line, writing))) for line in writing]
    for seen in (seen for line in readings for seen in line):
        for top, base in combinations(seen, 2):
            if top.number.end == base.number.start - len(base.number.before):
                yield top, base, top.odds * _joined(top, base, UNJOINED)
    for above, below in permutations([line for line in readings if line[-1]], 2):
        nearness = _nearness(above[-1][0].line, below[-1][0].line, rows)
        if not nearness and not TOP_LABEL.search(above[-1][-1].label):
            continue
        for tops, bases in product(filter(None, above), filter(None, below)):
            top, base = tops[-1], bases[0]
            if _stands_alone(top, tops, TOP_LABEL) and _stands_alone(base, bases, BASE_LABEL):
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
        numbers, odds = numbers_in(text), texts[text] * line.confidence / sum(read.values())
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
    labelled = bool(TOP_LABEL.search(top.label)) + bool(BASE_LABEL.search(base.label))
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
        if not seen.number.decimals and seen.number.is_other(seen.label):
            odds *= NOT_A_DEPTH
    if not one.decimals and one.start > len(one.before) and DASH.fullmatch(one.before):
        odds *= NOT_A_DEPTH  # it ends the number before it, as in 125-00
    if one.is_in_a_name and not TOP_LABEL.search(top.label):
        odds *= IN_A_NAME
    lines = tuple(dict.fromkeys((top.line, base.line)))
    for (from_value, from_places), (to_value, to_places) in product(one.ways, other.ways):
        if 0 < to_value - from_value <= LONGEST:
            lost = from_places != len(one.decimals) or to_places != len(other.decimals)
            unlike = LOST_UNLIKE if lost and from_places and to_places else UNLIKE
            likeness = (LOST_MARK if lost else 1) * unlike ** abs(from_places - to_places)
            yield Depths(from_value, to_value, one.unit or other.unit, odds * likeness, lines)


def _nearness(one: Line, other: Line, rows: Sequence[Row]) -> float:
    if is_beside(one, other) or is_below(one, other):
        return SIDE_BY_SIDE
    return AT_CORNERS if is_at_corner(one, rows, 0) and is_at_corner(other, rows, 1) else 0


def is_at_corner(line: Line, rows: Sequence[Row], end: int) -> bool:
    """Whether it stands at the start (0) of the first row, or at the end (1) of the last."""
    row = rows[-end]
    return math.dist(line.point_at(0.5), row.point_at(end)) < 0.2 * row.length_px


def label_of(line: Line, writing: tuple[Line, ...]) -> str:
    """On a form, the words in the cell to the left of a line, or else above it."""
    for axis, follows in enumerate((is_beside, is_below)):
        near = (other for other in writing if follows(other, line))
        nearest = max(near, key=lambda other: _offset(line, other.point_at(0.5))[axis], default=None)
        if nearest and not re.search(r"\d", nearest.text):
            return nearest.text
    return ""


def is_beside(one: Line, other: Line) -> bool:
    along, down = _offset(one, other.point_at(0.5))
    return along > 0 and abs(down) < 0.6 and _offset(one, other.start)[0] > _offset(one, one.end)[0] - 1


def is_below(one: Line, other: Line) -> bool:
    (left, down), (right, _) = _offset(one, other.start), _offset(one, other.end)
    half = _offset(one, one.end)[0]
    return 0.4 < down < 1.5 + other.height_px / one.height_px and left < half and right > -half


def _offset(line: Line, point: Point) -> tuple[float, float]:
    """From the line's middle, along it and down from it, in its heights."""
    (x0, y0), (x1, y1), (x, y) = line.start, line.end, line.point_at(0.5)
    size = math.dist(line.start, line.end) * line.height_px
    dx, dy = point[0] - x, point[1] - y
    return (dx * (x1 - x0) + dy * (y1 - y0)) / size, (dy * (x1 - x0) - dx * (y1 - y0)) / size
