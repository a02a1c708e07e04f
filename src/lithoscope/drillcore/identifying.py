"""What a job takes once from its photos' writing: its scale, which way up each is, and what it offers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lithoscope.drillcore.corrections.applying import correct, with_reviewed_scale
from lithoscope.drillcore.corrections.order import start_by_writing
from lithoscope.drillcore.measuring.lengths import measure
from lithoscope.drillcore.measuring.rulers import scale_by_rulers
from lithoscope.drillcore.placing.boards import with_offers
from lithoscope.drillcore.placing.evidence import proposed
from lithoscope.drillcore.placing.worded_holes import with_worded_holes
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
    photos = [replace(photo, start=start_by_writing(photo.tray, photo.writing)) for photo in photos]
    read = [measure(correct(photo, None, in_force), in_force) for photo in photos]
    if known_holes is not None:
        named = with_worded_holes([proposed(photo, in_force) for photo in read], known_holes)
        read = [replace(p, place=replace(p.place, hole=n.hole)) for p, n in zip(read, named, strict=True)]
    offering = with_offers(read, known_holes, options.units)
    photos = [replace(photo, place=found.place) for photo, found in zip(photos, offering, strict=True)]
    return photos, options if options.has_scale else in_force, problems
