"""Edits along one row. Each gives a new row, or raises `ValueError` in words meant for the user."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lithoscope.drillcore.reading.roughness import ellipse_terms
from lithoscope.drillcore.records.tray import Break, Kind, Marker, Origin, Row, Span

SHORTEST = 0.002  # of the row: 2 mm in a metre
SAME_JOINT_DIAMETERS = 0.25


def add_break(row: Row, at: float, origin: Origin = "natural") -> Row:
    """Part a solid piece. A doubtful break close by is taken to be this one, and gives its trace."""
    if not any(_inside(span, at) for span in row.spans):
        raise ValueError("A break goes inside a solid piece")
    doubt = next((doubt for doubt in row.doubts if is_close(row, doubt.at, at)), Break(at))
    added = replace(doubt, at=at, confidence=1.0)
    row = replace(row, doubts=tuple(other for other in row.doubts if other != doubt))
    below, *rest = clipped(row.spans, at, 1)
    spans = [*clipped(row.spans, 0, at), replace(below, origin=origin), *rest]
    return rebuilt(row, spans, [*row.breaks, added])


def delete_break(row: Row, index: int) -> Row:
    """Join two pieces. If either was unsound, so is the whole."""
    return rebuilt(row, row.spans, row.breaks[:index] + row.breaks[index + 1 :])


def set_contact(row: Row, index: int, **said: Any) -> Row:
    """Set the `origin` or the `description` of the contact at a span's top. None leaves it to the log."""
    if row.spans[index].kind != "solid":
        raise ValueError("A contact lies at the top of a solid piece")
    return replace(
        row, spans=(*row.spans[:index], replace(row.spans[index], **said), *row.spans[index + 1 :])
    )


def dismiss_doubt(row: Row, index: int) -> Row:
    return replace(row, doubts=row.doubts[:index] + row.doubts[index + 1 :])


def move_edge(row: Row, index: int, to: float) -> Row:
    """Move the edge before span `index`, with its gap and its break, as far as its neighbours allow."""
    above, below = list(row.spans[:index]), list(row.spans[index:])
    upper = above[-1].end if above else below[0].start
    lower = below[0].start if below else upper
    least = above[-1].start + SHORTEST - upper if above else -upper
    most = below[0].end - SHORTEST - lower if below else 1 - lower
    shift = min(max(0, most), max(min(0, least), to - (upper + lower) / 2))
    breaks = list(row.breaks)
    if above and below and (parting := _between(above[-1], below[0], breaks)):
        breaks[breaks.index(parting)] = _moved(row, parting, (upper + lower) / 2 + shift, shift)
    if above:
        above[-1] = replace(above[-1], end=upper + shift)
    if below:
        below[0] = replace(below[0], start=lower + shift)
    return rebuilt(row, above + below, breaks)


def _moved(row: Row, joint: Break, to: float, shift: float) -> Break:
    """A joint keeps its trace and angle for a core diameter. Further off, it is taken to be another joint."""
    if abs(shift) * row.length_px > row.diameter_px:
        return Break(to)
    (x0, y0), (x1, y1) = row.point_at(to - shift), row.point_at(to)
    return replace(
        joint, at=to, confidence=1.0, trace=tuple((x + x1 - x0, y + y1 - y0) for x, y in joint.trace)
    )


def set_kind(row: Row, start: float, end: float, kind: Kind) -> Row:
    """Make a stretch one kind. A solid stretch is one piece with any piece that it starts or ends in."""
    start, end = _snapped(row, start), _snapped(row, end)
    if end - start < SHORTEST:
        raise ValueError("The stretch is too short")
    breaks = [parting for parting in row.breaks if not start < parting.at < end]
    cuts = [edge for edge in (start, end) if not any(_inside(span, edge) for span in row.spans)]
    breaks += [Break(edge) for edge in cuts if kind == "solid"]
    lower = [Span(start, end, kind), *clipped(row.spans, end, 1)]
    # What was said of the contact at its top holds for wherever solid core now starts below that.
    said = next((s for s in row.spans if s.kind == "solid" and start <= s.start < end), None)
    said = said if said and (said.start == start or kind != "solid") else None
    first = next((at for at, span in enumerate(lower) if span.kind == "solid"), None)
    if first is not None and not (lower[first].origin or lower[first].description):
        lower[first] = lower[first].topped_as(said)
    spans = [*clipped(row.spans, 0, start), *lower]
    rivals = tuple(rival for rival in row.rivals if rival.end <= start or end <= rival.start)
    return rebuilt(replace(row, rivals=rivals), spans, breaks)


def set_sound(row: Row, start: float, end: float, sound: bool) -> Row:
    """Mark each solid piece that the stretch touches."""
    touched = [span for span in row.spans if span.kind == "solid" and span.start < end and start < span.end]
    if not touched:
        raise ValueError("Only solid core is sound or unsound")
    return replace(row, spans=tuple(replace(s, sound=sound) if s in touched else s for s in row.spans))


def between_pieces(row: Row, at: float) -> float:
    """The position, or the nearer end of the piece that it is in. Rubble parts anywhere."""
    around = next((s for s in row.spans if s.kind in ("solid", "block") and s.start < at < s.end), None)
    return min(around.start, around.end, key=lambda end: abs(end - at)) if around else at


def carried_edge(old: Row, new: Row, at: float) -> float:
    """Where a place between two pieces lies after an edit: it goes with an edge that was moved."""
    if len(old.spans) == len(new.spans):
        ends = ([end for span in row.spans for end in (span.start, span.end)] for row in (old, new))
        at = next((now for was, now in zip(*ends, strict=True) if abs(was - at) < 1e-6), at)
    return between_pieces(new, at)


