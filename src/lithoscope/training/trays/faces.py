"""Flat rock with cracks that run any way, so that BATNet-Lite also traces pictures that are not core."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.images import Pixels
from lithoscope.synthetic.camera import photograph
from lithoscope.synthetic.paint import Planes, Size, blurred, chance, noise, shifted, spread, to_planes, unit
from lithoscope.synthetic.rock import Rock, rock_colours
from lithoscope.training.trays.targets import ANY_CLASS, JOINT, ROCK, SKELETON, Target


def _rock_face(rng: Generator, size: Size, texture: Pixels | None) -> Planes:
    if texture is None or chance(rng, 0.5):
        return rock_colours(rng, Rock.random(rng), size, CORE_PX * spread(rng, 0.7, 3), False)
    zoom = spread(rng, 1, 3)
    middle = cv2.resize(texture[CORE_PX // 5 : -CORE_PX // 5], None, fx=zoom, fy=zoom)
    return to_planes(np.pad(middle, ((0, size[0]), (0, size[1]), (0, 0)), "reflect")[: size[0], : size[1]])


def cracked_face(rng: Generator, size: Size, texture: Pixels | None) -> Target:
    planes = _rock_face(rng, size, texture)
    ink, skeleton = np.zeros((2, *size), np.uint8)
    grain, scatter = rng.uniform(0, np.pi), spread(rng, 0.05, 3)  # joints often come in a set
    for _ in range(rng.integers(1, 7)):
        count = int(rng.integers(15, 200))
        heading = rng.normal(grain, scatter) + np.cumsum(rng.normal(0, spread(rng, 0.01, 0.08), count))
        heading += rng.normal(0, spread(rng, 0.1, 0.6), count)
        path = np.cumsum(4 * np.column_stack([np.cos(heading), np.sin(heading)]), axis=0)
        path = np.rint(path - path[count // 2] + rng.random(2) * size[::-1]).astype(np.int32)
        widths = spread(rng, 1, 12) * np.exp(0.3 * noise(rng, (1, count), 6)[0])
        for step in range(count - 1):
            cv2.polylines(ink, [path[step : step + 2]], False, (255,), max(1, round(widths[step])))
        cv2.polylines(skeleton, [path], False, (1,))
    cover = blurred(ink / np.float32(255), 0.6)
    planes *= 1 + shifted(cover, *rng.normal(0, 1.5, 2)) * rng.uniform(0, 0.3)  # the lit lip
    planes *= 1 - cover * unit(rng.uniform(0.6, 0.95) + 0.1 * noise(rng, size, 8))
    return Target(
        photograph(rng, planes, CORE_PX, blur_px=1.2),
        np.select([skeleton > 0, ink > 0], [SKELETON, JOINT], ROCK).astype(np.uint8),
        np.full(size[1], ANY_CLASS, np.uint8),
        np.zeros(size[1], np.float32),
    )
