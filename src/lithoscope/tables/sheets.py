"""The lines of text cells in a CSV file or a workbook."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from lithoscope.errors import UsageError

Lines = Iterator[tuple[int, list[str]]]

MAX_MEGABYTES = 20
MAX_CELLS = 5_000_000


def read_limited(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_MEGABYTES * 10**6:
        raise UsageError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB for a table.")
    return content


def _tidy(cells: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", cell).strip() for cell in cells]


def splittings_of(path: Path) -> list[Lines]:
    """The text as each usual delimiter would split it."""
    try:
        text = read_limited(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from None
    return [split_lines(path, text, delimiter) for delimiter in ",;\t|"]


def split_lines(path: Path, text: str, delimiter: str = ",") -> Lines:
    """The numbered lines of delimited text that hold anything."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in map(_tidy, reader) if any(cells))
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: {error}.") from error


def sheets_of(path: Path) -> list[Lines]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(read_limited(path))
    try:
        if zipfile.is_zipfile(content) and _too_many_cells(zipfile.ZipFile(content)):
            raise UsageError(f"{path} spans more than the limit of {MAX_CELLS:,} cells.")
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet.to_python(skip_empty_area=False) for sheet in loaded]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UsageError(f"{path} is not a workbook that can be read: {error}.") from error
    rows = ((_tidy([_cell_text(cell) for cell in row]) for row in sheet) for sheet in sheets)
    return [iter([(line, cells) for line, cells in enumerate(sheet, 1) if any(cells)]) for sheet in rows]


def _too_many_cells(book: zipfile.ZipFile) -> bool:
    """A sheet is loaded as a full rectangle, so one stray far cell can ask for all the memory there is."""
    if sum(part.file_size for part in book.infolist()) > 10 * MAX_MEGABYTES * 10**6:
        return True
    for name in (name for name in book.namelist() if "worksheets/" in name):
        width = height = 0
        for cell in re.finditer(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*><[vif]', book.read(name)):
            width = max(width, sum((letter - 64) * 26**i for i, letter in enumerate(cell[1][::-1])))
            height = max(height, int(cell[2]))
        if width * height > MAX_CELLS:
            return True
    return False


def _cell_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
