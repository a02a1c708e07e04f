"""The step that says which photos an interval may rest on: each box once, and none that is contradicted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.checks.depth_checks import long_ends, overlaps, strays, unfit_depths
from lithoscope.drillcore.checks.hole import Faults, Hole
from lithoscope.drillcore.checks.scale_checks import core_sizes, steady_misfit
from lithoscope.drillcore.checks.tray_checks import cropped_trays, lost_rows, missing_rows, unequal_scans
from lithoscope.drillcore.checks.twins import misplaced_copies, twins_of
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of

# A photo is given the first fault that is found in it, so causes come before their effects.
CHECKS = (
    cropped_trays,
    unequal_scans,
    core_sizes,
    steady_misfit,
    unfit_depths,
    strays,
    overlaps,
    long_ends,
    missing_rows,
)
MOST_REPEATS = 3


def check(photos: Sequence[Photo], drilling: Drilling, options: LogOptions) -> list[Photo]:
    with_core = [photo for photo in photos if photo.tray.rows]
    same_as = twins_of(with_core)
    distinct = [photo for photo in with_core if photo not in same_as]
    faults, remarks = dict(misplaced_copies(distinct)), dict[Photo, str]()
    for own in holes_of(distinct):
        hole = Hole(own, drilling.runs.get(hole_key(own[0].hole), ()), options)
        hole.faults = {photo: faults[photo] for photo in own if photo in faults}
        for each in CHECKS:
            hole.faults = dict(each(hole)) | hole.faults
        faults.update(_said_once(hole))
        remarks.update(each for each in lost_rows(hole) if each[0] not in faults)
    photos = [p.with_problems(remarks[p]) if p in remarks else p for p in photos]
    photos = [replace(p, counted=False).with_problems(faults[p]) if p in faults else p for p in photos]
    return [replace(p, counted=False, same_as=same_as[p].name) if p in same_as else p for p in photos]


def _said_once(hole: Hole) -> Faults:
    """A fault of the whole hole is told in full only for its first photo."""
    repeats, firsts = Counter(hole.faults.values()), dict[str, Photo]()
    for photo in (photo for photo in (*hole.placed, *hole.photos) if photo in hole.faults):
        first = firsts.setdefault(fault := hole.faults[photo], photo)
        is_told = first is not photo and repeats[fault] > MOST_REPEATS
        yield photo, f"It is left out for the same reason as {first.name}." if is_told else fault
