"""Which depth each sign along the core stands for, weighed over all the ways that they could match.

Between two signs, the rock either fills the depths or falls short by what was lost; it cannot overfill them.
A sign may be false, and a run's end may have no sign.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, ends_of

Values = NDArray[np.float64]

# The share of runs that lose no core, of run ends whose marker is missed, and how many run ends a metre has.
FULL_RUNS, MISSED_ENDS, ENDS_PER_M = 0.6, 0.15, 1.0
USUAL_BULKING = 1.15
# A length of rock is known to this many metres, and to these shares of its solid core and of its rubble.
LENGTH_SD_M, SOLID_SD, RUBBLE_SD = 0.05, 0.03, 0.15
# How many signs in a row may be passed over, and how many depths are followed up for each.
MOST_PASSED, MOST_KEPT = 24, 12
# The run ends that are tried for a sign, counted from where its rock would reach if none was lost.
ENDS_TRIED = np.arange(-3, 9)
# The log-odds that a run's known loss is mistyped.
WRONG_LOSS = -5.0
ANY_DEPTH = math.nan
ANY_DEPTH_FIT = -4.0


@dataclass(frozen=True)
class Sign:
    """A marker or a box's end, below this much solid core and rubble.

    `evidence` has the log-odds of each depth that it may stand for, and `any_end` those of any other run's
    end. Signs like it that stand for nothing occur `false_per_m` times a metre; an `unlisted` share of them
    may end runs that the table lacks. A sign that is never false stands for one of its depths.
    """

    solid_m: float
    rubble_m: float
    evidence: dict[float, float]
    false_per_m: float = 0
    unlisted: float = 0
    any_end: float | None = None


class _Step(NamedTuple):
    """A sign's likeliest depths, with the log-odds of reaching each: in all, and from each earlier one."""

    depths_m: Values
    reached: Values
    first_source: int
    from_sources: Values


def align(signs: Sequence[Sign], runs: Sequence[Run]) -> list[tuple[float, float]]:
    """Each sign's likeliest depth, with its chance. The first and the last are never false."""
    steps = _downwards(signs, _Odds(signs, runs))
    total = np.logaddexp.reduce(steps[-1].reached)
    found = []
    for step, onward in zip(steps, _upwards(steps), strict=True):
        chances = np.exp(step.reached + onward - total)
        found.append((float(step.depths_m[chances.argmax()]), float(chances.max())))
    return found


def _downwards(signs: Sequence[Sign], odds: "_Odds") -> list[_Step]:
    depths_m, reached = np.array([*signs[0].evidence.items()], float).T
    steps, firm = [_Step(depths_m, reached, 0, np.empty((0, len(depths_m))))], 0
    for number, sign in enumerate(signs[1:], 1):
        first = max(firm, number - MOST_PASSED - 1)
        firm = firm if sign.false_per_m else number
        sources = np.repeat(range(first, number), [len(step.depths_m) for step in steps[first:]])
        tops_m = np.concatenate([step.depths_m for step in steps[first:]])
        evidence = sign.evidence
        if sign.any_end is not None:
            evidence = dict.fromkeys(odds.ends_near(sources, tops_m, number), sign.any_end) | evidence
        depths_m, own = np.array([*evidence.items()], float).T
        from_sources = odds.of_step(sources, tops_m, number, depths_m) + own
        above = np.concatenate([step.reached for step in steps[first:]])
        reached = np.logaddexp.reduce(above[:, None] + from_sources)
        kept = np.argsort(-reached)[:MOST_KEPT]
        steps.append(_Step(depths_m[kept], reached[kept], first, from_sources[:, kept]))
    return steps


def _upwards(steps: Sequence[_Step]) -> list[Values]:
    """The log-odds of going on to the last sign, from each depth of each."""
    starts = np.cumsum([0, *(len(step.depths_m) for step in steps)])
    onward = np.where(np.arange(starts[-1]) < starts[-2], -np.inf, 0)
    for number, step in reversed(list(enumerate(steps))):
        sources, own = onward[starts[step.first_source] : starts[number]], onward[starts[number] :]
        ways = step.from_sources + own[: len(step.depths_m)]
        sources[:] = np.logaddexp(sources, np.logaddexp.reduce(ways, axis=1))
    return np.split(onward, starts[1:-1])


