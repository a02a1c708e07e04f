"""Joints painted on any rock, from hairlines to wide open ones, and the courses that they take."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic.paint import (
    Field,
    Planes,
    blurred,
    chance,
    colour,
    fractal,
    mix,
    noise,
    pick,
    shifted,
    spread,
    unit,
)
from lithoscope.synthetic.rock import PALE, RUST

STEP_PX = 2


def wandering(rng: Generator, start: Field, heading: float, length_px: float) -> Field:
    """A course of (x, y) points that drifts, and now and then turns a corner."""
    count = max(4, round(length_px / STEP_PX))
    corners = rng.normal(0, 0.5, count) * (rng.random(count) < spread(rng, 0.004, 0.05))
    turns = np.cumsum(rng.normal(0, spread(rng, 0.004, 0.04), count))
    turns += np.convolve(corners, np.exp(-np.arange(40) / 15))[:count]
    steps = np.column_stack([np.cos(heading + turns), np.sin(heading + turns)])
    return roughened(rng, start + STEP_PX * (np.cumsum(steps, axis=0) - steps[0]))


def roughened(rng: Generator, course: Field) -> Field:
    """No joint is as smooth as a pen's line."""
    kinks = fractal(rng, (len(course), 9), 12, 1.2, rng.uniform(0.55, 0.85))[:, ::8]
    return course + kinks * spread(rng, 0.35, 1.5)


def branch_of(rng: Generator, course: Field, length_px: float) -> Field:
    """A course that leaves another, most often at a slant."""
    at = int(rng.integers(len(course) - 3))
    dx, dy = course[at + 3] - course[at]
    turn = pick(rng, (-1, 1)) * rng.uniform(0.35, 1.6) + np.pi * chance(rng, 0.5)
    return wandering(rng, course[at], np.arctan2(dy, dx) + turn, length_px)


def paint_joint(rng: Generator, planes: Planes, course: Field, width_px: float) -> tuple[Pixels, Pixels]:
    """Returns the joint's mask and its centre line, as 0 and 1."""
    mask, line = np.zeros((2, *planes.shape[1:]), np.uint8)
    cv2.polylines(line, [np.rint(course).astype(np.int32)], False, (1,))
    left, top, width, height = cv2.boundingRect(line)
    if width:
        reach = round(3 * width_px) + 12
        near = np.s_[max(0, top - reach) : top + height + reach, max(0, left - reach) : left + width + reach]
        away_px = cv2.distanceTransform(1 - line[near], cv2.DIST_L2, 5)
        half_px = _half_widths(rng, away_px, width_px)
        _paint(rng, planes[:, *near], away_px, half_px, width_px)
        mask[near] = away_px <= np.maximum(half_px, 1)
    return mask, line


def _half_widths(rng: Generator, like: Field, width_px: float) -> Field:
    """A joint pinches and swells, and its walls are chipped."""
    swell = noise(rng, like.shape, 20 + 5 * width_px) * rng.uniform(0.1, 0.5)
    chips = fractal(rng, like.shape, 5 + width_px / 2, 2) * rng.uniform(0.05, 0.3)
    return width_px / 2 * np.exp(swell + chips)


def _paint(rng: Generator, planes: Planes, away_px: Field, half_px: Field, width_px: float) -> None:
    size, beyond_px = away_px.shape, np.maximum(away_px - half_px, 0)
    gap = blurred(unit(half_px + 0.5 - away_px) * unit(0.35 + half_px), rng.uniform(0.4, 0.7 + width_px / 10))
    if chance(rng, 0.2):  # stained or bleached walls
        halo = unit(1 - beyond_px / spread(rng, 2, 10) + 0.3 * noise(rng, size, 8)) * (beyond_px < 11)
        mix(planes, colour(rng, pick(rng, (RUST, PALE))), halo * rng.uniform(0.1, 0.4))
    light = rng.uniform(0, 2 * np.pi)
    towards = np.array([np.cos(light), np.sin(light)])
    lip = shifted(gap, *towards * (1.2 + width_px / 4)) * unit(0.6 + 0.5 * noise(rng, size, 7))
    planes += (planes + 30) * lip * (rng.uniform(0, 0.6) * chance(rng, 0.7))
    if chance(rng, 0.3 + width_px / 12):  # rounded walls, or one that overhangs the other
        reach_px = spread(rng, 0.5, 1.5) * (2 + 0.7 * width_px)
        shade = shifted(
            unit(1 - beyond_px / (1.6 * reach_px)) ** 2, *-towards * reach_px * rng.uniform(0, 0.6)
        )
        planes *= 1 - shade * unit(rng.uniform(0.15, 0.6) + 0.12 * noise(rng, size, 25))
    debris = fractal(rng, size, 6 + width_px, 2) * spread(rng, 0.03, 0.2)
    floor = spread(rng, 0.05, 0.5) if chance(rng, width_px / 12) else rng.uniform(0.2, 0.65)
    planes *= 1 - gap * unit(1 - floor + debris)
