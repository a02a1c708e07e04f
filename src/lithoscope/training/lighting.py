"""The same scenes in other light, through other cameras. Each trainer draws its own amounts."""

import torch
from torch import Tensor
from torch.nn import functional as F


def relit(
    images: Tensor, *, saturation: Tensor, gamma: Tensor, light: Tensor, contrast: Tensor, sharpness: Tensor
) -> Tensor:
    """N x RGB x H x W, from 0 to 1. The result is not clamped.

    Amounts are N x 1 x 1 x 1, and 1 changes nothing. `light` may also differ by colour, and over a coarse
    grid that is stretched across the image.
    """
    light = F.interpolate(light.log(), images.shape[2:], mode="bilinear").exp()
    images = images.mean(1, keepdim=True).lerp(images, saturation).clamp(1e-3, 1) ** gamma * light
    images = images.mean((2, 3), keepdim=True).lerp(images, contrast)
    images = images.contiguous(memory_format=torch.channels_last)
    return F.avg_pool2d(images, 3, 1, 1, count_include_pad=False).lerp(images, sharpness)
