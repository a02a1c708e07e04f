"""What an image's traces add up to: their length, intensity, directions, and sets with their spacing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lithoscope.images import encode, read_image, shrunk
from lithoscope.joints.polylines import Trace

Scanline = tuple[tuple[float, float], tuple[float, float]]

PETALS = 18
SET_REACH_DEG, SCANLINES = 25, 200


class TraceSet(NamedTuple):
    """Traces of about one direction. `spacing_px` is the mean gap between neighbours, square to them."""

    traces: int
    angle_deg: float
    spacing_px: float | None


@dataclass(frozen=True)
class Jointing:
    """`lengths_px`, `angles_deg` and `set_numbers` have a value for each trace.

    `area_px` is where they were sought. Without `mm_per_px`, nothing is given in millimetres.
    """

    lengths_px: tuple[float, ...]
    angles_deg: tuple[float, ...]
    set_numbers: tuple[int, ...]
    sets: tuple[TraceSet, ...]
    area_px: float
    mm_per_px: float | None

    @classmethod
    def of(
        cls, traces: Sequence[Trace], area_px: float, mm_per_px: float | None, cores: Sequence[Scanline] = ()
    ) -> Jointing:
        """`cores` are the axes of the stretches of solid core, if that is where the traces lie."""
        lengths_px, angles_deg = [each.length_px for each in traces], [each.angle_deg for each in traces]
        numbers = _set_numbers(np.array(angles_deg), np.array(lengths_px)).tolist()
        sets = (
            _set_of([each for each, own in zip(traces, numbers, strict=True) if own == number], cores)
            for number in sorted(set(numbers))
        )
        return cls(tuple(lengths_px), tuple(angles_deg), tuple(numbers), tuple(sets), area_px, mm_per_px)

    @property
    def spacing_px(self) -> float | None:
        """That of the first set that has one."""
        return next((each.spacing_px for each in self.sets if each.spacing_px is not None), None)

    def mm(self, length_px: float | None) -> float | None:
        return round(length_px * self.mm_per_px, 1) if self.mm_per_px and length_px is not None else None

    @property
    def length_mm(self) -> float | None:
        return self.mm(sum(self.lengths_px))

    @property
    def spacing_mm(self) -> float | None:
        return self.mm(self.spacing_px)

    @property
    def p21_per_m(self) -> float | None:
        """Metres of trace in a square metre."""
        if not (self.mm_per_px and self.area_px):
            return None
        return round(1000 * sum(self.lengths_px) / (self.area_px * self.mm_per_px), 3)

    @property
    def rose_px(self) -> np.ndarray:
        """The length of trace in each of `PETALS` equal ranges of angle, the first centred on 0."""
        petals = np.rint(np.array(self.angles_deg) * PETALS / 180).astype(int) % PETALS
        return np.bincount(petals, self.lengths_px, PETALS)


def _set_numbers(angles_deg: np.ndarray, lengths_px: np.ndarray) -> np.ndarray:
    """From 1. Each set takes the traces near the direction that has most length among those left."""
    apart_deg = np.abs((angles_deg - np.arange(180)[:, None] + 90) % 180 - 90)
    nearness, numbers = (1 - apart_deg / SET_REACH_DEG).clip(0), np.zeros(len(angles_deg), int)
    while (left := numbers == 0).any():
        peak = (nearness @ (lengths_px * left)).argmax()
        numbers[left & (apart_deg[peak] < SET_REACH_DEG)] = numbers.max() + 1
    return numbers


def _set_of(traces: Sequence[Trace], cores: Sequence[Scanline]) -> TraceSet:
    """On a face the scanlines are square to the set. In core they are its axis, and gaps are made square."""
    mean = np.angle(sum(each.length_px * np.exp(2j * np.radians(each.angle_deg)) for each in traces)) / 2
    along = np.array([np.cos(mean), -np.sin(mean)])
    normal, points = np.array([-along[1], along[0]]), np.concatenate([each.points for each in traces])
    places = np.linspace((points @ along).min(), (points @ along).max(), SCANLINES + 2)[1:-1]
    ends = np.outer([(points @ normal).min() - 1, (points @ normal).max() + 1], normal)
    scanlines = np.array(cores) if cores else places[:, None, None] * along + ends
    gaps_px = np.diff(np.sort([_crossings(each, scanlines) for each in traces] @ normal, axis=0), axis=0)
    gaps_px = gaps_px[np.isfinite(gaps_px)]
    return TraceSet(
        len(traces), round(np.degrees(mean), 1) % 180, float(gaps_px.mean()) if gaps_px.size else None
    )


def _crossings(trace: Trace, scanlines: np.ndarray) -> np.ndarray:
    """The point at which the trace first meets each scanline, or NaN."""
    points, starts, ways = np.array(trace.points, float), scanlines[:, 0], scanlines[:, 1] - scanlines[:, 0]
    offsets = points - starts[:, None]
    sides = offsets[..., 0] * ways[:, 1:] - offsets[..., 1] * ways[:, :1]
    crosses = (sides[:, :-1] > 0) != (sides[:, 1:] > 0)
    lines, first = np.arange(len(starts)), crosses.argmax(axis=1)
    before, after = sides[lines, first], sides[lines, first + 1]
    share = np.divide(before, before - after, out=np.full(len(lines), np.nan), where=crosses.any(axis=1))
    met = points[first] + share[:, None] * (points[first + 1] - points[first])
    reach = ((met - starts) * ways).sum(axis=1) / (ways**2).sum(axis=1)
    return np.where(((reach >= 0) & (reach <= 1))[:, None], met, np.nan)


# What `segment` found in one image.

THUMBNAIL_PX = 640


@dataclass(frozen=True)
class SegmentedImage:
    """`joint_share` is the mask's part of the image, in per cent; `trace_px` counts the skeleton's pixels."""

    file: str
    mask: Path
    skeleton: Path
    overlay: Path
    geojson: Path
    size_px: tuple[int, int]
    joint_share: float
    trace_px: int
    read_as_core: bool
    jointing: Jointing

    def thumbnail(self, long_edge_px: int = THUMBNAIL_PX) -> bytes:
        return encode(shrunk(read_image(self.overlay, long_edge_px / max(self.size_px)), long_edge_px))

    def _repr_jpeg_(self) -> bytes:
        return self.thumbnail()
