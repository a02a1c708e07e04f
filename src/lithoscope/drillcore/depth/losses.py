"""How much core was lost between two ties, in which runs, and between which pieces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from lithoscope.drillcore.depth.bulking import least_m
from lithoscope.drillcore.measuring.pieces import total_m
from lithoscope.drillcore.records.column import Column, Tie
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.options import LogOptions, LossAt
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.errors import Problem


class Loss(NamedTuple):
    """Lost core that lies below this much of its stretch's core."""

    below_m: float
    length_m: float
    assumed: bool


@dataclass
class Stretch:
    """The core between two ties. Runs' known loss is in `known_m`, unless the user has placed it."""

    top: Tie
    base: Tie
    column: Column
    bulking: float
    known_m: dict[Run, float] = field(default_factory=dict)
    least_placed_m: float = 0

    @property
    def pieces(self) -> Sequence[Piece]:
        return self.column.pieces[self.top.at : self.base.at]

    @property
    def room_m(self) -> float:
        return self.base.depth_m - self.top.depth_m - sum(self.known_m.values())

    @property
    def untied_m(self) -> tuple[float, float]:
        """The depths between its two markers."""
        return max(self.top.depth_m, self.top.given_m), min(self.base.depth_m, self.base.given_m)

    def spare_m(self, squeezed: bool) -> float:
        solid_m, rubble_m = (total_m(self.pieces, kind) for kind in ROCK)
        rock_m = least_m(solid_m, rubble_m) if squeezed else solid_m + rubble_m / self.bulking
        return max(0, self.room_m - self.least_placed_m - rock_m)


def reserve_known_losses(
    stretches: Sequence[Stretch], column: Column, options: LogOptions
) -> Iterator[Problem]:
    """Make room for each run's known loss: first where core is lacking anyway, then by squeezing."""
    for run in (run for run in column.runs if run.loss_m):
        from_m, to_m = run.from_m, run.to_m
        if run.loss_from_m is not None:
            from_m, to_m = run.loss_from_m, run.loss_from_m + run.loss_m
        first = bisect_right(stretches, from_m, key=lambda stretch: stretch.base.depth_m)
        within = stretches[first : bisect_left(stretches, to_m, key=lambda stretch: stretch.top.depth_m)]
        seen_m = run.loss_m - max(0, column.top_m - from_m) - max(0, to_m - column.base_m)
        shares_m = [0.0] * len(within)
        for squeezed, wanted_m in ((False, run.loss_m), (True, seen_m)):
            for index, stretch in list(enumerate(within))[:: -1 if options.loss_at == "base" else 1]:
                overlap_m = min(to_m, stretch.base.depth_m) - max(from_m, stretch.top.depth_m)
                most_m = min(overlap_m, stretch.spare_m(squeezed))
                shares_m[index] += max(0, min(most_m - shares_m[index], wanted_m - sum(shares_m)))
        for stretch, share_m in zip(within, shares_m, strict=True):
            if run.loss_from_m is None and any(piece.kind == "loss" for piece in stretch.pieces):
                stretch.least_placed_m += share_m
            else:
                stretch.known_m[run] = share_m
        if sum(shares_m) < seen_m - ROUNDING_M:
            yield Problem(
                column.pieces[min(within[0].top.at, len(column.pieces) - 1)].photo,
                f"The run {options.show(run.from_m, run.to_m)} is said to have lost "
                f"{options.show(run.loss_m)}, but its solid core leaves room for "
                f"{options.show(sum(shares_m))}, and that was used.",
            )


