"""DINOv2-small with low-rank adapters: the PyTorch twin of `inference.dinov2`, for training them."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.inference.dinov2_graph import HEADS, positions
from lithoscope.training.networks.layers import Standardise

PROJECTIONS = tuple(f"attention.attention.{part}" for part in ("query", "key", "value"))
ADAPTED = (*PROJECTIONS, "attention.output.dense", "mlp.fc1", "mlp.fc2")


class AdaptedDinov2(nn.Module):
    """The pretrained weights stay frozen, and out of the state: only the adapters are this module's own."""

    def __init__(
        self, weights: Mapping[str, Tensor], size_px: tuple[int, int], layers: tuple[int, ...], rank: int
    ) -> None:
        super().__init__()
        self.layers, self.standardise = layers, Standardise()
        self.patch_px = weights["embeddings.patch_embeddings.projection.weight"].shape[-1]
        grid = (px // self.patch_px for px in size_px)
        table = torch.from_numpy(positions(weights["embeddings.position_embeddings"][0].numpy(), *grid))
        table[0] += weights["embeddings.cls_token"][0, 0]
        for name, tensor in {**weights, "positions": table}.items():
            self.register_buffer(name.replace(".", "/"), tensor, persistent=False)
        # Each kind of adapter is stacked over the layers, so that one product makes all their changes.
        shapes = [weights[f"encoder.layer.0.{name}.weight"].shape for name in ADAPTED]
        self.ups = nn.ParameterList(torch.zeros(max(layers), out, rank) for out, _ in shapes)
        self.downs = nn.ParameterList(torch.randn(max(layers), rank, wide) / wide**0.5 for _, wide in shapes)

    def adapters(self) -> dict[str, Tensor]:
        """As `open_dinov2` takes them."""
        return {
            f"encoder.layer.{layer}.{name}.{side}": matrix.detach().clone()
            for side, stacks in (("up", self.ups), ("down", self.downs))
            for name, stack in zip(ADAPTED, stacks, strict=True)
            for layer, matrix in enumerate(stack)
        }

    def forward(self, images: Tensor) -> list[Tensor]:
        kernel, bias = self._pair("embeddings.patch_embeddings.projection")
        tokens = F.conv2d(self.standardise(images), kernel, bias, self.patch_px).flatten(2).mT
        tokens = F.pad(tokens, (0, 0, 1, 0)) + self._frozen("positions")
        with torch.autocast(images.device.type, enabled=False):
            changes = [(up @ down).unbind() for up, down in zip(self.ups, self.downs, strict=True)]
        outputs = []
        for layer, own in enumerate(zip(*changes, strict=True)):
            tokens = self._block(tokens, f"encoder.layer.{layer}", dict(zip(ADAPTED, own, strict=True)))
            if layer + 1 in self.layers:
                outputs.append(self._norm(tokens, "layernorm"))
        return outputs

    def _block(self, tokens: Tensor, block: str, changes: dict[str, Tensor]) -> Tensor:
        def linear(given: Tensor, name: str) -> Tensor:
            weight, bias = self._pair(f"{block}.{name}")
            return F.linear(given, weight + changes[name], bias)

        normed = self._norm(tokens, f"{block}.norm1")
        query, key, value = (
            linear(normed, name).unflatten(2, (HEADS, -1)).transpose(1, 2) for name in PROJECTIONS
        )
        mixed = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + linear(mixed, "attention.output.dense") * self._frozen(
            f"{block}.layer_scale1.lambda1"
        )
        hidden = F.gelu(linear(self._norm(tokens, f"{block}.norm2"), "mlp.fc1"), approximate="tanh")
        return tokens + linear(hidden, "mlp.fc2") * self._frozen(f"{block}.layer_scale2.lambda1")

    def _norm(self, tokens: Tensor, name: str) -> Tensor:
        return F.layer_norm(tokens, tokens.shape[-1:], *self._pair(name), eps=1e-6)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._frozen(f"{name}.weight"), self._frozen(f"{name}.bias")

    def _frozen(self, name: str) -> Tensor:
        return getattr(self, name.replace(".", "/"))
