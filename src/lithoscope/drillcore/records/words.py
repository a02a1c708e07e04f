"""The words for a hole, a box, a run and their depths. File names, boards and tables all use these lists."""

import re
from collections.abc import Iterable

from lithoscope.drillcore.records.holes import LETTER

HOLE = (
    *("hole", "borehole", "drillhole", "bore hole", "drill hole", "boring", "well", "bohrung", "forage"),
    *("sondage", "sondaje", "sondeo", "pozo", "furo", "скважина", "скв", "钻孔编号", "钻孔", "孔号"),
)
# These are a part of the name that they begin, as in BH1 and ZK12.
HOLE_CODES = ("bh", "dh", "dd", "zk")
BOX = (
    *("box", "boxes", "core box", "tray", "trays", "caja", "caixa", "caisse", "cassa", "cassetta", "kiste"),
    *("ящик", "ящ", "箱号", "箱"),
)
RUN = ("run", "runs")
FROM = ("from", "top", "start", "desde", "von", "de", "от", "起")
TO = ("to", "base", "bottom", "end", "hasta", "bis", "à", "até", "до", "至", "到", "止")
# These may follow a word for a hole or a box.
NUMBER = ("id", "name", "no", "nr", "number", "ref")
MONTHS = "january february march april may june july august september october november december"
STATES = {
    "dry": ("dry", "sec[oa]", rf"сух{LETTER}*", "干"),
    "wet": ("wet", "h[uú]med[oa]", rf"мокр{LETTER}*", rf"влаж{LETTER}*", "湿"),
    "uv": ("uv",),
}

# Chinese puts no spaces between its words.
SPACED_LETTER = rf"(?![\u4e00-\u9fff]){LETTER}"


def any_of(words: Iterable[str]) -> str:
    """A regular expression for any one of the words, where it is no part of a longer word."""
    ordered = sorted(words, key=len, reverse=True)
    spaced = [word.replace(" ", " ?") for word in ordered if re.match(SPACED_LETTER, word)]
    unspaced = [word for word in ordered if not re.match(SPACED_LETTER, word)]
    return f"(?:{'|'.join([f'(?<!{LETTER})(?:' + '|'.join(spaced) + f')(?!{LETTER})', *unspaced])})"


STATE = re.compile("|".join(f"(?P<{state}>{any_of(words)})" for state, words in STATES.items()), re.I)

YEAR, DAY = r"(?:19|20)\d\d", r"[0-3]?\d"
SHORT_DATE = "(?:" + "|".join(rf"{DAY}\{mark}{DAY}\{mark}\d\d" for mark in "-./") + ")"
# Where a word begins that is no other word's number.
ALONE = rf"(?<![^ _])(?<!{LETTER}[ _])"
DATES = (
    rf"{YEAR}(?P<dot>[-_./]?)(?:0[1-9]|1[0-2])(?P=dot)[0-3]\d",  # 2024-03-12
    rf"{YEAR}年\d+月\d+日|^{YEAR}-[01]\d$",
    rf"{DAY}(?P<dash>[-_./]){DAY}(?P=dash){YEAR}(?!-[01]\d-)",  # 12.03.2024
    rf"{ALONE}{DAY}[ _-]?{LETTER}{{3,9}}[ _-]?{YEAR}",  # 12 mars 2024
    rf"{ALONE}{SHORT_DATE}(?![^ _])",  # 12.03.24
    rf"{ALONE}{DAY}-?(?-i:[A-Z][a-z][a-z])-?\d\d(?![^ _])",  # 12Mar24
)
TIME = r"(?:[ _T-]| at )[0-2]?\d(?P<colon>[-_.:]?)[0-5]\d(?P=colon)[0-5]\d+"
DATE = rf"(?<![\d.,])(?:{'|'.join(DATES)})(?:{TIME})?(?![.,]?\d)"
