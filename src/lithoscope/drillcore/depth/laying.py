"""The step that lays core down between ties: rubble shrinks, solid core barely does, and the rest is lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from lithoscope.drillcore.depth.alignment import NEAR_EDGE_M
from lithoscope.drillcore.measuring.lengths import split, total_m
from lithoscope.drillcore.placing.fit import MOST_BULKING, least_m
from lithoscope.drillcore.records.column import Column, Shortfall
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.footing import Tie
from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.options import LogOptions, LossAt
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.errors import Problem

HAIR_M = 1e-9
LOST = Piece("", "", 0, "loss", None, None, 0, (0, 0), (0, 0))


def lay(column: Column, options: LogOptions) -> Column:
    """The column with its lost core as pieces too, so that they fill its depths from the top down."""
    if not column.has_depths:
        rock_m = (piece.length_mm / 1000 * (piece.kind in ROCK) for piece in column.pieces)
        depths = pairwise(accumulate(rock_m, initial=0.0))
        return replace(
            column, pieces=tuple(_at(p, *ends) for p, ends in zip(column.pieces, depths, strict=True))
        )
    stretches = [
        Stretch(top, base, column, options.calibration.rubble_bulking) for top, base in pairwise(column.ties)
    ]
    problems = [*column.problems, *reserve_known_losses(stretches, column, options)]
    pieces, shortfalls, untied = list[Piece](), list[Shortfall](), list[Piece]()
    first = stretches[0]
    for stretch, following in pairwise([*stretches, stretches[-1]]):
        lengths_m = _drilled_lengths(stretch)
        problems += _lack_of_room(stretch, lengths_m, options)
        laid = list(_laid(stretch, lengths_m, losses_in(stretch, lengths_m, options.loss_at)))
        pieces += laid
        untied += (piece for piece in laid if piece.kind == "loss")
        # Lost core may lie on either side of a tie that is a guess.
        if not stretch.base.is_guess or stretch is stretches[-1]:
            zones, known = (
                tuple((p.from_m or 0, p.to_m or 0) for p in untied if p.assumed == is_assumed)
                for is_assumed in (True, False)
            )
            open_m = NEAR_EDGE_M * (first.top.is_guess or stretch.base.is_guess)
            if zones or open_m:
                shortfalls.append(Shortfall(first.untied_m[0], stretch.untied_m[1], zones, known, open_m))
            untied, first = [], following
    return replace(column, pieces=tuple(pieces), shortfalls=tuple(shortfalls), problems=tuple(problems))


def _drilled_lengths(stretch: Stretch) -> list[float]:
    """The depth that each piece takes up. Rubble gives way first, but only so far; then all rock shrinks."""
    solid_m, rubble_m, placed_m = (total_m(stretch.pieces, kind) for kind in ("solid", "rubble", "loss"))
    fitting_m = min(placed_m, max(0, stretch.room_m - least_m(solid_m, rubble_m)))
    room_m = max(0, stretch.room_m - max(fitting_m, stretch.least_placed_m))
    packed_m = max(rubble_m / MOST_BULKING, min(rubble_m / stretch.bulking, room_m - solid_m))
    squeeze = min(1, room_m / (solid_m + packed_m or 1))
    factors = {
        "solid": squeeze,
        "rubble": squeeze * packed_m / (rubble_m or 1),
        "loss": fitting_m / (placed_m or 1),
    }
    lengths_m = [piece.length_mm / 1000 * factors.get(piece.kind, 0) for piece in stretch.pieces]
    lacking_m = max(0, stretch.room_m - sum(lengths_m))
    takers = [
        index for index, piece in enumerate(stretch.pieces) if piece.kind == "loss" and not piece.length_mm
    ]
    for index in takers:
        lengths_m[index] = lacking_m / len(takers)
    return lengths_m


def _lack_of_room(stretch: Stretch, lengths_m: Sequence[float], options: LogOptions) -> Iterator[Problem]:
    rock = [piece for piece in stretch.pieces if piece.kind in ROCK]
    if least_m(total_m(rock, "solid"), total_m(rock, "rubble")) > stretch.room_m + ROUNDING_M and rock:
        depths = options.show(stretch.top.depth_m, stretch.base.depth_m)
        cause = f"{options.show(total_m(rock, *ROCK))} of rock is too much for {depths}."
        yield Problem(
            rock[0].photo, f"{cause} Even its solid core was shrunk to fit. Check the depths and the scale."
        )
    for piece, length_m in zip(stretch.pieces, lengths_m, strict=True):
        if piece.kind == "loss" and length_m < piece.length_mm / 1000 - ROUNDING_M:
            placed, room = options.show(piece.length_mm / 1000), options.show(length_m)
            yield Problem(
                piece.photo, f"{placed} of loss was placed, but the solid core leaves room for {room}."
            )


def _laid(stretch: Stretch, lengths_m: Sequence[float], losses: Iterable[Loss]) -> Iterator[Piece]:
    """The pieces and the losses one after another."""
    waiting, depth_m, core_m = sorted(losses, reverse=True), stretch.top.depth_m, 0.0

    def next_down(piece: Piece, length_m: float) -> Piece:
        nonlocal depth_m
        return _at(piece, depth_m, depth_m := min(stretch.base.depth_m, depth_m + length_m))

    def lost(loss: Loss) -> Piece:
        return next_down(replace(LOST, length_mm=1000 * loss.length_m, assumed=loss.assumed), loss.length_m)

    for piece, length_m in zip(stretch.pieces, lengths_m, strict=True):
        while waiting and (above_m := waiting[-1].below_m - core_m) < length_m - HAIR_M:
            if above_m > HAIR_M:
                upper, piece = split(piece, above_m / length_m)
                yield next_down(upper, above_m)
                length_m, core_m = length_m - above_m, core_m + above_m
            yield lost(waiting.pop())
        yield next_down(piece, length_m)
        core_m += length_m
    yield from map(lost, reversed(waiting))


def _at(piece: Piece, from_m: float, to_m: float) -> Piece:
    return replace(piece, from_m=round(from_m, 9), to_m=round(to_m, 9))


# The core between two ties, and the room that its runs' known loss takes from it.


@dataclass
class Stretch:
    """A run's known loss is in `known_m`, or in `least_placed_m` if the user has placed it."""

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

    def spare_m(self, from_m: float, to_m: float, squeezed: bool) -> float:
        """How much core it can have lost between two depths."""
        solid_m, rubble_m = (total_m(self.pieces, kind) for kind in ROCK)
        rock_m = least_m(solid_m, rubble_m) if squeezed else solid_m + rubble_m / self.bulking
        overlap_m = min(to_m, self.base.depth_m) - max(from_m, self.top.depth_m)
        return min(overlap_m, self.room_m - self.least_placed_m - rock_m)

    def reserve(self, run: Run, loss_m: float) -> None:
        placed = (at for at, piece in enumerate(self.pieces) if piece.kind == "loss")
        if run.loss_from_m is None and any(self._may_lie_in(at, run) for at in placed):
            self.least_placed_m += loss_m
        else:
            self.known_m[run] = loss_m

    def _may_lie_in(self, at: int, run: Run) -> bool:
        """Whether the rock above and below a piece lets it reach into a run."""
        above_m, below_m = (
            least_m(*(total_m(side, kind) for kind in ROCK)) for side in (self.pieces[:at], self.pieces[at:])
        )
        return self.top.depth_m + above_m < run.to_m and self.base.depth_m - below_m > run.from_m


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
        # What cannot have been lost beyond the photos.
        needed_m = run.loss_m - max(0, column.top_m - from_m) - max(0, to_m - column.base_m)
        shares_m = [0.0] * len(within)
        for squeezed, wanted_m in ((False, run.loss_m), (True, needed_m)):
            for at in range(len(within))[:: -1 if options.loss_at == "base" else 1]:
                spare_m = within[at].spare_m(from_m, to_m, squeezed) - shares_m[at]
                shares_m[at] += max(0, min(spare_m, wanted_m - sum(shares_m)))
        for stretch, share_m in zip(within, shares_m, strict=True):
            stretch.reserve(run, share_m)
        if sum(shares_m) < needed_m - ROUNDING_M:
            yield Problem(
                column.pieces[min(within[0].top.at, len(column.pieces) - 1)].photo,
                f"The run {options.show(run.from_m, run.to_m)} is said to have lost "
                f"{options.show(run.loss_m)}, but its solid core leaves room for "
                f"{options.show(sum(shares_m))}, and that was used.",
            )


