"""A log taken hole by hole, and its totals."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from lithoscope.drillcore.records.drilling import ROUNDING_M, Station
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Contact, CoreLog, Domain, Interval, JointSet, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.site import Collar, Leg, Stratum
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.errors import InputError, LithoscopeError
from lithoscope.files import natural_order
from lithoscope.images import Pixels, read_image
from lithoscope.reports.core.units import Unit

HAIR_M = 1e-6
UNNAMED = "Unnamed"


class Reach(NamedTuple):
    """The depths that something covers."""

    top_m: float
    base_m: float


@dataclass
class Hole:
    """What lies at a known depth in one hole, from the top down.

    `fractures` are the natural contacts, and `known` holds reference values.
    `course` is the survey's, or else the collar's.
    """

    name: str
    unit: Unit
    collar: Collar = field(default_factory=Collar)
    course: Sequence[Leg] = ()
    intervals: list[tuple[Reach, Interval]] = field(default_factory=list)
    known: list[tuple[Reach, Interval]] = field(default_factory=list)
    photos: list[tuple[Reach, Photo]] = field(default_factory=list)
    pieces: list[tuple[Reach, Piece]] = field(default_factory=list)
    zones: list[tuple[Reach, str]] = field(default_factory=list)
    fractures: list[tuple[Reach, Contact]] = field(default_factory=list)
    strata: list[tuple[Reach, Stratum]] = field(default_factory=list)
    domains: list[tuple[Reach, Domain]] = field(default_factory=list)
    sets: list[JointSet] = field(default_factory=list)

    @property
    def reach(self) -> Reach:
        return Reach(self.intervals[0][0].top_m, self.intervals[-1][0].base_m)

    @property
    def totals(self) -> Totals:
        return totals_of([self])

    @property
    def end_m(self) -> float | None:
        """The final depth, unless core was logged below it."""
        end_m = self.collar.final_depth_m
        return end_m if end_m is not None and end_m > self.reach.base_m - ROUNDING_M else None

    @cached_property
    def gaps(self) -> list[Reach]:
        """The depths that no interval covers, from the ground to the end of the hole."""
        ends_m = [0, *(end_m for reach, _ in self.intervals for end_m in reach), self.end_m or 0]
        return [
            gap
            for gap in map(Reach, ends_m[::2], ends_m[1::2], strict=True)
            if gap.base_m - gap.top_m > ROUNDING_M
        ]

    @cached_property
    def bases(self) -> set[str]:
        return {interval.basis for _, interval in self.intervals}

    @cached_property
    def inputs(self) -> set[str]:
        """Those that any of its domains was classified by."""
        return {part.name for _, domain in self.domains for part in domain.parts}

    @cached_property
    def levels(self) -> Levels | None:
        if self.collar.level_m is None or (self.collar.has_doubtful_dip and not self.course):
            return None
        return Levels.below(self.collar.level_m, self.course)

    def level(self, depth_m: float) -> str:
        return self.unit.show(self.levels.at(depth_m)) if self.levels else ""

    @cached_property
    def boxes_numbered(self) -> bool:
        return all(photo.place.box is not None for _, photo in self.photos)

    @cached_property
    def boxes(self) -> dict[str, str]:
        """By photo: the numbers on the boxes if all have one, or else a count from the top."""
        photos = enumerate((photo for _, photo in self.photos), 1)
        return {photo.name: str(photo.place.box if self.boxes_numbered else count) for count, photo in photos}


@dataclass(frozen=True)
class Totals:
    """Indices weighted by drilled length, and fracture frequency by the length of solid core."""

    length_m: float
    intervals: int
    reviewed: int
    fractures_per_m: float | None
    tcr: float | None
    scr: float | None
    rqd: float | None
    rqd_low: float | None
    rqd_high: float | None


def holes_of(log: CoreLog, reference: Iterable[Interval] = ()) -> list[Hole]:
    """The holes that have an interval with depths, each under the first spelling of its name."""
    holes: dict[str, Hole] = {}

    def hole(name: str) -> Hole:
        if (key := hole_key(name)) not in holes:
            holes[key] = _empty_hole(name, log)
        return holes[key]

    counted = {photo.name: photo for photo in log.photos if photo.counted}
    for interval in log.intervals:
        _place(hole(interval.hole).intervals, interval.from_m, interval.to_m, interval)
    for interval in reference:
        _place(hole(interval.hole).known, interval.from_m, interval.to_m, interval)
    for photo in counted.values():
        _place(hole(photo.hole).photos, photo.from_m, photo.to_m, photo)
    for piece in log.pieces:
        if piece.kind in ROCK and piece.photo in counted:
            _place(hole(piece.hole).pieces, piece.from_m, piece.to_m, piece)
    for zone in log.zones:
        _place(hole(zone.hole).zones, zone.from_m, zone.to_m, zone.code)
    for fracture in log.fractures:
        if fracture.origin == "natural" and fracture.photo in counted:
            _place(hole(fracture.hole).fractures, fracture.depth_m, fracture.depth_m, fracture)
    for domain in log.domains:
        _place(hole(domain.hole).domains, domain.from_m, domain.to_m, domain)
    for joint_set in log.sets:
        hole(joint_set.hole).sets.append(joint_set)
    for each in holes.values():
        for placed in (each.intervals, each.known, each.photos, each.pieces, each.zones, each.fractures):
            placed.sort(key=lambda item: item[0])
    return sorted(
        (each for each in holes.values() if each.intervals), key=lambda each: natural_order(each.name)
    )


def _empty_hole(name: str, log: CoreLog) -> Hole:
    key, drilling = hole_key(name), log.drilling
    collar = drilling.collars.get(key, Collar())
    course = course_of(drilling.survey.get(key, ())) or collar.course
    strata = [(Reach(stratum.from_m, stratum.to_m), stratum) for stratum in drilling.strata.get(key, ())]
    return Hole(name or UNNAMED, Unit(log.unit), collar, course, strata=strata)


def _place(placed: list, top_m: float | None, base_m: float | None, item: object) -> None:
    if top_m is not None and base_m is not None:
        placed.append((Reach(top_m, base_m), item))


def within[Item](placed: Sequence[tuple[Reach, Item]], reach: Reach) -> Sequence[tuple[Reach, Item]]:
    """Those of a hole's items that reach into the depths. A point on their base lies outside."""
    first = bisect_right(
        placed, reach.top_m, key=lambda item: max(item[0].base_m - HAIR_M, item[0].top_m + HAIR_M)
    )
    return placed[first : bisect_left(placed, reach.base_m - HAIR_M, key=lambda item: item[0].top_m)]


