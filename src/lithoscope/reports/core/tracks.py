"""One sheet of a hole's depth log, for the report and the PDF alike."""

from itertools import accumulate
from typing import NamedTuple

from lithoscope.drillcore.records.log import Interval
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, RULE, WASH, Drawing, Font, Paint
from lithoscope.reports.core.holes import Hole, Reach
from lithoscope.reports.core.palette import MATERIALS, RQD_CLASSES, label_of, material_of
from lithoscope.reports.core.sheets import Sheet
from lithoscope.reports.page import number

HEAD_PT, FOOT_PT = 32, 6
MOST_FRACTURES_PER_M = 20

# A track's name, its share of the width, its two lines of heading, and the top of its scale.
TRACKS = {
    "depth": (35, "Depth", "{unit}", None),
    "photo": (32, "Photo", "widened", None),
    "core": (30, "Pieces", "mm", None),
    "alpha": (52, "Alpha, °", "", 90),
    "interval": (68, "Interval", "{unit}", None),
    "recovery": (54, "Recovery, %", "", 100),
    "tcr": (22, "TCR", "%", None),
    "scr": (22, "SCR", "%", None),
    "quality": (65, "RQD, %", "", 100),
    "rqd": (52, "RQD", "low–high", None),
    "fracturing": (50, "Fractures/m", "", MOST_FRACTURES_PER_M),
    "frequency": (24, "", "per m", None),
    "spacing": (34, "Spacing", "mm", None),
    "reviewed": (40, "Reviewed", "", None),
}

GRID, FRAME = Paint(stroke=RULE, width=0.4, layer=2), Paint(stroke=MUTED, layer=5)
RECOVERED, SOLID, FREQUENCY = Paint("#d3e3ea"), Paint("#93b9ca", layer=1), Paint("#c3cad0")
RANGE, KNOWN = Paint(stroke=INK, width=0.8, layer=3), Paint("#ffffff", INK, 0.8, layer=4)
JOINT, PIECE_END = Paint(ACCENT, layer=3), Paint(stroke="#ffffff", width=0.6, layer=1)
SKIP = Paint(WASH, MUTED, dash=2, layer=6)
VALUE = Font(7, anchor="middle")
HEADING, SMALL = VALUE._replace(size=6.5, bold=True), Font(6, MUTED, "middle")


class Track(NamedTuple):
    left: float
    right: float
    top_value: float | None

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def x(self, value: float) -> float:
        return self.left + (self.right - self.left) * min(value / (self.top_value or 1), 1)


def lay_out(width_pt: float, photo: bool) -> dict[str, Track]:
    shares = {name: track[0] for name, track in TRACKS.items() if photo or name != "photo"}
    edges = [0.5 + (width_pt - 1) * x / sum(shares.values()) for x in accumulate(shares.values(), initial=0)]
    return {name: Track(edges[i], edges[i + 1], TRACKS[name][3]) for i, name in enumerate(shares)}


