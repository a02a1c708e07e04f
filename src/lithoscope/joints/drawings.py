"""An image's labelled shapes, and the mask that they make."""

import base64
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from yaml import YAMLError

from lithoscope.errors import InputError
from lithoscope.images import TURNS, image_size, opened
from lithoscope.inference.thinning import Mask

LINE_PX = 3
SUBPIXEL_BITS = 4
# As a share of the image. Tools let a point stray past the edge, but not this far.
FURTHEST_OUTSIDE = 0.25
# The tools' own names for what is not labelled.
BACKGROUND = {"background", "_background_", "__background__", "__ignore__"}
MALFORMED = (ValueError, TypeError, AttributeError, IndexError, OverflowError, OSError)

Size = tuple[int, int]


@dataclass(frozen=True)
class Outline:
    """A polygon or a line, with (0, 0) at the image's corner. `shares` go from 0 to 1, not by pixels."""

    points: NDArray[np.float64]
    closed: bool
    shares: bool = False

    def mask(self, size_px: Size) -> Mask:
        points = self.points * size_px if self.shares else self.points
        if not (np.abs(points / size_px - 0.5) <= 0.5 + FURTHEST_OUTSIDE).all():
            raise InputError("The label has points far outside the image.")
        if self.closed and (inside := _inside(points, size_px)).any():
            return inside
        canvas, fixed = np.zeros(size_px[::-1], np.uint8), np.rint((points - 0.5) * 2**SUBPIXEL_BITS)
        # OpenCV adds a pixel to the thickness.
        cv2.polylines(canvas, [fixed.astype(np.int32)], False, 1, LINE_PX - 1, shift=SUBPIXEL_BITS)
        return canvas.view(bool)


@dataclass(frozen=True)
class Runs:
    """Counts of blank and labelled pixels by turns: along the rows of a box, or down the whole image."""

    lengths: Sequence[int]
    box_px: tuple[int, int, int, int] | None = None  # left, top, width, height

    def mask(self, size_px: Size) -> Mask:
        left, top, width, height = self.box_px or (0, 0, *size_px)
        if sum(self.lengths) != width * height or width * height > 4 * size_px[0] * size_px[1]:
            raise ValueError("its run lengths do not cover the image")
        pixels = np.repeat(np.arange(len(self.lengths)) % 2 == 1, self.lengths)
        return _pasted(pixels.reshape((height, width), order="C" if self.box_px else "F"), left, top, size_px)


@dataclass(frozen=True)
class Patch:
    """A small mask, as a PNG in base 64."""

    png: str
    left_px: int
    top_px: int

    def mask(self, size_px: Size) -> Mask:
        pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(self.png)), formats=["PNG"]).convert("L"))
        return _pasted(pixels > 0, self.left_px, self.top_px, size_px)


@dataclass(frozen=True)
class Paint:
    """One class of a mask that has a legend."""

    path: Path
    colour: int

    def mask(self, size_px: Size) -> Mask:
        return colours_in(self.path) == self.colour


@dataclass(frozen=True)
class Shape:
    name: str  # of its class
    form: Outline | Runs | Patch | Paint | str  # or the word for something that outlines no joint


@dataclass(frozen=True)
class Drawing:
    """One image's shapes, with the image's size and the classes as the label gives them.

    If it is `layered`, the lowest shape is first, and one of the background rubs out those under it.
    """

    shapes: Sequence[Shape]
    size_px: Size | None = None
    classes: tuple[str, ...] = ()
    layered: bool = False

    def mask_over(self, photo: Path, joints: Collection[str]) -> Mask:
        size_px = self.size_px or image_size(photo)
        turn_to_fit(size_px, photo)  # before a canvas of any size is made
        mask = np.zeros(size_px[::-1], bool)
        for shape in self.shapes:
            is_joint = shape.name in joints
            if isinstance(shape.form, str):
                if is_joint:
                    raise InputError(
                        f"The label has a {shape.form}, which outlines no joint. Use polygons or lines."
                    )
            elif is_joint or (self.layered and shape.name in BACKGROUND):
                with reading("outlines"):
                    np.copyto(mask, is_joint, where=shape.form.mask(size_px))
        return aligned(mask, photo)


def class_name(text: Any) -> str:
    return str(text).strip().casefold()


@contextmanager
def reading(kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"The label is not in {kind} format: it has no {error}.") from error
    except (*MALFORMED, ParseError, YAMLError, cv2.error) as error:
        raise InputError(f"The label cannot be read as {kind}: {error}.") from error


def _inside(points: NDArray[np.float64], size_px: Size) -> Mask:
    """The pixels whose centres are in the polygon. OpenCV would add its outline, half of a thin joint."""
    starts, ends = points - 0.5, np.roll(points, -1, axis=0) - 0.5
    left, top = np.ceil(starts.min(axis=0)).astype(int)
    right, bottom = np.ceil(starts.max(axis=0)).astype(int)
    rows = np.arange(top, bottom)[:, None]
    row, edge = np.nonzero((starts[:, 1] <= rows) != (ends[:, 1] <= rows))
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    column = np.ceil(x0 + (top + row - y0) * (x1 - x0) / (y1 - y0)).astype(int).clip(left, right)
    crossed = np.zeros((bottom - top, right - left + 1), bool)
    np.logical_xor.at(crossed, (row, column - left), True)
    return _pasted(np.logical_xor.accumulate(crossed, axis=1), left, top, size_px)


def _pasted(patch: Mask, left: int, top: int, size_px: Size) -> Mask:
    mask = np.zeros(size_px[::-1], bool)
    patch = patch[max(0, -top) :, max(0, -left) :]
    window = mask[max(0, top) :, max(0, left) :][: patch.shape[0], : patch.shape[1]]
    window[:] = patch[: window.shape[0], : window.shape[1]]
    return mask


# Joint masks as people save them, and lining them up with their photo.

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