# In which runs of a stretch its core was lost, and between which pieces.

# The share of a gap's length that must be lacking. It is under 1, as rubble measures long.
UNCORED = 0.9


class Loss(NamedTuple):
    """Lost core that lies below this much of its stretch's core."""

    below_m: float
    length_m: float
    assumed: bool


class _Part(NamedTuple):
    """A stretch's share of a run, or of a gap in the table. Known loss may start `known_below_m` down."""

    middle_m: float
    free_m: float
    known_m: float
    known_below_m: float | None
    is_run: bool


def losses_in(stretch: Stretch, lengths_m: Sequence[float], loss_at: LossAt) -> Iterator[Loss]:
    """`lengths_m` has the depth that each piece takes up."""
    parts, partings, first = list(_parts(stretch)), _Partings(stretch, lengths_m), 0.0
    lacking_m = max(0, stretch.room_m - sum(lengths_m))
    for part, assumed_m in zip(parts, _shared(lacking_m, parts, *stretch.untied_m), strict=True):
        last = first + part.free_m - assumed_m
        usual = last if loss_at == "base" else first
        if part.known_m > 1e-9:
            wanted = usual if part.known_below_m is None else min(last, first + part.known_below_m)
            yield Loss(partings.for_known(wanted, first, last), part.known_m, False)
        if assumed_m > 1e-9:
            yield Loss(partings.for_assumed(usual, first, last), assumed_m, True)
        first = last


