"""Losses for thin lines. Maps are N x 1 x H x W, and overlaps are pooled over the batch."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.errors import UsageError
from lithoscope.training.networks.batnet import BATNetLite

SMOOTHING = 1.0
MISS_WEIGHT, FALSE_ALARM_WEIGHT, FOCAL_EXPONENT = 0.7, 0.3, 0.75
CURRICULUM_SHARE = 0.2


def soft_dice(chance: Tensor, target: Tensor) -> Tensor:
    return 1 - (2 * (chance * target).sum() + SMOOTHING) / (chance.sum() + target.sum() + SMOOTHING)


def bce_dice(logits: Tensor, target: Tensor, known: Tensor | None = None) -> Tensor:
    """Pixels that are not `known` cost nothing, and must be 0 in the target."""
    logits, target = logits.float(), target.float()
    chance = logits.sigmoid() if known is None else logits.sigmoid() * known
    return F.binary_cross_entropy_with_logits(logits, target, known) + soft_dice(chance, target)


def focal_tversky(chance: Tensor, target: Tensor) -> Tensor:
    hits = (chance * target).sum()
    errors = MISS_WEIGHT * (target.sum() - hits) + FALSE_ALARM_WEIGHT * (chance.sum() - hits)
    # The power's slope is infinite at zero.
    return (errors / (hits + errors + SMOOTHING)).clamp(min=1e-6) ** FOCAL_EXPONENT


def edge_iou(chance: Tensor, target: Tensor) -> Tensor:
    """One less the soft IoU of the two maps' morphological gradients."""
    ours, theirs = (dilated(maps) + dilated(-maps) for maps in (chance, target))
    shared = (ours * theirs).sum()
    return 1 - (shared + SMOOTHING) / (ours.sum() + theirs.sum() - shared + SMOOTHING)


def info_nce(
    first: Tensor, second: Tensor, skeleton: Tensor, most: int = 256, temperature: float = 0.1
) -> Tensor:
    """Contrast two N x C x h x w embeddings at up to `most` random points of the skeleton.

    A point in one embedding must pick out the same point in the other, from among the rest.
    """
    on = F.max_pool2d(skeleton, skeleton.shape[-1] // first.shape[-1]).flatten()
    places = (on * (1 + torch.rand_like(on))).topk(min(most, len(on))).indices
    real = on[places]  # a fixed count, with the surplus masked, spares a GPU from waiting
    ours, theirs = (
        F.normalize(maps.permute(0, 2, 3, 1).flatten(0, 2)[places].float()) for maps in (first, second)
    )
    likeness = (ours @ theirs.T).float() / temperature
    surprise = -sum(
        (scores - 1e4 * (1 - real)).log_softmax(1).diagonal() for scores in (likeness, likeness.T)
    )
    return (surprise * real).sum() / (2 * real.sum().clamp(min=1))


def dilated(maps: Tensor) -> Tensor:
    """By one pixel. Pooling is vectorised over channels, so the batch stands in for them."""
    across_batch = maps.transpose(0, 1).contiguous(memory_format=torch.channels_last)
    return F.max_pool2d(across_batch, 3, 1, 1).transpose(0, 1).contiguous()


def thickened(target: Tensor, progress: float) -> Tensor:
    """Curriculum thinning: a 1 px line starts 3 px wide, and its flanks fade over the first fifth."""
    flank = max(0, 1 - progress / CURRICULUM_SHARE)
    return target + flank * (dilated(target) - target)


def decayed(weight: float, progress: float) -> float:
    return weight * (1 - progress) ** 0.5


# What a joint network minimises: the paper's two objectives, and the one for its baselines.

OBJECTIVES = ("bce-dice", "tversky", "dice-edge")
# InfoNCE starts near the logarithm of its 256 points, five times the size of the other terms.
CONTRAST_WEIGHT = 0.2


@dataclass(frozen=True)
class Objective:
    """A loss for the training loop. A batch is images, and N x (mask, skeleton) x H x W targets."""

    name: str
    curriculum: bool = False

    def __post_init__(self) -> None:
        if self.name not in OBJECTIVES:
            raise UsageError(f'There is no objective "{self.name}". Choose from {", ".join(OBJECTIVES)}.')

    def __call__(
        self, network: nn.Module, batch: tuple[Tensor, Tensor], progress: float
    ) -> dict[str, Tensor]:
        images, targets = batch
        mask, skeleton = (thickened(targets, progress) if self.curriculum else targets).chunk(2, 1)
        if isinstance(network, BATNetLite) and network.config.skeleton_head:
            embeddings = network.embed(network.fuse(network.encode(images)))
            mask_logits, skeleton_logits = network.logits(embeddings)
            line = bce_dice(skeleton_logits, skeleton)
            if self.name != "tversky":
                return self.mask_terms(mask_logits, mask, progress) | {"skeleton": 0.3 * line}
            weight = decayed(0.5, progress)
            extra = {"skeleton": weight * line}
            if network.config.infonce:
                contrast = info_nce(embeddings[0], embeddings[1], targets[:, 1:])
                extra["contrast"] = weight * CONTRAST_WEIGHT * contrast
            return self.mask_terms(mask_logits, mask, progress) | extra
        return self.mask_terms(network(images)[0], mask, progress)

    def mask_terms(self, logits: Tensor, mask: Tensor, progress: float) -> dict[str, Tensor]:
        if self.name == "bce-dice":
            return {"mask": bce_dice(logits, mask)}
        chance = torch.sigmoid(logits.float())
        if self.name == "dice-edge":
            return {"mask": soft_dice(chance, mask), "edge": edge_iou(chance, mask)}
        edge = decayed(1.0, progress) * edge_iou(chance, mask)
        return {"mask": focal_tversky(chance, mask), "edge": edge}
