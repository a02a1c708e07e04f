"""The joint networks, by the names that `--network` takes."""

from dataclasses import replace

from torch import nn

from lithoscope.errors import UsageError
from lithoscope.inference.model import open_model
from lithoscope.inference.tiling import TILE_PX
from lithoscope.training.networks.batnet import PUBLISHED, SMALL, BATNetConfig, BATNetLite
from lithoscope.training.networks.profile import Tracer
from lithoscope.training.trays.bundle import restored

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
