"""Matches markers to run ends and written depths with the forward-backward algorithm.

A landmark is a marker or a box's end. Between two, the rock either fills the depths or falls short by what
was lost, as `fit` says. The state is a landmark's depth and the ground above it, since heavy loss comes in
groups. A landmark may be false, and a run's end may have none.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.placing.fit import GROUND_SHARES, Values, fit, ground_changes
from lithoscope.drillcore.placing.markers import (
    ENDS_PER_M,
    MISSED_ENDS,
    SAME_END_M,
    false_per_m,
    markers_of,
    possible_depths,
)
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, ends_of, runs_between
from lithoscope.drillcore.records.footing import Tie, TieSource
from lithoscope.drillcore.records.log import LoggedMarker, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import ROCK, Marker, Row

# How many landmarks in a row may be passed over, and how many states are followed up for each.
MOST_PASSED, MOST_KEPT = 24, 20
# The log-odds that a run's known loss is mistyped.
WRONG_LOSS = -5.0


@dataclass(frozen=True)
class Landmark:
    """A marker or a box's end, below this much solid core and rubble.

    `evidence` has the log-odds of each depth that it may stand for. Landmarks like it that stand for nothing
    occur `false_per_m` times a metre; an `unlisted` share of them may end runs that the table lacks.
    A landmark that is never false stands for one of its depths.
    """

    solid_m: float
    rubble_m: float
    evidence: dict[float, float]
    false_per_m: float = 0
    unlisted: float = 0


class _Step(NamedTuple):
    """A landmark's likeliest states, and the log-odds of reaching each: in all, and from earlier ones."""

    depths_m: Values
    grounds: NDArray[np.intp]
    reached: Values
    first_source: int
    from_sources: Values


def align(landmarks: Sequence[Landmark], runs: Sequence[Run], bulking: float) -> list[dict[float, float]]:
    """The chance of each depth that each landmark may stand for. The first and the last are never false."""
    steps = _downwards(landmarks, _Odds(landmarks, runs, bulking))
    total = np.logaddexp.reduce(steps[-1].reached)
    found: list[dict[float, float]] = []
    for step, onward in zip(steps, _upwards(steps), strict=True):
        chances: dict[float, float] = defaultdict(float)
        found.append(chances)
        for depth_m, chance in zip(
            step.depths_m.tolist(), np.exp(step.reached + onward - total).tolist(), strict=True
        ):
            chances[depth_m] += chance
    return found


def _states(landmark: Landmark) -> tuple[Values, NDArray[np.intp], Values]:
    """Each of its depths in each state of the ground, with its evidence."""
    depths_m, evidence = np.tile(np.array([*landmark.evidence.items()], float).T, 2)
    return depths_m, np.repeat([0, 1], len(landmark.evidence)), evidence


def _downwards(landmarks: Sequence[Landmark], odds: _Odds) -> list[_Step]:
    depths_m, grounds, reached = _states(landmarks[0])
    reached += np.log(GROUND_SHARES[grounds])
    steps, firm = [_Step(depths_m, grounds, reached, 0, np.empty((0, len(depths_m))))], 0
    for number, landmark in enumerate(landmarks[1:], 1):
        first = max(firm, number - MOST_PASSED - 1)
        firm = firm if landmark.false_per_m else number
        sources = np.repeat(range(first, number), [len(step.depths_m) for step in steps[first:]])
        tops_m, top_grounds, above = (
            np.concatenate(each) for each in list(zip(*steps[first:], strict=True))[:3]
        )
        depths_m, grounds, own = _states(landmark)
        from_sources = odds.of_step(sources, tops_m, top_grounds, number, depths_m[grounds == 0]) + own
        reached = np.logaddexp.reduce(above[:, None] + from_sources)
        kept = np.argsort(-reached)[:MOST_KEPT]
        steps.append(_Step(depths_m[kept], grounds[kept], reached[kept], first, from_sources[:, kept]))
    return steps


def _upwards(steps: Sequence[_Step]) -> list[Values]:
    """The log-odds of going on to the last landmark, from each depth of each."""
    starts = np.cumsum([0, *(len(step.depths_m) for step in steps)])
    onward = np.where(np.arange(starts[-1]) < starts[-2], -np.inf, 0)
    for number, step in reversed(list(enumerate(steps))):
        sources, own = onward[starts[step.first_source] : starts[number]], onward[starts[number] :]
        ways = step.from_sources + own[: len(step.depths_m)]
        sources[:] = np.logaddexp(sources, np.logaddexp.reduce(ways, axis=1))
    return np.split(onward, starts[1:-1])


