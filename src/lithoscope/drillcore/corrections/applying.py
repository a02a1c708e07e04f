"""The step in which a reviewer's edits replace what was read."""

from dataclasses import replace

from lithoscope.drillcore.corrections.order import in_reading_order
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place


def correct(photo: Photo, correction: Correction | None, options: LogOptions) -> Photo:
    """With the user's tray, or else the model's in the job's reading order."""
    tray = (correction and correction.tray) or in_reading_order(photo.tray, options.start, options.snake)
    place = photo.place
    if correction and (depths := correction.depths):
        given = depths.hole.strip(), depths.from_m, depths.to_m
        place = Place(*given, place.box, place.state, unit_named=True, source="review")
    reviewer = correction.accepted_by if correction else None
    return replace(photo, tray=tray, place=place, correction=correction, reviewed_by=reviewer)
