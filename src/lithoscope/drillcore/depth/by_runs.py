"""The step that gives depths to a hole whose photos have none, from the runs and the markers.

Lengths of rock alone can be matched almost anywhere in a table of runs, since any run may have lost core.
So the runs are counted from something known: the first box, a written depth, or a reviewer's.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from lithoscope.drillcore.depth.alignment import ANY_DEPTH, Sign, align
from lithoscope.drillcore.depth.signs import RockSums, boxes_of, sightings_in
from lithoscope.drillcore.measuring.pieces import pieces_of
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, Run, ends_of
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.records.place import Place
from lithoscope.errors import Problem

SURE = 0.8
# Photos are placed only by this many sure ties, and if those hold this share of the run ends among them.
LEAST_TIES, LEAST_TIED = 3, 0.7
# The log-odds that the core starts, or ends, with the runs.
WITH_THE_RUNS = 2.0


class _Sure(NamedTuple):
    """A depth below this much rock. It `is_said` if it was written or typed, and not only counted to."""

    along_m: float
    depth_m: float
    is_said: bool


def place_by_runs(
    photos: Sequence[Photo], drilling: Drilling, options: LogOptions
) -> tuple[list[Photo], list[Problem]]:
    """Depths that a reviewer set stand, and the hole's other photos meet them."""
    places: dict[str, Place] = {}
    problems = []
    for hole in holes_of(photo for photo in photos if photo.tray.rows and not photo.same_as):
        runs = drilling.runs.get(hole_key(hole[0].hole), ())
        lacking = [photo for photo in hole if photo.counted and not photo.has_depths]
        if (
            lacking
            and (runs or hole[0].hole)
            and all(p.place.source == "review" for p in hole if p.has_depths)
        ):
            found = dict(place for series in _unbroken(hole) for place in _places(series, runs, options))
            places |= _without_overlaps(found, hole)
            if runs and (left := sum(photo.name not in places for photo in lacking)):
                cause = f"{left} of the photos of {hole[0].hole or 'the hole'} have no depths"
                advice = "Give --depths, or set a photo's depths in review."
                problem = f"{cause}, and their markers do not match these runs closely enough. {advice}"
                problems.append(Problem(drilling.files.get("runs", ""), problem))
    placed = ((photo, places.get(photo.same_as or photo.name)) for photo in photos)
    return [replace(p, place=replace(at, state=p.place.state)) if at else p for p, at in placed], problems


def _unbroken(hole: Sequence[Photo]) -> Iterator[list[Photo]]:
    """In the order of their boxes, or else of their names. A missing or doubtful box ends a series."""
    is_numbered = all(photo.place.box is not None for photo in hole)
    numbers = [(photo.place.box or 0) if is_numbered else at for at, photo in enumerate(hole)]
    repeats = Counter(numbers)
    usable = {n: photo for n, photo in zip(numbers, hole, strict=True) if photo.counted and repeats[n] == 1}
    for _, series in groupby(enumerate(sorted(usable)), lambda each: each[1] - each[0]):
        yield [usable[number] for _, number in series]


def _places(photos: Sequence[Photo], runs: Sequence[Run], options: LogOptions) -> Iterator[tuple[str, Place]]:
    """The photos from the first sure tie to the last."""
    pieces = tuple(piece for photo in photos for piece in pieces_of(photo))
    ties = _sure_ties(Column(tuple(photos), pieces, tuple(runs)), options)
    if not _are_enough(ties, photos, runs):
        return
    along_m, depths_m, _ = zip(*ties, strict=True)
    edges_m = np.array([*accumulate((photo.rock_m for photo in photos), initial=0)])
    # Beyond the outermost ties no core is taken as lost.
    laid_m = np.interp(edges_m, along_m, depths_m) + edges_m - edges_m.clip(along_m[0], along_m[-1])
    laid_m[0] = min(laid_m[0], depths_m[0])
    laid_m = laid_m.round(3)
    for at, photo in enumerate(photos):
        if photo.has_depths:
            laid_m[at : at + 2] = photo.top_m, photo.base_m
    for photo, (top, base), (from_m, to_m) in zip(photos, pairwise(edges_m), pairwise(laid_m), strict=True):
        if not photo.has_depths and base > along_m[0] and top < along_m[-1] and 0 <= from_m < to_m:
            place = replace(photo.place, from_m=float(from_m), to_m=float(to_m), unit_named=True)
            yield photo.name, replace(place, source="runs" if runs else "markers")


def _sure_ties(column: Column, options: LogOptions) -> list[_Sure]:
    """The core may start and end with the runs, or anywhere."""
    sums, cored = RockSums(column.pieces), [run for run in column.runs if not run.lost_whole]
    if not (
        marked := [(s.at, s.sign, s.said) for s in sightings_in(column, sums, options.units) if s.may_tie]
    ):
        return []
    for edge in (edge for box in boxes_of(column).values() for edge in box):
        marked.append((edge.at, Sign(*sums.between(0, edge.at), said := {edge.depth_m: 0.0}), said))
    marked.sort(key=lambda each: each[1].solid_m + each[1].rubble_m)
    top, base = {ANY_DEPTH: 0.0}, {ANY_DEPTH: 0.0}
    if cored and (column.photos[0].place.box or 0) <= 1:
        top[cored[0].from_m] = base[cored[-1].to_m] = WITH_THE_RUNS
    signs = [Sign(0, 0, top), *(s for _, s, _ in marked), Sign(*sums.between(0, len(column.pieces)), base)]
    saids = [{}, *(said for _, _, said in marked), {}]
    return [
        _Sure(sign.solid_m + sign.rubble_m, depth_m, depth_m in said)
        for sign, said, (depth_m, chance) in zip(signs, saids, align(signs, column.runs), strict=True)
        if chance > SURE and not math.isnan(depth_m)
    ]


def _are_enough(ties: Sequence[_Sure], photos: Sequence[Photo], runs: Sequence[Run]) -> bool:
    """Photos with no box numbers are known to start with the runs only if they end with them too."""
    if len(ties) - 2 * sum(photo.has_depths for photo in photos) < LEAST_TIES:
        return False
    top_m, base_m, ends_m = ties[0].depth_m, ties[-1].depth_m, ends_of(runs)
    among = {end_m for end_m in ends_m if top_m <= end_m <= base_m}
    if len(among.intersection(tie.depth_m for tie in ties)) < LEAST_TIED * len(among):
        return False
    if any(tie.is_said for tie in ties):
        return True
    box = photos[0].place.box
    return top_m <= ends_m[0] and (base_m >= min(ends_m[-2:]) if box is None else box <= 1)


def _without_overlaps(found: dict[str, Place], hole: Sequence[Photo]) -> dict[str, Place]:
    """Series are placed one by one. Where two claim the same depths, neither has them."""
    places = found | {photo.name: photo.place for photo in hole if photo.has_depths and photo.counted}
    clashing, deepest_m, deepest = set[str](), 0.0, ""
    for top_m, base_m, name in sorted((p.from_m or 0, p.to_m or 0, name) for name, p in places.items()):
        if top_m < deepest_m - ROUNDING_M:
            clashing |= {name, deepest}
        deepest_m, deepest = max((deepest_m, deepest), (base_m, name))
    return {name: place for name, place in found.items() if name not in clashing}
