"""A table's lines of text cells, and splitting delimited text into them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

MOST_TITLE_LINES = 50
# The apostrophe that keeps a spreadsheet from taking text for a formula.
FORMULA_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=\s*[=+@-])")


class Line(NamedTuple):
    number: int
    cells: list[str]
    open_quote: bool = False


class Sheet:
    """A worksheet, an AGS group, or text split at one delimiter. The header is looked for in `top`."""

    def __init__(
        self, name: str, kind: Literal["text", "sheet", "hidden", "group"], lines: Iterable[Line]
    ) -> None:
        self.name, self.kind = name, kind
        self.rest = (line for line in lines if any(line.cells))
        self.top = list(islice(self.rest, MOST_TITLE_LINES))


def tidy(cells: Iterable[str]) -> list[str]:
    return [FORMULA_GUARD.sub("", unicodedata.normalize("NFC", cell).strip("\0").strip()) for cell in cells]


def split_lines(text: str, delimiter: str) -> Iterator[Line]:
    """A quoted cell may hold line breaks, but a quote that is left open ends with its line."""
    lines, at = io.StringIO(text, newline="").readlines(), 0
    swallowed = re.compile(rf"[\r\n](?:.*?{re.escape(delimiter)}[ \"]*-?\d){{2}}")
    while at < len(lines):
        onward = map(lines.__getitem__, range(at, len(lines)))
        reader, cells = csv.reader(onward, delimiter=delimiter, skipinitialspace=True, strict=True), None
        with suppress(csv.Error):
            cells = next(reader)
        if cells is None or (reader.line_num > 1 and any(map(swallowed.search, cells))):
            alone = [lines[at][: csv.field_size_limit()]]
            cells = next(csv.reader(alone, delimiter=delimiter, skipinitialspace=True))
            yield Line(at + 1, tidy(cells), open_quote=lines[at].count('"') % 2 == 1)
            at += 1
        else:
            yield Line(at + 1, tidy(cells))
            at += reader.line_num