class _Odds:
    """Running sums along the core and down the hole, from which any step's odds follow by subtraction."""

    def __init__(self, signs: Sequence[Sign], runs: Sequence[Run]) -> None:
        self.solid_m, self.rubble_m = np.array([(sign.solid_m, sign.rubble_m) for sign in signs]).T
        rates = [(sign.false_per_m, sign.false_per_m + sign.unlisted * ENDS_PER_M) for sign in signs]
        self.passed = np.cumsum(np.log(np.where(np.equal(rates, 0), 1, rates)), axis=0)
        self.ends_m = np.array(ends_of(runs))
        self.knots_m = np.array([depth_m for run in runs for depth_m in (run.from_m, run.to_m)] or [0.0])
        self.listed_m = np.cumsum([each for run in runs for each in (0.0, run.to_m - run.from_m)] or [0.0])
        self.lost_m = np.cumsum([each for run in runs for each in (0.0, run.loss_m)] or [0.0])

    def ends_near(self, sources: NDArray[np.intp], tops_m: Values, target: int) -> Values:
        if np.isnan(tops_m).any():
            return self.ends_m
        rock_m = sum(sums[target] - sums[sources] for sums in (self.solid_m, self.rubble_m))
        tried = np.unique(self.ends_m.searchsorted(tops_m + rock_m))[:, None] + ENDS_TRIED
        return self.ends_m[np.unique(tried.clip(0, len(self.ends_m) - 1))]

    def of_step(self, sources: NDArray[np.intp], tops_m: Values, target: int, bases_m: Values) -> Values:
        """The log-odds that the sign at `target` follows those at `sources`, at each pair of depths."""
        sources, tops_m = sources[:, None], tops_m[:, None]

        def within(sums: Values) -> Values:
            return np.interp(bases_m, self.knots_m, sums) - np.interp(tops_m, self.knots_m, sums)

        drilled_m = bases_m - tops_m
        solid_m, rubble_m = (sums[target] - sums[sources] for sums in (self.solid_m, self.rubble_m))
        odds = _fit(solid_m, rubble_m, drilled_m - within(self.lost_m))
        if self.lost_m[-1]:
            odds = np.maximum(odds, _fit(solid_m, rubble_m, drilled_m) + WRONG_LOSS)
        ends_above = self.ends_m.searchsorted
        missed = ends_above(bases_m - ROUNDING_M) - ends_above(tops_m + ROUNDING_M)
        odds += math.log(MISSED_ENDS) * missed.clip(0) - 1e4 * (drilled_m < -ROUNDING_M)
        listed = np.nan_to_num(within(self.listed_m) / drilled_m.clip(ROUNDING_M), nan=1).clip(0, 1)
        in_runs, in_gaps = (sums[target - 1] - sums[sources] for sums in self.passed.T)
        return np.where(np.isnan(drilled_m), ANY_DEPTH_FIT, odds) + listed * in_runs + (1 - listed) * in_gaps


def _fit(solid_m: Values, rubble_m: Values, room_m: Values) -> Values:
    """The log of how likely this much rock is, per metre. A small loss is likelier than a large one."""
    rock_m, sd_m = solid_m + rubble_m / USUAL_BULKING, LENGTH_SD_M + SOLID_SD * solid_m + RUBBLE_SD * rubble_m
    full = np.log(FULL_RUNS / (sd_m * math.sqrt(2 * math.pi))) - ((rock_m - room_m) / sd_m) ** 2 / 2
    wide_m = np.maximum(room_m, 0.5)
    lossy = np.log((1 - FULL_RUNS) * (0.3 + 1.4 * rock_m / wide_m) / wide_m)
    return np.where(rock_m < room_m, np.maximum(full, lossy), full)
