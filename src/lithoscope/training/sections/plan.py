"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

from lithoscope.errors import UsageError, require_extra
from lithoscope.inference.model import Source, open_model
from lithoscope.thinsection.backbone import DINOV2, DINOV2_SOURCE

ROUTED = "routed"
SWIN = "swin_tiny_patch4_window7_224.ms_in1k"
# The networks that PyTorch trains, and timm's names for their ImageNet weights.
TIMM_NAMES = {
    ROUTED: SWIN,
    "swin-t": SWIN,
    "resnet-152": "resnet152.a1h_in1k",
    "resnet-50": "resnet50.a1_in1k",
    "vit-b16": "vit_base_patch16_224.augreg2_in21k_ft_in1k",
}
WEIGHTS_FILE = "weights.safetensors"
EPOCHS = 30
TRANSFER_EPOCHS = 5


@dataclass(frozen=True)
class Plan:
    """With no `epochs` the network stays as it is. `start` is the folder of an earlier model."""

    network: str = DINOV2
    epochs: int = 0
    start: Path | None = None
    seed: int = 0

    @property
    def source(self) -> Source:
        if self.network == DINOV2:
            return DINOV2_SOURCE
        name = TIMM_NAMES[self.network]
        return Source(f"timm/{name}", "ImageNet weights, from timm", "MIT" if name == SWIN else "Apache-2.0")


def make_plan(network: str | None, epochs: int | None, start: Path | None, seed: int = 0) -> Plan:
    """Fill in the defaults, and refuse what does not go together."""
    if start:
        earlier = open_model(start, "sections")
        if WEIGHTS_FILE not in earlier.card.files:
            raise UsageError(
                f"{start} has no trained network to start from. Train on all your images at once."
            )
        if network not in (None, earlier.card.network):
            raise UsageError(f"{start} is a {earlier.card.network} network, not {network}.")
        network, start = earlier.card.network, earlier.folder
    if network in (None, DINOV2):
        if epochs:
            raise UsageError(
                f"{DINOV2} stays frozen. For --epochs, give --network {' or '.join(TIMM_NAMES)}."
            )
        return Plan()
    if network not in TIMM_NAMES:
        raise UsageError(f'There is no network "{network}". Choose from {", ".join([DINOV2, *TIMM_NAMES])}.')
    require_extra("train", "timm")
    return Plan(network, (TRANSFER_EPOCHS if start else EPOCHS) if epochs is None else epochs, start, seed)
