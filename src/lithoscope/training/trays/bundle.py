"""From trained networks to the files of a model folder, and back."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from lithoscope.drillcore.reading.networks import (
    FINDER,
    HEAD,
    LAYERS,
    TRACER,
    TRAY_LAYERS,
    TRAY_PATCH_PX,
    WINDOW_PX,
)
from lithoscope.drillcore.reading.strips import HEIGHT_PX
from lithoscope.inference.dinov2 import CHANNELS, PATCH_PX
from lithoscope.training.export import IMAGE_AXES, to_onnx
from lithoscope.training.networks.trays import BackboneHead, RowFinder, Tracer


def weights_name(kind: type[nn.Module]) -> str:
    """A model keeps the weights of its networks beside their graphs, for a site's model to start from."""
    return f"{kind.__name__.lower()}.safetensors"


def halved(state: Mapping[str, Tensor]) -> bytes:
    return safetensors.torch.save(
        {
            name: (value.half() if value.ndim > 1 else value).cpu().contiguous()
            for name, value in state.items()
        }
    )


def restored[Network: nn.Module](network: Network, folder: Path) -> Network:
    stored = safetensors.torch.load_file(folder / weights_name(type(network)))
    network.load_state_dict(_added_since(network) | stored)
    return network.eval()


def _added_since(network: nn.Module) -> dict[str, Tensor]:
    """Stand-ins for the layers that a stored model may lack.

    A tracer whose heads had no embeddings of their own had identities. A finder that marked only axes
    starts to learn the rock afresh.
    """
    state = network.state_dict()
    if isinstance(network, RowFinder):
        return {
            name: value for name, value in state.items() if name.startswith(("rock.", "patch", "joined."))
        }
    return {
        name: torch.eye(len(value)).view_as(value) if value.ndim > 1 else torch.zeros_like(value)
        for name, value in state.items()
        if ".embedders." in name
    }


def finder_files(finder: RowFinder, with_backbone: bool) -> dict[str, bytes]:
    images = [torch.rand(2, 3, 96, 128), torch.rand(1, 3, 160, 64)]
    grids = [torch.tensor(each.shape[2:]) // TRAY_PATCH_PX for each in images]
    tokens = [
        torch.randn(count, len(TRAY_LAYERS) * CHANNELS, *grid)
        for count, grid in zip((2, 1), grids, strict=True)
    ]
    inputs = {"images": IMAGE_AXES} | ({"tokens": {0: "n", 2: "rows", 3: "columns"}} if with_backbone else {})
    examples = [pair[: len(inputs)] for pair in zip(images, tokens, strict=True)]
    return {
        FINDER: to_onnx(finder, examples, ["maps"], inputs=inputs, half=True, quick=True),
        **_weights(finder),
    }


def material_files(network: Tracer | BackboneHead) -> dict[str, bytes]:
    strips = [torch.rand(count, 3, HEIGHT_PX, windows * WINDOW_PX[1]) for count, windows in ((2, 2), (1, 3))]
    if isinstance(network, Tracer):
        tile = torch.rand(1, 3, 203, 301)  # `segment` gives it pictures of any size
        return {
            TRACER: to_onnx(network, [*strips, tile], ["mask", "skeleton", "profile"], half=True, quick=True),
            **_weights(network),
        }
    channels, rows = len(LAYERS) * CHANNELS, WINDOW_PX[0] // PATCH_PX
    pairs = [(each, torch.randn(len(each), channels, rows, each.shape[3] // PATCH_PX)) for each in strips]
    inputs = {"strips": {0: "n", 3: "width"}, "tokens": {0: "n", 3: "patches"}}
    return {
        HEAD: to_onnx(network, pairs, ["profile"], inputs=inputs, half=True, quick=True),
        **_weights(network),
    }


def _weights(network: nn.Module) -> dict[str, bytes]:
    return {weights_name(type(network)): halved(network.state_dict())}
