"""The step that takes a job's scale from the rulers in its photos, or holds a given scale against them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.measuring.scale import SAME_CORE_SIZE, slenderness, whole_rows, within
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.reading import Ruler
from lithoscope.drillcore.records.tray import Point, Row, Tray
from lithoscope.errors import Problem

# Rulers this near each other measure one kind of tray. A ruler that lies higher or lower than the core may be
# off by up to OFF_THE_PLANE, so a given scale stands that far.
SAME_TRAY, OFF_THE_PLANE, SAME_SHAPE = 1.05, 1.08, 1.15
# So many rulers in a row show that trays of one shape are of two kinds.
ENOUGH_PHOTOS = 3
NEARBY = 20
OVERRULES = "The rulers' scale is used. If they mislead, give --no-ruler."
STANDS_ALONE = "No other ruler agrees, so your scale is used. If the ruler is right, leave your scale out."


def scale_by_rulers(
    photos: Sequence[Photo], options: LogOptions
) -> tuple[list[Photo], LogOptions, list[Problem]]:
    """The options hold the usual tray's length. A photo of another kind of tray carries its own."""
    read = (channel_m(photo.tray, photo.writing.ruler) if options.ruler else None for photo in photos)
    own = {index: length_m for index, length_m in enumerate(read) if length_m}
    ruled = _ruled_lengths(photos, own)
    off = _off(photos, ruled, options)
    # What the user gave stands against one ruler, but not against two that agree.
    votes = Counter(
        off[index] for index in off.keys() & own.keys() if within(own[index], off[index], SAME_TRAY)
    )
    alone = {index: length_m for index, length_m in off.items() if options.has_scale and votes[length_m] < 2}
    ruled, off = ({index: each[index] for index in each if index not in alone} for each in (ruled, off))
    problems = [
        *_outvoted(photos, own, ruled, options),
        *_contradiction(photos, off, options, OVERRULES),
        *_contradiction(
            photos, {index: own[index] for index in alone if index in own}, options, STANDS_ALONE
        ),
    ]
    # A ruler is more exact than a diameter, which then only checks it.
    used = off if options.row_length_m else ruled
    with_core = sum(bool(photo.tray.rows) for photo in photos)
    if used and (2 * len(off) > len(ruled) or len(used) == with_core):
        usual_m = Counter(ruled.values()).most_common(1)[0][0]
        diameter_mm = None if off and not options.row_length_m else options.diameter_mm
        options = replace(options, row_length_m=usual_m, diameter_mm=diameter_mm, scale_from="ruler")
        used = {index: length_m for index, length_m in ruled.items() if length_m != usual_m}
    return [replace(photo, ruled_m=used.get(index)) for index, photo in enumerate(photos)], options, problems


