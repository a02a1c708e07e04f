"""A hole's name among the words that are left in a photo's name and folders."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from lithoscope.drillcore.placing.name_counters import Name, without_counters
from lithoscope.drillcore.placing.name_ranges import Range, ranges_in
from lithoscope.drillcore.placing.name_words import BOX, CUT, HOLE, PLAIN, is_code, plain_name
from lithoscope.drillcore.records.holes import LETTER

EDGES = " _-–—.,;:()[]#@"
# Up to the last number, and what is plainly its ending, as in "BH1a", "BH1 A" or "BH1-ST".
NUMBERED = re.compile(r".*\d(?:(?:[A-Za-z]{1,2}|[ _][A-Z]|-[A-Z]{1,3})(?![^\W_]))?")
# So long a number, with no word before it, is a date or a time.
STAMP = re.compile(rf"(?<![^ _/-])(?<!{LETTER}[ _-])\d{{6,}}(?![^ _/-])")
FIRST_WORD = re.compile(rf"(?![A-Z]{{1,3}}[ _]){LETTER}+[ _]+(?={LETTER}+[_-]?\d)")


def hole_in(text: str) -> str:
    """
    >>> hole_in("Core photo BH1 Tiefe "), hole_in("Dry Creek 2_"), hole_in("240312_J12/_BH1-A")
    ('BH1', 'Dry Creek 2', 'J12 BH1-A')
    """
    # A plain word may begin a name, as in "Dry Creek 2".
    text = PLAIN.sub(lambda word: word[0] if re.match(r" [A-Z][a-z]+ \d", text[word.end() :]) else CUT, text)
    stretches = [stretch.strip(EDGES) for stretch in STAMP.sub(CUT, text).split(CUT)]
    numbered = [found[0] for found in map(NUMBERED.match, stretches) if found]
    hole = " ".join([*numbered[:1], *filter(is_code, numbered[1:])]) or next(filter(None, stretches), "")
    return re.sub(r"(?i)^скв\.[\s#]*(?=.)", "", hole)


def likeness(hole: str) -> int:
    """To a hole's name: "BH1" has 3, "KB3" has 2, "Sondeo 3" has 1, and "Fotos" or "tmp8" none."""
    return 3 if HOLE.search(hole) else 2 if is_code(hole) else bool(re.search(r"\d", hole)) > hole.islower()


def without_twin_words(holes: Sequence[str], depths: Sequence[Range | None]) -> list[str]:
    """So "nass BH1" and "trocken BH1" are one hole if their photos have the same depths."""
    bare = [hole[word.end() :] if (word := FIRST_WORD.match(hole)) else hole for hole in holes]
    spellings = defaultdict(set)
    for hole, rest, found in zip(holes, bare, depths, strict=True):
        spellings[rest, found.depths if found else None].add(hole)
    twinned = {hole for (_, found), same in spellings.items() if found and len(same) > 1 for hole in same}
    return [rest if hole in twinned else hole for hole, rest in zip(holes, bare, strict=True)]


def folder_holes(folders: Sequence[Sequence[str]], depths: Sequence[Range | None]) -> list[str]:
    """The hole that each photo's folders suggest: the nearest of those that are most like one."""
    texts = [CUT.join(map(_plain_folder, own)) for own in folders]
    texts, _ = without_counters(list(map(Name, texts, depths)))
    offered = {
        text: [hole for each in text.split(CUT)[::-1] if (hole := hole_in(each))] for text in set(texts)
    }
    shared = set(offered[texts[0]] if texts else ()).intersection(*offered.values())

    def rank(hole: str) -> tuple[bool, int, bool]:
        """A numbered folder that tells some photos from others comes before any that holds them all."""
        return hole not in shared and bool(re.search(r"\d", hole)), likeness(hole), hole not in shared

    best = {text: max(holes, key=rank, default="") for text, holes in offered.items()}
    return [best[text] for text in texts]


def hole_from_folders(folders: Sequence[str]) -> str:
    """What one photo's folders, outermost first, say of its hole."""
    return folder_holes([folders], [None])[0]


@lru_cache(1024)
def _plain_folder(folder: str) -> str:
    """Without dates, boxes and clear depths. "DDH 21-103" is more likely a hole."""
    text = plain_name(folder)
    starts = (found.start for found in ranges_in(text, "m") if found.points > 2)
    return BOX.sub(" ", text[: min(starts, default=None)]).replace(CUT, " ")
