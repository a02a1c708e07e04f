"""The pages of a TIFF. The first has no mark, and the others are marked by their number."""

import logging
from pathlib import Path
from typing import BinaryIO

import numpy as np
import tifffile
from PIL import Image

from lithoscope.errors import InputError
from lithoscope.images.pixels import Pixels
from lithoscope.images.stored import StoredImage, as_rgb, check_size, decode_deep, shown, turned_size

PLAIN_COLOURS = (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # it warns of odd tags, which do no harm


def tiff_marks(path: Path) -> list[str]:
    """Previews and masks are no photos. A page that is announced but lost is listed, so that it is named."""
    with tifffile.TiffFile(path) as tiff:
        pages = [page.aspage() for page in tiff.pages]
        numbers = [number for number, page in enumerate(pages, 1) if not (page.is_reduced or page.is_mask)]
        later = {index + 1 for planes in _colour_planes(tiff).values() for index in planes[1:]}
        numbers = [number for number in numbers if number not in later]
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        numbers += [len(pages) + 1] * any(tiff.filehandle.read(tiff.tiff.offsetsize))
    return [str(number) if number > 1 else "" for number in numbers or [1]]


def deep_profiles(path: Path) -> list[bytes | None]:
    """The colour profile of each photo in the file that has more than 8 bits."""
    with tifffile.TiffFile(path) as tiff:
        pages = (page.aspage() for page in tiff.pages)
        return [
            page.tags.valueof("InterColorProfile") for page in pages if _is_deep(page) and not page.is_reduced
        ]


def _colour_planes(tiff: tifffile.TiffFile) -> dict[int, list[int]]:
    """Microscopes store red, green and blue as three grey pages. These are their indices, by the first."""
    pictures = {}
    for series in tiff.series if tiff.is_ome or tiff.is_imagej else ():
        sizes = dict(zip(series.axes, series.shape, strict=True))
        if sizes.get("C") == 3 and series.axes.endswith("YX") and len(series) == np.prod(series.shape[:-2]):
            indices = np.reshape([page.index if page else -1 for page in series], series.shape[:-2])
            for planes in np.moveaxis(indices, series.axes.index("C"), -1).reshape(-1, 3).tolist():
                pictures[planes[0]] = planes
    return pictures


def _is_deep(page: tifffile.TiffPage) -> bool:
    return bool(np.max(page.bitspersample) > 8 and page.photometric in PLAIN_COLOURS)


def tiff_page(file: BinaryIO, mark: str) -> StoredImage:
    index, pages = int(mark or 1) - 1, (tiff := tifffile.TiffFile(file)).pages
    if index >= len(pages):
        raise ValueError("the file ends before this page")
    if (page := pages[index].aspage()).is_reduced:
        raise InputError("Only a preview in this file can be read. Export it as JPEG or TIFF.")
    size_px, orientation = (int(page.imagewidth), int(page.imagelength)), page.tags.valueof("Orientation", 1)
    check_size(size_px)
    deep = _is_deep(page)
    profile, planar = page.tags.valueof("InterColorProfile"), page.axes.startswith("S")
    if planes := _colour_planes(tiff).get(index):

        def merged(_: float) -> Pixels:
            values = np.dstack([pages[plane].asarray() for plane in planes])
            return shown(values, profile) if deep else values

        return StoredImage(size_px, merged, orientation)
    # OpenCV garbles colours that are stored one after the other.
    if deep and planar and page.compression in tifffile.TIFF.DECOMPRESSORS:
        return StoredImage(size_px, lambda _: shown(np.moveaxis(page.asarray(), 0, 2), profile), orientation)

    def decode(_: float) -> Pixels:
        file.seek(0)
        if deep and not planar:
            return shown(decode_deep(file.read(), index), profile)
        (image := Image.open(file, formats=["TIFF"])).seek(index)
        return shown(as_rgb(image) * np.uint16(256), profile) if deep else as_rgb(image)

    return StoredImage(turned_size(size_px, orientation), decode)  # both decoders turn it themselves
