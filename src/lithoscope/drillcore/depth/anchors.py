"""The points of known depth along consecutive trays: their ends, and their run blocks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

from lithoscope.drillcore.checks.scale_checks import overfills
from lithoscope.drillcore.measured import Measured
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.tray import ROCK

# Depths on a box are rough, so the block of a run that ends this near a box's end may lie in the next box.
NEAR_EDGE_M = 0.35
OVERRULED = "With the depth on a block, the core beside it does not fit, so that depth was not used."


@dataclass(frozen=True)
class Anchor:
    """`depth_m` holds just above the segment at `index`. `photo` is set for a block."""

    index: int
    depth_m: float
    photo: Measured | None = None


class Chain:
    """Consecutive photos of one hole, with no depth missing between them."""

    def __init__(self, photos: Sequence[Measured], runs: Sequence[Run] = ()) -> None:
        self.photos = photos
        self.from_m, self.to_m = photos[0].from_m, photos[-1].to_m
        self.segments = [segment for photo in photos for segment in photo.segments]
        self.runs = runs_between(runs, self.from_m, self.to_m)
        # Where nothing came up, the blocks of two runs stand together as one.
        ends = {depth_m for run in self.runs for depth_m in (run.from_m, run.to_m)}
        self.run_ends = sorted(ends - {run.from_m for run in self.runs if run.lost_whole})
        starts = accumulate((len(photo.segments) for photo in photos), initial=0)
        depths = [*(photo.from_m for photo in photos), self.to_m]
        self.edges = [Anchor(index, depth_m) for index, depth_m in zip(starts, depths, strict=True)]
        self._sums = {
            kind: list(accumulate((s.length_mm if s.kind == kind else 0 for s in self.segments), initial=0.0))
            for kind in ROCK
        }

    def length_m(self, kind: str, top: Anchor, base: Anchor) -> float:
        return (self._sums[kind][base.index] - self._sums[kind][top.index]) / 1000  # type: ignore[index]

    def photo_at(self, depth_m: float) -> Measured:
        return self.photos[bisect_right(self.photos, depth_m, key=lambda photo: photo.from_m) - 1]

    def run_holding(self, top: Anchor, base: Anchor) -> Run | None:
        at = bisect_right(self.runs, top.depth_m + ROUNDING_M, key=lambda run: run.from_m) - 1
        return self.runs[at] if at >= 0 and base.depth_m <= self.runs[at].to_m + ROUNDING_M else None

    def edges_between(self, top: Anchor, base: Anchor) -> range:
        first = bisect_right(self.edges, top.index, key=lambda edge: edge.index)
        return range(first, bisect_left(self.edges, base.index, key=lambda edge: edge.index))

    def ends_between(self, from_m: float, to_m: float) -> list[float]:
        return self.run_ends[bisect_left(self.run_ends, from_m) : bisect_right(self.run_ends, to_m)]


def find_anchors(chain: Chain) -> tuple[list[Anchor], list[tuple[Measured, str]]]:
    """Anchors from top to base, and the photos whose blocks disagree with the runs or with their depths."""
    blocks, faults = [], {}
    for photo, edge in zip(chain.photos, chain.edges, strict=False):
        ties = _tie(photo, chain)
        if ties is None:
            faults[photo] = _mismatch(photo, chain)
        typed = {i: s.span.depth_m for i, s in enumerate(photo.segments) if s.span.depth_m is not None}
        blocks += [Anchor(edge.index + i, at, photo) for i, at in sorted(((ties or {}) | typed).items())]
    # A block outranks the end of a box at the same depth.
    tied = {round(block.depth_m, 2) for block in blocks}
    at_run_ends = (
        edge
        for edge in chain.edges[1:-1]
        if chain.ends_between(edge.depth_m - ROUNDING_M, edge.depth_m + ROUNDING_M)
        and round(edge.depth_m, 2) not in tied
    )
    firm = sorted([*chain.edges[:1], *at_run_ends, *blocks, chain.edges[-1]], key=lambda anchor: anchor.index)
    firm, overruled = _consistent(firm, chain)
    anchors = [anchor for top, base in pairwise(firm) for anchor in _with_edges(top, base, chain)]
    anchors.append(firm[-1])
    faults |= {block.photo: OVERRULED for block in overruled if block.photo}
    known = {anchor.depth_m for anchor in anchors}
    for photo in chain.photos:
        untied = not known.issuperset(chain.ends_between(photo.from_m + ROUNDING_M, photo.to_m - ROUNDING_M))
        if untied:
            faults.setdefault(photo, _mismatch(photo, chain))
    return anchors, list(faults.items())


def blocks_of(photo: Measured) -> list[tuple[int, float]]:
    """Each block's place among the segments, and the rock above it. Blocks side by side are one."""
    blocks: list[tuple[int, float]] = []
    rock_m = 0.0
    for index, segment in enumerate(photo.segments):
        rock_m += segment.length_mm / 1000 if segment.kind in ROCK else 0
        if segment.kind == "block" and not (blocks and blocks[-1][1] == rock_m):
            blocks.append((index, rock_m))
    return blocks


