"""How a network is optimised: for how long, and at what rate."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import nn


@dataclass(frozen=True)
class Recipe:
    """A run ends after `steps` or `minutes`, whichever comes first; the schedule stretches to fit."""

    steps: int | None = None
    minutes: float | None = None
    optimiser: Literal["adam", "adamw"] = "adamw"
    learning_rate: float = 1e-3
    final_rate: float = 1e-6
    weight_decay: float = 0.01
    # "one-cycle" rises, then falls as a cosine; "plateau" rises, then falls when validation stalls.
    schedule: Literal["one-cycle", "plateau"] = "one-cycle"
    warmup_share: float = 0.05
    plateau_factor: float = 0.1
    plateau_patience: int = 2
    clip_norm: float | None = 1.0
    average_decay: float | None = None  # validate and keep a moving average of the weights
    checks: int = 10  # validations and points of the curves, evenly spaced
    patience: int | None = None  # stop after this many checks without a better validation loss
    keep_best: bool = True  # end with the weights of the best check, not the last
    freeze_batch_norm: bool = False
    mixed_precision: bool = True  # bfloat16, where the hardware has it
    seed: int = 0

    def __post_init__(self) -> None:
        if self.steps is None and self.minutes is None:
            raise ValueError("A recipe needs steps or minutes.")

    def rate_share(self, progress: float) -> float:
        """The learning rate as a share of its peak."""
        if progress < self.warmup_share:
            return _cosine(1 / 25, 1, progress / self.warmup_share)
        if self.schedule == "plateau":
            return 1.0
        falling = (progress - self.warmup_share) / (1 - self.warmup_share)
        return _cosine(1, self.final_rate / self.learning_rate, falling)

    def optimiser_for(self, module: nn.Module, rate_scales: dict[str, float]) -> torch.optim.Optimizer:
        """Parameters whose names start with a key of `rate_scales` learn that much faster or slower."""
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in module.named_parameters():
            if parameter.requires_grad:
                scale = next((scale for start, scale in rate_scales.items() if name.startswith(start)), 1.0)
                groups.setdefault((scale, self.weight_decay * (parameter.ndim > 1)), []).append(parameter)
        kind = torch.optim.Adam if self.optimiser == "adam" else torch.optim.AdamW
        described = [
            {"params": them, "scale": key[0], "weight_decay": key[1]} for key, them in groups.items()
        ]
        return kind(described, self.learning_rate, foreach=True)


def _cosine(start: float, end: float, share: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * min(share, 1))) / 2
