"""Small pieces that the networks share."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.inference.session import IMAGENET_MEAN, IMAGENET_STD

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
