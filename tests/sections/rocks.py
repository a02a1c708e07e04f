"""Drawn rocks that differ in colour and grain size, and a backbone that can tell them apart."""

import csv

import cv2
import numpy as np

from lithoscope.images import encode
from lithoscope.thinsection import backbone

ROCKS = {"Grit": ((170, 110, 80), 24), "Mud": ((90, 90, 120), 3), "Silt": ((120, 150, 110), 9)}


def draw(colour, grain_px, seed, size=(300, 240)):
    random = np.random.default_rng(seed)
    grains = random.normal(0, 30, (size[1] // grain_px, size[0] // grain_px, 1)) + colour
    return cv2.resize(grains.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)


def write_rocks(folder, slides):
    for label, (colour, grain_px) in ROCKS.items():
        (folder / label).mkdir()
        for slide in slides:
            for view, light in enumerate(("ppl", "xpl")):
                # Training slides are lit unevenly; later ones are typical of their class.
                tint = np.add(colour, np.random.default_rng(slide).normal(0, 8, 3) * (slide < 5))
                pixels = draw(tint, grain_px, [slide, view, grain_px])
                (folder / label / f"{label[0]}{slide}_{light}.jpg").write_bytes(encode(pixels))
    return folder


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Filters:
    calls = 0

    def __call__(self, views):
        Filters.calls += 1
        return np.stack([self._describe(np.float32(view[::2, ::2])) for view in views])

    def _describe(self, view):
        bands = [view - cv2.blur(view, (side, side)) for side in (3, 7, 15)]
        return np.concatenate([cv2.mean(part)[:3] for part in (view, *map(np.abs, bands))], dtype=np.float32)


def use_filters(patch):
    patch.setattr(backbone, "Texture", Filters)
    backbone._opened.cache_clear()
    Filters.calls = 0
