"""Image files: which kinds can be read, their headers, and their pixels in 8-bit sRGB."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms
from PIL.PngImagePlugin import PngImageFile

from lithoscope.errors import InputError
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


# Which kinds of file hold photos, and which of them can be read.

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF", "GIF", "JPEG2000")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp"),
    *(".heic", ".heif", ".avif", ".gif", ".jp2"),
}
# Cameras' RAW files, and those of editors and microscopes. Many pass for a TIFF of their preview.
UNREAD = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".kdc", ".mef"),
    *(".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
    *(".x3f", ".psd", ".psb", ".xcf", ".jxl", ".jxr", ".exr", ".ecw", ".sid", ".tga", ".pcx", ".ppm", ".pgm"),
    *(".czi", ".zvi", ".nd2", ".lif", ".vsi"),
}
# Files that often hold photos, but that we do not look into.
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp"}

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_MEGAPIXELS is the guard
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # about odd EXIF tags, which do no harm


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


# Images of more than 8 bits, from scanners and RAW converters, made to look as their JPEGs do.

TOP = 65535
BRIGHTEST_FLOAT = 16  # highlights may lie above 1
LINEAR_QUARTILE = 1 / 8
LINEAR_MID_GREY = 170  # in sRGB, half of white is 128; with a gamma of 1.8, 146; and in linear light, 188


def decode_deep(content: bytes, page: int = 0) -> NDArray[Any]:
    """Grey, RGB or RGBA with every bit, of which Pillow keeps 8. A TIFF comes the right way up."""
    _, pages = cv2.imdecodemulti(
        np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED, range=(page, page + 1)
    )
    if not pages:
        raise ValueError("its pixels cannot be decoded")
    values = pages[0]
    return values if values.ndim == 2 else values[..., [2, 1, 0, 3][: values.shape[2]]]


def shown(values: NDArray[Any], profile: bytes | None) -> Pixels:
    """8-bit sRGB from height x width, or from height x width x channels with perhaps an alpha channel."""
    values = np.atleast_3d(values)
    colours = 3 if values.shape[2] >= 3 else 1
    levels, white = _levels(values[..., :colours])
    shares = np.minimum(np.arange(TOP + 1) / white, 1)
    linear = _profile_is_linear(profile)
    if linear or (linear is None and _looks_linear(shares[levels[::8, ::8]])):
        shares = np.where(shares < 0.0031308, 12.92 * shares, 1.055 * shares ** (1 / 2.4) - 0.055)
    pixels = np.rint(255 * shares).astype(np.uint8)[levels]
    if values.shape[2] > colours and (alpha := values[..., colours]).any():
        pixels[alpha == 0] = 255
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def _levels(values: NDArray[Any]) -> tuple[NDArray[np.uint16], int]:
    """16-bit values, and white. Sensors of 8 to 14 bits leave the upper bits empty, and do not say so."""
    if values.dtype != np.uint16:
        values = np.nan_to_num(values.astype(np.float32), posinf=0).clip(0)
        if (peak := values.max()) <= BRIGHTEST_FLOAT or peak > TOP:
            return np.rint(values * (TOP / (peak if peak > TOP else 1))).clip(0, TOP).astype(np.uint16), TOP
        values = np.rint(values).astype(np.uint16)
    bits = max(8, int(values.max()).bit_length())
    return values, TOP if bits > 14 else 2**bits - 1


def light_is_unknown(profile: bytes | None) -> bool:
    return _profile_is_linear(profile) is None


def _profile_is_linear(profile: bytes | None) -> bool | None:
    """None if there is no colour profile that can be used."""
    if not profile:
        return None
    try:
        stored = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        grey = Image.new("L", (1, 1), 128).convert("L" if "GRAY" in stored.profile.xcolor_space else "RGB")
        seen = ImageCms.profileToProfile(grey, stored, ImageCms.createProfile("sRGB"), outputMode="RGB")
    except OSError, ImageCms.PyCMSError:
        return None
    return bool(np.asarray(seen).mean() > LINEAR_MID_GREY)


def _looks_linear(shares: NDArray[np.float64]) -> bool:
    """In linear light, the shadows are darker than in almost any JPEG. Blank margins do not count."""
    greys = shares.mean(axis=2)
    greys = greys[(greys > 0.001) & (greys < 0.98)]
    return greys.size > 0 and bool(np.quantile(greys, 0.25) < LINEAR_QUARTILE)
