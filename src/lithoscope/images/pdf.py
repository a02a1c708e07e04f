"""The photos in a PDF, with their own pixels. They are marked by page: `3`, then `3-2` for the next on it."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock

import pypdfium2 as pdfium

from lithoscope.errors import InputError
from lithoscope.images.stored import StoredImage, as_rgb, check_size, plain_image

# A picture that is smaller than both of these is a logo or a signature.
SMALLEST_PX, SMALLEST_PAGE_SHARE = 1000, 1 / 3
# EXIF's orientation, by the ways in which the stored rows and columns run on the page, whose y points up.
ORIENTATIONS = {
    ("right", "down"): 1,
    ("left", "down"): 2,
    ("left", "up"): 3,
    ("right", "up"): 4,
    ("down", "right"): 5,
    ("down", "left"): 6,
    ("up", "left"): 7,
    ("up", "right"): 8,
}

_one_thread = Lock()  # PDFium allows no more


def pdf_marks(path: Path) -> list[str]:
    """A picture that is repeated, such as a letterhead, counts once. Our own logs hold no photos to read."""
    marks: dict[bytes, str] = {}
    with _document(path) as pdf:
        if pdf.get_metadata_value("Creator").startswith("Lithoscope"):
            return []
        for number, page in enumerate(pdf, 1):
            for place, image in enumerate(_photos_on(page), 1):
                checksum = hashlib.sha256(image.get_data()).digest()
                marks.setdefault(checksum, f"{number}-{place}" if place > 1 else str(number))
            page.close()
    return list(marks.values())


def pdf_photo(path: Path, mark: str) -> StoredImage:
    with _document(path) as pdf:
        if not mark:
            raise InputError("The PDF holds no photo.")
        number, _, place = mark.partition("-")
        image = _photos_on(pdf[int(number) - 1])[int(place or 1) - 1]
        return replace(_pixels_of(image), orientation=_orientation(image))


@contextmanager
def _document(path: Path) -> Iterator[pdfium.PdfDocument]:
    with _one_thread:
        try:
            pdf = pdfium.PdfDocument(path)
        except pdfium.PdfiumError as error:
            raise InputError(f"The PDF is damaged, or needs a password. {error}") from error
        try:
            yield pdf
        finally:
            pdf.close()


def _photos_on(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    """In reading order: one that begins above another's middle is on the same line."""
    images = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    placed = [(_placing(image).on_rect(0, 0, 1, 1), image) for image in images]
    lines: list[list[tuple[float, pdfium.PdfImage]]] = []
    middle = float("inf")
    for (left, bottom, right, top), image in sorted(placed, key=lambda pair: -pair[0][3]):
        page_share = max(right - left, top - bottom) / min(page.get_size())
        if max(image.get_px_size()) >= SMALLEST_PX or page_share >= SMALLEST_PAGE_SHARE:
            if top < middle:
                lines.append([])
                middle = (top + bottom) / 2
            lines[-1].append((left, image))
    return [image for line in lines for _, image in sorted(line, key=lambda pair: pair[0])]


def _placing(image: pdfium.PdfImage) -> pdfium.PdfMatrix:
    """From the unit square to the page as it is shown, through any groups that the image is in."""
    matrix, group = image.get_matrix(), image.container
    while group is not None:
        matrix, group = matrix.multiply(group.get_matrix()), group.container
    return matrix.rotate(image.page.get_rotation())


def _orientation(image: pdfium.PdfImage) -> int:
    matrix = _placing(image)
    return ORIENTATIONS.get((_way(matrix.a, matrix.b), _way(-matrix.c, -matrix.d)), 1)


def _way(x: float, y: float) -> str:
    return ("right" if x > 0 else "left") if abs(x) >= abs(y) else ("up" if y > 0 else "down")


def _pixels_of(image: pdfium.PdfImage) -> StoredImage:
    """An RGB or grey JPEG is taken out whole, to be read as its own file would be."""
    if image.get_filters(skip_simple=True) == ["DCTDecode"] and image.get_metadata().bits_per_pixel <= 24:
        return plain_image(io.BytesIO(image.get_data(decode_simple=True)))
    check_size(image.get_px_size())
    bitmap = image.get_bitmap()
    pixels = as_rgb(bitmap.to_pil()).copy()
    bitmap.close()
    return StoredImage(image.get_px_size(), lambda _: pixels)
