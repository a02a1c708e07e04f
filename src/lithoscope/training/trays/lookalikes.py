"""What is not rock but might pass for it: rulers, planks, bare channels and foam spacers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.profile import BLOCK, EMPTY, OUTSIDE, SOLID
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels
from lithoscope.synthetic.camera import photograph
from lithoscope.synthetic.markers import spacer_face
from lithoscope.synthetic.materials import TRAYS, Material
from lithoscope.synthetic.paint import Planes, chance, pick, spread, to_pixels
from lithoscope.synthetic.props import Scene
from lithoscope.training.trays.floors import Floor
from lithoscope.training.trays.joint_maps import UNKNOWN
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.targets import TALL_PX, Target, nearness, without_rock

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
