"""Joint masks as people save them, and lining them up with their photo."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from lithoscope.errors import InputError
from lithoscope.images import TURNS, image_size, opened
from lithoscope.inference.thinning import Mask

# More grey levels than this may be smoothed edges or noise.
FEW_LEVELS = 3
# The colour in which Pascal VOC and LabelMe paint what is to be ignored.
VOID = 0xE0E0C0


def read_mask(path: Path) -> Mask:
    """Whatever is not black: 0 and 1, 0 and 255, numbers, a palette, colours, or paint on a clear layer."""
    with opened(path) as image:
        lossy, upright = image.format == "JPEG", _upright(image)
        levels = _levels(upright)
        if upright.mode in ("P", "RGB"):
            levels = np.where(_colours(upright) == VOID, 0, levels)
    return levels > levels.max() / 2 if lossy or _is_smoothed(levels) else levels > 0


def colours_in(path: Path) -> NDArray[np.int32]:
    """Each pixel's colour, as 0xRRGGBB."""
    with opened(path) as image:
        return _colours(_upright(image))


def _colours(image: Image.Image) -> NDArray[np.int32]:
    red, green, blue = (np.asarray(band, np.int32) for band in image.convert("RGB").split())
    return red << 16 | green << 8 | blue


def _upright(image: Image.Image) -> Image.Image:
    image.load()  # which turns a TIFF, and drops its tag
    turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _is_smoothed(levels: np.ndarray) -> bool:
    """The faint pixels of an edge or of noise lie beside brighter ones; a numbered joint's seldom do."""
    if len(np.unique(levels[levels > 0])) <= FEW_LEVELS:
        return False
    faint = (levels > 0) & (levels <= levels.max() / 2)
    outshone = cv2.dilate(levels.astype(np.float32), np.ones((3, 3))) > levels
    return bool(np.count_nonzero(faint & outshone) > 0.4 * np.count_nonzero(faint))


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
