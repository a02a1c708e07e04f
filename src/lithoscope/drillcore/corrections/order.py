"""Reading orders other than top row first, left to right."""

from dataclasses import replace

from lithoscope.drillcore.records.options import Corner
from lithoscope.drillcore.records.tray import Break, Row, Tray


def in_reading_order(tray: Tray, start: Corner, snake: bool) -> Tray:
    """A tray read from the top left, read from `start` instead. A snake turns back at each row's end."""
    if not tray.rows or (start == "top-left" and not snake):
        return tray
    across, down = (sum(abs(row.end[axis] - row.start[axis]) for row in tray.rows) for axis in (0, 1))
    from_bottom, from_right = start.startswith("bottom"), start.endswith("right")
    last_first, backwards = (from_bottom, from_right) if across >= down else (from_right, from_bottom)
    rows = tray.rows[::-1] if last_first else tray.rows
    turned = (backwards != (snake and index % 2 == 1) for index in range(len(rows)))
    return replace(tray, rows=tuple(reversed_row(r) if t else r for r, t in zip(rows, turned, strict=True)))


def reversed_row(row: Row) -> Row:
    """The same row, read from its other end."""
    return replace(
        row,
        start=row.end,
        end=row.start,
        spans=tuple(replace(span, start=1 - span.end, end=1 - span.start) for span in reversed(row.spans)),
        breaks=tuple(map(_reversed_break, reversed(row.breaks))),
        doubts=tuple(map(_reversed_break, reversed(row.doubts))),
        open_ends=(row.open_ends[1], row.open_ends[0]),
    )


def _reversed_break(found: Break) -> Break:
    apex = found.shape.apex_deg
    shape = replace(
        found.shape,
        apex_deg=None if apex is None else (180 - apex) % 360,
        roughness_px=tuple(-offset for offset in reversed(found.shape.roughness_px)),
    )
    return replace(found, at=1 - found.at, shape=shape)
