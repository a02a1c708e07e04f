"""What drillers and loggers left on a row: its markers and Xs, and the rock under them and their ink."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lithoscope.drillcore.reading.marking_maps import LEAST_CONFIDENCE, Box, MarkingMaps, Sighting, box_round
from lithoscope.drillcore.reading.mending import (
    piece_through,
    with_block,
    with_break_under,
    with_rock_under,
    without_breaks,
)
from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Break, Marker, Point, Row, Span
from lithoscope.inference.session import Floats

# The confidence from which a marker is reported, and that from which it changes the pieces.
SURE, FIRM = 0.5, 0.85
# The confidence in a marker that a `block` span of the profile gives by itself.
BLOCK_EVIDENCE = 0.4
LONGEST_RUN_BLOCK = 2  # in diameters; a longer one is a spacer
# A break goes if this share of its trace is ink, or this share lies on a marker or in its shadow.
INKED, COVERED = 0.5, 0.8
SHADOW = 0.06  # in diameters


def with_markings(row: Row, maps: MarkingMaps, frame: StripFrame, joints: Floats) -> Row:
    """`joints` is the tracer's chance of a joint at each pixel of the strip in `frame`."""
    sightings = _with_blocks(row, maps.sightings())
    things = [seen for seen in sightings if seen.marker.confidence >= FIRM and seen.marker.kind != "mark"]
    lying = [seen.marker for seen in things if not seen.stands]

    def is_false(joint: Break) -> bool:
        """Each point of its trace counts as far as the tracer took it for a joint."""
        trace = joint.trace or _square_across(row, joint.at)
        x, y = frame.to_strip(trace).astype(int).T
        signs = maps.ink_at(trace), _under(lying, trace, SHADOW * row.diameter_px)
        inked, covered = np.average(signs, axis=1, weights=joints[y, x.clip(0, frame.width_px - 1)] + 0.05)
        return bool(inked > INKED or covered > COVERED)

    mended = without_breaks(row, list(filter(is_false, (*row.breaks, *row.doubts))))
    for seen in sorted((seen for seen in things if seen.on_axis), key=lambda seen: seen.stands):
        mended = _mended(mended, seen, row)
    return replace(mended, markers=_seated(mended, sightings), crosses=maps.crosses())


def each_marker_once(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A marker on a divider is seen from both sides. It belongs to the row that is nearer."""

    def is_nearest(marker: Marker, row: Row) -> bool:
        rivals = (other for each in rows if each is not row for other in each.markers if _same(marker, other))
        return all(
            (abs(marker.across), marker.across) < (abs(other.across), other.across) for other in rivals
        )

    return tuple(replace(row, markers=tuple(m for m in row.markers if is_nearest(m, row))) for row in rows)


def _same(one: Marker, other: Marker) -> bool:
    if not (one.box_px and other.box_px and one.kind == other.kind):
        return False
    boxes = np.array([one.box_px, other.box_px])
    shared = (boxes[:, 2:].min(axis=0) - boxes[:, :2].max(axis=0)).clip(0).prod()
    return bool(shared > 0.3 * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).min())


def _square_across(row: Row, at: float) -> tuple[Point, ...]:
    """Where a break is taken to lie when the tracer sees no joint there."""
    across = np.linspace(-0.45, 0.45, 19)[:, None] * row.diameter_px * row.sideways
    return tuple((x, y) for x, y in (row.point_at(at) + across).tolist())


def _under(markers: list[Marker], points: tuple[Point, ...], margin_px: float) -> Floats:
    """1 for each point that is in or beside a marker's box, and 0 for the others."""
    boxes = np.array([marker.box_px for marker in markers]).reshape(-1, 1, 4)
    inside = (boxes[..., :2] - margin_px < points) & (points < boxes[..., 2:] + margin_px)
    return inside.all(axis=2).any(axis=0).astype(np.float32)


def _with_blocks(row: Row, sightings: list[Sighting]) -> list[Sighting]:
    """The profile's blocks bear out the markers seen there, or are doubtful markers themselves."""
    sightings = list(sightings)
    for span in (span for span in row.spans if span.kind == "block"):
        evidence, middle = BLOCK_EVIDENCE * span.confidence, (span.start + span.end) / 2
        if there := _over(span, sightings):
            seen = max(there, key=lambda seen: (seen.on_axis, seen.marker.confidence))
            confidence = round(1 - (1 - seen.marker.confidence) * (1 - evidence), 3)
            sightings[sightings.index(seen)] = replace(
                seen, marker=replace(seen.marker, confidence=confidence)
            )
        else:
            is_long = (span.end - span.start) * row.length_px > LONGEST_RUN_BLOCK * row.diameter_px
            marker = Marker(
                middle, "spacer" if is_long else "run", round(evidence, 3), box_px=_box_px(row, span)
            )
            sightings.append(Sighting(marker, span.start, span.end, on_axis=True, stands=True))
    return sightings


def _box_px(row: Row, span: Span) -> Box:
    sides = row.diameter_px / 2 * row.sideways
    return box_round([row.point_at(end) + side for end in (span.start, span.end) for side in (sides, -sides)])


def _seated(row: Row, sightings: list[Sighting]) -> tuple[Marker, ...]:
    """The markers in order. Each block has one on it, or the log would take it for a sure run block."""
    markers = [seen.marker for seen in sightings]
    for block in (span for span in row.spans if span.kind == "block"):
        middle = (block.start + block.end) / 2
        free = [seen for seen in _over(block, sightings) if seen.marker in markers]
        if any(block.start <= marker.at <= block.end for marker in markers if marker.kind != "mark"):
            continue
        if free:
            marker = max((seen.marker for seen in free), key=lambda marker: marker.confidence)
            markers[markers.index(marker)] = replace(marker, at=middle)
        else:
            markers.append(Marker(middle, confidence=LEAST_CONFIDENCE))
    return tuple(sorted(markers, key=lambda marker: marker.at))


def _over(span: Span, sightings: list[Sighting]) -> list[Sighting]:
    things = (seen for seen in sightings if seen.marker.kind != "mark")
    return [seen for seen in things if seen.start < span.end and span.start < seen.end]


def _mended(row: Row, seen: Sighting, as_read: Row) -> Row:
    """A run ends at a break, so any sign of one at a run's tag is taken for one under it."""
    if seen.stands:
        return with_block(row, seen.start, seen.end)
    row = with_rock_under(row, seen.start, seen.end)
    hides_break = seen.marker.kind == "run" and not piece_through(as_read, seen.start, seen.end)
    return with_break_under(row, seen.start, seen.end) if hides_break else row
