"""Swin-T with routed attention in place of its windows. Equation numbers are the paper's."""

from collections.abc import Sequence
from typing import Any

import torch
from timm.models.swin_transformer import SwinTransformer, SwinTransformerBlock
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

REGIONS_A_SIDE = 7
ROUTES_BY_STAGE = (1, 4, 16, 49)


class RoutedAttention(nn.Module):
    """Each region picks the `routes` regions most related to it, and its tokens attend to theirs alone."""

    def __init__(self, qkv: nn.Linear, proj: nn.Linear, heads: int, side: int, routes: int) -> None:
        super().__init__()
        self.qkv, self.proj = qkv, proj
        self.heads, self.side, self.routes = heads, side, routes
        channels = proj.in_features
        self.local = nn.Conv2d(channels, channels, 5, padding=2, groups=channels)
        # Swin-T has no weights for this convolution; at zero it leaves the others' work unchanged.
        for parameter in self.local.parameters():
            nn.init.zeros_(parameter)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """From N x height x width x channels to the same, and N x regions x routes of region numbers."""
        projected = self.qkv(tokens)  # 1 to 3
        query, key, value = self._to_regions(projected).chunk(3, dim=-1)
        affinity = query.detach().mean(2) @ key.detach().mean(2).transpose(1, 2)  # 4
        chosen = affinity.topk(self.routes).indices  # 5
        if self.routes == self.side**2:  # every region sees all the others, so nothing need be copied
            mixed = self._attend(*(part.flatten(1, 2) for part in (query, key, value)))
        else:
            mixed = self._attend(query.flatten(0, 1), _gather(key, chosen), _gather(value, chosen))  # 6
        value_map = projected.chunk(3, dim=-1)[2].permute(0, 3, 1, 2)
        local = self.local(value_map).permute(0, 2, 3, 1)
        return self.proj(self._to_map(mixed, tokens.shape) + local), chosen

    def _attend(self, *query_key_value: Tensor) -> Tensor:
        split = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in query_key_value)
        return scaled_dot_product_attention(*split).transpose(1, 2)

    def _to_regions(self, tokens: Tensor) -> Tensor:
        """N x regions x tokens of a region x channels."""
        grid = tokens.unflatten(2, (self.side, -1)).unflatten(1, (self.side, -1))
        return grid.transpose(2, 3).flatten(3, 4).flatten(1, 2)

    def _to_map(self, regions: Tensor, shape: torch.Size) -> Tensor:
        _, height, width, channels = shape
        grid = regions.reshape(-1, self.side, self.side, height // self.side, width // self.side, channels)
        return grid.transpose(2, 3).reshape(shape)


def _gather(regions: Tensor, chosen: Tensor) -> Tensor:
    """For each region of each image, the tokens of the regions that it chose."""
    first = torch.arange(regions.shape[0], device=chosen.device)[:, None, None] * regions.shape[1]
    return regions.flatten(0, 1)[(first + chosen).flatten(0, 1)].flatten(1, 2)


class RoutedBlock(nn.Module):
    def __init__(self, swin: SwinTransformerBlock, side: int, routes: int) -> None:
        super().__init__()
        self.norm1, self.norm2, self.mlp, self.drop = swin.norm1, swin.norm2, swin.mlp, swin.drop_path1
        self.attention = RoutedAttention(swin.attn.qkv, swin.attn.proj, swin.attn.num_heads, side, routes)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mixed, chosen = self.attention(self.norm1(tokens))
        tokens = tokens + self.drop(mixed)
        return tokens + self.drop(self.mlp(self.norm2(tokens))), chosen


class RoutedSwin(nn.Module):
    """Takes over the layout and the weights of `swin`, all but its windows' position biases."""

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
