"""Swin-T with routed attention in place of its windows. Equation numbers are the paper's."""

from collections.abc import Sequence
from typing import Any

import torch
from timm.models.swin_transformer import SwinTransformer, SwinTransformerBlock
from torch import Tensor, nn

REGIONS_A_SIDE = 7
ROUTES_BY_STAGE = (1, 4, 16, 49)
# Swin-T never looked beyond its window. Tokens so far apart start with this bias.
BEYOND_WINDOW = -20.0
# From this share of the regions on, it is cheaper to attend to all under a mask than to copy the chosen.
DENSE_FROM = 0.25
SHUT = -1e4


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
        projected = self.qkv(tokens)  # 1 to 3
        query, key, value = self._to_regions(projected).chunk(3, dim=-1)
        bias, offset = self._biases(tokens.shape[1] // self.side, tokens.shape[2] // self.side)
        # 4, scaled to be the mean of the attention's logits between two regions.
        affinity = query.mean(2) @ key.mean(2).transpose(1, 2) / (self.heads * key.shape[-1]) ** 0.5
        chosen = (affinity + bias.mean((1, 2, 3))[offset]).detach().topk(self.routes).indices  # 5
        attend = self._masked if self.routes >= DENSE_FROM * self.side**2 else self._gathered
        mixed = attend(query, key, value, chosen, bias, offset)  # 6
        local = self.local(projected.chunk(3, dim=-1)[2].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return self.proj(self._to_map(mixed, tokens.shape) + local), chosen

    def _biases(self, height: int, width: int) -> tuple[Tensor, Tensor]:
        """Offsets between regions x heads x query x key, and which offset lies between any two regions."""
        span, device = 2 * self.side - 1, self.position.device
        tokens, regions = _places(height, width, device), _places(self.side, self.side, device)
        steps = (_places(span, span, device) - (self.side - 1)) * torch.tensor([height, width], device=device)
        apart = steps[:, None, None] + tokens[:, None] - tokens
        window = round((len(self.position) - 1) ** 0.5)
        index = torch.where(apart.abs().amax(-1) <= window // 2, _numbered(apart, window), window**2)
        return self.position[index].permute(0, 3, 1, 2), _numbered(regions[:, None] - regions, span)

    def _gathered(
        self, query: Tensor, key: Tensor, value: Tensor, chosen: Tensor, bias: Tensor, offset: Tensor
    ) -> Tensor:
        own = bias[offset.expand(chosen.shape[0], -1, -1).gather(2, chosen).flatten(0, 1)]
        own = own.permute(0, 2, 3, 1, 4).flatten(3)
        return self._attend(query.flatten(0, 1), _gather(key, chosen), _gather(value, chosen), own)

    def _masked(
        self, query: Tensor, key: Tensor, value: Tensor, chosen: Tensor, bias: Tensor, offset: Tensor
    ) -> Tensor:
        regions, size = query.shape[1:3]
        whole = bias[offset].permute(2, 0, 3, 1, 4).reshape(1, self.heads, regions * size, regions * size)
        if self.routes < regions:
            shut = torch.full((chosen.shape[0], regions, regions), SHUT, device=chosen.device)
            shut = shut.scatter(2, chosen, 0.0)[:, :, None, :, None].expand(-1, -1, size, -1, size)
            whole = whole + shut.reshape(-1, 1, regions * size, regions * size)
        return self._attend(query.flatten(1, 2), key.flatten(1, 2), value.flatten(1, 2), whole)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (query, key, value))
        # Written out, since the exporter adds passes over the weights to PyTorch's own attention.
        logits = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3) + bias
        return (logits.softmax(-1) @ value).transpose(1, 2)

    def _to_regions(self, tokens: Tensor) -> Tensor:
        """N x regions x tokens of a region x channels."""
        grid = tokens.unflatten(2, (self.side, -1)).unflatten(1, (self.side, -1))
        return grid.transpose(2, 3).flatten(3, 4).flatten(1, 2)

    def _to_map(self, regions: Tensor, shape: torch.Size) -> Tensor:
        _, height, width, channels = shape
        grid = regions.reshape(-1, self.side, self.side, height // self.side, width // self.side, channels)
        return grid.transpose(2, 3).reshape(shape)


def _places(height: int, width: int, device: torch.device) -> Tensor:
    """The y and x of each cell of a grid, row by row."""
    cells = torch.arange(height * width, device=device)
    return torch.stack([cells // width, cells % width], dim=-1)


def _numbered(offsets: Tensor, span: int) -> Tensor:
    """Each offset's cell in a square of that span, whose middle is no offset."""
    return (offsets[..., 0] + span // 2) * span + offsets[..., 1] + span // 2


def _gather(regions: Tensor, chosen: Tensor) -> Tensor:
    """For each region of each image, the tokens of the regions that it chose."""
    first = torch.arange(regions.shape[0], device=chosen.device)[:, None, None] * regions.shape[1]
    return regions.flatten(0, 1)[(first + chosen).flatten(0, 1)].flatten(1, 2)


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
