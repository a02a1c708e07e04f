"""A joint's attitude, gap and roughness, from its trace on the half of the core that a photo shows.

A plane meets the core's surface at `along = a + b * across + c * sqrt(1 - across**2)`, all in radii,
and makes the angle alpha with the axis, where `cot(alpha) = hypot(b, c)`.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from lithoscope.drillcore.reading.roughness import (
    CoreSurface,
    Values,
    ellipse_terms,
    steepness_of,
    wall_roughness,
)
from lithoscope.drillcore.records.tray import JointShape, Point, Row
from lithoscope.images import Pixels

# In radii: how much of the core's width a trace must cross, and how far it may stray from its ellipse.
LEAST_CROSSING, MOST_SCATTER = 0.9, 0.1
MOST_SD_DEG = 15
# A trace wanders smoothly, so its points are worth only this many independent ones.
FREE_POINTS = 5
# The row's axis and diameter are themselves uncertain by about this share.
FRAME_ERROR = 0.05
# A camera is about this many times as far away as its photo is wide.
CAMERA_DISTANCE = 2.0
# A gap's dark band is sought this many radii to each side of the trace, in this many samples.
GAP_REACH, GAP_SAMPLES = 0.45, 61
# A gap of fewer pixels is blurred to grey, and its width cannot be told from its darkness.
RESOLVED_PIXELS = 3


def measure_joint(photo: Pixels, photo_scale: float, row: Row, trace: Sequence[Point]) -> JointShape:
    """`trace` is in full-size pixels, and `photo` is `photo_scale` times that size."""
    if len(trace) < 2 * FREE_POINTS:
        return JointShape()
    surface = CoreSurface(photo, photo_scale, row)
    along, across = surface.locate(trace)
    if len(across) < 2 * FREE_POINTS or np.ptp(across) < LEAST_CROSSING:
        return JointShape()
    terms = ellipse_terms(across)
    inverse = np.linalg.inv(terms.T @ terms + 1e-9 * np.eye(3))
    plane = inverse @ (terms.T @ along)
    steepness = steepness_of(plane, across)
    step_px = 2 * GAP_REACH / (GAP_SAMPLES - 1) * surface.radius_px
    pixel_px = max(1 / photo_scale, step_px)
    gap_px = _gap_px(surface, along, across, steepness, step_px, pixel_px)

    misfit = along - terms @ plane
    slopes, slope = plane[1:], math.hypot(*plane[1:])
    variance = inverse[1:, 1:] * (misfit.var() + 0.01**2) * len(across) / (FREE_POINTS - 3)
    # A square joint leans no way, and is given the way that the trace fixes least.
    direction = (slopes + np.array([0, 0.05])) / math.hypot(slopes[0], slopes[1] + 0.05)
    fit_variance = direction @ variance @ direction + (FRAME_ERROR * slope) ** 2
    to_degrees = math.degrees(1 / (1 + slope**2))
    if np.std(misfit / steepness) > MOST_SCATTER or math.sqrt(fit_variance) * to_degrees > MOST_SD_DEG:
        return JointShape(gap_px=gap_px, pixel_px=pixel_px)
    # Away from the photo's middle the camera looks along the core, which bends even a square trace.
    parallax = surface.off_centre(plane[0]) / CAMERA_DISTANCE
    bent = (math.hypot(slopes[0], abs(slopes[1]) + parallax) - slope) ** 2
    return JointShape(
        alpha_deg=math.degrees(math.atan2(1, slope)),
        alpha_sd_deg=math.sqrt(fit_variance + bent) * to_degrees,
        apex_deg=math.degrees(math.atan2(*slopes)),
        gap_px=gap_px,
        roughness_px=wall_roughness(surface, plane, along, across),
        pixel_px=pixel_px,
    )


def gap_mm(shape: JointShape, mm_per_px: float) -> float | None:
    """None for a gap that is too tight for the photo to show its width."""
    if shape.gap_px is None or shape.gap_px < RESOLVED_PIXELS * shape.pixel_px:
        return None
    return shape.gap_px * mm_per_px


def _gap_px(
    surface: CoreSurface, along: Values, across: Values, steepness: Values, step_px: float, pixel_px: float
) -> float | None:
    """The width of the dark band along the trace, square to it. None where there is no such band."""
    offsets, middle = np.linspace(-GAP_REACH, GAP_REACH, GAP_SAMPLES), GAP_SAMPLES // 2
    band = surface.brightness(along[:, None] + offsets * steepness[:, None], across[:, None])
    profile = np.sort(cv2.blur(band, (1, 3)), axis=0)[len(band) // 4 : -(len(band) // 4)].mean(axis=0)
    centre = middle - 6 + int(profile[middle - 6 : middle + 7].argmin())
    floor, walls = profile[centre], (profile[centre::-1], profile[centre + 1 :])
    rock = min(float(np.sort(wall)[len(wall) * 3 // 4]) for wall in walls)
    if floor >= 0.85 * rock:
        return None
    darkness = np.concatenate([np.minimum.accumulate(rock - wall).clip(0) for wall in walls]).sum()
    # A narrow gap is blurred to grey, so its true floor is taken to be in deep shadow.
    width_px = darkness / (rock - floor) * step_px
    resolved = np.clip(width_px / pixel_px / RESOLVED_PIXELS - 1, 0, 1)
    return float(darkness / (rock - resolved * floor - (1 - resolved) * min(floor, 0.15 * rock)) * step_px)
