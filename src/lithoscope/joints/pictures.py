"""Joints drawn over their image, and the picture of a prediction's errors."""

import math

import cv2
import numpy as np

from lithoscope.images import Pixels, resized
from lithoscope.inference.thinning import Mask

Colour = tuple[int, int, int]

PINK, YELLOW, GREEN, RED, BLUE = (255, 61, 139), (255, 230, 0), (0, 220, 80), (255, 40, 40), (50, 110, 255)
LARGEST_JPEG_PX = 65_500
# Lines thicken with the picture, so that they still show when a viewer fits it to a screen.
SCREEN_PX = 700
PANEL_PX = 1024
GUTTER_PX = 6


def overlay(pixels: Pixels, mask: Mask, skeleton: Mask) -> Pixels:
    """The mask in see-through pink, under the skeleton in yellow."""
    picture = _tinted(pixels, mask, PINK)
    width_px = max(1, math.isqrt(mask.size) // SCREEN_PX)
    lines = cv2.dilate(skeleton.astype(np.uint8), np.ones((width_px, width_px), np.uint8))
    picture[lines.view(bool)] = YELLOW
    return (
        picture if max(mask.shape) <= LARGEST_JPEG_PX else resized(picture, LARGEST_JPEG_PX / max(mask.shape))
    )


def error_picture(pixels: Pixels, drawn: Mask, predicted: Mask) -> Pixels:
    """The image; the label in green; the prediction in red; hits yellow, misses blue, false alarms red."""
    errors = np.zeros_like(pixels)
    errors[drawn], errors[predicted], errors[drawn & predicted] = BLUE, RED, YELLOW
    scale = min(1, PANEL_PX / max(drawn.shape))
    panels = (pixels, _tinted(pixels, drawn, GREEN), _tinted(pixels, predicted, RED), errors)
    framed = [
        np.pad(resized(panel, scale), ((0, GUTTER_PX), (0, GUTTER_PX), (0, 0)), constant_values=255)
        for panel in panels
    ]
    is_strip = drawn.shape[1] > 2 * drawn.shape[0]
    return np.concatenate(framed, axis=0 if is_strip else 1)[:-GUTTER_PX, :-GUTTER_PX]


def _tinted(pixels: Pixels, mask: Mask, colour: Colour) -> Pixels:
    picture = pixels.copy()
    picture[mask] = picture[mask] // 3 + (np.array(colour) * 2 // 3).astype(np.uint8)
    return picture
