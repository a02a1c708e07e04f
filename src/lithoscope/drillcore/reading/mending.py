"""A row's spans and breaks, put right where a marker or ink misled the profile."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.records.tray import ROCK, Break, Kind, Row, Span

# In diameters: a break or a span's end this near to a marker's edge is that edge.
EDGE = 0.18
THINNEST_BLOCK = 0.05  # in diameters
# The confidence in a break that a tag is taken to hide.
HIDDEN_BREAK = 0.5


def with_block(row: Row, start: float, end: float) -> Row:
    """The row with a marker that stands in the channel over that stretch.

    One that leans is thinner than its stretch, so a piece that is seen to end against it keeps its end.
    """
    reach, edges = _reach(row), [edge for span in row.spans for edge in (span.start, span.end)]
    start = min([start, *(edge for edge in edges if edge > start - reach)])
    end = max([end, *(edge for edge in edges if edge < end + reach)])
    middle, pieces = (start + end) / 2, [span for span in row.spans if span.kind == "solid"]
    first = next((each.end for each in pieces if each.start < start < each.end < middle + reach), start)
    last = next((each.start for each in pieces if middle - reach < each.start < end < each.end), end)
    lacking = max(0, THINNEST_BLOCK * row.diameter_px / row.length_px - (last - first)) / 2
    return _tidied(_painted(row, Span(max(0, first - lacking), min(1, last + lacking), "block")))


def with_rock_under(row: Row, start: float, end: float) -> Row:
    """The row with a marker that lies on it. If it was read as a zone, its neighbours run on under it.

    A piece runs on only if it comes out on the other side. Otherwise what is hidden does not lengthen it.
    """
    reach = _reach(row)
    own = [
        span
        for span in row.spans
        if (start - reach < span.start and span.end < end + reach)
        or (span.kind not in ROCK and span.start < end and start < span.end)
    ]
    if not own:
        return row
    first, last = max(own[0].start, start - reach), min(own[-1].end, end + reach)
    above, below = _kind_beside(row, first, -reach), _kind_beside(row, last, reach)
    sides = {above, below}
    if "solid" in sides and len(sides) > 1:
        if all(span.kind in ROCK for span in own):
            return row
        row = _with_break(row, first if above == "solid" else last)
    if "rubble" in sides and "solid" in sides:
        above = below = "rubble"
    row = _painted(row, Span(first, (first + last) / 2, above or below or "empty"))
    return _tidied(_painted(row, Span((first + last) / 2, last, below or above or "empty")))


def piece_through(row: Row, start: float, end: float) -> Span | None:
    """The piece that runs right through a marker's stretch, if one does."""
    first, last = start - _reach(row), end + _reach(row)
    return next(
        (span for span in row.spans if span.kind == "solid" and span.start < first < last < span.end), None
    )


def with_break_under(row: Row, start: float, end: float) -> Row:
    """The row with a break at the middle of a marker's stretch, unless a piece ends there already."""
    if not (piece := piece_through(row, start, end)):
        return row
    middle = (start + end) / 2
    return _tidied(_with_break(_painted(row, replace(piece, end=middle)), middle))


def without_breaks(row: Row, false: Collection[Break]) -> Row:
    breaks, doubts = (
        tuple(joint for joint in joints if joint not in false) for joints in (row.breaks, row.doubts)
    )
    return _tidied(replace(row, breaks=breaks, doubts=doubts))


def _with_break(row: Row, at: float) -> Row:
    return replace(
        row, breaks=tuple(sorted([*row.breaks, Break(at, HIDDEN_BREAK)], key=lambda joint: joint.at))
    )


def _reach(row: Row) -> float:
    return EDGE * row.diameter_px / row.length_px


def _kind_beside(row: Row, position: float, step: float) -> Kind | None:
    """What lies a step from there, or None if that is a block or the channel's end."""
    if not 0 < position + step < 1:
        return None
    kind = min(row.spans, key=lambda span: max(span.start - position - step, position + step - span.end)).kind
    return kind if kind in (*ROCK, "empty") else None


def _painted(row: Row, new: Span) -> Row:
    before = [replace(span, end=min(span.end, new.start)) for span in row.spans if span.start < new.start]
    after = [replace(span, start=max(span.start, new.end)) for span in row.spans if span.end > new.end]
    return replace(row, spans=(*before, new, *after))


def _tidied(row: Row) -> Row:
    """Like spans are one, unless they are pieces with a break between; no other break is left."""
    spans, breaks = list(row.spans[:1]), []
    for above, below in pairwise(row.spans):
        between = [joint for joint in row.breaks if above.end - 1e-9 <= joint.at <= below.start + 1e-9]
        if above.kind == below.kind == "solid" and between:
            breaks.append(between[0])
        elif above.kind == below.kind:
            top = spans.pop()
            below = replace(
                max(top, below, key=lambda span: span.end - span.start), start=top.start, end=below.end
            )
        spans.append(below)
    solid = [span for span in spans if span.kind == "solid"]
    doubts = tuple(joint for joint in row.doubts if any(span.start < joint.at < span.end for span in solid))
    return replace(row, spans=tuple(spans), breaks=tuple(breaks), doubts=doubts)
