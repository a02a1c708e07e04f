"""A hole cut into sheets of one scale. Long stretches with no core are shortened, and marked as that."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lithoscope.reports.core.holes import HAIR_M, Hole, Item, Reach, within

SKIP_PT = 18
CLOSEST_TICKS_PT = 12
TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


@dataclass
class Sheet:
    """`depths_m` are the tops and bases of its stretches in turn, and `ys` are their places, from 0."""

    step_m: float
    depths_m: list[float] = field(default_factory=list)
    ys: list[float] = field(default_factory=list)

    @property
    def height(self) -> float:
        return self.ys[-1]

    def y(self, depth_m: float) -> float:
        """Depths beyond the sheet are put on its edge."""
        below = min(max(bisect_left(self.depths_m, depth_m), 1), len(self.ys) - 1)
        top_m, base_m = self.depths_m[below - 1], self.depths_m[below]
        share = min(max((depth_m - top_m) / (base_m - top_m), 0), 1)
        return self.ys[below - 1] + share * (self.ys[below] - self.ys[below - 1])

    def ticks_m(self) -> Iterator[float]:
        for top_m, base_m in zip(self.depths_m[::2], self.depths_m[1::2], strict=True):
            for step in range(round(top_m / self.step_m), round(base_m / self.step_m) + 1):
                yield step * self.step_m

    def skips(self) -> list[Reach]:
        return list(map(Reach, self.depths_m[1::2], self.depths_m[2::2]))

    def on_it(self, placed: Sequence[tuple[Reach, Item]]) -> Sequence[tuple[Reach, Item]]:
        return within(placed, Reach(self.depths_m[0], self.depths_m[-1]))


def sheets_of(hole: Hole, pt_per_m: float, height_pt: float) -> list[Sheet]:
    steps_m = [step * hole.unit.metres for step in TICK_STEPS]
    step_m = next((step for step in steps_m if step * pt_per_m >= CLOSEST_TICKS_PT), steps_m[-1])
    step_pt = step_m * pt_per_m
    sheets = [Sheet(step_m)]
    for top, base in _stretches(hole, step_m, shortest_skip=math.ceil(3 * SKIP_PT / step_pt)):
        while top < base:
            sheet = sheets[-1]
            y = sheet.height + SKIP_PT if sheet.ys else 0
            if (steps := min(base - top, int((height_pt - y) / step_pt + HAIR_M))) < 1:
                sheets.append(Sheet(step_m))
                continue
            sheet.depths_m += [top * step_m, (top + steps) * step_m]
            sheet.ys += [y, y + steps * step_pt]
            top += steps
    return sheets


def _stretches(hole: Hole, step_m: float, shortest_skip: int) -> list[list[int]]:
    """What is drawn to scale, in whole steps: all the rock, and both ends of every interval."""
    reaches = [reach for reach, _ in hole.pieces]
    for (top_m, base_m), _ in hole.intervals:
        reaches += [Reach(top_m, top_m + 3 * HAIR_M), Reach(base_m - 3 * HAIR_M, base_m)]
    stretches: list[list[int]] = []
    for top_m, base_m in sorted(reaches):
        top, base = math.floor((top_m + HAIR_M) / step_m), math.ceil((base_m - HAIR_M) / step_m)
        if stretches and top - stretches[-1][1] <= shortest_skip:
            stretches[-1][1] = max(stretches[-1][1], base)
        else:
            stretches.append([top, base])
    return stretches
