"""The markers along a column: where each lies in the core, and which depths it may stand for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from lithoscope.drillcore.depth.alignment import Sign
from lithoscope.drillcore.placing.written_depths import possible_depths
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, ends_of, runs_between
from lithoscope.drillcore.records.log import LoggedMarker, Piece, TieSource
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import ROCK, Marker, Row

# Depths on a box are rough, so a run that ends this near a box's end may have its marker in the next box.
NEAR_EDGE_M = 0.5
# A run ends at a break, so a tag that lies within this many diameters of one is for that break.
TAG_REACH = 1.5
# Log-odds: a reviewer's depth; writing that the runs bear out, that they have no word on, and that they deny.
TYPED, BORNE_OUT, WRITTEN, DENIED = 30.0, 4.0, 2.0, -1.5


@dataclass(frozen=True)
class Sighting:
    """A marker `below_m` down the piece numbered `at`, with each possible depth's log-odds and source."""

    marker: LoggedMarker
    at: int
    below_m: float
    depths: dict[float, tuple[float, TieSource]]


class RockSums:
    """The solid core and the rubble above each piece of a column."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.solid_m, self.rubble_m = (
            list(accumulate((p.length_mm / 1000 * (p.kind == kind) for p in pieces), initial=0.0))
            for kind in ROCK
        )

    def between(self, first: int, last: int) -> tuple[float, float]:
        return self.solid_m[last] - self.solid_m[first], self.rubble_m[last] - self.rubble_m[first]

    def sign_of(self, seen: Sighting) -> Sign:
        confidence, is_run = seen.marker.confidence, seen.marker.kind == "run"
        return Sign(
            self.solid_m[seen.at] + seen.below_m,
            self.rubble_m[seen.at],
            {depth_m: odds for depth_m, (odds, _) in seen.depths.items()},
            false_per_m=0.05 + 0.5 * (1 - confidence) / max(confidence, 0.1) if is_run else 1,
            unlisted=is_run,
        )


def sightings_in(column: Column, unit: str) -> Iterator[Sighting]:
    """In order down the core."""
    ends_m = ends_of(column.runs)
    for (name, number), group in groupby(enumerate(column.pieces), lambda each: (each[1].photo, each[1].row)):
        photo, pieces = column.photo_named[name], list(group)
        row = photo.tray.rows[number - 1]
        for marker in markers_of(row):
            x, y = row.point_at(marker.at) + marker.across * row.diameter_px * row.sideways
            logged = LoggedMarker(
                column.hole,
                name,
                number,
                marker.kind,
                (float(x), float(y)),
                marker.text,
                confidence=marker.confidence,
            )
            yield Sighting(logged, *_among(pieces, marker, row), _depths(marker, photo, column, ends_m, unit))


def markers_of(row: Row) -> list[Marker]:
    """A block in the channel is a run's, unless a marker on it says what it is."""
    blocks = (span for span in row.spans if span.kind == "block")
    bare = (span for span in blocks if not any(span.start <= m.at <= span.end for m in row.markers))
    found = [*row.markers, *(Marker((s.start + s.end) / 2, confidence=s.confidence) for s in bare)]
    return sorted(found, key=lambda marker: marker.at)


def _among(pieces: Sequence[tuple[int, Piece]], marker: Marker, row: Row) -> tuple[int, float]:
    """The piece at whose top the marker lies, and how far below that if it lies on solid core."""
    for at, piece in pieces:
        span = piece.span
        if marker.at < span.end - 1e-6:
            above, below = marker.at - span.start, span.end - marker.at
            if piece.kind != "solid" or above <= 0:
                return at, 0
            if marker.kind == "run" and min(above, below) * row.length_px <= TAG_REACH * row.diameter_px:
                return at + (below < above), 0
            return at, piece.length_mm / 1000 * above / (above + below)
    return pieces[-1][0] + 1, 0


def _depths(
    marker: Marker, photo: Photo, column: Column, ends_m: Sequence[float], unit: str
) -> dict[float, tuple[float, TieSource]]:
    if marker.depth_m is not None:
        return {marker.depth_m: (TYPED, "review")}
    if marker.kind not in ("run", "mark"):
        return {}
    top_m, base_m = (photo.top_m - NEAR_EDGE_M, photo.base_m + NEAR_EDGE_M) if photo.has_depths else (0, 1e5)
    written = [depth_m for depth_m in possible_depths(marker.text, unit) if top_m <= depth_m <= base_m]
    if marker.kind == "mark":
        return dict.fromkeys(written, (WRITTEN, "writing"))
    depths: dict[float, tuple[float, TieSource]] = dict.fromkeys(
        ends_m[bisect_left(ends_m, top_m) : bisect_right(ends_m, base_m)], (DENIED * bool(written), "runs")
    )
    for depth_m in written:
        if (end_m := next((end for end in depths if abs(end - depth_m) <= ROUNDING_M), None)) is not None:
            depths[end_m] = BORNE_OUT, "writing"
        else:
            depths[depth_m] = DENIED if runs_between(column.runs, depth_m, depth_m) else WRITTEN, "writing"
    return depths
