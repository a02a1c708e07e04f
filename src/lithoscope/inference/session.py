"""Running an ONNX graph, on a GPU when ONNX Runtime has one."""

from collections.abc import Sequence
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