def losses_in(stretch: Stretch, lengths_m: Sequence[float], loss_at: LossAt) -> list[Loss]:
    """What no marker puts in one run is shared among the runs by their lengths."""
    parts = list(_parts(stretch))
    known = [stretch.known_m.get(run, 0) if run else 0 for _, _, run in parts]
    free = [
        max(0, base_m - top_m - known_m) for (top_m, base_m, _), known_m in zip(parts, known, strict=True)
    ]
    lacking_m, (first_m, last_m) = max(0, stretch.room_m - sum(lengths_m)), stretch.untied_m
    between = [m * (first_m < (a + b) / 2 < last_m) for m, (a, b, _) in zip(free, parts, strict=True)]
    unknown = [length_m * (not known_m) for length_m, known_m in zip(between, known, strict=True)]
    weights = next((each for each in (unknown, between) if sum(each) > lacking_m), free)
    losses, first, partings = [], 0.0, _Partings(stretch, lengths_m)
    for (top_m, _, run), known_m, free_m, weight in zip(parts, known, free, weights, strict=True):
        assumed_m = lacking_m * weight / sum(weights) if weight else 0
        last = first + free_m - assumed_m
        usual = last if loss_at == "base" else first
        if run and known_m > 1e-9:
            wanted = usual if run.loss_from_m is None else min(last, first + max(0, run.loss_from_m - top_m))
            losses.append(Loss(partings.for_known(wanted, first, last), known_m, False))
        if assumed_m > 1e-9:
            losses.append(Loss(partings.for_assumed(usual, first, last), assumed_m, True))
        first = last
    return losses


def _parts(stretch: Stretch) -> Iterator[tuple[float, float, Run | None]]:
    """The stretch, cut where runs end."""
    top_m, base_m = stretch.top.depth_m, stretch.base.depth_m
    runs = runs_between(stretch.column.runs, top_m, base_m)
    ends_m = {end_m for run in runs for end_m in (run.from_m, run.to_m) if top_m < end_m < base_m}
    for from_m, to_m in pairwise([top_m, *sorted(ends_m), base_m]):
        yield from_m, to_m, next(iter(runs_between(runs, from_m, to_m)), None)


class _Partings:
    """Where a stretch's core can part, as lengths of core from its top: between pieces, and in rubble."""

    def __init__(self, stretch: Stretch, lengths_m: Sequence[float]) -> None:
        self.pieces, self.tops = stretch.pieces, list(accumulate(lengths_m, initial=0.0))
        rock = [
            (top, piece) for top, piece in zip(self.tops, self.pieces, strict=False) if piece.kind in ROCK
        ]
        following = (stretch.column.pieces[at] for at in range(stretch.base.at, len(stretch.column.pieces)))
        below = next((piece for piece in following if piece.kind in ROCK), None)
        self.unjoined = [
            top
            for top, piece in [*rock, (self.tops[-1], below)]
            if not (piece and piece.contact and piece.contact.origin == "mechanical")
        ]
        ends = zip((0, self.tops[-1]), (stretch.top, stretch.base), strict=True)
        self.unjoined += [top for top, tie in ends if tie.source != "photo"]

    def for_known(self, wanted: float, first: float, last: float) -> float:
        """A loss stays in its run, even if a piece has to be cut for it."""
        return _nearest(wanted, [*self.tops, *self._in_rubble(wanted)], first, last, wanted)

    def for_assumed(self, wanted: float, first: float, last: float) -> float:
        """Between pieces that are not joined, if there are any, and never inside a solid one."""
        anywhere = _nearest(wanted, self.tops, first, last, min(self.tops, key=lambda top: abs(top - wanted)))
        return _nearest(wanted, [*self.unjoined, *self._in_rubble(wanted)], first, last, anywhere)

    def _in_rubble(self, at: float) -> list[float]:
        index = bisect_right(self.tops, at) - 1
        inside = 0 <= index < len(self.pieces) and self.tops[index] + 1e-6 < at < self.tops[index + 1] - 1e-6
        return [at] if inside and self.pieces[index].kind == "rubble" else []


def _nearest(wanted: float, places: Sequence[float], first: float, last: float, otherwise: float) -> float:
    within = (place for place in places if first - 1e-6 <= place <= last + 1e-6)
    return min(within, key=lambda place: abs(place - wanted), default=otherwise)
