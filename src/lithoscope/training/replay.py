"""A forward and backward pass recorded once as a CUDA graph. Launching a small network's kernels
from Python takes several times as long as running them."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

WARMUP_PASSES = 2


class Replay:
    """Stands in for `passes`, which returns losses and leaves gradients in `module`.

    Each call overwrites the gradients, so they must never be cleared.
    """

    def __init__(
        self, passes: Callable[[Any, Any], dict[str, Tensor]], module: nn.Module, batch: Sequence[Tensor]
    ) -> None:
        self.batch = tuple(part.clone() for part in batch)
        self.progress = torch.zeros((), device=batch[0].device)
        self.graph, aside = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        aside.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(aside):
            for _ in range(WARMUP_PASSES):
                passes(self.batch, self.progress)
                module.zero_grad()
        with torch.cuda.graph(self.graph, stream=aside, capture_error_mode="thread_local"):
            self.terms = passes(self.batch, self.progress)

    def __call__(self, batch: Sequence[Tensor], progress: float) -> dict[str, Tensor]:
        for recorded, part in zip(self.batch, batch, strict=True):
            recorded.copy_(part)
        self.progress.fill_(progress)
        self.graph.replay()
        return self.terms
