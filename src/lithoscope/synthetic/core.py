"""One row's core, rubble and blocks, without the tray that they lie in."""

from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic import markers, markings, pens
from lithoscope.synthetic.layout import End, Layout, Piece, Split, Zone
from lithoscope.synthetic.paint import (
    Field,
    Layer,
    Planes,
    Size,
    chance,
    colour,
    fractal,
    mix,
    noise,
    pick,
    spread,
    to_planes,
    unit,
)
from lithoscope.synthetic.rock import RUST, WHITE, Rock, add_veins, rock_colours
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


# Solid pieces, lit, with their chipped edges and end faces.

SKIES = ((0.95, 0.98, 1.05), (1, 1, 1), (0.7, 0.95, 1.3))


class PiecePainter:
    """`surface` is the core's drilled outside, and `fresh` its broken inside. `lit` means already shaded."""

    def __init__(
        self, rng: Generator, style: CoreStyle, core_px: float, surface: Planes, fresh: Planes, lit: bool
    ) -> None:
        self.rng, self.style, self.core_px, self.surface, self.fresh = rng, style, core_px, surface, fresh
        self.height, self.width = surface.shape[1:]
        self.tops, self.faces = Layer.clear(surface[0].shape), Layer.clear(surface[0].shape)
        self.y = np.arange(self.height, dtype=np.float32)[:, None] + 0.5
        self.x = np.arange(self.width, dtype=np.float32) + 0.5
        self.relief = fractal(rng, surface[0].shape, core_px / 3, core_px / 60, 0.75)
        self.turns = style.is_round and not lit
        self.shading, self.shine = _lighting(rng, style if self.turns else None)
        self.sky = np.array(pick(rng, SKIES), np.float32).reshape(3, 1, 1)
        self.rim_tone = rng.uniform(-0.55, 0.3)
        self.stain = colour(rng, pick(rng, (RUST, RUST, (95, 60, 35), WHITE))) if chance(rng, 0.22) else None

    def paint(self, piece: Piece) -> None:
        rng, style, radius, left, right = self.rng, self.style, self.core_px / 2, piece.left, piece.right
        columns = self._between(
            min(left.top.min(), left.under.min()), max(right.top.max(), right.under.max())
        )
        x, relief = self.x[columns], self.relief[:, columns]
        if len(x) < 2:
            return
        below = (self.y - piece.axis_y(x).astype(np.float32)) / radius
        sides = (1 - abs(below)) * radius + relief * (radius * style.pitting * 0.12)
        inset = np.minimum(_inside(x, left.top, 1), _inside(x, right.top, -1))
        wear = style.wear * rng.uniform(0.3, 1.3)
        corner = wear**2 * radius * 0.45
        rounded = corner - cv2.magnitude(np.maximum(corner - inset, 0), np.maximum(corner - sides, 0))
        cover = unit(np.where(np.maximum(inset, sides) < corner, rounded, np.minimum(inset, sides)) + 0.5)

        turn = rng.normal(0, 0.1 * self.core_px * style.looseness) * self.turns
        lines = abs(np.arange(self.height) + round(turn + self.height / 2 - left.axis_y))
        planes = self.surface[:, :, columns].take(lines, axis=1, mode="clip")
        if self.stain is not None and chance(rng, 0.7):
            reach = radius * spread(rng, 0.08, 0.8)
            mix(planes, self.stain, unit(0.8 - inset / reach + 0.25 * relief) * rng.uniform(0.3, 0.8))
        level = ((below.clip(-1, 1) + 1) * 127.5).astype(np.uint8)
        rim = unit(1 - inset / (radius * (0.03 + 0.14 * wear**2))) * min(1, 3 * wear)
        planes *= cv2.LUT(level, self.shading) * (
            1 + relief * style.pitting + rim * rng.normal(self.rim_tone, 0.15)
        )
        planes *= colour(rng, (128, 128, 128), 0.05 * style.looseness) / 128
        if self.shine.any():
            planes += cv2.LUT(level, self.shine) * unit(rng.uniform(0.3, 0.9) + 0.3 * relief) * self.sky
        for end, direction in ((left, 1), (right, -1)):
            self._chip(planes, end, direction, wear, columns)
            self._face(end, direction, unit(sides - 0.3 * corner + 0.5), columns)
        for split in piece.splits:
            self._split(planes, split, columns)
        if style.cut == "halves":
            self._saw(planes, below)
        self.tops.add(columns, planes, cover)

    def _between(self, left: float, right: float, within: slice | None = None) -> slice:
        first, last = (within.start, within.stop) if within else (0, self.width)
        first = min(max(first, int(left) - 1), last)
        return slice(first, max(first, min(last, int(right) + 2)))

    def _broken(self, columns: slice, tone: float) -> Planes:
        """Freshly broken rock, with its hollows and ledges."""
        relief = self.relief[:, columns]
        return self.fresh[:, :, columns] * (
            tone * (1 + 0.14 * relief + 0.18 * np.sign(relief[::-1] - 0.2) * self.style.wear)
        )

    def _chip(self, planes: Planes, end: End, direction: int, wear: float, piece: slice) -> None:
        """Flakes knocked off an edge."""
        rng = self.rng
        if not chance(rng, wear):
            return
        depth = (fractal(rng, (self.height, 1), self.core_px / 3, self.core_px / 20) - 0.3).clip(0)
        depth *= self.core_px * spread(rng, 0.03, 0.16)
        columns = self._between(end.top.min() - depth.max(), end.top.max() + depth.max(), piece)
        inset = (self.x[columns] - end.top[:, None].astype(np.float32)) * direction
        flake = self._broken(columns, spread(rng, 0.35, 1.3))
        mix(planes[:, :, _relative(columns, piece)], flake, unit(depth - inset) * unit(depth))

    def _face(self, end: End, direction: int, sides: Field, piece: slice) -> None:
        """The broken face, seen where the underside reaches past the top."""
        if end.joint.slopes[1] * direction <= 0:
            return
        columns = self._between(
            min(end.top.min(), end.under.min()), max(end.top.max(), end.under.max()), piece
        )
        down = -_inside(self.x[columns], end.top, direction)
        cover = unit(_inside(self.x[columns], end.under, direction) + 0.5) * unit(down + 1.5)
        tone = self.rng.uniform(0.3, 0.85) + 0.5 * self.rng.random() * np.cos(np.radians(end.joint.alpha_deg))
        face = self._broken(columns, float(tone)) * (1 - 0.45 * unit(down / self.core_px))
        self.faces.add(columns, face, cover * sides[:, _relative(columns, piece)])

    def _split(self, planes: Planes, split: Split, piece: slice) -> None:
        """An open fracture along the piece, beyond which a sliver lies loose or is missing."""
        rng, x = self.rng, self.x[piece]
        beyond = (
            self.y - np.interp(x, split.x, split.y, *[split.side * 1e4] * 2).astype(np.float32)
        ) * split.side
        if split.width_px:
            half = split.width_px / 2 * (1 + 0.35 * noise(rng, (1, len(x)), 1, self.core_px / 3))
            planes *= (1 + unit(beyond) * rng.normal(-0.05, 0.12)) * (
                1 - 0.85 * unit(half + 0.5 - abs(beyond))
            )
        else:
            scar = self._broken(piece, spread(rng, 0.3, 1.1)) * (1 - unit(beyond / self.core_px * 2) * 0.8)
            mix(planes, scar, unit(beyond))

    def _saw(self, planes: Planes, below: Field) -> None:
        """The cut between two halves of a piece, one of which may have slipped to show its flat side."""
        rng, radius = self.rng, self.core_px / 2
        lean = np.linspace(-1, 1, below.shape[1], dtype=np.float32) * rng.normal(0, 0.05)
        offset = (below - rng.normal(0, 0.3) - lean) * pick(rng, (1, -1))
        flat = unit((spread(rng, 0.05, 0.9) - offset) * radius) * (offset > 0)
        kerf = unit((spread(rng, 0.015, 0.2) - abs(offset)) * radius + 0.5)
        planes *= (1 + flat * rng.uniform(-0.5, 0.35)) * (1 - 0.85 * kerf)


