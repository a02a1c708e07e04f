"""Edits along one row. Each gives a new row, or raises `ValueError` in words meant for the user."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from lithoscope.drillcore.records.tray import Break, Kind, Marker, Origin, Row, Span

SHORTEST = 0.002  # of the row: 2 mm in a metre
SAME_JOINT_DIAMETERS = 0.25


def add_break(row: Row, at: float, origin: Origin = "natural") -> Row:
    """Part a solid piece. A doubtful break close by is taken to be this one, and gives its trace."""
    if not any(_inside(span, at) for span in row.spans):
        raise ValueError("A break goes inside a solid piece")
    doubt = next((doubt for doubt in row.doubts if _same_joint(row, doubt.at, at)), Break(at))
    added = replace(doubt, at=at, confidence=1.0)
    row = replace(row, doubts=tuple(other for other in row.doubts if other != doubt))
    below, *rest = clipped(row.spans, at, 1)
    spans = [*clipped(row.spans, 0, at), replace(below, origin=origin), *rest]
    return rebuilt(row, spans, [*row.breaks, added])


def delete_break(row: Row, index: int) -> Row:
    """Join two pieces. If either was unsound, so is the whole."""
    return rebuilt(row, row.spans, row.breaks[:index] + row.breaks[index + 1 :])


def set_origin(row: Row, indices: Collection[int], origin: Origin | None) -> Row:
    """Of the contact at the top of each of these spans. None leaves it to the log again."""
    if any(row.spans[index].kind != "solid" for index in indices):
        raise ValueError("A contact lies at the top of a solid piece")
    spans = (replace(span, origin=origin) if i in indices else span for i, span in enumerate(row.spans))
    return replace(row, spans=tuple(spans))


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
        moved = parting if _same_joint(row, 0, shift) else Break(0)
        breaks[breaks.index(parting)] = replace(moved, at=(upper + lower) / 2 + shift, confidence=1.0)
    if above:
        above[-1] = replace(above[-1], end=upper + shift)
    if below:
        below[0] = replace(below[0], start=lower + shift)
    return rebuilt(row, above + below, breaks)


def set_kind(row: Row, start: float, end: float, kind: Kind) -> Row:
    """Make a stretch one kind. A solid stretch is one piece with any piece that it starts or ends in."""
    start, end = _snapped(row, start), _snapped(row, end)
    if end - start < SHORTEST:
        raise ValueError("The stretch is too short")
    breaks = [parting for parting in row.breaks if not start < parting.at < end]
    cuts = [edge for edge in (start, end) if not any(_inside(span, edge) for span in row.spans)]
    breaks += [Break(edge) for edge in cuts if kind == "solid"]
    same_top = next((span for span in row.spans if span.start == start and span.kind == kind), None)
    painted = Span(start, end, kind).topped_as(same_top)
    spans = [*clipped(row.spans, 0, start), painted, *clipped(row.spans, end, 1)]
    return rebuilt(row, spans, breaks)


def set_sound(row: Row, start: float, end: float, sound: bool) -> Row:
    """Mark each solid piece that the stretch touches."""
    touched = [span for span in row.spans if span.kind == "solid" and span.start < end and start < span.end]
    if not touched:
        raise ValueError("Only solid core is sound or unsound")
    return replace(row, spans=tuple(replace(s, sound=sound) if s in touched else s for s in row.spans))


def tie_depth(row: Row, at: float, depth_m: float | None) -> Row:
    """Give a depth to the marker or block at a position, or else to a new mark there. None takes it off."""
    if depth_m is not None and not 0 <= depth_m < math.inf:
        raise ValueError("A depth is 0 or more")
    block = next((span for span in row.spans if span.kind == "block" and span.start <= at <= span.end), None)
    near = (
        m for m in row.markers if _same_joint(row, m.at, at) or (block and block.start <= m.at <= block.end)
    )
    fresh = Marker((block.start + block.end) / 2) if block else Marker(at, "mark")
    marker = min(near, key=lambda marker: abs(marker.at - at), default=fresh)
    markers = [other for other in row.markers if other != marker]
    if depth_m is not None or marker.box_px:
        markers.append(replace(marker, depth_m=depth_m))
    return replace(row, markers=tuple(sorted(markers, key=lambda marker: marker.at)))


def between_spans(row: Row, at: float) -> float:
    """The position, or the nearer end of the span that it is in: core cannot be lost inside a piece."""
    around = next((span for span in row.spans if span.start < at < span.end), None)
    return min(around.start, around.end, key=lambda end: abs(end - at)) if around else at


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
    return replace(row, spans=tuple(joined), breaks=tuple(kept), doubts=doubts)


def _between(above: Span, below: Span, breaks: Iterable[Break]) -> Break | None:
    """The first of `breaks` that lies between the middles of two solid spans."""
    if not above.kind == below.kind == "solid":
        return None
    return next((b for b in breaks if above.start + above.end < 2 * b.at < below.start + below.end), None)


def _inside(span: Span, at: float) -> bool:
    return span.kind == "solid" and span.start + SHORTEST <= at <= span.end - SHORTEST


def _same_joint(row: Row, at: float, other: float) -> bool:
    return abs(at - other) * row.length_px <= SAME_JOINT_DIAMETERS * row.diameter_px


def _snapped(row: Row, at: float) -> float:
    """The position, or an edge so near it that a sliver would be left."""
    edges = [0.0, 1.0, *(edge for span in row.spans for edge in (span.start, span.end))]
    at = min(1.0, max(0.0, at))
    nearest = min(edges, key=lambda edge: abs(edge - at))
    return nearest if abs(nearest - at) < SHORTEST else at
