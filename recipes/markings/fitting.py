"""Fitting the markings network to its samples."""

import torch
from torch import Tensor
from torch.nn import functional as F

from lithoscope.drillcore.reading.marking_maps import CROSS, INK, NO_MARKER, STANDS
from lithoscope.training.loop import Checkpoint, Recipe, train
from lithoscope.training.trays.replay import Batch, fresh_batches
from recipes.markings.network import MarkingsNet
from recipes.markings.samples import MarkingSamples

BATCH = 12


def fit(network: MarkingsNet, samples: MarkingSamples, steps: int, checkpoint: Checkpoint) -> None:
    recipe = Recipe(steps, learning_rate=2e-3, weight_decay=0.03, average_decay=0.997, keep_best=False)
    batches = fresh_batches(samples, BATCH, workers=0)
    train(
        network, batches, loss, recipe, checkpoint=checkpoint, rate_scales={"encoder": 0.6}, title="Markings"
    )


def loss(network: MarkingsNet, batch: Batch, _progress: float) -> dict[str, Tensor]:
    logits = network(batch["images"].permute(0, 3, 1, 2) / 255).float().contiguous()
    kinds, weights = batch["kinds"].long(), batch["weights"].float()
    of_marker, near_cross = weights * (kinds != NO_MARKER), batch["crosses"].float()
    unwritten = kinds == NO_MARKER  # real writing has a box, but its strokes are not labelled

    def yes_or_no(channel: int, target: Tensor, weight: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits[:, channel], target.float(), weight)

    with torch.no_grad():  # an X is rare, so cells count as far as they are wrong
        miss = (logits[:, CROSS].sigmoid() - near_cross).abs()
    return {
        "kinds": (F.cross_entropy(logits[:, :STANDS], kinds, reduction="none") * weights).mean(),
        "stands": 0.4 * yes_or_no(STANDS, batch["stands"], of_marker),
        "crosses": 25 * yes_or_no(CROSS, near_cross, 0.15 + miss),
        "ink": yes_or_no(INK, batch["ink"], 4 * batch["ink"] + unwritten * (0.5 + 3 * batch["cracks"])),
    }
