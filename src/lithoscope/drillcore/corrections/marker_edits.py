"""Edits of a row's markers. Each gives a new row, or raises `ValueError` in words meant for the user."""

import math
from dataclasses import replace

from lithoscope.drillcore.corrections.span_edits import is_close
from lithoscope.drillcore.records.tray import Marker, Row, Span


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
