"""A hole's name among the words that are left in a photo's name and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lithoscope.drillcore.placing.name_ranges import (
    CUT,
    HERE,
    HOLE,
    PART,
    PICTURE,
    PLAIN,
    Range,
    is_code,
    plain_name,
    ranges_in,
    without_boxes,
)
from lithoscope.drillcore.records.holes import LETTER
from lithoscope.drillcore.records.words import BOX, RUN, YEAR, any_of
from lithoscope.files import natural_order

MOST_FOLDERS = 4
EDGES = " _-–—.,;:()[]#@"
# Up to the last number, and what is plainly its ending, as in "BH1a", "BH1 A" or "BH1-ST".
NUMBERED = re.compile(r".*\d(?:(?:[A-Za-z]{1,3}|[ _][A-Z]|-[A-Z][A-Za-z]{0,2})(?![^\W_]))?")
# So long a number, with no word before it, is most often a date or a time.
STAMP = re.compile(rf"(?<![^ _/-])(?<!{LETTER}[ _-])\d{{6,}}(?![^ _/-])")
NO_HOLE = re.compile(rf"^(?:{PICTURE})[ _-]*\d+|{any_of((*BOX, *RUN))}", re.I)
# A plain word may begin a name, as in "Dry Creek" and "Core 2".
NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+(?: \d|[ _]*$)|(?i:core) \d")
FIRST_WORD = re.compile(rf"^(?![A-Z]{{1,3}}[ _]){LETTER}+[ _]+(?={LETTER}+[_-]?\d)")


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
    return bool(name and not PLAIN.search(name[0], len(word[0])) and not _has_number(before))


def _has_number(hole: str) -> bool:
    """Other than a date or a year."""
    return bool(re.search(r"\d", re.sub(rf" {YEAR}$", "", STAMP.sub("", hole))))


def _likeness(hole: str) -> int:
    """To a hole's name: "BH1" has 3, "KB3" has 2, "Sondeo 3" has 1, and "Fotos" or "tmp8" none."""
    return 3 if HOLE.search(hole) else 2 if is_code(hole) else _has_number(hole) and not hole.islower()


