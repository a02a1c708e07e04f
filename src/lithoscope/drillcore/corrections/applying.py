"""The step in which a reviewer's edits replace what was read."""

from collections.abc import Mapping
from dataclasses import replace

from lithoscope.drillcore.corrections.order import in_reading_order
from lithoscope.drillcore.corrections.span_edits import clipped, rebuilt
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction, Scale
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import CERTAIN, Place
from lithoscope.drillcore.records.tray import Row, Tray


def correct(photo: Photo, correction: Correction | None, options: LogOptions) -> Photo:
    """With the user's tray, or else the model's in the job's reading order."""
    tray = (correction and correction.tray) or _as_read(photo, options)
    place = photo.place
    if correction and (depths := correction.depths):
        # A photo whose name gives no hole stays among those of its folder, and so helps to place them.
        hole = depths.hole.strip()
        holes = ((hole, CERTAIN),) if place.holes or not place.hole else ()
        place = replace(place, hole=hole, holes=holes, hole_from_board=False, remark=None)
        if depths.from_m is not None:
            given = hole, depths.from_m, depths.to_m
            place = Place(*given, place.box, place.state, unit_named=True, source="review", holes=holes)
    if held := photo.footing and photo.footing.place:
        # The user's own depths may have changed since.
        is_same = (place.hole, place.from_m, place.to_m) == (held.hole, held.from_m, held.to_m)
        place = held if is_same or not (place.is_given or held.is_given) else place
    reviewer = correction.accepted_by if correction else None
    return replace(photo, tray=tray, place=place, correction=correction, reviewed_by=reviewer)


def _as_read(photo: Photo, options: LogOptions) -> Tray:
    tray, start = photo.tray, photo.start if photo.start and options.start == "top-left" else options.start
    if (least := options.calibration.faint_break_from) != Calibration.faint_break_from:
        tray = replace(tray, rows=tuple(_with_breaks_from(row, least) for row in tray.rows))
    return in_reading_order(tray, start, options.snake)


def _with_breaks_from(row: Row, least: float) -> Row:
    """Count each break that has this confidence, and leave the rest as doubts."""
    joints, spans = sorted((*row.breaks, *row.doubts), key=lambda joint: joint.at), list(row.spans)
    for doubt in (doubt for doubt in row.doubts if doubt.confidence >= least):
        spans = [*clipped(spans, 0, doubt.at), *clipped(spans, doubt.at, 1)]
    row = replace(row, doubts=tuple(joint for joint in joints if joint.confidence < least))
    return rebuilt(row, spans, (joint for joint in joints if joint.confidence >= least))


# The scale that a reviewer measured in one photo, which holds for the whole job.


def latest_scale(corrections: Mapping[str, Correction]) -> Scale | None:
    scales = (correction.scale for correction in corrections.values() if correction.scale)
    return max(scales, key=lambda scale: scale.when, default=None)


def with_reviewed_scale(options: LogOptions, corrections: Mapping[str, Correction]) -> LogOptions:
    """It takes the place of a diameter that set the scale, but not of one that only checked it."""
    scale = latest_scale(corrections)
    if scale is None or scale.when <= options.overrules:
        return options
    diameter_mm = options.diameter_mm if options.row_length_m else None
    return replace(options, row_length_m=scale.row_length_m, diameter_mm=diameter_mm, scale_from="review")


def overruling(options: LogOptions, corrections: Mapping[str, Correction]) -> LogOptions:
    """The options of a new command. If it gives a scale, that outranks all that were measured before it."""
    scale = latest_scale(corrections)
    return replace(options, overrules=scale.when) if scale and options.has_scale else options
