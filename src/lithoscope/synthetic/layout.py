"""What lies where along a rendered row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.records.tray import Kind
from lithoscope.synthetic.paint import Field, chance, fractal, noise, pick, spread
from lithoscope.synthetic.style import CoreStyle

BLOCK = 0.6  # the length of a block that a style places, in diameters


@dataclass(frozen=True, eq=False)
class End:
    """A piece's end: for each line of the strip, the x of its edge on top and of its edge underneath."""

    joint: Joint
    top: Field
    under: Field
    axis_y: float

    @property
    def x(self) -> float:
        return float(self.top[len(self.top) // 2])

    def moved(self, by: float | Field) -> End:
        return replace(self, top=self.top + by, under=self.under + by)


@dataclass(frozen=True)
class Split:
    """A fracture along a piece that cuts a sliver off its upper (-1) or lower (1) `side`.

    With no width the sliver is missing.
    """

    x: Field
    y: Field
    side: int
    width_px: float


@dataclass(frozen=True, eq=False)
class Piece:
    left: End
    right: End
    splits: tuple[Split, ...] = ()

    def axis_y(self, x: Field) -> Field:
        return np.interp(x, (self.left.x, self.right.x), (self.left.axis_y, self.right.axis_y))


@dataclass(frozen=True)
class Zone:
    kind: Kind
    left: float
    right: float


@dataclass(frozen=True)
class Layout:
    """Fills a channel from left to right."""

    rng: Generator
    style: CoreStyle
    core_px: float
    height_px: int

    def fill(self, left: float, right: float) -> list[Piece | Zone]:
        if self.style.block_at is None:
            return self._fill(left, right)
        start = left + (right - left - BLOCK * self.core_px) * self.style.block_at
        block = Zone("block", start, start + BLOCK * self.core_px)
        return [*self._fill(left, block.left), block, *self._fill(block.right, right)]

    def _fill(self, left: float, right: float) -> list[Piece | Zone]:
        rng, style, core_px = self.rng, self.style, self.core_px
        if chance(rng, style.unfilled):
            right = left + (right - left) * rng.uniform(0.25, 0.95)
        x, right = left + core_px * spread(rng, 0.02, 0.3), right - core_px * spread(rng, 0.02, 0.3)
        items: list[Piece | Zone] = []
        start = None
        while right - x > 0.45 * core_px:
            if start is None and (
                zone := self._zone(x, right, surely=bool(items) and isinstance(items[-1], Piece))
            ):
                items.append(zone)
                x = zone.right
                continue
            if start is None:
                start = self._end(self._joint(square=chance(rng, 0.5)), self._axis_y())
                bedded = bool(items) and isinstance(items[-1], Zone) and items[-1].kind == "rubble"
                start = start.moved(x - (start.x if bedded else min(start.top.min(), start.under.min())))
            if (piece := self._piece(start, right)) is None:
                break
            count = rng.binomial(2, style.splits / 2)
            items.append(replace(piece, splits=tuple(self._split(piece) for _ in range(count))))
            x = float(max(piece.right.top.max(), piece.right.under.max()))
            interrupted = chance(rng, min(0.9, style.rubble + style.blocks + style.spaces))
            start = None if interrupted else self._facing(piece.right)
        return items

    def _zone(self, x: float, limit: float, surely: bool) -> Zone | None:
        rng, style = self.rng, self.style
        odds = np.array([style.rubble, style.blocks, style.spaces])
        if not odds.any() or not (surely or chance(rng, min(0.7, odds.sum()))):
            return None
        choices: tuple[tuple[Kind, float], ...] = (
            ("rubble", 0.45 + rng.exponential(style.rubble_length)),
            ("block", spread(rng, 0.28, 1.3) if chance(rng, 0.9) else rng.uniform(1.3, 3)),
            ("empty", spread(rng, 0.3, 2)),
        )
        kind, length = choices[rng.choice(3, p=odds / odds.sum())]
        return Zone(kind, x, min(limit, x + length * self.core_px))

    def _piece(self, start: End, limit: float) -> Piece | None:
        rng, core_px = self.rng, self.core_px
        length = core_px * (0.3 + rng.exponential(self.style.piece_length))
        for square in (False, True):
            end = self._end(self._joint(square), 0.5 * start.axis_y + 0.5 * self._axis_y())
            shortest = max(
                start.x + 0.3 * core_px - end.x, float((start.top - end.top).max()) + 0.03 * core_px
            )
            longest = limit - max(end.top.max(), end.under.max())
            x = max(shortest, start.x + length)
            if longest - x < 0.6 * core_px and not square and chance(rng, 0.6):
                continue
            if shortest <= longest:
                return Piece(start, end.moved(float(longest if longest - x < 0.6 * core_px else x)))
        return None

    def _split(self, piece: Piece) -> Split:
        """It leaves from one end, and runs out at the side or the other end without crossing the axis."""
        rng, radius, side = self.rng, self.core_px / 2, pick(self.rng, (-1, 1))
        x = np.linspace(piece.left.top.min() - 2, piece.right.top.max() + 2, 64)
        along = abs(x - pick(rng, (piece.left.x, piece.right.x))) / radius
        below = rng.uniform(0.05, 0.6) + along * spread(rng, 0.04, 1) * chance(rng, 0.85)
        below = 0.12 + abs(below + fractal(rng, (1, 64), 16, 1, 0.45)[0] * 0.09 - 0.12)
        width_px = self.core_px * spread(rng, 0.012, 0.08) * chance(rng, 0.6)
        return Split(x, piece.axis_y(x) + side * radius * below, side, width_px)

    def _facing(self, end: End) -> End:
        """The other side of a joint: the same plane, pulled apart, hinged and knocked sideways."""
        rng, style, core_px = self.rng, self.style, self.core_px
        steepness = np.hypot(1, end.joint.slopes[0])
        gap = min(0.45, max(0.013, style.gap * rng.lognormal(0, 0.85))) * core_px * steepness
        shift = np.clip(rng.normal(0, 0.6 * gap * style.looseness), -0.07 * core_px, 0.07 * core_px)
        axis_y = float(np.clip(end.axis_y + shift, *self._axis_range))
        joint = end.joint
        if gap > 0.1 * core_px and chance(
            rng, 0.6 * style.looseness
        ):  # turned, so that the ends do not match
            joint = replace(joint, apex_deg=(joint.apex_deg + rng.normal(0, 50) + 180) % 360 - 180)
            joint = self._joint(square=True) if chance(rng, 0.3) else joint
        facing = self._end(joint, axis_y)
        hinge = np.linspace(-1, 1, self.height_px) * rng.uniform(-0.9, 0.9) * style.looseness
        facing = facing.moved(gap * hinge)
        clearance = (facing.top - end.top)[self._inside]
        return facing.moved(float(max(gap - np.median(clearance), 0.4 * gap - np.quantile(clearance, 0.1))))

    def _joint(self, square: bool) -> Joint:
        rng, style = self.rng, self.style
        low, high = style.alpha_deg
        alpha = high - (high - low) * rng.random() ** 1.4
        alpha = max(alpha, rng.uniform(75, 90)) if square else alpha
        smoothest, roughest = style.jrc
        jrc = smoothest + (roughest - smoothest) * rng.random() * min(1, alpha / 50)
        joint = Joint.rough(rng, alpha, rng.uniform(-180, 180), jrc, style.core_mm)
        return joint.stepped(rng) if style.jrc[1] > 20 and chance(rng, 0.5) else joint

    def _end(self, joint: Joint, axis_y: float) -> End:
        radius = self.core_px / 2
        below = ((np.arange(self.height_px) + 0.5 - axis_y) / radius).clip(-1, 1)
        towards = np.sqrt(1 - below**2)
        if self.style.cut == "unwrapped":
            top = radius / np.pi * joint.trace(np.sin(np.pi * below), np.cos(np.pi * below))
            return End(joint, top, top, axis_y)
        top = radius * joint.trace(below, towards * self.style.is_round)
        depth = 2 if self.style.is_round else 0.4
        under = top - depth * radius * joint.slopes[1] * towards
        under += noise(self.rng, (self.height_px, 1), radius / 3)[:, 0] * radius * 0.003 * joint.jrc * towards
        return End(joint, top, under, axis_y)

    @property
    def _inside(self) -> slice:
        return slice(
            round(self.height_px / 2 - 0.42 * self.core_px), round(self.height_px / 2 + 0.42 * self.core_px)
        )

    @property
    def _axis_range(self) -> tuple[float, float]:
        play = min(0.09 * self.core_px, (self.height_px - self.core_px) / 2) * self.style.looseness
        return self.height_px / 2 - play, self.height_px / 2 + play

    def _axis_y(self) -> float:
        return self.rng.uniform(*self._axis_range)


# Joints: rough planes that cut the core.

STEP_MM = 0.5  # Tse and Cruden's sampling interval


@dataclass(frozen=True, eq=False)
class Joint:
    """A plane as in `JointShape`. `heights` are its roughness in radii, every `step` along its trace."""

    alpha_deg: float
    apex_deg: float
    jrc: float
    heights: Field
    step: float

    @classmethod
    def rough(cls, rng: Generator, alpha_deg: float, apex_deg: float, jrc: float, core_mm: float) -> Joint:
        """A self-affine profile, scaled to the Z2 of `jrc`. A `jrc` of 0 is a perfect plane."""
        count = 1024
        waves = np.fft.rfftfreq(count, STEP_MM)
        spectrum = (waves + 1 / core_mm) ** -rng.uniform(1.4, 1.9) * np.exp(-((waves / 0.6) ** 2))
        spectrum[waves < 1.5 / core_mm] = 0  # longer waves would tilt the plane
        heights = np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(waves))))
        step = STEP_MM / (core_mm / 2)
        wanted = 10 ** ((jrc - 32.2) / 32.47) if jrc else 0
        return cls(alpha_deg, apex_deg, jrc, heights * wanted / _z2(heights, step), step)

    def stepped(self, rng: Generator) -> Joint:
        """The same joint where it jumps from one plane to another, as in blocky rock."""
        places = (np.arange(len(self.heights)) - len(self.heights) / 2) * self.step
        corners = np.cumsum(rng.uniform(0.25, 1.1, 16))
        heights = self.heights / 2 + np.interp(places, corners - corners.mean(), rng.normal(0, 0.17, 16))
        return replace(self, heights=heights, jrc=float(32.2 + 32.47 * np.log10(_z2(heights, self.step))))

    @cached_property
    def slopes(self) -> tuple[float, float]:
        """How far the plane moves along the axis per radius downwards, and per radius towards the camera."""
        slope, apex = 1 / np.tan(np.radians(self.alpha_deg)), np.radians(self.apex_deg)
        return float(slope * np.sin(apex)), float(slope * np.cos(apex))

    def trace(self, below: Field, towards: Field) -> Field:
        """Where it meets a line of points on the core's surface: radii along the axis from its centre."""
        plane = self.slopes[0] * below + self.slopes[1] * towards
        steps = np.sqrt(sum(np.diff(part, prepend=part[0]) ** 2 for part in (plane, below, towards)))
        along = np.cumsum(steps)
        place = (along - along[len(along) // 2]) / self.step + len(self.heights) / 2
        heights = np.interp(place, np.arange(len(self.heights)), self.heights)
        return plane + heights / np.sin(np.radians(self.alpha_deg))


def _z2(heights: Field, step: float) -> float:
    """The root mean square slope of the stretch that faces the camera."""
    middle, seen = len(heights) // 2, int(1.2 / step)
    return float(np.diff(heights[middle - seen : middle + seen]).std() / step)
