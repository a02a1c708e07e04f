"""Fitting a calibration to a person's intervals, and testing it on those that it was not fitted to."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.evaluation.comparison import Agreement, Pair, agreements_of, pairs_in
from lithoscope.drillcore.indices.soundness import sound_part
from lithoscope.drillcore.measuring.contacts import is_open, weights_of
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import ROUNDING_M, overlap
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Clues, Contact, CoreLog, Interval, Piece
from lithoscope.drillcore.records.tray import Origin, Point
from lithoscope.errors import UsageError

INDICES = "rqd", "tcr"
FOLDS = LEAST_INTERVALS = 5
# In points: no log agrees better than the first, and a gain under the second is none.
LEAST_ERROR, LEAST_GAIN = 1.5, 0.5
# The log-odds against a habit for each verdict of a reviewer's that it gets wrong.
WRONG_VERDICT = 1.0
# Of habits that give much the same numbers, the likelier is taken: points for each step of log-odds.
UNLIKELY_POINTS = 0.02
# More intervals tell little more. Of a longer log, so many stretches of so many are used.
STRETCHES, STRETCH = 8, 15

# The log of the photos near some intervals, cut as those are.
LogWith = Callable[[Calibration, tuple[Interval, ...]], CoreLog]
# The fold in which each interval is left out.
Folds = NDArray[np.int_]


@dataclass(frozen=True)
class Gain:
    """An index's agreement without a calibration, and with one that was fitted to other intervals.

    `mean_error` is that of giving every interval the mean of the person's own values.
    """

    before: Agreement
    after: Agreement
    mean_error: float

    @property
    def is_real(self) -> bool:
        return self.after.error <= self.before.error - LEAST_GAIN


def sample_of(intervals: Sequence[Interval]) -> tuple[Interval, ...]:
    """For each index, all that have it, or else stretches of them that are spread evenly."""
    kept = set[int]()
    for index in INDICES:
        own = [number for number, interval in enumerate(intervals) if getattr(interval, index) is not None]
        for first in np.linspace(0, max(0, len(own) - STRETCH), STRETCHES).round().astype(int):
            kept.update(own[first : first + STRETCH])
    return tuple(intervals[number] for number in sorted(kept))


def calibrate(
    intervals: tuple[Interval, ...], verdicts: Verdicts, log_with: LogWith
) -> tuple[Calibration, list[Gain]]:
    """The calibration keeps only what gains."""
    before = _usable(pairs_in(intervals, log_with(Calibration(), intervals)))
    hand, folds = [pair.hand for pair in before], np.arange(len(before)) * FOLDS // len(before)

    def whole_log(habit: Calibration) -> CoreLog:
        return log_with(habit, intervals)

    fitted = zip(
        _best(_habits(hand, verdicts, whole_log), [interval.rqd for interval in hand], folds),
        _best(_bulkings(hand, whole_log), [interval.tcr for interval in hand], folds),
        strict=True,
    )
    *tested, whole = (replace(habit, rubble_bulking=other.rubble_bulking) for habit, other in fitted)
    after: list[Pair] = []
    for fold, calibration in enumerate(tested):
        left_out = tuple(compress(hand, folds == fold))
        after += pairs_in(left_out, log_with(calibration, left_out))
    both = zip(*map(agreements_of, (before, after)), strict=True)
    gains = [Gain(old, new, _mean_error(hand, old.index)) for old, new in both]
    real = {gain.before.index for gain in gains if gain.is_real and follows_photos(gains)}
    kept = whole if "rqd" in real else Calibration()
    return replace(kept, rubble_bulking=whole.rubble_bulking if "tcr" in real else 1), gains


def follows_photos(gains: Sequence[Gain]) -> bool:
    """Whether the photos tell a person's values better than their own mean does, or match them anyway.

    A calibration seems to gain even on a log of other core, by moving the photos' values towards its mean.
    """
    beats_mean = any(gain.after.error <= gain.mean_error - LEAST_GAIN for gain in gains)
    return beats_mean or all(min(gain.before.error, gain.after.error) <= LEAST_ERROR for gain in gains)


def _mean_error(hand: Sequence[Interval], index: str) -> float:
    values = np.array([getattr(interval, index) for interval in hand], float)
    return float(np.nanmean(abs(values - np.nanmean(values))))


def _usable(pairs: Sequence[Pair]) -> list[Pair]:
    """With the person's RQD and TCR alone, each only if enough intervals have it."""
    counts = {index: sum(bool(pair.values(index)) for pair in pairs) for index in INDICES}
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
    hand: Sequence[Interval], verdicts: Verdicts, log_with: Callable[[Calibration], CoreLog]
) -> Iterator[Trial]:
    """With the RQD of each box nearby too: habits that a few intervals cannot tell apart may differ there."""
    for least in FAINT_BREAKS_FROM:
        log = log_with(Calibration(faint_break_from=least))
        boxes = (Interval(photo.hole, photo.from_m, photo.to_m, ()) for photo in log.photos)
        yield from trials(log, [*hand, *boxes], verdicts, least)


