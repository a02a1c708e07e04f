"""The network that turns views into features."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from lithoscope.images import Pixels
from lithoscope.inference.dinov2 import open_dinov2
from lithoscope.inference.model import Model, Source
from lithoscope.inference.session import Floats, Session, as_batch
from lithoscope.thinsection.views import VIEW_PX

DINOV2 = "dinov2"
DINOV2_SOURCE = Source("facebook/dinov2-small", "Oquab et al. 2023, Meta AI", "Apache-2.0")
DINOV2_LAYERS = (4, 8, 12)
NETWORK_FILE = "network.onnx"

# From views to views x features.
Backbone = Callable[[Sequence[Pixels]], Floats]

_opening = Lock()


class Texture:
    """Frozen DINOv2. A rock is a texture, so a view is described by how its patches' features spread."""

    def __init__(self) -> None:
        self._session = open_dinov2((VIEW_PX, VIEW_PX), DINOV2_LAYERS)

    def __call__(self, views: Sequence[Pixels]) -> Floats:
        # One view at a time: int8 ranges are taken over the batch, and a view must not depend on others.
        return np.stack([self._describe(view) for view in views])

    def _describe(self, view: Pixels) -> Floats:
        patches = np.concatenate(self._session(as_batch([view])))[:, 1:]
        return np.concatenate([patches.mean(1), patches.std(1)], axis=None)


class Exported:
    """A network that was trained here, and is in the model's folder."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __call__(self, views: Sequence[Pixels]) -> Floats:
        return self._session(as_batch(views))[0]

    def routes(self, views: Sequence[Pixels]) -> NDArray[np.int64] | None:
        """Views x regions x the regions that each was routed to, if the network routes."""
        _, *routes = self._session(as_batch(views))
        return routes[0].astype(np.int64) if routes else None


def sees_evened(model: Model | None) -> bool:
    """Whether its views are `evened`. A model must always be given the kind that it was fitted to."""
    return model is None or bool(model.card.settings.get("evened"))


def backbone_key(model: Model | None) -> str:
    """Names a backbone's features. Every model with the same network and kind of views shares them."""
    network = model.card.files.get(NETWORK_FILE, DINOV2)[:16] if model else DINOV2
    return f"looks-{network}-evened" if sees_evened(model) else f"looks-{network}"


def open_backbone(model: Model | None) -> Texture | Exported:
    """The model's backbone, or the default one. It is opened once in each process."""
    with _opening:
        return _opened(model if model and model.card.network != DINOV2 else None)


@lru_cache(maxsize=2)
def _opened(model: Model | None) -> Texture | Exported:
    return Exported(Session(model.folder / NETWORK_FILE)) if model else Texture()