def _tie(photo: Measured, chain: Chain) -> dict[int, float] | None:
    """The depth of each block where the photo has as many as runs end in it, and None where it has not."""
    if not runs_between(chain.runs, photo.from_m, photo.to_m):
        return {}
    typed = [segment.span.depth_m for segment in photo.segments if segment.span.depth_m is not None]
    blocks = [block for block in blocks_of(photo) if photo.segments[block[0]].span.depth_m is None]
    ends = chain.ends_between(photo.from_m - NEAR_EDGE_M, photo.to_m + NEAR_EDGE_M)
    ends = [end for end in ends if all(abs(end - depth_m) > ROUNDING_M for depth_m in typed)]
    stretch = photo.length_m / (photo.rock_m or 1)

    def misfit_m(block: tuple[int, float], end: float) -> float:
        return abs(photo.from_m + block[1] * stretch - end)

    def is_inside(end: float) -> bool:
        return photo.from_m + NEAR_EDGE_M < end < photo.to_m - NEAR_EDGE_M

    def is_possible(block: tuple[int, float], end: float) -> bool:
        above_m, below_m = block[1] * min(1, stretch), (photo.rock_m - block[1]) * min(1, stretch)
        excess_m = max(above_m - (end - photo.from_m), below_m - (photo.to_m - end))
        return excess_m <= NEAR_EDGE_M * (2 if is_inside(end) else 1)

    # A block before or after all the rock may only mark the box, and a run's end near the box's may lack one.
    spare_blocks = _without_ends(blocks, [1e-6 < rock_m < photo.rock_m - 1e-6 for _, rock_m in blocks])
    spare_ends = _without_ends(ends, list(map(is_inside, ends)))
    choices = [
        list(zip(some_blocks, some_ends, strict=True))
        for some_blocks, some_ends in product(spare_blocks, spare_ends)
        if len(some_blocks) == len(some_ends)
    ]
    choices = [ties for ties in choices if all(is_possible(*tie) for tie in ties)]
    if not choices:
        return None
    best = min(choices, key=lambda ties: (-len(ties), sum(misfit_m(*tie) for tie in ties)))
    return {index: end for (index, _), end in best}


def _without_ends(items: list, needed: list[bool]) -> list[list]:
    """Every slice of `items` that keeps all the needed ones."""
    firsts = range(needed.index(True) + 1 if any(needed) else len(items) + 1)
    least = len(needed) - needed[::-1].index(True) if any(needed) else 0
    return [items[first:last] for first in firsts for last in range(max(first, least), len(items) + 1)]


def _mismatch(photo: Measured, chain: Chain) -> str:
    ends = chain.ends_between(photo.from_m + ROUNDING_M, photo.to_m - ROUNDING_M)
    found = sum(1e-6 < rock_m < photo.rock_m - 1e-6 for _, rock_m in blocks_of(photo))
    where = f" (at {', '.join(f'{end:.10g}' for end in ends[:5])} m)" if ends else ""
    cause = f"Blocks found within the core: {found}. Runs that end within it: {len(ends)}{where}."
    if found == len(ends):
        cause = f"They lie too far from where the runs end{where}."
    advice = "Its runs were cut by length of core; set the blocks in review to tie them."
    return f"The blocks do not match the runs. {cause} {advice}"


def _consistent(firm: Sequence[Anchor], chain: Chain) -> tuple[list[Anchor], list[Anchor]]:
    """The anchors that leave room for the solid core between them, and the blocks that do not."""
    kept, overruled = [firm[0]], []
    for anchor in firm[1:]:
        base_fails = False
        while True:
            top_fails, fails = _misfits(kept[-1], anchor, chain)
            base_fails |= fails
            if not (top_fails and kept[-1].photo):
                break
            overruled.append(kept.pop())
        (overruled if base_fails and anchor.photo else kept).append(anchor)
    return kept, overruled


def _misfits(top: Anchor, base: Anchor, chain: Chain) -> tuple[bool, bool]:
    def fails(above: Anchor, below: Anchor) -> bool:
        return overfills(chain.length_m("solid", above, below), below.depth_m - above.depth_m)

    between = chain.edges_between(top, base)
    if not between or (chain.run_holding(top, base) and not fails(top, base)):
        return fails(top, base), fails(top, base)
    return fails(top, chain.edges[between[0]]), fails(chain.edges[between[-1]], base)


def _with_edges(top: Anchor, base: Anchor, chain: Chain) -> Iterator[Anchor]:
    """Within one run, the ends of boxes hold only if they squeeze no rock and the user placed no loss."""
    points = [top, *(chain.edges[index] for index in chain.edges_between(top, base)), base]
    if len(points) > 2 and chain.run_holding(top, base):
        squeezed = any(
            sum(chain.length_m(kind, above, below) for kind in ROCK) > below.depth_m - above.depth_m
            for above, below in pairwise(points)
        )
        if squeezed or any(segment.kind == "loss" for segment in chain.segments[top.index : base.index]):
            points = [top, base]
    yield from points[:-1]
