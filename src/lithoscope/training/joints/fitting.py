"""Fitting one joint network to a split."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import torch
from torch import nn

from lithoscope.images import Pixels, read_image
from lithoscope.inference.session import Floats, as_batch
from lithoscope.inference.thinning import Mask
from lithoscope.joints.examples import Example
from lithoscope.joints.scores import Overlap, summarise
from lithoscope.joints.tracing import logit_bands
from lithoscope.training.joints.losses import bce_dice
from lithoscope.training.joints.methods import Method
from lithoscope.training.joints.split import Split
from lithoscope.training.joints.stream import Views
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
