"""What a job decides once, from all its photos' writing: its scale, and each photo's hole, box and depths.

An edit in review is laid over this, and so never moves another photo.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lithoscope.drillcore.corrections.applying import correct
from lithoscope.drillcore.corrections.scale import with_reviewed_scale
from lithoscope.drillcore.measuring.job_scale import scale_by_rulers
from lithoscope.drillcore.measuring.lengths import measure
from lithoscope.drillcore.placing.board_holes import with_board_holes
from lithoscope.drillcore.placing.boards import place_by_boards
from lithoscope.drillcore.placing.names_by_rock import with_fitting_depths, with_worded_holes
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import Problem, UsageError

NO_SCALE = (
    "The photos need a scale, and no ruler was read in them. Give --row-length, the inner length of a tray's "
    "channel (such as 1m), or --diameter, the core's size (such as HQ or 63.5mm)."
)


def identify(
    photos: Sequence[Photo],
    corrections: Mapping[str, Correction],
    options: LogOptions,
    known_holes: Collection[str] | None,
) -> tuple[list[Photo], LogOptions, list[Problem]]:
    """`known_holes` are those of the user's tables; None leaves every photo's hole as it is."""
    photos, options, problems = scale_by_rulers(photos, options)
    in_force = with_reviewed_scale(options, corrections)
    if not in_force.has_scale:
        raise UsageError(NO_SCALE)
    placed = [with_fitting_depths(measure(correct(photo, None, in_force), in_force)) for photo in photos]
    if known_holes is not None:
        placed = with_worded_holes(placed, known_holes)
        placed = with_board_holes(placed, known_holes, options.units)
    placed = place_by_boards(placed, options)
    photos = [
        replace(photo, place=found.place, picture=found.picture)
        for photo, found in zip(photos, placed, strict=True)
    ]
    return photos, options if options.has_scale else in_force, problems
