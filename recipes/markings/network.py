"""The markings network: the first stages of MobileNetV4, and a small decoder."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.drillcore.reading.marking_maps import CROSS, INK, NO_MARKER
from lithoscope.training.networks.layers import Standardise, conv_block, timm_options

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
WIDTH = 64
# Colours are strengthened, since thin crayon on wet core differs from the rock in little but its tint.
SATURATION = 2.5


class _Fixed(nn.Module):
    """A layer that does not learn, in float32. On a CPU, 5 x 5 layers would take a third of each step."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer.requires_grad_(False)

    def forward(self, maps: Tensor) -> Tensor:
        with torch.autocast(maps.device.type, enabled=False):
            return self.layer(maps.float()).to(maps.dtype)


class MarkingsNet(nn.Module):
    """From strips whose sides are multiples of 16 to logits at a quarter of their size."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        body = timm.create_model(ENCODER, **timm_options(ENCODER, pretrained))
        stem, norm, stages = (body.get_submodule(name) for name in ("conv_stem", "bn1", "blocks"))
        first, second, third, *_ = stages.children()
        self.encoder = nn.ModuleList([nn.Sequential(Standardise(), stem, norm, first, second), third])
        for name, layer in list(third.named_modules()):
            if isinstance(layer, nn.Conv2d) and layer.kernel_size == (5, 5):
                third.set_submodule(name, _Fixed(layer))
        self.context = nn.Sequential(conv_block(96, 96, "batch"), conv_block(96, WIDTH, "batch", 1))
        self.detail = conv_block(64, WIDTH, "batch")
        last = nn.Conv2d(WIDTH, 4 * (INK + 1), 1)
        self.head = nn.Sequential(conv_block(WIDTH, WIDTH, "batch"), last, nn.PixelShuffle(2))
        assert last.bias is not None
        odds = last.bias.data.view(-1, 4)  # markings are rare
        odds[NO_MARKER], odds[CROSS], odds[INK] = 4, -5, -4

    def forward(self, strips: Tensor) -> Tensor:
        grey = strips.mean(dim=1, keepdim=True)
        fine = self.encoder[0](grey + SATURATION * (strips - grey))
        coarse = self.context(self.encoder[1](fine))
        return self.head(self.detail(fine) + F.interpolate(coarse, scale_factor=2.0))