def _ruled_lengths(photos: Sequence[Photo], own: Mapping[int, float]) -> dict[int, float]:
    """A channel's length for each photo, by the rulers beside trays of its kind. `own` has each ruler's."""
    shapes = {index: _shape(photo) for index, photo in enumerate(photos) if photo.tray.rows and own}
    lengths, left = dict[int, float](), dict(own)
    while left:
        ordered = np.sort(list(left.values()))
        agreeing = ordered.searchsorted(ordered * SAME_TRAY, "right") - ordered.searchsorted(
            ordered / SAME_TRAY
        )
        usual_m = ordered[agreeing == agreeing.max()][np.sum(agreeing == agreeing.max()) // 2]
        alike = {
            index: left.pop(index) for index, each in list(left.items()) if within(each, usual_m, SAME_TRAY)
        }
        shape, among = (
            median(shapes[index] for index in alike),
            [i for i in own if min(alike) <= i <= max(alike)],
        )
        is_new_shape = not any(within(shape, shapes[index], SAME_SHAPE) for index in lengths)
        if is_new_shape or 2 * len(alike) > max(len(among), 2 * ENOUGH_PHOTOS - 1):
            lengths |= dict.fromkeys(alike, round(median(alike.values()), 3))
    with_ruler = sorted(lengths)
    for index in shapes.keys() - lengths.keys():
        at = bisect_left(with_ruler, index)
        near = sorted(with_ruler[max(0, at - NEARBY) : at + NEARBY], key=lambda other: abs(other - index))
        if like := [other for other in near if within(shapes[index], shapes[other], SAME_SHAPE)]:
            lengths[index] = lengths[like[0]]
    return lengths


def _outvoted(
    photos: Sequence[Photo], own: Mapping[int, float], ruled: Mapping[int, float], options: LogOptions
) -> Iterator[Problem]:
    for index, length_m in own.items():
        if not within(length_m, used_m := ruled.get(index, length_m), OFF_THE_PLANE):
            odd, usual = options.show(length_m), options.show(used_m)
            cause = f"Its ruler makes a channel {odd} long, but those beside trays like it make one {usual}."
            yield Problem(photos[index].name, f"{cause} Its ruler is not used.")


def _shape(photo: Photo) -> float:
    return median(map(slenderness, whole_rows(photo.tray.rows)))


def _off(photos: Sequence[Photo], ruled: Mapping[int, float], options: LogOptions) -> dict[int, float]:
    """Those of `ruled` that no given scale agrees with."""

    def agrees(photo: Photo, length_m: float) -> bool:
        if options.row_length_m:
            return within(options.row_length_m, length_m, OFF_THE_PLANE)
        return within((options.diameter_mm or 0) / 1000 * _shape(photo), length_m, SAME_CORE_SIZE)

    return {index: length_m for index, length_m in ruled.items() if not agrees(photos[index], length_m)}


def _contradiction(
    photos: Sequence[Photo], off: Mapping[int, float], options: LogOptions, advice: str
) -> list[Problem]:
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
    return [Problem(first.name, f"By the ruler in this photo{others}, {found}. {advice}")]


# A channel's length, from the ruler or tape that lies along the rows of one photo.

UNITS_M = {"mm": 0.001, "cm": 0.01, "in": 0.0254, "dm": 0.1, "ft": 0.3048, "m": 1.0}
CORE_M, CHANNEL_M = (0.03, 0.125), (0.45, 1.65)


def channel_m(tray: Tray, ruler: Ruler | None) -> float | None:
    """A ruler seldom names its unit. It is the only one in which core and channel are of sizes that exist."""
    if not ruler or not tray.rows:
        return None
    rows = whole_rows(tray.rows)
    length = abs(float(np.polyfit(_along_channel(rows, ruler.points), ruler.values, 1)[0]))
    diameter = length * median(row.diameter_px / row.length_px for row in rows)
    units = {
        unit
        for unit, unit_m in UNITS_M.items()
        if CHANNEL_M[0] <= length * unit_m <= CHANNEL_M[1] and CORE_M[0] <= diameter * unit_m <= CORE_M[1]
    }
    if ruler.unit in units:
        return length * UNITS_M[ruler.unit]
    # A rule in tenths of a foot counts to nine, and is too like one in inches.
    is_sure = len(units) == 1 and (units != {"in"} or max(ruler.values) > 9)
    return length * UNITS_M[units.pop()] if is_sure else None


def _along_channel(rows: Sequence[Row], points: Sequence[Point]) -> NDArray[np.float64]:
    """From 0 at the rows' starts to 1 at their ends, as if the tray reached the points, in perspective."""
    first, last = rows[0], rows[-1]
    if abs((np.subtract(last.start, first.start)) @ first.sideways) < first.diameter_px / 2:
        return np.array([first.position_of(point) for point in points])
    corners = np.array(
        [first.start, first.end, *sorted((last.start, last.end), key=first.position_of)], np.float32
    )
    square = cv2.getPerspectiveTransform(corners, np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32))
    return np.asarray(cv2.perspectiveTransform(np.array([points], np.float64), square)[0, :, 0], np.float64)
