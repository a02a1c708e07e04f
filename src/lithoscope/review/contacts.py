"""A reviewer's word on contacts. It is kept with the solid piece below each, perhaps in the next tray."""

from collections.abc import Iterable
from typing import Any

from lithoscope.drillcore.corrections import row_edits, span_edits
from lithoscope.drillcore.records.log import CoreLog, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Tray

# The row and the span at whose top a contact lies.
Top = tuple[int, int]


def top_of(piece: Piece, photo: Photo) -> Top:
    spans = photo.tray.rows[piece.row - 1].spans
    return piece.row - 1, next(index for index, span in enumerate(spans) if span.start == piece.span.start)


def with_said(tray: Tray, tops: Iterable[Top], **said: Any) -> Tray:
    """`said` has the contacts' `origin` or `description`."""
    for row, index in tops:
        tray = row_edits.replace_row(tray, row, span_edits.set_contact(tray.rows[row], index, **said))
    return tray


def next_down(log: CoreLog, photo: Photo) -> tuple[Photo, Top]:
    """The photo that holds the contact under this one's last piece, and that contact."""
    for piece in log.pieces:
        if piece.contact and piece.contact.above_photo == photo.name != piece.photo:
            lower = next(other for other in log.photos if other.name == piece.photo)
            return lower, top_of(piece, lower)
    raise ValueError("This tray's last piece meets no solid core in the next")


def pinned(log: CoreLog, photo: Photo) -> Tray:
    """Its tray, with each origin that a calibration or the slider gave stored as the reviewer's own."""
    tray = photo.tray
    for piece in (piece for piece in log.pieces if piece.photo == photo.name):
        if piece.contact and piece.contact.origin_from in ("calibration", "review"):
            tray = with_said(tray, [top_of(piece, photo)], origin=piece.contact.origin)
    return tray
