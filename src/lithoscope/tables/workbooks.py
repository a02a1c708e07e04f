"""The sheets of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator

from lithoscope.errors import UsageError
from lithoscope.tables.lines import Line, Sheet, tidy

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
