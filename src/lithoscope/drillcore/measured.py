"""One photo with its scale and the user's corrections: all that can be known of it alone."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

from lithoscope.drillcore.corrections.correction import Correction
from lithoscope.drillcore.corrections.order import in_reading_order
from lithoscope.drillcore.depth.segments import Segment, segments_of, total_m
from lithoscope.drillcore.measuring.scale import is_of_size, is_unwrapped, row_scales
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import Tray


@dataclass(frozen=True)
class Shot:
    """A photo of a job. `picture` is the same for copies, even those that were saved again."""

    name: str
    digest: str
    place: Place
    picture: str
    path_bytes: bytes = b""

    @cached_property
    def path(self) -> Path:
        return Path(os.fsdecode(self.path_bytes))


@dataclass(frozen=True, eq=False)
class Measured:
    """`width_mm` is the core's diameter at the photo's scale; `diameter_mm`, the one to report."""

    shot: Shot
    place: Place
    tray: Tray
    scales: tuple[float, ...]
    segments: tuple[Segment, ...]
    solid_m: float
    rock_m: float
    channels_m: float
    width_mm: float
    diameter_mm: float | None
    correction: Correction | None

    @property
    def name(self) -> str:
        return self.shot.name

    @property
    def has_depths(self) -> bool:
        return self.place.from_m is not None

    @property
    def from_m(self) -> float:
        assert self.place.from_m is not None
        return self.place.from_m

    @property
    def to_m(self) -> float:
        assert self.place.to_m is not None
        return self.place.to_m

    @property
    def length_m(self) -> float:
        return self.to_m - self.from_m

    @property
    def fill(self) -> float:
        """Its rock as it lies in the tray, over its drilled length."""
        return self.rock_m / self.length_m

    @property
    def reviewed_by(self) -> str | None:
        return self.correction.accepted_by if self.correction else None


def corrected_tray(read: Tray, correction: Correction | None, options: LogOptions) -> Tray:
    """The user's tray, or else the model's in the job's reading order."""
    if correction and correction.tray:
        return correction.tray
    return in_reading_order(read, options.start, options.snake)


def measure(shot: Shot, read: Tray, correction: Correction | None, options: LogOptions) -> Measured | None:
    """None for a photo without core."""
    tray, place = corrected_tray(read, correction, options), shot.place
    if not tray.rows:
        return None
    if correction and (depths := correction.depths):
        place = Place(
            depths.hole.strip(), depths.from_m, depths.to_m, place.box, place.state, unit_named=True
        )
    scales = row_scales(tray, options)
    unwrapped = is_unwrapped(tray, scales, options)
    losses, accepted = (correction.losses, correction.accepted) if correction else ((), False)
    segments = tuple(segments_of(shot.name, tray, scales, losses, accepted, unwrapped))
    rows = list(zip(tray.rows, scales, strict=True))
    width_mm = median(row.diameter_px * scale for row, scale in rows) / (math.pi if unwrapped else 1)
    return Measured(
        shot,
        place,
        tray,
        scales,
        segments,
        solid_m=total_m(segments, "solid"),
        rock_m=total_m(segments, "solid", "rubble"),
        channels_m=sum(row.length_px * scale for row, scale in rows) / 1000,
        width_mm=width_mm,
        diameter_mm=options.diameter_mm if is_of_size(width_mm, options) else None if unwrapped else width_mm,
        correction=correction,
    )
