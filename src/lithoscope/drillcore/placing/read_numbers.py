"""The numbers in text that was read from a photo, where a 5 may come as S and a decimal mark may be lost."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from lithoscope.drillcore.records import words
from lithoscope.drillcore.records.holes import LETTER
from lithoscope.tables import UNITS, unit_pattern, values_of

LOOKALIKES = "OoQDIl|SsZzBGbgq"
AS_FIGURES = str.maketrans(LOOKALIKES, "0000111552286699")
# Figures, with the letters among them that look like figures and are not part of a word.
MISREAD = re.compile(rf"(?:(?<!{LETTER})[OoIl|Ss][.,]?)?\d(?:[\d.,]|[{LOOKALIKES}]+(?!{LETTER}))*")
DATE = re.compile(rf"{words.DATE}|(?<![\d.,]){words.SHORT_DATE}(?![.,]?\d)|\d\d?:\d\d:\d\d", re.I)
THOUSANDS = r"[1-9](?:,\d{3}(?=\.\d)|\.\d{3}(?=,\d)|['’]\d{3}(?!\d)| 0\d\d(?!\d))"
# In a lookahead, so that "40.65.0" offers 40.65 and 65.0.
NUMBER = re.compile(
    rf"(?<!\d)(?=(({THOUSANDS}|\d{{1,9}})(?:(?:[.,·]{{1,2}} ?| [.,])(\d{{1,3}}))?(?!\d)"
    rf"(?: ?({unit_pattern('m', 'ft')})(?!{LETTER}))?))",
    re.I,
)
DEEPEST = 13_000


def _label(known: Iterable[str], misread: str = "") -> re.Pattern[str]:
    """One of the words, at the end of the text that comes before a number.

    The text reader has no Cyrillic or accents. `misread` has what it gives for such words, as OT for "от".
    """
    word = "|".join(filter(None, (words.any_of(known), misread and rf"(?<!{LETTER})(?:{misread})")))
    unit = rf"(?:[(\[]?(?:{unit_pattern('m', 'ft')})[)\]]?)?"
    return re.compile(rf"(?:{word})[\W_]*(?:depth|n[º°]|{'|'.join(words.NUMBER)})?[\W_]*{unit}[\W_]*$", re.I)


BOX_LABEL, TOP_LABEL = _label((*words.BOX, "bx")), _label(words.FROM, "[o0d]t")
BASE_LABEL = _label(words.TO, "ate|[aд]o?|do")
# Lengths, counts and other numbers that stand beside depths.
OTHER_LABEL = _label(
    (*words.RUN, "cut", "loss", "lost", "gain", "rqd", "of", "no", "#"), r"dr[il]*e?d?|rec\w*"
)
# A number that follows these is most likely part of a hole's name.
HOLE_LETTERS = re.compile(rf"(?:[A-Z]{{3}}|{'|'.join(words.HOLE_CODES).upper()})-? ?$")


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
        if self.decimals:
            values = sorted(set(values_of(f"{self.whole}.{self.decimals}").values()))
            ways = list(zip(values, (len(self.decimals), 0), strict=False))
        else:
            lost = range(min(3, len(self.whole)) if int(self.whole) else 1)
            ways = [(int(self.whole) / 10**places, places) for places in lost]
        return [(value, places) for value, places in ways if value < DEEPEST]

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(value for value, _ in self.ways)

    @property
    def figures(self) -> int:
        return len(self.whole.lstrip("0") + self.decimals) or 1

    def is_other(self, label: str) -> bool:
        """Whether the words before it make it a box's number, a length or a count."""
        return bool(BOX_LABEL.search(label) or OTHER_LABEL.search(label))

    @property
    def is_in_a_name(self) -> bool:
        return not self.decimals and bool(HOLE_LETTERS.search(self.before))


def without_dates(text: str) -> str:
    return DATE.sub(" ", unicodedata.normalize("NFKC", text))


def numbers_in(text: str) -> list[Number]:
    """Without dates, and with figures for the letters that stand among figures.

    >>> [number.values for number in numbers_in("12S,O-1290 04.10.2021 1,012.5")]
    [(125.0,), (1290.0, 129.0, 12.9), (1012.5,)]
    """
    text = MISREAD.sub(lambda found: found[0].translate(AS_FIGURES), without_dates(text))
    numbers: list[Number] = []
    grouped_to = 0
    for found in NUMBER.finditer(text):
        start, end = found.span(1)
        overlapped = sum(last.end > start - 2 for last in numbers[-2:])
        is_new = (
            not numbers or start >= numbers[-1].end or found[3] or (overlapped == 2 and len(found[2]) == 3)
        )
        if is_new and start >= grouped_to:
            whole, unit = re.sub(r"\D", "", found[2]), UNITS.get((found[4] or "").casefold(), "")
            before = text[max((last.end for last in numbers[-2:] if last.end <= start), default=0) : start]
            numbers.append(Number(whole, found[3] or "", unit, start, end, before))
            grouped_to = end if whole != found[2] else 0
    return numbers