class _Odds:
    """Running sums along the core and down the hole, from which any step's odds follow by subtraction."""

    def __init__(self, landmarks: Sequence[Landmark], runs: Sequence[Run], bulking: float) -> None:
        self.bulking = bulking
        self.solid_m, self.rubble_m = np.array(
            [(landmark.solid_m, landmark.rubble_m) for landmark in landmarks]
        ).T
        rates = [
            (landmark.false_per_m, landmark.false_per_m + landmark.unlisted * ENDS_PER_M)
            for landmark in landmarks
        ]
        self.passed = np.cumsum(np.log(np.where(np.equal(rates, 0), 1, rates)), axis=0)
        self.ends_m = np.array(ends_of(runs))
        self.knots_m = np.array([depth_m for run in runs for depth_m in (run.from_m, run.to_m)] or [0.0])
        self.listed_m = np.cumsum([each for run in runs for each in (0.0, run.to_m - run.from_m)] or [0.0])
        self.lost_m = np.cumsum([each for run in runs for each in (0.0, run.loss_m)] or [0.0])

    def _density(self, solid_m: Values, rubble_m: Values, drilled_m: Values) -> Values:
        """The likelihood of the rock, per metre of rock rather than of hole, as false landmarks have it."""
        stretched = (drilled_m / (solid_m + rubble_m).clip(SAME_END_M)).clip(1)
        return fit(solid_m, rubble_m, drilled_m, self.bulking) * stretched

    def of_step(
        self,
        sources: NDArray[np.intp],
        tops_m: Values,
        grounds: NDArray[np.intp],
        target: int,
        bases_m: Values,
    ) -> Values:
        """The log-odds of each transition, from the states of `sources` to those of landmark `target`."""
        sources, tops_m = sources[:, None], tops_m[:, None]

        def within(sums: Values) -> Values:
            return np.interp(bases_m, self.knots_m, sums) - np.interp(tops_m, self.knots_m, sums)

        drilled_m = bases_m - tops_m
        solid_m, rubble_m = (sums[target] - sums[sources] for sums in (self.solid_m, self.rubble_m))
        fits = self._density(solid_m, rubble_m, drilled_m - within(self.lost_m))
        if self.lost_m[-1]:
            fits += math.exp(WRONG_LOSS) * self._density(solid_m, rubble_m, drilled_m)
        changes = ground_changes((solid_m + rubble_m)[:, 0])[grounds, :, np.arange(len(grounds))]
        ends_above = self.ends_m.searchsorted
        missed = ends_above(bases_m - ROUNDING_M) - ends_above(tops_m + ROUNDING_M)
        odds = math.log(MISSED_ENDS) * missed.clip(0) - 1e4 * (drilled_m < -ROUNDING_M)
        listed = (within(self.listed_m) / drilled_m.clip(ROUNDING_M)).clip(0, 1)
        in_runs, in_gaps = (sums[target - 1] - sums[sources] for sums in self.passed.T)
        odds += listed * in_runs + (1 - listed) * in_gaps
        return np.hstack(list(odds + np.log(fits * changes.T[..., None] + 1e-300)))


# The markers along a column: where each lies in the core, and which depths it may stand for.

# Depths on a box are rough, so a run that ends this near a box's end may have its marker in the next box.
NEAR_EDGE_M = 0.5
# A run ends at a break, so a tag that lies within this many diameters of one is for that break.
TAG_REACH = 1.5
# Log-odds: a reviewer's depth; writing that the runs bear out, that they have no word on, and that they deny.
TYPED, BORNE_OUT, WRITTEN, DENIED = 30.0, 4.0, 2.0, -1.5


@dataclass(frozen=True, eq=False)
class ColumnMarker:
    """A marker `below_m` down the piece numbered `at`. `said` has the depths typed for it or read on it."""

    marker: LoggedMarker
    at: int
    below_m: float
    landmark: Landmark
    said: dict[float, float]
    is_typed: bool

    @property
    def may_tie(self) -> bool:
        return bool(self.landmark.evidence)

    def source_of(self, depth_m: float) -> TieSource:
        return "review" if self.is_typed else "writing" if depth_m in self.said else "runs"


