"""DINOv2-small without PyTorch: its graph is built from the hub's weights once, and kept."""

import hashlib
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from platformdirs import user_cache_path

from lithoscope.errors import UsageError
from lithoscope.files import locked, sha256_of, write_atomically
from lithoscope.inference.hub import Pretrained
from lithoscope.inference.session import Session, gpu_providers

WEIGHTS = Pretrained(
    "facebook/dinov2-small",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    instead="For drill core, --model fast needs no download.",
)
PATCH_PX = 14
CHANNELS = 384
GRAPH_FORMAT = 3
UNUSED_DAYS = 30

Bands = Mapping[str, Sequence[int]]


def open_dinov2(
    size_px: tuple[int, int] | None,
    layers: tuple[int, ...],
    adapters: Path | None = None,
    bands: Bands | None = None,
) -> Session:
    """A session from `as_batch` images of `size_px` (height, width) to the tokens after each of `layers`.

    With no size it takes any. Each output is N x (1 + patches) x CHANNELS, the class token first. `adapters`
    is a safetensors file of low-rank changes to the weights. On a CPU the weights are int8. `bands` saves
    time: from each layer that it names, counting from 0, rows of patches merge into bands of those heights.
    """
    int8 = not gpu_providers()
    recipe = [GRAPH_FORMAT, WEIGHTS.sha256, size_px, layers, adapters and sha256_of(adapters), int8, bands]
    stem = f"dinov2-{hashlib.sha256(msgspec.json.encode(recipe)).hexdigest()[:16]}"
    cache = Path(os.environ.get("LITHOSCOPE_CACHE") or user_cache_path("lithoscope"))
    with ExitStack() as held:
        try:
            cache.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(cache / f"{stem}.lock"))
        except OSError as error:
            raise UsageError(
                f"Cannot keep the model in {cache}: {error.strerror}. Set LITHOSCOPE_CACHE to another folder."
            ) from error
        # A graph is named after its checksum, so a damaged one is built again.
        for path in cache.glob(f"{stem}-*.onnx"):
            if path.stem.endswith(sha256_of(path)[:16]):
                with suppress(OSError):  # a shared cache may belong to another user
                    path.touch()
                return Session(path)
        from lithoscope.inference.dinov2_graph import build_graph

        graph = build_graph(WEIGHTS.fetch(), size_px, layers, adapters, int8, bands)
        write_atomically(cache / f"{stem}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx", graph)
        _clear_unused(cache)
    return Session(graph)


def _clear_unused(cache: Path) -> None:
    """Graphs of earlier versions and of models that are no longer run would otherwise pile up."""
    for path in cache.glob("dinov2-*.onnx"):
        with suppress(OSError):  # another job may have it open, or have cleared it
            if time.time() - path.stat().st_mtime > UNUSED_DAYS * 86_400:
                path.unlink()
