"""Running an ONNX graph, on a GPU when ONNX Runtime has one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from lithoscope.batch import usable_cores
from lithoscope.images import Pixels

Floats = NDArray[np.float32]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")

# All that can still be stopped if the user's program imported ONNX Runtime before Lithoscope.
onnxruntime.disable_telemetry_events()


def gpu_providers() -> list[str]:
    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


@cache
def _load_cuda() -> None:
    """The CUDA libraries that pip installs lie where the system does not look."""
    onnxruntime.preload_dlls()


class Session:
    """A graph, called with its inputs in order. Threads may share it."""

    def __init__(self, graph: Path | bytes, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or usable_cores()
        options.log_severity_level = 4  # errors are raised, and need not be printed too
        options.enable_mem_pattern = False  # shapes vary from photo to photo
        # An idle session must not spin while the next photo is being decoded.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = [*gpu_providers(), "CPUExecutionProvider"]
        if "CUDAExecutionProvider" in providers:
            _load_cuda()
        # DirectML allows a session to be run by only one thread at a time.
        self._turn = Lock() if "DmlExecutionProvider" in providers else nullcontext()
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=providers, enable_fallback=bool(gpu_providers())
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, *inputs: NDArray[np.generic]) -> list[Floats]:
        with self._turn:
            return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))


def as_batch(images: Sequence[Pixels]) -> Floats:
    """What every network takes: N x RGB x height x width, from 0 to 1. Each normalises for itself."""
    batch = np.ascontiguousarray(np.stack(images).transpose(0, 3, 1, 2))
    return np.multiply(batch, np.float32(1 / 255), dtype=np.float32)


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


# Running a network over an image of any size, in bounded memory and without seams.

# Both are multiples of every network's stride, so overlapping tiles see a pixel on the same grid.
TILE_PX = 1024
OVERLAP_PX = 128


def blended_bands(
    pixels: Pixels, network: Callable[[Pixels], Floats], tile_px: int = TILE_PX
) -> Iterator[tuple[slice, Floats]]:
    """Rows of the image with the network's output over them, top to bottom.

    Where two tiles overlap, one fades into the other, so a tile's edge has no weight.
    """
    height, width = pixels.shape[:2]
    across = list(_tiles(width, tile_px))
    carried = np.zeros((0, width), np.float32)
    for rows, fade_down in _tiles(height, tile_px):
        band = np.zeros((len(fade_down), width), np.float32)
        for columns, fade_across in across:
            band[:, columns] += network(pixels[rows, columns]) * fade_across
        band *= fade_down[:, None]
        band[: len(carried)] += carried
        finished = len(band) if rows.stop == height else len(band) - OVERLAP_PX
        carried = band[finished:]
        yield slice(rows.start, rows.start + finished), band[:finished]


def _tiles(length_px: int, tile_px: int) -> Iterator[tuple[slice, Floats]]:
    """Each tile's extent along one axis, and its weights. Those of overlapping tiles sum to 1."""
    rise = np.sin(np.pi / 2 * np.linspace(-0.25, 1.25, OVERLAP_PX, dtype=np.float32).clip(0, 1)) ** 2
    for start in range(0, max(1, length_px - OVERLAP_PX), tile_px - OVERLAP_PX):
        stop = min(start + tile_px, length_px)
        weights = np.ones(stop - start, np.float32)
        if start > 0:
            weights[:OVERLAP_PX] = rise
        if stop < length_px:
            weights[-OVERLAP_PX:] = 1 - rise
        yield slice(start, stop), weights
