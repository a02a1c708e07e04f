"""An image whose header is read, and whose pixels are not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngImageFile

from lithoscope.errors import InputError
from lithoscope.images.deep import decode_deep, shown
from lithoscope.images.formats import FORMATS
from lithoscope.images.jpeg import decode_jpeg
from lithoscope.images.pixels import Pixels

MAX_MEGAPIXELS = 150
TOO_LARGE = f"The image is larger than the limit of {MAX_MEGAPIXELS} megapixels."
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class StoredImage:
    """`decode` takes the least scale that will do. `orientation` is the turn still to make, as in EXIF."""

    size_px: tuple[int, int]
    decode: Callable[[float], Pixels]
    orientation: int = 1

    @property
    def upright_size_px(self) -> tuple[int, int]:
        return turned_size(self.size_px, self.orientation)

    def upright(self, min_scale: float) -> Pixels:
        pixels, turn = self.decode(min_scale), TURNS.get(self.orientation)
        return pixels if turn is None else np.asarray(Image.fromarray(pixels).transpose(turn))


def check_size(size_px: tuple[int, int]) -> None:
    if size_px[0] * size_px[1] > MAX_MEGAPIXELS * 1e6:
        raise InputError(TOO_LARGE)


def turned_size(size_px: tuple[int, int], orientation: int) -> tuple[int, int]:
    return size_px[::-1] if orientation in (5, 6, 7, 8) else size_px


def plain_image(file: BinaryIO) -> StoredImage:
    """Any file of one image. (Pillow's own `exif_transpose` can fail on unrelated tags.)"""
    image = Image.open(file, formats=FORMATS)
    check_size(image.size)
    deep = is_deep_png(image)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    return StoredImage(image.size, partial(_decode, file, image, deep), orientation)


def is_deep_png(image: Image.Image) -> bool:
    return isinstance(image, PngImageFile) and ";16" in str(image.tile[0][3])


def _decode(file: BinaryIO, image: Image.Image, deep: bool, min_scale: float) -> Pixels:
    file.seek(0)
    if deep:
        return shown(decode_deep(file.read()), image.info.get("icc_profile"))
    if image.format in ("JPEG", "MPO"):
        image.draft("RGB", (max(1, int(image.width * min_scale)), max(1, int(image.height * min_scale))))
        if (pixels := decode_jpeg(file.read(), image.size)) is not None and image.mode != "CMYK":
            return pixels
    return as_rgb(image)


def as_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips deep grey to white
        return shown(np.asarray(image), image.info.get("icc_profile"))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
