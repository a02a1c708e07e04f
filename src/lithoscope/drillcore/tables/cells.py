"""What the lines of a user's table say: their depths, shares, holes and codes."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import pairwise, product
from statistics import median
from typing import Literal

from lithoscope.drillcore.records import words
from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.holes import LETTER, hole_key
from lithoscope.errors import UsageError, listed
from lithoscope.tables import METRES_IN, UNITS, LineError, Record, Table, TableSource, read_table

# The depths on the lines of a user's table.


def _spellings(names: tuple[str, ...], *more: str) -> tuple[str, ...]:
    """Each name alone, and before and after each of `more`. The most telling come first."""
    ways = ("{0}", "{0} {1}", "{1} {0}", "{0} of {1}")
    return tuple(dict.fromkeys(way.format(name, word) for name, way, word in product(names, ways, more)))


HOLE = (
    *_spellings(("hole", "bh", *words.HOLE), *words.NUMBER),
    *("bhid", "dhid", "loca id", "location id", "exploratory hole"),
)
FROM = (
    *words.FROM[:3],
    *_spellings(words.FROM, "depth", "run", "core", "глубина"),
    "mfrom",
    "geolfrom",
    "起始深度",
)
TO = (*words.TO[:3], *_spellings(words.TO, "depth", "run", "core", "глубина"), "mto", "geolto", "终止深度")
BOX = _spellings(words.BOX, *words.NUMBER)
STRETCH = {"hole": HOLE, "from": FROM, "to": TO, "unit": ("units", "depth unit")}


def has_depths(record: Record) -> bool:
    return bool(record.text("from") or record.text("to"))


def depth_unit(record: Record) -> str:
    """The unit that a line names for either of its depths, which then holds for both."""
    in_column = UNITS.get(record.text("unit").casefold(), "")
    return record.unit_of("from") or record.unit_of("to") or (in_column if in_column in METRES_IN else "")


def depths_of(record: Record, unit: str) -> tuple[float, float]:
    unit = depth_unit(record) or unit
    return record.length_m("from", unit), record.length_m("to", unit)


def stretch_of(record: Record, unit: str) -> tuple[float, float]:
    from_m, to_m = depths_of(record, unit)
    if not 0 <= from_m < to_m:
        raise record.error(f"from {record.text('from')} to {record.text('to')} does not run down the hole.")
    return from_m, to_m


def stretches[Value](
    table: Table, lines: Iterable[Record], read: Callable[[Record], Value], unit: str
) -> list[Value]:
    """What `read` makes of one hole's lines, from the top down, without those that are faulty or overlap."""

    def placed(record: Record) -> tuple[tuple[float, float], Value] | None:
        if not has_depths(record):
            table.skip(record, "no depths")
            return None
        note_unit(table, depth_unit(record), unit)
        return stretch_of(record, unit), read(record)

    found = sorted(distinct(table, table.each(placed, lines)), key=lambda line: line[1][0])
    _reject_overlaps(table, [(record, *depths) for record, (depths, _) in found])
    return [value for record, (_, value) in found if record.line not in table.skipped]


def distinct[Value](table: Table, lines: Iterable[tuple[Record, Value | None]]) -> list[tuple[Record, Value]]:
    """Without the lines that gave nothing, or the same as an earlier one."""
    first: dict[Value, Record] = {}
    for record, value in lines:
        if value is not None and first.setdefault(value, record) is not record:
            table.skip(record, "the same as an earlier line")
    return [(record, value) for value, record in first.items()]


def note_unit(table: Table, named: str, unit: str) -> None:
    if not named:
        table.note(f"Depths that name no unit were taken as {unit}.")


def _reject_overlaps(table: Table, lines: list[tuple[Record, float, float]]) -> None:
    """A line that overlaps several is the wrong one. Between two, nothing decides."""
    tops, bases = [line[1] for line in lines], sorted(line[2] for line in lines)
    for record, top_m, base_m in lines:
        if (
            others := bisect_left(tops, base_m - ROUNDING_M) - bisect_right(bases, top_m + ROUNDING_M) - 1
        ) > 1:
            table.reject(record, f"these depths overlap those of {others} other lines.")
    rest = [line for line in lines if line[0].line not in table.skipped]
    for (above, top_m, base_m), (below, next_m, _) in pairwise(rest):
        if base_m > next_m + ROUNDING_M or top_m == next_m:
            table.reject(above, f"these depths overlap those of line {below.line}.")
            table.reject(below, f"these depths overlap those of line {above.line}.")


