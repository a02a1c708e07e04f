"""Photos as RGB arrays, the way a viewer shows them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from lithoscope.errors import InputError, LithoscopeError, memory_errors
from lithoscope.files import split_page
from lithoscope.images.pdf import pdf_photo
from lithoscope.images.pixels import Pixels
from lithoscope.images.stored import (
    FORMATS,
    TOO_LARGE,
    UNREAD,
    StoredImage,
    check_size,
    is_pdf,
    is_tiff,
    plain_image,
)
from lithoscope.images.tiff import tiff_page


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, the right way up."""
    with _stored(path) as image:
        return image.upright_size_px


def read_image(path: Path, min_scale: float = 1.0) -> Pixels:
    """Height x width x RGB. A JPEG is decoded smaller, and sooner, when `min_scale` allows."""
    with _stored(path) as image:
        return image.upright(min_scale)


@dataclass(frozen=True)
class Raster:
    """A photo's pixels, perhaps decoded smaller than its full `size_px`."""

    pixels: Pixels
    size_px: tuple[int, int]

    @classmethod
    def decode(cls, path: Path, min_scale: float) -> Raster:
        return cls(read_image(path, min(1, min_scale)), image_size(path))

    @property
    def scale(self) -> float:
        return max(self.pixels.shape[:2]) / max(self.size_px)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """An image file as Pillow sees it, undecoded and unturned: for masks, whose values are not colours."""
    with input_errors(path), Path(path).open("rb") as file, Image.open(file, formats=FORMATS) as image:
        check_size(image.size)
        yield image


@contextmanager
def _stored(path: Path) -> Iterator[StoredImage]:
    source, page = split_page(Path(path))
    if (suffix := source.suffix.lower()) in UNREAD:
        raise InputError(f"Lithoscope does not read {suffix[1:].upper()} files. Export it as JPEG or TIFF.")
    # Given a path, Pillow maps plain TIFFs into memory, and garbles those that EXIF turns.
    with input_errors(path), source.open("rb") as file:
        if is_pdf(source):
            yield pdf_photo(source, page)
        else:
            yield tiff_page(file, page) if is_tiff(source) else plain_image(file)


@contextmanager
def input_errors(path: Path) -> Iterator[None]:
    """Whatever is wrong with an image's file leaves the block as an `InputError`."""
    try:
        with memory_errors(f"read {path}"):
            yield
    except LithoscopeError:
        raise
    except Image.DecompressionBombError:
        raise InputError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise InputError("The file is not an image, or its header is damaged.") from None
    except Exception as error:  # each decoder has errors of its own
        if reason := getattr(error, "strerror", None):
            raise InputError(f"The file cannot be read: {reason}.") from error
        raise InputError(f"The image is damaged: {str(error).rstrip('.')}.") from error
