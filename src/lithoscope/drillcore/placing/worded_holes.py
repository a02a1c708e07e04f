"""Whether the words beside a hole's number in file names are a part of its name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice, product
from statistics import mean

from lithoscope.drillcore.placing.hole_names import EDGES
from lithoscope.drillcore.placing.name_ranges import words_in
from lithoscope.drillcore.placing.twins import MOST_COMPARED, OTHER_BOX, ends_shared
from lithoscope.drillcore.records.holes import LETTER, hole_key
from lithoscope.drillcore.records.photo import Photo, grouped, holes_of


def with_worded_holes(photos: Sequence[Photo], known: Collection[str]) -> list[Photo]:
    """The words of "BH1 North" and "BH1 South" tell holes apart, and those of "BH1 nass" do not.

    Words are idle if they differ between the photos of one hole, or if several holes all have them.
    """
    holes = [hole for alike in holes_of(photo for photo in photos if photo.hole) for hole in _parted(alike)]
    words = [[words_in(photo.place.full_hole) - words_in(photo.hole) for photo in hole] for hole in holes]
    steady = [frozenset.intersection(*own) for own in words]
    idle = {word for own, kept in zip(words, steady, strict=True) for each in own for word in each - kept}
    idle.update(frozenset.intersection(*steady) if len(steady) > 1 else ())
    parts, listed = Counter(hole_key(hole[0].hole) for hole in holes), set(map(hole_key, known))
    names: dict[Photo, str] = {}
    for hole, kept in zip(holes, steady, strict=True):
        place, key = hole[0].place, hole_key(hole[0].hole)
        if kept - idle and (key not in listed or parts[key] > 1):
            names |= dict.fromkeys(hole, _without(idle - words_in(place.hole), place.full_hole))
    return [replace(p, place=replace(p.place, hole=names[p])) if p in names else p for p in photos]


def _without(words: Collection[str], name: str) -> str:
    kept = re.sub(rf"[ _-]*({LETTER}+)", lambda word: "" if word[1].casefold() in words else word[0], name)
    return kept.strip(EDGES)


def _parted(photos: Sequence[Photo]) -> list[list[Photo]]:
    holes: list[list[Photo]] = []
    for worded in grouped(
        sorted(photos, key=_span), lambda photo: words_in(photo.place.full_hole or photo.hole)
    ):
        if hole := next((hole for hole in holes if _are_one_hole(hole, worded)), None):
            hole += worded
        else:
            holes.append(worded)
    return holes


def _are_one_hole(some: Sequence[Photo], others: Sequence[Photo]) -> bool:
    """If they may show the same core where they lie together, or else if one goes on from the other."""
    gaps = {pair: gap for pair in product(some, others) if (gap := _gap(*pair)) is not None}
    together = islice((pair for pair, gap in gaps.items() if gap < -0.5), MOST_COMPARED)
    shares = [share for one, other in together if (share := ends_shared(one.tray, other.tray)) is not None]
    return mean(shares) > OTHER_BOX if shares else min(gaps.values(), default=0) < 1.5


def _gap(one: Photo, other: Photo) -> float | None:
    """How many boxes would fit between them; -1 if they lie at the same place."""
    (top, base), (other_top, other_base) = _span(one), _span(other)
    if one.has_depths != other.has_depths or (shorter := min(base - top, other_base - other_top)) <= 0:
        return None
    return (max(top, other_top) - min(base, other_base)) / shorter


def _span(photo: Photo) -> tuple[float, float]:
    """In metres, or else in boxes."""
    if photo.has_depths:
        return photo.top_m, photo.base_m
    return (0, 0) if photo.place.box is None else (photo.place.box, photo.place.box + 1)
