"""The squares of a photomicrograph that a network looks at."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.errors import InputError
from lithoscope.images import Pixels, decode, encode, image_size, read_image, resized
from lithoscope.inference.session import Floats

VIEW_PX = 224
FIELD_PX = 2 * VIEW_PX
# Scale bars and captions sit along the long edges. They are cut off, so that they cannot become cues.
MARGIN = 0.11
FIXED_VIEWS = 6
OVERVIEWS = 2
SMALLEST_PX = 64
LONGEST_FIELD = 4  # times its height
# Finer detail than this says more about the file than about the rock. JPEG keeps colour more coarsely.
DETAIL_BLUR_PX = 1.6
COLOUR_BLUR_PX = 4.0
GREY_LEVEL = 115


@dataclass(frozen=True)
class Square:
    x: int
    y: int
    side: int

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.side), slice(self.x, self.x + self.side)


def read_field(path: Path) -> Pixels:
    """The image lying on its long side, without its margins, `FIELD_PX` high."""
    short_px = min(image_size(path))
    if short_px < SMALLEST_PX:
        raise InputError(f"The image is too small to show a rock: a side is under {SMALLEST_PX} pixels.")
    pixels = read_image(path, min(1.0, FIELD_PX / (short_px * (1 - 2 * MARGIN))))
    if pixels.shape[0] > pixels.shape[1]:
        pixels = np.asarray(cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE))
    height, width = pixels.shape[:2]
    top, left = round(MARGIN * height), max(0, width - LONGEST_FIELD * height) // 2
    field = pixels[top : height - top, left : width - left]
    return resized(field, FIELD_PX / len(field))


def evened(field: Pixels) -> Pixels:
    """The field as any camera, lamp and file would give it.

    Each channel is scaled to one root mean square ("shades of grey", Finlayson and Trezzi 2004), which undoes
    exposure and white balance. Blurring then removes the band in which size, focus and compression differ.
    """
    colours = np.asarray(cv2.GaussianBlur(field.astype(np.float32), (0, 0), DETAIL_BLUR_PX))
    levels = np.sqrt(cv2.mean(colours * colours)[:3])
    colours = np.asarray(cv2.transform(colours, np.diag(GREY_LEVEL / np.maximum(levels, 1))))
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)[..., None]
    colours = grey + cv2.GaussianBlur(colours - grey, (0, 0), COLOUR_BLUR_PX)
    return np.rint(colours.clip(0, 255)).astype(np.uint8)


def degraded(field: Pixels, random: np.random.Generator) -> Pixels:
    """The field in another light, softer or sharper, and saved smaller as a poorer JPEG."""
    gains = np.exp(random.uniform(-0.4, 0.4) + random.uniform(-0.1, 0.1, 3))
    small = resized(np.asarray(cv2.transform(field, np.diag(gains))), random.uniform(0.5, 1))
    softness = random.uniform(-0.8, 0.8)
    focused = cv2.addWeighted(small, 1 - softness, cv2.GaussianBlur(small, (0, 0), 1), softness, 0)
    saved = decode(encode(np.asarray(focused), quality=int(random.integers(40, 90))))
    return np.asarray(cv2.resize(saved, field.shape[1::-1]))


def squares_of(field: Pixels) -> list[Square]:
    """Two overviews for the fabric, then four details at twice the resolution for the grains."""
    height, width = field.shape[:2]
    half, spare = height // 2, width - height // 2
    overviews = [Square(0, 0, height), Square(width - height, 0, height)]
    return overviews + [Square(step * spare // 3, half * (step % 2), half) for step in range(4)]


def cut_view(field: Pixels, square: Square, turns: int = 0) -> Pixels:
    return np.rot90(resized(field[square.area], VIEW_PX / square.side), turns)


def fixed_views(field: Pixels) -> list[Pixels]:
    """Each is turned a quarter more than the last, since a section has no way up."""
    return [cut_view(field, square, turns) for turns, square in enumerate(squares_of(field))]


def random_view(field: Pixels, random: np.random.Generator) -> Pixels:
    """A part of the field as another objective, lamp and camera might show it."""
    height, width = field.shape[:2]
    side = round(height * np.exp(random.uniform(np.log(1 / 3), 0)))
    square = Square(int(random.integers(width - side + 1)), int(random.integers(height - side + 1)), side)
    coarse = resized(field[square.area], min(1.0, random.uniform(0.5, 1.35) * VIEW_PX / side))
    gains = np.exp(random.uniform(-0.35, 0.35) + random.uniform(-0.08, 0.08, 3))
    view = np.asarray(cv2.transform(resized(coarse, VIEW_PX / len(coarse)), np.diag(gains)))
    return np.rot90(view[:: random.choice([1, -1])], int(random.integers(4)))


def pooled(features: NDArray[np.floating]) -> Floats:
    """From ... x views x features to the features of whole images: the mean of the fixed views."""
    return features[..., :FIXED_VIEWS, :].mean(-2, dtype=np.float32)
