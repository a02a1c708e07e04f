"""The joint networks and the ways to train them, by the names that `--network` and `--recipe` take."""

import math
from dataclasses import dataclass, replace

from torch import nn

from lithoscope.errors import UsageError
from lithoscope.inference.model import open_model
from lithoscope.inference.tiling import TILE_PX
from lithoscope.training.joints.augmentation import Augmentation
from lithoscope.training.joints.losses import Objective
from lithoscope.training.loop import Recipe
from lithoscope.training.networks.batnet import PUBLISHED, SMALL, BATNetConfig, BATNetLite
from lithoscope.training.networks.trays import Tracer
from lithoscope.training.trays.bundle import restored

PAPER_EPOCHS = 100
# Smaller views take more steps in the time, and give worse masks of whole images.
VIEW_PX = 256
FEWEST_DEFAULT_STEPS = 8000
FINE_TUNING_RATE = 1e-3
VARIED = Augmentation(
    scales=(0.6, 2.0),
    stretch=0.15,
    mirror_padding=True,
    on_joint_share=0.6,
    brightness=0.3,
    contrast=0.35,
    gamma=0.3,
    tint=0.08,
    saturation=0.6,
    shading=0.2,
    sharpness=1.0,
)
CLUTTERED = replace(VARIED, scales=(0.6, 2.2), overlay_share=0.3, stain_share=0.35)


@dataclass(frozen=True)
class Method:
    recipe: Recipe
    objective: Objective
    augmentation: Augmentation
    batch_size: int  # in each process
    view_px: int
    long_edge_px: int | None = None
    pretrained_rate_share: float = 1.0

    def fine_tuning(self) -> Method:
        """For the bundled tracer. A few small views would spoil its BatchNorm statistics, so they stand."""
        rate = min(self.recipe.learning_rate, FINE_TUNING_RATE)
        return replace(self, recipe=replace(self.recipe, learning_rate=rate, freeze_batch_norm=True))

    def lasting(self, steps: int | None, minutes: float | None) -> Method:
        """With the user's limits, if there are any. Early stopping counts in checks, so it stays."""
        if steps is None and minutes is None:
            return self
        checks = self.recipe.checks if minutes is None else min(self.recipe.checks, math.ceil(2 * minutes))
        return replace(self, recipe=replace(self.recipe, steps=steps, minutes=minutes, checks=checks))


def choose_method(
    name: str, network: str, images: int, on_gpu: bool, batch_size: int | None = None
) -> Method:
    """`images` is how many training images each process has to cover."""
    baseline = network in BASELINES
    if name == "paper":
        return _paper(baseline, images, batch_size or 4)
    if name not in ("default", "plain"):
        raise UsageError(f'There is no recipe "{name}". Choose default, plain or paper.')
    batch_size = batch_size or (16 if on_gpu else 4)
    recipe = Recipe(
        steps=max(FEWEST_DEFAULT_STEPS, 10 * images // batch_size),
        learning_rate=1e-3 if baseline else 4e-3,
        weight_decay=0.05,
        average_decay=0.998,
        keep_best=False,
    )
    plain = Method(recipe, Objective("bce-dice"), VARIED, batch_size, VIEW_PX, pretrained_rate_share=0.2)
    if name == "plain":
        return plain
    return replace(plain, objective=Objective("tversky", curriculum=True), augmentation=CLUTTERED)


def _paper(baseline: bool, images: int, batch_size: int) -> Method:
    recipe = Recipe(
        steps=PAPER_EPOCHS * math.ceil(images / batch_size),
        optimiser="adam",
        learning_rate=3e-4,
        weight_decay=5e-4 if baseline else 3e-4,
        warmup_share=0.3,
        checks=PAPER_EPOCHS,
        patience=5,
    )
    objective = Objective("dice-edge") if baseline else Objective("tversky", curriculum=True)
    return Method(recipe, objective, Augmentation(), batch_size, view_px=512, long_edge_px=512)


# The joint networks, by the names that `--network` takes.

BUNDLED = "batnet-small"  # the core models' tracer
SIZES = {BUNDLED: SMALL, "batnet": PUBLISHED}
BASELINES = ("segnet", "unet", "deeplabv3plus", "swinunet", "mobileunet")
# Changes to either size, after its name: "batnet-small,no-batm,no-mle".
SWITCHES: dict[str, dict] = {
    "no-batm": {"batm_stages": 0},
    "no-mle": {"mle": False},
    "no-skeleton": {"skeleton_head": False},
    "no-infonce": {"infonce": False},
    "deformable": {"deformable": True},
}


def config_of(network: str) -> BATNetConfig | None:
    """None for a baseline."""
    size, *switches = network.split(",")
    if network in BASELINES:
        return None
    if size not in SIZES or not set(switches) <= set(SWITCHES):
        raise UsageError(
            f'There is no network "{network}". Choose from {", ".join([*SIZES, *BASELINES])}. '
            f"The first two take, after commas: {', '.join(SWITCHES)}."
        )
    return replace(SIZES[size], **{key: value for name in switches for key, value in SWITCHES[name].items()})


def tile_px_of(network: str) -> int:
    """Networks that work at full resolution get smaller tiles, to bound their memory."""
    return TILE_PX if network.startswith(BUNDLED) else 640


def build_network(network: str, pretrained: bool = True) -> nn.Module:
    """Baselines start from ImageNet's weights, and a plain `batnet-small` from the bundled tracer's."""
    if network == BUNDLED and pretrained:
        return restored(Tracer(), open_model("fast").folder).batnet.train()
    if config := config_of(network):
        return BATNetLite(config)
    from lithoscope.training.networks.baselines import Baseline  # its libraries are slow to import

    return Baseline(network, pretrained)