class RockSums:
    """The solid core and the rubble above each piece of a column."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._solid_m, self._rubble_m = (
            list(accumulate((p.length_mm / 1000 * (p.kind == kind) for p in pieces), initial=0.0))
            for kind in ROCK
        )

    def between(self, first: int, last: int) -> tuple[float, float]:
        return self._solid_m[last] - self._solid_m[first], self._rubble_m[last] - self._rubble_m[first]

    def rock_m(self, first: int, last: int) -> float:
        return sum(self.between(first, last))


def boxes_of(column: Column) -> dict[str, tuple[Tie, Tie]]:
    """The top and the base of each photo that has depths."""
    starts = {piece.photo: at for at, piece in reversed(list(enumerate(column.pieces)))}
    places = pairwise([*(starts[photo.name] for photo in column.photos), len(column.pieces)])
    return {
        p.name: (Tie(first, p.top_m, p.top_m, "photo"), Tie(last, p.base_m, p.base_m, "photo"))
        for p, (first, last) in zip(column.photos, places, strict=True)
        if p.has_depths
    }


def markers_in(column: Column, sums: RockSums, unit: str) -> Iterator[ColumnMarker]:
    """In order down the core."""
    ends_m = ends_of(column.runs)
    for (name, number), group in groupby(enumerate(column.pieces), lambda each: (each[1].photo, each[1].row)):
        photo, pieces = column.photo_named[name], list(group)
        row = photo.tray.rows[number - 1]
        for marker in markers_of(row):
            at, below_m = _among(pieces, marker, row)
            solid_m, rubble_m = sums.between(0, at)
            said = dict(_said(marker, photo, column.runs, ends_m, unit))
            landmark = _landmark(marker, (solid_m + below_m, rubble_m), said, photo, ends_m)
            x, y = (row.point_at(marker.at) + marker.across * row.diameter_px * row.sideways).tolist()
            where = column.hole, name, number
            logged = LoggedMarker(*where, marker.kind, (x, y), marker.text, confidence=marker.confidence)
            yield ColumnMarker(logged, at, below_m, landmark, said, marker.depth_m is not None)


def _among(pieces: Sequence[tuple[int, Piece]], marker: Marker, row: Row) -> tuple[int, float]:
    """The piece at whose top the marker lies, and how far below that if it lies on solid core."""
    for at, piece in pieces:
        above, below = marker.at - piece.span.start, piece.span.end - marker.at
        if below > 1e-6:
            if piece.kind != "solid" or above <= 0:
                return at, 0
            if marker.kind == "run" and min(above, below) * row.length_px <= TAG_REACH * row.diameter_px:
                return at + (below < above), 0
            return at, piece.length_mm / 1000 * above / (above + below)
    return pieces[-1][0] + 1, 0


def _said(
    marker: Marker, photo: Photo, runs: Sequence[Run], ends_m: Sequence[float], unit: str
) -> Iterator[tuple[float, float]]:
    """Each depth that was typed for the marker or may be written on it, with its log-odds."""
    top_m, base_m = _reach_m(photo)
    if marker.depth_m is not None:
        yield marker.depth_m, TYPED
    elif marker.kind in ("run", "mark"):
        for depth_m in (each for each in possible_depths(marker.text, unit) if top_m <= each <= base_m):
            if marker.kind == "mark":
                yield depth_m, WRITTEN
            elif meant_m := _between(ends_m, depth_m - ROUNDING_M, depth_m + ROUNDING_M):
                yield meant_m[0], BORNE_OUT
            else:
                yield depth_m, DENIED if runs_between(runs, depth_m, depth_m) else WRITTEN


def _landmark(
    marker: Marker, above_m: tuple[float, float], said: dict[float, float], photo: Photo, ends_m: list[float]
) -> Landmark:
    """A run's marker may stand for any run's end within reach, unless it bears a depth that may be right."""
    if marker.kind != "run":
        return Landmark(*above_m, said, false_per_m=1)
    landmark, odds = (
        Landmark(*above_m, said, false_per_m(marker), unlisted=1),
        DENIED if set(said.values()) - {DENIED} else 0,
    )
    if marker.depth_m is not None or not ends_m:
        return landmark
    return replace(landmark, evidence=dict.fromkeys(_between(ends_m, *_reach_m(photo)), odds) | said)


def _reach_m(photo: Photo) -> tuple[float, float]:
    return (photo.top_m - NEAR_EDGE_M, photo.base_m + NEAR_EDGE_M) if photo.has_depths else (0, math.inf)


def _between(depths_m: Sequence[float], top_m: float, base_m: float) -> Sequence[float]:
    return depths_m[bisect_left(depths_m, top_m) : bisect_right(depths_m, base_m)]
