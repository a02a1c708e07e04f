"""A short hole, photographed with care: weathered sandstone, then shale, gneiss and fresh granite."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.records.tray import ROCK, Marker, Row, Tray
from lithoscope.images import Pixels
from lithoscope.synthetic.boxes import Boxes, Framing, View
from lithoscope.synthetic.layout import BLOCK
from lithoscope.synthetic.markings import placard
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.paint import to_pixels, to_planes
from lithoscope.synthetic.props import Scene
from lithoscope.synthetic.rock import Rock
from lithoscope.synthetic.style import CoreStyle
from lithoscope.synthetic.tray import RenderedTray, render_tray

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
# For each box, how far along each of its rows a run ends.
BLOCKS_AT = ((None, 0.4, 0.8), (None, 0.3, 0.7), (None, 0.2, 0.65), (None, 0.25, 0.7), (None, 0.35, 1.0))
FRAMING = Framing((0.45, 2.35, 0.45, 1.2))
BLOCK_WOOD = Material("wood", (226, 200, 156))


@dataclass(frozen=True)
class BoxPhoto:
    """The markers in `tray` are its run blocks, with their true depths."""

    name: str
    from_m: float
    to_m: float
    pixels: Pixels
    tray: Tray


def render_hole(seed: int = 0, side_px: int = 1800) -> list[BoxPhoto]:
    """One photo a box, from the top down, named as a camera names them."""
    rng, photos, from_m = np.random.default_rng(seed), [], COLLAR_M
    for number, ((style, loss_m), blocks_at) in enumerate(zip(SECTION, BLOCKS_AT, strict=True), 1):
        styles = [replace(style, block_at=at, crosses=0) for at in blocks_at]
        title = [f"HOLE {HOLE}", f"BOX {number}"]
        box = render_tray(rng, side_px, boxes=BOX, framing=FRAMING, styles=styles, title=title)
        tray, to_m = _drilled(box.tray, from_m, loss_m / 2)
        pixels = _written_up(rng, replace(box, tray=tray), from_m, to_m)
        photos.append(BoxPhoto(f"IMG_{2040 + number}.JPG", from_m, to_m, pixels, tray))
        from_m = to_m
    return photos


def _drilled(tray: Tray, depth_m: float, loss_m: float) -> tuple[Tray, float]:
    """The tray with a depth for each block, where each run lost `loss_m`, and the depth of its base."""
    rows: list[Row] = []
    for row in tray.rows:
        markers = []
        for span in row.spans:
            depth_m += (span.end - span.start) * ROW_LENGTH_M * (span.kind in ROCK)
            if span.kind == "block":
                depth_m = math.ceil(20 * (depth_m + loss_m)) / 20
                markers.append(Marker((span.start + span.end) / 2, depth_m=depth_m))
        rows.append(replace(row, markers=tuple(markers)))
    return replace(tray, rows=tuple(rows)), round(depth_m, 2)


def _written_up(rng: Generator, box: RenderedTray, from_m: float, to_m: float) -> Pixels:
    """The photo with its depths on a board and on its blocks, and numbers under its scale bar."""
    view = View(FRAMING, BOX.size, max(box.tray.size_px))
    scene = Scene(rng, to_planes(box.pixels), view.core_px, view.points([(0, 0)])[0])
    scene.put(scene.board(4, 1.6, [f"FROM {from_m:.2f} m", f"TO {to_m:.2f} m"]), 0.6, -1.9)
    scene.put(scene.numbered(BOX.length, 0.5), BOX.end_wall, BOX.size[1] + 0.42)
    for row, (left, axis) in zip(box.tray.rows, BOX.starts(), strict=True):
        for marker in row.markers:
            size = scene.size(BOX.width, BLOCK)
            wood = BLOCK_WOOD.sheet(rng, size, view.core_px)
            face = np.rot90(placard(rng, size, wood, [f"{marker.depth_m:.2f}"], printed=True), 1, (1, 2))
            scene.put(face, left + marker.at * BOX.length - BLOCK / 2, axis - BOX.width / 2)
    return to_pixels(scene.planes)
