"""Photos of the same core: copies of one picture, and a box taken wet and dry."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations
from statistics import mean

from lithoscope.drillcore.checks.hole import Faults
from lithoscope.drillcore.placing.name_words import EXTENSIONS, words_in
from lithoscope.drillcore.placing.same_core import MOST_COMPARED, OTHER_BOX, SAME_BOX, ends_shared
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.photo import Photo, grouped, overfills
from lithoscope.errors import listed


def misplaced_copies(photos: Sequence[Photo]) -> Faults:
    """One picture under two sets of depths. Nothing tells which is right."""
    for copies in grouped((photo for photo in photos if photo.has_depths), lambda photo: photo.picture):
        for photo in copies if len(copies) > 1 else ():
            others = listed([other.name for other in copies[:4] if other is not photo])
            yield photo, f"This is the same photo as {others}, saved under different depths."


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
            if _are_called_twins(one, other, box):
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
