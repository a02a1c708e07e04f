"""A slide's fields of view: what is read from each photo, and which photos show the same field."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
import tifffile
from numpy.typing import NDArray

from lithoscope.errors import InputError
from lithoscope.files import file_of
from lithoscope.images import Pixels, decode, encode, image_size, opened, read_image, resized
from lithoscope.inference.dinov2 import PATCH_PX, open_dinov2
from lithoscope.inference.session import Floats, Session, as_batch
from lithoscope.thinsection.counting.resin import resin_mask
from lithoscope.thinsection.slides import MAGNIFICATION, SEPARATORS, VIEW

PLANE, CROSSED = "plane light", "crossed polars"
PLANE_WORDS = re.compile(r"pp|plane|lpna|paralel|white|单")
MICRONS_IN = {"nm": 0.001, "um": 1.0, "µm": 1.0, "μm": 1.0, "micron": 1.0, "mm": 1000.0}
LEAST_TRUE_DPI = 2000  # a coarser resolution in a file is only a size for printing

SMALLEST_PX = 64
LONGEST_SHAPE = 20  # times the short side
PICTURE_AREA_PX = 700**2
PATCHES = 1400
LAYERS = (6, 12)
TOKEN_CHANNELS = 96
EDGES_AREA_PX = 360**2
SAME_SHIFT_PX = 2  # in the picture of the edges, which makes it about 0.5 % of the field
LEAST_AGREEING_NINTHS = 6
MOST_SHIFT = 0.1

_opening = Lock()


@dataclass(frozen=True)
class Appearance:
    """The slow part of reading a photo: a smaller JPEG, its resin as a PNG, and DINOv2's patch tokens."""

    size_px: tuple[int, int]
    picture: bytes
    resin: bytes | None
    patches: tuple[int, int]
    packed_tokens: bytes

    @cached_property
    def pixels(self) -> Pixels:
        return decode(self.picture)

    @property
    def pores(self) -> NDArray[np.bool_] | None:
        if self.resin is None:
            return None
        return np.asarray(cv2.imdecode(np.frombuffer(self.resin, np.uint8), cv2.IMREAD_GRAYSCALE)) > 0

    @property
    def tokens(self) -> Floats:
        return np.frombuffer(self.packed_tokens, "<f2").reshape(*self.patches, -1).astype(np.float32)


@dataclass(frozen=True)
class View:
    """One photo. `light` is empty if its name does not say.

    `shift` leads from a place in the field's first view to that place in this one, in shares of the width and
    the height. It is None if no shift lays the two on each other.
    """

    file: str
    path: str
    digest: str
    size_px: tuple[int, int]
    light: str
    shift: tuple[float, float] | None = (0.0, 0.0)


@dataclass(frozen=True)
class Scale:
    um_per_px: float
    source: str


@dataclass(frozen=True)
class Field:
    """Points are in the pixels of the first view. `resin` is the share of that view which is pore."""

    views: tuple[View, ...]
    resin: float | None = None
    scale: Scale | None = None

    @property
    def first(self) -> View:
        return self.views[0]

    @property
    def aligned(self) -> list[View]:
        return [view for view in self.views if view.shift]


@dataclass(frozen=True)
class Slide:
    name: str
    fields: tuple[Field, ...]


def microns(typed: str | float) -> float | None:
    """None for what is no length. A number needs its unit in text, and is otherwise in micrometres.

    >>> microns("2um"), microns("0,2 mm"), microns("2")
    (2.0, 200.0, None)
    """
    if not isinstance(typed, str):
        return float(typed) if typed > 0 else None
    match = re.fullmatch(r"(\d*[.,]?\d+)\s*(\D+?)s?(?:/p\w+)?", typed.strip().lower())
    return (match and float(match[1].replace(",", ".")) * MICRONS_IN.get(match[2], 0)) or None


def read_appearance(path: Path) -> Appearance:
    width, height = image_size(path)
    if min(width, height) < max(SMALLEST_PX, max(width, height) / LONGEST_SHAPE):
        raise InputError(f"The image is too small or too narrow to count: {width} by {height} pixels.")
    pixels = read_image(path, min(1, (PICTURE_AREA_PX / width / height) ** 0.5))
    if pixels[..., 0].size > PICTURE_AREA_PX:
        pixels = with_area(pixels, PICTURE_AREA_PX)
    pores, tokens = resin_mask(pixels), patch_tokens(pixels)
    resin = None if pores is None else encode(pores.astype(np.uint8) * 255, ".png")
    patches = tokens.shape[0], tokens.shape[1]
    return Appearance(
        (width, height), encode(pixels, quality=92), resin, patches, tokens.astype("<f2").tobytes()
    )


def with_area(pixels: Pixels, area_px: int) -> Pixels:
    return resized(pixels, (area_px / pixels.shape[0] / pixels.shape[1]) ** 0.5)


def patch_tokens(pixels: Pixels) -> Floats:
    """Rows x columns x channels. Channels are summed in eights, which keeps distances (a count sketch)."""
    rows, columns = (round(side * (PATCHES / pixels[..., 0].size) ** 0.5) for side in pixels.shape[:2])
    image = cv2.resize(pixels, (columns * PATCH_PX, rows * PATCH_PX), interpolation=cv2.INTER_AREA)
    with _opening:
        network = _network()
    layers = [layer[0, 1:] - layer[0, 1:].mean(0) for layer in network(as_batch([np.asarray(image)]))]
    tokens = np.hstack([layer / (layer.std() + 1e-6) for layer in layers])
    return tokens.reshape(rows, columns, -1, TOKEN_CHANNELS).sum(2)


