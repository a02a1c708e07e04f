"""What lies round a core box, and what could be mistaken for one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic.boxes import View
from lithoscope.synthetic.markings import placard
from lithoscope.synthetic.materials import BRIGHT, Material
from lithoscope.synthetic.paint import (
    INKS,
    Field,
    Planes,
    Size,
    blurred,
    chance,
    colour,
    jotting,
    lettering,
    pick,
    shifted,
    spread,
    stamp,
    to_planes,
    window,
)
from lithoscope.synthetic.rock import polygons

PAPER = (238, 238, 236)
GROUNDS = ("concrete", "concrete", "soil", "soil", "wood", "wood", "dark", "metal", "plastic", "cardboard")


@dataclass(frozen=True)
class Scene:
    """A flat view from above, in which the core is `core_px` thick and `origin` is the boxes' top left."""

    rng: Generator
    planes: Planes
    core_px: float
    origin: tuple[float, float] = (0, 0)

    def pixel(self, x: float, y: float) -> tuple[float, float]:
        return self.origin[0] + x * self.core_px, self.origin[1] + y * self.core_px

    def size(self, width: float, height: float) -> Size:
        return max(2, round(height * self.core_px)), max(2, round(width * self.core_px))

    def put(self, thing: Planes, x: float, y: float, shadow: float = 0.45) -> None:
        """Set a rectangular thing down with its top left at (x, y), in diameters."""
        left, top = self.pixel(x, y)
        size, drop = (
            (thing.shape[1], thing.shape[2]),
            max(1, round(self.core_px * self.rng.uniform(0.04, 0.2))),
        )
        if shadow:
            outline = np.pad(np.full(size, shadow, np.float32), 2 * drop)
            there, here = window(self.planes, top - drop, left - 1.6 * drop, outline.shape)
            self.planes[there] *= 1 - blurred(outline, drop / 1.5)[here]
        there, here = window(self.planes, top, left, size)
        self.planes[there] = thing[here]

    def scale_bar(self, length: float, height: float) -> Planes:
        """Ten blocks, black and white in turn."""
        size = self.size(length, height)
        return np.broadcast_to(np.where(np.arange(size[1]) * 10 // size[1] % 2, 238.0, 25.0), (3, *size))

    def numbered(self, length: float, height: float) -> Planes:
        """The numbers of a metre's scale bar."""
        size, ink = self.size(length, height), colour(self.rng, INKS[0])
        planes = np.broadcast_to(colour(self.rng, PAPER, 0), (3, *size)).copy()
        for tenth in range(1, 10):
            text = lettering(np.random.default_rng(0), str(10 * tenth), size[0], by_hand=False)  # one font
            stamp(planes, ink, text, 0, tenth * size[1] / 10 - text.shape[1] / 2)
        return planes

    def ruler(self, length: float, height: float) -> Planes:
        """A tape with ticks and numbers, or a bar of alternating blocks."""
        rng, size = self.rng, self.size(length, height)
        paper = colour(rng, pick(rng, (PAPER, PAPER, (235, 200, 50), (205, 170, 115))), 0.02)
        planes, ink = (
            np.broadcast_to(paper, (3, *size)).copy(),
            colour(rng, pick(rng, ((20, 20, 20),) * 3 + BRIGHT[2:3])),
        )
        tenths = np.arange(size[1]) * 10 / size[1]
        if chance(rng, 0.5):
            split = pick(rng, (size[0] // 2, size[0]))
            planes[:, :split, tenths % 2 < 1] = ink
            planes[:, split:, tenths * pick(rng, (1, 5)) % 2 >= 1] = ink
            return planes
        planes[:, : size[0] // 3, tenths * 10 % 1 < max(0.15, 100 / size[1])] = ink
        for number in range(1, 10):
            text = lettering(rng, str(10 * number), size[0] * 0.7, by_hand=False)
            stamp(planes, ink, text, size[0] * 0.33, number * size[1] / 10 - text.shape[1] / 2)
        return planes

    def chart(self, width: float, height: float, grid: Size | None = None) -> Planes:
        """A colour chart, or a grey scale."""
        rng, size = self.rng, self.size(width, height)
        lines, columns = grid or pick(rng, ((1, 8), (2, 9), (4, 6), (1, 14)))
        patches = rng.uniform(20, 245, (lines, columns, 3)).astype(np.uint8)
        patches[:] = 0.7 * patches + 0.3 * patches.mean(axis=2, keepdims=True)
        patches[-1] = np.linspace(240, 20, columns)[:, None] if chance(rng, 0.6) else patches[-1]
        cells = np.pad(np.ones((5, 5, 1), np.uint8), ((1, 0), (1, 0), (0, 0)))
        return to_planes(
            np.asarray(cv2.resize(np.kron(patches, cells), size[::-1], interpolation=cv2.INTER_AREA))
        )

    def board(self, width: float, height: float, lines: list[str] | None = None) -> Planes:
        paper = PAPER if lines else pick(self.rng, (PAPER, PAPER, PAPER, (35, 40, 38), (205, 175, 125)))
        planes = placard(
            self.rng, self.size(width, height), colour(self.rng, paper, 0.02), lines, printed=bool(lines)
        )
        frame = max(1, round(0.06 * self.core_px))
        planes[:, :frame] = planes[:, -frame:] = planes[:, :, :frame] = planes[:, :, -frame:] = (
            self.rng.uniform(60, 220)
        )
        return planes

    def plank(self, length: float, height: float) -> Planes:
        material = Material.random(self.rng, ("wood", "wood", "wood", "metal", "cardboard"))
        return material.sheet(self.rng, self.size(length, height), self.core_px)

    def pipe(self, length: float, height: float) -> Planes:
        """A drill rod or a hose: smooth and round, but not rock."""
        rng = self.rng
        planes = Material.random(rng, ("plastic", "metal")).sheet(
            rng, self.size(length, height), self.core_px
        )
        below = np.linspace(-1, 1, planes.shape[1], dtype=np.float32)[:, None]
        return planes * (1 - 0.65 * below**2) + rng.uniform(40, 130) * np.exp(-(((below + 0.3) / 0.15) ** 2))

    def litter(self, count: int) -> None:
        """Stones, boots, bags, planks, pipes and papers, anywhere."""
        rng, (height, width) = self.rng, self.planes.shape[1:]
        for _ in range(count):
            x, y = (rng.uniform(-0.2, 1, 2) * (width, height) - self.origin) / self.core_px
            if chance(rng, 0.5):
                self._lump(*self.pixel(x, y))
                continue
            long, short = spread(rng, 3, 25), spread(rng, 0.3, 2.2)
            thing = (
                pick(rng, (self.plank, self.plank, self.pipe))(long, short)
                if chance(rng, 0.8)
                else self.board(3, 2)
            )
            self.put(thing.transpose(0, 2, 1) if chance(rng, 0.4) else thing, x, y)

    def _lump(self, left: float, top: float) -> None:
        rng = self.rng
        radius = self.core_px * spread(rng, 0.3, 2.2)
        side = int(3 * radius) + 4
        cover: Field = np.zeros((side, side), np.float32)
        outline = polygons(rng, 1, pick(rng, (5, 14)), np.array([radius]), 0.1) + side / 2
        cv2.fillPoly(cover, list(outline.astype(np.int32)), (1,))
        soft = blurred(cover, radius / 4)
        stamp(self.planes, np.zeros((3, 1, 1), np.float32), soft * 0.5, top + radius / 6, left)
        body = Material.random(rng, ("dark", "soil", "concrete", "plastic")).sheet(
            rng, (side, side), self.core_px
        )
        stamp(self.planes, body * (0.4 + 0.7 * shifted(soft, 0, -radius / 6)), blurred(cover, 0.7), top, left)

    def caption(self, x: float, y: float, height: float) -> None:
        text = lettering(
            self.rng, f"{jotting(self.rng)} {jotting(self.rng)}", height * self.core_px, by_hand=False
        )
        stamp(self.planes, colour(self.rng, (25, 25, 30)), text, *self.pixel(x, y)[::-1])


def ground(rng: Generator, size: Size, core_px: float, photo: Pixels | None = None) -> Planes:
    """A floor, a bench, a pallet or bare earth, or else `photo`."""
    if photo is not None:
        return to_planes(np.asarray(cv2.resize(photo, size[::-1], interpolation=cv2.INTER_AREA)))
    material, turned = Material.random(rng, GROUNDS), chance(rng, 0.4)
    planes = material.sheet(rng, (size[1], size[0]) if turned else size, core_px)
    if material.name != "soil" and chance(rng, 0.55):  # boards, rollers, corrugations or tiles
        place = np.arange(planes.shape[1], dtype=np.float32) / (core_px * spread(rng, 0.6, 4))
        tones = rng.normal(1, 0.08, int(place[-1]) + 1).astype(np.float32)[place.astype(int)]
        profile = 0.8 + 0.25 * np.sin(2 * np.pi * place) if material.name == "metal" else 1
        planes *= (tones * profile * (1 - rng.uniform(0.3, 0.9) * (place % 1 < spread(rng, 0.03, 0.35))))[
            :, None
        ]
    return np.ascontiguousarray(planes.transpose(0, 2, 1)) if turned else planes


# The ground and the props of a photo, before its boxes are set down.

FLOOR = Material("concrete", (112, 114, 116))


def _bare_scene(rng: Generator, view: View, background: Pixels | None) -> Scene:
    low, high = view.seen() * view.core_px
    width, height = (high - low + 4).astype(int).tolist()
    return Scene(rng, ground(rng, (height, width), view.core_px, background), view.core_px, tuple(2 - low))


def tidy_scene(view: View, title: list[str], background: Pixels | None) -> Scene:
    rng = np.random.default_rng(0)  # the same bench, board and chart in every photo
    scene, (width, height) = _bare_scene(rng, view, background), view.extent
    if background is None:
        scene.planes[:] = FLOOR.sheet(rng, scene.planes[0].shape, scene.core_px)
    scene.put(scene.board(4.5, 1.9, title), width / 2 - 2.25, -2.1)
    scene.put(scene.chart(2.1, 1.4, (4, 6)), width - 3, -1.7)
    scene.put(scene.scale_bar(width - 0.6, 0.3), 0.3, height + 0.12)
    return scene


def any_scene(rng: Generator, view: View, background: Pixels | None) -> Scene:
    scene, (width, height) = _bare_scene(rng, view, background), view.extent
    if background is None and chance(rng, 0.2):  # a laboratory's sheet, or a studio's backdrop
        scene.planes[:] = pick(rng, (255, 255, 245, 170, 0, 20))
        for _ in range(rng.integers(4)):
            scene.caption(rng.uniform(0, width), pick(rng, (-1, -2, height + 0.2)), spread(rng, 0.3, 0.9))
    else:
        scene.litter(pick(rng, (0, 2, 5, 10)))
        if chance(rng, 0.2):  # the lid
            scene.put(scene.plank(width, height), rng.normal(0, 0.2), pick(rng, (-1, 1)) * (height + 0.15))
    above = below = 0.05
    if chance(rng, 0.45):
        thickness = spread(rng, 0.25, 1.1)
        on_top = chance(rng, 0.5)
        scene.put(
            scene.ruler(width * rng.uniform(0.85, 1), thickness),
            0.2,
            -thickness - 0.05 if on_top else height + 0.05,
        )
        above, below = above + thickness * on_top, below + thickness * (not on_top)
    for thing, probability, widest in ((scene.board, 0.55, width), (scene.chart, 0.3, 5)):
        if chance(rng, probability):
            wide, high = spread(rng, 2, max(2.1, widest)), spread(rng, 0.8, 3.5)
            y = -above - high if chance(rng, 0.8) else height + below
            scene.put(thing(wide, high), rng.random() * (width - wide), y)
    return scene
