"""Boundary-Aware Token Mixing: attention along a row, between its pixels and its stripes."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.training.networks.layers import padded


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
