"""Cutting a hole into intervals. They cover only what was photographed: a missing box is a gap."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from lithoscope.drillcore.depth.anchors import Chain
from lithoscope.drillcore.depth.column import Column
from lithoscope.drillcore.indices.ratings import Tally, with_indices
from lithoscope.drillcore.measured import Measured
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import LogOptions


def split_at_gaps(photos: Sequence[Measured]) -> Iterator[Sequence[Measured]]:
    """Photos in order of depth, in sets with no depth missing."""
    gaps = (
        i for i, (above, below) in enumerate(pairwise(photos), 1) if below.from_m > above.to_m + ROUNDING_M
    )
    return (photos[first:last] for first, last in pairwise([0, *gaps, len(photos)]) if last > first)


def intervals_of(column: Column, chain: Chain, options: LogOptions, own: Sequence[Run]) -> Iterator[Interval]:
    """`own` holds the user's intervals for this hole."""
    for from_m, to_m, basis in _cuts(chain, options, own):
        top_m, base_m = max(from_m, chain.from_m), min(to_m, chain.to_m)
        partial = (base_m - top_m) < (to_m - from_m) - ROUNDING_M
        if base_m - top_m > (ROUNDING_M if partial else 0):
            tally, photos = column.tally(top_m, base_m)
            photos = photos or [chain.photo_at(top_m)]
            yield _interval(column.hole, (top_m, base_m), photos, tally, basis=basis, partial=partial)


def interval_without_depths(column: Column) -> Interval:
    return _interval(column.hole, (None, None), column.photos, column.tally(0, math.inf)[0])


def lost_runs(hole: str, runs: Sequence[Run], covered: Sequence[Chain]) -> Iterator[Interval]:
    """Runs of which nothing came up, and which therefore lie in no box."""
    seen = {run for chain in covered for run in chain.runs}
    for run in runs:
        if run.lost_whole and run not in seen:
            yield with_indices(Interval(hole, run.from_m, run.to_m, (), basis="run"), Tally())


def _interval(
    hole: str,
    depths: tuple[float | None, float | None],
    photos: Sequence[Measured],
    tally: Tally,
    **more: object,
) -> Interval:
    diameters = [photo.diameter_mm for photo in photos if photo.diameter_mm]
    empty = Interval(
        hole,
        *depths,
        tuple(photo.name for photo in photos),
        diameter_mm=median(diameters) if diameters else None,
        reviewed=all(photo.reviewed_by for photo in photos),
        **more,  # type: ignore[arg-type]
    )
    return with_indices(empty, tally)


def _cuts(chain: Chain, options: LogOptions, own: Sequence[Run]) -> Iterator[tuple[float, float, str]]:
    if options.per == "length":
        steps = range(int(chain.from_m / options.every_m), math.ceil(chain.to_m / options.every_m) + 1)
        yield from ((*ends, "length") for ends in pairwise(round(n * options.every_m, 6) for n in steps))
    elif options.per == "table" and own:
        yield from ((run.from_m, run.to_m, "table") for run in runs_between(own, chain.from_m, chain.to_m))
    else:
        runs = () if options.per == "photo" else chain.runs
        cuts = [(run.from_m, run.to_m, "run") for run in runs]
        for top, base in pairwise(chain.edges):
            taken = runs_between(runs, top.depth_m, base.depth_m)
            ends = [top.depth_m, *(end for run in taken for end in (run.from_m, run.to_m)), base.depth_m]
            free = zip(ends[::2], ends[1::2], strict=True)
            cuts += [(from_m, to_m, "photo") for from_m, to_m in free if to_m - from_m > ROUNDING_M]
        yield from sorted(cuts)
