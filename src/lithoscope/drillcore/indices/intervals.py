"""Cutting a hole into intervals. They cover only what was photographed: a missing box is a gap."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import Literal

from lithoscope.drillcore.indices.ratings import Tally, tally_of, with_indices
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import LogOptions

Cut = tuple[float, float, Literal["run", "photo", "length", "table"]]


def intervals_of(column: Column, drilling: Drilling, options: LogOptions) -> Iterator[Interval]:
    """A photo whose depths are not used has one without depths, unless another stands for it."""
    if not column.has_depths:
        if column.pieces and not column.photos[0].is_spare:
            yield interval_of(column, None, None)
        return
    for from_m, to_m, basis in _cuts(column, options, drilling.intervals.get(hole_key(column.hole), ())):
        top_m, base_m = max(from_m, column.top_m), min(to_m, column.base_m)
        partial = (base_m - top_m) < (to_m - from_m) - ROUNDING_M
        if base_m - top_m > (ROUNDING_M if partial else 0):
            interval = replace(interval_of(column, top_m, base_m), basis=basis, partial=partial)
            yield _with_drillers_recovery(interval, column.runs)


def _with_drillers_recovery(interval: Interval, runs: Sequence[Run]) -> Interval:
    """A whole run whose recovery the driller gave has that TCR."""
    ends_m = interval.from_m or 0, interval.to_m or 0
    for run in runs_between(runs, *ends_m):
        if run.has_recovery and math.dist(ends_m, (run.from_m, run.to_m)) <= ROUNDING_M:
            # Where the photos show more solid core than that, a problem says so.
            tcr = max(interval.tcr or 0, round(100 - 100 * run.loss_m / (run.to_m - run.from_m), 4))
            loss_m = round((1 - tcr / 100) * (ends_m[1] - ends_m[0]), 6)
            return replace(interval, tcr=tcr, tcr_low=tcr, tcr_high=tcr, loss_m=loss_m)
    return interval


def interval_of(column: Column, from_m: float | None, to_m: float | None) -> Interval:
    tally = tally_of(column, from_m or 0, math.inf if to_m is None else to_m)
    photos = [column.photo_named[name] for name in tally.photos]
    if not photos:
        photos = [
            column.photos[max(0, bisect_right(column.photos, from_m or 0, key=lambda p: p.from_m or 0) - 1)]
        ]
    diameters = [photo.diameter_mm for photo in photos if photo.diameter_mm]
    empty = Interval(
        column.hole,
        from_m,
        to_m,
        tuple(photo.name for photo in photos),
        diameter_mm=median(diameters) if diameters else None,
        reviewed=all(photo.reviewed_by for photo in photos),
        checked=all(photo.checked_by for photo in photos),
    )
    return with_indices(empty, tally)


def lost_runs(columns: Sequence[Column], drilling: Drilling) -> Iterator[Interval]:
    """A hole's runs of which nothing came up, as far as they lie in no box.

    Above and below the photos, only those count that no other run parts from them.
    """
    hole, runs = columns[0].hole, drilling.runs.get(hole_key(columns[0].hole), ())
    if not (ends_m := [end_m for c in columns if c.has_depths for end_m in (c.top_m, c.base_m)]):
        return
    cored = [run for run in runs if not run.lost_whole]
    above_m = max((run.to_m for run in cored if run.from_m < ends_m[0] - ROUNDING_M), default=0)
    below_m = min((run.from_m for run in cored if run.to_m > ends_m[-1] + ROUNDING_M), default=math.inf)
    ends_m = [above_m, *ends_m, below_m]
    for top_m, base_m in zip(ends_m[::2], ends_m[1::2], strict=True):
        for run in (run for run in runs_between(runs, top_m, base_m) if run.lost_whole):
            from_m, to_m = max(top_m, run.from_m), min(base_m, run.to_m)
            if to_m - from_m > ROUNDING_M:
                partial = to_m - from_m < run.to_m - run.from_m - ROUNDING_M
                yield with_indices(Interval(hole, from_m, to_m, (), basis="run", partial=partial), Tally())


def _cuts(column: Column, options: LogOptions, own: Sequence[Run]) -> Iterator[Cut]:
    if options.per == "length":
        steps = range(int(column.top_m / options.every_m), math.ceil(column.base_m / options.every_m) + 1)
        yield from ((*ends, "length") for ends in pairwise(round(n * options.every_m, 6) for n in steps))
    elif options.per == "table" and own:
        yield from ((run.from_m, run.to_m, "table") for run in runs_between(own, column.top_m, column.base_m))
    else:
        runs = () if options.per == "photo" else column.runs
        cuts: list[Cut] = [(run.from_m, run.to_m, "run") for run in runs]
        for top_m, base_m in pairwise([*(photo.top_m for photo in column.photos), column.base_m]):
            taken = runs_between(runs, top_m, base_m)
            ends = [top_m, *(end for run in taken for end in (run.from_m, run.to_m)), base_m]
            free = zip(ends[::2], ends[1::2], strict=True)
            cuts += [(from_m, to_m, "photo") for from_m, to_m in free if to_m - from_m > ROUNDING_M]
        yield from sorted(cuts)
