"""The published network and its baselines, behind one interface."""

from collections.abc import Sequence
from typing import Any

import safetensors.torch
import timm
import torch
from torch import Tensor, nn

from lithoscope.images import Pixels
from lithoscope.inference.session import Floats, as_batch
from lithoscope.thinsection.backbone import NETWORK_FILE
from lithoscope.thinsection.views import VIEW_PX
from lithoscope.training.export import to_onnx
from lithoscope.training.networks.imagenet import timm_options
from lithoscope.training.networks.routed import RoutedSwin
from lithoscope.training.sections.plan import ROUTED, TIMM_NAMES, WEIGHTS_FILE, Plan


class SectionNetwork(nn.Module):
    """From views in 0..1 to their features and, for a routed network, its routes."""

    mean: Tensor
    spread: Tensor

    def __init__(self, body: nn.Module, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.body = body
        self.register_buffer("mean", torch.tensor(mean).view(3, 1, 1), persistent=False)
        self.register_buffer("spread", torch.tensor(spread).view(3, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        outputs = self.body((images - self.mean) / self.spread)
        return outputs if isinstance(outputs, tuple) else (outputs,)

    @torch.no_grad()
    def describe(self, views: Sequence[Pixels]) -> Floats:
        return self(torch.from_numpy(as_batch(views)).to(self.mean.device))[0].cpu().numpy()

    def files(self) -> dict[str, bytes]:
        """The graph that runs without PyTorch, and the weights that a later run can start from."""
        random = torch.Generator().manual_seed(0)
        examples = [torch.rand(count, 3, VIEW_PX, VIEW_PX, generator=random) for count in (2, 1)]
        outputs = ["features", "routes"] if isinstance(self.body, RoutedSwin) else ["features"]
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        return {
            NETWORK_FILE: to_onnx(self, examples, outputs, {0: "n"}, quick=True),
            WEIGHTS_FILE: safetensors.torch.save(weights),
        }


def build_network(name: str, pretrained: bool = True) -> SectionNetwork:
    body: Any = timm.create_model(
        TIMM_NAMES[name], num_classes=0, **timm_options(TIMM_NAMES[name], pretrained)
    )
    config = timm.get_pretrained_cfg(TIMM_NAMES[name])
    assert config is not None
    return SectionNetwork(RoutedSwin(body) if name == ROUTED else body, config.mean, config.std).eval()


def starting_network(plan: Plan) -> SectionNetwork:
    network = build_network(plan.network, pretrained=plan.start is None)
    if plan.start:
        # A routed network that was saved without position biases is the same with biases of zero.
        unbiased = {
            name: 0 * bias for name, bias in network.state_dict().items() if name.endswith(".position")
        }
        network.load_state_dict(unbiased | safetensors.torch.load_file(plan.start / WEIGHTS_FILE))
    return network
