"""A model's joint mask for one image."""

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