def _parts(stretch: Stretch) -> Iterator[_Part]:
    top_m, base_m = stretch.top.depth_m, stretch.base.depth_m
    runs = runs_between(stretch.column.runs, top_m, base_m)
    ends_m = {end_m for run in runs for end_m in (run.from_m, run.to_m) if top_m < end_m < base_m}
    for from_m, to_m in pairwise([top_m, *sorted(ends_m), base_m]):
        known_m, below_m = 0.0, None
        for run in (own := runs_between(runs, from_m, to_m)[:1]):
            known_m = stretch.known_m.get(run, 0)
            below_m = None if run.loss_from_m is None else max(0, run.loss_from_m - from_m)
        yield _Part((from_m + to_m) / 2, max(0, to_m - from_m - known_m), known_m, below_m, bool(own))


def _shared(lacking_m: float, parts: Sequence[_Part], top_m: float, base_m: float) -> list[float]:
    """A gap between the runs is taken to be uncored if the core has room without it."""
    gaps_m = [0 if part.is_run else part.free_m for part in parts]
    if not 0 < UNCORED * sum(gaps_m) <= lacking_m:
        return _by_length(lacking_m, parts, top_m, base_m)
    filled = min(1, lacking_m / sum(gaps_m))
    runs = [part._replace(free_m=part.free_m * part.is_run) for part in parts]
    rest_m = _by_length(lacking_m - filled * sum(gaps_m), runs, top_m, base_m)
    return [filled * gap_m + share_m for gap_m, share_m in zip(gaps_m, rest_m, strict=True)]


def _by_length(lacking_m: float, parts: Sequence[_Part], top_m: float, base_m: float) -> list[float]:
    """Among the parts between the markers; of those, the ones with no known loss if they can."""
    every = [part.free_m for part in parts]
    between = [part.free_m * (top_m < part.middle_m < base_m) for part in parts]
    unknown = [free_m * (not part.known_m) for free_m, part in zip(between, parts, strict=True)]
    weights = next((each for each in (unknown, between) if sum(each) > lacking_m), every)
    whole = sum(weights) or 1
    return [lacking_m * weight / whole for weight in weights]


class _Partings:
    """Where a stretch's core can part, as lengths of core from its top: between pieces, and in rubble."""

    def __init__(self, stretch: Stretch, lengths_m: Sequence[float]) -> None:
        self._pieces, self._tops = stretch.pieces, list(accumulate(lengths_m, initial=0.0))
        self._unjoined = list(self._unjoined_in(stretch))

    def for_known(self, wanted: float, first: float, last: float) -> float:
        """A loss stays in its run, even if a piece has to be cut for it."""
        return self._nearest(wanted, self._tops, first, last, wanted)

    def for_assumed(self, wanted: float, first: float, last: float) -> float:
        """Between pieces that are not joined, if there are any, and never inside a solid one."""
        anywhere = min(self._tops, key=lambda top: abs(top - wanted))
        in_its_run = self._nearest(wanted, self._tops, first, last, anywhere)
        return self._nearest(wanted, self._unjoined, first, last, in_its_run)

    def _unjoined_in(self, stretch: Stretch) -> Iterator[float]:
        """A marker parts the core whatever its contact. A box's end does not."""
        pieces = stretch.column.pieces
        following = (pieces[at] for at in range(stretch.base.at, len(pieces)) if pieces[at].kind in ROCK)
        for top, piece in zip(self._tops, [*self._pieces, next(following, None)], strict=True):
            is_joined = piece and piece.contact and piece.contact.origin == "mechanical"
            if not piece or (piece.kind in ROCK and not is_joined):
                yield top
        ends = (0, stretch.top), (self._tops[-1], stretch.base)
        yield from (top for top, tie in ends if tie.source != "photo")

    def _nearest(
        self, wanted: float, places: Iterable[float], first: float, last: float, other: float
    ) -> float:
        at = bisect_right(self._tops, wanted) - 1
        is_inside = 0 <= at < len(self._pieces) and self._tops[at] + 1e-6 < wanted < self._tops[at + 1] - 1e-6
        if is_inside and self._pieces[at].kind == "rubble":
            return wanted
        within = (place for place in places if first - 1e-6 <= place <= last + 1e-6)
        return min(within, key=lambda place: abs(place - wanted), default=other)
