"""The slow part of every job on thin sections, kept by each image's content so that a job resumes."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lithoscope.batch import Batch
from lithoscope.errors import InputError
from lithoscope.files import sha256_of
from lithoscope.images import Pixels, encode, resized
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats
from lithoscope.store import Store
from lithoscope.thinsection.backbone import Backbone, backbone_key, open_backbone, sees_evened
from lithoscope.thinsection.views import (
    FIXED_VIEWS,
    degraded,
    evened,
    fixed_views,
    pooled,
    random_view,
    read_field,
)

THUMBNAIL_PX = 128
# An image that is learned from has more views, which show what must not matter.
TAUGHT_VIEWS = FIXED_VIEWS + 4
DEGRADED = (0, 3)  # an overview and a detail
EXAGGERATION = 2.5


@dataclass(frozen=True)
class Look:
    """What a backbone saw in one image, view by view, and a small JPEG of it."""

    digest: str
    views: int
    packed: bytes
    thumbnail: bytes

    @property
    def features(self) -> NDArray[np.float16]:
        return np.frombuffer(self.packed, "<f2").reshape(self.views, -1)

    def with_views(self, features: Floats) -> Look:
        packed = self.packed + features.astype("<f2").tobytes()
        return replace(self, views=self.views + len(features), packed=packed)

    def filled(self) -> Look:
        """With `TAUGHT_VIEWS`, even if its photo has gone. The image's mean, which adds nothing, fills in."""
        return self.with_views(np.tile(pooled(self.features), (TAUGHT_VIEWS - self.views, 1)))


def look_store(folder: Path) -> Store[Look]:
    """The looks of one backbone, by digest."""
    return Store(folder, Look, packed=True)


@dataclass(frozen=True)
class Looker:
    """For `teaching`, it adds the views that a stored look lacks."""

    backbone: Callable[[], Backbone]
    store: Store[Look] | None = None
    evened: bool = True
    teaching: bool = False

    @classmethod
    def of(cls, model: Model | None, state: Path | None = None) -> Looker:
        """It looks as the model does, or as one that is to be taught, and keeps its looks in `state`."""
        store = look_store(state / backbone_key(model)) if state else None
        return cls(partial(open_backbone, model), store, sees_evened(model), teaching=model is None)

    def look_at(self, paths: Sequence[Path], batch: Batch) -> Generator[Look | InputError]:
        for _, result in batch.run(self._recall_or_look, paths, "Looking at images"):
            if isinstance(result, InputError):
                yield result
                continue
            look, is_new = result
            if is_new and self.store:
                self.store.put(look.digest, look)
            yield look

    def look_again(self, paths: Mapping[str, Path], batch: Batch) -> dict[str, Look]:
        """By digest, the looks at images of an earlier run. For one that has gone, only what is stored."""
        looks = {digest: look for digest in paths if self.store and (look := self.store.recall(digest))}
        lacking = [path for digest, path in paths.items() if not self._suffices(looks.get(digest))]
        found = (look for look in self.look_at(lacking, batch) if isinstance(look, Look))
        return looks | {look.digest: look for look in found if look.digest in paths}

    def _suffices(self, look: Look | None) -> bool:
        return look is not None and (look.views == TAUGHT_VIEWS or not self.teaching)

    def _recall_or_look(self, path: Path) -> tuple[Look, bool]:
        try:
            digest = sha256_of(path)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.") from error
        look = self.store.recall(digest) if self.store else None
        if look and self._suffices(look):
            return look, False
        field = read_field(path)
        if look is None:
            thumbnail = encode(resized(field, THUMBNAIL_PX / len(field)), quality=70)
            features = self.backbone()(fixed_views(evened(field) if self.evened else field))
            look = Look(digest, 0, b"", thumbnail).with_views(features)
        return look.with_views(self._varied(field, look)) if self.teaching else look, True

    def _varied(self, field: Pixels, look: Look) -> Floats:
        """The features of the views that only teaching needs.

        Evening leaves a trace of the file. Its direction is found from degraded copies, and exaggerated both
        ways about the image's mean, so that the fit learns to pass over it.
        """
        random = np.random.default_rng(int(look.digest, 16))
        if not self.evened:
            return self.backbone()([random_view(field, random) for _ in range(TAUGHT_VIEWS - FIXED_VIEWS)])
        copies = [fixed_views(evened(degraded(field, random)))[at] for at in DEGRADED]
        changes = EXAGGERATION * (self.backbone()(copies) - look.features[list(DEGRADED)])
        return pooled(look.features) + np.concatenate([changes, -changes])
