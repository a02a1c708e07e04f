"""In which runs of a stretch its core was lost, and between which pieces."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from lithoscope.drillcore.depth.stretches import Stretch
from lithoscope.drillcore.records.drilling import runs_between
from lithoscope.drillcore.records.options import LossAt
from lithoscope.drillcore.records.tray import ROCK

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
