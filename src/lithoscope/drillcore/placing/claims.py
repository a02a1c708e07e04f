"""What each board of a hole may say, weighed by how the photo's rock fits it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lithoscope.drillcore.placing.board_depths import Depths, depths_written
from lithoscope.drillcore.records.photo import MOST_FILL, Photo
from lithoscope.drillcore.records.tray import Row
from lithoscope.drillcore.records.writing import Line
from lithoscope.tables import METRES_IN

# The odds that none of a photo's claims is right, and that bare numbers are not in the job's unit.
NONE_RIGHT, OTHER_UNIT = 0.03, 0.1
# Rubble was drilled from at least this share of its length. Less recovery than USUAL_FILL counts against.
PACKED, USUAL_FILL = 0.7, 0.75
FILL_SD, OVERFULL = 0.1, 0.02
TOO_PRECISE = 0.25
MOST_CLAIMS = 8


@dataclass(frozen=True)
class Claim:
    from_m: float
    to_m: float
    odds: float = 1.0
    written: Depths | None = None

    @property
    def ends(self) -> tuple[float, float]:
        """To the centimetre, so that one box's base can be looked up as the next one's top."""
        return round(self.from_m, 2), round(self.to_m, 2)


def claims_of(hole: Sequence[Photo], unit: str) -> list[list[Claim]]:
    """For each photo, the likeliest first. The rock of the whole hole tells feet from metres."""
    written = [written_on(photo) for photo in hole]
    other = "m" if unit == "ft" else "ft"
    evidence = math.log(OTHER_UNIT)
    for photo, found in zip(hole, written, strict=True):
        given, rival = (
            sum(claim.odds for claim in _claims(photo, found, {each: 1})) for each in (unit, other)
        )
        evidence += math.log((NONE_RIGHT + rival) / (NONE_RIGHT + given))
    share = 0.5 + 0.5 * math.tanh(evidence / 2)
    units = {unit: 1 - share, other: share}
    return _as_precise([_claims(*each, units)[:MOST_CLAIMS] for each in zip(hole, written, strict=True)])


def _as_precise(claims: list[list[Claim]]) -> list[list[Claim]]:
    """A site writes its depths to one decimal or to two. A comma that is read as a 1 adds a decimal."""
    best = [own[0] for own in claims if own]
    odds = max(TOO_PRECISE, min(1, 2 * (sum(map(_has_hundredths, best)) + 1) / (len(best) + 1)))
    return [[replace(c, odds=c.odds * odds) if _has_hundredths(c) else c for c in own] for own in claims]


def _has_hundredths(claim: Claim) -> bool:
    written = claim.written
    return bool(written and any(round(value * 100) % 10 for value in (written.top, written.base)))


def _claims(photo: Photo, written: Sequence[Depths], units: dict[str, float]) -> list[Claim]:
    claims = []
    for depths in written:
        for unit, share in ({depths.unit: 1.0} if depths.unit else units).items():
            from_m, to_m = (round(value * METRES_IN[unit], 6) for value in (depths.top, depths.base))
            fit = room_for(photo, to_m - from_m) * fills(photo, to_m - from_m)
            claims.append(Claim(from_m, to_m, depths.odds * share * fit, depths))
    return sorted(claims, key=lambda claim: -claim.odds)


def room_for(photo: Photo, length_m: float) -> float:
    """1 where the rock can have come from this length of hole, and far less where there is too much."""
    if length_m <= 0:
        return 0
    fill = (photo.solid_m + PACKED * (photo.rock_m - photo.solid_m)) / length_m
    return (
        1 if fill <= MOST_FILL else max(math.exp(-(((fill - MOST_FILL) / FILL_SD) ** 2)), OVERFULL / fill**2)
    )


def fills(photo: Photo, length_m: float) -> float:
    """1 where little core would have been lost."""
    return min(1, photo.rock_m / length_m / USUAL_FILL) ** 3


def written_on(photo: Photo) -> tuple[Depths, ...]:
    if not (lines := board_lines(photo)):
        return ()
    first, last = (
        Row(row.start, row.end, row.diameter_px) for row in (photo.tray.rows[0], photo.tray.rows[-1])
    )
    return depths_written(lines, (first, last))


def board_lines(photo: Photo) -> tuple[Line, ...]:
    """The photo's writing, less its markers': a run's from and to are not the box's."""
    tags = [m.box_px for row in photo.tray.rows for m in row.markers if m.box_px and m.kind == "run"]

    def is_on_a_tag(line: Line) -> bool:
        x, y = line.point_at(0.5)
        return any(left < x < right and top < y < bottom for left, top, right, bottom in tags)

    return tuple(line for line in photo.writing.lines if not is_on_a_tag(line)) if photo.tray.rows else ()
