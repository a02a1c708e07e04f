"""Each photo's hole from its board, where its name gives none. A camera's folder may hold several holes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.board_layout import label_of
from lithoscope.drillcore.placing.claims import Claim, board_lines, claims_of
from lithoscope.drillcore.placing.depths_table import MOST_FOLDERS
from lithoscope.drillcore.placing.hole_names import hole_from_folders
from lithoscope.drillcore.placing.neighbours import SURE, Neighbours, shares
from lithoscope.drillcore.placing.written_numbers import AS_FIGURES
from lithoscope.drillcore.records.photo import Photo, grouped
from lithoscope.files import as_text

NAMED = re.compile(r"(?:[^\W\d_]{1,4}[ .]{1,2}(?=\d))?\w[\w/+-]*(?:(?<=-) \w+)?")
# Capitals and then figures, as in RC671, K-DD-52 or BH 3A.
UNNAMED = re.compile(
    r"(?<![\w.,/-])\d{0,4}[A-Z][A-Z0-9]*(?:[ ._-]{1,2}[A-Z]+)*[ _-]{0,2}[SOI]?\d[A-Z0-9/-]*(?![\w.,])"
)
# The weight of a name that follows a word for hole is 1. Below LEGIBLE, a name is only what others make it.
UNLABELLED, LEGIBLE, CLEAR = 0.6, 0.3, 0.5


@dataclass(frozen=True)
class _Read:
    photo: Photo
    hole: str
    weight: float
    depths: Claim | None


def with_board_holes(photos: Sequence[Photo], known: Collection[str], unit: str) -> list[Photo]:
    """A hole that is `known` from a table, or that names other photos or the folder, is spelled so."""
    found = {}
    spellings = {_key(hole): hole for hole in (*known, *(photo.hole for photo in photos))}
    for folder in grouped(filter(_lacks_hole, photos), lambda photo: photo.path.parent):
        beside = hole_from_folders([as_text(part) for part in folder[0].path.parts[1:-1][-MOST_FOLDERS:]])
        read = _read_folder(folder, {_key(beside): beside} | spellings, unit)
        if any((each.depths and each.depths.odds >= SURE) or each.weight > UNLABELLED for each in read):
            for each, hole in _in_series(read):
                found[each.photo.name] = _in_hole(each, hole or each.photo.hole or beside or "unnamed")
    return [found.get(photo.name, photo) for photo in photos]


def _lacks_hole(photo: Photo) -> bool:
    """A photo whose path names no hole may have been given a table's only one, for want of another."""
    is_lent = not photo.has_depths and _key(photo.hole) not in _key(as_text(str(photo.path)))
    return bool(photo.tray.rows) and (photo.hole in ("", "unnamed") or is_lent)


def _in_hole(read: _Read, hole: str) -> Photo:
    photo = replace(read.photo, place=replace(read.photo.place, hole=hole))
    if read.weight > CLEAR and hole != read.hole:
        return photo.remarked(
            f"Its board says {read.hole}, but its depths continue {hole}, and it is logged so."
        )
    return photo


def _read_folder(folder: Sequence[Photo], spellings: dict[str, str], unit: str) -> list[_Read]:
    """Of the names on a board, the hole's is the one that looks most like one and is on other boards too."""
    claims = claims_of(folder, unit)
    neighbours = Neighbours(claims)
    borne = [
        shares([replace(c, odds=c.odds * neighbours.meet(i, c)) for c in own]) for i, own in enumerate(claims)
    ]
    depths = [own[0] if own and own[0].odds > 0.5 else None for own in borne]
    offered = [dict(_names_on(photo, claim)) for photo, claim in zip(folder, depths, strict=True)]
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    for name in (name for names in offered for name in names):
        spelled[_key(name)][name] += 1
    read = []
    for photo, names, claim in zip(folder, offered, depths, strict=True):
        keys = {_key(name): weight for name, weight in sorted(names.items(), key=lambda each: each[1])}
        weights = {k: w * (2 if k in spellings or spelled[k].total() > 1 else 1) for k, w in keys.items()}
        key = max(weights, key=lambda key: (keys[key] > UNLABELLED, weights[key]), default="")
        if key and weights[key] >= LEGIBLE:
            read.append(_Read(photo, spellings.get(key) or _usual(spelled[key]), keys[key], claim))
        else:
            read.append(_Read(photo, "", 0, claim))
    return read


def _names_on(photo: Photo, depths: Claim | None) -> Iterator[tuple[str, float]]:
    lines = board_lines(photo)
    for line in lines:
        label = label_of(line, lines)
        word = words.HOLE.search(text := f"{label} {line.text}")
        if word and (name := NAMED.match(text, word.end())) and re.search(r"\d", name[0]):
            yield name[0], line.confidence
            continue
        has_depths = depths and depths.written and line in depths.written.lines
        for name in UNNAMED.finditer(line.text):
            # On the line of the depths, the last figures are theirs, after some word that is not known.
            if not has_depths or re.search(r"\d", line.text[name.end() :]):
                weight = _likeness(name[0], line.text[: name.start()].strip() or label)
                yield name[0].rstrip("/-"), UNLABELLED * weight * line.confidence**4


def _likeness(name: str, before: str) -> float:
    """To a hole's name, from 0 to 1."""
    letters = re.split(r"\d", name.lstrip("0123456789"))[0]
    if any(kind.search(letters) for kind in (words.BOX, words.OTHER, words.TOP)):
        return 0
    return 0 if words.JOB.search(f"{before[-15:]} {letters}") else min(1, sum(map(str.isalpha, letters)) / 2)


def _in_series(read: Sequence[_Read]) -> Iterator[tuple[_Read, str]]:
    """A board that is illegible, misread or miswritten takes the hole of the boxes that it continues."""
    counts = Counter(each.hole for each in read)
    firm = [each if each.hole and (counts[each.hole] > 1 or each.weight > CLEAR) else None for each in read]
    before = accumulate([None, *firm[:-1]], lambda last, each: each or last)
    after = list(accumulate([None, *firm[:0:-1]], lambda last, each: each or last))[::-1]
    for each, is_firm, above, below in zip(read, firm, before, after, strict=True):
        follows, leads = _follows(above, each), _follows(each, below)
        holes = {other.hole for other, is_next in ((above, follows), (below, leads)) if other and is_next}
        if above and below and above.hole == below.hole and (not is_firm or _fills_gap(each, above, below)):
            yield each, above.hole
        elif not is_firm and len(holes) == 1:
            yield each, holes.pop()
        else:
            yield each, each.hole


def _follows(above: _Read | None, below: _Read | None) -> bool:
    """Whether both may be of one hole, in this order."""
    if not above or not below:
        return False
    return not (above.depths and below.depths) or above.depths.from_m <= below.depths.from_m


def _fills_gap(each: _Read, above: _Read, below: _Read) -> bool:
    """Whether a box lies between two others and meets one of them."""
    if not (each.depths and above.depths and below.depths):
        return False
    gaps = each.depths.ends[0] - above.depths.ends[1], below.depths.ends[0] - each.depths.ends[1]
    return min(gaps) == 0


def _key(name: str) -> str:
    """The same for names that differ only as letters look like figures."""
    return re.sub(r"[\W_]", "", name.upper().translate(AS_FIGURES))


def _usual(spellings: Counter[str]) -> str:
    return max(spellings, key=lambda name: (spellings[name], sum(map(str.isdigit, name[-3:]))))
