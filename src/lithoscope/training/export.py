"""From a PyTorch module to an ONNX graph that is known to agree with it."""

import copy
import io
import logging
import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
import onnx
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from lithoscope.errors import LithoscopeError
from lithoscope.inference.session import Session

Axes = Mapping[int, str]
Example = Tensor | tuple[Tensor, ...]

IMAGE_AXES = {0: "n", 2: "height", 3: "width"}
OPSET = 20
# The largest difference allowed, as a share of the largest output. A network that picks maxima may
# break a near tie the other way, so a few values may exceed it.
TOLERANCE = 2e-3
MOST_OUTLIERS = 0.01
SMALLEST_HALVED = 256
TORCHSCRIPT_EXPORTER = "torch.onnx._internal.torchscript_exporter"


def to_onnx(
    module: nn.Module,
    examples: Sequence[Example],
    outputs: Sequence[str],
    axes: Axes = IMAGE_AXES,
    input_name: str = "images",
    *,
    inputs: Mapping[str, Axes] | None = None,
    half: bool = False,
    quick: bool = False,
) -> bytes:
    """The graph of a module whose input's `axes` may vary, checked on every example.

    For several inputs, give their names and axes as `inputs`, and tuples as examples. The first example
    is traced, so make each of its varying axes longer than 1 at every level of the network; give the
    others different sizes. `half` stores the weights as float16; they still run as float32.
    `quick` takes PyTorch's older exporter while there is one: it is 30 times as fast, but only the
    examples show whether it has frozen a size.
    """
    inputs = inputs or {input_name: axes}
    module = copy.deepcopy(module).float().cpu().eval()
    calls = [
        tuple(part.cpu().contiguous() for part in (example if isinstance(example, tuple) else (example,)))
        for example in examples
    ]
    for parameter in module.parameters():
        parameter.data = parameter.data.clone(memory_format=torch.contiguous_format)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        convert = _by_torchscript if quick and find_spec(TORCHSCRIPT_EXPORTER) else _by_dynamo
        model = convert(module, calls[0], inputs, list(outputs))
    check_agreement(model.SerializeToString(), module, calls)
    if half:
        _halve(model.graph)
    return model.SerializeToString()


def _by_dynamo(
    module: nn.Module, call: tuple[Tensor, ...], inputs: Mapping[str, Axes], outputs: list[str]
) -> onnx.ModelProto:
    for talker in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(talker).setLevel(logging.ERROR)
    program = torch.onnx.export(
        module,
        call,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=tuple(dict(varying) for varying in inputs.values()),
        opset_version=OPSET,
        verbose=False,
    )
    assert program is not None
    # The exporter's stack traces hold this machine's paths.
    graph = ClearMetadataAndDocStringPass()(program.model).model.graph
    for value in (*graph.inputs, *graph.initializers.values(), *(v for node in graph for v in node.outputs)):
        value.metadata_props.clear()
    return program.model_proto


def _by_torchscript(
    module: nn.Module, call: tuple[Tensor, ...], inputs: Mapping[str, Axes], outputs: list[str]
) -> onnx.ModelProto:
    file: Any = io.BytesIO()
    torch.onnx.export(
        module,
        call,
        file,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=inputs,
        opset_version=OPSET,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def _halve(graph: onnx.GraphProto) -> None:
    for stored in graph.initializer:
        values, name = onnx.numpy_helper.to_array(stored), stored.name
        if values.dtype == np.float32 and values.size >= SMALLEST_HALVED and np.abs(values).max() < 6e4:
            stored.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
            )


@torch.no_grad()
def check_agreement(graph: bytes, module: nn.Module, calls: Sequence[tuple[Tensor, ...]]) -> None:
    session = Session(graph)
    for call in calls:
        expected = module(*call)
        expected = [expected] if isinstance(expected, Tensor) else expected
        for ours, theirs in zip(session(*(part.numpy() for part in call)), expected, strict=True):
            if not _agree(ours, theirs.numpy()):
                raise LithoscopeError(
                    f"The exported network disagrees with PyTorch on an input of {tuple(call[0].shape)}."
                )


def _agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    allowed = TOLERANCE * max(1.0, float(np.abs(theirs).max()))
    return ours.shape == theirs.shape and bool(np.mean(np.abs(ours - theirs) <= allowed) >= 1 - MOST_OUTLIERS)
