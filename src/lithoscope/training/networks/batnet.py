"""BATNet-Lite: an encoder of BATM and MLE blocks, under a decoder with a mask and a skeleton head."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.training.networks.layers import Norm, Standardise, conv_block, padded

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


# Boundary-Aware Token Mixing: attention along a row, between its pixels and its stripes.


class BATM(nn.Module):
    """A stripe is the mean of `stripe` pixels side by side.

    Each pixel attends to the `reach` stripes on either side of its own, so the cost is linear in the
    row's length. Each stripe attends to its own pixels, and is broadcast back to them.
    """

    def __init__(self, channels: int, stripe: int, reach: int, head_channels: int) -> None:
        super().__init__()
        self.stripe, self.reach, self.heads = stripe, reach, max(1, channels // head_channels)
        self.norm = nn.LayerNorm(channels)
        self.qkv = nn.Linear(channels, 3 * channels)
        self.offset_bias = nn.Parameter(torch.zeros(self.heads, 1, 2 * reach + 1))
        self.project = nn.Linear(channels, channels)

    def forward(self, maps: Tensor) -> Tensor:
        count, channels, height, width = maps.shape
        pixels = self.norm(padded(maps, 1, self.stripe).permute(0, 2, 3, 1))
        pixels = self.qkv(pixels).reshape(count * height, -1, self.stripe, 3 * channels)
        stripes = pixels.mean(2, keepdim=True)  # projecting the mean is the mean of the projections
        pixel_query, pixel_key, pixel_value = pixels.chunk(3, -1)
        stripe_query, stripe_pair = stripes.split([channels, 2 * channels], -1)
        near_key, near_value = self._neighbours(stripe_pair).chunk(2, -1)
        context = self._attend(pixel_query, near_key, near_value, self.offset_bias)
        detail = self._attend(stripe_query, pixel_key, pixel_value)
        change = self.project((context + detail).reshape(count, height, -1, channels))
        return maps + change.narrow(2, 0, width).permute(0, 3, 1, 2)

    def _neighbours(self, stripes: Tensor) -> Tensor:
        along, wide = stripes.shape[1], F.pad(stripes, (0, 0, 0, 0, self.reach, self.reach))
        return torch.cat([wide.narrow(1, first, along) for first in range(2 * self.reach + 1)], 2)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
        """Rows x stripes x tokens x channels, in and out."""
        query, key, value = (x.unflatten(-1, (self.heads, -1)).transpose(2, 3) for x in (query, key, value))
        scores = query @ key.transpose(-1, -2) * query.shape[-1] ** -0.5
        weights = (scores if bias is None else scores + bias).softmax(-1)
        return (weights @ value).transpose(2, 3).flatten(-2)


# Multi-scale Line Enhancement: depth-wise convolutions at three dilations, fused.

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