class SheetDrawing(Drawing):
    """The tracks under their headings. The photo's track is left empty for the caller to fill."""

    def __init__(self, hole: Hole, sheet: Sheet, width_pt: float, photo: bool = False) -> None:
        super().__init__(width_pt, HEAD_PT + sheet.height + FOOT_PT)
        self.sheet, self.unit, self.tracks = sheet, hole.unit, lay_out(width_pt, photo)
        self._frame()
        self._depths()
        self._core(hole)
        for reach, interval in sheet.on_it(hole.intervals):
            self._bars(reach, interval)
            self._values(reach, interval)
        for reach, known in sheet.on_it(hole.known):
            if known.rqd is not None:
                self.diamond(KNOWN, self.tracks["quality"].x(known.rqd), self._line_y(reach), 3)
        for reach, fracture in sheet.on_it(hole.fractures):
            if fracture.origin == "natural" and fracture.alpha_deg is not None:
                self.diamond(JOINT, self.tracks["alpha"].x(fracture.alpha_deg), self._y(reach.top_m), 1.6)

    def _y(self, depth_m: float) -> float:
        return HEAD_PT + self.sheet.y(depth_m)

    def _line_y(self, reach: Reach) -> float:
        """Where an interval's numbers stand: near its top, however long it is."""
        top, base = map(self._y, reach)
        return min((top + base) / 2, top + 11)

    def _frame(self) -> None:
        bottom = HEAD_PT + self.sheet.height
        self.box(Paint(WASH), 0.5, 0.5, self.width - 0.5, HEAD_PT)
        for name, track in self.tracks.items():
            self.text(HEADING, track.middle, 10, TRACKS[name][1])
            self.text(SMALL, track.middle, 21, TRACKS[name][2].format(unit=self.unit.name))
            self.add(GRID, (track.left, 0.5), (track.left, bottom))
            if track.top_value:
                self.text(SMALL._replace(anchor="start"), track.left + 2, HEAD_PT - 6, "0")
                self.text(SMALL._replace(anchor="end"), track.right - 2, HEAD_PT - 6, str(track.top_value))
                parts = 3 if name == "alpha" else 4
                for x in (track.x(track.top_value * part / parts) for part in range(1, parts)):
                    self.add(GRID._replace(dash=1.5), (x, HEAD_PT), (x, bottom))
        for y in (0.5, HEAD_PT, bottom):
            self.add(FRAME, (0.5, y), (self.width - 0.5, y))
        for x in (0.5, self.tracks["interval"].left, self.width - 0.5):
            self.add(FRAME, (x, 0.5), (x, bottom))

    def _depths(self) -> None:
        right, decimals = self.tracks["depth"].right, int(self.sheet.step_m < self.unit.metres)
        skips = self.sheet.skips()
        for depth_m in self.sheet.ticks_m():
            y = self._y(depth_m)
            self.add(FRAME, (right - 3, y), (right, y))
            inside = min(max(y, HEAD_PT + 4), HEAD_PT + self.sheet.height - 4)
            self.text(Font(7, anchor="end"), right - 5, inside, self.unit.show(depth_m, decimals=decimals))
        for skip in skips:
            top, base = map(self._y, skip)
            self.box(SKIP, right, top + 2, self.width - 0.5, base - 2)
            words = f"{self.unit.show(*skip, decimals=decimals)} {self.unit.name}: no core shown"
            self.text(SMALL, self.width / 2, (top + base) / 2, f"{words}, not to scale")

    def _core(self, hole: Hole) -> None:
        track = self.tracks["core"]
        zones = [(reach, "loss", code) for reach, code in self.sheet.on_it(hole.zones) if code == "NR"]
        for reach, piece in self.sheet.on_it(hole.pieces):
            zones.append((reach, material_of(piece), label_of(piece)))
        paints = {name: Paint(colour) for name, (colour, _) in MATERIALS.items()}
        for reach, material, words in zones:
            top, base = map(self._y, reach)
            self.box(paints[material], track.left, top, track.right, base)
            if base - top > 2:
                self.add(PIECE_END, (track.left, top), (track.right, top))
            if base - top > 8:
                self.text(Font(6, anchor="middle"), track.middle, (top + base) / 2, words)

    def _bars(self, reach: Reach, interval: Interval) -> None:
        top, base = map(self._y, reach)
        for name, paint, value in (
            ("recovery", RECOVERED, interval.tcr),
            ("recovery", SOLID, interval.scr),
            ("quality", Paint(RQD_CLASSES.get(interval.rqd_class or "", RULE)), interval.rqd),
            ("fracturing", FREQUENCY, interval.fractures_per_m),
        ):
            if value:
                self.box(paint, self.tracks[name].left, top, self.tracks[name].x(value), base)
        for y in (top, base):
            self.add(FRAME._replace(width=0.3), (self.tracks["interval"].left, y), (self.width - 0.5, y))

    def _values(self, reach: Reach, interval: Interval) -> None:
        y, rqd = self._line_y(reach), self.tracks["rqd"]
        if y - self._y(reach.top_m) < 3.5:
            return  # too thin for a line of text
        for name, words in (
            ("interval", self.unit.show(*reach) + "*" * interval.partial),
            ("tcr", number(interval.tcr)),
            ("scr", number(interval.scr)),
            ("frequency", interval.fracture_code or number(interval.fractures_per_m, 1)),
            ("spacing", number(interval.spacing_mm)),
            ("reviewed", "yes" if interval.reviewed else "no"),
        ):
            self.text(VALUE, self.tracks[name].middle, y, words)
        self.text(Font(7.5, anchor="end", bold=True), rqd.middle - 6, y, number(interval.rqd))
        low, high = interval.rqd_low, interval.rqd_high
        if low is not None and high is not None and round(low) != round(high):
            self.text(Font(6, MUTED), rqd.middle - 2, y, f"{number(low)}–{number(high)}")
            low, high = map(self.tracks["quality"].x, (low, high))
            self.add(RANGE, (low, y - 2), (low, y + 2), (low, y), (high, y), (high, y - 2), (high, y + 2))
