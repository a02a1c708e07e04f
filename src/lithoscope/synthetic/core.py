"""One row's core, rubble and blocks, without the tray that they lie in."""

from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic import markers, markings, pens
from lithoscope.synthetic.layer import Layer
from lithoscope.synthetic.layout import Layout, Piece, Zone
from lithoscope.synthetic.paint import (
    Field,
    Planes,
    Size,
    chance,
    colour,
    mix,
    to_planes,
    unit,
)
from lithoscope.synthetic.pieces import PiecePainter
from lithoscope.synthetic.rock import Rock, add_veins, rock_colours
from lithoscope.synthetic.rubble import paint_rubble
from lithoscope.synthetic.style import CoreStyle


@dataclass(frozen=True)
class Core:
    """`rock` and `hidden` are covers, 0 to 1."""

    layer: Layer
    items: list[Piece | Zone]
    rock: Field
    hidden: Field


def render_core(
    rng: Generator,
    style: CoreStyle,
    size: Size,
    core_px: float,
    margin_px: float,
    texture: Pixels | None = None,
) -> Core:
    items = Layout(rng, style, core_px, size[0]).fill(margin_px, size[1] - margin_px)
    fresh = (
        _rock(rng, style, size, core_px)
        if texture is None
        else _real_rock(rng, texture, style, size, core_px)
    )
    surface = fresh.copy()
    fresh *= rng.lognormal(0, 0.12)
    if texture is None:
        markings.weather_surface(rng, surface, core_px, style.is_round)
    for _ in range(rng.poisson(style.cracks * size[1] / core_px)):
        markings.hairline(rng, surface, core_px)
    for _ in range(rng.poisson(style.plugs * size[1] / core_px)):
        markings.plug_hole(rng, surface, core_px)
    if chance(rng, style.gloss - 0.3):
        markings.glints(rng, surface, core_px)
    markings.write_on(rng, surface, style, core_px)
    _mark_breaks(rng, surface, items, style, core_px)

    painter = PiecePainter(rng, style, core_px, surface, fresh, lit=texture is not None)
    for item in items:
        if isinstance(item, Piece):
            painter.paint(item)
    layer, beneath = painter.tops, painter.faces
    for item in items:
        if isinstance(item, Zone) and item.kind == "rubble":
            pad = round(0.3 * core_px)
            columns = slice(max(0, int(item.left) - pad), min(size[1], int(item.right) + pad))
            beneath.add(columns, *paint_rubble(rng, fresh[:, :, columns], core_px, 0.9 * pad))
    layer.add_beneath(beneath, core_px, rng.uniform(0.7, 0.95))
    rock = layer.cover.copy()

    hidden = np.zeros(size, np.float32)
    for item in items:
        if isinstance(item, Zone) and item.kind == "block":
            shape = (
                max(2, round(core_px * rng.uniform(0.8, 1.12))),
                max(2, round((item.right - item.left) * 0.94)),
            )
            centre = (item.left + item.right) / 2, size[0] / 2 + rng.normal(0, 0.02) * core_px
            rock *= 1 - layer.drop(markers.block_face(rng, shape, core_px), centre, rng.normal(0, 2.5))
    for _ in range(rng.poisson(style.tags * size[1] / core_px)):
        centre = rng.uniform(0, size[1]), size[0] / 2 + rng.uniform(-0.4, 0.3) * core_px
        hidden = np.maximum(hidden, layer.drop(markers.tag_face(rng, core_px), centre, rng.normal(0, 5)))
    return Core(layer, items, rock, hidden)


def _rock(rng: Generator, style: CoreStyle, size: Size, core_px: float) -> Planes:
    """The style's rock, which may give way to another at an unbroken contact."""
    planes = rock_colours(rng, style.rock, size, core_px, style.is_round)
    if chance(rng, style.contacts) and size[1] > 3 * core_px:
        length = int(rng.uniform(core_px, min(size[1], 7 * core_px)))
        left = int(rng.integers(size[1] - length + 1))
        other = Rock.random(rng)
        if chance(rng, 0.5):
            other = replace(style.rock, base=tuple(colour(rng, style.rock.base, 0.18).ravel()))
        y, x = np.indices((size[0], length), np.float32)
        x += (y - size[0] / 2) * rng.uniform(-0.7, 0.7) + np.sin(y * (3 / size[0])) * core_px * rng.uniform(
            -0.1, 0.1
        )
        inside = (np.minimum(x, length - x) - 0.5 * core_px) / rng.choice([1, 1, core_px / 4])
        mix(
            planes[:, :, left : left + length], rock_colours(rng, other, x.shape, core_px, True), unit(inside)
        )
    return planes


def _real_rock(rng: Generator, texture: Pixels, style: CoreStyle, size: Size, core_px: float) -> Planes:
    """A photo of solid core, mirrored as often as the row needs."""
    height = min(size[0], round(core_px))
    width = max(2, round(texture.shape[1] * height / len(texture)))
    scaled = cv2.resize(texture, (width, height), interpolation=cv2.INTER_AREA)
    top, skip = (size[0] - height) // 2, int(rng.integers(width))
    borders = top, size[0] - height - top, 0, max(0, size[1] + skip - width)
    planes = to_planes(
        np.asarray(cv2.copyMakeBorder(scaled, *borders, cv2.BORDER_REFLECT))[:, skip : skip + size[1]]
    )
    add_veins(rng, planes, style.rock.veins / 3, core_px, style.is_round)
    return planes


def _mark_breaks(
    rng: Generator, surface: Planes, items: list[Piece | Zone], style: CoreStyle, core_px: float
) -> None:
    pen = pens.Pen(colour(rng, style.ink), core_px * rng.uniform(0.025, 0.05), rng.uniform(0.7, 1), 0.1)
    for above, below in pairwise(items):
        if isinstance(above, Piece) and isinstance(below, Piece) and chance(rng, style.crosses):
            if min(above.right.x - above.left.x, below.right.x - below.left.x) < 0.8 * core_px:
                continue
            for end, side in ((above.right, -1), (below.left, 1)):
                y = end.axis_y + rng.uniform(-0.12, 0.12) * core_px
                x = end.top[int(y)] + side * core_px * rng.uniform(0.25, 0.42)
                size_px = core_px * rng.uniform(0.22, 0.36)
                pen.draw(rng, surface, [complex(x, y) + size_px * arm for arm in pens.cross(rng)])
