"""What one photo shows, before any scale or depth: rows, and the pieces and breaks along them.

Points are pixels of the full-size photo as a viewer shows it, from its top left corner. Positions along
a row run from 0 at its `start` to 1 at its `end`, evenly on the ground, whatever perspective does to them.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Kind = Literal["solid", "rubble", "block", "empty"]
Origin = Literal["natural", "mechanical"]
MarkerKind = Literal["run", "sample", "spacer", "mark"]

KINDS: tuple[Kind, ...] = ("solid", "rubble", "block", "empty")
ROCK: tuple[Kind, ...] = ("solid", "rubble")
LARGEST_TAPER = 1.6


@dataclass(frozen=True)
class Description:
    """What a geologist says of a joint, in their own words."""

    type: str = ""
    roughness: str = ""
    infill: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Span:
    """One piece of core, or one zone of another kind.

    Only a user sets `sound`, and `origin` and `description`, which are of the contact at a solid piece's top.
    """

    start: float
    end: float
    kind: Kind
    confidence: float = 1.0
    sound: bool = True
    origin: Origin | None = None
    description: Description | None = None

    def topped_as(self, other: Span | None) -> Span:
        """With what a user said of the contact at another span's top."""
        said = other or Span(0, 0, "empty")
        return replace(self, origin=said.origin, description=said.description)


@dataclass(frozen=True)
class JointShape:
    """What a joint's trace tells of it. None is not measured.

    `apex_deg` is where the ellipse reaches furthest towards the row's end: the angle round the core from
    the line that faces the camera, clockwise when looking from the row's start to its end.
    `roughness_px` is the sub-pixel edge less that ellipse, one value for each photo pixel across the core.
    `mismatch_px` is how much the gap varies, and `stain` how much rustier its walls are, in Lab units.
    `pixel_px` is the size of the pixels that the gap was measured in, since a large photo is read smaller.
    """

    alpha_deg: float | None = None
    alpha_sd_deg: float | None = None
    apex_deg: float | None = None
    gap_px: float | None = None
    roughness_px: tuple[float, ...] = ()
    mismatch_px: float | None = None
    stain: float | None = None
    pixel_px: float = 1.0


@dataclass(frozen=True)
class Break:
    """Where one solid piece ends and the next begins."""

    at: float
    confidence: float = 1.0
    trace: tuple[Point, ...] = ()
    shape: JointShape = JointShape()


@dataclass(frozen=True)
class Marker:
    """A run block or tag, a sample ticket, a spacer, or a depth written on the core or the tray.

    It is a point on its row, `across` diameters to the side. One that stands in the channel has a `block`
    span under it. `box_px` is its left, top, right and bottom in the photo. Only a user sets `depth_m`.
    `tint` is its colour without the lightness, as CIELAB's a and b.
    """

    at: float
    kind: MarkerKind = "run"
    confidence: float = 1.0
    across: float = 0.0
    box_px: tuple[float, float, float, float] | None = None
    text: str = ""
    depth_m: float | None = None
    tint: tuple[int, int] | None = None


@dataclass(frozen=True)
class Cross:
    """An X that a logger drew beside a break that drilling or handling made."""

    at: float
    confidence: float = 1.0


@dataclass(frozen=True)
class Axis:
    """A straight line in a photo."""

    start: Point
    end: Point

    @property
    def length_px(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def direction(self) -> NDArray[np.float64]:
        return np.subtract(self.end, self.start) / self.length_px

    @property
    def sideways(self) -> NDArray[np.float64]:
        """Square to `direction`: downwards, for a line that runs to the right."""
        return self.direction[::-1] * (-1, 1)


@dataclass(frozen=True)
class Row(Axis):
    """A channel of a tray, between its inner ends on the core's axis.

    `spans` are in order and do not overlap; a narrow gap between two may be uncovered. Two solid spans in
    succession have exactly one of `breaks` between them. `doubts` are possible breaks inside solid spans
    that were not counted, and `rivals` are parts of spans that may be of another kind, with its chance.
    `open_ends` says, for start and end, that the photo's edge cuts the row there.
    `taper` is how many times as large things look at its end as at its start, and `diameter_px` is the mean.
    """

    diameter_px: float
    spans: tuple[Span, ...] = ()
    breaks: tuple[Break, ...] = ()
    doubts: tuple[Break, ...] = ()
    open_ends: tuple[bool, bool] = (False, False)
    markers: tuple[Marker, ...] = ()
    crosses: tuple[Cross, ...] = ()
    taper: float = 1.0
    rivals: tuple[Span, ...] = ()

    def distance_px(self, point: Point) -> float:
        """How far a point lies from the core's axis."""
        return math.dist(point, self.point_at(self.position_of(point)))

    def point_at(self, position: float) -> Point:
        (x0, y0), (x1, y1) = self.start, self.end
        share = position / (1 + (self.taper - 1) * (1 - position))
        return x0 + share * (x1 - x0), y0 + share * (y1 - y0)

    def position_of(self, point: Point) -> float:
        (x0, y0), (x1, y1) = self.start, self.end
        share = ((point[0] - x0) * (x1 - x0) + (point[1] - y0) * (y1 - y0)) / self.length_px**2
        return self.taper * share / (1 + (self.taper - 1) * share)

    def diameter_at(self, position: float) -> float:
        return 2 * self.diameter_px / (1 + self.taper) * self.taper / (1 + (self.taper - 1) * (1 - position))

    def between(self, first: float, last: float) -> Row:
        """The bare axis from one position to another, which may lie beyond the ends."""
        near, far = self.diameter_at(first), self.diameter_at(last)
        return Row(self.point_at(first), self.point_at(last), (near + far) / 2, taper=far / near)


@dataclass(frozen=True)
class Tray:
    """A photo's width and height, and its rows that hold rock, in reading order."""

    size_px: tuple[int, int]
    rows: tuple[Row, ...]