def _bulkings(hand: Sequence[Interval], log_with: Callable[[Calibration], CoreLog]) -> Iterator[Trial]:
    for bulking, prior in BULKINGS.items():
        pairs = pairs_in(hand, log_with(habit := Calibration(rubble_bulking=bulking)))
        tcrs = np.array([pair.photo and pair.photo.tcr for pair in pairs], float)
        yield Trial(habit, prior, np.nan_to_num(tcrs), np.zeros(len(tcrs)))


def _best(tried: Iterable[Trial], wanted: Sequence[float | None], folds: Folds) -> list[Calibration]:
    """Without each fold in turn, and then with all of them.

    Each habit is weighed by how likely it is, given the intervals. The very likeliest often fits by luck, so
    the one is taken whose numbers are nearest to the weighed mean.
    """
    if all(value is None for value in wanted):
        return [Calibration()] * (FOLDS + 1)
    habits, *arrays = zip(*tried, strict=True)
    (priors, values, wrong), count = map(np.array, arrays), len(wanted)
    errors, best = abs(values[:, :count] - np.array(wanted, float)), []
    for fold in range(FOLDS + 1):
        used = np.flatnonzero((folds != fold) & ~np.isnan(errors[0]))
        costs = len(used) * np.log(LEAST_ERROR + errors[:, used].sum(axis=1) / max(1, len(used)))
        costs += WRONG_VERDICT * wrong[:, used].sum(axis=1) - np.log(priors)
        mean = np.average(values, axis=0, weights=np.exp(costs.min() - costs))
        best.append(habits[(abs(values - mean).mean(axis=1) + UNLIKELY_POINTS * costs).argmin()])
    return best


# Every habit that a calibration can stand for, and how well each explains a person's intervals.
# The pipeline is too slow to run for thousands of habits, so their RQDs are summed here in arrays, to choose
# among them, with lost core left where it lies. The figures that are reported come from the pipeline.

Values = NDArray[np.float64]
# What a reviewer made of each contact, by its photo and its place there.
Verdicts = Mapping[tuple[str, Point], Origin]


def _chances[Value](weights: dict[Value, float]) -> dict[Value, float]:
    return {value: weight / sum(weights.values()) for value, weight in weights.items()}


# The chance of each number before any interval is seen. The default comes first.
FAINT_BREAKS_FROM = _chances({0.5: 6, 0.2: 2, 0.8: 1})
BULKINGS = _chances({1: 10, **dict.fromkeys((1.1, 1.2, 1.3, 1.45, 1.6), 1)})
UNSEEN_PER_M = _chances({0: 9, **dict.fromkeys((1, 2, 3, 4.5, 6, 8, 11, 15), 1)})
# Some loggers join only what was cut to fit the box, or not even that.
JOINS_NONE, BOX_NATURAL_BELOW = 0.3, _chances({0: 4, 1: 1})
# The others go by a break's width, angle and walls, or by one of the first two.
WEIGHTS = _chances({(1, 1, 1): 2, (1, 0, 0): 2, (0, 1, 0): 1})
END_ODDS = _chances({0: 2, 4: 2, -4: 1})
MECHANICAL_ABOVE = (*(step / 20 for step in range(19, 0, -1)), 0.02, 0)


class Trial(NamedTuple):
    """A habit and its prior chance. For each interval, its index and the verdicts that it gets wrong."""

    habit: Calibration
    prior: float
    values: Values
    wrong: Values


def trials(
    log: CoreLog, intervals: Sequence[Interval], verdicts: Verdicts, faint_break_from: float
) -> Iterator[Trial]:
    """The RQDs of every habit that counts those faint breaks. `log` has no other habit."""
    core = _SolidCore(log, intervals, verdicts)
    for joining, prior in _joinings():
        chances = 1 / (1 + np.exp(-(core.clues @ weights_of(joining)).clip(-10, 10)))
        kept, joined = chances >= joining.box_natural_below, chances > joining.mechanical_above
        mechanical = np.where(core.is_open, np.where(core.is_box, kept, joined), core.is_mechanical)
        sticks = np.cumsum(~(mechanical & core.can_join))
        sticks_mm = np.bincount(sticks, core.lengths_mm)[sticks].astype(float)
        wrong = core.by_interval(core.has_verdict & (mechanical != core.verdict), core.starts)
        for unseen, chance in UNSEEN_PER_M.items():
            habit = replace(joining, faint_break_from=faint_break_from, unseen_per_m=unseen)
            rqds = core.by_interval(sound_part(sticks_mm, habit), core.points)
            yield Trial(habit, prior * chance * FAINT_BREAKS_FROM[faint_break_from], rqds, wrong)


