"""Rock faces with joints that run any way, so that BATNet-Lite also traces pictures that are not core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.images import Pixels
from lithoscope.synthetic.markings import branch_of, paint_joint, stroke, wandering
from lithoscope.synthetic.paint import (
    INKS,
    Field,
    Planes,
    Size,
    blurred,
    chance,
    colour,
    fractal,
    mix,
    noise,
    photograph,
    pick,
    shifted,
    spread,
    to_planes,
    unit,
)
from lithoscope.synthetic.rock import DARK, GREEN, WHITE, Rock, rock_colours
from lithoscope.training.trays.replay import Sample
from lithoscope.training.trays.targets import JOINT, ROCK, SKELETON

FACE_PX = 160


@dataclass(frozen=True)
class FaceSamples:
    """`texture` gives a photo of unbroken core."""

    texture: Callable[[Generator], Pixels | None]

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        turns = int(rng.integers(4))
        pixels, joints = (
            np.rot90(each, turns) for each in cracked_face(rng, (FACE_PX, FACE_PX), self.texture(rng))
        )
        yield {"images": pixels.transpose(2, 0, 1).copy(), "joints": joints.copy()}


def cracked_face(rng: Generator, size: Size, texture: Pixels | None) -> tuple[Pixels, Pixels]:
    """A picture and its joint map."""
    courses = _courses(rng, size)
    planes = _blocks(rng, size, courses, texture)
    _weather(rng, planes, size)
    mask, skeleton = np.zeros((2, *size), np.uint8)
    widest_px = spread(rng, 1.2, 24)
    for number, course in enumerate(courses):
        gap, line = paint_joint(
            rng, planes, course, max(0.8, widest_px * (spread(rng, 0.15, 1) if number else 1))
        )
        mask, skeleton = mask | gap, skeleton | line
    joints = np.select([skeleton > 0, mask > 0], [SKELETON, JOINT], ROCK).astype(np.uint8)
    return photograph(rng, planes, CORE_PX, blur_px=1.3), joints


def _blocks(rng: Generator, size: Size, courses: list[Field], texture: Pixels | None) -> Planes:
    """The blocks between the joints face different ways, and may be of different rock."""
    lines = np.ones(size, np.uint8)
    cv2.polylines(lines, [np.rint(course).astype(np.int32) for course in courses], False, (0,))
    count, blocks = cv2.connectedComponents(lines, connectivity=4)
    planes = _rock(rng, size, texture)
    if chance(rng, 0.3):
        mix(planes, _rock(rng, size, texture), (blocks == 1) * np.float32(rng.uniform(0.3, 1)))
    tones = rng.lognormal(0, rng.uniform(0, 0.25), count).astype(np.float32)
    return planes * cv2.medianBlur(tones[blocks.astype(int)], 3)


def _rock(rng: Generator, size: Size, texture: Pixels | None) -> Planes:
    if texture is None or chance(rng, 0.55):
        return rock_colours(rng, Rock.random(rng), size, CORE_PX * spread(rng, 0.6, 3), False)
    zoom = spread(rng, 0.8, 3)
    middle = cv2.resize(texture[CORE_PX // 5 : -CORE_PX // 5, : size[1]], None, fx=zoom, fy=zoom)
    planes = to_planes(np.pad(middle, ((0, size[0]), (0, size[1]), (0, 0)), "reflect")[: size[0], : size[1]])
    return planes * (rng.uniform(70, 200) / (planes.mean(axis=(0, 2), keepdims=True) + 10))


def _courses(rng: Generator, size: Size) -> list[Field]:
    courses: list[Field] = []
    grain, scatter = rng.uniform(0, np.pi), spread(rng, 0.05, 3)  # joints often come in a set
    for _ in range(pick(rng, (0, 1, 1, 1, 2, 2, 3, 5))):
        if courses and chance(rng, 0.5):
            courses.append(branch_of(rng, pick(rng, courses), size[1] * spread(rng, 0.3, 1.5)))
        else:
            course = wandering(rng, np.zeros(2), rng.normal(grain, scatter), size[1] * spread(rng, 0.8, 4))
            courses.append(course - course[len(course) // 2] + rng.uniform(0.05, 0.95, 2) * size[::-1])
    return courses


def _weather(rng: Generator, planes: Planes, size: Size) -> None:
    """Relief, lichen, pits, the edges of flakes and paint: dark marks that are no joints."""
    if chance(rng, 0.8):
        relief = fractal(rng, size, spread(rng, 20, 120), 1.5, rng.uniform(0.4, 0.7))
        slope = relief - shifted(relief, *pick(rng, ((0, 1), (1, 1), (-1, 1))))
        planes *= 1 + np.tanh(slope / slope.std() * spread(rng, 0.05, 0.36))
    for _ in range(rng.integers(3)):
        patches = fractal(rng, size, spread(rng, 6, 90), 1.5, rng.uniform(0.55, 0.85))
        cover = unit((patches - rng.uniform(0.3, 1.8)) * spread(rng, 1, 8)) * rng.uniform(0.3, 0.85)
        mix(planes, colour(rng, pick(rng, (DARK, DARK, GREEN, WHITE))), cover)
    for _ in range(rng.poisson(0.8)):
        flake = (fractal(rng, size, spread(rng, 30, 150), 3, 0.45) > rng.uniform(0, 1)).astype(np.float32)
        shadow = blurred(shifted(flake, rng.normal(0, 1), spread(rng, 1, 5)), spread(rng, 0.6, 3)) * (
            1 - flake
        )
        planes *= 1 + flake * rng.normal(0, 0.12) - shadow * rng.uniform(0.05, 0.45)
    if chance(rng, 0.6):  # shadows in the hollows of a rough face
        hollows = noise(rng, size, spread(rng, 2.5, 9), spread(rng, 1.5, 5)) + 0.5 * fractal(
            rng, size, 40, 2, 0.7
        )
        shade = unit((hollows - rng.uniform(1.2, 2.2)) * spread(rng, 1, 4))
        planes *= (
            1 - shade * rng.uniform(0.25, 0.75) + shifted(shade, 0, 3) * (1 - shade) * rng.uniform(0, 0.25)
        )
    if chance(rng, 0.12):
        ends = rng.random((2, 2)) * size[::-1]
        stroke(rng, planes, ends, colour(rng, pick(rng, INKS[1:])), spread(rng, 1.5, 8))
