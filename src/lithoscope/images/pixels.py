"""Scaling, encoding and decoding arrays of pixels."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def resized(pixels: Pixels, scale: float) -> Pixels:
    """Scaled without aliasing."""
    height, width = pixels.shape[:2]
    size = max(1, round(width * scale)), max(1, round(height * scale))
    while min(pixels.shape[1] // size[0], pixels.shape[0] // size[1]) >= 2:  # exact halving is far quicker
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    method = cv2.INTER_AREA if size[0] < 0.75 * pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def shrunk(pixels: Pixels, long_edge_px: int) -> Pixels:
    return resized(pixels, min(1, long_edge_px / max(pixels.shape[:2])))


def encode(pixels: Pixels, suffix: str = ".jpg", quality: int = 85) -> bytes:
    """An RGB or grey image as the bytes of a JPEG or PNG file."""
    stored = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, stored, options)[1].tobytes()


def decode(stored: bytes) -> Pixels:
    """The RGB image that `encode` made. Users' files go through `read_image`."""
    return np.asarray(cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_COLOR_RGB))
