"""Uneven light, and what a camera does to a picture."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels, encode
from lithoscope.synthetic.paint import Planes, blurred, chance, colour, noise, spread, to_pixels, unit


def photograph(rng: Generator, planes: Planes, core_px: float, blur_px: float) -> Pixels:
    """`planes` under any light, with a blur of up to `blur_px`."""
    size = height, width = planes.shape[1], planes.shape[2]
    light = 1 + noise(rng, size, max(size) / 1.5) * rng.uniform(0, 0.14)
    if chance(rng, 0.22):  # the shadow of a post, a roof or the photographer
        angle = rng.uniform(0, np.pi)
        x = (np.arange(width, dtype=np.float32) - rng.uniform(0, width)) * float(np.cos(angle))
        y = (np.arange(height, dtype=np.float32) - rng.uniform(0, height)) * float(np.sin(angle))
        inside = core_px * spread(rng, 0.15, 8) - abs(x + y[:, None])
        light *= 1 - unit(inside / (core_px * spread(rng, 0.03, 0.7))) * rng.uniform(0.2, 0.55)
    planes *= light
    planes *= colour(rng, (128, 128, 128), 0.065) / 124
    planes *= min(1.0, rng.uniform(225, 275) / float(np.quantile(planes[:, ::8, ::8], 0.85) + 1))  # exposure
    if chance(rng, 0.3):  # haze
        planes += (200 - planes) * rng.uniform(0, 0.2)
    planes += noise(rng, size, 1) * spread(rng, 0.5, 4)
    pixels = blurred(to_pixels(planes), spread(rng, 0.35, max(0.36, blur_px)))
    if chance(rng, 0.25):
        pixels = cv2.addWeighted(pixels, 1.8, blurred(pixels, 1.5), -0.8, 0)
    if chance(rng, 0.3):
        saved = np.frombuffer(encode(pixels, quality=int(rng.integers(35, 90))), np.uint8)
        pixels = np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR))[:, :, ::-1]
    return np.ascontiguousarray(pixels)
