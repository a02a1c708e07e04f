"""The step that says which core counts towards RQD: as read, at worst and at best."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.indices.doubts import mm_into, rivals_in
from lithoscope.drillcore.records.calibration import SOUND_MM, STANDARD, Calibration
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, overlap
from lithoscope.drillcore.records.log import Contact, Piece
from lithoscope.drillcore.records.tray import ROCK

# A piece's length is known to about this much, and to no better than two pixels.
LENGTH_DOUBT_MM = 5


def sound_part[Lengths: (float, NDArray[np.float64])](
    length_mm: Lengths, calibration: Calibration
) -> Lengths:
    """The fraction of a stick that counts in RQD: on average, if its unseen breaks lie at random.

    In a long stick that is Priest and Hudson's curve.

    >>> round(sound_part(1e9, Calibration(unseen_per_m=10)), 4), sound_part(100.0, Calibration())
    (0.7358, 1.0)
    """
    least_mm = calibration.sound_from_mm
    breaks = calibration.unseen_per_m * least_mm / 1000
    is_long = length_mm >= least_mm - 0.05
    return is_long * math.exp(-breaks) * (1 + breaks * (1 - least_mm / (length_mm + 1e-9)))


def with_soundness(column: Column, calibration: Calibration) -> Column:
    pieces, photos = column.pieces, column.photo_named
    parting = [index for index, piece in enumerate(pieces) if _takes_depth(piece)]
    # At best, a loss that was only assumed lies somewhere else.
    surely_parting = [index for index in parting if not pieces[index].assumed]
    solid = {index for index in parting if pieces[index].kind == "solid" and pieces[index].span.sound}

    def length_mm(stick: Sequence[int]) -> float:
        return sum(pieces[index].length_mm for index in stick)

    joined, high, low, counted = set[int](), dict[int, float](), dict[int, float](), dict[int, float]()
    for stick in _sticks(pieces, parting, solid, _is_mechanical):
        joined.update(stick[1:])
        habit = STANDARD if photos[pieces[stick[0]].photo].accepted else calibration
        counted |= dict.fromkeys(stick, sound_part(length_mm(stick), habit))
    least_mm = min(SOUND_MM, calibration.sound_from_mm)
    for stick in _sticks(pieces, surely_parting, solid, lambda contact: contact.may_join):
        if length_mm(stick) >= least_mm - _doubt_mm(pieces[stick[0]], column):
            high |= dict.fromkeys(stick, 1.0)
    for index in parting:
        if (piece := pieces[index]).kind == "rubble" and not photos[piece.photo].accepted:
            rivals = rivals_in(piece, photos[piece.photo].tray.rows[piece.row - 1])
            lengths_mm = (base_mm - top_mm for rival, top_mm, base_mm in rivals if rival.kind == "solid")
            if sound_mm := sum(mm for mm in lengths_mm if mm >= least_mm - _doubt_mm(piece, column)):
                high[index] = sound_mm / piece.length_mm
    for stick in _sticks(pieces, parting, solid, _is_surely_mechanical):
        shortest_mm = max(SOUND_MM, calibration.sound_from_mm) + _doubt_mm(pieces[stick[0]], column)
        low.update(zip(stick, _least_shares([pieces[i] for i in stick], shortest_mm, column), strict=True))

    def judged(index: int, piece: Piece) -> Piece:
        part = counted.get(index, 0)
        least, most = part * low.get(index, 0), high.get(index, 0)
        return replace(
            piece, in_rqd=part > 0, joined=index in joined, rqd_share=100 * part, low=least, high=most
        )

    pieces = tuple(judged(i, piece) if i in high or i in joined else piece for i, piece in enumerate(pieces))
    return replace(column, pieces=pieces)


def _takes_depth(piece: Piece) -> bool:
    """Rock, or more lost core than rounding explains."""
    return piece.kind in ROCK or (piece.to_m or 0) - (piece.from_m or 0) > ROUNDING_M


def _is_mechanical(contact: Contact) -> bool:
    return contact.origin == "mechanical"


def _is_surely_mechanical(contact: Contact) -> bool:
    return contact.origin == "mechanical" and contact.origin_from in ("review", "x mark")


def _sticks(
    pieces: Sequence[Piece], numbers: Sequence[int], solid: set[int], joins: Callable[[Contact], bool]
) -> Iterator[list[int]]:
    """Of these numbers, those of `solid` pieces that count as one. Any other piece ends a stick."""
    stick: list[int] = []
    for index in numbers:
        if stick and not (index in solid and (contact := pieces[index].contact) and joins(contact)):
            yield stick
            stick = []
        if index in solid:
            stick.append(index)
    if stick:
        yield stick


def _doubt_mm(piece: Piece, column: Column) -> float:
    return max(LENGTH_DOUBT_MM, 2 * column.photo_named[piece.photo].mm_per_px[piece.row - 1])


def _least_shares(stick: Sequence[Piece], shortest_mm: float, column: Column) -> Iterator[float]:
    """The share of each piece that stays sound if every doubt in the stick goes against it."""
    tops, cuts = [0.0], [(0.0, 0.0)]
    for piece in stick:
        span, photo, top = piece.span, column.photo_named[piece.photo], tops[-1]
        if not photo.accepted:
            row = photo.tray.rows[piece.row - 1]
            inside = (mm_into(piece, doubt.at) for doubt in row.doubts if span.start < doubt.at < span.end)
            cuts += [(top + at_mm, top + at_mm) for at_mm in inside]
            cuts += [(top + first, top + last) for _, first, last in rivals_in(piece, row)]
        tops.append(top + piece.length_mm)
    cuts = sorted([*cuts, (tops[-1], tops[-1])])
    left = zip(accumulate((last for _, last in cuts), max), (first for first, _ in cuts[1:]), strict=False)
    sound = [(top, base) for top, base in left if base - top >= shortest_mm]
    for top, base in pairwise(tops):
        kept = overlap(sound, top, base)
        yield min(1, kept / (base - top)) if kept else 0
