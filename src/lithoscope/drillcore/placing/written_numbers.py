"""The numbers in text that was read from a photo, where a 5 may come as S and a decimal mark may be lost."""

import re
import unicodedata
from dataclasses import dataclass

from lithoscope.drillcore.records.holes import LETTER

LOOKALIKES = "OoQDIl|SsZzBGbgq"
AS_FIGURES = str.maketrans(LOOKALIKES, "0000111552286699")
# Figures, with the letters among them that look like figures and are not part of a word.
MISREAD = re.compile(rf"(?:(?<!{LETTER})[OoIl|Ss][.,]?)?\d(?:[\d.,]|[{LOOKALIKES}]+(?!{LETTER}))*")
DATE = re.compile(r"(?<![\d.,])(?:\d\d?([./])\d\d?\1(?:19|20)?\d\d|\d{4}([./-])\d\d\2\d\d)(?![\d.,])")
NUMBER = re.compile(
    rf"(\d+)(?:(?:[.,·] ?| [.,])(\d{{1,3}})(?!\d))?(?: ?(ft|feet|['’′]|m|м|米)(?!{LETTER}))?", re.I
)
DEEPEST = 13_000


@dataclass(frozen=True)
class Number:
    """`before` is the text since the last number. `unit` is empty where none is written."""

    whole: str
    decimals: str
    unit: str
    before: str

    @property
    def values(self) -> tuple[float, ...]:
        """As it is written, and then with a decimal mark that may have been lost."""
        if self.decimals:
            return (float(f"{self.whole}.{self.decimals}"),)
        lost = (int(self.whole) / 10**places for places in range(min(3, len(self.whole))))
        return tuple(value for value in lost if value < DEEPEST)


def numbers_in(text: str) -> list[Number]:
    """
    >>> [number.values for number in numbers_in("12S,O-1290 04.10.2021")]
    [(125.0,), (1290.0, 129.0, 12.9)]
    """
    text = DATE.sub(" ", unicodedata.normalize("NFKC", text))
    text = MISREAD.sub(lambda found: found[0].translate(AS_FIGURES), text)
    numbers, end = [], 0
    for found in NUMBER.finditer(text):
        unit = "" if not found[3] else "m" if found[3] in "mMмМ米" else "ft"
        numbers.append(Number(found[1], found[2] or "", unit, text[end : found.start()]))
        end = found.end()
    return numbers
