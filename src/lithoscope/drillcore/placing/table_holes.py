"""The hole of each line of a user's table."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise

from lithoscope.drillcore.records.holes import LETTER, hole_key
from lithoscope.errors import UsageError, listed
from lithoscope.tables import LineError, Record, Table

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
