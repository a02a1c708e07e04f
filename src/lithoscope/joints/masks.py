"""Joint masks as people save them, and lining them up with their photo."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from lithoscope.errors import InputError
from lithoscope.images import TURNS, image_size, opened
from lithoscope.inference.thinning import Mask

# More grey levels than this are not classes, but smoothed edges or JPEG noise.
MOST_CLASSES = 16


def read_mask(path: Path) -> Mask:
    """Whatever is not black: 0 and 1, 0 and 255, 1-bit, a palette, colours, or paint on a clear layer."""
    with opened(path) as image:
        image.load()  # which turns a TIFF, and drops its tag
        turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
        levels = _levels(image if turn is None else image.transpose(turn))
    joints = levels > 0
    used = np.unique(levels[joints])
    return levels > used[-1] / 2 if len(used) > MOST_CLASSES else joints


def _levels(image: Image.Image) -> np.ndarray:
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("RGBA").getchannel("A"))
        if alpha.min() == 0:
            return alpha
    if len(image.getbands()) == 1 and image.mode != "P":
        return np.asarray(image)
    red, green, blue = map(np.asarray, image.convert("RGB").split())
    brightness = np.maximum(np.maximum(red, green), blue)
    # A palette's background is its black or, where that does not tell, its first entry.
    return (
        np.asarray(image)
        if image.mode == "P" and not brightness.min() == 0 < brightness.max()
        else brightness
    )


def aligned(mask: Mask, photo: Path) -> Mask:
    """The mask over the photo as a viewer shows it.

    One that fits the photo only before its EXIF rotation was drawn on the stored pixels, and is turned too.
    """
    turn = turn_to_fit(mask.shape[::-1], photo)
    return mask if turn is None else np.asarray(Image.fromarray(mask.view(np.uint8)).transpose(turn)) > 0


def turn_to_fit(size_px: tuple[int, ...], photo: Path) -> Image.Transpose | None:
    """How a label of this size must be turned, if at all. An `InputError` if it cannot be the photo's."""
    if size_px == (shown := image_size(photo)):
        return None
    with opened(photo) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if size_px == shown[::-1] and orientation in (5, 6, 7, 8):
        return TURNS[orientation]
    raise InputError("The label is for {} x {} pixels, and the image is {} x {}.".format(*size_px, *shown))
