"""Batches drawn from a store of recent samples, in new colours, so that a GPU need not wait for rendering."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from lithoscope.training.lighting import relit
from lithoscope.training.loop import processes

# Maps are ... x height x width and columns ... x width, so that both mirror along the last axis.
Sample = dict[str, NDArray[Any]]
Batch = dict[str, Tensor]

STORED_SAMPLES = 6000


class _Endless(IterableDataset[Sample]):
    def __init__(self, make: Callable[[Generator], Iterator[Sample]], seed: int) -> None:
        self.make, self.seed = make, seed

    def __iter__(self) -> Iterator[Sample]:
        if worker := get_worker_info():
            cv2.setNumThreads(0)
        rng = np.random.default_rng([self.seed, worker.id if worker else 0])
        while True:
            yield from self.make(rng)


def fresh_batches(make: Callable[[Generator], Iterator[Sample]], size: int, workers: int) -> Iterator[Batch]:
    samples = _Endless(make, int(torch.randint(2**31, ())))
    yield from DataLoader(samples, size, num_workers=workers, prefetch_factor=8 if workers else None)


def replayed(
    make: Callable[[Generator], Iterator[Sample]], size: int, fresh: int, workers: int, twice: bool = False
) -> Iterator[Batch]:
    """Batches of `size`, for each of which `fresh` samples are made.

    With `twice`, each batch also has its images in a second light, as `again`.
    """
    device, store = processes().device, {}
    capacity = size if fresh >= size else STORED_SAMPLES // fresh * fresh
    for step, new in enumerate(fresh_batches(make, fresh, workers)):
        first = step * fresh % capacity
        chosen = torch.randperm(min(capacity, (step + 1) * fresh), device=device)
        chosen = chosen.repeat(-(-size // len(chosen)))[:size]
        batch = {}
        for name, values in new.items():
            if name not in store:
                store[name] = torch.empty((capacity, *values.shape[1:]), dtype=values.dtype, device=device)
            store[name][first : first + fresh] = values.to(device, non_blocking=True)
            batch[name] = _mirrored(store[name][chosen])
        yield batch | {name: _recoloured(batch["images"] / 255) for name in ("images", "again")[: 1 + twice]}


def _mirrored(values: Tensor) -> Tensor:
    """Parts of the batch in each orientation."""
    values[::2] = values[::2].flip(-1)
    if values.ndim > 2:
        values[: len(values) // 2] = values[: len(values) // 2].flip(-2)
    return values


def _recoloured(images: Tensor) -> Tensor:
    """Relit, now and then in another hue or with noise."""

    def normal(spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(len(images), *(shape or (1, 1, 1)), device=images.device)

    def sometimes(chance: float) -> Tensor:
        return torch.rand(len(images), 1, 1, 1, device=images.device) < chance

    grey = images.mean(1, keepdim=True)
    saturation, tint = normal(0.35).exp(), images - grey
    tint = torch.where(sometimes(0.15), tint.roll(1, 1), torch.where(sometimes(0.15), -tint, tint))
    light, gamma = normal(0.14, 1, 3, 6) + normal(0.06, 3, 1, 1), normal(0.25).exp()
    images = relit(
        grey + tint,
        saturation=saturation,
        gamma=gamma,
        light=(light + normal(0.22)).exp(),
        contrast=1 - normal(0.2).abs().clamp(max=0.55) * sometimes(0.4),
        sharpness=1 - normal(0.7).clamp(-1, 1) * sometimes(0.6),
    )
    return (images + torch.randn_like(grey) * normal(0.015) * sometimes(0.5)).clamp(0, 1)