# Shares of an interval, such as TCR and RQD, which offices give in per cent, as fractions or as lengths.

Form = Literal["%", "fraction", "length"]

TCR = ("core prec", "total core recovery", "total recovery", "core recovery", "recovery", "rec")
# What loggers write where they measured nothing: NI, NR, n/a, a dash, or a bound such as >20.
NO_VALUE = re.compile(r"ni|nr|n/?a|n\.a\.|nan|null|azcl|[-–—]*|[<>].*", re.I)
MOST_SHARE = 1.2


def has_value(record: Record, column: str) -> bool:
    return not NO_VALUE.fullmatch(record.text(column))


def percent(record: Record, column: str, form: Form, unit: str) -> float:
    if (named := record.unit_of(column)) in METRES_IN or (form == "length" and named != "%"):
        from_m, to_m = stretch_of(record, unit)
        return 100 * record.length_m(column, depth_unit(record) or unit) / (to_m - from_m)
    value, marked = record.number(column), "%" in record.text(column)
    if form == "%" and 0 < value < 1 and not marked:
        raise record.error(f"{column} is {value:g}, which may be a fraction, but the others are in per cent.")
    return value * (100 if form == "fraction" and not marked else 1)


def form_of(table: Table, column: str, unit: str, peers: Collection[str] = ()) -> Form:
    """A spreadsheet stores 85 % as 0.85. Where a column has only 0 and 1, its `peers` show what 1 means."""
    if (named := table.units.get(column)) in METRES_IN:
        return "length"
    given = [] if table.is_ags else _bare_values(table, column, unit)
    if not given:
        return "%"
    heading = table.header.headings[table.places[column]]
    if named != "%":
        if median(value / min(max(1, length), 10) for value, length in given) > MOST_SHARE:
            return "%"
        raise UsageError(
            f'{table.source}: "{heading}" is small enough to be a fraction or a length. '
            f'Head the column "{heading} (%)" or "{heading} ({unit})".'
        )
    values = [value for value, _ in given]
    if set(values) == {1}:
        others = (peer for peer in peers if table.units.get(peer) not in METRES_IN)
        values = [value for peer in others for value, _ in _bare_values(table, peer, unit) if value != 1]
    if not values:
        raise UsageError(f'{table.source}: 1 in "{heading}" may be 1 % or 100 %. Write it as 1% or as 100.')
    if median(values) > MOST_SHARE or not any(value % 1 for value in values):
        return "%"
    table.note(f'"{heading}" holds fractions: 1 was taken as 100 %.')
    return "fraction"


def _bare_values(table: Table, column: str, unit: str) -> list[tuple[float, float]]:
    """The numbers other than 0 that have no unit in their cell, each with its line's length as written."""
    found = []
    for record in table:
        with suppress(LineError):
            if record.text(column)[-1:].isdigit() and (value := record.number(column)):
                from_m, to_m = stretch_of(record, unit)
                found.append((value, (to_m - from_m) / METRES_IN[depth_unit(record) or unit]))
    return found


# The hole of each line of a user's table.

NAME = re.compile(rf"{LETTER}[\w ./-]{{0,20}}\d\w?")


def by_hole(table: Table, holes: Collection[str]) -> dict[str, list[Record]]:
    """The lines of each of `holes` that has any, by its key. The rest are skipped."""
    return own_lines(table, lines_of_all_holes(table, holes), holes)


def lines_of_all_holes(table: Table, holes: Collection[str]) -> dict[str, list[Record]]:
    """By each hole's name as the table first spells it."""
    keys, lines, spelled = _keys(holes), defaultdict(list), dict[str, str]()
    for record, hole in named_lines(table, holes):
        if not hole and len(keys) > 1:
            raise record.error("the photos are of several holes, so the table needs each line's hole.")
        hole = hole or max(holes, default="")
        lines[spelled.setdefault(hole_key(hole), hole)].append(record)
    return lines


