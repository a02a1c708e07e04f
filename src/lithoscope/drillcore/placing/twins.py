"""Photos of the same core: copies of one picture, and a box taken wet and dry."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations
from statistics import mean

from lithoscope.drillcore.placing.name_ranges import EXTENSIONS, words_in
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.photo import Photo, grouped, overfills
from lithoscope.drillcore.records.tray import Tray

# Pieces end at the same place within this share of a row. In one box, this share of them at least do.
SAME_PLACE, SAME_BOX = 0.015, 0.5
# Trays that share less than this are two boxes, whatever else speaks for one.
OTHER_BOX = 0.3
# The share of its pieces' ends that a second photo of a box shows too.
FOUND_TWICE, MOST_LOG_ODDS = 0.7, 10
MOST_COMPARED = 8


def ends_shared(one: Tray, other: Tray) -> float | None:
    """The share of their pieces' ends that both trays have, or None if they have too few to tell."""
    ours, theirs = _piece_ends(one), _piece_ends(other)
    shared = sum(any(abs(end - each) < SAME_PLACE for each in theirs) for end in ours)
    return 2 * shared / (len(ours) + len(theirs)) if len(ours) + len(theirs) > 3 else None


def twin_odds(one: Tray, other: Tray) -> float:
    """How much likelier their pieces' ends are in two photos of one box than in photos of two."""
    ours, theirs = _piece_ends(one), _piece_ends(other)
    if len(one.rows) != len(other.rows) or (share := ends_shared(one, other)) is None:
        return float(len(one.rows) == len(other.rows))
    count = (len(ours) + len(theirs)) / 2
    by_chance = min(0.5, 0.05 + 2 * SAME_PLACE * count / len(one.rows))
    for_each = share * math.log(FOUND_TWICE / by_chance) + (1 - share) * math.log(
        (1 - FOUND_TWICE) / (1 - by_chance)
    )
    return float(f"{math.exp(min(MOST_LOG_ODDS, count * for_each)):.1g}")


def _piece_ends(tray: Tray) -> list[float]:
    """In rows from the tray's start. Those at a row's end are the same in any box, and are left out."""
    ends = ((at, span.end) for at, row in enumerate(tray.rows) for span in row.spans if span.kind != "empty")
    return [at + end for at, end in ends if end < 1 - 3 * SAME_PLACE]


def twins_of(photos: Sequence[Photo]) -> dict[Photo, Photo]:
    """The photo that stands for each copy and twin."""
    groups = [*grouped(photos, lambda photo: photo.picture), *grouped(photos, _box)]
    ranked = sorted({photo for group in groups if len(group) > 1 for photo in group}, key=_rank)
    firsts: dict[Hashable, Photo] = {}
    same_as = {}
    for photo in ranked:
        # A copy without depths goes with the first that has them, if any has.
        first = firsts.setdefault(photo.picture, photo)
        if photo.has_depths:
            first = firsts.setdefault((photo.picture, hole_key(photo.hole), _box(photo)), photo)
        if first is not photo and first.has_depths:
            same_as[photo] = first
    for first, twin in _twin_pairs([photo for photo in ranked if photo not in same_as]):
        same_as.setdefault(twin, first)
    return {twin: same_as.get(first, first) for twin, first in same_as.items()}


def _rank(photo: Photo) -> tuple[bool, bool, bool, bool, int, str]:
    """First comes a photo whose core fits its depths, then one reviewed or corrected, then a dry one."""
    is_overfull = photo.has_depths and overfills(photo.solid_m, photo.length_m)
    state = ("dry", "", "wet", "uv").index(photo.place.state)
    return not photo.has_depths, is_overfull, not photo.reviewed_by, not photo.correction, state, photo.name


def _twin_pairs(photos: Sequence[Photo]) -> Iterator[tuple[Photo, Photo]]:
    """Any words may tell twins apart, if the photos that they tell apart mostly have the same pieces."""
    by_words: dict[frozenset[str], dict[tuple[Photo, Photo], float | None]] = defaultdict(dict)
    for box in grouped(photos, _box):
        for one, other in combinations(box[:MOST_COMPARED], 2):
            if _may_be_one_box(one, other) and (words := _words(one) ^ _words(other)):
                by_words[words][one, other] = ends_shared(one.tray, other.tray)
            if _are_called_twins(one, other, box) or _are_one_box(one, other):
                yield one, other
    for pairs in by_words.values():
        if mean([share for share in pairs.values() if share is not None] or [0]) > SAME_BOX:
            yield from (pair for pair, share in pairs.items() if share is None or share > OTHER_BOX)


def _may_be_one_box(one: Photo, other: Photo) -> bool:
    """Not if they have two numbers, or a reviewer has put them in two holes."""
    is_placed = any(photo.correction and photo.correction.depths for photo in (one, other))
    is_parted = is_placed and hole_key(one.hole) != hole_key(other.hole)
    return not is_parted and len({one.place.box, other.place.box} - {None}) < 2


def _are_called_twins(one: Photo, other: Photo, box: Sequence[Photo]) -> bool:
    """Each is its box's only wet, dry or unmarked photo."""
    states = [photo.place.state for photo in box if _whose(photo) == _whose(one)]
    return (
        _whose(one) == _whose(other) and states.count(one.place.state) == states.count(other.place.state) == 1
    )


def _are_one_box(one: Photo, other: Photo) -> bool:
    """Names may be told apart by their words. Other photos with the same depths are twins if they look it."""
    is_alike = (
        one.has_depths and {one.place.source, other.place.source} != {"name"} and one.hole == other.hole
    )
    return is_alike and (ends_shared(one.tray, other.tray) or 0) > SAME_BOX


def _whose(photo: Photo) -> Hashable:
    return (hole_key(photo.hole), photo.place.box) if photo.hole else _words(photo) - {photo.place.state}


def _box(photo: Photo) -> Hashable:
    """The same for twins, though a word for wet may have been taken into the hole's name."""
    numbers = _numbers(photo.hole)
    if photo.has_depths:
        return numbers, round(100 * photo.top_m), round(100 * photo.base_m)
    return (numbers, photo.place.box) if photo.place.box is not None else re.sub(r"\D+", " ", str(photo.path))


@cache
def _numbers(hole: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", hole)))


def _words(photo: Photo) -> frozenset[str]:
    return words_in(EXTENSIONS.sub("", str(photo.path)))
