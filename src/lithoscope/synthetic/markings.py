"""What drillers and loggers leave on the core and among it."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.synthetic.paint import (
    INKS,
    Field,
    Planes,
    Size,
    chance,
    colour,
    fractal,
    jotting,
    lettering,
    mix,
    noise,
    pick,
    spread,
    stamp,
    unit,
)
from lithoscope.synthetic.rock import across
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
