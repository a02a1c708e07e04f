"""A photo's core as one line of measured pieces, in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Span


def pieces_of(photo: Photo) -> Iterator[Piece]:
    """With the core loss that the user placed. A loss of no length takes what is lacking."""
    losses = photo.correction.losses if photo.correction and photo.tray.rows else ()
    places = [(*loss.place_in(photo.tray), 1000 * (loss.length_m or 0)) for loss in losses]
    for index, row in enumerate(photo.tray.rows):
        placed = [(at, length_mm) for on, at, length_mm in places if on == index]
        points = sorted([*(marker.at for marker in row.markers), *(at for at, _ in placed)])
        pieces = [_piece(photo, index, span) for span in _parted(row.spans or [Span(0, 1, "empty")], points)]
        for at, length_mm in placed:
            pieces.append(
                replace(_piece(photo, index, Span(at, at, "empty")), kind="loss", length_mm=length_mm)
            )
        # By middles, which moves a loss placed inside a solid piece to the piece's nearer end.
        yield from sorted(pieces, key=lambda piece: piece.span.start + piece.span.end)


def _parted(spans: Iterable[Span], points: Sequence[float]) -> Iterator[Span]:
    """Rubble parts anywhere: at a marker, or where core was lost."""
    for span in spans:
        for at in points if span.kind == "rubble" else ():
            if span.start + 1e-6 < at < span.end - 1e-6:
                yield replace(span, end=at)
                span = replace(span, start=at)
        yield span


def _piece(photo: Photo, index: int, span: Span) -> Piece:
    row = photo.tray.rows[index]
    length_mm = (span.end - span.start) * row.length_px * photo.mm_per_px[index]
    ends_px = row.point_at(span.start), row.point_at(span.end)
    return Piece(photo.hole, photo.name, index + 1, span.kind, None, None, length_mm, *ends_px, span=span)


def split(piece: Piece, share: float) -> tuple[Piece, Piece]:
    """The upper `share` of a piece, and the rest."""
    (x0, y0), (x1, y1), span = piece.top_px, piece.base_px, piece.span
    point, at = (x0 + share * (x1 - x0), y0 + share * (y1 - y0)), span.start + share * (span.end - span.start)
    upper = replace(piece, length_mm=share * piece.length_mm, base_px=point, span=replace(span, end=at))
    lower = replace(piece, length_mm=piece.length_mm - upper.length_mm, top_px=point, contact=None)
    return upper, replace(lower, span=replace(span, start=at))


def total_m(pieces: Iterable[Piece], *kinds: str) -> float:
    return sum(piece.length_mm for piece in pieces if piece.kind in kinds) / 1000
