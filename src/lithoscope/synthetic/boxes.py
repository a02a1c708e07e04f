"""Core boxes: how they are built and where their channels lie. Lengths are in core diameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.records.tray import Break, Point, Row
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.paint import Field, Planes, Size, chance, noise, pick, spread, window

# Given a size and the core's thickness, the picture of a bare channel.
Floors = Callable[[Size, float], Planes]


@dataclass(frozen=True)
class Boxes:
    """A grid of `down` x `across` boxes, `apart` from each other, each with `channels` of `length` x `width`.

    `empty` is how many channels at the end hold nothing. Without a `material` the core lies on the ground.
    `lean` is how far towards the lower divider the core seems to lie, from -1 to 1.
    """

    material: Material | None
    channels: int
    length: float
    width: float = 1.1
    divider: float = 0.18
    rim: float = 0.28
    end_wall: float = 0.3
    down: int = 1
    across: int = 1
    apart: float = 0.2
    empty: int = 0
    lean: float = 0.0

    @classmethod
    def random(cls, rng: Generator) -> Boxes:
        if chance(rng, 0.06):  # a scanner's picture of one row
            return cls(Material.random(rng), 1, spread(rng, 2, 25), width=1.02, rim=0, end_wall=0)
        channels = pick(rng, (1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9, 10, 12))
        down = min(20 // channels, pick(rng, (1,) * 12 + (2, 2, 2, 3, 4, 5)))
        across = 2 if channels * down <= 10 and channels > 1 and chance(rng, 0.09) else 1
        length = rng.uniform(8, 23) if chance(rng, 0.7) else spread(rng, 3, 30)
        length = max(length, channels * down * rng.uniform(0.6, 1.3))
        divider = pick(rng, (0.0, spread(rng, 0.03, 0.1), spread(rng, 0.08, 0.3), spread(rng, 0.15, 0.6)))
        rim = max(divider, spread(rng, 0.05, 0.5))
        rows = channels * down * across
        return cls(
            Material.random(rng) if chance(rng, 0.94) else None,
            channels,
            min(length, 36 / across),
            1 + spread(rng, 0.02, 0.45),
            divider,
            rim,
            rim * spread(rng, 0.7, 2.5),
            down,
            across,
            spread(rng, 0.04, 1.5),
            int(rng.integers(1, max(2, rows * 3 // 5))) if rows > 1 and chance(rng, 0.3) else 0,
        )

    @property
    def has_ends(self) -> bool:
        """Whether a channel's end can be seen where no core reaches it."""
        return self.material is not None and self.end_wall > 0

    @property
    def box_size(self) -> tuple[float, float]:
        return self.length + 2 * self.end_wall, self.channels * (
            self.width + self.divider
        ) - self.divider + 2 * self.rim

    @property
    def size(self) -> tuple[float, float]:
        width, height = self.box_size
        return self.across * (width + self.apart) - self.apart, self.down * (height + self.apart) - self.apart

    def corners(self, rng: Generator) -> list[tuple[float, float]]:
        """The top left of each box, column by column; boxes are never stacked quite in line."""
        width, height = self.box_size
        askew = pick(rng, (0, 0.05, 0.3)) * (self.down > 1) * (self.across == 1)
        return [
            (column * (width + self.apart) + askew * rng.normal(), line * (height + self.apart))
            for column in range(self.across)
            for line in range(self.down)
        ]

    def starts(self) -> list[tuple[float, float]]:
        """Where each channel's axis begins, from its box's top left."""
        pitch = self.width + self.divider
        return [(self.end_wall, self.rim + self.width / 2 + n * pitch) for n in range(self.channels)]

    def bare(
        self, rng: Generator, material: Material, core_px: float, floors: Floors | None = None
    ) -> Planes:
        """One box with nothing in it."""
        width, height = (max(2, round(side * core_px)) for side in self.box_size)
        planes = material.sheet(rng, (height, width), core_px) * rng.uniform(1, 1.2)
        wall = max(1, round(self.end_wall * core_px))
        for end in (planes[:, :, :wall], planes[:, :, -wall:]):
            end *= rng.uniform(0.8, 1.1) + 0.05 * noise(rng, (1, end.shape[2]), 1)
            if material.name in ("plastic", "metal") and self.end_wall > 0.35:  # a handle
                end[:, height // 3 : -height // 3, wall // 3 : -wall // 3] *= 0.4
        size = max(2, round(self.width * core_px)), max(2, round(self.length * core_px))
        floor = material.channel(rng, size, core_px)
        along = np.arange(size[1], dtype=np.float32) / core_px
        shade = 1 - 0.5 * np.exp(-along / 0.2) - 0.4 * np.exp(-along[::-1] / 0.15)
        floor *= shade
        camera = rng.uniform(0.3, 1.3) * height, rng.uniform(0, 0.25) * core_px / max(height, 6 * core_px)
        for x, y in self.starts():
            there, here = window(planes, y * core_px - size[0] / 2, x * core_px, size)
            own = floors(size, core_px) * shade if floors else floor[:, :, :: pick(rng, (1, -1))]
            planes[there] = own[here] * rng.uniform(0.9, 1.05)
            # The camera sees the inner side of whichever divider is further from it.
            lean = round(2 * camera[1] * (y * core_px - camera[0]))
            side = planes[there][:, ::-1] if lean > 0 else planes[there]
            side[:, : abs(lean)] *= 1.35
        return planes


# Where the camera stands, and what it therefore sees of a row.


@dataclass(frozen=True)
class Framing:
    """`margins` are left, top, right and bottom, in diameters round the boxes; a negative one cuts into them.

    `keystone` is how much larger things look at the right than in the middle, and at the bottom.
    """

    margins: tuple[float, float, float, float] = (0.5, 0.5, 0.5, 0.5)
    tilt_deg: float = 0.0
    keystone: tuple[float, float] = (0.0, 0.0)
    upright: bool = False

    @classmethod
    def random(cls, rng: Generator, width: float, height: float, rim: float) -> Framing:
        if not rim:  # a scan of nothing but core
            left, top, right, bottom = rng.uniform(-0.1, 0.02, 4)
            return cls((left, top, right, bottom))
        kind = pick(
            rng, ("scan", "scan", "close", "close", "close", "close", "wide", "wide", "wide", "cropped")
        )
        if kind == "scan":
            left, top, right, bottom = rng.uniform(-rim, 0.15, 4)
            return cls((left, top, right, bottom))
        left, top, right, bottom = rng.uniform(0, 1, 4) * (
            spread(rng, 0.08, 0.35) * width if kind == "wide" else 0.9
        )
        if chance(rng, 0.4):
            top += rng.uniform(1.5, 5)
        if kind == "cropped":
            left, right = rng.uniform(-0.22, 0.04, 2) * width
            top, bottom = rng.uniform(-0.2, 0.1, 2) * height
        elif kind == "wide" and chance(rng, 0.6):  # a camera's own shape
            extra = max(0, (width + left + right) * pick(rng, (0.56, 0.67, 0.75)) - height - top - bottom)
            top, bottom = top + extra * (share := rng.random()), bottom + extra * (1 - share)
        slack = (height + top + bottom) / width  # a narrow frame cannot hold a tilted row
        tilt = rng.normal(0, pick(rng, (0.3, 0.8, 1.5, 5))) * min(1, 2 * slack)
        lean = pick(rng, (0, 0.4, 1)) * min(1, 3 * slack)
        return cls(
            (left, top, right, bottom),
            tilt,
            (lean * rng.uniform(-0.08, 0.08), lean * rng.uniform(-0.05, 0.17)),
        )


@dataclass(frozen=True)
class View:
    """A framing of boxes `extent` diameters wide and high, in a photo whose longer side is `side_px`."""

    framing: Framing
    extent: tuple[float, float]
    side_px: int

    @property
    def frame(self) -> Field:
        return np.add(self.extent, np.reshape(self.framing.margins, (2, 2)).sum(axis=0))

    @property
    def core_px(self) -> float:
        return float(self.side_px / self.frame.max())

    @cached_property
    def size_px(self) -> tuple[int, int]:
        width, height = (max(2, round(side * self.core_px)) for side in self.frame)
        return (height, width) if self.framing.upright else (width, height)

    @cached_property
    def matrix(self) -> Field:
        """The homography from diameters on the ground to pixels in the photo."""
        framing, half = self.framing, self.frame / 2
        centred = np.eye(3)
        centred[:2, 2] = framing.margins[:2] - half
        leaning = np.eye(3)
        leaning[2, :2] = -np.array(framing.keystone) / half
        turned = np.eye(3)
        turned[:2] = cv2.getRotationMatrix2D((0, 0), framing.tilt_deg - 90 * framing.upright, self.core_px)
        turned[:2, 2] = np.divide(self.size_px, 2)
        return turned @ leaning @ centred

    def seen(self) -> Field:
        """The top left and bottom right of the ground that is in the photo."""
        corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1.0]]]) * self.size_px
        ground = cv2.perspectiveTransform(corners, np.linalg.inv(self.matrix))[0]
        return np.array([ground.min(axis=0), ground.max(axis=0)])

    def points(self, ground: Any) -> list[Point]:
        return [
            (x, y) for x, y in cv2.perspectiveTransform(np.array([ground], float), self.matrix)[0].tolist()
        ]

    def row(self, flat: Row, start: Point) -> Row | None:
        """A level row that begins at `start` on the ground, as far as it is in the photo."""

        def on_ground(points: Any) -> Field:
            return (np.array(points) - flat.start) / flat.diameter_px + start

        left, right = self.points(on_ground([flat.start, flat.end]))
        whole = Row(left, right, self.core_px)
        places = np.linspace(0, 1, 1001)
        axis = np.linspace(left, right, len(places))
        inside = places[((axis >= 0) & (axis <= self.size_px)).all(axis=1)]
        if len(inside) * whole.length_px / 1000 < 1.5 * self.core_px:
            return None
        middle = on_ground(flat.point_at(inside.mean()))
        top, bottom = self.points(middle + np.array([[0, -0.5], [0, 0.5]]))
        first, last = float(inside[0]), float(inside[-1])
        diameter_px = float(np.hypot(*np.subtract(top, bottom)))
        row = Row(whole.point_at(first), whole.point_at(last), diameter_px, open_ends=(first > 0, last < 1))

        def position(at: float) -> float:
            return min(1.0, max(0.0, row.position_of(self.points(on_ground([flat.point_at(at)]))[0])))

        def moved(joint: Break) -> Break:
            shape = replace(joint.shape, gap_px=(joint.shape.gap_px or 0) * diameter_px / flat.diameter_px)
            return replace(
                joint, at=position(joint.at), trace=tuple(self.points(on_ground(joint.trace))), shape=shape
            )

        spans = (replace(span, start=position(span.start), end=position(span.end)) for span in flat.spans)
        return replace(
            row,
            spans=tuple(span for span in spans if span.end > span.start),
            breaks=tuple(joint for joint in map(moved, flat.breaks) if 0 < joint.at < 1),
        )
