"""The small copy of a photo that a log keeps."""

from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import InputError, LithoscopeError
from lithoscope.images import Pixels, read_image


def read_preview(photo: Photo) -> Pixels:
    try:
        return read_image(photo.preview)
    except InputError as error:
        raise LithoscopeError(
            f"{photo.preview}: {error} Delete it, and run `lithoscope log` again."
        ) from error
