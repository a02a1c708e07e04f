"""One sheet of a hole's depth log, for the report and the PDF alike."""

from collections.abc import Iterator

from lithoscope.drillcore.records.log import Interval
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, Font, Paint
from lithoscope.reports.core.holes import HAIR_M, Hole, Reach, within
from lithoscope.reports.core.palette import BARS, MATERIALS, label_of, material_of
from lithoscope.reports.core.rock_mass import GRADES, grades_of
from lithoscope.reports.core.sheets import FRAME, LINE, SMALL, VALUE, RuledSheet, Sheet
from lithoscope.reports.core.statements import frequency_of, rqd_range, tcr_range
from lithoscope.reports.core.strata import draw_strata
from lithoscope.reports.lettering import cut_short, wrapped
from lithoscope.reports.page import number

LINE_PT = 7
LEAST_LOSS_M = 0.05
BAR_PAINTS = {index: Paint(colour, layer=layer) for layer, (index, (colour, _)) in enumerate(BARS.items())}
MATERIAL_PAINTS = {name: Paint(colour) for name, (colour, _) in MATERIALS.items()}
RANGE, KNOWN = Paint(stroke=INK, width=0.6, layer=3), Paint("#ffffff", INK, 0.8, layer=4)
JOINT, FRACTURE = Paint(ACCENT, layer=3), Paint(stroke=INK, width=0.4, layer=3)
BLANK, NOTE = Paint("#ffffff", MUTED, 0.35, layer=4), Font(6.5, MUTED, "middle")


def has_room(sheet: Sheet, reach: Reach, lines: int = 1) -> bool:
    return sheet.y(reach.base_m) - sheet.y(reach.top_m) >= lines * LINE_PT


