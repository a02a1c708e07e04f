"""The step that gives depths to a hole whose photos have none, from the runs and the markers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from lithoscope.drillcore.depth.alignment import ANY_DEPTH, Sign, align
from lithoscope.drillcore.depth.signs import RockSums, sightings_in
from lithoscope.drillcore.measuring.pieces import pieces_of
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import Drilling, Run, ends_of
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.records.place import Place
from lithoscope.errors import Problem

SURE = 0.8
# Photos are placed only by this many sure ties, and if those hold this share of the run ends among them.
LEAST_TIES, LEAST_TIED = 3, 0.7


def place_by_runs(
    photos: Sequence[Photo], drilling: Drilling, options: LogOptions
) -> tuple[list[Photo], list[Problem]]:
    places: dict[str, Place] = {}
    problems = []
    for hole in holes_of(photo for photo in photos if photo.tray.rows and not photo.same_as):
        runs = drilling.runs.get(hole_key(hole[0].hole), ())
        if (runs or hole[0].hole) and all(photo.counted and not photo.has_depths for photo in hole):
            for series in _unbroken(hole):
                places.update(_places(series, runs, options))
            if runs and (left := sum(photo.name not in places for photo in hole)):
                cause = f"{left} of the photos of {hole[0].hole or 'the hole'} have no depths"
                advice = "Give --depths, or set the depths in review."
                problem = f"{cause}, and their markers do not match these runs closely enough. {advice}"
                problems.append(Problem(drilling.files.get("runs", ""), problem))
    found = ((photo, places.get(photo.same_as or photo.name)) for photo in photos)
    return [replace(p, place=replace(at, state=p.place.state)) if at else p for p, at in found], problems


def _unbroken(hole: Sequence[Photo]) -> Iterator[list[Photo]]:
    """In the order of their boxes, or else of their names. A missing box ends a series."""
    if any(photo.place.box is None for photo in hole):
        yield list(hole)
        return
    boxes = enumerate(sorted(hole, key=lambda photo: photo.place.box or 0))
    for _, series in groupby(boxes, lambda each: (each[1].place.box or 0) - each[0]):
        yield [photo for _, photo in series]


def _places(photos: Sequence[Photo], runs: Sequence[Run], options: LogOptions) -> Iterator[tuple[str, Place]]:
    """The photos from the first sure tie to the last."""
    column = Column(
        tuple(photos), tuple(piece for photo in photos for piece in pieces_of(photo)), tuple(runs)
    )
    along_m, depths_m = _sure_ties(column, options)
    if len(along_m) < LEAST_TIES:
        return
    among = [end_m for end_m in ends_of(runs) if depths_m[0] <= end_m <= depths_m[-1]]
    if len(set(among) & set(depths_m)) < LEAST_TIED * len(among):
        return
    edges_m = np.cumsum([0, *(photo.rock_m for photo in photos)])
    # Beyond the outermost ties no core is taken as lost.
    laid_m = np.interp(edges_m, along_m, depths_m) + edges_m - edges_m.clip(along_m[0], along_m[-1])
    laid_m[0] = min(laid_m[0], depths_m[0])
    for photo, (top, base), ends_m in zip(photos, pairwise(edges_m), pairwise(laid_m.round(3)), strict=True):
        if base > along_m[0] and top < along_m[-1] and 0 <= ends_m[0] < ends_m[1]:
            place = replace(photo.place, from_m=float(ends_m[0]), to_m=float(ends_m[1]), unit_named=True)
            yield photo.name, replace(place, source="runs" if runs else "markers")


def _sure_ties(column: Column, options: LogOptions) -> tuple[list[float], list[float]]:
    """The length of rock above each, and its depth. The core may start and end with the runs, or anywhere."""
    sums, runs = RockSums(column.pieces), [run for run in column.runs if not run.lost_whole]
    marked = [sums.sign_of(seen) for seen in sightings_in(column, options.units) if seen.depths]
    if not marked:
        return [], []
    is_first = (column.photos[0].place.box or 0) <= 1
    top = Sign(0, 0, {ANY_DEPTH: 0} | ({runs[0].from_m: 2} if runs and is_first else {}))
    base = Sign(*sums.between(0, len(column.pieces)), {ANY_DEPTH: 0} | ({runs[-1].to_m: 2} if runs else {}))
    signs = [top, *marked, base]
    sure = [
        (sign.solid_m + sign.rubble_m, depth_m)
        for sign, (depth_m, chance) in zip(signs, align(signs, column.runs), strict=True)
        if chance > SURE and not math.isnan(depth_m)
    ]
    return [along_m for along_m, _ in sure], [depth_m for _, depth_m in sure]
