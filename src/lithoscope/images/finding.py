"""Finding the photos among a job's inputs. What looks like a photo is listed, even if it cannot be read."""

import logging
from contextlib import suppress
from pathlib import Path

from lithoscope.errors import InputError, UsageError, listed
from lithoscope.files import InputFile, Inputs, find_paths, named, short_names, with_page
from lithoscope.images.pdf import pdf_marks
from lithoscope.images.reading import input_errors, opened
from lithoscope.images.stored import (
    ARCHIVES,
    SUFFIXES,
    UNREAD,
    is_deep_png,
    is_pdf,
    is_tiff,
    light_is_unknown,
)
from lithoscope.images.tiff import deep_profiles, tiff_marks

ONE_PHOTO = (SUFFIXES | UNREAD) - {".tif", ".tiff"}
UNOPENED = "These files were not opened: %s. If they hold photos, unpack them or save them as PDF."
GUESSED = (
    "These images have over 8 bits and no colour profile, so their brightness is guessed: %s. "
    "If they look wrong in the report, save them with a profile or as JPEG."
)

logger = logging.getLogger(__name__)


def find_images(inputs: Inputs) -> list[InputFile]:
    """Each photo in a PDF, and each page of a TIFF, is an input of its own. Says what it has to guess."""
    archives = []

    def is_wanted(path: Path) -> bool:
        if path.suffix.lower() in ARCHIVES:
            archives.append(path)
            return False
        return _looks_like_photo(path)

    paths = _without_companions(find_paths(inputs, is_wanted))
    for note, found in ((UNOPENED, sorted(set(archives))), (GUESSED, [*filter(_light_is_guessed, paths)])):
        if found:
            logger.warning(note, listed(short_names(found)))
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


def _light_is_guessed(path: Path) -> bool:
    """From the header alone. Only a TIFF or a PNG has more than 8 bits for us to scale."""
    with suppress(InputError), input_errors(path):
        if _has_tiff_pages(path):
            return any(map(light_is_unknown, deep_profiles(path)))
        if path.suffix.lower() == ".png" and path.is_file():
            with opened(path) as image:
                return is_deep_png(image) and light_is_unknown(image.info.get("icc_profile"))
    return False


def _has_tiff_pages(path: Path) -> bool:
    return path.suffix.lower() not in ONE_PHOTO and path.is_file() and is_tiff(path)


def _marks(path: Path) -> list[str]:
    """A file that cannot be looked into is listed as it is, and reading it will say why."""
    with suppress(InputError), input_errors(path):
        if is_pdf(path):
            return pdf_marks(path)
        if _has_tiff_pages(path):
            return tiff_marks(path)
    return [""]
