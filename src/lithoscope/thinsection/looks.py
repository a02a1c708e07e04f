"""The slow part of every job on thin sections, kept by each image's content so that a job resumes."""

import logging
import zlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from lithoscope.batch import Batch
from lithoscope.errors import InputError
from lithoscope.files import sha256_of, write_atomically
from lithoscope.images import encode, resized
from lithoscope.thinsection.backbone import Backbone
from lithoscope.thinsection.views import fixed_views, random_view, read_field

THUMBNAIL_PX = 128

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Look:
    """What a backbone saw in one image, view by view, and a small JPEG of it."""

    digest: str
    views: int
    packed: bytes
    thumbnail: bytes
    format: Literal[1] = 1

    @property
    def features(self) -> NDArray[np.float16]:
        return np.frombuffer(self.packed, "<f2").reshape(self.views, -1)


@dataclass(frozen=True)
class LookStore:
    """The looks of one backbone. They pass through zlib for its checksum."""

    folder: Path

    def put(self, look: Look) -> None:
        write_atomically(self.folder / look.digest, zlib.compress(msgspec.msgpack.encode(look), 0))

    def get(self, digest: str) -> Look | None:
        if not (path := self.folder / digest).exists():
            return None
        try:
            return msgspec.msgpack.decode(zlib.decompress(path.read_bytes()), type=Look)
        except (zlib.error, msgspec.DecodeError):
            logger.warning("%s is damaged, and is not used.", path)
            return None


@dataclass(frozen=True)
class Looker:
    """Training asks for `random_views` as well."""

    backbone: Callable[[], Backbone]
    store: LookStore | None = None
    random_views: int = 0

    def look_at(self, paths: Sequence[Path], batch: Batch) -> Generator[Look | InputError, None, None]:
        for _, result in batch.run(self._recall_or_look, paths, "Looking at images"):
            if isinstance(result, InputError):
                yield result
                continue
            look, is_new = result
            if is_new and self.store:
                self.store.put(look)
            yield look

    def _recall_or_look(self, path: Path) -> tuple[Look, bool]:
        try:
            digest = sha256_of(path)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.") from error
        if self.store and (look := self.store.get(digest)):
            return look, False
        field, random = read_field(path), np.random.default_rng(int(digest, 16))
        views = fixed_views(field) + [random_view(field, random) for _ in range(self.random_views)]
        features = self.backbone()(views).astype("<f2")
        thumbnail = encode(resized(field, THUMBNAIL_PX / len(field)), quality=70)
        return Look(digest, len(views), features.tobytes(), thumbnail), True
