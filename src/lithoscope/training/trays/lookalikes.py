"""What is not rock but might pass for it: rulers, planks, bare channels and foam spacers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.profile import BLOCK, EMPTY, OUTSIDE, SOLID
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels
from lithoscope.synthetic.markers import spacer_face
from lithoscope.synthetic.materials import COLOURS, TRAYS, Material
from lithoscope.synthetic.paint import (
    INKS,
    Planes,
    Size,
    blurred,
    chance,
    colour,
    fractal,
    jotting,
    lettering,
    mix,
    noise,
    photograph,
    pick,
    spread,
    stamp,
    to_pixels,
    to_planes,
    unit,
)
from lithoscope.synthetic.props import Scene
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.targets import TALL_PX, UNKNOWN, Target, nearness, without_rock

# The lines of a strip that lie between its channel's walls.
CHANNEL = slice(round(TALL_PX / 2 - CORE_PX * 0.56), round(TALL_PX / 2 + CORE_PX * 0.56))
AXIS = TALL_PX / CORE_PX / 2  # in diameters, from a strip's top


def surroundings(labelled: LabelledPhoto) -> Iterator[Target]:
    """Strips of a real photo beside its rows: boards, rulers, empty channels and ground."""
    rows, size = labelled.label.as_tray().rows, labelled.label.size
    first = rows[0]
    for steps in np.arange(-12, 20, 0.8):
        start, end = (
            tuple(end + steps * first.diameter_px * first.sideways) for end in (first.start, first.end)
        )
        beside = Row(start, end, first.diameter_px)
        middle, margin = beside.point_at(0.5), 0.3 * first.diameter_px
        in_photo = all(margin < place < side - margin for place, side in zip(middle, size, strict=True))
        if in_photo and all(row.distance_px(middle) > 1.1 * first.diameter_px for row in rows):
            frame = StripFrame.around(beside, CORE_PX, TALL_PX)
            yield without_rock(frame.cut(labelled.photo.pixels, labelled.photo.scale))


def rendered_prop(rng: Generator, width_px: int) -> Target:
    """A strip along a ruler, a board, a chart, a plank or a pipe."""
    size, length = (TALL_PX, width_px), width_px / CORE_PX
    backdrop = Material.random(rng, (*TRAYS, "foam", "concrete")).sheet(rng, size, CORE_PX)
    if chance(rng, 0.3):
        backdrop[:] = pick(rng, (255, 245, 170, 20))
    scene = Scene(rng, backdrop, CORE_PX)
    things: list[Callable[[float, float], Planes]]
    things = [scene.ruler, scene.ruler, scene.board, scene.chart, scene.plank, scene.pipe]
    for _ in range(rng.integers(1, 3)):
        thing = pick(rng, things)
        height = spread(rng, 0.3, 1.5)
        scene.put(
            thing(length * spread(rng, 0.6, 2), height), rng.normal(0, 1), rng.normal(AXIS - height / 2, 0.3)
        )
    return without_rock(photograph(rng, scene.planes, CORE_PX, blur_px=1.5))


def stretches(target: Target, kind: int) -> Iterator[Pixels]:
    """A row's longer stretches of one class."""
    edges = np.flatnonzero(np.diff(target.classes == 1 << kind, prepend=False, append=False))
    return (
        target.pixels[:, left:right] for left, right in edges.reshape(-1, 2) if right - left > 0.8 * CORE_PX
    )


