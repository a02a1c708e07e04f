"""The networks that read core: a strip's material and breaks, and a tray's channels and rock."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.drillcore.reading.networks import LAYERS, TRAY_LAYERS, WINDOW_PX
from lithoscope.drillcore.reading.profile import CLASSES, STEP_PX
from lithoscope.drillcore.reading.strips import HEIGHT_PX
from lithoscope.inference.dinov2 import CHANNELS, PATCH_PX
from lithoscope.training.networks.batnet import SMALL, BATNetLite, LightUpBlock, Residual
from lithoscope.training.networks.layers import Standardise, conv_block, padded

# The networks that read a strip of core: its material and its breaks, column by column.

# Fine detail is read in a band along the axis.
BAND_PX = 40
CONTEXT_CHANNELS, DETAIL_CHANNELS = 128, 48


class Along(nn.Module):
    """A residual convolution along the core."""

    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        conv = nn.Conv2d(
            channels, channels, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False
        )
        self.body = nn.Sequential(conv, nn.BatchNorm2d(channels))

    def forward(self, maps: Tensor) -> Tensor:
        return F.relu(maps + self.body(maps))


class ProfileHead(nn.Module):
    """Coarse maps of the whole core say what is there; fine maps of the band say exactly where."""

    def __init__(
        self, coarse_channels: int, coarse_rows: int, coarse_step_px: int, fine_channels: int
    ) -> None:
        super().__init__()
        columns = (1, coarse_step_px // STEP_PX)
        self.context = nn.Sequential(
            _across(coarse_channels, CONTEXT_CHANNELS, coarse_rows),
            *(Along(CONTEXT_CHANNELS, dilation) for dilation in (1, 2, 4, 1)),
            nn.ConvTranspose2d(CONTEXT_CHANNELS, DETAIL_CHANNELS, columns, columns),
        )
        self.detail = _across(fine_channels, DETAIL_CHANNELS, BAND_PX // STEP_PX)
        self.decide = nn.Sequential(
            *(Along(DETAIL_CHANNELS, dilation) for dilation in (1, 2, 4, 1)),
            nn.Conv2d(DETAIL_CHANNELS, len(CLASSES) + 1, 1),
        )

    def forward(self, coarse: Tensor, band: Tensor) -> Tensor:
        return self.decide(self.context(coarse) + self.detail(band)).squeeze(2)


class Tracer(nn.Module):
    """BATNet-Lite with a third head. From strips to mask, skeleton and profile logits.

    It traces a picture of any size, but the profile has meaning only for a strip.
    """

    def __init__(self) -> None:
        super().__init__()
        self.batnet = BATNetLite(SMALL)
        channels, stride = self.batnet.channels, self.batnet.strides[-1]
        self.profile = ProfileHead(channels[-1], HEIGHT_PX // stride, stride, channels[0])

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        height, width = strips.shape[2:]
        *maps, profile = self.read(self.batnet.encode(padded(strips, HEIGHT_PX, 1)))
        mask, skeleton = (each.narrow(2, 0, height).narrow(3, 0, width) for each in maps)
        return mask, skeleton, profile

    def read(self, levels: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        fused = self.batnet.fuse(levels)
        coarse = levels[-1].narrow(2, 0, HEIGHT_PX // self.batnet.strides[-1])
        return *self.batnet.logits(self.batnet.embed(fused)), self.profile(coarse, _band(fused, STEP_PX))


class BackboneHead(nn.Module):
    """From strips, and the backbone's features of them, to profile logits."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Sequential(
            nn.Dropout(0.1), conv_block(len(LAYERS) * CHANNELS, 96, "batch", kernel=1), Residual(96, "batch")
        )
        self.pixels = nn.Sequential(
            Standardise(),
            conv_block(3, 16, "batch", 5, STEP_PX),
            Residual(16, "batch"),
            Residual(16, "batch"),
        )
        self.profile = ProfileHead(96, WINDOW_PX[0] // PATCH_PX, PATCH_PX, 16)

    def forward(self, strips: Tensor, tokens: Tensor) -> Tensor:
        return self.profile(self.tokens(tokens), self.pixels(_band(strips, 1)))


def _across(channels: int, out_channels: int, rows: int) -> nn.Sequential:
    """Gathers every row of a map into one."""
    conv = nn.Conv2d(channels, out_channels, (rows, 1), bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(out_channels), nn.ReLU())


def _band(maps: Tensor, step_px: int) -> Tensor:
    return maps.narrow(2, (HEIGHT_PX - BAND_PX) // 2 // step_px, BAND_PX // step_px)


# The tray's network: a small U-Net that marks the axes of lying channels, and the rock in them.

WIDTHS = (16, 32, 64, 96, 128)
DEPTHS = (1, 2, 2, 3)
# The stage whose cells are 16 pixels wide, as the backbone's patches are made to be.
PATCH_STAGE = 2


class RowFinder(nn.Module):
    """From images whose sides are multiples of 32 to quarter-size maps: axis, log diameter and rock.

    DINOv2's features of the images, if they are given, join the encoder's. They also make a fourth map:
    the rock again, as they alone see it. `heeded` is 0 for each image that is to be read without them.
    """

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
        self.rock = nn.Sequential(conv_block(WIDTHS[1], WIDTHS[0], "batch"), nn.Conv2d(WIDTHS[0], 1, 1))
        width = WIDTHS[PATCH_STAGE + 1]
        self.patches = nn.Sequential(
            nn.Dropout2d(0.15),
            conv_block(len(TRAY_LAYERS) * CHANNELS, width, "batch", kernel=1),
            Residual(width, "batch"),
        )
        self.joined = nn.Conv2d(width, width, 1, bias=False)
        nn.init.zeros_(self.joined.weight)
        self.patch_rock = nn.Sequential(nn.Conv2d(width, 16, 1), nn.PixelShuffle(4))

    def forward(self, images: Tensor, tokens: Tensor | None = None, heeded: Tensor | None = None) -> Tensor:
        levels, more = [self.stem(images)], []
        for number, stage in enumerate(self.stages):
            levels.append(stage(levels[-1]))
            if number == PATCH_STAGE and tokens is not None:
                patches = self.patches(tokens)
                levels[-1] = levels[-1] + self.joined(patches if heeded is None else patches * heeded)
                more.append(self.patch_rock(patches))
        maps = levels.pop()
        for up in self.ups:
            maps = up(maps, levels.pop())
        return torch.cat([self.head(maps), self.rock(maps), *more], 1)
