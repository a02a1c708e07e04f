"""The places in a tray where the model is unsure, and where the answer would change RQD."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from lithoscope.drillcore.indices.soundness import SURE_MATERIAL
from lithoscope.drillcore.measuring.contacts import SURE_BREAK
from lithoscope.drillcore.records.calibration import SOUND_MM
from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row

# A point of RQD in a run of 3 m.
LEAST_STAKE_MM = 30


@dataclass(frozen=True, order=True)
class Doubt:
    """`stake_mm` of core would come to count in RQD, or cease to, if the model is wrong here."""

    row: int
    at: float
    kind: Literal["possible break", "faint break", "faint X", "solid", "rubble"]
    stake_mm: float


def doubts_of(photo: Photo, pieces: Sequence[Piece]) -> list[Doubt]:
    """In order down the core."""
    rows = photo.tray.rows
    inside = (doubt for piece in pieces for doubt in _inside(piece, rows[piece.row - 1]))
    solids = [piece for piece in pieces if piece.kind == "solid"]
    between = (doubt for above, below in pairwise(solids) for doubt in _between(above, below, rows))
    return sorted(doubt for doubt in (*inside, *between) if doubt.stake_mm >= LEAST_STAKE_MM)


def _inside(piece: Piece, row: Row) -> Iterator[Doubt]:
    span, middle = piece.span, (piece.span.start + piece.span.end) / 2
    if span.confidence < SURE_MATERIAL and piece.in_rqd:
        yield Doubt(piece.row - 1, middle, "solid", piece.length_mm)
    if span.confidence < SURE_MATERIAL and span.kind == "rubble" and piece.length_mm >= SOUND_MM:
        yield Doubt(piece.row - 1, middle, "rubble", piece.length_mm)
    for at in (doubt.at for doubt in row.doubts if piece.in_rqd and span.start < doubt.at < span.end):
        parts_mm = (
            abs(at - end) / (span.end - span.start) * piece.length_mm for end in (span.start, span.end)
        )
        yield Doubt(piece.row - 1, at, "possible break", sum(mm for mm in parts_mm if mm < SOUND_MM))


def _between(above: Piece, below: Piece, rows: Sequence[Row]) -> Iterator[Doubt]:
    contact = below.contact
    if not contact or contact.origin == "mechanical" or below.span.origin:
        return
    is_faint = contact.kind == "break" and contact.confidence < SURE_BREAK
    if (is_faint or contact.marked) and above.length_mm + below.length_mm >= SOUND_MM:
        stake_mm = sum(piece.length_mm for piece in (above, below) if piece.span.sound and not piece.in_rqd)
        at = rows[below.row - 1].position_of(contact.at_px)
        yield Doubt(below.row - 1, at, "faint X" if contact.marked else "faint break", stake_mm)