@cache
def _network() -> Session:
    return open_dinov2(None, LAYERS)


def light_of(path: Path) -> str:
    """From the file's name, or else from its folder's.

    >>> [light_of(Path(name)) for name in ("TS4_10xPPL.jpg", "XPL/TS4.jpg", "2a_cruzados.jpg", "TS4.jpg")]
    ['plane light', 'crossed polars', 'crossed polars', '']
    """
    folder = path.parent.name
    for name in (path.stem, "" if VIEW.sub("", folder).strip(SEPARATORS) else folder):
        for words in VIEW.findall(name):
            if light := re.sub(f"^(?:{MAGNIFICATION})", "", words.lower()):
                return PLANE if PLANE_WORDS.search(light) else CROSSED
    return ""


def fields_of(photos: Sequence[tuple[View, Appearance]]) -> tuple[Field, ...]:
    """One slide's photos as fields, each led by its view in plane light, or else by its brightest.

    Photos that a shift lays on each other are one field. So are those whose names differ only in the
    light, but the second then has no shift.
    """
    edges = {view: _edges(seen.pixels) for view, seen in photos}
    fields: list[Field] = []
    for view, seen in sorted(photos, key=lambda photo: _rank(*photo)):
        for at, field in enumerate(fields):
            shift = _shift_between(edges[field.first], edges[view])
            if shift or _named_as_pair(field.first, view):
                fields[at] = replace(field, views=(*field.views, replace(view, shift=shift)))
                break
        else:
            pores = None if view.light == CROSSED else seen.pores
            fields.append(Field((view,), None if pores is None else float(pores.mean())))
    order = [view for view, _ in photos]
    return tuple(sorted(fields, key=lambda field: order.index(field.first)))


def _rank(view: View, seen: Appearance) -> tuple[int, bool, float]:
    return (
        (PLANE, "", CROSSED).index(view.light),
        seen.resin is None,
        -float(np.median(seen.pixels[::8, ::8])),
    )


def _named_as_pair(first: View, second: View) -> bool:
    def less_light(view: View) -> list[str]:
        parts = Path(view.path).with_suffix("").parts[-2:]
        with_objective = (VIEW.sub(lambda words: re.sub(r"\D", "", words[0]), part) for part in parts)
        return [re.sub(r"[\W_]", "", part.casefold()) for part in with_objective]

    return first.light != second.light == CROSSED and less_light(first) == less_light(second)


def _edges(pixels: Pixels) -> Floats:
    """Grains' outlines are all that plane light and crossed polars have in common."""
    smooth = cv2.GaussianBlur(np.sqrt(with_area(pixels, EDGES_AREA_PX).astype(np.float32)), (0, 0), 0.8)
    slope = np.hypot(cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)).sum(-1)
    return np.sqrt(slope) - cv2.GaussianBlur(np.sqrt(slope), (0, 0), 5)


def _shift_between(first: Floats, second: Floats) -> tuple[float, float] | None:
    """By cross-correlating each ninth of two photos. Most must agree, which a turned stage prevents."""
    if not np.allclose(first.shape, second.shape, atol=1):
        return None
    height, width = np.minimum(first.shape, second.shape) // 3
    shifts = []
    for row, column in np.ndindex(3, 3):
        part = np.s_[row * height : (row + 1) * height, column * width : (column + 1) * width]
        spectrum = np.fft.rfft2(second[part]) * np.fft.rfft2(first[part]).conj()
        match = np.fft.fftshift(np.fft.irfft2(spectrum, (height, width)))
        y, x = np.unravel_index(match.argmax(), match.shape)
        shifts.append((x - width // 2, y - height // 2))
    usual = np.median(shifts, axis=0)
    if (np.hypot(*(shifts - usual).T) <= SAME_SHIFT_PX).sum() < LEAST_AGREEING_NINTHS:
        return None
    across, down = (usual / first.shape[::-1]).tolist()
    return (across, down) if max(abs(across), abs(down)) <= MOST_SHIFT else None


def scale_in_file(path: Path) -> Scale | None:
    """From an OME or ImageJ TIFF's calibration, or from a resolution too fine to be meant for printing."""
    with suppress(ValueError, LookupError, ArithmeticError), tifffile.TiffFile(file_of(path)) as tiff:
        if size := re.search(r'PhysicalSizeX="([^"]+)"', tiff.ome_metadata or ""):
            unit = re.search(r'PhysicalSizeXUnit="([^"]+)"', tiff.ome_metadata or "")
            return Scale(float(size[1]) * MICRONS_IN[unit[1] if unit else "um"], "the file")
        if named := (tiff.imagej_metadata or {}).get("unit"):
            per_unit = tiff.pages.first.resolution[0]
            return Scale(MICRONS_IN[named.replace("\\u00B5", "µ")] / per_unit, "the file")
    with suppress(InputError), opened(file_of(path)) as image:
        if (dpi := float(image.info.get("dpi", [0])[0])) >= LEAST_TRUE_DPI:
            return Scale(25_400 / dpi, "the file")
    return None
