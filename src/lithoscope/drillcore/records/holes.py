"""Telling that two names are of one hole."""

import re
import unicodedata
from functools import cache

LETTER = r"[^\W\d_]"
HOLE_WORD = re.compile(r"^(?:скважина|скв)[\s._#№-]+(?=.)", re.I)


@cache
def hole_key(hole: str) -> str:
    """One spelling for all the ways that a hole's name is typed.

    >>> hole_key("K-DD-053") == hole_key("kdd 53"), hole_key("BH1-1") == hole_key("BH11")
    (True, False)
    """
    plain = HOLE_WORD.sub("", unicodedata.normalize("NFKC", hole.replace("№", "#"))).casefold()
    joined = re.sub(rf"(?<={LETTER})[\W_]+(?={LETTER})", "", plain)
    return " ".join(word.lstrip("0") or "0" for word in re.findall(rf"\d+|{LETTER}+", joined)) or plain
