"""What each thin-section network costs on ONNX Runtime, against the default.

All but the default have random weights, which take the same time as trained ones. `--int8` also times
them quantised as the default is; Lithoscope does not run them so.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from torch.utils.flop_counter import FlopCounterMode

from lithoscope.inference.dinov2 import CHANNELS, PATCH_PX, WEIGHTS
from lithoscope.inference.dinov2_graph import build_graph
from lithoscope.inference.session import Session
from lithoscope.thinsection.backbone import DINOV2, DINOV2_LAYERS, NETWORK_FILE, Backbone, Exported, Texture
from lithoscope.thinsection.views import VIEW_PX, fixed_views, read_field
from lithoscope.training.sections.finetune import build_network

IMAGE = Path(os.environ["LITHOSCOPE_DATA"], "thin-sections/nanjing/Dolomite/22_1_2.jpg")
NETWORKS = ("routed", "swin-t", "resnet-152", "vit-b16")


def median_ms(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:])


def timed(backbone: Backbone) -> tuple[float, float]:
    """One view, and a whole image from its file."""
    view = fixed_views(read_field(IMAGE))[:1]
    return median_ms(partial(backbone, view), 11), median_ms(
        lambda: backbone(fixed_views(read_field(IMAGE))), 2
    )


def default_costs() -> tuple[float, float, int]:
    """Parameters, operations and bytes."""
    weights, depth = WEIGHTS.fetch(), max(DINOV2_LAYERS)
    parameters = sum(array.size for array in load_file(weights).values())
    tokens = (VIEW_PX // PATCH_PX) ** 2 + 1
    products = 3 * VIEW_PX**2 * CHANNELS + depth * tokens * CHANNELS * (12 * CHANNELS + 2 * tokens)
    return parameters, 2 * products, len(build_graph(weights, (VIEW_PX, VIEW_PX), DINOV2_LAYERS, None, True))


def exported(name: str) -> tuple[float, float, bytes]:
    network, images = build_network(name, pretrained=False), torch.rand(1, 3, VIEW_PX, VIEW_PX)
    for parameter in network.parameters():  # the exporter would merge layers that start at zero
        parameter.data += 1e-3 * torch.randn_like(parameter)
    with (
        FlopCounterMode(display=False) as counter,
        torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH),
    ):
        network(images)
    graph = network.files()[NETWORK_FILE]
    return sum(parameter.numel() for parameter in network.parameters()), counter.get_total_flops(), graph


def quantised(graph: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "network.onnx")).write_bytes(graph)
        quantize_dynamic(path, path, op_types_to_quantize=["MatMul"], per_channel=True)
        return path.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--int8", action="store_true")
    arguments, default = parser.parse_args(), Texture()
    print("| Network | Parameters, M | GFLOPs | MB | One view, ms | Times the default | Whole image, ms |")
    print("|---|--:|--:|--:|--:|--:|--:|")

    def line(name: str, parameters: float, operations: float, size: int, backbone: Backbone) -> None:
        view_ms, image_ms = timed(backbone)
        ratio = 1.0 if backbone is default else view_ms / timed(default)[0]
        costs = f"{parameters / 1e6:.1f} | {operations / 1e9:.1f} | {size / 1e6:.0f}"
        print(f"| {name} | {costs} | {view_ms:.1f} | {ratio:.1f} | {image_ms:.0f} |", flush=True)

    line(f"{DINOV2}, int8", *default_costs(), default)
    for name in arguments.networks:
        *costs, graph = exported(name)
        line(name, *costs, len(graph), Exported(Session(graph)))
        if arguments.int8 and not name.startswith("resnet"):  # it has no matrix products
            graph = quantised(graph)
            line(f"{name}, int8", *costs, len(graph), Exported(Session(graph)))


if __name__ == "__main__":
    main()