def _lighting(rng: Generator, style: CoreStyle | None) -> tuple[Field, Field]:
    """Tables of brightness and gloss from the core's upper side to its lower; flat without a `style`."""
    below = np.linspace(-1, 1, 256, dtype=np.float32)
    shine = np.zeros_like(below)
    if style is None:
        return 1 - 0.35 * below**40, shine
    angle = np.arcsin(below)
    shading = 1.1 - style.roundness * (1 - np.cos(angle - style.light).clip(0))
    for place in (style.light / 2 + rng.normal(0, 0.15), *rng.uniform(-0.8, 0.8, rng.integers(4))):
        width = spread(rng, 0.025, 0.4)
        shine += np.exp(-(((angle - place) / width) ** 2)) * rng.uniform(0.3, 1) * min(150, 32 / width**0.5)
    return (shading * (1 - 0.35 * below**12)).astype(np.float32), shine * style.gloss


def _relative(columns: slice, piece: slice) -> slice:
    return slice(columns.start - piece.start, columns.stop - piece.start)


def _inside(x: Field, edge: Field, direction: int) -> Field:
    """How far each pixel lies inside an edge, square to that edge."""
    steep = np.hypot(1, np.convolve(np.gradient(edge), np.ones(5) / 5, "same")).clip(1, 4)
    return (x - edge[:, None].astype(np.float32)) * (direction / steep[:, None]).astype(np.float32)
