"""Laying core down between anchors: rubble shrinks, solid core barely does, and what is lacking is lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from lithoscope.drillcore.checks.scale_checks import MOST_FILL
from lithoscope.drillcore.depth.anchors import Anchor, Chain
from lithoscope.drillcore.depth.segments import Segment, total_m
from lithoscope.drillcore.indices.soundness import JOINED, Soundness
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run
from lithoscope.drillcore.records.options import LossAt
from lithoscope.drillcore.records.tray import ROCK


class Part(NamedTuple):
    """The depths that the segment at `at` takes, or that lost core takes if `at` is None."""

    from_m: float
    to_m: float
    at: int | None


@dataclass
class Stretch:
    """The core between two anchors. Of the known loss in it, `zones` has depths and the rest has none."""

    top: Anchor
    base: Anchor
    segments: Sequence[Segment]
    zones: list[tuple[float, float]] = field(default_factory=list)
    least_loss_m: float = 0

    @property
    def room_m(self) -> float:
        return self.base.depth_m - self.top.depth_m - sum(to_m - from_m for from_m, to_m in self.zones)

    def spare_m(self, squeezed: bool) -> float:
        rock_m = total_m(self.segments, "solid") / MOST_FILL if squeezed else total_m(self.segments, *ROCK)
        return max(0, self.room_m - self.least_loss_m - rock_m)


def lay_down(
    chain: Chain, anchors: Sequence[Anchor], soundness: Sequence[Soundness], loss_at: LossAt
) -> tuple[list[Part], list[tuple[str, str]]]:
    """Parts that fill the chain's depths from the top down, and the photos in which a loss has no room."""
    stretches = [
        Stretch(top, base, chain.segments[top.index : base.index]) for top, base in pairwise(anchors)
    ]
    faults = [fault for run in chain.runs if run.loss_m for fault in _reserve(run, stretches, chain, loss_at)]
    parts: list[Part] = []
    for stretch in stretches:
        lengths, fault = _lengths(stretch, soundness, loss_at)
        parts += _parts(stretch, lengths)
        faults += fault
    return parts, faults


def _reserve(run: Run, stretches: list[Stretch], chain: Chain, loss_at: LossAt) -> Iterator[tuple[str, str]]:
    """Make room for a run's known loss: first where core is lacking anyway, then by squeezing."""
    from_m, to_m = run.from_m, run.to_m
    if run.loss_from_m is not None:
        from_m, to_m = run.loss_from_m, run.loss_from_m + run.loss_m
    first = bisect_right(stretches, from_m, key=lambda stretch: stretch.base.depth_m)
    within = stretches[first : bisect_left(stretches, to_m, key=lambda stretch: stretch.top.depth_m)]
    unseen_m = max(0, chain.from_m - from_m) + max(0, to_m - chain.to_m)
    shares = [0.0] * len(within)
    order = list(enumerate(within))[:: -1 if loss_at == "base" else 1]
    for squeezed, wanted_m in ((False, run.loss_m), (True, run.loss_m - unseen_m)):
        for index, stretch in order:
            overlap_m = min(to_m, stretch.base.depth_m) - max(from_m, stretch.top.depth_m)
            most_m = min(overlap_m, stretch.spare_m(squeezed))
            shares[index] += max(0, min(most_m - shares[index], wanted_m - sum(shares)))
    for stretch, share_m in zip(within, shares, strict=True):
        if run.loss_from_m is None and any(segment.kind == "loss" for segment in stretch.segments):
            stretch.least_loss_m += share_m
        elif share_m > 0:
            top_m, base_m = max(from_m, stretch.top.depth_m), min(to_m, stretch.base.depth_m)
            stretch.zones.append(
                (base_m - share_m, base_m) if loss_at == "base" else (top_m, top_m + share_m)
            )
    if sum(shares) < run.loss_m - unseen_m - ROUNDING_M:
        photo = chain.segments[min(within[0].top.index, len(chain.segments) - 1)].photo
        yield (
            photo,
            f"The run {run.from_m:.10g}-{run.to_m:.10g} m is said to have lost {run.loss_m:.2f} m, but its "
            f"solid core leaves room for {sum(shares):.2f} m, and that was used.",
        )


def _lengths(
    stretch: Stretch, soundness: Sequence[Soundness], loss_at: LossAt
) -> tuple[list[tuple[int | None, float]], list[tuple[str, str]]]:
    """The drilled length of each segment, and of the loss that no one placed."""
    segments, faults = stretch.segments, []
    solid_m, rubble_m, placed_m = (total_m(segments, kind) for kind in ("solid", "rubble", "loss"))
    fitting_m = min(placed_m, max(0, stretch.room_m - solid_m / MOST_FILL))
    if fitting_m < placed_m - ROUNDING_M:
        photo = next(segment.photo for segment in segments if segment.kind == "loss")
        fault = f"{placed_m:.2f} m of loss was placed, but the solid core leaves room for {fitting_m:.2f} m."
        faults.append((photo, fault))
    room_m = max(0, stretch.room_m - max(fitting_m, stretch.least_loss_m))
    factors = {
        "solid": min(1, room_m / solid_m) if solid_m else 0,
        "rubble": min(1, max(0, room_m - solid_m) / rubble_m) if rubble_m else 0,
        "loss": fitting_m / placed_m if placed_m else 0,
    }
    lengths = [segment.length_mm / 1000 * factors.get(segment.kind, 0) for segment in segments]
    lacking_m = max(0, stretch.room_m - sum(lengths))
    takers = [i for i, segment in enumerate(segments) if segment.kind == "loss" and not segment.length_mm]
    for index in takers:
        lengths[index] = lacking_m / len(takers)
    laid: list[tuple[int | None, float]] = list(enumerate(lengths, stretch.top.index))
    if not takers and lacking_m > 1e-9:
        laid.insert(_assumed_place(stretch, soundness, loss_at), (None, lacking_m))
    return laid, faults


def _assumed_place(stretch: Stretch, soundness: Sequence[Soundness], loss_at: LossAt) -> int:
    """The place nearest the stretch's base, or its top, that is not inside a joined piece."""
    first, last = stretch.top.index, stretch.base.index
    below = next((i for i in range(last, len(soundness)) if soundness[i].contact), None)
    places = [i - first for i in range(first, last) if soundness[i].contact not in (None, *JOINED)]
    first_rock = next((i for i, segment in enumerate(stretch.segments) if segment.kind in ROCK), None)
    if first_rock is None or soundness[first + first_rock].contact not in JOINED:
        places.insert(0, 0)
    if below is None or soundness[below].contact not in JOINED:
        places.append(last - first)
    return (places or [0, last - first])[-1 if loss_at == "base" else 0]


def _parts(stretch: Stretch, lengths: Sequence[tuple[int | None, float]]) -> Iterator[Part]:
    """One after another from the top, stepping over the zones of known loss."""
    depth_m, base_m, zones = stretch.top.depth_m, stretch.base.depth_m, sorted(stretch.zones, reverse=True)
    for index, length_m in lengths:
        while zones and depth_m + length_m > zones[-1][0] + 1e-9:
            zone = zones.pop()
            if zone[0] > depth_m + 1e-9:
                yield Part(depth_m, zone[0], index)
                length_m -= zone[0] - depth_m
            yield Part(*zone, None)
            depth_m = zone[1]
        yield Part(depth_m, depth_m := min(base_m, round(depth_m + length_m, 10)), index)
    yield from (Part(*zone, None) for zone in reversed(zones))
