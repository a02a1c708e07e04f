"""The five networks that BATNet-Lite is compared with, near the published parameter counts."""

import logging
from itertools import pairwise
from typing import Any, Self, cast

import segmentation_models_pytorch as smp
import timm
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.training.networks.batnet import PRIOR_LOGIT
from lithoscope.training.networks.layers import Standardise, conv_block, padded, timm_options

# Each one's encoder, by the name of its ImageNet weights in timm.
ENCODERS = {
    "segnet": "vgg16_bn.tv_in1k",
    "unet": "vgg16_bn.tv_in1k",
    "deeplabv3plus": "resnet101.a1_in1k",
    "swinunet": "swin_tiny_patch4_window7_224.ms_in1k",
    "mobileunet": "mobilenetv3_large_100.ra_in1k",
}
# Parameters beyond the library's default decoder go to the coarsest levels, where they cost least time.
UNET_DECODERS = {
    "unet": (640, 384, 128, 64, 32),
    "swinunet": (384, 192, 64, 32, 16),
    "mobileunet": (416, 128, 64, 32, 16),
}
STRIDE = 32

logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that the classifier goes unused


class Baseline(nn.Module):
    """With `BATNetLite`'s input and outputs. It has no skeleton head, so both outputs are the mask's."""

    def __init__(self, name: str, pretrained: bool) -> None:
        super().__init__()
        self.pretrained, self.weights = pretrained, f"timm/{ENCODERS[name]}"
        self.standardise = Standardise()
        self.body = _body(name, timm_options(ENCODERS[name], pretrained, "--from-scratch does without it."))
        head = [layer for layer in self.body.segmentation_head.modules() if isinstance(layer, nn.Conv2d)][-1]
        assert head.bias is not None
        nn.init.constant_(head.bias, PRIOR_LOGIT)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        height, width = images.shape[-2:]
        logits = self.body(padded(self.standardise(images), STRIDE, STRIDE))
        mask = logits.narrow(2, 0, height).narrow(3, 0, width)
        return mask, mask

    def train(self, mode: bool = True) -> Self:
        """A pretrained encoder keeps ImageNet's BatchNorm statistics."""
        super().train(mode)
        for layer in self.body.encoder.modules():
            if self.pretrained and isinstance(layer, nn.BatchNorm2d):
                layer.eval()
        return self


class SegNet(nn.Module):
    """VGG-16 and its mirror image, which puts each value back where pooling found it."""

    def __init__(self, vgg: nn.Sequential) -> None:
        super().__init__()
        self.encoder = vgg
        stages = [(512, 512, 512, 512), (512, 512, 512, 256), (256, 256, 256, 128), (128, 128, 64), (64, 64)]
        self.decoder = nn.ModuleList(
            nn.Sequential(*(conv_block(*pair, "batch") for pair in pairwise(widths))) for widths in stages
        )
        self.segmentation_head = nn.Conv2d(64, 1, 3, padding=1)

    def forward(self, maps: Tensor) -> Tensor:
        places = []
        for layer in self.encoder:
            if isinstance(layer, nn.MaxPool2d):
                maps, indices = F.max_pool2d(maps, 2, return_indices=True)
                places.append(indices)
            else:
                maps = layer(maps)
        for stage in self.decoder:
            count, channels, height, width = maps.shape
            spread = maps.new_zeros(count, channels, 4 * height * width)
            spread = spread.scatter(2, places.pop().flatten(2), maps.flatten(2))
            maps = stage(spread.view(count, channels, 2 * height, 2 * width))
        return self.segmentation_head(maps)


def _body(name: str, options: dict[str, Any]) -> Any:
    encoder = ENCODERS[name]
    if name == "segnet":
        return SegNet(cast(nn.Sequential, timm.create_model(encoder, **options).features))
    options = options | {"encoder_weights": True if options["pretrained"] else None}
    del options["pretrained"]
    if name == "deeplabv3plus":
        body = smp.DeepLabV3Plus(f"tu-{encoder}", decoder_atrous_rates=(6, 12, 18), **options)
    else:
        any_size = {"strict_img_size": False, "always_partition": True} if name == "swinunet" else {}
        body = smp.Unet(f"tu-{encoder}", decoder_channels=UNET_DECODERS[name], **options, **any_size)
    body.requires_divisible_input_shape = False  # `Baseline` pads; the library's check would fix the size
    return body
