"""What the networks share: small layers, and the ImageNet weights that they start from."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.inference.hub import Pretrained
from lithoscope.inference.session import IMAGENET_MEAN, IMAGENET_STD

# Small pieces that the networks share.

Norm = Literal["batch", "group"]

GROUPS = 8


def norm_layer(norm: Norm, channels: int) -> nn.Module:
    return nn.BatchNorm2d(channels) if norm == "batch" else nn.GroupNorm(GROUPS, channels)


def conv_block(inputs: int, outputs: int, norm: Norm, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    """Convolution, normalisation and ReLU."""
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(conv, norm_layer(norm, outputs), nn.ReLU(inplace=True))


def padded(maps: Tensor, height_step: int, width_step: int) -> Tensor:
    """With zeros below and to the right, up to whole steps."""
    height, width = maps.shape[-2:]
    below = (height + height_step - 1) // height_step * height_step - height
    right = (width + width_step - 1) // width_step * width_step - width
    return F.pad(maps, (0, right, 0, below))


class Standardise(nn.Module):
    """From RGB in 0..1 to ImageNet's zero mean and unit spread."""

    mean: Tensor
    gain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("gain", 1 / torch.tensor(IMAGENET_STD).view(3, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) * self.gain


# The ImageNet weights that networks start from, by their names in timm.

# Each one's checksum and revision. Any other is taken as the hub has it on the day.
PINNED: dict[str, tuple[str | None, str]] = {
    "swin_tiny_patch4_window7_224.ms_in1k": (
        "fb01861f793143135fa0d6cd97b1631e4b33eaa3ee162bbea9e62de1c76ebac1",
        "4cc3a7275b50b53a7bec45f32c236ebe64227cff",
    ),
    "mobilenetv4_conv_small.e2400_r224_in1k": (
        "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4",
        "331fb803779522b685cf942e15f914fb6741c1eb",
    ),
    "resnet50.a1_in1k": (
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
    ),
    "vit_base_patch16_224.augreg2_in21k_ft_in1k": (
        "32aa17d6e17b43500f531d5f6dc9bc93e56ed8841b8a75682e1bb295d722405b",
        "063c6c38a5d8510b2e57df480445e94b231dad2c",
    ),
    "mobilenetv3_large_100.ra_in1k": (None, "96f46a1c52932f27492dff66c72378eb99b443a7"),
}


def timm_options(name: str, pretrained: bool, instead: str = "") -> dict[str, Any]:
    """What makes timm load the weights from the user's folder or from the hub, or start without them."""
    if not pretrained:
        return {"pretrained": False}
    sha256, revision = PINNED.get(name, (None, "main"))
    path = Pretrained(f"timm/{name}", sha256, revision, instead).fetch()
    return {"pretrained": True, "pretrained_cfg_overlay": {"file": str(path)}}
