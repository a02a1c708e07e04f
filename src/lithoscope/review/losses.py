"""Where a tray's lost core is drawn."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.log import Piece, Zone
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


def unplaced_losses(photo: Photo, pieces: Sequence[Piece], zones: Iterable[Zone]) -> Iterator[ShownLoss]:
    """Where the log has put lost core that no reviewer placed."""
    rock, placed = [piece for piece in pieces if piece.kind in ROCK], placed_losses(photo)
    for zone in (zone for zone in zones if zone.code == "NR" and rock):
        bases = [(p.row - 1, p.span.end - HAIR) for p in rock if (p.to_m or 0) <= zone.from_m + HAIR]
        tops = [(p.row - 1, p.span.start + HAIR) for p in rock[len(bases) :]]
        above, below = max(bases, default=(-1, 0)), min(tops, default=(math.inf, 0))
        length_m = min(zone.to_m, photo.base_m) - max(zone.from_m, photo.top_m)
        if length_m > ROUNDING_M and not any(above <= (loss.row, loss.at) <= below for loss in placed):
            yield ShownLoss(*(bases[-1] if bases else tops[0]), length_m)
