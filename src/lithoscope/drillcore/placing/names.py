"""Hole, box and depths from the names that people give their photos, all read together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lithoscope.drillcore.placing.hole_names import folder_holes, hole_in, likeness, without_twin_words
from lithoscope.drillcore.placing.name_counters import CAMERA_FIGURES, Name, without_counters
from lithoscope.drillcore.placing.name_depths import chosen, weighed_ranges
from lithoscope.drillcore.placing.name_ranges import Range
from lithoscope.drillcore.placing.name_words import BOX, CUT, HOLE, PART, STATE, is_code, plain_name
from lithoscope.drillcore.records.place import Place
from lithoscope.files import natural_order

ADVICE = "Rename the photo, or give --depths."
STRAY_DEPTH = re.compile(r"(?<![^\W_])\d+[.,]\d.*")
# Stands where the depths were, or else the box: the hole is most often before it.
HERE = "\0"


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
    holes = without_twin_words(list(_holes(rests, folders, in_folders)), depths)
    places = [
        replace(place, hole=hole, box=box if place.box is None else place.box, state=_state(path))
        for (place, _, _), hole, box, path in zip(splits, holes, boxes, paths, strict=True)
    ]
    return places, in_folders


def place_from_name(name: str, unit: str = "m") -> Place:
    """What a lone photo's name tells.

    >>> place = place_from_name("AB_07_BOX(1) 0 - 4,2.jpg")
    >>> place.hole, place.box, place.from_m, place.to_m
    ('AB_07', 1, 0.0, 4.2)
    """
    return read_names([[name]], unit)[0][0]


def _split(text: str, ranges: list[Range]) -> _Split:
    found, is_sure = chosen(ranges)
    if not found or not is_sure:
        place, (start, end) = _without_depths(text, found)
        return _Split(place, BOX.sub(CUT, text[:start] + HERE + text[end:]) if end else "")
    box = BOX.search(rest := text[: found.start] + HERE + text[found.end :])
    place = Place("", *found.depths, int(box[1]) if box else None, unit_named=found.unit_named)
    return _Split(place, BOX.sub(CUT, rest), found)


def _without_depths(text: str, unsure: Range | None) -> tuple[Place, tuple[int, int]]:
    """With the stretch of the name that gives its box, or that should have given its depths."""
    box = BOX.search(text)
    place, span = (Place(box=int(box[1])), box.span()) if box else (Place(), (0, 0))
    if unsure and unsure.counts and unsure.labelled:
        return (place, span) if box else (Place(box=unsure.whole[0]), (unsure.start, unsure.end))
    if unsure and unsure.end > span[1]:
        doubt = f'"{text[unsure.start : unsure.end]}" can be read in two ways. {ADVICE}'
        return replace(place, doubt=doubt), (unsure.start, unsure.end)
    if (stray := STRAY_DEPTH.search(text, span[1])) and re.search(r"\d", text[: stray.start()]):
        return replace(
            place, doubt=f"The name seems to hold depths, but not as from-to. {ADVICE}"
        ), stray.span()
    return place, span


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
    """What stands before the depths, if it has a number. Else what is most like a hole, if no folder is."""
    befores = [hole_in(rest.partition(HERE)[0]) for rest in rests]
    words, holes = defaultdict(set), defaultdict(set)
    for folder, before, in_folder in zip(folders, befores, in_folders, strict=True):
        words[folder].add(before)
        holes[before].add(in_folder)
    for rest, before, folder, in_folder in zip(rests, befores, folders, in_folders, strict=True):
        after = hole_in(rest.partition(HERE)[2].replace(HERE, CUT))
        if re.search(r"\d", before):
            yield before
        elif likeness(after) >= max(2, likeness(in_folder)):
            yield after
        else:
            # A mere word is more likely a hole if its folder has others, and less if other folders have it.
            needed = 2 + (len(words[folder]) > 1) - (len(holes[before]) > 1)
            yield "" if likeness(in_folder) >= needed else before


def _state(path: Sequence[str]) -> str:
    return ["", *(word.lastgroup or "" for word in STATE.finditer(CUT.join(path[-3:])))][-1]
