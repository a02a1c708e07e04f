"""What an image's traces add up to: their length, intensity, spacing and directions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithoscope.joints.polylines import Trace

PETALS = 18


@dataclass(frozen=True)
class Jointing:
    """`lengths_px` and `angles_deg` have a value for each trace, and `area_px` is where they were sought.

    `spacing_px` is the mean distance between traces along the scanlines that cross the most of them.
    Without `mm_per_px`, nothing is given in millimetres.
    """

    lengths_px: tuple[float, ...]
    angles_deg: tuple[float, ...]
    area_px: float
    spacing_px: float | None
    mm_per_px: float | None

    @classmethod
    def of(cls, traces: Sequence[Trace], area_px: float, mm_per_px: float | None) -> "Jointing":
        spacing_px = area_px / _most_crossed_px(traces) if len(traces) > 1 else None
        lengths_px, angles_deg = (
            tuple(each.length_px for each in traces),
            tuple(t.angle_deg for t in traces),
        )
        return cls(lengths_px, angles_deg, area_px, spacing_px, mm_per_px)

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


def _most_crossed_px(traces: Sequence[Trace]) -> float:
    """How many parallel scanlines, a pixel apart, meet each trace: their sum, the way that gives most."""
    turns = np.radians(np.arange(180))
    ways = np.stack([np.cos(turns), np.sin(turns)])
    return float(
        sum((np.ptp(np.array(trace.points) @ ways, axis=0) for trace in traces), np.zeros(180)).max()
    )
