"""The scale that a reviewer measured in one photo, which holds for the whole job."""

from collections.abc import Mapping
from dataclasses import replace

from lithoscope.drillcore.records.correction import Correction, Scale
from lithoscope.drillcore.records.options import LogOptions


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
