"""The row finder: a small U-Net that marks the axes of lying rows."""

from itertools import pairwise

from torch import Tensor, nn

from lithoscope.training.networks.batnet import LightUpBlock, Residual
from lithoscope.training.networks.layers import Standardise, conv_block

WIDTHS = (16, 32, 64, 96, 128)
DEPTHS = (1, 2, 2, 3)


class RowFinder(nn.Module):
    """From images whose sides are multiples of 32 to quarter-size maps: the axis, and the log diameter."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(Standardise(), conv_block(3, WIDTHS[0], "batch", stride=2))
        self.stages = nn.ModuleList(
            nn.Sequential(
                conv_block(fine, coarse, "batch", stride=2),
                *(Residual(coarse, "batch") for _ in range(depth)),
            )
            for (fine, coarse), depth in zip(pairwise(WIDTHS), DEPTHS, strict=True)
        )
        self.ups = nn.ModuleList(LightUpBlock(*pair, "batch") for pair in pairwise(WIDTHS[:0:-1]))
        self.head = nn.Conv2d(WIDTHS[1], 2, 1)

    def forward(self, images: Tensor) -> Tensor:
        levels = [self.stem(images)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        maps = levels.pop()
        for up in self.ups:
            maps = up(maps, levels.pop())
        return self.head(maps)
