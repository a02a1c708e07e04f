"""Fitting a calibration to a person's intervals, and testing it on those that it was not fitted to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.evaluation.comparison import Agreement, Pair, agreements_of, pairs_in
from lithoscope.drillcore.evaluation.habits import (
    BULKINGS,
    FAINT_BREAKS_FROM,
    Values,
    Verdicts,
    rarity,
    trials,
)
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.errors import UsageError

FOLDS = LEAST_INTERVALS = 5
# In points: no log agrees better than the first, and a gain under the second is none.
LEAST_ERROR, LEAST_GAIN = 1.5, 0.5
# The log-odds against a habit for each verdict of a reviewer's that it gets wrong.
WRONG_VERDICT = 1.0
MOST_WEIGHED = 500

LogWith = Callable[[Calibration], CoreLog]
# The fold in which each interval is left out.
Folds = NDArray[np.int_]


@dataclass(frozen=True)
class Gain:
    """An index's agreement without a calibration, and with one that was fitted to other intervals."""

    before: Agreement
    after: Agreement

    @property
    def is_real(self) -> bool:
        return self.after.error <= self.before.error - LEAST_GAIN


def calibrate(
    intervals: Sequence[Interval], verdicts: Verdicts, log_with: LogWith
) -> tuple[Calibration, list[Gain]]:
    """The calibration keeps only what gains. `log_with` gives the photos' log over these intervals."""
    before = _usable(pairs_in(intervals, log_with(Calibration())))
    intervals = [pair.hand for pair in before]
    folds = np.arange(len(intervals)) * FOLDS // len(intervals)
    fitted = zip(
        _habits(intervals, folds, verdicts, log_with), _bulkings(intervals, folds, log_with), strict=True
    )
    *tested, whole = (replace(habit, rubble_bulking=other.rubble_bulking) for habit, other in fitted)
    after: list[Pair] = []
    for fold, calibration in enumerate(tested):
        after += pairs_in(list(compress(intervals, folds == fold)), log_with(calibration))
    gains = {old.index: Gain(old, new) for old, new in zip(*map(agreements_of, (before, after)), strict=True)}
    real = {index for index, gain in gains.items() if gain.is_real}
    kept = whole if "rqd" in real else Calibration()
    return replace(kept, rubble_bulking=whole.rubble_bulking if "tcr" in real else 1), list(gains.values())


def _usable(pairs: Sequence[Pair]) -> list[Pair]:
    """With the person's RQD and TCR alone, each only if enough intervals have it."""
    counts = {index: sum(bool(pair.values(index)) for pair in pairs) for index in ("rqd", "tcr")}
    if not (indices := [index for index, count in counts.items() if count >= LEAST_INTERVALS]):
        raise UsageError(
            f"A calibration needs {LEAST_INTERVALS} intervals with an RQD or a TCR that lie wholly in the "
            f"photos, from a hand log or from trays whose contacts were reviewed. There are "
            f"{max(counts.values())}."
        )
    return [
        Pair(Interval(hand.hole, hand.from_m, hand.to_m, (), **values), pair.photo)
        for pair in pairs
        if (hand := pair.hand) and (values := {i: getattr(hand, i) for i in indices if pair.values(i)})
    ]


def _habits(
    intervals: Sequence[Interval], folds: Folds, verdicts: Verdicts, log_with: LogWith
) -> list[Calibration]:
    choice = _Choice([interval.rqd for interval in intervals], folds)
    for least in FAINT_BREAKS_FROM if choice.is_open else ():
        for trial in trials(log_with(Calibration(faint_break_from=least)), intervals, verdicts, least):
            choice.offer(*trial)
    return choice.best()


def _bulkings(intervals: Sequence[Interval], folds: Folds, log_with: LogWith) -> list[Calibration]:
    choice = _Choice([interval.tcr for interval in intervals], folds)
    for habit in (Calibration(rubble_bulking=bulking) for bulking in BULKINGS if choice.is_open):
        tcrs = [pair.photo and pair.photo.tcr for pair in pairs_in(intervals, log_with(habit))]
        choice.offer(habit, np.array(tcrs, float), np.zeros(len(tcrs)))
    return choice.best()


class _Choice:
    """The best of the habits that are offered: without each fold in turn, and then with all of them."""

    def __init__(self, wanted: Sequence[float | None], folds: Folds) -> None:
        self._wanted = np.array(wanted, float)
        self.is_open = not np.isnan(self._wanted).all()
        self._used = (folds != np.arange(FOLDS + 1)[:, None]).astype(float)
        self._habits: list[Calibration] = []
        self._values: list[NDArray[np.float16]] = []
        self._sums: list[tuple[Values, Values]] = []

    def offer(self, habit: Calibration, values: Values, wrong: Values) -> None:
        self._habits.append(habit)
        self._values.append(values.astype(np.float16))
        self._sums.append((self._used @ np.fmax(abs(values - self._wanted), 0), self._used @ wrong))

    def best(self) -> list[Calibration]:
        """The more intervals there are, the smaller the share of the error that a habit has to explain."""
        if not self.is_open:
            return [Calibration()] * (FOLDS + 1)
        counts, (errors, wrong) = self._used @ ~np.isnan(self._wanted), np.array(self._sums).swapaxes(0, 1)
        costs = counts * np.log(LEAST_ERROR + errors / counts.clip(1)) + WRONG_VERDICT * wrong
        costs += np.array([rarity(habit) for habit in self._habits])[:, None]
        return [self._most_typical(each) for each in costs.T]

    def _most_typical(self, costs: Values) -> Calibration:
        """Of the likely habits, the one nearest to their mean. The very likeliest often fits by luck."""
        likely = np.argsort(costs, kind="stable")[:MOST_WEIGHED]
        values = np.nan_to_num(np.array([self._values[index] for index in likely], float))
        mean = np.average(values, axis=0, weights=np.exp(costs.min() - costs[likely]))
        return self._habits[likely[abs(values - mean).sum(axis=1).argmin()]]
