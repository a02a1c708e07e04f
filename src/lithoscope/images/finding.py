"""Finding the photos among a job's inputs. What looks like a photo is listed, even if it cannot be read."""

from contextlib import suppress
from pathlib import Path

from lithoscope.errors import InputError, UsageError
from lithoscope.files import InputFile, Inputs, find_paths, named, with_page
from lithoscope.images.formats import SUFFIXES, UNREAD, is_pdf, is_tiff
from lithoscope.images.pdf import pdf_marks
from lithoscope.images.reading import input_errors, opened
from lithoscope.images.tiff import tiff_marks

ONE_PHOTO = (SUFFIXES | UNREAD) - {".tif", ".tiff"}


def find_images(inputs: Inputs) -> list[InputFile]:
    """Each photo in a PDF, and each page of a TIFF, is an input of its own."""
    paths = _without_companions(find_paths(inputs, _looks_like_photo))
    if images := named([with_page(path, mark) for path in paths for mark in _marks(path) or [""]]):
        return images
    raise UsageError(
        "No images were found. Lithoscope reads JPEG, PNG, TIFF, HEIC and others, and photos in PDF."
    )


def _looks_like_photo(path: Path) -> bool:
    """By its suffix or, failing that, by its content."""
    if path.suffix.lower() in SUFFIXES or path.suffix.lower() in UNREAD:
        return True
    if not path.is_file():
        return False
    if is_pdf(path):
        return bool(_marks(path))
    with suppress(InputError), opened(path):
        return True
    return False


def _without_companions(paths: list[Path]) -> list[Path]:
    """A RAW file, a backup or a sidecar is stood for by the photo of the same name beside it."""
    photos = {path for path in paths if path.suffix.lower() in SUFFIXES}
    taken = {(path.parent, name.casefold()) for path in photos for name in (path.stem, path.name)}
    return [
        path
        for path in paths
        if path in photos or is_pdf(path) or (path.parent, path.stem.casefold()) not in taken
    ]


def _marks(path: Path) -> list[str]:
    """A file that cannot be looked into is listed as it is, and reading it will say why."""
    with suppress(InputError), input_errors():
        if is_pdf(path):
            return pdf_marks(path)
        if path.suffix.lower() not in ONE_PHOTO and path.is_file() and is_tiff(path):
            return tiff_marks(path)
    return [""]