def own_lines(
    table: Table, lines: dict[str, list[Record]], holes: Collection[str]
) -> dict[str, list[Record]]:
    keys = _keys(holes)
    others = [hole for hole in lines if hole_key(hole) not in keys]
    if others and len(others) == len(lines) and not table.faults:
        raise UsageError(
            f"{table.source} has no line for {_named(holes)}. It has {listed(others)}. See --hole."
        )
    reason = f"of holes with no photos ({listed(others)})"
    for record in (record for hole in others for record in lines[hole]):
        table.skip(record, reason)
    return {key: records for hole, records in lines.items() if (key := hole_key(hole)) in keys}


def named_lines(table: Table, holes: Collection[str]) -> list[tuple[Record, str]]:
    """Each line with its hole, if the table names any. As in merged cells, a blank is the one above."""
    if "hole" not in table.places:
        _find_hole_column(table, holes)
    above: str | None = "" if "hole" in table.places else _hole_in_title(table, holes)

    def hole_of(record: Record) -> str:
        nonlocal above
        last, above = above, None
        if (above := record.text("hole") or last) is None:
            raise record.error("it names no hole, and that of the line above is not known.")
        return above

    return table.each(hole_of, table)


def _find_hole_column(table: Table, holes: Collection[str]) -> None:
    """A hole's column changes only where the depths start again. One that only may be it stops the job."""
    depth = "from" if "from" in table.places else "depth"
    lines = []
    for record in table:
        with suppress(LineError):
            lines.append((record, record.length_m(depth)))
    restarts = {below.line for (_, above_m), (below, below_m) in pairwise(lines) if below_m <= above_m}
    keys, shapes, doubts = _keys(holes), _shapes(holes), []
    for index, heading in table.unused_columns().items():
        cells = [(record.line, name) for record, _ in lines if (name := record.cell_at(index))]
        names = list(dict.fromkeys(name for _, name in cells))
        changes = {line for (_, above), (line, name) in pairwise(cells) if name != above}
        in_blocks = len(names) == len(changes) + 1 < max(2, len(lines))
        if in_blocks and changes <= restarts and keys & set(map(hole_key, names)):
            table.adopt("hole", index)
            return
        leads = index < table.places[depth] and all(map(NAME.fullmatch, names))
        if shapes & _shapes(names) or (in_blocks and changes == restarts and (changes or leads)):
            doubts.append(f'"{heading}" may be the hole: it has {listed(names)}')
    if doubts:
        raise UsageError(
            f"{table.source} has no line that is known to be for {_named(holes)}. "
            f'Its column {doubts[0]}. Head it "hole" if it is, or else add a column "hole".'
        )


def _hole_in_title(table: Table, holes: Collection[str]) -> str:
    """The one name like the holes' in the file's name, in the sheet's, or above the header."""
    shapes = _shapes(holes)
    words = (word for text in table.title for word in re.findall(rf"{LETTER}(?:[^\W_]|-)*", text))
    names = {hole_key(word): word for word in words if _shapes([word]) & shapes}
    if len(names) != 1:
        return ""
    table.note(f"Its hole, {(hole := names.popitem()[1])}, was taken from its title.")
    return hole


def _named(holes: Collection[str]) -> str:
    return f"the photos' holes, which are {listed(sorted(filter(None, holes))) or 'not named'}"


def _keys(holes: Collection[str]) -> set[str]:
    keys = set(map(hole_key, holes))
    return keys - {""} or keys


def _shapes(names: Collection[str]) -> set[str]:
    """What the names of one site's holes share: BH1 and bh-12 are both "bh #"."""
    return {re.sub(r"\d+", "#", hole_key(name)) for name in names if NAME.fullmatch(name)}


# What the codes in a table stand for. Only an AGS file says.

ABBR = {"heading": ("abbr hdng",), "code": ("abbr code",), "meaning": ("abbr desc",)}


def meanings_in(source: TableSource, table: Table) -> dict[str, dict[str, str]]:
    """By AGS heading and code."""
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    with suppress(UsageError):
        for line in read_table(source, ABBR, ABBR, ["ABBR"]) if table.is_ags else ():
            meanings[line.cells["heading"]][line.cells["code"]] = line.cells["meaning"]
    return meanings
