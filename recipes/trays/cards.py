"""The cards of the bundled core models."""

from collections.abc import Sequence
from typing import Any

from lithoscope import __version__
from lithoscope.drillcore.reading.profile import CLASSES
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX
from lithoscope.inference.model import Card, Model
from recipes.trays.sources import sites_among, sources_of

# Each grade's networks, and what it needs.
GRADES = {
    "fast": ("a U-Net for the tray, and batnet-small with a head for material", "It needs no download."),
    "accurate": (
        "a U-Net for the tray with DINOv2-small's features, batnet-small, and a head on DINOv2-small with "
        "low-rank adapters",
        "DINOv2 is fetched on first use.",
    ),
}
ABOUT = (
    "Finds rows, pieces and joints in core photos, and joints on rock faces. {needs} "
    "It learned from {photos} photos of {sites} sites, labelled by a model and checked by no geologist, "
    "and from rendered rock. It cannot tell a natural break from a mechanical one, or sound rock from weak."
)
SETTINGS = {
    "core_px": CORE_PX,
    "strip_height_px": HEIGHT_PX,
    "face_shrinks": [1, 2, 4],
    "face_least_logit": 2.0,
}
# Pieces are measured on the axis, so the backbone merges the patches at the core's sides, and then each half.
BANDS = {"0": [2, 1, 1, 2], "8": [3, 3]}
GRADE_SETTINGS: dict[str, dict[str, Any]] = {
    "fast": {"tray_tokens": False},
    "accurate": {"tray_tokens": True, "head_vote": 0.8, "bands": BANDS},
}


def card_of(grade: str, sites: Sequence[str], training: dict[str, Any], start: Model | None) -> Card:
    """`sites` has one entry for each photo."""
    network, needs = GRADES[grade]
    return Card(
        task="trays",
        name=grade,
        network=network,
        about=ABOUT.format(needs=needs, photos=len(sites), sites=len(set(sites))),
        classes=CLASSES,
        settings=SETTINGS | GRADE_SETTINGS[grade],
        sources=sources_of(set(sites) | sites_among(start.card.sources if start else ())),
        training={"version": __version__} | training,
    )


def start_of(model: Model) -> dict[str, Any]:
    """The weights that a rebuild started from, with their own history. Version 0.1.0 kept none."""
    history = model.card.training or {"version": "0.1.0"}
    return {"model": model.card.name, "fingerprint": model.fingerprint} | history
