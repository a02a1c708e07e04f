"""The step that takes a job's scale from the rulers in its photos, or holds a given scale against them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median

from lithoscope.drillcore.measuring.ruler import channel_m
from lithoscope.drillcore.measuring.scale import SAME_CORE_SIZE, slenderness, whole_rows, within
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import Problem

# Rulers this near each other measure one kind of tray. A ruler that lies higher or lower than the core may be
# off by up to OFF_THE_PLANE, so a given scale stands that far.
SAME_TRAY, OFF_THE_PLANE, SAME_SHAPE = 1.05, 1.08, 1.15
# A ruler with fewer numbers does not stand against the others. A row that is found a little short looks like
# a slightly different tray, so that takes several photos.
ENOUGH_NUMBERS, ENOUGH_PHOTOS = 6, 3
NEARBY = 20


def scale_by_rulers(
    photos: Sequence[Photo], options: LogOptions
) -> tuple[list[Photo], LogOptions, list[Problem]]:
    """The options hold the usual tray's length. A photo of another kind of tray carries its own."""
    ruled = _ruled_lengths(photos) if options.ruler else {}
    off = _off(photos, ruled, options)
    problems = _contradiction(photos, off, options)
    # A ruler is more exact than a diameter, which then only checks it.
    used = off if options.row_length_m else ruled
    with_core = sum(bool(photo.tray.rows) for photo in photos)
    if used and (2 * len(off) > len(ruled) or len(used) == with_core):
        usual_m = Counter(ruled.values()).most_common(1)[0][0]
        diameter_mm = None if off and not options.row_length_m else options.diameter_mm
        options = replace(options, row_length_m=usual_m, diameter_mm=diameter_mm, scale_from="ruler")
        used = {index: length_m for index, length_m in ruled.items() if length_m != usual_m}
    return [replace(photo, ruled_m=used.get(index)) for index, photo in enumerate(photos)], options, problems


def _ruled_lengths(photos: Sequence[Photo]) -> dict[int, float]:
    """A channel's length for each photo that has a ruler, or is near one of a like tray that has."""
    own = {
        i: found for i, photo in enumerate(photos) if (found := channel_m(photo.tray, photo.writing.ruler))
    }
    lengths: dict[int, float] = {}
    while own:
        middle_m = sorted(own.values())[len(own) // 2]
        alike = {i: own.pop(i) for i, length_m in list(own.items()) if within(length_m, middle_m, SAME_TRAY)}
        is_apart = not any(within(middle_m, length_m, SAME_SHAPE) for length_m in lengths.values())
        if not lengths or sum(_numbers(photos[i]) >= ENOUGH_NUMBERS for i in alike) >= (
            1 if is_apart else ENOUGH_PHOTOS
        ):
            lengths |= dict.fromkeys(alike, round(median(alike.values()), 3))
    shapes = {i: _shape(photo) for i, photo in enumerate(photos) if photo.tray.rows and lengths}
    with_ruler = sorted(lengths)
    for index in shapes.keys() - lengths.keys():
        at = bisect_left(with_ruler, index)
        near = sorted(with_ruler[max(0, at - NEARBY) : at + NEARBY], key=lambda other: abs(other - index))
        if like := [other for other in near if within(shapes[index], shapes[other], SAME_SHAPE)]:
            lengths[index] = lengths[like[0]]
    return lengths


def _numbers(photo: Photo) -> int:
    return len(set(photo.writing.ruler.values)) if photo.writing.ruler else 0


def _shape(photo: Photo) -> float:
    return median(map(slenderness, whole_rows(photo.tray.rows)))


def _off(photos: Sequence[Photo], ruled: Mapping[int, float], options: LogOptions) -> dict[int, float]:
    """Those of `ruled` that no given scale agrees with."""

    def agrees(photo: Photo, length_m: float) -> bool:
        if options.row_length_m:
            return within(options.row_length_m, length_m, OFF_THE_PLANE)
        return within((options.diameter_mm or 0) / 1000 * _shape(photo), length_m, SAME_CORE_SIZE)

    return {index: length_m for index, length_m in ruled.items() if not agrees(photos[index], length_m)}


def _contradiction(photos: Sequence[Photo], off: Mapping[int, float], options: LogOptions) -> list[Problem]:
    if not off or not options.has_scale:
        return []
    first = photos[min(off)]
    if options.row_length_m:
        ruled, given = options.show(off[min(off)]), options.show(options.row_length_m)
        found = f"a channel is {ruled} long, not the {given} of --row-length"
    else:
        ruled = options.small(round(1000 * off[min(off)] / _shape(first)))
        found = f"the core is {ruled} thick, not the {options.small(options.diameter_mm or 0)} of --diameter"
    others = f" and {len(off) - 1} more" if len(off) > 1 else ""
    advice = "The ruler's scale is used. If the ruler misleads, give --no-ruler."
    return [Problem(first.name, f"By the ruler in this photo{others}, {found}. {advice}")]
