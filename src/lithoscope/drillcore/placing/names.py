"""Hole, box and depths from the names that people give their photos, all read together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lithoscope.drillcore.placing.hole_names import (
    Name,
    folder_holes,
    last_count,
    name_holes,
    without_counters,
)
from lithoscope.drillcore.placing.name_ranges import (
    BOX,
    CUT,
    HERE,
    RUN,
    Range,
    plain_name,
    ranges_in,
    without_boxes,
)
from lithoscope.drillcore.records.place import Offer, Place
from lithoscope.drillcore.records.words import STATE
from lithoscope.files import natural_order

ADVICE = "Rename the photo, or give --depths."
NO_RANGE = f"The name seems to hold depths, but not as from-to. {ADVICE}"
STRAY_DEPTH = re.compile(r"(?<![^\W_])\d+[.,]\d.*")


class _Split(NamedTuple):
    """What a name says but for its hole, and the rest of it, if it says anything."""

    place: Place
    rest: str = ""
    depths: Range | None = None


def read_names(paths: Sequence[Sequence[str]], unit: str = "m") -> tuple[list[Place], list[str]]:
    """What each photo's name tells, and the hole that its folders suggest. A path is its folders and name."""
    texts, folders = [plain_name(path[-1]) for path in paths], [CUT.join(path[:-1]) for path in paths]
    order = sorted(range(len(paths)), key=lambda at: (natural_order(folders[at]), natural_order(texts[at])))
    ranges = dict(zip(order, weighed_ranges([texts[at] for at in order], unit), strict=True))
    splits = _with_last_numbers(texts, [_split(text, ranges[at]) for at, text in enumerate(texts)])
    names = [
        Name(split.rest, split.depths, folder, not BOX.search(text))
        for split, folder, text in zip(splits, folders, texts, strict=True)
    ]
    names, boxes = without_counters(names)
    in_folders = folder_holes([path[:-1] for path in paths], [name.depths for name in names])
    holes, places = name_holes(names, in_folders), []
    for (place, *_), (hole, full_hole), box, path in zip(splits, holes, boxes, paths, strict=True):
        box = box if place.box is None else place.box
        places.append(replace(place, hole=hole, full_hole=full_hole, box=box, state=_state(path)))
    return places, [hole for hole, _ in in_folders]


def place_from_name(name: str, unit: str = "m") -> Place:
    """What a lone photo's name tells.

    >>> place = place_from_name("AB_07_BOX(1) 0 - 4,2.jpg")
    >>> place.hole, place.box, place.from_m, place.to_m
    ('AB_07', 1, 0.0, 4.2)
    """
    return read_names([[name]], unit)[0][0]


def _split(text: str, ranges: list[Range]) -> _Split:
    found = likeliest(ranges)
    if len(found) != 1 or found[0].points < LIKELY:
        place, (start, end) = _without_depths(text, found)
        return _Split(place, without_boxes(text[:start] + HERE + text[end:]) if end else "")
    (depths,) = found
    box = BOX.search(rest := text[: depths.start] + HERE + text[depths.end :])
    place = Place("", *depths.depths, int(box[1]) if box else None, unit_named=depths.unit_named)
    return _Split(place, without_boxes(rest), depths)


def _without_depths(text: str, unsure: list[Range]) -> tuple[Place, tuple[int, int]]:
    """With the stretch of the name that gives its box or run, or that should have given its depths."""
    box = BOX.search(text)
    place = Place(box=int(box[1]) if box else None)
    span = marker.span() if (marker := box or RUN.search(text)) else (0, 0)
    if unsure:
        start, end = min(each.start for each in unsure), max(each.end for each in unsure)
        if unsure[0].counts and unsure[0].labelled:
            before_label = re.sub(r"[^\W\d_]+[\W_]*$", "", text[:start])
            return (place, span) if box else (Place(box=unsure[0].whole[0]), (len(before_label), end))
        if end > span[1]:
            doubt = f'"{text[start:end]}" can be read in two ways. {ADVICE}'
            return replace(place, doubt=doubt, offers=_offers(text, unsure)), (start, end)
    if (stray := STRAY_DEPTH.search(text, span[1])) and re.search(r"\d", text[: stray.start()]):
        return replace(place, doubt=NO_RANGE), stray.span()
    return place, span