def _joinings() -> Iterator[tuple[Calibration, float]]:
    for below, chance in BOX_NATURAL_BELOW.items():
        yield Calibration(box_natural_below=below), JOINS_NONE * chance
    for weights, end_odds, above in product(WEIGHTS, END_ODDS, MECHANICAL_ABOVE):
        prior = (1 - JOINS_NONE) * WEIGHTS[weights] * END_ODDS[end_odds] / len(MECHANICAL_ABOVE)
        yield Calibration(above, 0, *weights, end_odds), prior


class _SolidCore:
    """The solid pieces in the intervals' holes, each with the contact at its top."""

    def __init__(self, log: CoreLog, intervals: Sequence[Interval], verdicts: Verdicts) -> None:
        pieces = [piece for piece in log.pieces if piece.kind == "solid" and piece.from_m is not None]
        contacts = [piece.contact or Contact("", "", 0, None, (0, 0), None, 0) for piece in pieces]
        said = [verdicts.get((contact.photo, contact.at_px)) for contact in contacts]
        self.lengths_mm = np.array([piece.length_mm * piece.span.sound for piece in pieces])
        self.can_join = np.array([False, *(_meet(above, below) for above, below in pairwise(pieces))])[
            : len(pieces)
        ]
        self.clues = np.array([contact.clues for contact in contacts]).reshape(-1, len(Clues._fields))
        self.is_open = np.array([is_open(contact.origin, contact.origin_from) for contact in contacts], bool)
        self.is_box = np.array([contact.origin_from == "box" for contact in contacts], bool)
        self.is_mechanical = np.array([contact.origin == "mechanical" for contact in contacts], bool)
        self.has_verdict = np.array([origin is not None for origin in said], bool)
        self.verdict = np.array([origin == "mechanical" for origin in said], bool)
        shares = np.array(list(_shares(pieces, intervals))).reshape(-1, 4).T
        self._pieces, self._intervals = shares[:2].astype(int)
        self.points, self.starts, self._count = shares[2], shares[3], len(intervals)

    def by_interval(self, parts: Values | NDArray[np.bool_], worth: Values) -> Values:
        return np.bincount(self._intervals, worth * parts[self._pieces], self._count).astype(float)


def _meet(above: Piece, below: Piece) -> bool:
    return above.span.sound and below.span.sound and (below.from_m or 0) - (above.to_m or 0) <= ROUNDING_M


def _shares(pieces: Sequence[Piece], intervals: Sequence[Interval]) -> Iterator[tuple[int, int, float, bool]]:
    """Each piece in each interval, the points of RQD that it is worth there, and whether it starts there."""
    placed = sorted((hole_key(p.hole), p.from_m or 0, p.to_m or 0, number) for number, p in enumerate(pieces))
    for index, interval in enumerate(intervals):
        hole, from_m, to_m = hole_key(interval.hole), interval.from_m or 0, interval.to_m or 0
        first = bisect_right(placed, (hole, from_m), key=lambda each: (each[0], each[2]))
        for _, top_m, base_m, number in placed[first : bisect_left(placed, (hole, to_m))]:
            yield (
                number,
                index,
                100 * overlap([(top_m, base_m)], from_m, to_m) / (to_m - from_m),
                top_m >= from_m,
            )


# What a reviewer's origins tell of a site's habits.


def reviewed_in(log: CoreLog) -> tuple[list[Interval], Verdicts]:
    """In a tray that was accepted, or in which an origin was set, every contact is as the reviewer wants."""
    photos = {contact.photo for contact in log.fractures if contact.origin_from == "review"}
    photos |= {photo.name for photo in log.photos if photo.accepted}
    intervals = [
        Interval(interval.hole, interval.from_m, interval.to_m, (), rqd=interval.rqd)
        for interval in log.intervals
        if interval.from_m is not None and interval.photos and photos.issuperset(interval.photos)
    ]
    return intervals, {(c.photo, c.at_px): c.origin for c in log.fractures if c.origin and c.photo in photos}


def without_verdicts(corrections: Mapping[str, Correction]) -> dict[str, Correction]:
    """The trays as they were corrected, with their origins left to the log."""
    return {digest: _bare(correction) for digest, correction in corrections.items()}


def _bare(correction: Correction) -> Correction:
    if tray := correction.tray:
        rows = (replace(row, spans=tuple(replace(s, origin=None) for s in row.spans)) for row in tray.rows)
        tray = replace(tray, rows=tuple(rows))
    return replace(correction, accepted_by=None, mechanical_from=None, tray=tray)
