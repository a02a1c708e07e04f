"""The sheets that a file or a data frame holds."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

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


def sheets_of(source: TableSource) -> tuple[str, list[Sheet], str]:
    """The source's name, its sheets, and the one that it asks for, as in "site.xlsx#Runs"."""
    name, asked = "The data frame", ""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if "#" in path.name[1:] and not path.exists():
            file, _, asked = path.name.rpartition("#")
            path = path.with_name(file)
        name, content = as_text(str(path)), _content(path)
        sheets = worksheets(content, name) if path.suffix.lower() in SUFFIXES else _splittings(content)
    else:
        sheets = [_frame_sheet(source)]
    return name, [part for sheet in sheets for part in groups_in(sheet, name) or [sheet]], asked


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_MEGABYTES * 10**6:
        raise UsageError(f"{path} is larger than the limit of {MAX_MEGABYTES} MB for a table.")
    return content


def text_of(content: bytes) -> str:
    """The likeliest reading, which for valid UTF-8 is always that."""
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    return str(min(readings, key=lambda reading: reading.encoding != "utf_8"))


def _splittings(content: bytes) -> list[Sheet]:
    """The text as each usual delimiter would split it."""
    text = text_of(content)
    return [Sheet("", "text", split_lines(text, delimiter)) for delimiter in ",;\t|"]


def _frame_sheet(frame: Any) -> Sheet:
    if not hasattr(frame, "to_numpy"):
        raise UsageError(f"A table is a file's path or a data frame, not a {type(frame).__name__}.")
    if hasattr(frame, "reset_index") and any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    rows = (["" if str(cell) in MISSING else cell for cell in row] for row in frame.to_numpy())
    return Sheet("", "sheet", lines_of([frame.columns, *rows]))
