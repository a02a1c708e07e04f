"""BATNet-Lite: an encoder of BATM and MLE blocks, under a decoder with a mask and a skeleton head."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.training.networks.batm import BATM
from lithoscope.training.networks.layers import Norm, Standardise, conv_block, padded
from lithoscope.training.networks.mle import MLE

# Joints are rare, so the heads start by saying "none".
PRIOR_LOGIT = -3.0


@dataclass(frozen=True)
class BATNetConfig:
    """The defaults are the published network. `depths` and `convs` have one entry for each stage."""

    widths: tuple[int, ...] = (32, 64, 128, 256)  # the stem, then stages that each halve the size
    depths: tuple[int, ...] = (1, 2, 6)  # BATM-MLE pairs
    convs: tuple[int, ...] = (0, 0, 0)  # plain residual 3 x 3 convolutions before them
    stem_stride: int = 1
    norm: Norm = "group"
    batm_stages: int = 3  # how many of the last stages have BATM; 0 turns it off
    stripe: int = 8
    reach: int = 4  # stripes that a pixel sees on either side
    head_channels: int = 32
    mle: bool = True
    deformable: bool = False
    light_decoder: bool = False  # add the skip connection, rather than concatenate it
    embedding: int = 16  # channels that each head has to itself
    skeleton_head: bool = True
    infonce: bool = True  # whether training may contrast the two embeddings


PUBLISHED = BATNetConfig()
SMALL = BATNetConfig(
    widths=(16, 32, 64, 128),
    depths=(0, 1, 1),
    convs=(1, 2, 2),
    stem_stride=2,
    norm="batch",
    batm_stages=1,
    stripe=4,
    light_decoder=True,
)


class BATNetLite(nn.Module):
    """From N x RGB x H x W in 0..1, of any size, to mask and skeleton logits, N x 1 x H x W each.

    Level i of the encoder has `channels[i]` channels and is `strides[i]` times smaller than the image.
    """

    def __init__(self, config: BATNetConfig = PUBLISHED) -> None:
        super().__init__()
        self.config, self.channels, stride = config, config.widths, config.stem_stride
        self.strides = tuple(stride * 2**level for level in range(len(config.widths)))
        self.standardise = Standardise()
        self.stem = conv_block(3, config.widths[0], config.norm, max(3, 2 * stride - 1), stride)
        self.stages = nn.ModuleList(_stage(config, index) for index in range(len(config.depths)))
        up_block = LightUpBlock if config.light_decoder else UpBlock
        self.ups = nn.ModuleList(up_block(*pair, config.norm) for pair in pairwise(config.widths[::-1]))
        self.embedders = nn.ModuleList(_embedder(config) for _ in range(1 + config.skeleton_head))
        self.heads = nn.ModuleList(_head(config) for _ in self.embedders)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        height, width = images.shape[-2:]
        mask, skeleton = self.decode(self.encode(images))
        return mask.narrow(2, 0, height).narrow(3, 0, width), skeleton.narrow(2, 0, height).narrow(
            3, 0, width
        )

    def encode(self, images: Tensor) -> list[Tensor]:
        """Every level, finest first, of the images padded below and right to a multiple of `strides[-1]`."""
        features = [self.stem(padded(self.standardise(images), self.strides[-1], self.strides[-1]))]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features

    def decode(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Mask and skeleton logits at the padded size. With no skeleton head, both are the mask's."""
        return self.logits(self.embed(self.fuse(features)))

    def fuse(self, features: list[Tensor]) -> Tensor:
        """The decoder's output, at the stem's size."""
        fused = features[-1]
        for up, skip in zip(self.ups, features[-2::-1], strict=True):
            fused = up(fused, skip)
        return fused

    def embed(self, fused: Tensor) -> list[Tensor]:
        """What each head reads."""
        return [embedder(fused) for embedder in self.embedders]

    def logits(self, embeddings: list[Tensor]) -> tuple[Tensor, Tensor]:
        maps = [head(embedding) for head, embedding in zip(self.heads, embeddings, strict=True)]
        return maps[0], maps[-1]


class Residual(nn.Module):
    def __init__(self, channels: int, norm: Norm) -> None:
        super().__init__()
        self.conv = conv_block(channels, channels, norm)[:-1]

    def forward(self, maps: Tensor) -> Tensor:
        return F.relu(maps + self.conv(maps), inplace=True)


class UpBlock(nn.Module):
    def __init__(self, coarse: int, fine: int, norm: Norm) -> None:
        super().__init__()
        self.up = nn.ConvTranspose2d(coarse, fine, 2, 2)
        self.conv = conv_block(2 * fine, fine, norm)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.conv(torch.cat([self.up(coarse), skip], 1))


class LightUpBlock(nn.Module):
    """Under half of `UpBlock`'s arithmetic, all of it in layers that ONNX Runtime runs blocked."""

    def __init__(self, coarse: int, fine: int, norm: Norm) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(coarse, fine, 1)
        self.conv = conv_block(fine, fine, norm)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.conv(F.interpolate(self.narrow(coarse), scale_factor=2.0).to(skip.dtype) + skip)


def _stage(config: BATNetConfig, index: int) -> nn.Sequential:
    width = config.widths[index + 1]
    blocks: list[nn.Module] = [conv_block(config.widths[index], width, config.norm, stride=2)]
    blocks += [Residual(width, config.norm) for _ in range(config.convs[index])]
    for _ in range(config.depths[index]):
        if index >= len(config.depths) - config.batm_stages:
            blocks.append(BATM(width, config.stripe, config.reach, config.head_channels))
        if config.mle:
            blocks.append(MLE(width, config.norm, config.deformable))
    return nn.Sequential(*blocks)


def _embedder(config: BATNetConfig) -> nn.Module:
    return nn.Conv2d(config.widths[0], config.embedding, 1)


def _head(config: BATNetConfig) -> nn.Module:
    conv = nn.Conv2d(config.embedding, config.stem_stride**2, 1)
    conv.bias = nn.Parameter(torch.full([conv.out_channels], PRIOR_LOGIT))
    return nn.Sequential(conv, nn.PixelShuffle(config.stem_stride)) if config.stem_stride > 1 else conv
