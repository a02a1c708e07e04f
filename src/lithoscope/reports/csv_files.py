"""CSV that both Excel and scripts read rightly, and in which users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence

from lithoscope.errors import Problem

# Where a spreadsheet could start a formula. Some locales also split cells at semicolons.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=\s*[=+@]|-)|^(?=\s+-|[\t\r])")


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    r"""The table, to be saved as UTF-8. None is an empty cell; callers round their numbers.

    >>> csv_text(["hole", "rqd", "reviewed"], [("=A1", None, True), ("BH-1", 75.0, False)])
    "hole,rqd,reviewed\r\n'=A1,,yes\r\nBH-1,75,no\r\n"

    Excel needs a byte-order mark for anything but ASCII, and a plain UTF-8 reader takes that mark as part
    of the first column's name. So such a table starts with a column `n` that only counts the lines.

    >>> csv_text(["hole"], [("Скв-1",)])
    '\ufeffn,hole\r\n1,Скв-1\r\n'
    """
    table = [[_cell(value) for value in row] for row in (columns, *rows)]
    if (text := _joined(table)).isascii():
        return text
    return "\ufeff" + _joined([number or "n", *row] for number, row in enumerate(table))


def problems_csv(problems: Iterable[Problem]) -> str:
    return csv_text(("file", "problem"), ((problem.file, problem.problem) for problem in problems))


def _cell(value: object) -> object:
    if isinstance(value, str):
        return FORMULA_START.sub("'", value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value + 0:.10g}" if math.isfinite(value) else None  # adding zero unsigns -0.0
    return value


def _joined(table: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return text.getvalue()
