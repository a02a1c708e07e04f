"""Finding photos, and reading them as RGB arrays."""

from lithoscope.images.finding import find_images
from lithoscope.images.pixels import Pixels, decode, encode, resized, shrunk
from lithoscope.images.reading import Raster, image_size, opened, read_image
from lithoscope.images.stored import SUFFIXES, TURNS

__all__ = [
    "SUFFIXES",
    "TURNS",
    "Pixels",
    "Raster",
    "decode",
    "encode",
    "find_images",
    "image_size",
    "opened",
    "read_image",
    "resized",
    "shrunk",
]
