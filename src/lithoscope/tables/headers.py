"""Finding a table's header under any title, and its columns under any spelling."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from lithoscope.errors import UsageError
from lithoscope.files import PathLike
from lithoscope.tables.record import METRES_IN, UNITS, Record, decimal_mark_of
from lithoscope.tables.sheets import Lines, sheets_of, splittings_of

Columns = Mapping[str, Sequence[str]]

MOST_TITLE_LINES = 50
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
DEPTH_HEADING = re.compile(r"(?:run|core)?(?:depths?|interval)?")
SUMMARIES = {"total", "totals", "sum", "average", "mean", "итого"}


def read_table(path: PathLike, columns: Columns, required: Collection[str]) -> list[Record]:
    """The lines under the header that has the `required` columns.

    `columns` maps each column's name to its other spellings, the most telling first. Case, spaces,
    punctuation and a unit do not matter: "Depth From (m)" is spelled "depth from".
    """
    path = Path(path)
    workbook = path.suffix.lower() in WORKBOOKS
    candidates = sheets_of(path) if workbook else splittings_of(path)
    headers = [_find_header(lines, columns) for lines in candidates]
    headers.sort(key=lambda header: -len(header.places))
    complete = [header for header in headers if header.places.keys() >= set(required)]
    if not complete:
        missing = next(name for name in required if not headers or name not in headers[0].places)
        spellings = ", ".join(f'"{word}"' for word in [*dict.fromkeys([missing, *columns[missing]])][:4])
        raise UsageError(f"{path} has no column for {missing}. Head one {spellings} or the like.")
    if workbook and len(complete) > 1 and len(complete[0].places) == len(complete[1].places):
        raise UsageError(f"{path} has more than one sheet with these columns. Keep one, or save it as CSV.")
    if records := _records(path, complete[0], workbook):
        return records
    raise UsageError(f"{path} has nothing under its header.")


@dataclass(frozen=True)
class _Header:
    cells: list[str]
    places: dict[str, list[int]]
    below: Lines
    above: Sequence[str] = ()


def _find_header(lines: Lines, columns: Columns) -> _Header:
    top = list(islice(lines, MOST_TITLE_LINES))
    if not top:
        return _Header([], {}, lines)
    rows = [cells for _, cells in top]
    aboves = [[], *rows]
    found = [_places(_joined(*pair), columns) for pair in zip(aboves, rows, strict=False)]
    # A line must name a column itself, or a line of units or values would pass for its header's second half.
    best = max(range(len(top)), key=lambda at: len(found[at]) if _places(rows[at], columns) else 0)
    return _Header(rows[best], found[best], chain(top[best + 1 :], lines), aboves[best])


def _joined(above: Sequence[str], cells: Sequence[str]) -> list[str]:
    """In a header of two lines, a column may have its name in the upper one, and at most a unit below."""
    return [
        f"{upper} {cell}" if not cell or cell.casefold().strip("()[]") in UNITS else cell
        for upper, cell in zip_longest(above, cells, fillvalue="")
    ]


def _places(cells: list[str], columns: Columns) -> dict[str, list[int]]:
    words = [_word_and_unit(cell)[0] for cell in cells]
    places = {}
    for name, others in columns.items():
        spellings = (_word_and_unit(spelling)[0] for spelling in (name, *others))
        if spelling := next((spelling for spelling in spellings if spelling in words), None):
            places[name] = [index for index, word in enumerate(words) if word == spelling]
    return places


@lru_cache(maxsize=4096)
def _word_and_unit(header: str) -> tuple[str, str]:
    """
    >>> _word_and_unit("Depth From (feet)"), _word_and_unit("to_m"), _word_and_unit("RQD%")
    (('depthfrom', 'ft'), ('to', 'm'), ('rqd', '%'))
    """
    words = re.findall(
        r"[^\W_]+|[%°]", unicodedata.normalize("NFKC", header).casefold().replace("/", " per ")
    )
    if len(words) > 2 and words[-1] in ("bgl", "bgs"):
        words.pop()
    unit = UNITS[words.pop()] if len(words) > 1 and words[-1] in UNITS else ""
    if unit and len(words) > 1 and words[-1] == "in":
        words.pop()
    if unit and len(words) > 1 and words[-1] == "per":
        # "Depth/m" is a depth in metres, but "fractures/m" is a rate.
        unit = f"/{unit}" if words.pop() and words[0].startswith(("fract", "ff", "fi")) else unit
    return "".join(word for word in words if word != "per"), unit


def _units_of(header: _Header) -> dict[int, str]:
    """Each column's own unit, or that of a "Depth (ft)" merged over it and the next, as over From and To."""
    units = {index: _word_and_unit(cell)[1] for index, cell in enumerate(_joined(header.above, header.cells))}
    pair = [*header.places.get("from", ()), *header.places.get("to", ())]
    for index, cell in enumerate(header.above):
        word, unit = _word_and_unit(cell)
        if unit in METRES_IN and DEPTH_HEADING.fullmatch(word):
            units |= {at: unit for at in pair if at in (index, index + 1) and not units[at]}
    return units


def _records(path: Path, header: _Header, workbook: bool) -> list[Record]:
    units = _units_of(header)
    places = {name: _only_place(path, name, found, units) for name, found in header.places.items()}
    lines: list[tuple[int, dict[str, str]]] = []
    for line, cells in header.below:
        if not workbook and any(cells[len(header.cells) :]):
            raise UsageError(f"{path}, line {line}: more cells than the header. Quote cells with commas.")
        words = [cell.casefold().strip("()[]-–:") for cell in cells]
        if not lines and all(word in UNITS for word in words if word):
            units |= {index: UNITS[word] for index, word in enumerate(words) if word}
        elif cells != header.cells and next(filter(None, words), "total") not in SUMMARIES:
            lines.append((line, {name: cells[at] if at < len(cells) else "" for name, at in places.items()}))
    mark = decimal_mark_of(cell for _, cells in lines for cell in cells.values())
    named_units = {name: units[at] for name, at in places.items()}
    return [Record(path, line, cells, named_units, mark) for line, cells in lines if any(cells.values())]


def _only_place(path: Path, name: str, found: list[int], units: dict[int, str]) -> int:
    """Of "From (ft)" and "From (m)", or of "RQD (m)" and "RQD (%)", the second."""
    for best in (found, *([at for at in found if units[at] == unit] for unit in ("%", "m", "/m"))):
        if len(best) == 1:
            return best[0]
    raise UsageError(f"{path} has more than one column for {name}. Rename all but one.")
