"""What drillers and loggers left on a row: its markers, and what they and ink say of the rock."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lithoscope.drillcore.reading.marking_maps import Box, MarkingMaps, SeenMarker, box_round
from lithoscope.drillcore.reading.pieces import divided
from lithoscope.drillcore.reading.profile import BLOCK, Profile
from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Break, Marker, Point, Row, Span
from lithoscope.inference.session import Floats

# The confidence from which a marker is reported, and that from which it bears on the pieces.
SURE, FIRM = 0.5, 0.85
# The confidence in a marker that the profile gives by itself, where it is sure of a block.
BLOCK_EVIDENCE = 0.4
LONGEST_RUN_BLOCK = 2  # in diameters; a longer one is a spacer
# The shares of an end's trace that are ink, and that lie on a marker, at which the confidence in it halves.
INKED, COVERED = 0.5, 0.8
# In diameters round a marker: its shadow, and how near an end is at its edge.
SHADOW, EDGE = 0.06, 0.2
# The log-odds of a block in the middle of a marker that stands in the channel.
STANDING = 9.0
# The chances of each kind under a marker that hides the whole core. What is hidden should not add to RQD.
UNDER = np.array([[0.28], [0.38], [0], [0.34]], np.float32)
# A run ends at a break. The confidence in one that its tag hides whole, and the share of that which is left
# when the core shows unbroken beside the tag.
HIDDEN_BREAK, RUN_END = 0.6, 0.4


def divided_among_markings(
    profile: Profile, ends: Sequence[Break], maps: MarkingMaps, frame: StripFrame, joints: Floats
) -> Row:
    """The maps' row with its pieces, markers and Xs. The markings are weighed before the pieces are chosen.

    `joints` is the tracer's chance of a joint at each pixel of the strip in `frame`.
    """
    found = _borne_out(maps, profile)
    firm = [seen for seen in found if seen.marker.confidence >= FIRM and seen.marker.kind != "mark"]
    row = maps.frame.row
    row = divided(row, _with_markers(profile, firm, row), _ends_among(ends, firm, maps, frame, joints))
    return replace(row, markers=_seated(row, found), crosses=maps.crosses())


def _borne_out(maps: MarkingMaps, profile: Profile) -> list[SeenMarker]:
    """The markers that were seen, the surer where the profile has a block too."""

    def surer(seen: SeenMarker) -> SeenMarker:
        if seen.marker.kind == "mark" or not seen.on_axis:
            return seen
        evidence = BLOCK_EVIDENCE * float(profile.classes[BLOCK, _columns(profile, seen)].max())
        confidence = round(1 - (1 - seen.marker.confidence) * (1 - evidence), 3)
        return replace(seen, marker=replace(seen.marker, confidence=confidence))

    return list(map(surer, maps.markers()))


def _with_markers(profile: Profile, firm: Sequence[SeenMarker], row: Row) -> Profile:
    """A marker that stands in the channel is a block. One that lies on the core is none, and hides it."""
    for seen in sorted((seen for seen in firm if seen.on_axis), key=lambda seen: seen.stands):
        columns, log_odds = _columns(profile, seen), np.zeros(len(profile.ends), np.float32)
        if seen.stands:  # it may lean, and then takes up only the middle of its stretch
            log_odds[columns] = STANDING * np.hanning(columns.stop - columns.start + 2)[1:-1] ** 0.25
        else:
            classes, log_odds[columns] = profile.classes.copy(), -STANDING
            classes[:, columns] += _hiding(seen, row) * (UNDER - classes[:, columns])
            profile = replace(profile, classes=classes)
        profile = profile.weighed(log_odds, BLOCK)
    return profile


def _ends_among(
    ends: Sequence[Break], firm: Sequence[SeenMarker], maps: MarkingMaps, frame: StripFrame, joints: Floats
) -> list[Break]:
    """A line of ink, or the edge of a tag that lies on the core, is no end. But a run ends at its tag."""
    row = maps.frame.row
    lying = [seen.marker for seen in firm if not seen.stands]

    def discounted(end: Break) -> Break:
        """Each point of its trace counts as far as the tracer took it for a joint."""
        trace = end.trace or _square_across(row, end.at)
        x, y = frame.to_strip(trace).astype(int).T
        signs = maps.ink_at(trace), _under(lying, trace, SHADOW * row.diameter_px)
        weights = joints[y.clip(0, len(joints) - 1), x.clip(0, frame.width_px - 1)] + 0.05
        shares = np.average(signs, axis=1, weights=weights) / (INKED, COVERED)
        return replace(end, confidence=round(end.confidence / (1 + float(shares.max()) ** 8), 3))

    weighed, reach = list(map(discounted, ends)), EDGE * row.diameter_px / row.length_px
    for seen in (seen for seen in firm if seen.on_axis):
        near = [index for index, end in enumerate(ends) if seen.start - reach < end.at < seen.end + reach]
        if seen.stands and not near:
            weighed += [Break(at, SURE) for at in (seen.start, seen.end) if 0 < at < 1]
        elif (
            seen.marker.kind == "run" and not seen.stands and all(weighed[i].confidence < SURE for i in near)
        ):
            hint = max((ends[index].confidence for index in near), default=0)
            weighed.append(
                Break(seen.marker.at, round(min(1, RUN_END + hint + _hiding(seen, row)) * HIDDEN_BREAK, 3))
            )
    return weighed


def _seated(row: Row, found: Sequence[SeenMarker]) -> tuple[Marker, ...]:
    """The markers in order. Each block has one on it, or the log would take it for a sure run block."""
    markers = [seen.marker for seen in found]
    for block in (span for span in row.spans if span.kind == "block"):
        if any(block.start <= marker.at <= block.end for marker in markers if marker.kind != "mark"):
            continue
        middle = (block.start + block.end) / 2
        over = (seen.marker for seen in found if seen.start < block.end and block.start < seen.end)
        if free := [marker for marker in over if marker.kind != "mark" and marker in markers]:
            marker = max(free, key=lambda marker: marker.confidence)
            markers[markers.index(marker)] = replace(marker, at=middle)
        else:
            is_long = (block.end - block.start) * row.length_px > LONGEST_RUN_BLOCK * row.diameter_px
            confidence = round(BLOCK_EVIDENCE * block.confidence, 3)
            markers.append(
                Marker(middle, "spacer" if is_long else "run", confidence, box_px=_box_px(row, block))
            )
    return tuple(sorted(markers, key=lambda marker: marker.at))


def each_marker_once(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A marker on a divider is seen from both sides. It belongs to the row that is nearer."""

    def is_nearest(marker: Marker, row: Row) -> bool:
        rivals = (other for each in rows if each is not row for other in each.markers if _same(marker, other))
        return all(
            (abs(marker.across), marker.across) < (abs(other.across), other.across) for other in rivals
        )

    return tuple(replace(row, markers=tuple(m for m in row.markers if is_nearest(m, row))) for row in rows)


def _hiding(seen: SeenMarker, row: Row) -> float:
    """1 if a marker covers the core from side to side. A little that shows beside it tells much."""
    return float(_under([seen.marker], _square_across(row, seen.marker.at), 0).mean() ** 4)


def _columns(profile: Profile, seen: SeenMarker) -> slice:
    width = len(profile.ends)
    first = min(round(seen.start * width), width - 1)
    return slice(first, max(first + 1, round(seen.end * width)))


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


def _box_px(row: Row, span: Span) -> Box:
    sides = row.diameter_px / 2 * row.sideways
    return box_round([row.point_at(end) + side for end in (span.start, span.end) for side in (sides, -sides)])
