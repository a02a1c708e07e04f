"""A short hole, photographed with care: weathered sandstone, then shale, gneiss and fresh granite."""

import math
from dataclasses import dataclass, replace

import numpy as np

from lithoscope.drillcore.records.tray import ROCK, Tray
from lithoscope.images import Pixels
from lithoscope.synthetic.boxes import Boxes
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.rock import Rock
from lithoscope.synthetic.style import CoreStyle
from lithoscope.synthetic.tray import render_tray
from lithoscope.synthetic.view import Framing

HOLE, COLLAR_M = "DEMO-01", 6.0
ROW_LENGTH_M, CORE_MM, ROWS = 1.0, 63.5, 3
BOX = Boxes(
    Material("wood", (204.7, 172.0, 122.0), dirt=0.2), ROWS, 1000 * ROW_LENGTH_M / CORE_MM, width=1.12
)

_DRILLED = CoreStyle(
    Rock("sandstone", (196, 166, 120), (158, 108, 62), grain=0.03, contrast=0.6, veins=0, bedding_slope=0.35),
    gap=0.055,
    wear=0.45,
    looseness=0.35,
    splits=0.15,
    roundness=0.62,
)
_SHALE = Rock(
    "shale", (88, 92, 98), (135, 136, 134), grain=0.03, contrast=0.55, veins=0.15, bedding_slope=0.35
)
_GNEISS = Rock(
    "gneiss", (176, 174, 170), (78, 82, 84), grain=0.04, contrast=0.65, veins=0.1, bedding_slope=0.8
)
_GRANITE = Rock(
    "granite", (198, 170, 156), (70, 68, 70), grain=0.035, contrast=0.7, veins=0.1, bedding_slope=0
)
# From the top down: a box's core, and how much more was drilled than recovered.
SECTION = (
    (replace(_DRILLED, piece_length=0.8, rubble=0.4, wear=0.7, pitting=0.05, gloss=0), 0.5),
    (replace(_DRILLED, piece_length=1.6, rubble=0.12, gloss=0), 0.15),
    (replace(_DRILLED, rock=_SHALE, piece_length=1.1, rubble=0.15, alpha_deg=(60, 90), gloss=0.3), 0.2),
    (replace(_DRILLED, rock=_GNEISS, piece_length=2.6, rubble=0.03, alpha_deg=(30, 90)), 0.0),
    (replace(_DRILLED, rock=_GRANITE, piece_length=4.5, wear=0.3, crosses=0.2, ink=(30, 60, 170)), 0.0),
)


@dataclass(frozen=True)
class BoxPhoto:
    name: str
    from_m: float
    to_m: float
    pixels: Pixels
    tray: Tray


def render_hole(seed: int = 0, side_px: int = 1500) -> list[BoxPhoto]:
    """One photo a box, from the top down, each named with its hole and depths."""
    rng, photos, from_m = np.random.default_rng(seed), [], COLLAR_M
    for number, (style, loss_m) in enumerate(SECTION, 1):
        framing = Framing((0.45, 2.35, 0.45, 0.7), tilt_deg=rng.uniform(-0.5, 0.5), keystone=(0, 0.01))
        shot = render_tray(
            rng, side_px, boxes=BOX, framing=framing, styles=[style], title=[HOLE, f"BOX {number}"]
        )
        rock = sum(span.end - span.start for row in shot.tray.rows for span in row.spans if span.kind in ROCK)
        to_m = round(from_m + math.ceil((rock * ROW_LENGTH_M + loss_m) * 10) / 10, 1)
        name = f"{HOLE}_BOX({number}) {from_m:.2f}-{to_m:.2f}.jpg"
        photos.append(BoxPhoto(name, from_m, to_m, shot.pixels, shot.tray))
        from_m = to_m
    return photos
