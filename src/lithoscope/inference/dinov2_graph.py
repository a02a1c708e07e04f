"""The ONNX graph of DINOv2-small, written in ONNX Runtime's fused operators."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from lithoscope.inference.dinov2 import PATCH_PX, Bands
from lithoscope.inference.session import IMAGENET_MEAN, IMAGENET_STD, Floats

HEADS, PATCHES = 6, "embeddings.patch_embeddings.projection"
FUSED = {"DynamicQuantizeMatMul", "MultiHeadAttention", "FastGelu"}
# Seven bits: eight overflow on processors without VNNI.
LARGEST_WEIGHT = 63


def build_graph(
    weights_file: Path,
    size_px: tuple[int, int] | None,
    layers: tuple[int, ...],
    adapters: Path | None,
    int8: bool,
    bands: Bands | None = None,
) -> bytes:
    weights = load_file(weights_file)
    changes = load_file(adapters) if adapters else {}
    for name in (key.removesuffix(".up") for key in changes if key.endswith(".up")):
        change = changes[f"{name}.up"].astype(np.float32) @ changes[f"{name}.down"].astype(np.float32)
        weights[f"{name}.weight"] = weights[f"{name}.weight"] + change
    graph = _Graph(weights, int8)
    tokens, outputs = graph.embed("images", size_px), []
    columns = size_px[1] // PATCH_PX if size_px else 0
    for numbers, heights in stretches(layers, bands):
        names = [f"encoder.layer.{number}" for number in numbers]
        if heights:
            tokens = graph.banded_blocks(tokens, names, membership(heights, columns))
        else:
            tokens = reduce(graph.block, names, tokens)
        if numbers.stop in layers:
            outputs.append(graph.norm(tokens, "layernorm"))
    body = helper.make_graph(
        graph.nodes,
        "dinov2",
        [
            helper.make_tensor_value_info(
                "images", TensorProto.FLOAT, ["n", 3, *(size_px or ("height", "width"))]
            )
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(body, opset_imports=operators, ir_version=9).SerializeToString()


def stretches(layers: Sequence[int], bands: Bands | None) -> Iterator[tuple[range, Sequence[int] | None]]:
    """The layers from one output or change of bands to the next, and the heights of their bands."""
    bands, heights = bands or {}, None
    for first, end in pairwise(sorted({0, *layers, *map(int, bands)})):
        yield range(first, end), (heights := bands.get(str(first), heights))


def membership(heights: Sequence[int], columns: int) -> Floats:
    """Tokens x merged tokens: 1 where a patch is in that band of its column. The class token is alone."""
    patches = np.kron(np.eye(len(heights)).repeat(heights, axis=0), np.eye(columns))
    members = np.pad(patches, (1, 0)).astype(np.float32)
    members[0, 0] = 1
    return members


class _Graph:
    def __init__(self, weights: dict[str, Floats], int8: bool) -> None:
        self.weights, self.int8 = weights, int8
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output, domain = f"t{len(self.nodes)}", "com.microsoft" if operator in FUSED else ""
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def embed(self, images: str, size_px: tuple[int, int] | None) -> str:
        kernel = self.weights[f"{PATCHES}.weight"]
        channels, patch = len(kernel), kernel.shape[-1]
        kernel = kernel / np.array(IMAGENET_STD, np.float32)[:, None, None]
        bias = self.weights[f"{PATCHES}.bias"]
        bias = bias - kernel.sum((2, 3)) @ np.array(IMAGENET_MEAN, np.float32)
        patches = self.apply("Conv", images, kernel, bias, strides=[patch, patch])
        # The pretrained table of positions is square, and is resampled to the grid of patches.
        table = self.weights["embeddings.position_embeddings"][0]
        side = round((len(table) - 1) ** 0.5)
        square = np.ascontiguousarray(table[1:].T).reshape(1, channels, side, side)

        def resampling(axis: int) -> str:
            """Bicubic resampling along one axis, as a matrix. That is far quicker than resizing the table."""
            size = (
                np.array([size_px[axis - 2] // patch])
                if size_px
                else self.apply("Shape", patches, start=axis, end=axis + 1)
            )
            identity = np.eye(side, dtype=np.float32)[None, None]
            return self.apply("Resize", identity, "", "", size, axes=[axis], mode="cubic")

        places = self.apply("MatMul", self.apply("MatMul", resampling(2), square), resampling(3))
        flat = self.apply("Reshape", self.apply("Add", patches, places), np.array([0, channels, -1]))
        first = table[:1] + self.weights["embeddings.cls_token"][0]
        shape = self.apply("Concat", self.apply("Shape", images, end=1), np.array([1, channels]), axis=0)
        rest = self.apply("Transpose", flat, perm=[0, 2, 1])
        return self.apply("Concat", self.apply("Expand", first, shape), rest, axis=1)

    def block(self, tokens: str, name: str) -> str:
        normed = self.norm(tokens, f"{name}.norm1")
        parts = [
            self.linear(normed, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")
        ]
        mixed = self.apply("MultiHeadAttention", *parts, num_heads=HEADS)
        mixed = self.linear(
            mixed, f"{name}.attention.output.dense", self.weights[f"{name}.layer_scale1.lambda1"]
        )
        tokens = self.apply("Add", tokens, mixed)
        hidden = self.apply("FastGelu", self.linear(self.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        change = self.linear(hidden, f"{name}.mlp.fc2", self.weights[f"{name}.layer_scale2.lambda1"])
        return self.apply("Add", tokens, change)

    def banded_blocks(self, tokens: str, names: Sequence[str], members: Floats) -> str:
        """The blocks see the mean of each band's patches, which all take the change that is made to it."""
        merged = self.apply("MatMul", (members / members.sum(axis=0)).T.copy(), tokens)
        change = self.apply("Sub", reduce(self.block, names, merged), merged)
        return self.apply("Add", tokens, self.apply("MatMul", members, change))

    def norm(self, tokens: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.apply("LayerNormalization", tokens, scale, shift, epsilon=1e-6)

    def linear(self, tokens: str, name: str, gain: Floats | float = 1.0) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T * gain, self.weights[f"{name}.bias"] * gain
        if not self.int8:
            return self.apply("Add", self.apply("MatMul", tokens, matrix), bias)
        step = np.maximum(np.abs(matrix).max(0), 1e-12) / LARGEST_WEIGHT
        rounded = np.rint(matrix / step).astype(np.int8)
        return self.apply("DynamicQuantizeMatMul", tokens, rounded, step, "", bias)
