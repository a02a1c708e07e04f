"""The sheets that a file or a data frame holds."""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from charset_normalizer import from_bytes

from lithoscope.errors import UsageError
from lithoscope.files import PathLike, as_text
from lithoscope.tables.lines import Line, Sheet, split_lines, tidy
from lithoscope.tables.numbers import UNITS

MAX_MEGABYTES = 20
# A table has too few letters to tell a hundred encodings apart. These are for the languages of the headings.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "latin_1"]
MISSING = {"None", "nan", "NaT", "<NA>"}


class DataFrame(Protocol):
    """Of pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def to_numpy(self) -> Any: ...


TableSource = PathLike | DataFrame


class Book(NamedTuple):
    """`asked` is the sheet in a name such as "site.xlsx#Runs". Only text has an `encoding`."""

    name: str
    sheets: list[Sheet]
    asked: str = ""
    encoding: str = ""


def open_book(source: TableSource) -> Book:
    book = _file(Path(source)) if isinstance(source, str | os.PathLike) else _frame(source)
    parts = (groups_in(sheet, book.name) or [sheet] for sheet in book.sheets)
    sheets = [
        sheet for part in parts for sheet in part if book.asked.casefold() in ("", sheet.name.casefold())
    ]
    if book.asked and not sheets:
        raise UsageError(f'{book.name} has no sheet or group "{book.asked}".')
    return book._replace(sheets=sheets)


def _file(path: Path) -> Book:
    asked = ""
    if "#" in path.name[1:] and not path.exists():
        file, _, asked = path.name.rpartition("#")
        path = path.with_name(file)
    name, content = as_text(str(path)), _content(path)
    if path.suffix.lower() in SUFFIXES:
        return Book(name, worksheets(content, name), asked)
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    text = min(readings, key=lambda reading: reading.encoding != "utf_8")  # else the likeliest
    splittings = [Sheet("", "text", split_lines(str(text), delimiter)) for delimiter in ",;\t|"]
    return Book(name, splittings, asked, text.encoding)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_MEGABYTES * 10**6:
        raise UsageError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB for a table.")
    return content


def _frame(frame: Any) -> Book:
    if not hasattr(frame, "to_numpy"):
        raise UsageError(f"A table is a file's path or a data frame, not a {type(frame).__name__}.")
    if hasattr(frame, "reset_index") and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = (["" if str(cell) in MISSING else cell for cell in row] for row in frame.to_numpy())
    return Book("The data frame", [Sheet("", "sheet", lines_of([frame.columns, *rows]))])


# The groups of an AGS4 file, or of a workbook that was made from one.


def groups_in(sheet: Sheet, source: str) -> list[Sheet]:
    """Each group as a plain table with the units in its headings. None, if the sheet is not AGS."""
    kinds = {line.cells[0] for line in sheet.top}
    if kinds & {"*PROJ_ID", "*HOLE_ID"}:
        raise UsageError(f"{source} is AGS 3. Export it as AGS 4, or as CSV.")
    if sheet.kind == "hidden" or "HEADING" not in kinds or not kinds & {"GROUP", "UNIT", "DATA"}:
        return []
    groups: list[tuple[str, list[Line]]] = [(sheet.name, [])]
    for number, (kind, *cells), open_quote in chain(sheet.top, sheet.rest):
        lines = groups[-1][1]
        if kind == "GROUP":
            groups.append(("".join(cells), []))
        elif kind == "UNIT" and lines:
            pairs = zip_longest(lines[0].cells, cells, fillvalue="")
            lines[0].cells[:] = [f"{name} ({unit})" if unit in UNITS else name for name, unit in pairs]
        elif kind != "TYPE":
            lines.append(Line(number, cells, open_quote))
    return [Sheet(name, "group", lines) for name, lines in groups if lines]


# The sheets of an Excel or OpenDocument workbook.

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MAX_CELLS = 5_000_000
MAX_UNPACKED_BYTES = 200 * 10**6
XLSX_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>/]*>\s*<(?:\w+:)?[vif]')
ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([\s/>][^<]*)")


def worksheets(content: bytes, source: str) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(io.BytesIO(content)) and _too_large(zipfile.ZipFile(io.BytesIO(content))):
            raise UsageError(f"{source} is too large: it spans more than the limit of {MAX_CELLS:,} cells.")
        book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            lines = lines_of(sheet.to_python(skip_empty_area=False, preserve_errors=True))
            sheets.append(
                Sheet(about.name, "sheet" if about.visible == SheetVisibleEnum.Visible else "hidden", lines)
            )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UsageError(f"{source} is not a workbook that can be read: {error}.") from error
    return sheets


def lines_of(rows: Iterable[Iterable[object]]) -> Iterator[Line]:
    return (Line(number, tidy(map(_text, row))) for number, row in enumerate(rows, 1))


def _text(cell: object) -> str:
    """An error is spelled as the spreadsheet shows it. 1.125 gains a zero, so that it is never 1125."""
    if isinstance(cell, float):
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{cell:.15g}")
    return str(getattr(cell, "value", cell))


def _too_large(book: zipfile.ZipFile) -> bool:
    """A sheet is loaded as a full rectangle, so one stray far cell can ask for all the memory there is."""
    if sum(part.file_size for part in book.infolist()) > MAX_UNPACKED_BYTES:
        return True
    spans: dict[tuple[str, int], tuple[int, int]] = {}
    for name in book.namelist():
        if name == "content.xml" or "worksheets/" in name:
            for sheet, column, row in (_ods_cells if name == "content.xml" else _xlsx_cells)(book.read(name)):
                width, height = spans.get((name, sheet), (0, 0))
                spans[name, sheet] = max(width, column), max(height, row)
    return sum(width * height for width, height in spans.values()) > MAX_CELLS


def _xlsx_cells(xml: bytes) -> Iterator[tuple[int, int, int]]:
    """The sheet, column and row of each cell that holds anything."""
    for cell in XLSX_CELL.finditer(xml):
        yield 0, sum((letter - 64) * 26**power for power, letter in enumerate(cell[1][::-1])), int(cell[2])


def _ods_cells(xml: bytes) -> Iterator[tuple[int, int, int]]:
    sheet = column = row = 0
    for kind, attributes in (tag.groups() for tag in ODS_TAG.finditer(xml)):
        repeated = re.search(rb"-repeated=.(\d{1,12})", attributes)
        step = int(repeated[1]) if repeated else 1
        if not kind:
            sheet, row = sheet + 1, 0
        elif kind == b"-row":
            column, row = 0, row + step
        else:
            column += step
            if b"value" in attributes or b"formula" in attributes:
                yield sheet, column, row