class SheetDrawing(RuledSheet):
    def __init__(self, hole: Hole, sheet: Sheet, width_pt: float) -> None:
        super().__init__(hole, sheet, width_pt)
        for reach, interval in sheet.on_it(hole.intervals):
            self._bars(reach, interval)
            if has_room(sheet, reach):
                self._values(reach, interval)
                self._ranges(reach, interval)
        for reach, known in sheet.on_it(hole.known):
            if known.rqd is not None:
                self.diamond(KNOWN, self.tracks["bars"].x(known.rqd), self._middle(reach), 3)
        self._boxes()
        self._core()
        self._fractures()
        self._grades()
        self._gaps()
        self._end_of_hole()
        draw_strata(self)

    def _middle(self, reach: Reach) -> float:
        return (self.y(reach.top_m) + self.y(reach.base_m)) / 2

    def _bars(self, reach: Reach, interval: Interval) -> None:
        (top, base), track = map(self.y, reach), self.tracks["bars"]
        for index, paint in BAR_PAINTS.items():
            if value := getattr(interval, index):
                self.box(paint, track.left, top, track.x(value), base)
        for y in (top, base):
            self.across(LINE, "interval", "bars", y)
            if not self.hole.strata:
                self.across(LINE, "text", "text", y)

    def _values(self, reach: Reach, interval: Interval) -> None:
        y, tcr = self._middle(reach), number(interval.tcr)
        by_box = interval.basis == "photo" and "run" in self.hole.bases
        raised = LINE_PT / 2 * has_room(self.sheet, reach, 2)
        for name, words, has_range in (
            ("interval", self.unit.show(*reach) + "*" * interval.partial + "†" * by_box, False),
            ("tcr", f"({tcr})" if tcr_range(interval) else tcr, tcr_range(interval)),
            ("scr", number(interval.scr), False),
            ("rqd", number(interval.rqd), rqd_range(interval)),
            ("frequency", frequency_of(interval, self.unit), False),
        ):
            font = VALUE._replace(bold=name == "rqd")
            self.text(font, self.tracks[name].middle, y - raised * bool(has_range), words)
        if not self.hole.strata:
            self._remarks(reach, interval)

    def _ranges(self, reach: Reach, interval: Interval) -> None:
        y = self._middle(reach)
        for name, words in (("tcr", tcr_range(interval)), ("rqd", rqd_range(interval))):
            if has_room(self.sheet, reach, 2):
                self.text(SMALL, self.tracks[name].middle, y + LINE_PT / 2, words)
        if rqd_range(interval):
            low, high = (self.tracks["bars"].x(end or 0) for end in (interval.rqd_low, interval.rqd_high))
            self.add(RANGE, (low, y - 2), (low, y + 2), (low, y), (high, y), (high, y - 2), (high, y + 2))

    def _remarks(self, reach: Reach, interval: Interval) -> None:
        left, right, _ = self.tracks["text"]
        lines = wrapped(" ".join(self._remarks_on(interval)), right - left - 8, 6)
        lines = cut_short(lines, int((self.y(reach.base_m) - self.y(reach.top_m)) / LINE_PT))
        self.lines(Font(6), left + 4, self._middle(reach) - LINE_PT * (len(lines) - 1) / 2, lines, LINE_PT)

    def _remarks_on(self, interval: Interval) -> Iterator[str]:
        if not interval.tcr:
            yield "No recovery."
            return
        if interval.rqd_class:
            yield f"RQD {interval.rqd_class}."
        if interval.fracture_code == "NI":
            yield "Mainly non-intact." if interval.scr else "Non-intact."
        elif interval.spacing_class:
            yield f"Spacing {interval.spacing_class}."
        if (interval.loss_m or 0) >= LEAST_LOSS_M:
            yield f"Loss {'about ' * bool(tcr_range(interval))}{self.unit.named(interval.loss_m)}."

    def _boxes(self) -> None:
        for reach, photo in self.sheet.on_it(self.hole.photos):
            for y in map(self.y, reach):
                self.across(LINE, "box", "box", y)
            if has_room(self.sheet, reach):
                self.text(VALUE, self.tracks["box"].middle, self._middle(reach), self.hole.boxes[photo.name])

    def _core(self) -> None:
        left, right, _ = track = self.tracks["core"]
        zones = [
            (reach, "loss" if code == "NR" else "rubble", code)
            for reach, code in self.sheet.on_it(self.hole.zones)
        ]
        for reach, piece in self.sheet.on_it(self.hole.pieces):
            if piece.kind == "solid":
                zones.append((reach, material_of(piece), label_of(piece, self.unit)))
        for reach, material, words in zones:
            self.box(MATERIAL_PAINTS[material], left, self.y(reach.top_m), right, self.y(reach.base_m))
            if has_room(self.sheet, reach):
                self.text(SMALL._replace(colour=INK), track.middle, self._middle(reach), words)

    def _fractures(self) -> None:
        for reach, fracture in self.sheet.on_it(self.hole.fractures):
            self.across(FRACTURE, "core", "core", y := self.y(reach.top_m))
            if fracture.alpha_deg is not None:
                left, right, _ = track = self.tracks["alpha"]
                self.diamond(JOINT, min(max(track.x(fracture.alpha_deg), left + 1.5), right - 1.5), y, 1.5)

    def _grades(self) -> None:
        for name in (name for name in GRADES if name in self.tracks):
            for reach, grade in self.sheet.on_it(grades_of(self.hole, name)):
                for y in map(self.y, reach):
                    self.across(LINE, name, name, y)
                if has_room(self.sheet, reach):
                    self.text(VALUE, self.tracks[name].middle, self._middle(reach), grade)

    def _gaps(self) -> None:
        """What no photo shows is not lost core, and must not look like it."""
        left, right = self.tracks["box"].left, self.tracks["alpha"].right
        for reach, _ in within([(gap, None) for gap in self.hole.gaps], self.sheet.reach):
            self.box(BLANK, left, self.y(reach.top_m), right, self.y(reach.base_m))
            if has_room(self.sheet, reach):
                self.text(NOTE, (left + right) / 2, self._middle(reach), self._unlogged(reach))

    def _unlogged(self, gap: Reach) -> str:
        return f"{self.unit.named(*gap)}: not logged from photographs"

    def _end_of_hole(self) -> None:
        """Lettered under its line, or in the sheet's foot if it lies at or below the sheet's base."""
        end_m, sheet = self.hole.end_m, self.sheet
        if end_m is None or not sheet.span.top_m < end_m - HAIR_M <= sheet.span.base_m:
            return
        left, right, y = self.tracks["box"].left, self.tracks["alpha"].right, self.y(end_m)
        if end_m - HAIR_M <= sheet.reach.base_m:
            self.across(FRAME._replace(width=1), "box", "alpha", y)
            self.box(BLANK, left, y, right, self.base)
        if self.base - y <= 12:
            y = self.base
        for gap in self.hole.gaps[-1:]:
            if gap.top_m > sheet.reach.base_m - HAIR_M:  # no sheet has drawn it
                self.text(NOTE, (left + right) / 2, y + 7, self._unlogged(gap))
                y += LINE_PT + 1
        words = f"End of hole at {self.unit.named(end_m)}"
        self.text(VALUE._replace(bold=True), (left + right) / 2, y + 7, words)
