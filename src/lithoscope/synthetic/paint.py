"""Noise, colours and ink: what every rendered thing is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lithoscope.images import Pixels, decode, encode

Field = NDArray[Any]  # float32, height x width
Planes = NDArray[Any]  # float32, RGB x height x width, 0 to 255: far quicker to shade than interleaved
Size = tuple[int, int]  # height, width

INKS = ((15, 15, 20), (190, 30, 40), (200, 50, 60), (240, 240, 235), (235, 205, 40), (30, 60, 170))


def pick[T](rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def chance(rng: Generator, probability: float) -> bool:
    return rng.random() < probability


def spread(rng: Generator, low: float, high: float) -> float:
    """A value that is uniform on a log scale."""
    return float(low * (high / low) ** rng.random())


def colour(rng: Generator, rgb: Any, jitter: float = 0.04) -> Planes:
    """A colour near `rgb`, shaped to multiply a field."""
    varied = np.ravel(rgb) * np.exp(rng.normal(0, jitter, 3) * 0.4 + rng.normal(0, 2 * jitter))
    return varied.clip(0, 255).astype(np.float32).reshape(3, 1, 1)


def noise(rng: Generator, size: Size, cell_px: float, stretch: float = 1.0) -> Field:
    """Smooth noise of about unit deviation, `stretch` times longer along x."""
    rows, columns = (
        int(n / max(1, cell)) + 3 for n, cell in zip(size, (cell_px, cell_px * stretch), strict=True)
    )
    grid = (rng.random((rows, columns), np.float32) - 0.5) * 4
    return cv2.resize(grid, size[::-1], interpolation=cv2.INTER_CUBIC)


def fractal(rng: Generator, size: Size, coarse_px: float, fine_px: float, falloff: float = 0.6) -> Field:
    """Noise at every scale from `coarse_px` down to `fine_px`; a higher `falloff` is rougher."""
    cell, weight, power = max(coarse_px, 1.0), 1.0, 0.0
    total: Field = np.zeros((1, 1), np.float32)
    while True:
        shape = int(size[0] / cell) + 2, int(size[1] / cell) + 2
        grid = (rng.random(shape, np.float32) - 0.5) * (4 * weight)
        total = cv2.resize(total, shape[::-1], interpolation=cv2.INTER_CUBIC) + grid
        cell, weight, power = cell / 2.1, weight * falloff, power + weight**2
        if cell < max(fine_px, 1):
            return cv2.resize(total / power**0.5, size[::-1], interpolation=cv2.INTER_CUBIC)


def blurred(field: Field, sigma_px: float) -> Field:
    if sigma_px < 2:
        return cv2.GaussianBlur(field, (0, 0), max(sigma_px, 0.1))
    box = (2 * int(1.2 * sigma_px) + 1,) * 2
    return cv2.blur(cv2.blur(field, box), box)


def shifted(field: Field, dx: float, dy: float) -> Field:
    matrix = np.array([[1.0, 0, round(dx)], [0, 1.0, round(dy)]])
    return cv2.warpAffine(field, matrix, field.shape[1::-1], None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)


def unit(field: Field) -> Field:
    return field.clip(0, 1)


def mix(planes: Planes, paint: Planes | float, cover: Field) -> None:
    planes += (paint - planes) * cover


def window(field: Field, top: float, left: float, size: Size) -> tuple[Any, Any]:
    """Indices into `field`, and into a patch of `size` at (left, top), of where the two overlap."""
    outer, inner = [], []
    for start, length, limit in zip((round(top), round(left)), size, field.shape[-2:], strict=True):
        low = min(max(start, 0), limit)
        high = max(min(start + length, limit), low)
        outer.append(slice(low, high))
        inner.append(slice(low - start, high - start) if high > low else slice(0, 0))
    return (..., *outer), (..., *inner)


def stamp(planes: Planes, paint: Planes, cover: Field, top: float, left: float) -> None:
    """Lay a patch of one colour, or of its own pixels, anywhere on or partly off `planes`."""
    there, here = window(planes, top, left, cover.shape)
    mix(planes[there], paint[here] if paint.shape[1:] == cover.shape else paint, cover[here])


def lettering(rng: Generator, text: str, height_px: float, by_hand: bool = True) -> Field:
    """The ink of one line of text."""
    font, weight = int(pick(rng, (0, 2, 6) if by_hand else (0, 2))), int(rng.integers(1, 4))
    scale = max(1.0, height_px / 40)
    (width, height), _ = cv2.getTextSize(text, font, scale, round(weight * scale))
    pad = height // 4 + 1
    ink = np.zeros((height + 2 * pad, width + 2 * pad), np.uint8)
    cv2.putText(ink, text, (pad, height + pad // 2), font, scale, (255,), round(weight * scale), cv2.LINE_AA)
    if by_hand:
        y, x = np.indices(ink.shape, np.float32)
        x += noise(rng, ink.shape, height / 2) * (height / 24) + (y - height * 0.7) * rng.uniform(-0.1, 0.35)
        y += noise(rng, ink.shape, height / 1.5) * (height / 18)
        ink = np.asarray(cv2.remap(ink, x, y, cv2.INTER_LINEAR))
    size = max(2, round(ink.shape[1] * height_px / ink.shape[0])), max(2, round(height_px))
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def jotting(rng: Generator) -> str:
    """Something that a logger might write."""
    number = rng.integers(1, 999)
    words = ("EOH", "BOX", "RUN", "CL", "Qz", "END", "LOSS", "DDH", "SAMPLE", "m", "No", "ft", "II", "H")
    return pick(
        rng,
        (f"{number}", f"{number / 10}", f"{number % 20}/{number % 13}", f"{pick(rng, words)} {number % 90}"),
    )


def to_pixels(planes: Planes) -> Pixels:
    return np.asarray(cv2.merge([cv2.convertScaleAbs(plane) for plane in np.maximum(planes, 0)]))


def to_planes(pixels: Field) -> Planes:
    return np.array(cv2.split(pixels), np.float32)


# A see-through sheet on which core is painted before it is laid in a tray.


@dataclass
class Layer:
    """Colours already multiplied by their `cover`, so that neighbours add up without a seam."""

    planes: Planes
    cover: Field

    @classmethod
    def clear(cls, size: Size) -> Layer:
        return cls(np.zeros((3, *size), np.float32), np.zeros(size, np.float32))

    def add(self, columns: slice, planes: Planes, cover: Field) -> None:
        """Paint behind what is there already."""
        cover = np.minimum(cover, 1 - self.cover[:, columns])
        self.planes[:, :, columns] += planes * cover
        self.cover[:, columns] += cover

    def add_beneath(self, lower: Layer, core_px: float, shadow: float) -> None:
        """Fill the gaps with a lower layer, which darkens towards whatever overhangs it."""
        light = 1 - shadow * unit(blurred(self.cover, core_px / 20) * 1.8 - 0.3)
        room = np.minimum(lower.cover, 1 - self.cover)
        self.planes += lower.planes * (light * room / np.maximum(lower.cover, 1e-3))
        self.cover += room

    def drop(self, thing: Planes, centre: tuple[float, float], turn_deg: float) -> Field:
        """Lay a rectangular thing on top, a little askew. Returns its cover."""
        height, width = thing.shape[1:]
        pad = 4 + max(height, width) // 7
        size = height + 2 * pad, width + 2 * pad
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), turn_deg * min(1, height / width), 1)
        matrix[:, 2] += pad
        parts = [*np.ascontiguousarray(thing, np.float32), np.ones((height, width), np.float32)]
        turned = np.array([cv2.warpAffine(part, matrix, size[::-1]) for part in parts])
        there, here = window(self.cover, centre[1] - size[0] / 2, centre[0] - size[1] / 2, size)
        shadow = 0.5 * shifted(blurred(turned[3], pad / 5), 0, pad / 6)[here]
        cover = np.zeros_like(self.cover)
        cover[there] = turned[3][here]
        self.planes[there] = self.planes[there] * (1 - shadow) * (1 - cover[there]) + turned[:3][here]
        mix(self.cover[there], 1.0, cover[there])
        return cover

    def lay_in(self, channel: Planes, core_px: float, shadow: float) -> None:
        """Paint it, and the shadow that it casts, on a bare channel."""
        near = shifted(blurred(self.cover, core_px / 7), 0, core_px / 25)
        channel *= (1 - unit(near * 1.6) * shadow) * (1 - self.cover)
        channel += self.planes


# Uneven light, and what a camera does to a picture.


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
        pixels = decode(encode(pixels, quality=int(rng.integers(35, 90))))
    return np.ascontiguousarray(pixels)
