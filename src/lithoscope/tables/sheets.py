"""The sheets that a file or a data frame holds."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from charset_normalizer import from_bytes

from lithoscope.errors import UsageError
from lithoscope.files import PathLike, as_text
from lithoscope.tables.ags import groups_in
from lithoscope.tables.lines import Sheet, split_lines
from lithoscope.tables.workbooks import SUFFIXES, lines_of, worksheets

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
