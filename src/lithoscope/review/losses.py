"""Where a tray's lost core is drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

from lithoscope.drillcore.records.drilling import ROUNDING_M, overlap
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import ROCK

HAIR = 1e-6


@dataclass(frozen=True)
class ShownLoss:
    row: int
    at: float
    length_m: float | None


def placed_losses(photo: Photo) -> list[ShownLoss]:
    losses = photo.correction.losses if photo.correction and photo.tray.rows else ()
    return [ShownLoss(*loss.place_in(photo.tray), loss.length_m) for loss in losses]


def unplaced_losses(photo: Photo, log: CoreLog) -> Iterator[ShownLoss]:
    """Where the log has put lost core that no reviewer placed: beside rock of the interval that lost it."""
    rock = [piece for piece in log.pieces if piece.kind in ROCK and piece.from_m is not None]
    placed = {other.name: placed_losses(other) for other in log.photos}
    for interval in (each for each in log.intervals if each.from_m is not None and photo.name in each.photos):
        ends_m = interval.from_m or 0, interval.to_m or 0
        own = [piece for piece in rock if overlap([(piece.from_m or 0, piece.to_m or 0)], *ends_m) > HAIR]
        for zone in (zone for zone in log.zones if zone.code == "NR" and own):
            bases = [
                (p.photo, p.row - 1, p.span.end - HAIR) for p in own if (p.to_m or 0) <= zone.from_m + HAIR
            ]
            tops = [(p.photo, p.row - 1, p.span.start + HAIR) for p in own[len(bases) :]]
            sides = [*bases[-1:], *tops[:1]]
            length_m = overlap([(zone.from_m, zone.to_m)], *ends_m)
            is_placed = any(
                _is_beside(loss, *side[1:], log, side[0]) for side in sides for loss in placed[side[0]]
            )
            if length_m > ROUNDING_M and sides[0][0] == photo.name and not is_placed:
                yield ShownLoss(*sides[0][1:], length_m)


def _is_beside(loss: ShownLoss, row: int, at: float, log: CoreLog, photo: str) -> bool:
    """Whether no rock lies between a placed loss and a piece's end."""
    first, last = sorted([(loss.row, loss.at), (row, at)])
    rock = (piece for piece in log.pieces if piece.photo == photo and piece.kind in ROCK)
    return not any(first < (piece.row - 1, (piece.span.start + piece.span.end) / 2) < last for piece in rock)
