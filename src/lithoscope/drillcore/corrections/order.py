"""Reading orders other than top row first, left to right."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lithoscope.drillcore.records.options import Corner
from lithoscope.drillcore.records.reading import Writing
from lithoscope.drillcore.records.tray import Break, Row, Tray

# The corner at which a tray starts, by the way that its writing runs: to the left, down or up.
STARTS: dict[tuple[int, int], Corner] = {(-1, 0): "bottom-right", (0, 1): "top-right", (0, -1): "bottom-left"}
# A short word reads much the same upside down.
LEGIBLE, FEWEST_CHARACTERS = 0.9, 4


def start_by_writing(tray: Tray, writing: Writing) -> Corner | None:
    """Where a turned photo's tray starts. Two lines must run one way along its rows, and none otherwise."""
    lines = [
        line for line in writing.lines if line.confidence >= LEGIBLE and len(line.text) >= FEWEST_CHARACTERS
    ]
    runs = (np.subtract(line.end, line.start) for line in lines)
    ways = {(round(x), round(y)) for x, y in (run / np.abs(run).max() * 0.6 for run in runs)}
    if len(lines) < 2 or len(ways) > 1 or not tray.rows:
        return None
    (way,) = ways
    return STARTS.get(way) if abs(tray.rows[0].direction @ way) > 0.7 else None


def in_reading_order(tray: Tray, start: Corner, snake: bool) -> Tray:
    """A tray read from the top left, read from `start` instead. A snake turns back at each row's end.

    Of boxes that stand end to end, the one at that corner comes first, and each starts from its own.
    """
    if not tray.rows or (start == "top-left" and not snake):
        return tray
    across, down = (sum(abs(row.end[axis] - row.start[axis]) for row in tray.rows) for axis in (0, 1))
    from_bottom, from_right = start.startswith("bottom"), start.endswith("right")
    last_first, backwards = (from_bottom, from_right) if across >= down else (from_right, from_bottom)
    rows = (
        reversed_row(row) if backwards != (snake and index % 2 == 1) else row
        for box in _boxes(tray.rows)[:: -1 if backwards else 1]
        for index, row in enumerate(box[:: -1 if last_first else 1])
    )
    return replace(tray, rows=tuple(rows))


def _boxes(rows: Sequence[Row]) -> list[list[Row]]:
    """A row that lies beyond the ends of all those before it starts the next box."""
    boxes = [[rows[0]]]
    for row in rows[1:]:
        if all(other.position_of(row.point_at(0.5)) > 1 for other in boxes[-1]):
            boxes.append([])
        boxes[-1].append(row)
    return boxes


def reversed_row(row: Row) -> Row:
    """The same row, read from its other end. A contact stays, and belongs to the piece now below it."""
    solids = [span for span in row.spans if span.kind == "solid"]
    below = dict(pairwise(solids))
    spans = (replace(s, start=1 - s.end, end=1 - s.start).topped_as(below.get(s)) for s in row.spans[::-1])
    return replace(
        row,
        start=row.end,
        end=row.start,
        spans=tuple(spans),
        breaks=tuple(map(_reversed_break, reversed(row.breaks))),
        doubts=tuple(map(_reversed_break, reversed(row.doubts))),
        taper=1 / row.taper,
        rivals=tuple(replace(s, start=1 - s.end, end=1 - s.start) for s in reversed(row.rivals)),
        open_ends=(row.open_ends[1], row.open_ends[0]),
        markers=tuple(replace(m, at=1 - m.at, across=-m.across) for m in reversed(row.markers)),
        crosses=tuple(replace(cross, at=1 - cross.at) for cross in reversed(row.crosses)),
    )


def _reversed_break(found: Break) -> Break:
    apex = found.shape.apex_deg
    shape = replace(
        found.shape,
        apex_deg=None if apex is None else (180 - apex) % 360,
        roughness_px=tuple(-offset for offset in reversed(found.shape.roughness_px)),
    )
    return replace(found, at=1 - found.at, shape=shape)
