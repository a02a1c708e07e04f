"""A hole's name among the words that are left in a photo's name and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from lithoscope.drillcore.placing.name_counters import Name, without_counters
from lithoscope.drillcore.placing.name_ranges import Range, ranges_in
from lithoscope.drillcore.placing.name_words import (
    BOX,
    CUT,
    HOLE,
    PICTURE,
    PLAIN,
    RUN,
    YEAR,
    is_code,
    plain_name,
)
from lithoscope.drillcore.records.holes import LETTER

EDGES = " _-–—.,;:()[]#@"
# Up to the last number, and what is plainly its ending, as in "BH1a", "BH1 A" or "BH1-ST".
NUMBERED = re.compile(r".*\d(?:(?:[A-Za-z]{1,3}|[ _][A-Z]|-[A-Z][A-Za-z]{0,2})(?![^\W_]))?")
# So long a number, with no word before it, is most often a date or a time.
STAMP = re.compile(rf"(?<![^ _/-])(?<!{LETTER}[ _-])\d{{6,}}(?![^ _/-])")
NO_HOLE = re.compile(rf"^(?:{PICTURE})[ _-]*\d+|(?<!{LETTER})(?:trays?|box(?:es)?|runs?)(?!{LETTER})", re.I)
# A plain word may begin a name, as in "Dry Creek" and "Core 2".
NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+(?: \d|[ _]*$)|(?i:core) \d")
FIRST_WORD = re.compile(rf"(?![A-Z]{{1,3}}[ _]){LETTER}+[ _]+(?={LETTER}+[_-]?\d)")


def hole_in(text: str, with_words: bool = False) -> str:
    """
    >>> hole_in("Core photo BH1 Tiefe "), hole_in("Dry Creek 2_"), hole_in("240312_J12/_BH1-A")
    ('BH1', 'Dry Creek 2', 'J12 BH1-A')
    """
    text = NO_HOLE.sub(CUT, text)
    text = PLAIN.sub(lambda word: word[0] if _begins_name(word) else CUT, text)
    text = bare if (bare := STAMP.sub(CUT, text)).strip(EDGES + CUT) else text
    stretches = [stretch.strip(EDGES) for stretch in text.split(CUT)]
    numbered = [found.string if with_words else found[0] for found in map(NUMBERED.match, stretches) if found]
    hole = " ".join([*numbered[:1], *filter(is_code, numbered[1:])]) or next(filter(None, stretches), "")
    return re.sub(r"(?i)^скв\.[\s#]*(?=.)", "", hole)


def _begins_name(word: re.Match[str]) -> bool:
    name, before = NAME.match(word.string, word.start()), word.string[: word.start()]
    return bool(name and not PLAIN.search(name[0], len(word[0])) and not has_number(before))


def has_number(hole: str) -> bool:
    """Other than a date or a year."""
    return bool(re.search(r"\d", re.sub(rf" {YEAR}$", "", STAMP.sub("", hole))))


def likeness(hole: str) -> int:
    """To a hole's name: "BH1" has 3, "KB3" has 2, "Sondeo 3" has 1, and "Fotos" or "tmp8" none."""
    return 3 if HOLE.search(hole) else 2 if is_code(hole) else has_number(hole) and not hole.islower()


def without_twin_words(holes: Sequence[str], depths: Sequence[Range | None]) -> list[str]:
    """So "nass BH1" and "trocken BH1" are one hole if their photos have the same depths."""
    bare = [hole[word.end() :] if (word := FIRST_WORD.match(hole)) else hole for hole in holes]
    spellings = defaultdict(set)
    for hole, rest, found in zip(holes, bare, depths, strict=True):
        spellings[rest, found.depths if found else None].add(hole)
    twinned = {hole for (_, found), same in spellings.items() if found and len(same) > 1 for hole in same}
    return [rest if hole in twinned else hole for hole, rest in zip(holes, bare, strict=True)]


def folder_holes(folders: Sequence[Sequence[str]], depths: Sequence[Range | None]) -> list[tuple[str, str]]:
    """The hole that each photo's folders suggest, and that hole with the words beside it."""
    texts = [CUT.join(map(_plain_folder, own)) for own in folders]
    texts, _ = without_counters(list(map(Name, texts, depths)))
    offered = {
        text: {hole_in(each): each for each in text.split(CUT) if hole_in(each)} for text in set(texts)
    }
    counts = Counter(hole for own in offered.values() for hole in own)
    shares = {hole: count / len(offered) for hole, count in counts.items()}
    holes = {text: _folder_hole(own, shares) if own else ("", "") for text, own in offered.items()}
    return [holes[text] for text in texts]


def _folder_hole(folders: dict[str, str], shares: dict[str, float]) -> tuple[str, str]:
    """The nearest of the `folders` that are most like a hole. `shares` say how much of the job each holds."""

    def rank(hole: str) -> tuple[bool, int, bool]:
        """One that tells some photos from others comes first. One that holds them all may be a project's."""
        if shares[hole] < 1:
            return has_number(hole) or likeness(hole) > 0, likeness(hole), True
        return False, 1 if likeness(hole) == 2 else likeness(hole), False

    hole, nearest = max(reversed(folders), key=rank), next(reversed(folders))
    full = hole_in(folders[hole], with_words=True)
    # A folder that holds only some of a hole's photos may be a hole of its own, as "BH1/redrill" is.
    if shares[nearest] < shares[hole] and not re.search(r"\d", nearest):
        return hole, f"{full} {nearest}" if is_code(hole) else nearest
    return hole, full


def hole_from_folders(folders: Sequence[str]) -> str:
    """What one photo's folders, outermost first, say of its hole."""
    return folder_holes([folders], [None])[0][0]


@lru_cache(1024)
def _plain_folder(folder: str) -> str:
    """Without dates, boxes and clear depths. "DDH 21-103" is more likely a hole."""
    text = plain_name(folder)
    starts = (found.start for found in ranges_in(text, "m") if found.points > 2)
    return RUN.sub(" ", BOX.sub(" ", text[: min(starts, default=None)])).replace(CUT, " ")
