"""The networks that read a strip of core: its material and its breaks, column by column."""

from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.drillcore.reading.networks import LAYERS, WINDOW_PX
from lithoscope.drillcore.reading.profile import CLASSES, STEP_PX
from lithoscope.drillcore.reading.strips import HEIGHT_PX
from lithoscope.inference.dinov2 import CHANNELS, PATCH_PX
from lithoscope.training.networks.batnet import SMALL, BATNetLite, Residual
from lithoscope.training.networks.layers import Standardise, conv_block, padded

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
