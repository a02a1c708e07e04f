"""Swin-T with routed attention in place of its windows. Equation numbers are the paper's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from timm.models.swin_transformer import SwinTransformer, SwinTransformerBlock
from torch import Tensor, nn
from torch.nn.functional import linear

REGIONS_A_SIDE = 7
ROUTES_BY_STAGE = (1, 4, 16, 49)
# Swin-T never looked beyond its window. Tokens so far apart start with this bias.
BEYOND_WINDOW = -20.0
# From this share of the regions on, it is cheaper to attend to all under a mask than to copy the chosen.
DENSE_FROM = 0.25
SHUT = -1e4


@dataclass(frozen=True)
class Grid:
    """`side` x `side` regions, each of `height` x `width` tokens. Tokens come row by row of the whole map."""

    side: int
    height: int
    width: int

    @property
    def regions(self) -> int:
        return self.side**2

    def means(self, tokens: Tensor) -> Tensor:
        """From tokens x channels to N x regions x channels. One axis at a time is the quicker."""
        channels = int(tokens.shape[1])
        rows = tokens.reshape(-1, self.height, self.side * self.width * channels).mean(1)
        return rows.reshape(-1, self.regions, self.width, channels).mean(2)

    def region_of_tokens(self, device: torch.device) -> Tensor:
        y, x = _places(self.side * self.height, self.side * self.width).T
        return torch.as_tensor(y // self.height * self.side + x // self.width, device=device)

    def offsets(self, window: int, device: torch.device) -> tuple[Tensor, Tensor]:
        """Offsets x query x key of cells in Swin's window, and which offset lies between any two regions."""
        size = self.height, self.width
        reach = math.ceil(window // 2 / min(size)) + 1  # regions so far apart are wholly beyond the window
        tokens, regions, span = _places(*size), _places(self.side, self.side), 2 * reach + 1
        apart = ((_places(span, span) - reach) * size)[:, None, None] + tokens[:, None] - tokens
        cells = np.where(np.abs(apart).max(-1) <= window // 2, _numbered(apart, window), window**2)
        offset = _numbered((regions[:, None] - regions).clip(-reach, reach), span)
        return torch.as_tensor(cells, device=device), torch.as_tensor(offset, device=device)

    def spread(self, pairs: Tensor) -> Tensor:
        """From heads x region x region x query x key to heads x token x token."""
        size, count = (self.height, self.width), self.regions * self.height * self.width
        pairs = pairs.reshape(-1, *[self.side] * 4, *size, *size)
        return pairs.permute(0, 1, 5, 2, 6, 3, 7, 4, 8).reshape(-1, count, count)


def _places(height: int, width: int) -> NDArray[np.intp]:
    """The y and x of each cell of a grid, row by row."""
    return np.indices((height, width)).reshape(2, -1).T


def _numbered(offsets: NDArray[np.intp], span: int) -> NDArray[np.intp]:
    """Each offset's cell in a square of that span, whose middle is no offset."""
    return (offsets[..., 0] + span // 2) * span + offsets[..., 1] + span // 2


class RoutedAttention(nn.Module):
    """Each region picks the `routes` regions most related to it, and its tokens attend to theirs alone.

    The paper has no `position`: each head's bias for each offset within Swin's window and, last, for all
    beyond. It counts in routing as in attention. Without it, Swin-T's weights lose their sense of place.
    """

    def __init__(self, qkv: nn.Linear, proj: nn.Linear, position: Tensor, side: int, routes: int) -> None:
        super().__init__()
        self.qkv, self.proj, self.position = qkv, proj, nn.Parameter(position)
        self.heads, self.side, self.routes = position.shape[1], side, routes
        channels = proj.in_features
        self.local = nn.Conv2d(channels, channels, 5, padding=2, groups=channels)
        # Swin-T has no weights for this convolution; at zero it leaves the others' work unchanged.
        for parameter in self.local.parameters():
            nn.init.zeros_(parameter)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """From N x height x width x channels to the same, and N x regions x routes of region numbers."""
        # With sizes as plain numbers, an exported graph works its biases out once, when it is opened.
        height, width, channels = map(int, tokens.shape[1:])
        grid = Grid(self.side, height // self.side, width // self.side)
        query, key, value = self._projected(tokens.reshape(-1, channels))  # 1 to 3
        cells, offset = grid.offsets(round((len(self.position) - 1) ** 0.5), tokens.device)
        bias = self.position.T[:, cells]
        # 4, scaled to be the mean of the attention's logits between two regions.
        affinity = grid.means(query) @ grid.means(key).transpose(1, 2) / self.heads
        chosen = (affinity + bias.mean((0, 2, 3))[offset]).detach().topk(self.routes).indices  # 5
        attend = self._masked if self.routes >= DENSE_FROM * grid.regions else self._gathered
        mixed = attend(grid, (query, key, value), chosen, bias, offset)  # 6
        local = self.local(value.reshape(-1, height, width, channels).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return self.proj(mixed.reshape(-1, height, width, channels) + local), chosen

    def _projected(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Three products, so that nothing is copied to part them. The queries are scaled in their weights."""
        channels = self.proj.in_features
        (query, key, value), biases = self.qkv.weight.split(channels), self.qkv.bias.split(channels)
        scale = (channels / self.heads) ** -0.5
        return (
            linear(tokens, query * scale, biases[0] * scale),
            linear(tokens, key),  # a bias would add the same to all of a query's logits
            linear(tokens, value, biases[2]),
        )

    def _gathered(
        self, grid: Grid, projected: Sequence[Tensor], chosen: Tensor, bias: Tensor, offset: Tensor
    ) -> Tensor:
        """Each region's tokens attend to copies of the chosen regions."""
        heads, depth, size = self.heads, self.proj.in_features // self.heads, grid.height * grid.width
        query, key, value = (
            x.reshape(-1, grid.height, grid.side, grid.width, heads, depth)
            .permute(4, 0, 2, 1, 3, 5)
            .reshape(heads, -1, size, depth)
            for x in projected
        )
        first = grid.regions * torch.arange(chosen.shape[0], device=chosen.device)[:, None, None]
        key, value = (
            x.index_select(1, (first + chosen).flatten()).reshape(heads, -1, self.routes * size, depth)
            for x in (key, value)
        )
        apart = offset.expand(chosen.shape[0], -1, -1).gather(2, chosen)
        rows = size * apart[:, :, None] + torch.arange(size, device=chosen.device)[:, None]
        own = bias.reshape(heads, -1, size).index_select(1, rows.flatten())
        mixed = _attend(query, key, value, own.reshape(heads, -1, size, self.routes * size))
        return mixed.reshape(heads, -1, grid.side, grid.height, grid.width, depth).permute(1, 3, 2, 4, 0, 5)

    def _masked(
        self, grid: Grid, projected: Sequence[Tensor], chosen: Tensor, bias: Tensor, offset: Tensor
    ) -> Tensor:
        """Every token attends to every other, but those of regions not chosen are shut out."""
        region = grid.region_of_tokens(chosen.device)
        query, key, value = (
            x.reshape(-1, len(region), self.heads, self.proj.in_features // self.heads).transpose(1, 2)
            for x in projected
        )
        whole = grid.spread(bias[:, offset])
        if self.routes < grid.regions:
            shut = torch.full((chosen.shape[0], *offset.shape), SHUT, device=chosen.device)
            shut = shut.scatter(2, chosen, 0.0).index_select(2, region).index_select(1, region)
            whole = whole + shut[:, None]
        return _attend(query, key, value, whole).transpose(1, 2)


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    # Written out, since the exporter adds passes over the weights to PyTorch's own attention.
    return (query @ key.transpose(2, 3) + bias).softmax(-1) @ value


class RoutedBlock(nn.Module):
    def __init__(self, swin: SwinTransformerBlock, side: int, routes: int) -> None:
        super().__init__()
        self.norm1, self.norm2, self.mlp, self.drop = swin.norm1, swin.norm2, swin.mlp, swin.drop_path1
        within = swin.attn.relative_position_bias_table.detach()
        position = torch.cat([within, torch.full_like(within[:1], BEYOND_WINDOW)])
        self.attention = RoutedAttention(swin.attn.qkv, swin.attn.proj, position, side, routes)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mixed, chosen = self.attention(self.norm1(tokens))
        tokens = tokens + self.drop(mixed)
        return tokens + self.drop(self.mlp(self.norm2(tokens))), chosen


class RoutedSwin(nn.Module):
    """Takes over the layout and the weights of `swin`."""

    def __init__(
        self, swin: SwinTransformer, side: int = REGIONS_A_SIDE, routes: Sequence[int] = ROUTES_BY_STAGE
    ) -> None:
        super().__init__()
        self.embed, self.norm, self.num_features = swin.patch_embed, swin.norm, swin.num_features
        stages: list[Any] = list(swin.layers)
        self.merges = nn.ModuleList(stage.downsample for stage in stages)
        self.stages = nn.ModuleList(
            nn.ModuleList(RoutedBlock(block, side, count) for block in stage.blocks)
            for stage, count in zip(stages, routes, strict=True)
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Each image's features, and the routes of the last block that leaves any region out."""
        tokens, routes = self.embed(images), list[Tensor]()
        for merge, blocks in zip(self.merges, self.stages, strict=True):
            tokens = merge(tokens)
            for block in blocks.children():
                tokens, chosen = block(tokens)
                if not routes or chosen.shape[2] < chosen.shape[1]:
                    routes.append(chosen)
        return self.norm(tokens).mean((1, 2)), routes[-1]