def name_holes(names: Sequence[Name], in_folders: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each name's hole, and that with its words. "nass BH1" is of BH1 if "trocken BH1" has its depths."""
    texts = list(_hole_texts(names, [hole for hole, _ in in_folders]))
    holes = list(map(hole_in, texts))
    bare = {hole: FIRST_WORD.sub("", hole) for hole in holes}
    spellings = defaultdict(set)
    for hole, name in zip(holes, names, strict=True):
        if name.depths:
            spellings[bare[hole], name.depths.depths].add(hole)
    twinned = {hole for same in spellings.values() if len(same) > 1 for hole in same}
    return [
        (bare[hole] if hole in twinned else hole, hole_in(text, with_words=True) or in_folder)
        for hole, text, (_, in_folder) in zip(holes, texts, in_folders, strict=True)
    ]


def _hole_texts(names: Sequence[Name], in_folders: Sequence[str]) -> Iterator[str]:
    """The part of each name that has its hole: before the depths, after them, or none if a folder has."""
    holes = [hole_in(name.text.partition(HERE)[0]) for name in names]
    folders_holes = Counter(
        folder for folder, _ in {(n.folder, h) for n, h in zip(names, holes, strict=True)}
    )
    holes_folders = Counter(hole for hole, _ in set(zip(holes, in_folders, strict=True)))
    for name, hole, in_folder in zip(names, holes, in_folders, strict=True):
        before, _, after = name.text.partition(HERE)
        if _has_number(hole):
            yield before
        elif _likeness(hole_in(after)) >= max(2, _likeness(in_folder)):
            yield after
        else:
            # A mere word is more likely a hole if its folder has others, and less if other folders have it.
            needed = 2 + (folders_holes[name.folder] > 1) - (holes_folders[hole] > 1)
            yield "" if _likeness(in_folder) >= (1 if STAMP.match(hole) else needed) else before


def folder_holes(folders: Sequence[Sequence[str]], depths: Sequence[Range | None]) -> list[tuple[str, str]]:
    """The hole that each photo's folders suggest, and that hole with the words beside it."""
    names = map(Name, (CUT.join(map(_plain_folder, own)) for own in folders), depths, strict=True)
    texts = [name.text for name in without_counters(list(names))[0]]
    offered = {text: {hole_in(f): f for f in text.split(CUT) if hole_in(f)} for text in set(texts)}
    counts = Counter(hole for own in offered.values() for hole in own)
    shares = {hole: count / len(offered) for hole, count in counts.items()}
    holes = {text: _folder_hole(own, shares) if own else ("", "") for text, own in offered.items()}
    return [holes[text] for text in texts]


def _folder_hole(folders: dict[str, str], shares: dict[str, float]) -> tuple[str, str]:
    """The nearest of the `folders` that are most like a hole. `shares` say how much of the job each holds."""

    def rank(hole: str) -> tuple[bool, int, bool]:
        """One that tells some photos from others comes first. One that holds them all may be a project's."""
        if shares[hole] < 1:
            return _has_number(hole) or _likeness(hole) > 0, _likeness(hole), True
        return False, 1 if _likeness(hole) == 2 else _likeness(hole), False

    hole, nearest = max(reversed(folders), key=rank), next(reversed(folders))
    full = hole_in(folders[hole], with_words=True)
    # A folder that holds only some of a hole's photos may be a hole of its own, as "BH1/redrill" is.
    if shares[nearest] < shares[hole] and not re.search(r"\d", nearest):
        return hole, f"{full} {nearest}" if is_code(hole) else nearest
    return hole, full


def hole_from_folders(folders: Sequence[str]) -> str:
    """What one photo's folders, outermost first, say of its hole."""
    return folder_holes([folders], [None])[0][0]


def camera_folder_hole(folders: Sequence[str]) -> str:
    """The same, for photos whose names say nothing. A folder such as "tmp8" is then no hole."""
    hole = hole_from_folders(folders[-MOST_FOLDERS:])
    return hole if _likeness(hole) or not re.search(r"\d", hole) else ""


@lru_cache(1024)
def _plain_folder(folder: str) -> str:
    """Without dates, boxes and clear depths. "DDH 21-103" is more likely a hole."""
    text = plain_name(folder)
    starts = (found.start for found in ranges_in(text, "m") if found.points > 2)
    return without_boxes(text[: min(starts, default=None)]).replace(CUT, " ")


# The numbers in a series of names that count boxes, runs, days or photos, and so are no part of a hole.

# A camera's number has at least so many figures, and a box's has fewer.
CAMERA_FIGURES = 4


class Name(NamedTuple):
    """A name without its depths, or the folders above one."""

    text: str
    depths: Range | None
    folder: str = ""
    lacks_box: bool = False  # a photo's own name, with no known word for a box


class _Seen(NamedTuple):
    """A number in one name. `others` are the name's folder and the rest of it."""

    others: list[int | str]
    depths: Range
    number: int


class _Steps(NamedTuple):
    """How often a number changes from one photo to the next, and what the depths do then.

    They `meet`, `skip` as many boxes as it does, or go `back`. `boxes` is how often it fits as a box's.
    It is `shared` if it may stay the same from box to box, and `unique` if no two photos have the same.
    It `tallies` if, in some photo, so many boxes would reach from the collar to that depth.
    """

    changes: int
    meet: int
    skip: int
    back: int
    boxes: int
    shared: bool
    unique: bool
    tallies: bool

    @property
    def counts_boxes(self) -> bool:
        return 2 * self.boxes >= self.changes and not self.shared


def without_counters(names: Sequence[Name]) -> tuple[list[Name], list[int | None]]:
    """Each name with its counters cut out, and the first of them that counts boxes."""
    parts = [list(PART.finditer(name.text)) for name in names]
    seen: dict[tuple[int, str], list[_Seen]] = defaultdict(list)
    for name, own in zip(names, parts, strict=True):
        for at, part in enumerate(own):
            others = CUT.join([name.folder, name.text[: part.start()], name.text[part.end() :]])
            fellows, number = seen[at, part[1].casefold()], int(part[2][-9:].replace("-", ""))
            if name.depths:
                fellows.append(_Seen(natural_order(others), name.depths, number))
    steps = {field: _steps(sorted(found)) for field, found in seen.items()}
    weighed = ({part: steps[at, part[1].casefold()] for at, part in enumerate(own)} for own in parts)
    cut = list(map(_cut, names, weighed, strict=True))
    return [name for name, _ in cut], [box for _, box in cut]


def last_count(text: str) -> tuple[str, int] | None:
    """A name's last number and what stands before it, if those may be a box's number and a hole."""
    for last in list(PART.finditer(text))[-1:]:
        stem = text[: last.start()]
        if len(last[2]) < CAMERA_FIGURES and is_code(stem) and not HOLE.search(last[0]):
            return stem, int(last[2])
    return None


def _steps(seen: list[_Seen]) -> _Steps:
    changes = [(a.depths, b.depths, b.number - a.number) for a, b in pairwise(seen) if a.number != b.number]
    by_number = sorted(seen, key=lambda each: each.number)
    return _Steps(
        changes=len(changes),
        meet=sum(a.meets(b) for a, b, _ in changes),
        skip=sum(step > 1 and not a.meets(b) and _spans(a, b, step) for a, b, step in changes),
        back=sum(not a.meets(b) and (a.overlaps(b) or (step > 0 and b < a)) for a, b, step in changes),
        boxes=sum(_spans(*change) for change in changes),
        shared=any(a.number == b.number and a.depths.meets(b.depths) for a, b in pairwise(by_number)),
        unique=len({each.number for each in seen}) == len(seen) > 1,
        tallies=any(_fill(each.number - 1, each.depths, each.depths.from_m) for each in seen),
    )


def _spans(above: Range, below: Range, boxes: int) -> bool:
    """Whether so many boxes would about reach from the top of one to the top of the other."""
    return _fill(boxes, above, below.from_m - above.from_m)


def _fill(boxes: int, box: Range, length_m: float) -> bool:
    return (span_m := boxes * box.length_m) != 0 and 0.6 < length_m / span_m < 1.6


def _cut(name: Name, parts: dict[re.Match[str], _Steps]) -> tuple[Name, int | None]:
    text, boxes = name.text, []
    last: re.Match[str] | None = None
    for part, steps in parts.items():
        # As "R10" does in "R9-R10".
        continues = last and text[last.end() : part.start()] in ("-", "+", "&") and part[1] in ("", last[1])
        if continues or _counts(name, part, steps):
            text, last = text[: part.start()] + CUT * len(part[0]) + text[part.end() :], part
            if steps.counts_boxes and not continues and len(part[2]) < CAMERA_FIGURES:
                boxes.append(int(part[2]))
    return name._replace(text=text), next(iter(boxes), None)


def _counts(name: Name, part: re.Match[str], steps: _Steps) -> bool:
    """A number counts something if the depths go on down where it changes: a new hole would start again."""
    before, after = name.text[: part.start()], name.text[part.end() :]
    if HOLE.search(part[0]):
        return False
    has_own_rival = is_code(before + CUT + after) or bool(part[1] and re.search(r"\d", before))
    has_rival = has_own_rival or is_code(name.folder)
    # One hole may begin by chance where another ends, so what is much like a hole's name must do so often.
    is_like_hole = (is_code(part[0]) or before.endswith("-")) + steps.shared + (not has_rival) >= 2
    is_word = len(part[1]) > 2 + is_code(part[0])
    is_like_hole |= is_word and not (has_own_rival or HOLE.search(name.folder) or steps.tallies)
    by_chance = max(1, 0.75 * steps.changes if steps.shared else 0) if is_like_hole else 0
    if steps.meet + steps.skip * (has_rival and not steps.shared) > max(steps.back, by_chance):
        return True
    if steps.unique and has_rival and len(part[2]) >= CAMERA_FIGURES:
        return True
    # "Kiste 5" after "BH1" counts its boxes, unless the number goes otherwise, as that of "Wedge 1" does.
    # "A7" may be a hole or a project. A number after it is a box's if one is wanted, and it fits the depths.
    is_lone_box = name.lacks_box and not steps.changes and (steps.tallies or not name.depths)
    follows_hole = HOLE.search(before) or (is_code(before.rpartition(CUT)[2]) and is_lone_box)
    return is_word and bool(follows_hole) and steps.counts_boxes and not (steps.back or HOLE.search(after))
