"""Where coring began."""

from dataclasses import replace

from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.photo import HIGH_FILL, Photo, overfills


def from_first_run(photo: Photo, drilling: Drilling) -> Photo:
    """A first box is often named from the surface, though coring began lower, where the runs do."""
    runs = drilling.runs.get(hole_key(photo.hole))
    if not runs or photo.from_m != 0 or not ROUNDING_M < runs[0].from_m < photo.base_m:
        return photo
    cored = replace(photo, place=replace(photo.place, from_m=runs[0].from_m))
    return photo if overfills(cored.solid_m, cored.length_m) or cored.fill > HIGH_FILL else cored
