"""Hole, box and depths from the names that people give their photos, all read together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lithoscope.drillcore.placing.hole_names import (
    STAMP,
    folder_holes,
    has_number,
    hole_in,
    likeness,
    without_twin_words,
)
from lithoscope.drillcore.placing.name_counters import CAMERA_FIGURES, Name, without_counters
from lithoscope.drillcore.placing.name_depths import LIKELY, likeliest, weighed_ranges
from lithoscope.drillcore.placing.name_ranges import Range
from lithoscope.drillcore.placing.name_words import (
    BOX,
    CUT,
    HERE,
    HOLE,
    PART,
    RUN,
    STATE,
    is_code,
    plain_name,
)
from lithoscope.drillcore.records.holes import LETTER
from lithoscope.drillcore.records.place import Place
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
    depths = [split.depths for split in splits]
    names = [Name(split.rest, split.depths, folder) for split, folder in zip(splits, folders, strict=True)]
    rests, boxes = without_counters(names)
    in_folders = folder_holes([path[:-1] for path in paths], depths)
    of_folders = [hole for hole, _ in in_folders]
    named = list(_holes(rests, folders, of_folders))
    holes = without_twin_words(list(map(hole_in, named)), depths)
    places = []
    for at, (place, _, _) in enumerate(splits):
        full_hole = hole_in(named[at], with_words=True) or in_folders[at][1]
        box = boxes[at] if place.box is None else place.box
        places.append(replace(place, hole=holes[at], full_hole=full_hole, box=box, state=_state(paths[at])))
    return places, of_folders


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
        return _Split(place, _uncounted(text[:start] + HERE + text[end:]) if end else "")
    (depths,) = found
    box = BOX.search(rest := text[: depths.start] + HERE + text[depths.end :])
    place = Place("", *depths.depths, int(box[1]) if box else None, unit_named=depths.unit_named)
    return _Split(place, _uncounted(rest), depths)


def _uncounted(text: str) -> str:
    return BOX.sub(CUT, RUN.sub(CUT, text))


def _without_depths(text: str, unsure: list[Range]) -> tuple[Place, tuple[int, int]]:
    """With the stretch of the name that gives its box or run, or that should have given its depths."""
    box = BOX.search(text)
    place = Place(box=int(box[1]) if box else None)
    span = marker.span() if (marker := box or RUN.search(text)) else (0, 0)
    start, end = (
        min((each.start for each in unsure), default=0),
        max((each.end for each in unsure), default=0),
    )
    if unsure and unsure[0].counts and unsure[0].labelled:
        label = re.sub(rf"{LETTER}+[\W_]*$", "", text[:start])
        return (place, span) if box else (Place(box=unsure[0].whole[0]), (len(label), end))
    if end > span[1]:
        doubt = f'"{text[start:end]}" can be read in two ways. {ADVICE}'
        return replace(place, doubt=doubt, readings=_readings(text, unsure)), (start, end)
    if (stray := STRAY_DEPTH.search(text, span[1])) and re.search(r"\d", text[: stray.start()]):
        return replace(place, doubt=NO_RANGE), stray.span()
    return place, span


def _readings(text: str, unsure: list[Range]) -> tuple[tuple[float, float], ...]:
    """Rivals, or a range that is doubted only for the word before it. Rock cannot rule out "Cajas 1-4"."""
    first = unsure[0]
    follows_word = first.labelled and text[first.start - 1] != "-" and not (first.counts or first.may_count)
    return tuple(each.depths for each in unsure if each.length_m > 0) if unsure[1:] or follows_word else ()


def _with_last_numbers(texts: Sequence[str], splits: list[_Split]) -> list[_Split]:
    """In names that say nothing else, what stays the same is the hole if a last number counts up after it."""
    lasts = {at: last for at, text in enumerate(texts) if not splits[at].rest and (last := _last_count(text))}
    stems = Counter(stem for stem, _ in set(lasts.values()))
    forms = {re.sub(r"\d+", "0", stem) for stem, count in stems.items() if count > 1}
    for at, (stem, number) in lasts.items():
        if re.sub(r"\d+", "0", stem) in forms:
            splits[at] = _Split(Place(box=number), stem)
    return splits


def _last_count(text: str) -> tuple[str, int] | None:
    for last in list(PART.finditer(text))[-1:]:
        stem = text[: last.start()]
        if len(last[2]) < CAMERA_FIGURES and is_code(stem) and not HOLE.search(last[0]):
            return stem, int(last[2])
    return None


def _holes(rests: Sequence[str], folders: Sequence[str], in_folders: Sequence[str]) -> Iterator[str]:
    """The part of each name that has its hole: before the depths, after them, or none if a folder has."""
    befores = [hole_in(rest.partition(HERE)[0]) for rest in rests]
    words, holes = defaultdict(set), defaultdict(set)
    for folder, before, in_folder in zip(folders, befores, in_folders, strict=True):
        words[folder].add(before)
        holes[before].add(in_folder)
    for rest, hole, folder, in_folder in zip(rests, befores, folders, in_folders, strict=True):
        before, _, after = rest.partition(HERE)
        if has_number(hole):
            yield before
        elif likeness(hole_in(after)) >= max(2, likeness(in_folder)):
            yield after
        else:
            # A mere word is more likely a hole if its folder has others, and less if other folders have it.
            needed = 1 if STAMP.match(hole) else 2 + (len(words[folder]) > 1) - (len(holes[hole]) > 1)
            yield "" if likeness(in_folder) >= needed else before


def _state(path: Sequence[str]) -> str:
    return ["", *(word.lastgroup or "" for word in STATE.finditer(CUT.join(path[-3:])))][-1]
