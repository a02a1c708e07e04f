"""The public photos that the bundled core models learn from: each site's folders, credit and licence."""

from collections.abc import Sequence

from lithoscope.inference.model import Source

UNSTATED = "none stated"

SITES: dict[str, tuple[tuple[str, ...], str, str]] = {
    "wood3": (("trays/wood3", "trays/wood3-small"), "ablagovestnov/drill-core-processor", UNSTATED),
    "dark": (("trays/dark",), "ye3010205121/RQD-estimation", "MIT"),
    "field": (("trays/field",), "huangyt39/Geological", UNSTATED),
    "stacked": (("trays/stacked",), "meahnaf/Automatic-TCR-RQD-", "MIT"),
    "plastic": (("trays/plastic",), "steven102789/core_tray_image_segmentation", UNSTATED),
    "slab-cardboard": (("trays/slab-cardboard",), "misaelmmorales/Drone-Rock-Classification", "Apache-2.0"),
    "slab-sheet": (("trays/slab-sheet",), "Totilarson/CorePy", "MIT"),
    "assorted": (
        ("trays/assorted",),
        "Manas-thakur/Lithology; Institute for Rock Magnetism; "
        "AuScope/nvcl_kit with Mineral Resources Tasmania",
        "MIT; BSD-3; CSIRO open source",
    ),
    "field-rows": (("rows/field",), "loris212/GeoCoreAI", UNSTATED),
    "unwrapped": (("rows/unwrapped",), "fatimahgit/Mask-RCNN-for-fracture-detection", UNSTATED),
    "slab": (("rows/slab",), "rgmyr/corebreakout", "MIT"),
    "slab-columns": (("rows/slab-columns",), "BEEugene/TemplateArtification", "MIT"),
}

# Pictures without core, for the row finder.
SCENERY = "thin-sections/sycamore"
SCENERY_SOURCE = Source(
    f"{SCENERY}, as pictures without core",
    "Pires de Lima and Duarte 2021, doi:10.3390/geosciences11080336; copy in ieferreira/DigitalPetrography",
    UNSTATED,
)
BACKBONE_SOURCE = Source("facebook/dinov2-small", "Oquab et al. 2023, Meta AI", "Apache-2.0")


def folder_of(photo: str) -> str:
    """The folder of a label's photo, which is named from within `trays`."""
    path = photo.removeprefix("../") if photo.startswith("../") else f"trays/{photo}"
    return "/".join(path.split("/")[:2])


def site_of(photo: str) -> str:
    folder = folder_of(photo)
    return next((site for site, (folders, *_) in SITES.items() if folder in folders), folder)


def sites_among(sources: Sequence[Source]) -> set[str]:
    return {site for site in SITES if sources_of({site})[0] in sources}


def sources_of(sites: set[str]) -> tuple[Source, ...]:
    photos = (
        Source(f"{', '.join(folders)}, model-labelled", credit, licence)
        for site, (folders, credit, licence) in SITES.items()
        if site in sites
    )
    return (*photos, SCENERY_SOURCE, BACKBONE_SOURCE)
