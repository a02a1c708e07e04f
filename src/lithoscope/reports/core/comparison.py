"""The table and the page that set a log beside a hand log."""

import math
from collections.abc import Sequence
from itertools import groupby

from lithoscope.drillcore.evaluation.comparison import INDICES, Pair, agreements_of, held_by_range
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, RULE, Drawing, Font, Paint
from lithoscope.reports.csv_files import csv_text
from lithoscope.reports.page import render

TABLE, PAGE = "comparison.csv", "comparison.html"
MOST_LINES = 2000
GRID, LABEL, HAND, RANGE = Paint(stroke=RULE, width=1), Font(11, MUTED, "middle"), "#c2571a", "#c5dae3"


def comparison_files(pairs: Sequence[Pair], hand_log: str, model: str) -> list[tuple[str, str]]:
    return [(TABLE, comparison_csv(pairs)), (PAGE, comparison_html(pairs, hand_log, model))]


def comparison_csv(pairs: Sequence[Pair]) -> str:
    columns = [f"{index}_{part}" for index in INDICES for part in ("hand", "photo", "difference")]

    def line(pair: Pair) -> list[object]:
        values: list[float | None] = []
        for index in INDICES:
            both = pair.values(index)
            values += [
                getattr(pair.hand, index),
                getattr(pair.photo, index, None),
                both and both[1] - both[0],
            ]
        values += [getattr(pair.photo, end, None) for end in ("rqd_low", "rqd_high")]
        rounded = (None if value is None else round(value, 1) for value in values)
        return [pair.hand.hole, pair.hand.from_m, pair.hand.to_m, *rounded]

    return csv_text(["hole", "from_m", "to_m", *columns, "rqd_low", "rqd_high"], map(line, pairs))


def comparison_html(pairs: Sequence[Pair], hand_log: str, model: str, template: str = PAGE) -> str:
    compared = [pair for pair in pairs if pair.photo]
    agreements = agreements_of(pairs)
    lead = agreements[0].index
    holes = groupby((pair for pair in compared if pair.values(lead)), key=lambda pair: pair.hand.hole)
    return render(
        template,
        hand_log=hand_log,
        model=model,
        names=INDICES,
        agreements=agreements,
        held=held_by_range(pairs),
        scatters=[_scatter(pairs, agreement.index).svg() for agreement in agreements],
        profiles=[(hole, _profile(list(runs), lead).svg()) for hole, runs in holes],
        compared=compared[:MOST_LINES],
        cut_short=len(compared) > MOST_LINES,
        uncovered=len(pairs) - len(compared),
    )


def _scatter(pairs: Sequence[Pair], index: str) -> Drawing:
    points = [values for pair in pairs if (values := pair.values(index))]
    most = max(max(point) for point in points)
    top = 4 * math.ceil(most / 4 + 1e-9) if index == "fractures_per_m" else max(100, most)
    drawing, left, base, side = Drawing(280, 285), 45, 245, 220

    def at(hand: float, photo: float) -> tuple[float, float]:
        return left + side * hand / top, base - side * photo / top

    for tick in (step * (top if index == "fractures_per_m" else 100) / 4 for step in range(5)):
        drawing.add(GRID, at(tick, 0), at(tick, top))
        drawing.add(GRID, at(0, tick), at(top, tick))
        drawing.text(LABEL, at(tick, 0)[0], base + 12, f"{tick:g}")
        drawing.text(LABEL._replace(anchor="end"), left - 6, at(0, tick)[1], f"{tick:g}")
    drawing.add(Paint(stroke=INK, width=1, dash=4, layer=1), at(0, 0), at(top, top))
    for point in points:
        drawing.diamond(Paint(ACCENT, "#ffffff", layer=2), *at(*point), 4.5)
    drawing.text(Font(12), left, 10, f"{INDICES[index]} from the photos")
    drawing.text(Font(12, anchor="end"), left + side, base + 29, "by hand")
    return drawing


def _profile(pairs: Sequence[Pair], index: str) -> Drawing:
    """Depth runs to the right: the photos' value in its range, and the hand's."""
    top_m, base_m = pairs[0].hand.from_m or 0, pairs[-1].hand.to_m or 0
    drawing, left, width, base, height = Drawing(1000, 215), 40, 940, 185, 160

    def at(depth_m: float, value: float) -> tuple[float, float]:
        return left + width * (depth_m - top_m) / (base_m - top_m), base - height * min(value, 110) / 100

    for tick in range(0, 101, 25):
        drawing.add(GRID, at(top_m, tick), at(base_m, tick))
        drawing.text(LABEL._replace(anchor="end"), left - 6, at(top_m, tick)[1], str(tick))
    step_m = next(s * 10**p for p in range(-2, 12) for s in (1, 2, 5) if base_m - top_m <= 12 * s * 10**p)
    for step in range(math.ceil(top_m / step_m), math.floor(base_m / step_m) + 1):
        drawing.text(LABEL, at(step * step_m, 0)[0], base + 14, f"{step * step_m:g} m")
    for pair in pairs:
        ends = pair.hand.from_m or 0, pair.hand.to_m or 0
        if index == "rqd" and pair.photo:
            drawing.box(
                Paint(RANGE), *at(ends[0], pair.photo.rqd_low or 0), *at(ends[1], pair.photo.rqd_high or 0)
            )
        for colour, value in zip((HAND, ACCENT), pair.values(index) or (), strict=True):
            drawing.add(Paint(stroke=colour, width=2, layer=1), *(at(end, value) for end in ends))
    drawing.text(Font(12, ACCENT, bold=True), left, 9, f"{INDICES[index]} from the photos")
    drawing.text(Font(12, HAND, bold=True), left + 160, 9, "by hand")
    return drawing
