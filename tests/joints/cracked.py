"""Drawn rock with dark cracks."""

import cv2
import numpy as np
from PIL import Image


def cracked(seed=0, height=64, width=96):
    rng = np.random.default_rng(seed)
    mask = np.zeros((height, width), np.uint8)
    cv2.line(mask, (0, int(rng.integers(height))), (width - 1, int(rng.integers(height))), 1, 4)
    pixels = rng.integers(150, 220, (height, width, 3), np.uint8)
    pixels[mask > 0] //= 5
    return pixels, mask > 0


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def write_pairs(folder, names, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        pixels, mask = cracked(seed)
        save(folder / "images" / f"{name}.png", pixels)
        save(folder / "masks" / f"{name}.png", mask)
    return folder


def read(path):
    return np.asarray(Image.open(path))
