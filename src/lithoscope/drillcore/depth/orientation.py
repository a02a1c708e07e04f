"""Dip and dip direction of a joint, from its alpha and beta and the hole's survey.

Vectors are east, north, up.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import Beta, Drilling, Station
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Contact
from lithoscope.drillcore.records.options import LogOptions, ReferenceLine
from lithoscope.errors import Problem

BETA_REACH_M = 0.05
# A vertical hole has no bottom side for a reference line to mark.
STEEPEST_DEG = 89.5


def dip_and_direction(
    azimuth_deg: float, plunge_deg: float, alpha_deg: float, beta_deg: float, line: ReferenceLine
) -> tuple[float, float]:
    """Beta runs clockwise, looking down the hole, from the reference line to the ellipse's down-hole apex.

    >>> [round(angle, 2) for angle in dip_and_direction(225, 45, 60, 320, "bottom")]
    [70.03, 25.0]
    """
    axis = _direction(azimuth_deg, plunge_deg)
    reference = _direction(azimuth_deg, plunge_deg + (90 if line == "bottom" else -90))
    alpha, beta = math.radians(alpha_deg), math.radians(beta_deg)
    apex = math.cos(beta) * reference + math.sin(beta) * np.cross(axis, reference)
    pole = math.sin(alpha) * axis - math.cos(alpha) * apex
    east, north, up = pole if pole[2] >= 0 else -pole
    return math.degrees(math.acos(min(1, up))), math.degrees(math.atan2(east, north)) % 360


def _direction(azimuth_deg: float, plunge_deg: float) -> NDArray[np.float64]:
    azimuth, plunge = math.radians(azimuth_deg), math.radians(plunge_deg)
    level = math.cos(plunge)
    return np.array([level * math.sin(azimuth), level * math.cos(azimuth), -math.sin(plunge)])


def hole_direction(survey: Sequence[Station], depth_m: float) -> tuple[float, float]:
    """Azimuth and plunge between stations; beyond the first and last, theirs."""
    vectors = np.array([_direction(station.azimuth_deg, station.plunge_deg) for station in survey])
    east, north, up = (
        np.interp(depth_m, [station.depth_m for station in survey], axis) for axis in vectors.T
    )
    return math.degrees(math.atan2(east, north)) % 360, math.degrees(math.atan2(-up, math.hypot(east, north)))


def with_dips(column: Column, drilling: Drilling, options: LogOptions) -> Column:
    """The step that gives the logger's betas to the column's fractures."""
    key, line = hole_key(column.hole), options.reference_line
    if not (column.has_depths and line and key in drilling.betas):
        return column
    betas = [beta for beta in drilling.betas[key] if column.top_m <= beta.depth_m < column.base_m]
    pieces = list(column.pieces)
    fractures = {
        index: replace(found, depth_m=piece.from_m)
        for index, piece in enumerate(pieces)
        if (found := piece.contact) and found.origin and found.origin_from != "box"
    }
    oriented, survey = list(fractures.values()), drilling.survey.get(key, ())
    unused = orient(oriented, betas, survey, line, options.small(1000 * BETA_REACH_M))
    for index, contact in zip(fractures, oriented, strict=True):
        pieces[index] = replace(pieces[index], contact=contact)
    causes = (f"{column.hole} at {options.show(beta.depth_m)} has no dip: {why}." for beta, why in unused)
    problems = (Problem(drilling.files["betas"], cause) for cause in causes)
    return replace(column, pieces=tuple(pieces), problems=(*column.problems, *problems))


def orient(
    fractures: list[Contact],
    betas: Sequence[Beta],
    survey: Sequence[Station],
    line: ReferenceLine,
    reach: str,
) -> list[tuple[Beta, str]]:
    """Give each beta to the nearest of `fractures`, in place, and return those that gave no dip, with why."""
    depths = [fracture.depth_m or 0 for fracture in fractures]
    pairs = sorted(
        (abs(depths[at] - beta.depth_m), number, at)
        for number, beta in enumerate(betas)
        for at in range(*(bisect_left(depths, beta.depth_m + side * BETA_REACH_M) for side in (-1, 1.001)))
    )
    reasons = dict.fromkeys(range(len(betas)), f"no fracture of its own is within {reach}")
    waiting = set(reasons)
    for _, number, at in pairs:
        if number in waiting and fractures[at].beta_deg is None:
            waiting.remove(number)
            fractures[at], reasons[number] = _oriented(fractures[at], betas[number], survey, line)
    return [(betas[number], reason) for number, reason in reasons.items() if reason]


def _oriented(
    found: Contact, beta: Beta, survey: Sequence[Station], line: ReferenceLine
) -> tuple[Contact, str]:
    found = replace(found, beta_deg=beta.beta_deg)
    if beta.alpha_deg is not None:
        found = replace(found, alpha_deg=beta.alpha_deg, alpha_sd_deg=None)
    if found.alpha_deg is None:
        return found, "the photo gave no alpha there; add one to the table"
    if not survey:
        return found, "the survey does not list this hole"
    azimuth_deg, plunge_deg = hole_direction(survey, beta.depth_m)
    if abs(plunge_deg) > STEEPEST_DEG:
        return found, "the hole is vertical there"
    dip_deg, direction_deg = dip_and_direction(azimuth_deg, plunge_deg, found.alpha_deg, beta.beta_deg, line)
    return replace(found, dip_deg=dip_deg, dip_direction_deg=direction_deg), ""
