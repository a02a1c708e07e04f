"""The step that gives a photo its scale, and the lengths that follow from it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median

from lithoscope.drillcore.measuring.rulers import SAME_TRAY
from lithoscope.drillcore.measuring.scale import is_of_size, is_unwrapped, row_scales, within
from lithoscope.drillcore.records.log import Piece
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import ROCK, Span


def measure(photo: Photo, options: LogOptions) -> Photo:
    if not photo.tray.rows:
        return replace(photo, counted=False).with_problems("No core was found in this photo.")
    if photo.ruled_m and options.scale_from != "review":
        options = replace(options, row_length_m=photo.ruled_m, scale_from="ruler")
    given = "row length" if options.row_length_m else "diameter"
    scale_from: str = given if options.scale_from == "given" else options.scale_from
    # More rulers give a slightly different scale. Only the user changes that of an accepted tray.
    if (footing := photo.footing) and scale_from == "ruler":
        photo = photo.with_problems(*_against_rulers(photo, footing.row_length_m, options))
        options, scale_from = replace(options, row_length_m=footing.row_length_m), footing.scale_from
    scales = row_scales(photo.tray, options)
    unwrapped = is_unwrapped(photo.tray, scales, options)
    rows = list(zip(photo.tray.rows, scales, strict=True))
    spans = [(s.kind, (s.end - s.start) * row.length_px * scale) for row, scale in rows for s in row.spans]
    width_mm = median(row.diameter_px * scale for row, scale in rows) / (math.pi if unwrapped else 1)
    return replace(
        photo,
        mm_per_px=scales,
        scale_from=scale_from,
        unwrapped=unwrapped,
        solid_m=sum(length_mm for kind, length_mm in spans if kind == "solid") / 1000,
        rock_m=sum(length_mm for kind, length_mm in spans if kind in ROCK) / 1000,
        channels_m=sum(row.length_px * scale for row, scale in rows) / 1000,
        width_mm=width_mm,
        diameter_mm=options.diameter_mm if is_of_size(width_mm, options) else None if unwrapped else width_mm,
    )


def _against_rulers(photo: Photo, kept_m: float, options: LogOptions) -> Iterator[str]:
    if photo.accepted and not within(ruled_m := options.row_length_m or kept_m, kept_m, SAME_TRAY):
        yield (
            f"The rulers now make its rows {options.show(ruled_m)} long. It keeps the {options.show(kept_m)} "
            "that it was accepted with. If the rulers are right, take back its acceptance in review."
        )


# A photo's core as one line of measured pieces, in reading order.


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