def clipped(spans: Iterable[Span], start: float, end: float) -> list[Span]:
    parts = (
        replace(s, start=max(start, s.start), end=min(end, s.end)).topped_as(None if s.start < start else s)
        for s in spans
    )
    return [part for part in parts if part.start < part.end]


def rebuilt(row: Row, spans: Iterable[Span], breaks: Iterable[Break]) -> Row:
    """The row with `spans`, in which neighbours of one kind are joined unless one of `breaks` parts them."""
    offered = list(breaks)
    joined: list[Span] = []
    kept: list[Break] = []
    above = None
    for span in spans:
        if above is None or above.kind != span.kind or span.kind == "block":
            joined.append(span)
        elif parting := _between(above, span, offered):
            joined.append(span)
            kept.append(parting)
        else:
            joined[-1] = replace(joined[-1], end=span.end, sound=joined[-1].sound and span.sound)
        above = span
    doubts = tuple(doubt for doubt in row.doubts if any(_inside(span, doubt.at) for span in joined))
    parts = (
        part for s in joined for part in clipped(row.rivals, s.start, s.end) if part.kind != s.kind != "block"
    )
    rivals = tuple(part for part in parts if part.end - part.start >= SHORTEST)
    return replace(row, spans=tuple(joined), breaks=tuple(kept), doubts=doubts, rivals=rivals)


def _between(above: Span, below: Span, breaks: Iterable[Break]) -> Break | None:
    """The first of `breaks` that lies between the middles of two solid spans."""
    if not above.kind == below.kind == "solid":
        return None
    return next((b for b in breaks if above.start + above.end < 2 * b.at < below.start + below.end), None)


def _inside(span: Span, at: float) -> bool:
    return span.kind == "solid" and span.start + SHORTEST <= at <= span.end - SHORTEST


def is_close(row: Row, at: float, other: float) -> bool:
    """Whether two positions mean the same joint or marker."""
    return abs(at - other) * row.length_px <= SAME_JOINT_DIAMETERS * row.diameter_px


def _snapped(row: Row, at: float) -> float:
    """The position, or an edge so near it that a sliver would be left."""
    edges = [0.0, 1.0, *(edge for span in row.spans for edge in (span.start, span.end))]
    at = min(1.0, max(0.0, at))
    nearest = min(edges, key=lambda edge: abs(edge - at))
    return nearest if abs(nearest - at) < SHORTEST else at


# Edits of a row's markers.


def tie_depth(row: Row, at: float, depth_m: float | None) -> Row:
    """Give a depth to the marker or block at a position, or else to a new mark there. None takes it off."""
    if depth_m is not None and not 0 <= depth_m < math.inf:
        raise ValueError("A depth is 0 or more")
    marker = _marker_at(row, at)
    is_kept = depth_m is not None or marker.box_px
    return _swapped(row, marker, replace(marker, depth_m=depth_m, confidence=1.0) if is_kept else None)


def delete_marker(row: Row, at: float) -> Row:
    """A block still takes up room in the channel, so it stays there as a spacer."""
    marker, block = _marker_at(row, at), _block_at(row, at)
    if block and marker.kind == "spacer":
        raise ValueError("A spacer takes up room in the row. To remove it, make it solid, rubble or empty")
    if not block and marker not in row.markers:
        raise ValueError("There is no marker here")
    return _swapped(row, marker, Marker(marker.at, "spacer") if block else None)


def _block_at(row: Row, at: float) -> Span | None:
    return next((span for span in row.spans if span.kind == "block" and span.start <= at <= span.end), None)


def _marker_at(row: Row, at: float) -> Marker:
    """The nearest that is close by or on the same block, or else a new one."""
    block = _block_at(row, at)
    near = (m for m in row.markers if is_close(row, m.at, at) or (block and block.start <= m.at <= block.end))
    fresh = Marker((block.start + block.end) / 2) if block else Marker(min(1.0, max(0.0, at)), "mark")
    return min(near, key=lambda marker: abs(marker.at - at), default=fresh)


def _swapped(row: Row, old: Marker, new: Marker | None) -> Row:
    markers = [*(other for other in row.markers if other != old), *filter(None, [new])]
    return replace(row, markers=tuple(sorted(markers, key=lambda marker: marker.at)))


# Drawing a joint's trace by hand.

# Where the three points of a drawn trace lie across the core, in radii from its axis.
THROUGH = np.array([-0.8, 0, 0.8])
POINTS = 25


def set_trace(row: Row, index: int, through: Sequence[float]) -> Row:
    """Make a break the plane whose trace passes through three positions, at `THROUGH` across the core."""
    old = row.breaks[index]
    below = next(number for number, span in enumerate(row.spans) if span.start + span.end > 2 * old.at)
    row = move_edge(row, below, through[1])
    at = row.breaks[index].at
    plane = np.linalg.solve(ellipse_terms(THROUGH), [through[0], at, through[2]])
    across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, POINTS))
    places = zip(ellipse_terms(across) @ plane, across * row.diameter_px / 2, strict=True)
    points = np.array([row.point_at(along) + side_px * row.sideways for along, side_px in places])
    trace = tuple((x, y) for x, y in points.round(2).tolist())
    slopes = plane[1:] * row.length_px / (row.diameter_px / 2)
    alpha_deg, apex_deg = np.degrees([np.arctan2(1, np.hypot(*slopes)), np.arctan2(*slopes)]).tolist()
    shape = replace(
        row.breaks[index].shape, alpha_deg=alpha_deg, alpha_sd_deg=None, apex_deg=apex_deg, roughness_px=()
    )
    drawn = replace(row.breaks[index], trace=trace, shape=shape)
    return replace(row, breaks=(*row.breaks[:index], drawn, *row.breaks[index + 1 :]))
