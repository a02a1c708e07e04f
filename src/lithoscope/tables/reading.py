"""Choosing the sheet that holds a table, and reading the lines under its header."""

import re
from collections.abc import Collection, Sequence
from itertools import chain

from lithoscope.errors import UsageError
from lithoscope.tables.headers import Columns, Header, find_header
from lithoscope.tables.lines import Line
from lithoscope.tables.record import UNITS, Record, decimal_mark_of
from lithoscope.tables.sheets import TableSource, sheets_of
from lithoscope.tables.table import Table

SUMMARIES = {"total", "totals", "sum", "average", "mean", "итого"}


def read_table(
    source: TableSource, columns: Columns, required: Collection[str], sheets: Sequence[str] = ()
) -> Table:
    """The lines under the header that has the `required` columns. "dip|plunge" requires either.

    `columns` maps each column's name to its other spellings, the most telling first. Case, spaces,
    punctuation and a unit do not matter: "Depth From (m)" is spelled "depth from".
    `sheets` are the AGS groups that may serve, and the words that decide between worksheets, best first.
    """
    name, found, asked = sheets_of(source)
    if asked and not (found := [sheet for sheet in found if sheet.name.casefold() == asked.casefold()]):
        raise UsageError(f'{name} has no sheet or group "{asked}".')
    if sheets and not asked and (groups := [sheet for sheet in found if sheet.kind == "group"]):
        codes = [word for word in sheets if word.isupper() and len(word) == 4]
        if codes and not (found := [group for group in groups if group.name in ("", *codes)]):
            raise UsageError(
                f'{name} has no {codes[0]} group. Name another, as in "{name}#{groups[-1].name}".'
            )
    headers = sorted(
        (find_header(sheet, columns, required) for sheet in found), key=lambda header: header.fit
    )
    complete = [header for header in headers if not header.lacks(required)]
    if not complete:
        missing = (headers[-1].lacks(required) if headers else [*required])[0].split("|")
        spellings = ", ".join(f'"{word}"' for word in [*dict.fromkeys([*missing, *columns[missing[0]]])][:4])
        raise UsageError(
            f"{name} has no column for {' or '.join(missing)}. Head one {spellings} or the like."
        )
    header = complete[-1] if asked or complete[-1].sheet.kind == "text" else _chosen(name, complete, sheets)
    table = _table(name, header)
    if others := [other.sheet.name for other in complete if other.sheet.name != header.sheet.name]:
        table.notes += [f"Other sheets with such columns: {', '.join(others)}."] * (not table.is_ags)
    return table


def _chosen(name: str, headers: list[Header], words: Sequence[str]) -> Header:
    """The one visible sheet, or the one that its name or its headings single out."""
    if not (visible := [header for header in headers if header.sheet.kind != "hidden"]):
        raise UsageError(f'{name} has these columns only in its hidden sheet "{headers[-1].sheet.name}".')
    patterns = (re.compile(rf"(?<![^\W_]){re.escape(word)}s?(?![^\W_])", re.I) for word in words)
    named = ([header for header in visible if pattern.search(header.sheet.name)] for pattern in patterns)
    likely = next(filter(None, named), [header for header in visible if not header.loose] or visible)
    if len(likely) > 1:
        names = [header.sheet.name for header in likely]
        raise UsageError(
            f"{name} has more than one sheet with these columns: {', '.join(names)}. "
            f'Name one, as in "{name}#{names[0]}".'
        )
    return likely[0]


def _table(name: str, header: Header) -> Table:
    for column, indices in header.places.items():
        if len(indices) > 1:
            headings = " and ".join(f'"{header.headings[index]}"' for index in indices)
            raise UsageError(f"{name} has more than one column for {column}: {headings}. Rename all but one.")
    sheet, units, lines = header.sheet, header.units(), []
    table = Table(name, header, {column: index for column, (index,) in header.places.items()})
    for line in chain(sheet.top[header.at + 1 :], sheet.rest):
        words = [cell.casefold().strip("()[]-–:") for cell in line.cells]
        if not lines and all(word in UNITS for word in words if word):
            units |= {index: UNITS[word] for index, word in enumerate(words) if word}
        elif line.cells == sheet.top[header.at].cells or next(filter(None, words), "") in SUMMARIES:
            table.skipped[line.number] = "a header or a total"
        else:
            lines.append(line)
    cells = [
        {column: "".join(line.cells[at : at + 1]) for column, at in table.places.items()} for line in lines
    ]
    mark = decimal_mark_of(cell for named in cells for cell in named.values())
    table.units |= {column: units[index] for column, index in table.places.items()}
    for line, named in zip(lines, cells, strict=True):
        record = Record(
            name, line.number, named, table.units, mark, line.cells, fault := _fault(line, header)
        )
        if line.open_quote and not fault:
            table.faults[line.number] = "a quote is never closed. It was taken to end with the line."
        if fault or any(named.values()):
            table.records.append(record)
        else:
            table.skip(record, "nothing in these columns")
    if not table.records:
        raise UsageError(f"{name} has nothing under its header.")
    return table


def _fault(line: Line, header: Header) -> str:
    """Why the line's cells may not be under their headings."""
    width = len(header.sheet.top[header.at].cells)
    if line.open_quote and len(line.cells) != width:
        return "a quote is never closed."
    if header.sheet.kind == "group" and (len(line.cells) < width or any(line.cells[width:])):
        return "it has not one cell for each heading."
    if header.sheet.kind == "text" and any(line.cells[width:]):
        return "more cells than the header. Quote cells with commas."
    return ""
