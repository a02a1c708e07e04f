"""A photo's core as one line of measured stretches, in reading order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lithoscope.drillcore.corrections.correction import CoreLoss
from lithoscope.drillcore.measuring.scale import REACH, RowEnd, row_ends
from lithoscope.drillcore.records.tray import Break, Kind, Row, Span, Tray


@dataclass(slots=True)
class Segment:
    """A span with its length, or core loss that the user placed; a loss of length 0 takes what is lacking.

    `above` is the break that parts it from the solid span before it in its row. `ends` are its row's.
    """

    photo: str
    row_number: int
    row: Row
    span: Span
    kind: Kind | Literal["loss"]
    length_mm: float
    mm_per_px: float
    above: Break | None = None
    accepted: bool = False
    unwrapped: bool = False
    ends: tuple[RowEnd, RowEnd] = ("wall", "wall")

    @property
    def diameter_px(self) -> float:
        return self.row.diameter_px / (3.1416 if self.unwrapped else 1)

    @property
    def starts_at(self) -> RowEnd:
        return self.ends[0] if self._reaches(self.span.start) else "short"

    @property
    def ends_at(self) -> RowEnd:
        return self.ends[1] if self._reaches(1 - self.span.end) else "short"

    def _reaches(self, gap: float) -> bool:
        return gap * self.row.length_px <= REACH * self.diameter_px


def segments_of(
    photo: str,
    tray: Tray,
    scales: Sequence[float],
    losses: Sequence[CoreLoss] = (),
    accepted: bool = False,
    unwrapped: bool = False,
) -> Iterator[Segment]:
    places = [(*loss.place_in(tray), loss.length_m or 0) for loss in losses]
    for index, (row, scale, ends) in enumerate(zip(tray.rows, scales, row_ends(tray), strict=True)):
        row_mm, breaks = row.length_px * scale, iter(row.breaks)
        segments: list[Segment] = []
        for span in row.spans or (Span(0, 1, "empty"),):
            follows_solid = span.kind == "solid" and bool(segments) and segments[-1].kind == "solid"
            above = next(breaks, None) if follows_solid else None
            length_mm = (span.end - span.start) * row_mm
            segments.append(
                Segment(
                    photo, index + 1, row, span, span.kind, length_mm, scale, above, accepted, unwrapped, ends
                )
            )
        segments += (
            Segment(photo, index + 1, row, Span(at, at, "empty"), "loss", 1000 * length_m, scale)
            for row_index, at, length_m in places
            if row_index == index
        )
        # By middles, which moves a loss placed inside a piece to the piece's nearer end.
        yield from sorted(segments, key=lambda segment: segment.span.start + segment.span.end)


def total_m(segments: Sequence[Segment], *kinds: str) -> float:
    return sum(segment.length_mm for segment in segments if segment.kind in kinds) / 1000
