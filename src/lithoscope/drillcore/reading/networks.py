"""The networks of a core model, opened once for each process."""

from functools import lru_cache
from threading import Lock
from typing import Any

import cv2
import numpy as np

from lithoscope.drillcore.reading.strips import HEIGHT_PX
from lithoscope.images import Pixels
from lithoscope.inference.dinov2 import PATCH_PX, open_dinov2
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats, Session, as_batch

FINDER, TRACER, HEAD, ADAPTERS = "rows.onnx", "joints.onnx", "head.onnx", "adapters.safetensors"
# The backbone sees a strip as windows side by side, so its cost is linear in the row's length.
WINDOW_PX = (6 * PATCH_PX, 16 * PATCH_PX)
WINDOW_ROWS = slice((HEIGHT_PX - WINDOW_PX[0]) // 2, (HEIGHT_PX + WINDOW_PX[0]) // 2)
LAYERS = (4, 8, 12)
# It sees the whole photo too, as it was pretrained, with a patch for each square of this many pixels.
TRAY_LAYERS, TRAY_PATCH_PX = (8, 12), 16


_opening = Lock()


def as_windows[Array: Any](strips: Array) -> Array:
    """From a batch of strips to a batch of all their windows."""
    split = strips[:, :, WINDOW_ROWS].reshape(len(strips), 3, WINDOW_PX[0], -1, WINDOW_PX[1])
    return split.swapaxes(2, 3).swapaxes(1, 2).reshape(-1, 3, *WINDOW_PX)


def as_grid[Array: Any](tokens: Array, strips: int) -> Array:
    """From the windows' tokens to strips x channels x rows x columns of patches."""
    rows, columns, channels = WINDOW_PX[0] // PATCH_PX, WINDOW_PX[1] // PATCH_PX, tokens.shape[2]
    grid = tokens[:, 1:].reshape(strips, -1, rows, columns, channels).swapaxes(1, 2)
    return grid.reshape(strips, rows, -1, channels).swapaxes(2, 3).swapaxes(1, 2)


def padded(picture: Pixels) -> Pixels:
    """With black below and to the right, up to a size that the tray's network takes."""
    return np.pad(picture, [*((0, -side % (2 * TRAY_PATCH_PX)) for side in picture.shape[:2]), (0, 0)])


def tray_tokens(backbone: Session, picture: Pixels) -> Floats:
    """The features of a whole picture, as channels x rows x columns of patches."""
    rows, columns = (side // TRAY_PATCH_PX for side in picture.shape[:2])
    seen = cv2.resize(picture, (columns * PATCH_PX, rows * PATCH_PX), interpolation=cv2.INTER_AREA)
    return np.concatenate(backbone(as_batch([np.asarray(seen)])), axis=2)[0, 1:].T.reshape(-1, rows, columns)


class CoreNetworks:
    """`fast` is a row finder and BATNet-Lite. `accurate` adds a backbone and a head, which outvote it."""

    def __init__(self, model: Model) -> None:
        self._finder = Session(model.folder / FINDER)
        self.tray_backbone = (
            open_dinov2(None, TRAY_LAYERS) if model.card.settings.get("tray_tokens") else None
        )
        self._tracer = Session(model.folder / TRACER)
        self._head = Session(model.folder / HEAD) if HEAD in model.card.files else None
        if self._head:
            bands = model.card.settings.get("bands")
            self._backbone = open_dinov2(WINDOW_PX, LAYERS, model.folder / ADAPTERS, bands)
            self._head_vote = float(model.card.settings["head_vote"])

    def tray(self, picture: Pixels) -> Floats:
        """For each cell of a picture: the logit of lying on an axis, the log diameter, and the logit of rock.

        The rock is the mean of the network's opinions. One that marks only axes can speak against rock, but
        hardly for it.
        """
        whole = padded(picture)
        tokens = [tray_tokens(self.tray_backbone, whole)[None]] if self.tray_backbone else []
        axis, log_diameter, *rock = self._finder(as_batch([whole]), *tokens)[0][0]
        return np.array([axis, log_diameter, np.mean(rock or [axis.clip(max=0.5)], axis=0)])

    def tokens(self, strips: Floats) -> Floats:
        """The backbone's features of a batch of strips."""
        windows = np.ascontiguousarray(as_windows(strips))
        return as_grid(np.concatenate(self._backbone(windows), axis=2), len(strips))

    def joints(self, strip: Pixels) -> Floats:
        """Logits of a strip's joint mask alone, which need no backbone."""
        return self._tracer(as_batch([strip]))[0][0, 0]

    def read(self, strip: Pixels) -> tuple[Floats, Floats, Floats]:
        """Logits of a strip's joint mask, of its skeleton and of its profile."""
        batch = as_batch([strip])
        mask, skeleton, profile = self._tracer(batch)
        if self._head:
            profile += self._head_vote * (self._head(batch, self.tokens(batch))[0] - profile)
        return mask[0, 0], skeleton[0, 0], profile[0]


_open = lru_cache(maxsize=4)(CoreNetworks)


def networks_of(model: Model) -> CoreNetworks:
    with _opening:
        return _open(model)
