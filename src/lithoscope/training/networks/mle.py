"""Multi-scale Line Enhancement: depth-wise convolutions at three dilations, fused."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.training.networks.layers import Norm, conv_block

DILATIONS = (1, 2, 3)


class MLE(nn.Module):
    """`deformable` adds a fourth branch, whose taps bend to follow a line."""

    def __init__(self, channels: int, norm: Norm, deformable: bool = False) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Conv2d(channels, channels, 3, padding=rate, dilation=rate, groups=channels, bias=False)
            for rate in DILATIONS
        )
        if deformable:
            self.branches.append(DeformableDepthwise(channels))
        self.fuse = conv_block(len(self.branches) * channels, channels, norm, kernel=1)

    def forward(self, maps: Tensor) -> Tensor:
        # On a CPU, PyTorch 2.14's bfloat16 gradient of a dilated depth-wise kernel reads unset memory.
        with torch.autocast("cpu", enabled=False):
            exact = maps.float() if maps.is_cpu else maps
            lines = torch.cat([branch(exact) for branch in self.branches], 1)
        return maps + self.fuse(lines)


class DeformableDepthwise(nn.Module):
    """A 3 x 3 depth-wise convolution that reads each tap at a learned offset.

    Built on `grid_sample`, which unlike torchvision's operator exports to ONNX and runs under autocast.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.offsets = nn.Conv2d(channels, 18, 3, padding=1)
        for parameter in self.offsets.parameters():
            nn.init.zeros_(parameter)
        self.weight = nn.Parameter(torch.empty(9, channels, 1, 1).uniform_(-1 / 3, 1 / 3))

    def forward(self, maps: Tensor) -> Tensor:
        height, width = maps.shape[-2:]
        offsets, maps = self.offsets(maps).float(), maps.float()
        rows = torch.arange(height, device=maps.device)[:, None] + 0.5
        columns = torch.arange(width, device=maps.device) + 0.5
        total = torch.zeros_like(maps)
        for tap in range(9):
            y = (rows + (tap // 3 - 1) + offsets[:, 2 * tap]) * 2 / height - 1
            x = (columns + (tap % 3 - 1) + offsets[:, 2 * tap + 1]) * 2 / width - 1
            sampled = F.grid_sample(maps, torch.stack([x, y], -1), align_corners=False)
            total = total + sampled * self.weight[tap]
        return total
