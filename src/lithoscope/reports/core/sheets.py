"""A depth log's sheets, of one scale and at round depths, and the tracks that are ruled on them."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import NamedTuple

from lithoscope.reports.core.drawing import INK, MUTED, RULE, WASH, Drawing, Font, Paint
from lithoscope.reports.core.holes import HAIR_M, Hole, Reach, within

PT_PER_M = 72 / 0.0254
CLOSEST_TICKS_PT = 25
TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)
MOST_SHEETS_WITHOUT_CORE = 2


@dataclass(frozen=True)
class Sheet:
    """At a scale of 1 to `scale`, with a depth written at every `step_m`.

    `span` runs on to where the next sheet starts, so each depth below the first sheet's top is in one span.
    """

    reach: Reach
    scale: int
    step_m: float
    span: Reach

    @property
    def height(self) -> float:
        return self.y(self.reach.base_m)

    def y(self, depth_m: float) -> float:
        """Depths beyond the sheet are put on its edge."""
        top_m, base_m = self.reach
        return (min(max(depth_m, top_m), base_m) - top_m) * PT_PER_M / self.scale

    def ticks_m(self, parts: int = 1) -> list[float]:
        step_m = self.step_m / parts
        first, last = (round(depth_m / step_m) for depth_m in self.reach)
        return [step * step_m for step in range(first, last + 1)]

    def on_it[Item](self, placed: Sequence[tuple[Reach, Item]]) -> Sequence[tuple[Reach, Item]]:
        return within(placed, self.reach)


def sheets_of(hole: Hole, scale: int, height_pt: float) -> list[Sheet]:
    """Each is a multiple of five steps long."""
    steps_m = (step * hole.unit.metres for step in TICK_STEPS)
    step_m = next(step_m for step_m in steps_m if step_m * PT_PER_M / scale >= CLOSEST_TICKS_PT)
    length_m = 5 * step_m * math.floor(height_pt * scale / PT_PER_M / (5 * step_m))
    numbers = _sheet_numbers(hole, length_m)
    return [
        Sheet(Reach(n * length_m, (n + 1) * length_m), scale, step_m, Reach(n * length_m, after * length_m))
        for n, after in zip(numbers, [*numbers[1:], math.inf], strict=False)
    ]


def _sheet_numbers(hole: Hole, length_m: float) -> list[int]:
    """The sheets that have core, and the short stretches above, between or below them that have strata."""
    cored, described = (
        {number for reach, _ in placed for number in _steps_in(reach, length_m)}
        for placed in (hole.intervals, hole.strata)
    )
    in_order = sorted(cored)
    stretches = (list(own) for _, own in groupby(sorted(described - cored), lambda n: bisect(in_order, n)))
    return sorted(cored.union(*(own for own in stretches if len(own) <= MOST_SHEETS_WITHOUT_CORE)))


def trimmed(sheet: Sheet, hole: Hole) -> Sheet:
    """Without the blank paper above and below what is on it."""
    tops_m, bases_m = zip(
        *(reach for placed in (hole.intervals, hole.strata) for reach, _ in sheet.on_it(placed)), strict=True
    )
    used = Reach(max(min(tops_m), sheet.reach.top_m), min(max(bases_m), sheet.reach.base_m))
    steps = _steps_in(used, sheet.step_m)
    return replace(sheet, reach=Reach(steps.start * sheet.step_m, steps.stop * sheet.step_m))


def _steps_in(reach: Reach, step_m: float) -> range:
    return range(
        math.floor((reach.top_m + 2 * HAIR_M) / step_m), math.ceil((reach.base_m - 2 * HAIR_M) / step_m)
    )


# The tracks of a depth log: which a hole has, how wide they are, and their ruled and headed frame.

HEAD_PT, FOOT_PT = 27, 20

# A track's name, its width, its two lines of heading, and the top of its scale. The last takes what is left.
TRACKS = {
    "depth": (30, "Depth", "{unit}", None),
    "level": (32, "Level", "{unit}", None),
    "box": (18, "{box}", "", None),
    "interval": (56, "{interval}", "{unit}", None),
    "tcr": (24, "TCR", "%", None),
    "scr": (20, "SCR", "%", None),
    "rqd": (24, "RQD", "%", None),
    "frequency": (21, "FI", "per {unit}", None),
    "bars": (50, "TCR SCR RQD", "", 100),
    "core": (22, "Core", "{small}", None),
    "alpha": (32, "Alpha, °", "", 90),
    "ucs": (20, "Str.", "ISRM", None),
    "weathering": (21, "Weath.", "ISRM", None),
    "legend": (27, "Legend", "", None),
    "boundary": (38, "Depth", "{level}", None),
    "text": (0, "{text}", "", None),
}

FRAME, LINE = Paint(stroke=INK, width=0.6, layer=5), Paint(stroke=MUTED, width=0.35, layer=4)
GRID = Paint(stroke=RULE, width=0.35, layer=-1)
VALUE = Font(6.5, anchor="middle")
HEADING, SMALL = VALUE._replace(size=6.2, bold=True), Font(5.5, MUTED, "middle")


class Track(NamedTuple):
    left: float
    right: float
    top_value: float | None

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * min(value / (self.top_value or 1), 1)


def lay_out(hole: Hole, width_pt: float) -> dict[str, Track]:
    """Without strata there is room to spare, and the graphs take some."""
    lacking = {"level": not hole.levels, "legend": not hole.strata, "boundary": not hole.strata}
    lacking |= {name: name not in hole.inputs for name in ("ucs", "weathering")}
    wider = {} if hole.strata else {"bars": 90, "alpha": 54, "core": 28}
    widths = {name: wider.get(name, track[0]) for name, track in TRACKS.items() if not lacking.get(name)}
    edges = [*list(accumulate(widths.values(), initial=0))[:-1], width_pt]
    return {name: Track(edges[i], edges[i + 1], TRACKS[name][3]) for i, name in enumerate(widths)}


class RuledSheet(Drawing):
    """The empty tracks under their headings, with the depths and levels.

    They end at `base`. The foot below it has room to letter what lies at or beyond the sheet's last depth.
    """

    def __init__(self, hole: Hole, sheet: Sheet, width_pt: float) -> None:
        super().__init__(width_pt, HEAD_PT + sheet.height + FOOT_PT)
        self.base = HEAD_PT + sheet.height
        self.hole, self.sheet, self.unit, self.tracks = hole, sheet, hole.unit, lay_out(hole, width_pt)
        self._headings()
        self._rules()
        self._depths()

    def y(self, depth_m: float) -> float:
        return HEAD_PT + self.sheet.y(depth_m)

    def across(self, paint: Paint, first: str, last: str, y: float) -> None:
        self.add(paint, (self.tracks[first].left, y), (self.tracks[last].right, y))

    def _headings(self) -> None:
        words = {
            "unit": self.unit.name,
            "small": self.unit.small_name,
            "box": "Box" if self.hole.boxes_numbered else "Plate",
            "interval": "Core run" if "run" in self.hole.bases else "Interval",
            "level": "(level)" if self.hole.levels else self.unit.name,
            "text": "Description of strata" if self.hole.strata else "Remarks",
        }
        self.box(Paint(WASH, layer=-2), 0, 0, self.width, HEAD_PT)
        for name, track in self.tracks.items():
            self.text(HEADING, track.middle, 9, TRACKS[name][1].format(**words))
            self.text(SMALL, track.middle, 19, TRACKS[name][2].format(**words))
            if track.top_value:
                self.text(SMALL._replace(anchor="start"), track.left + 2, 21, "0")
                self.text(SMALL._replace(anchor="end"), track.right - 2, 21, str(track.top_value))

    def _rules(self) -> None:
        for name, track in self.tracks.items():
            self.add(LINE, (track.left, 0), (track.left, self.base))
            for value in {"bars": (25, 50, 75), "alpha": (30, 60)}.get(name, ()):
                self.add(GRID, (track.x(value), HEAD_PT), (track.x(value), self.base))
        self.outline(FRAME, 0, 0, self.width, self.base)
        self.across(FRAME, "depth", "text", HEAD_PT)

    def _depths(self) -> None:
        right, step = self.tracks["depth"].right, round(self.sheet.step_m / self.unit.metres, 3)
        for depth_m in self.sheet.ticks_m(4 if step in (0.2, 2, 20) else 5):
            self.add(LINE, (right - 2, self.y(depth_m)), (right, self.y(depth_m)))
        for depth_m in self.sheet.ticks_m():
            self.add(FRAME, (right - 4, self.y(depth_m)), (right, self.y(depth_m)))
            y = min(max(self.y(depth_m), HEAD_PT + 5), self.base - 5)
            self.text(
                VALUE._replace(anchor="end"), right - 6, y, self.unit.show(depth_m, decimals=int(step < 1))
            )
            if self.hole.levels:
                self.text(Font(6, MUTED, "middle"), self.tracks["level"].middle, y, self.hole.level(depth_m))
