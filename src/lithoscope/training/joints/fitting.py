"""Fitting one joint network to a split."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from lithoscope.batch import Batch
from lithoscope.errors import InputError, LithoscopeError
from lithoscope.images import Pixels, read_image, shrunk
from lithoscope.inference.session import Floats, as_batch
from lithoscope.inference.thinning import Mask, thin
from lithoscope.joints.examples import Example
from lithoscope.joints.scores import Overlap, summarise
from lithoscope.joints.tracing import logit_bands
from lithoscope.training.joints.augmentation import Augmentation, Scene
from lithoscope.training.joints.losses import bce_dice
from lithoscope.training.joints.methods import Method
from lithoscope.training.joints.split import Split
from lithoscope.training.loop import Checkpoint, History, processes, train

# Validation looks at a fixed sample of images, up to this many pixels, so that checks stay short.
VALIDATION_PX = 12e6


def fit(
    network: nn.Module,
    split: Split,
    method: Method,
    checkpoint: Checkpoint | None = None,
    title: str | None = None,
    validation_px: float = VALIDATION_PX,
) -> History:
    examples, device = split.examples("train"), processes().device
    batches = Views(
        examples, method.augmentation, method.batch_size, method.view_px, device, method.long_edge_px
    )
    held_out = list(_sample(split.examples("validation"), validation_px))
    pretrained = getattr(network, "pretrained", False)
    return train(
        network,
        batches,
        method.objective,
        method.recipe,
        validate=partial(_validate, held_out, method) if held_out else None,
        checkpoint=checkpoint,
        rate_scales={"body.encoder": method.pretrained_rate_share} if pretrained else None,
        title=title,
    )


@torch.no_grad()
def _logits(network: nn.Module, pixels: Pixels) -> Floats:
    images = torch.from_numpy(as_batch([pixels])).to(next(network.parameters()).device)
    return network(images.contiguous(memory_format=torch.channels_last))[0][0, 0].cpu().numpy()


def _sample(examples: list[Example], most_px: float) -> Iterator[tuple[Pixels, Mask]]:
    seen_px = 0
    for index in torch.randperm(len(examples), generator=torch.Generator().manual_seed(0)).tolist():
        yield (pixels := read_image(examples[index].image)), examples[index].mask()
        if (seen_px := seen_px + pixels.size // 3) >= most_px:
            return


def _validate(held_out: list[tuple[Pixels, Mask]], method: Method, network: nn.Module) -> dict[str, float]:
    """The loss is BCE + Dice whatever the objective, whose weights change from check to check."""
    overlaps, losses = [], []
    for pixels, drawn in held_out:
        bands = logit_bands(pixels, partial(_logits, network), method.long_edge_px)
        logits = torch.cat([torch.from_numpy(band) for _, band in bands])
        losses.append(float(bce_dice(logits, torch.from_numpy(drawn).float())))
        overlaps.append(Overlap.of(logits.numpy() >= 0, drawn))
    scores = summarise(overlaps)
    return {"loss": fmean(losses)} | {name: scores[name] for name in ("dice", "joint_iou", "pooled_f1")}


# Endless training batches from any number of images, in bounded memory.

POOL_BYTES = 1_000_000_000
# Decoding costs more than a view does, so an image that cannot stay in memory gives several.
PIXELS_DECODED_PER_PIXEL_VIEWED = 2


@dataclass(frozen=True)
class Views:
    """Views of a pool of decoded images on `device`. When not all fit, new ones push the oldest out."""

    examples: Sequence[Example]
    augmentation: Augmentation
    batch_size: int
    size_px: int
    device: torch.device
    long_edge_px: int | None = None
    pool_bytes: int = POOL_BYTES

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        rng = np.random.default_rng(int(torch.randint(2**62, ())))  # the loop seeds torch
        for pool in self._pools(rng):
            scenes = [pool[index] for index in rng.integers(len(pool), size=self.batch_size)]
            yield self.augmentation.views(scenes, self.size_px, rng)

    def _pools(self, rng: np.random.Generator) -> Iterator[deque[Scene]]:
        """The pool as each batch finds it."""
        pool: deque[Scene] = deque()
        held_bytes, unseen_px, all_fit = 0, 0, False
        while not all_fit:
            all_fit = not pool
            for scene in self._scenes(rng):
                pool.append(scene)
                held_bytes += scene.planes.numel()
                while held_bytes > self.pool_bytes and len(pool) > 1:
                    held_bytes -= pool.popleft().planes.numel()
                    all_fit = False
                unseen_px += 0 if all_fit else scene.planes[0].numel()
                while unseen_px > 0:
                    unseen_px -= PIXELS_DECODED_PER_PIXEL_VIEWED * self.batch_size * self.size_px**2
                    yield pool
        while True:
            yield pool

    def _scenes(self, rng: np.random.Generator) -> Iterator[Scene]:
        """Every example once, shuffled, decoded a little ahead by threads."""
        shuffled = [self.examples[index] for index in rng.permutation(len(self.examples)).tolist()]
        for example, scene in Batch().run(self._decode, shuffled, ""):
            if isinstance(scene, InputError):
                raise LithoscopeError(f"{example.name} changed during training. {scene}")
            yield replace(scene, planes=scene.planes.to(self.device))

    def _decode(self, example: Example) -> Scene:
        pixels, mask = read_image(example.image), example.mask()
        if self.long_edge_px:
            pixels, mask = shrunk(pixels, self.long_edge_px), shrunk_mask(mask, self.long_edge_px)
        return Scene.of(pixels, mask)


def shrunk_mask(mask: Mask, long_edge_px: int) -> Mask:
    """A joint that becomes thinner than a pixel keeps its centre line."""
    small = shrunk(mask * np.uint8(255), long_edge_px) > 127
    centres = (np.argwhere(thin(mask)) + 0.5) * np.divide(small.shape, mask.shape)
    small[tuple(centres.astype(int).T)] = True
    return small
