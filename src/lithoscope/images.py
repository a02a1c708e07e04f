"""Photos as RGB arrays, the way a viewer shows them."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from lithoscope.errors import InputError, UsageError
from lithoscope.files import InputFile, Inputs, find_inputs

Pixels = NDArray[np.uint8]

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".heif"}
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "HEIF", "GIF")
MAX_MEGAPIXELS = 150
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_MEGAPIXELS is the guard
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # about odd EXIF tags, which do no harm


def find_images(inputs: Inputs) -> list[InputFile]:
    if images := find_inputs(inputs, SUFFIXES):
        return images
    raise UsageError("No images were found. Lithoscope reads JPEG, PNG, TIFF, BMP, WebP and HEIC.")


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """The undecoded image. Whatever is wrong with the file leaves the block as an `InputError`."""
    too_large = f"The image is larger than the limit of {MAX_MEGAPIXELS} megapixels."
    try:
        # Given a path, Pillow maps plain TIFFs into memory, and garbles those that EXIF turns.
        with Path(path).open("rb") as file, Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise InputError(too_large)
            yield image
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError("The file is not an image, or its header is damaged.") from None
    except MemoryError:
        raise InputError("There is not enough memory to read the image.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"The file cannot be read: {reason}.") from error
        raise InputError(f"The image is damaged: {error}.") from error


def image_size(path: Path) -> tuple[int, int]:
    """Width and height after EXIF rotation."""
    with opened(path) as image:
        return (image.height, image.width) if _orientation(image) in (5, 6, 7, 8) else image.size


def read_image(path: Path, min_scale: float = 1.0) -> Pixels:
    """Height x width x RGB. A JPEG is decoded smaller, and sooner, when `min_scale` allows."""
    with opened(path) as image:
        image.draft("RGB", (max(1, int(image.width * min_scale)), max(1, int(image.height * min_scale))))
        image.load()
        turn = TURNS.get(_orientation(image))
        return _as_rgb(image if turn is None else image.transpose(turn))


@dataclass(frozen=True)
class Raster:
    """A photo's pixels, perhaps decoded smaller than its full `size_px`."""

    pixels: Pixels
    size_px: tuple[int, int]

    @classmethod
    def decode(cls, path: Path, min_scale: float) -> "Raster":
        return cls(read_image(path, min(1, min_scale)), image_size(path))

    @property
    def scale(self) -> float:
        return max(self.pixels.shape[:2]) / max(self.size_px)


def _orientation(image: Image.Image) -> int:
    """Pillow's TIFF reader has already turned the image. (`exif_transpose` can fail on unrelated tags.)"""
    return 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)


def _as_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips deep grey to white
        deep = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        white = next((top for top in (1, 255, 4095, 65535) if deep.max() <= top), deep.max())
        image = Image.fromarray(np.rint(deep * (255 / white)).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def resized(pixels: Pixels, scale: float) -> Pixels:
    """Scaled without aliasing."""
    height, width = pixels.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while min(pixels.shape[1] // size[0], pixels.shape[0] // size[1]) >= 2:  # exact halving is far quicker
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    method = cv2.INTER_AREA if size[0] < 0.75 * pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def shrunk(pixels: Pixels, long_edge_px: int) -> Pixels:
    return resized(pixels, min(1, long_edge_px / max(pixels.shape[:2])))


def encode(pixels: Pixels, suffix: str = ".jpg", quality: int = 85) -> bytes:
    """An RGB or grey image as the bytes of a JPEG or PNG file."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, stored, options)[1].tobytes()