class Fillers:
    """What lies in a channel where there is no rock: spacers, and the floors that real photos show."""

    def __init__(self, rows: Sequence[Target], surroundings: Sequence[Target]) -> None:
        self.blocks = [block for row in rows for block in stretches(row, BLOCK)]
        trim = slice(CORE_PX // 6, -CORE_PX // 6)
        self.channels = [channel[CHANNEL, trim] for row in rows for channel in stretches(row, EMPTY)]
        thirds = (part for strip in surroundings for part in np.array_split(strip.pixels, 3, axis=1))
        # Beyond the photo's edge a strip is black.
        self.surfaces = [part for part in thirds if part.any(axis=2).all()]

    def floor(self, rng: Generator, material: Material | None = None) -> Floor:
        return Floor.random(rng, self.channels, self.surfaces, material)

    def any(self, rng: Generator) -> tuple[Pixels, int]:
        """A picture of the `CHANNEL` lines of a strip, and its class."""
        if chance(rng, 0.8):
            size = CHANNEL.stop - CHANNEL.start, round(CORE_PX * spread(rng, 1.2, 16))
            return to_pixels(self.floor(rng).channel(rng, size, CORE_PX)), EMPTY
        block = pick(rng, self.blocks) if self.blocks and chance(rng, 0.4) else _spacer(rng)
        return block[CHANNEL], BLOCK


def interrupted(rng: Generator, target: Target, fillers: Fillers) -> Target:
    """The row with a stretch after a piece, or from its start, given over to bare channel or to a spacer."""
    ends, inside = np.flatnonzero(target.ends > 0.99), np.flatnonzero(target.classes != 1 << OUTSIDE)
    filler, kind = fillers.any(rng)
    after_piece = len(ends) and chance(rng, 0.7)
    left = int(rng.choice(ends) if after_piece else inside[0])
    right = min(left + filler.shape[1], int(inside[-1]))
    if right - left < CORE_PX / 2:
        return target
    pixels, joints, classes = target.pixels.copy(), target.joints.copy(), target.classes.copy()
    near = target.ends.copy()
    from_edge_px = np.minimum(np.arange(right - left), np.arange(right - left)[::-1])[:, None]
    shadow = 1 - rng.uniform(0, 0.7) * np.exp(-from_edge_px / spread(rng, 2, 14))
    pixels[CHANNEL, left:right] = filler[:, : right - left] * shadow
    joints[:, max(0, left - CORE_PX // 2) : right + CORE_PX // 2] = UNKNOWN
    classes[left:right], near[left + CORE_PX // 5 if after_piece else 0 : right] = 1 << kind, 0
    if classes[right] == 1 << SOLID:
        near = np.maximum(near, nearness(len(near), right))
    return replace(target, pixels=pixels, joints=joints, classes=classes, ends=near)


def _spacer(rng: Generator) -> Pixels:
    """A stretch of channel with a spacer in it."""
    size = TALL_PX, round(CORE_PX * spread(rng, 0.6, 4))
    scene = Scene(rng, Material.random(rng, (*TRAYS, "foam", "foam")).channel(rng, size, CORE_PX), CORE_PX)
    length, height = size[1] / CORE_PX, rng.uniform(0.7, 1.05)
    scene.put(spacer_face(rng, scene.size(length, height), CORE_PX), 0, AXIS - height / 2)
    return to_pixels(scene.planes)


# Bare channels. Real photos show few of them, so most are made up from real and rendered surfaces.

DUSTS = (120, 100, 80), (70, 66, 62), (165, 160, 152), (105, 108, 112), (130, 75, 45), (200, 195, 185)


@dataclass(frozen=True)
class Floor:
    """How the channels of one box look when they are bare. Lengths are in core diameters.

    `photo` is a real surface at the strips' scale; if it `is_channel`, it has its own walls. `plank` is the
    width of boards that lie across the box. `far_wall` is the share of the channel's width that shows the
    side of a divider, as it does from low down.
    """

    material: Material
    photo: Pixels | None
    is_channel: bool
    plank: float
    far_wall: float
    wall_tone: float
    shadow_reach: float
    shadow_depth: float
    shadow_edge: float
    dirt: float
    tint: tuple[float, ...]

    @classmethod
    def random(
        cls,
        rng: Generator,
        channels: Sequence[Pixels],
        surfaces: Sequence[Pixels],
        material: Material | None = None,
    ) -> Floor:
        """`channels` are photos of bare ones, and `surfaces` of lids, benches and the like."""
        material, source = material or Material.random(rng, (*TRAYS, "wood", "wood")), rng.random()
        photos = channels if source < 0.25 else surfaces if source < 0.6 else ()
        is_channel, is_flat = bool(photos) and source < 0.25, material.name not in ("metal", "plastic")
        return cls(
            material,
            pick(rng, photos) if photos else None,
            is_channel,
            plank=spread(rng, 0.7, 4) * (chance(rng, 0.55) and (is_flat or bool(photos)) and not is_channel),
            far_wall=rng.uniform(0.1, 0.6) * chance(rng, 0.8) * (not is_channel),
            wall_tone=spread(rng, 0.45, 1.35),
            shadow_reach=rng.uniform(0, 0.6),
            shadow_depth=rng.uniform(0, 0.7) * chance(rng, 0.8),
            shadow_edge=spread(rng, 0.01, 0.3),
            dirt=rng.random(),
            tint=tuple(spread(rng, 0.55, 1.25) * np.exp(rng.normal(0, pick(rng, (0.02, 0.02, 0.08)), 3))),
        )

    def channel(self, rng: Generator, size: Size, core_px: float) -> Planes:
        """One channel, from wall to wall."""
        planes = self._planks(rng, size, core_px) if self.plank else self._one_piece(rng, size, core_px)
        self._soil(rng, planes, core_px)
        if (foot := round(self.far_wall * size[0])) > 1:
            planes[:, :foot] = self._sheet(rng, (foot, size[1]), core_px) * self.wall_tone
            planes[:, foot - 1 : foot + 1 + round(core_px / 40)] *= rng.uniform(0.35, 0.95)
        down = np.linspace(0, 1, size[0], dtype=np.float32)[:, None]
        edge = self.shadow_reach + 0.02 * noise(rng, (1, size[1]), 1, 5 * core_px)
        # The sun may stand on either side of the box.
        lit = (down if self.tint[0] > self.tint[1] else 1 - down) - edge
        planes *= 1 - self.shadow_depth * unit(0.5 - lit / self.shadow_edge)
        planes *= 1 - 0.45 * (2 * down - 1) ** 16
        return planes * np.array(self.tint, np.float32).reshape(3, 1, 1)

    def _sheet(self, rng: Generator, size: Size, core_px: float) -> Planes:
        if self.photo is not None:
            return _drawn_out(rng, self.photo, size, core_px, spread(rng, 1, 2.5))
        planes = self.material.sheet(rng, size, core_px)
        if self.material.name == "wood":  # growth rings
            straight = np.arange(size[0], dtype=np.float32)[:, None] / (core_px * spread(rng, 0.01, 0.04))
            rings = straight + noise(rng, size, core_px / 2, 6) * spread(rng, 1, 6)
            planes *= 1 - spread(rng, 0.03, 0.25) * np.sin(rings) ** 4
        return planes

    def _one_piece(self, rng: Generator, size: Size, core_px: float) -> Planes:
        """A board, or a trough of metal or plastic."""
        if self.is_channel and self.photo is not None:
            return _drawn_out(rng, self.photo, size, CORE_PX * size[0] / len(self.photo), spread(rng, 1, 4))
        if self.photo is not None or self.material.name not in ("metal", "plastic"):
            return self._sheet(rng, size, core_px)
        planes = self.material.channel(rng, size, core_px)
        planes *= 1 + rng.uniform(0, 0.22) * noise(rng, size, core_px * spread(rng, 0.03, 0.2), 200)
        if chance(rng, 0.4):  # holes to drain by
            apart = core_px * spread(rng, 0.8, 6)
            _dots(rng, planes, np.arange(apart / 2, size[1], apart), core_px * spread(rng, 0.03, 0.12))
        return planes

    def _planks(self, rng: Generator, size: Size, core_px: float) -> Planes:
        """Boards across the box. The seams between them might pass for breaks."""
        across = self._sheet(rng, (size[1], size[0]), core_px).transpose(0, 2, 1)
        planes, unlike = np.ascontiguousarray(across), spread(rng, 0.03, 0.25)
        seam_px, dark, slant = core_px * spread(rng, 0.012, 0.1), rng.uniform(0.3, 0.9), rng.normal(0, 0.08)
        x = np.arange(size[1], dtype=np.float32) + slant * np.arange(size[0], dtype=np.float32)[:, None]
        left = -rng.uniform(0, self.plank) * core_px
        while left < size[1]:
            right = left + self.plank * core_px * rng.uniform(0.7, 1.4)
            part = slice(max(0, int(left - core_px / 3)), max(1, int(right + core_px / 3)))
            on_it = (x[:, part] >= left) & (x[:, part] < right)
            planes[:, :, part] *= 1 + on_it * (colour(rng, (128,) * 3, unlike / 2) / 128 - 1)
            half_px = seam_px * spread(rng, 0.2, 1)
            planes[:, :, part] *= 1 - dark * unit(half_px + 0.6 - abs(x[:, part] - left))
            left = right
        if chance(rng, 0.3):  # nails
            _dots(rng, planes, rng.uniform(0, size[1], rng.poisson(size[1] / core_px / 2)), core_px / 30)
        return planes

    def _soil(self, rng: Generator, planes: Planes, core_px: float) -> None:
        """What core leaves behind it, and what is laid under it."""
        size = planes.shape[1], planes.shape[2]
        middle = 1 - np.linspace(-1, 1, size[0], dtype=np.float32)[:, None] ** 2
        if chance(rng, 0.06):  # paper, foam or cloth
            liner = colour(rng, pick(rng, COLOURS["foam"])) * (1 + 0.04 * noise(rng, size, core_px / 30))
            mix(planes, liner, unit(middle * 20 - 3) * np.ones(size[1], np.float32))
        if chance(rng, self.dirt):  # mud, or a wet patch
            patchy = fractal(rng, size, core_px * spread(rng, 0.3, 3), core_px / 30, 0.7) + 2 * middle
            stain = unit((patchy - rng.uniform(0.5, 2.2)) * spread(rng, 0.3, 3)) * spread(rng, 0.12, 0.7)
            mix(planes, colour(rng, pick(rng, DUSTS), 0.1) if chance(rng, 0.7) else planes * 0.45, stain)
        if chance(rng, self.dirt):  # crumbs
            grit = noise(rng, size, core_px * spread(rng, 0.02, 0.08)) + 0.4 * noise(rng, size, core_px)
            mix(planes, colour(rng, pick(rng, DUSTS), 0.15), unit((grit - rng.uniform(1.8, 2.6)) * 5))
        if chance(rng, 0.04):  # the creases of a plastic sheet
            creases = noise(rng, size, core_px * spread(rng, 0.15, 0.5), spread(rng, 1, 6))
            mix(planes, 235.0, blurred(unit(1 - abs(creases) * 9), 0.7) * rng.uniform(0.2, 0.7))
        for _ in range(rng.poisson(0.02 * size[1] / core_px)):
            ink = lettering(rng, jotting(rng), max(3, core_px * spread(rng, 0.3, 0.8)))
            stamp(planes, colour(rng, pick(rng, INKS)), ink, size[0] / 6, rng.uniform(0, size[1]))


def _drawn_out(rng: Generator, photo: Pixels, size: Size, core_px: float, stretch: float) -> Planes:
    """Any part of a photo, stretched along its grain, and mirrored as often as it takes to fill `size`."""
    height, width = (max(2, round(side * CORE_PX / core_px)) for side in (size[0], size[1] / stretch))
    top, left = (
        int(rng.integers(max(1, have - want)))
        for have, want in zip(photo.shape, (height, width), strict=False)
    )
    part = photo[top : top + height, left : left + width]
    part = np.pad(part, ((0, height - part.shape[0]), (0, width - part.shape[1]), (0, 0)), "symmetric")
    planes = to_planes(np.asarray(cv2.resize(part, size[::-1], interpolation=cv2.INTER_AREA)))
    return planes * (1 + spread(rng, 0.005, 0.04) * noise(rng, size, 1.5))


def _dots(rng: Generator, planes: Planes, columns: np.ndarray, radius_px: float) -> None:
    cover = np.zeros(planes.shape[1:], np.uint8)
    line = round(len(cover) * rng.uniform(0.35, 0.65))
    for column in columns:
        cv2.circle(cover, (round(column), line), max(1, round(radius_px)), (255,), -1, cv2.LINE_AA)
    mix(planes, rng.uniform(10, 60), cover / np.float32(255))
