"""Decoding a JPEG with an ear for libjpeg's warnings. Pillow hides them, and shows lost data as grey."""

import re

import simplejpeg

from lithoscope.images.pixels import Pixels

END = b"\xff\xd9"
MOST_STRAY_BYTES = 16


def decode_jpeg(content: bytes, size_px: tuple[int, int]) -> Pixels | None:
    """None if the file is unusual but whole, as many cameras' are. Damage is a `ValueError`."""
    try:
        return simplejpeg.decode_jpeg(content, min_width=size_px[0], min_height=size_px[1], strict=True)
    except ValueError as warning:
        if _is_damage(str(warning), content):
            raise
        return None


def _is_damage(warning: str, content: bytes) -> bool:
    """Bytes that are left over after the pixels mean that these were misread, unless they are padding."""
    if stray := re.search(r"(\d+) extraneous bytes before marker 0x(..)", warning):
        count, after_pixels = int(stray[1]), stray[2].startswith("d") and stray[2] not in ("da", "db", "dd")
        return after_pixels and count > MOST_STRAY_BYTES and bytes(count) + END not in content
    return "Corrupt JPEG data" in warning or "Premature end" in warning
