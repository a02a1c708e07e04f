"""A log from photos beside a person's log of the same core."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling, Run
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo

INDICES = {"rqd": "RQD", "tcr": "TCR", "scr": "SCR", "fractures_per_m": "Fractures per metre"}


@dataclass(frozen=True)
class HandLog:
    """A person's intervals, from the file of this name."""

    name: str
    intervals: tuple[Interval, ...]


@dataclass(frozen=True)
class Pair:
    """One interval of the hand log. `photo` is None unless usable photos cover all of it."""

    hand: Interval
    photo: Interval | None

    def values(self, index: str) -> tuple[float, float] | None:
        """By hand and from the photos, where both have a value."""
        hand, photo = getattr(self.hand, index), getattr(self.photo, index, None)
        return None if hand is None or photo is None else (hand, photo)


@dataclass(frozen=True)
class Agreement:
    """Over `count` intervals: the mean absolute difference, the mean of photo less hand, and the worst."""

    index: str
    count: int
    error: float
    bias: float
    worst: float


def pairs_of(
    hand: HandLog,
    log: CoreLog,
    photos: Sequence[Photo],
    corrections: Mapping[str, Correction],
    drilling: Drilling,
    options: LogOptions,
) -> tuple[Pair, ...]:
    """The photos' indices over the hand log's own intervals. `log` is their log as it stands."""
    cut = work_out(photos, corrections, *cut_as(hand.intervals, log.photos, drilling, options))
    return pairs_in(hand.intervals, cut)


def pairs_in(lines: Sequence[Interval], log: CoreLog) -> tuple[Pair, ...]:
    """`log` has been cut as the lines are."""
    whole = [found for found in log.intervals if found.basis == "table" and not found.partial]
    # One end may have been trimmed by rounding, so an interval is found by either.
    tops, bases = ({(hole_key(i.hole), getattr(i, end)): i for i in whole} for end in ("from_m", "to_m"))
    return tuple(
        Pair(
            line, tops.get((hole_key(line.hole), line.from_m)) or bases.get((hole_key(line.hole), line.to_m))
        )
        for line in lines
    )


def cuts_of(lines: Sequence[Interval]) -> dict[str, tuple[Run, ...]]:
    cuts = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.from_m or 0):
        cuts[hole_key(line.hole)].append(Run(line.from_m or 0, line.to_m or 0))
    return {hole: tuple(runs) for hole, runs in cuts.items()}


def cut_as(
    hand: Sequence[Interval], photos: Sequence[Photo], drilling: Drilling, options: LogOptions
) -> tuple[Drilling, LogOptions]:
    """Where the log has neither runs nor these intervals, they are its runs, so markers place the loss."""
    cuts = cuts_of(hand)
    logged = {(hole_key(p.hole), Run(p.top_m, p.base_m)) for p in photos if p.has_depths}
    logged |= {(hole, run) for hole, runs in drilling.intervals.items() for run in runs}

    def is_logged(hole: str, run: Run) -> bool:
        steps = (end_m / options.every_m for end_m in (run.from_m, run.to_m))
        return (hole, run) in logged or (
            options.per == "length" and all(abs(s - round(s)) < 1e-3 for s in steps)
        )

    others = {hole: runs for hole, runs in cuts.items() if not all(is_logged(hole, run) for run in runs)}
    runs = others | {hole: runs for hole, runs in drilling.runs.items() if runs}
    return replace(drilling, runs=runs, intervals=cuts), replace(options, per="table")


def agreements_of(pairs: Sequence[Pair]) -> tuple[Agreement, ...]:
    found = []
    for index in INDICES:
        both = filter(None, (pair.values(index) for pair in pairs))
        if differences := [photo - hand for hand, photo in both]:
            error, worst = fmean(map(abs, differences)), max(differences, key=abs)
            found.append(Agreement(index, len(differences), error, fmean(differences), worst))
    return tuple(found)


def held_by_range(pairs: Sequence[Pair]) -> int:
    """How many hand RQDs lie between the low and high values, allowing for rounding to whole numbers."""
    return sum(
        (pair.photo.rqd_low or 0) - 0.5 <= pair.hand.rqd <= (pair.photo.rqd_high or 0) + 0.5
        for pair in pairs
        if pair.photo and pair.hand.rqd is not None
    )
