"""A log taken hole by hole, and its totals."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from lithoscope.drillcore.records.log import Contact, CoreLog, Interval, Piece
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.files import natural_order
from lithoscope.reports.page import number
from lithoscope.tables import METRES_IN

Item = TypeVar("Item")

HAIR_M = 1e-6
UNNAMED = "Unnamed"
MOST_HOLES_IN_TITLE = 3
LONGEST_HEADING = 36


class Reach(NamedTuple):
    """The depths that something covers."""

    top_m: float
    base_m: float


class Unit(NamedTuple):
    """The unit in which depths are shown."""

    name: str
    metres: float

    @classmethod
    def of(cls, log: CoreLog) -> "Unit":
        return cls(log.unit, METRES_IN[log.unit])

    def show(self, *depths_m: float | None, decimals: int = 2) -> str:
        """
        >>> Unit("ft", 0.3048).show(36.576, 39.624)
        '120.00–130.00'
        """
        return "–".join(number(depth_m and depth_m / self.metres, decimals) for depth_m in depths_m)


@dataclass
class Hole:
    """What lies at a known depth in one hole, from the top down. `known` holds reference values."""

    name: str
    unit: Unit
    intervals: list[tuple[Reach, Interval]] = field(default_factory=list)
    known: list[tuple[Reach, Interval]] = field(default_factory=list)
    pieces: list[tuple[Reach, Piece]] = field(default_factory=list)
    zones: list[tuple[Reach, str]] = field(default_factory=list)
    fractures: list[tuple[Reach, Contact]] = field(default_factory=list)

    @property
    def reach(self) -> Reach:
        return Reach(self.intervals[0][0].top_m, self.intervals[-1][0].base_m)

    @property
    def totals(self) -> "Totals":
        return totals_of([self])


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
    """The holes that have an interval with depths."""
    holes: dict[str, Hole] = defaultdict(lambda: Hole("", Unit.of(log)))
    counted = {photo.name for photo in log.photos if photo.counted}
    for interval in log.intervals:
        _place(holes[interval.hole].intervals, interval.from_m, interval.to_m, interval)
    for interval in reference:
        _place(holes[interval.hole].known, interval.from_m, interval.to_m, interval)
    for piece in log.pieces:
        if piece.kind in ROCK and piece.photo in counted:
            _place(holes[piece.hole].pieces, piece.from_m, piece.to_m, piece)
    for zone in log.zones:
        _place(holes[zone.hole].zones, zone.from_m, zone.to_m, zone.code)
    for fracture in log.fractures:
        if fracture.photo in counted:
            _place(holes[fracture.hole].fractures, fracture.depth_m, fracture.depth_m, fracture)
    for name, hole in holes.items():
        hole.name = name or UNNAMED
        for placed in (hole.intervals, hole.known, hole.pieces, hole.zones, hole.fractures):
            placed.sort(key=lambda item: item[0])
    return [holes[name] for name in sorted(holes, key=natural_order) if holes[name].intervals]


def _place(placed: list, top_m: float | None, base_m: float | None, item: object) -> None:
    if top_m is not None and base_m is not None:
        placed.append((Reach(top_m, base_m), item))


def within(placed: Sequence[tuple[Reach, Item]], reach: Reach) -> Sequence[tuple[Reach, Item]]:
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


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_HEADING else f"{name[: LONGEST_HEADING - 1]}…"


def title_of(holes: Sequence[Hole]) -> str:
    if len(holes) > MOST_HOLES_IN_TITLE:
        return f"{len(holes):,} holes"
    return ", ".join(shortened(hole.name) for hole in holes) or "Core photos"


def review_status(log: CoreLog) -> str:
    """One sentence for every export: how much of the log a person has accepted, and who."""
    reviewed = sum(interval.reviewed for interval in log.intervals)
    names = ", ".join(sorted({photo.reviewed_by for photo in log.photos if photo.reviewed_by}))
    if not names and not reviewed:
        return "Measured from photographs by a model. No interval has been reviewed by a person."
    return (
        f"Measured from photographs by a model. Intervals reviewed{f' by {names}' if names else ''}: "
        f"{reviewed:,} of {len(log.intervals):,}."
    )
