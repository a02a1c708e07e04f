"""Every habit that a calibration can stand for, and how well each explains a person's intervals.

The pipeline is too slow to run for thousands of habits, so their RQDs are summed here in arrays, to choose
among them, with lost core left where it lies. The figures that are reported come from the pipeline.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.measuring.chance import weights_of
from lithoscope.drillcore.measuring.contacts import is_open
from lithoscope.drillcore.records.calibration import SOUND_MM, Calibration
from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Clues, Contact, CoreLog, Interval, Piece
from lithoscope.drillcore.records.tray import Origin, Point

Values = NDArray[np.float64]
# What a reviewer made of each contact, by its photo and its place there.
Verdicts = Mapping[tuple[str, Point], Origin]

# The default comes first in each.
FAINT_BREAKS_FROM = (0.5, 0.2, 0.35, 0.65, 0.8)
BULKINGS = (1, 1.1, 1.2, 1.3, 1.45, 1.6)
SOUND_FROM_MM = (SOUND_MM, 120, 150, 190, 240)
MECHANICAL_ABOVE = (*(step / 20 for step in range(20, 0, -1)), 0.02, 0)
BOX_NATURAL_BELOW = (0, 0.8, 1)
WEIGHTS, END_ODDS = (1, 0), (0, -4, 4)


def rarity(habit: Calibration) -> float:
    """The evidence, as log-odds, that it takes to prefer a habit to the default."""
    moves = (
        1 - habit.mechanical_above,
        habit.box_natural_below,
        2 * abs(habit.faint_break_from - Calibration.faint_break_from),
        2 * math.log(habit.sound_from_mm / SOUND_MM),
        2 * (habit.rubble_bulking - 1),
    )
    weights = weights_of(habit)
    unusual = sum(own != usual for own, usual in zip(weights, weights_of(Calibration()), strict=True))
    return sum(1 + move for move in moves if move) + 0.7 * unusual


def trials(
    log: CoreLog, intervals: Sequence[Interval], verdicts: Verdicts, faint_break_from: float
) -> Iterator[tuple[Calibration, Values, Values]]:
    """Each habit with each interval's RQD, and the verdicts in it that it gets wrong. `log` has no habits."""
    core = _SolidCore(log, intervals, verdicts)
    for weights in product(WEIGHTS, WEIGHTS, WEIGHTS, END_ODDS):
        odds = core.clues @ Clues(*weights, other=1)
        chances = 1 / (1 + np.exp(-odds.clip(-10, 10)))
        for above, below in product(MECHANICAL_ABOVE, BOX_NATURAL_BELOW):
            mechanical = np.where(core.is_box, chances >= below, chances > above)
            mechanical = np.where(core.is_open, mechanical, core.is_mechanical)
            sticks = np.cumsum(~(mechanical & core.can_join))
            sticks_mm = np.bincount(sticks, core.lengths_mm)[sticks].round(1)
            wrong = core.by_interval(core.has_verdict & (mechanical != core.verdict), core.starts)
            for least_mm in SOUND_FROM_MM:
                habit = Calibration(above, below, *weights, faint_break_from, 1, least_mm)
                yield habit, core.by_interval(sticks_mm >= least_mm, core.points), wrong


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

    def by_interval(self, chosen: NDArray[np.bool_], worth: Values) -> Values:
        return np.bincount(self._intervals, worth * chosen[self._pieces], self._count).astype(float)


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
                100 * (min(to_m, base_m) - max(from_m, top_m)) / (to_m - from_m),
                top_m >= from_m,
            )