def _offers(text: str, unsure: list[Range]) -> tuple[Offer, ...]:
    """Rivals, or a range that is doubted only for the word before it. Rock cannot rule out "Cajas 1-4"."""
    first = unsure[0]
    follows_word = first.labelled and text[first.start - 1] != "-" and not (first.counts or first.may_count)
    offered = (each for each in unsure if each.length_m > 0 and (unsure[1:] or follows_word))
    return tuple(Offer(*each.depths, 1.0, "name", each.unit_named) for each in offered)


def _with_last_numbers(texts: Sequence[str], splits: list[_Split]) -> list[_Split]:
    """In names that say nothing else, what stays the same is the hole if a last number counts up after it."""
    lasts = {at: last for at, text in enumerate(texts) if not splits[at].rest and (last := last_count(text))}
    stems = Counter(stem for stem, _ in set(lasts.values()))
    forms = {re.sub(r"\d+", "0", stem) for stem, count in stems.items() if count > 1}
    for at, (stem, number) in lasts.items():
        if re.sub(r"\d+", "0", stem) in forms:
            splits[at] = _Split(Place(box=number), stem)
    return splits


def _state(path: Sequence[str]) -> str:
    return ["", *(word.lastgroup or "" for word in STATE.finditer(CUT.join(path[-3:])))][-1]


# Which pair of numbers gives a name's depths: the one that chains from photo to photo.

# The points that a range needs to be taken for depths.
LIKELY = 2


def weighed_ranges(names: Sequence[str], unit: str) -> list[list[Range]]:
    """The ranges in each name, with the points that its neighbours give them. `names` are in order."""
    slots: dict[tuple[str, int], list[tuple[int, Range]]] = defaultdict(list)
    for index, name in enumerate(names):
        for found in ranges_in(name, unit):
            slots[found.slot].append((index, found))
    ranges: list[list[Range]] = [[] for _ in names]
    for slot in slots.values():
        for (index, _), found in zip(slot, _weighed([found for _, found in slot]), strict=True):
            ranges[index].append(found)
    return ranges


def _weighed(slot: list[Range]) -> Iterator[Range]:
    steps = [_step(one, other) for one, other in pairwise(slot) if one.depths != other.depths]
    counts = 2 * steps.count("counts") > len(steps) + steps.count("meets")
    chains = steps.count("meets") > steps.count("overlaps")
    rising = [found for found in slot if found.length_m > 0]
    tops, bases = {found.from_m for found in rising}, {found.to_m for found in rising}
    for found in slot:
        if counts and found.whole:
            yield replace(found, points=min(found.points, LIKELY - 1), counts=True)
        elif chains:
            ends_met = (found.from_m in bases) + (found.to_m in tops)
            yield replace(found, points=found.points + 4 + 2 * ends_met, chains=True)
        else:
            yield found


def _step(one: Range, other: Range) -> str:
    """After "1-4", depths go on from where they ended, "4-7". Boxes and samples go on to the next, "5-8"."""
    is_next = one.whole and other.whole and one.whole[0] > 0 and one.whole[1] + 1 == other.whole[0]
    if is_next and (one.labelled or one.may_count):
        return "counts"
    if one.meets(other) or other.meets(one):
        return "meets"
    return "overlaps" if one.overlaps(other) else "apart"


def likeliest(ranges: list[Range]) -> list[Range]:
    """One name's likeliest range, and then its rivals, which leave it in doubt."""
    likely = [found for found in ranges if found.points >= LIKELY and not _is_outdone(found, ranges)]
    if not likely:
        possible = [found for found in ranges if found.points > 0 and found.length_m > 0]
        return sorted(possible, key=lambda found: (found.points, found.start))[-1:]
    best = max(likely, key=lambda found: (found.chains, not found.labelled, found.points))
    alike = (r for r in likely if r.chains == best.chains and (r.labelled == best.labelled or not r.chains))
    return [best, *(rival for rival in alike if rival.depths != best.depths and rival.points >= best.points)]


def _is_outdone(found: Range, ranges: list[Range]) -> bool:
    """By a likelier range that has some of the same figures."""
    return any(
        other.points > found.points and other.start < found.end and found.start < other.end
        for other in ranges
    )
