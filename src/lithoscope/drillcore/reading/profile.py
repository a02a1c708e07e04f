"""From a network's profile along a strip to pieces, zones and breaks.

A profile has a column for every `STEP_PX` of the strip: a logit for each of `CLASSES`, then one for the end
of a solid piece.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.drillcore.records.tray import KINDS, Break, Span
from lithoscope.inference.session import Floats, sigmoid

CLASSES = (*KINDS, "outside")
SOLID, RUBBLE, BLOCK, EMPTY, OUTSIDE = range(5)
STEP_PX = 2
DIAMETER = CORE_PX // STEP_PX  # in columns, as are the lengths below

# A narrower gap between solid pieces is part of their break.
WIDEST_BREAK = DIAMETER // 4
THINNEST_PIECE = DIAMETER // 5
SNAP = DIAMETER // 3
# The summed log-odds that a zone needs to stand against its neighbours.
ZONE_EVIDENCE = 3.0
# Solid core stops only where a piece is seen to end, so an edge with no such sign needs more.
UNSEEN_END_COST = 12.0
BREAK_THRESHOLD = 0.4
LEAST_DOUBT = 0.15

Zone = tuple[float, float, int]  # first column, last column, class


@dataclass(frozen=True)
class Profile:
    """Chances, column by column, of each class and of a piece's end."""

    classes: Floats
    ends: Floats

    @classmethod
    def from_logits(cls, logits: Floats) -> "Profile":
        odds = np.exp(logits[:-1] - logits[:-1].max(axis=0))
        return cls(odds / odds.sum(axis=0), sigmoid(logits[-1]))

    def channel(self, first: int, last: int) -> tuple[int, int]:
        """The channel's inner ends, sought within a diameter of columns `first` and `last`."""
        inside = np.concatenate([[0], np.cumsum(0.5 - self.classes[OUTSIDE])])
        columns = np.arange(len(inside))
        reach = min(DIAMETER, (last - first) // 3)

        def best(score: Floats, guess: int) -> int:
            offset = np.abs(columns - guess)
            return int(np.where(offset <= reach, score - 0.1 * offset, -np.inf).argmax())

        return best(-inside, first), best(inside, last)

    def between(self, first: int, last: int) -> "Profile":
        """The profile of a channel alone, where what looks like no channel is empty."""
        classes = self.classes[:OUTSIDE, first:last].copy()
        classes[EMPTY] += self.classes[OUTSIDE, first:last]
        return Profile(classes, self.ends[first:last])


def divide(profile: Profile) -> tuple[tuple[Span, ...], tuple[Break, ...], tuple[Break, ...]]:
    """A channel's spans, its breaks, and the doubtful breaks that were not counted."""
    width = len(profile.ends)
    peaks = _peaks(profile.ends)
    spans, breaks, doubts = list[Span](), list[Break](), list[Break]()
    for first, last, kind in _snapped(_zones(profile), peaks):
        edges = [first, last]
        if kind == SOLID:
            for column, confidence in peaks:
                if first + THINNEST_PIECE <= column < last - THINNEST_PIECE:
                    (breaks if confidence >= 0.5 else doubts).append(
                        Break((column + 0.5) / width, confidence)
                    )
                    edges += _gap(profile, column) if confidence >= 0.5 else []
        edges.sort()
        for top, base in zip(edges[::2], edges[1::2], strict=True):
            sureness = float(profile.classes[kind, int(top) : int(base) + 1].mean())
            spans.append(Span(top / width, base / width, KINDS[kind], round(sureness, 3)))
    return tuple(spans), tuple(breaks), tuple(doubts)


def _peaks(chances: Floats) -> list[tuple[int, float]]:
    """Columns where an end is likelier than anywhere near, with confidence 0.5 at the threshold."""
    ranked = chances.astype(np.float64) + 1e-9 * np.arange(len(chances))  # no two alike
    confidences = np.interp(chances, [0, BREAK_THRESHOLD, 0.9], [0, 0.5, 1])
    columns = np.flatnonzero((ranked == _highest_near(ranked)) & (confidences >= LEAST_DOUBT))
    return [(int(column), round(float(confidences[column]), 3)) for column in columns]


def _gap(profile: Profile, column: int) -> list[float]:
    reach = WIDEST_BREAK // 2
    width = min(float(profile.classes[EMPTY, column - reach : column + reach + 1].sum()), WIDEST_BREAK)
    return [column + 0.5 - width / 2, column + 0.5 + width / 2]


def _snapped(zones: list[Zone], peaks: list[tuple[int, float]]) -> list[Zone]:
    """Move each edge of solid core to the piece's end that lies beside it, which is the sharper sign."""
    ends = [column + 0.5 for column, confidence in peaks if confidence >= 0.5]
    edges = [0.0]
    for (first, edge, kind), (_, last, next_kind) in pairwise(zones):
        reach = min(SNAP, (edge - first) / 2.5, (last - edge) / 2.5) if SOLID in (kind, next_kind) else 0
        near = [end for end in ends if abs(end - edge) < reach]
        edges.append(min(near, key=lambda end: abs(end - edge), default=edge))
    return [(*pair, zone[2]) for pair, zone in zip(pairwise([*edges, zones[-1][1]]), zones, strict=True)]


def _zones(profile: Profile) -> list[Zone]:
    """Runs of one kind. The weakest is given to a neighbour until every run is well supported."""
    support = np.pad(np.cumsum(np.log(profile.classes.clip(1e-3)), axis=1), ((0, 0), (1, 0)))
    unseen = -UNSEEN_END_COST * np.log((_highest_near(profile.ends) / BREAK_THRESHOLD).clip(0.02, 1))
    kinds = profile.classes.argmax(axis=0)

    def edge_cost(column: int, kind: int) -> float:
        """What it costs for a run of `kind` to meet the run at `column`."""
        meets = 0 <= column < len(kinds) and (kind == SOLID) != (kinds[column] == SOLID)
        return float(unseen[column]) if meets else 0.0

    def worth(first: int, last: int, kind: int) -> float:
        return support[kind, last] - support[kind, first] - edge_cost(first - 1, kind) - edge_cost(last, kind)

    while True:
        edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kinds)]
        runs: list[Zone] = []
        contests = []
        for first, last in pairwise(edges):
            kind = int(kinds[first])
            runs.append((first, last, kind))
            rivals = [int(kinds[column]) for column in (first - 1, last) if 0 <= column < len(kinds)]
            is_break = rivals == [SOLID, SOLID] and kind == EMPTY and last - first <= WIDEST_BREAK
            # Core that lies in a bare channel shows an end; a stain on the channel's floor shows none.
            is_stain = set(rivals) == {EMPTY} and kind == SOLID and unseen[first:last].min() > 0
            for rival in rivals:
                lead = 0 if is_break else worth(first, last, kind) - worth(first, last, rival)
                # A stain goes last, as the bare channel beside it may itself be a mistake.
                contests.append((min(lead, 0.99 * ZONE_EVIDENCE) if is_stain else lead, first, last, rival))
        if not contests or (weakest := min(contests))[0] >= ZONE_EVIDENCE:
            return runs
        kinds[weakest[1] : weakest[2]] = weakest[3]


def _highest_near(values: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(cv2.dilate(values[None], np.ones((1, 2 * WIDEST_BREAK + 1), np.uint8))[0])
