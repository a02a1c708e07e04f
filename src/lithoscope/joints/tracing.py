"""A model's joint mask for one image, and pictures of it."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

import cv2
import numpy as np

from lithoscope.images import Pixels, resized, shrunk
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats, Session, as_batch
from lithoscope.inference.thinning import Mask
from lithoscope.inference.tiling import TILE_PX, blended_bands

GRAPH = "joints.onnx"
STRIDE_PX = 16

# From one image to the logit of a joint at each of its pixels.
Network = Callable[[Pixels], Floats]


def joint_mask(pixels: Pixels, model: Model) -> Mask:
    network, settings = partial(run_on, _session_of(model)), model.card.settings
    if shrinks := settings.get("face_shrinks"):
        network = partial(at_several_sizes, network, shrinks, settings["face_least_logit"])
    return mask_from(pixels, network, settings.get("long_edge_px"), settings.get("tile_px", TILE_PX))


def at_several_sizes(network: Network, shrinks: Sequence[int], least_logit: float, pixels: Pixels) -> Floats:
    """For a core model on a face. From further away a wide joint is a line, and the rock's grain fades."""
    looks = (_filled_out(network, resized(pixels, 1 / shrink)) for shrink in shrinks)
    return np.mean([cv2.resize(look, pixels.shape[1::-1]) for look in looks], axis=0) - least_logit


def _filled_out(network: Network, pixels: Pixels) -> Floats:
    """The network would pad the picture with flat grey, and take that edge for a joint's wall."""
    height, width = pixels.shape[:2]
    filled = np.pad(pixels, ((0, -height % STRIDE_PX), (0, -width % STRIDE_PX), (0, 0)), "edge")
    return network(filled)[:height, :width]


def run_on(session: Session, pixels: Pixels) -> Floats:
    return session(as_batch([pixels]))[0][0, 0]


@lru_cache(maxsize=2)
def _session_of(model: Model) -> Session:
    return Session(model.folder / GRAPH)


def mask_from(pixels: Pixels, network: Network, long_edge_px: int | None, tile_px: int = TILE_PX) -> Mask:
    """Where a joint is likelier than not."""
    mask = np.empty(pixels.shape[:2], bool)
    for rows, logits in logit_bands(pixels, network, long_edge_px, tile_px):
        np.greater_equal(logits, 0, out=mask[rows])
    return mask


def logit_bands(
    pixels: Pixels, network: Network, long_edge_px: int | None, tile_px: int = TILE_PX
) -> Iterable[tuple[slice, Floats]]:
    """At the image's own size. With `long_edge_px`, the network sees the whole image, that small."""
    if not long_edge_px:
        return blended_bands(pixels, network, tile_px)
    return [(slice(None), np.asarray(cv2.resize(network(shrunk(pixels, long_edge_px)), pixels.shape[1::-1])))]


# Joints drawn over their image, and the picture of a prediction's errors.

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
