"""Which core counts towards RQD: as read, at worst and at best."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from lithoscope.drillcore.depth.segments import Segment
from lithoscope.drillcore.records.tray import ROCK

SOUND_MM = 100
# A piece's length is known to about this much, and to no better than two pixels.
LENGTH_DOUBT_MM = 5
SURE_BREAK = 0.8
SURE_MATERIAL = 0.7

# How rock meets the rock before it. `box`: cut to fit the tray. `row`: at a row's end, but not reaching it.
# `unseen`: beyond the photo's edge, so that it is neither a fracture nor a join.
Contact = Literal["natural", "mechanical", "box", "row", "unseen", "parted", "rubble"]
JOINED = ("mechanical", "box")


@dataclass(slots=True)
class Soundness:
    """A segment's contact with the rock above it, and the share of its length that is sound."""

    contact: Contact | None = None
    above: int | None = None
    low: float = 0
    counted: float = 0
    high: float = 0


def soundness_of(segments: Sequence[Segment]) -> list[Soundness]:
    """One for each segment of an unbroken sequence of trays."""
    found = [Soundness() for _ in segments]
    rock = [index for index, segment in enumerate(segments) if segment.kind in ROCK]
    for above, below in pairwise(rock):
        found[below].above = above
        found[below].contact = _contact(segments[above], segments[above + 1 : below], segments[below])

    def pieces(solid: Callable[[Segment], bool], joins: Callable[[int], bool]) -> Iterator[list[int]]:
        piece: list[int] = []
        for index in rock:
            usable = segments[index].span.sound and solid(segments[index])
            if piece and not (usable and joins(index)):
                yield piece
                piece = []
            if usable:
                piece.append(index)
        if piece:
            yield piece

    for piece in pieces(lambda segment: segment.kind == "solid", lambda i: found[i].contact in JOINED):
        if round(sum(segments[index].length_mm for index in piece), 1) >= SOUND_MM:
            for index in piece:
                found[index].counted = 1
    for piece in pieces(_may_be_solid, lambda i: _may_join(segments[i], found[i].contact)):
        if sum(segments[index].length_mm for index in piece) >= SOUND_MM - _doubt_mm(segments[piece[0]]):
            for index in piece:
                found[index].high = 1
    for piece in pieces(_is_surely_solid, lambda i: found[i].contact == "mechanical"):
        for index, share in zip(piece, _least_shares([segments[index] for index in piece]), strict=True):
            found[index].low = share
    return found


def _contact(above: Segment, between: Sequence[Segment], below: Segment) -> Contact:
    if "rubble" in (above.kind, below.kind):
        return "rubble"
    if any(segment.kind != "empty" for segment in between):
        return "parted"
    if below.above:
        return below.above.origin
    if (above.photo, above.row_number) == (below.photo, below.row_number):
        return "parted"
    ends = {above.ends_at, below.starts_at}
    return "row" if "short" in ends else "unseen" if "cut" in ends else "box"


def _is_sure(segment: Segment) -> bool:
    return segment.accepted or segment.span.confidence >= SURE_MATERIAL


def _is_surely_solid(segment: Segment) -> bool:
    return segment.kind == "solid" and _is_sure(segment)


def _may_be_solid(segment: Segment) -> bool:
    return segment.kind == "solid" or not _is_sure(segment)


def _may_join(segment: Segment, contact: Contact | None) -> bool:
    if contact == "natural" and segment.above and not segment.accepted:
        return segment.above.marked or segment.above.confidence < SURE_BREAK
    return contact in (*JOINED, "row", "unseen")


def _doubt_mm(segment: Segment) -> float:
    return max(LENGTH_DOUBT_MM, 2 * segment.mm_per_px)


def _least_shares(piece: Sequence[Segment]) -> Iterator[float]:
    """The share of each segment that stays sound if every possible break in the piece is real."""
    tops, cuts = [0.0], [0.0]
    for segment in piece:
        span = segment.span
        inside = (
            [] if segment.accepted else [d.at for d in segment.row.doubts if span.start < d.at < span.end]
        )
        cuts += [tops[-1] + (at - span.start) / (span.end - span.start) * segment.length_mm for at in inside]
        tops.append(tops[-1] + segment.length_mm)
    parts = pairwise(sorted([*cuts, tops[-1]]))
    sound = [(top, base) for top, base in parts if base - top >= SOUND_MM + _doubt_mm(piece[0])]
    for top, base in pairwise(tops):
        kept = sum(max(0, min(base, end) - max(top, start)) for start, end in sound)
        yield min(1, kept / (base - top)) if kept else 0
