"""The step that gives a photo its scale, and the lengths that follow from it."""

import math
from dataclasses import replace
from statistics import median

from lithoscope.drillcore.measuring.scale import is_of_size, is_unwrapped, row_scales
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import ROCK


def measure(photo: Photo, options: LogOptions) -> Photo:
    if not photo.tray.rows:
        return replace(photo, counted=False).with_problems("No core was found in this photo.")
    if photo.ruled_m and options.scale_from != "review":
        options = replace(options, row_length_m=photo.ruled_m, scale_from="ruler")
    given = "row length" if options.row_length_m else "diameter"
    scales = row_scales(photo.tray, options)
    unwrapped = is_unwrapped(photo.tray, scales, options)
    rows = list(zip(photo.tray.rows, scales, strict=True))
    spans = [(s.kind, (s.end - s.start) * row.length_px * scale) for row, scale in rows for s in row.spans]
    width_mm = median(row.diameter_px * scale for row, scale in rows) / (math.pi if unwrapped else 1)
    return replace(
        photo,
        mm_per_px=scales,
        scale_from=given if options.scale_from == "given" else options.scale_from,
        unwrapped=unwrapped,
        solid_m=sum(length_mm for kind, length_mm in spans if kind == "solid") / 1000,
        rock_m=sum(length_mm for kind, length_mm in spans if kind in ROCK) / 1000,
        channels_m=sum(row.length_px * scale for row, scale in rows) / 1000,
        width_mm=width_mm,
        diameter_mm=options.diameter_mm if is_of_size(width_mm, options) else None if unwrapped else width_mm,
    )
