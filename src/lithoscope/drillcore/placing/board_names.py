"""The words on one board that may be its hole's name."""

import re
from collections.abc import Iterator

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.board_layout import label_of
from lithoscope.drillcore.placing.claims import Claim, board_lines
from lithoscope.drillcore.placing.written_numbers import AS_FIGURES
from lithoscope.drillcore.records.options import CORE_SIZES_MM
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.writing import Line

NAMED = re.compile(r"(?:[^\W\d_]{1,4}[ .]{1,2}(?=\d))?\w[\w/+-]*(?:(?<=-) \w+)?")
# Letters and then figures, as in RC671, K-DD-52 or Bh 3A.
LETTERS = r"\d{0,4}[A-Z][A-Z0-9]*(?:[ ._-]{1,2}[A-Z]+)*|[A-Za-z]{2,3}"
UNNAMED = re.compile(rf"(?<![\w.,/-])(?:{LETTERS})[ _-]{{0,2}}[SOI]?\d[A-Z0-9/-]*(?![\w.,])")
BEFORE_FIGURES = re.compile(r"(?<=[\d -])[SOI](?=\d)")
UNLABELLED, IN_SMALL_LETTERS = 0.6, 0.45


def names_on(photo: Photo, depths: Claim | None) -> Iterator[tuple[str, float]]:
    """Each with a weight: up to 1 after a word for hole, and otherwise up to UNLABELLED."""
    lines = board_lines(photo)
    for line in lines:
        label = label_of(line, lines)
        own = _with_figures(line)
        word = words.HOLE.search(text := f"{label} {own}")
        if word and (name := NAMED.match(text, word.end())) and re.search(r"\d", name[0]):
            yield name[0], line.confidence
            continue
        has_depths = depths and depths.written and line in depths.written.lines
        for name in UNNAMED.finditer(own):
            # On the line of the depths, the last figures are theirs, after some word that is not known.
            if not has_depths or re.search(r"\d", own[name.end() :]):
                weight = _likeness(name[0], own[: name.start()].strip() or label)
                yield name[0].rstrip("/-"), UNLABELLED * weight * line.confidence**4


def _with_figures(line: Line) -> str:
    """An S at the start of a number is a 5, if the text reader thought that possible."""
    mended = BEFORE_FIGURES.sub(lambda found: found[0].translate(AS_FIGURES), line.text)
    return mended if mended in dict(line.others) else line.text


def _likeness(name: str, before: str) -> float:
    """To a hole's name, from 0 to 1."""
    letters = re.split(r"\d", name.lstrip("0123456789"))[0]
    if any(kind.search(letters) for kind in (words.BOX, words.OTHER, words.TOP)):
        return 0
    if name.upper() in CORE_SIZES_MM or words.JOB.search(f"{before[-15:]} {letters}"):
        return 0
    return min(1, sum(map(str.isalpha, letters)) / 2) * (1 if letters.isupper() else IN_SMALL_LETTERS)
