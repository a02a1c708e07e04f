"""What a joint network minimises: the paper's two objectives, and the one for its baselines."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from lithoscope.errors import UsageError
from lithoscope.training.joints import losses
from lithoscope.training.networks.batnet import BATNetLite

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
        mask, skeleton = (losses.thickened(targets, progress) if self.curriculum else targets).chunk(2, 1)
        if isinstance(network, BATNetLite) and network.config.skeleton_head:
            embeddings = network.embed(network.fuse(network.encode(images)))
            mask_logits, skeleton_logits = network.logits(embeddings)
            line = losses.bce_dice(skeleton_logits, skeleton)
            if self.name != "tversky":
                return self.mask_terms(mask_logits, mask, progress) | {"skeleton": 0.3 * line}
            weight = losses.decayed(0.5, progress)
            extra = {"skeleton": weight * line}
            if network.config.infonce:
                contrast = losses.info_nce(embeddings[0], embeddings[1], targets[:, 1:])
                extra["contrast"] = weight * CONTRAST_WEIGHT * contrast
            return self.mask_terms(mask_logits, mask, progress) | extra
        return self.mask_terms(network(images)[0], mask, progress)

    def mask_terms(self, logits: Tensor, mask: Tensor, progress: float) -> dict[str, Tensor]:
        if self.name == "bce-dice":
            return {"mask": losses.bce_dice(logits, mask)}
        chance = torch.sigmoid(logits.float())
        if self.name == "dice-edge":
            return {"mask": losses.soft_dice(chance, mask), "edge": losses.edge_iou(chance, mask)}
        edge = losses.decayed(1.0, progress) * losses.edge_iou(chance, mask)
        return {"mask": losses.focal_tversky(chance, mask), "edge": edge}
