"""The numbers in text that was read from a photo, where a 5 may come as S and a decimal mark may be lost."""

import re
import unicodedata
from dataclasses import dataclass

from lithoscope.drillcore.records.holes import LETTER

LOOKALIKES = "OoQDIl|SsZzBGbgq"
AS_FIGURES = str.maketrans(LOOKALIKES, "0000111552286699")
# Figures, with the letters among them that look like figures and are not part of a word.
MISREAD = re.compile(rf"(?:(?<!{LETTER})[OoIl|Ss][.,]?)?\d(?:[\d.,]|[{LOOKALIKES}]+(?!{LETTER}))*")
DAY = r"(?:[0-2]?\d|3[01])"
DATE = re.compile(
    rf"(?<![\d.,])(?:{DAY}([./-]){DAY}\1(?:19|20)?\d\d|\d{{4}}([./-]){DAY}\2{DAY})(?![.,]?\d)|\d\d?:\d\d:\d\d"
)
# In a lookahead, so that "40.65.0" offers 40.65 and 65.0.
NUMBER = re.compile(
    r"(?<!\d)(?=((\d{1,9})(?:(?:[.,·]{1,2} ?| [.,])(\d{1,3}))?(?!\d)"
    rf"(?: ?(ft|feet|['’′]|m|м|米)(?!{LETTER}))?))",
    re.I,
)
DEEPEST = 13_000


@dataclass(frozen=True)
class Number:
    """It stands from `start` to `end` in its text, after `before`. `unit` is empty where none is written."""

    whole: str
    decimals: str
    unit: str
    start: int
    end: int
    before: str

    @property
    def ways(self) -> list[tuple[float, int]]:
        """Its value and decimal places as written, then with a mark that was lost or only parts thousands."""
        figures = int(self.whole + self.decimals)
        lost = range(min(3, len(self.whole)) if figures else 1)
        places = {0: lost, 3: (3, 0)}.get(len(self.decimals), [len(self.decimals)])
        return [(value, place) for place in places if (value := figures / 10**place) < DEEPEST]

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(value for value, _ in self.ways)


def plain_text(text: str) -> str:
    """Without dates, and with figures for the letters that stand among figures."""
    text = DATE.sub(" ", unicodedata.normalize("NFKC", text))
    return MISREAD.sub(lambda found: found[0].translate(AS_FIGURES), text)


def numbers_in(text: str) -> list[Number]:
    """
    >>> [number.values for number in numbers_in(plain_text("12S,O-1290 04.10.2021"))]
    [(125.0,), (1290.0, 129.0, 12.9)]
    """
    numbers: list[Number] = []
    for found in NUMBER.finditer(text):
        start, end = found.span(1)
        overlapped = sum(last.end > start - 2 for last in numbers[-2:])
        if not numbers or start >= numbers[-1].end or found[3] or (overlapped == 2 and len(found[2]) == 3):
            unit = "" if not found[4] else "m" if found[4] in "mMмМ米" else "ft"
            before = text[max((last.end for last in numbers[-2:] if last.end <= start), default=0) : start]
            numbers.append(Number(found[2], found[3] or "", unit, start, end, before))
    return numbers
