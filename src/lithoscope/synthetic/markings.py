"""Marks on the rock's surface: wear, wetness, writing and cracks."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic.paint import (
    INKS,
    Field,
    Planes,
    Size,
    blurred,
    chance,
    colour,
    fractal,
    jotting,
    lettering,
    mix,
    noise,
    pick,
    shifted,
    spread,
    stamp,
    unit,
)
from lithoscope.synthetic.rock import PALE, RUST, across
from lithoscope.synthetic.style import CoreStyle


def weather_surface(rng: Generator, planes: Planes, core_px: float, is_round: bool) -> None:
    """The bit's scratches, mud, and patches that have not dried."""
    size = planes.shape[1], planes.shape[2]
    if chance(rng, 0.45):
        rings = noise(rng, size[::-1], core_px * spread(rng, 0.012, 0.06), 30 if is_round else 12).T
        planes *= 1 + rings * unit(noise(rng, (1, size[1]), core_px) + 0.6) * spread(rng, 0.02, 0.1)
    if chance(rng, 0.2):  # dried mud and dust
        smear = noise(rng, size, core_px / 6, rng.uniform(1, 8)) + fractal(rng, size, core_px * 2, 2, 0.75)
        mud = colour(rng, pick(rng, ((170, 160, 140), (135, 105, 75), (190, 190, 188))))
        mix(planes, mud, unit(smear * 0.35) * rng.uniform(0.2, 0.7))
    if chance(rng, 0.22):
        wet = unit(
            (fractal(rng, size, core_px * 2, core_px / 10, 0.45) - rng.uniform(0, 1)) * spread(rng, 2, 25)
        )
        planes *= 1 - wet * rng.uniform(0.15, 0.42)


def plug_hole(rng: Generator, planes: Planes, core_px: float) -> None:
    """Where a laboratory drilled out a sample, or stuck on a coloured dot."""
    radius = core_px * spread(rng, 0.08, 0.24)
    y, x = np.indices((2 * round(radius) + 4,) * 2, np.float32) - round(radius) - 1.5
    inside = colour(rng, pick(rng, ((25, 24, 22), (25, 24, 22), (120, 100, 75), *INKS[1:])))
    corner = planes.shape[1] / 2 - radius + rng.normal(0, 0.1) * core_px, rng.uniform(0, planes.shape[2])
    stamp(planes, inside * (0.8 + 0.25 * y / radius), unit(radius - np.hypot(x, y)), *corner)


def glints(rng: Generator, planes: Planes, core_px: float) -> None:
    """The broken highlights of a lamp on wet core, or on the creases of plastic film."""
    size = planes.shape[1], planes.shape[2]
    below, _ = across(size, core_px)
    if chance(rng, 0.7):
        band = np.exp(-(((below - rng.normal(0, 0.25)) / spread(rng, 0.04, 0.25)) ** 2))
        shine = (
            band
            * unit(noise(rng, (1, size[1]), core_px * 1.5) + 0.4)
            * (noise(rng, size, core_px / 40, 2) + 0.6)
        )
    else:
        creases = noise(rng, size, core_px / 5, rng.uniform(1, 6))
        shine = unit(1 - abs(creases) * 5) * unit(noise(rng, size, core_px / 2)) + 0.08
    mix(planes, 250.0, unit(shine) * rng.uniform(0.4, 1))


def stroke(rng: Generator, planes: Planes, points: Field, ink: Planes, width_px: float) -> None:
    """A line of crayon or marker through (x, y) points."""
    corner = np.floor(points.min(axis=0) - width_px - 1)
    width, height = (points.max(axis=0) - corner + width_px + 2).astype(int)
    line = np.zeros((height, width), np.uint8)
    cv2.polylines(
        line,
        [((points - corner) * 8).astype(np.int32)],
        False,
        (255,),
        max(1, round(width_px)),
        cv2.LINE_AA,
        3,
    )
    cover = (
        line * (min(1, width_px) * rng.uniform(0.6, 1) / 255) * unit(0.9 + 0.2 * noise(rng, line.shape, 2))
    )
    stamp(planes, ink, cover.astype(np.float32), corner[1], corner[0])


def write_on(rng: Generator, planes: Planes, style: CoreStyle, core_px: float) -> None:
    """Orientation lines, depths, metre marks, arrows and strokes of any script."""
    height, width = planes.shape[1:]
    ink, pen = colour(rng, style.ink), core_px * spread(rng, 0.015, 0.05)
    for _ in range(rng.integers(1, 3) if style.lines else 0):
        course = height / 2 + core_px * (rng.normal(0, 0.15) + rng.normal(0, 0.012, 12))
        line = np.column_stack([np.linspace(0, width, 12), course])
        stroke(rng, planes, line, colour(rng, pick(rng, INKS)), pen * 0.7)
    for _ in range(rng.poisson(style.writing * width / core_px)):
        x, y, what = rng.uniform(0, width), height / 2 + rng.normal(0, 0.13) * core_px, rng.random()
        if what < 0.6:
            text = lettering(rng, jotting(rng), core_px * rng.uniform(0.35, 0.85))
            text = np.rot90(text, pick(rng, (0, 0, 0, 0, 1, 2)))
            stamp(planes, ink, unit(text * rng.uniform(0.7, 1.4)), y - len(text) / 2, x)
        elif what < 0.82:
            below, towards = across((9, 1), 8)
            ring = np.hstack(
                [towards * rng.normal(0, 0.05) + below * rng.normal(0, 0.04), below * rng.uniform(0.3, 0.5)]
            )
            stroke(rng, planes, ring * core_px + (x, height / 2), ink, pen * 1.3)
        else:
            for _ in range(rng.integers(2, 6)):
                stroke(rng, planes, rng.normal(0, 0.15, (rng.integers(2, 4), 2)) * core_px + (x, y), ink, pen)


def hairline(rng: Generator, planes: Planes, core_px: float) -> None:
    """A crack that dies out before it crosses the core, and so parts nothing."""
    height, width = planes.shape[1:]
    side, reach = pick(rng, (-1, 1)), rng.uniform(0.15, 0.5)
    y = height / 2 + side * core_px * np.linspace(0.5, 0.5 - reach, 8)
    x = rng.uniform(0, width) + core_px * np.cumsum(rng.normal(rng.normal(0, 0.05), 0.02, 8))
    stroke(
        rng, planes, np.column_stack([x, y]), colour(rng, (30, 27, 25)), core_px * rng.uniform(0.005, 0.013)
    )


def placard(
    rng: Generator, size: Size, paper: Planes, lines: list[str] | None = None, printed: bool = False
) -> Planes:
    """`paper`, a colour or a sheet, with lines of writing fitted on it."""
    planes = np.broadcast_to(paper, (3, *size)).copy()
    lines = [jotting(rng) for _ in range(rng.integers(1, 4))] if lines is None else lines
    ink = colour(rng, pick(rng, (INKS[0], INKS[0], INKS[1], INKS[5])) if paper.mean() > 80 else INKS[3])
    by_hand, pitch = not printed and chance(rng, 0.7), size[0] / (len(lines) + 0.3)
    for number, line in enumerate(lines if pitch > 2 else ()):
        text = lettering(rng, line, pitch, by_hand)
        if text.shape[1] > size[1]:
            text = cv2.resize(text, (size[1], len(text)), interpolation=cv2.INTER_AREA)
        stamp(planes, ink, text, (number + 0.2) * pitch, (size[1] - text.shape[1]) / 2)
    return planes


# Joints painted on any rock, from hairlines to wide open ones, and the courses that they take.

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