def totals_of(holes: Sequence[Hole]) -> Totals:
    drilled = [(base_m - top_m, interval) for hole in holes for (top_m, base_m), interval in hole.intervals]
    solid = [(length_m * (interval.scr or 0), interval) for length_m, interval in drilled]
    return Totals(
        sum(length_m for length_m, _ in drilled),
        len(drilled),
        sum(interval.reviewed for _, interval in drilled),
        _mean(solid, "fractures_per_m"),
        *(_mean(drilled, index) for index in ("tcr", "scr", "rqd", "rqd_low", "rqd_high")),
    )


def _mean(weighted: Iterable[tuple[float, Interval]], index: str) -> float | None:
    known = [(weight, value) for weight, item in weighted if (value := getattr(item, index)) is not None]
    total = sum(weight for weight, _ in known)
    return sum(weight * value for weight, value in known) / total if total else None


# Levels down a hole that may be inclined.


def course_of(survey: Sequence[Station]) -> list[Leg]:
    """Each station's direction holds half way to the next."""
    tops_m = [0, *(fmean((upper.depth_m, lower.depth_m)) for upper, lower in pairwise(survey))]
    return [Leg(top_m, at.plunge_deg, at.azimuth_deg) for top_m, at in zip(tops_m, survey, strict=False)]


@dataclass(frozen=True)
class Levels:
    """At the top of each straight leg: the depth, the level, and how far it falls in a metre of hole."""

    tops_m: Sequence[float]
    levels_m: Sequence[float]
    falls: Sequence[float]

    @classmethod
    def below(cls, ground_m: float, course: Sequence[Leg]) -> Levels:
        """A hole whose course is not known is vertical."""
        tops_m = [0, *(top_m for top_m, _, _ in course[1:])]
        falls = [math.sin(math.radians(plunge_deg)) for _, plunge_deg, _ in course] or [1]
        drops_m = (
            fall * (top_m - base_m) for fall, (top_m, base_m) in zip(falls, pairwise(tops_m), strict=False)
        )
        return cls(tops_m, list(accumulate(drops_m, initial=ground_m)), falls)

    def at(self, depth_m: float) -> float:
        """
        >>> round(Levels.below(100, [Leg(0, 90, None), Leg(10, 30, None)]).at(14), 6)
        88.0
        """
        leg = max(0, bisect_right(self.tops_m, depth_m) - 1)
        return self.levels_m[leg] - self.falls[leg] * (depth_m - self.tops_m[leg])


# The small copy of a photo that a log keeps.


def read_preview(photo: Photo) -> Pixels:
    try:
        return read_image(photo.preview)
    except InputError as error:
        raise LithoscopeError(
            f"{photo.preview}: {error} Delete it, and run `lithoscope log` again."
        ) from error
