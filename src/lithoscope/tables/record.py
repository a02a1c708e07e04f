"""A table's line, and the numbers and units that people type in its cells."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lithoscope.errors import UsageError

METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
UNITS = {unit: unit for unit in (*METRES_IN, "%", "deg")} | {
    **dict.fromkeys(("metre", "metres", "meter", "meters", "mbgl", "м", "米"), "m"),
    **dict.fromkeys(("feet", "foot", "'", "’", "′", "ftbgs"), "ft"),
    **dict.fromkeys(("inch", "inches", '"'), "in"),
    **dict.fromkeys(("pct", "percent"), "%"),
    **dict.fromkeys(("degrees", "°"), "deg"),
}
NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?(?:e[-+]?\d+)?)(\D*)")
GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:\{0}\d{{3}})+"
# A spreadsheet's error in any language, such as #N/A, #DIV/0! or #Н/Д, or a column that was too narrow.
ERROR = re.compile(r"#\D+(?:0!)?")


class LineError(UsageError):
    """One line of a table cannot be used."""

    def __init__(self, source: str, line: int, cause: str) -> None:
        super().__init__(f"{source}, line {line}: {cause}")
        self.cause = cause


@dataclass(frozen=True)
class Record:
    """One line of a table. Columns that the table lacks read as empty. With a `fault`, none can be read."""

    source: str
    line: int
    cells: Mapping[str, str]
    units: Mapping[str, str]
    decimal_mark: str | None
    row: Sequence[str]
    fault: str

    def error(self, cause: str) -> LineError:
        return LineError(self.source, self.line, cause)

    def text(self, column: str) -> str:
        text = self.cells.get(column, "")
        if self.fault or (ERROR.fullmatch(text) and text == text.upper()):
            raise self.error(self.fault or f"its {column} is {text}, a spreadsheet's error.")
        return text

    def cell_at(self, index: int) -> str:
        return "".join(self.row[index : index + 1])

    def number(self, column: str) -> float:
        value, unit = self._quantity(column)
        if unit in METRES_IN:
            raise self.error(f'{column} is "{self.text(column)}", a length in {unit}. Give a plain number.')
        return value

    def length_m(self, column: str, unit: str = "m") -> float:
        """In the unit that the cell or its header names, or else in `unit`, turned into metres."""
        value, named = self._quantity(column)
        if named and named not in METRES_IN:
            raise self.error(f'{column} must be a length, not in "{named}". Head it like "{column} (m)".')
        return round(value * METRES_IN[named or unit], 9)

    def unit_of(self, column: str) -> str:
        """The unit that a number's cell or header names, if any."""
        return self._quantity(column)[1]

    def _quantity(self, column: str) -> tuple[float, str]:
        if not (text := self.text(column)):
            raise self.error(f"{column} is empty.")
        not_a_number = self.error(f'{column} is "{text}", which is not a number.')
        if not (match := _number(text)):
            raise not_a_number
        digits = match[1]
        mark = _decimal_mark(digits) or self.decimal_mark
        if mark is None and "," in digits:
            raise self.error(f'the comma in {column} "{text}" may mark decimals or thousands. Use a point.')
        whole, _, decimals = digits.partition(mark or ".")
        thousands = "." if mark == "," else ","
        if re.fullmatch(GROUPED.format(thousands), whole):
            whole = whole.replace(thousands, "")
        try:
            value = float(f"{whole}.{decimals}" if decimals else whole)
        except ValueError:
            raise not_a_number from None
        if abs(value) > 1e12:
            raise not_a_number
        return value, UNITS.get(match[2]) or self.units.get(column, "")


def decimal_mark_of(cells: Iterable[str]) -> str | None:
    """The mark that a table's numbers prove to be the decimal one, if they agree on it."""
    marks = {_decimal_mark(number[1]) for number in map(_number, cells) if number} - {None}
    return marks.pop() if len(marks) == 1 else None


def is_number(cell: str) -> bool:
    return _number(cell) is not None


def _number(cell: str) -> re.Match[str] | None:
    """The digits and the unit."""
    match = NUMBER.fullmatch(_compact(cell))
    return match if match and (not match[2] or match[2] in UNITS) else None


def _compact(text: str) -> str:
    """Without the spaces that group thousands or come before a unit."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").removeprefix("'")
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))|\s+(?![\d\s])", "", plain)


def _decimal_mark(digits: str) -> str | None:
    """The mark that a number proves to be the decimal one: "1,5" does, and "1,500" does not."""
    marks = re.findall(r"[.,]", digits)
    if not marks or (len(marks) == 1 and re.fullmatch(GROUPED.format(marks[0]), digits)):
        return None
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]
