"""Core laid end to end, with its depths if it has any: the source of pieces, fractures and indices."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from lithoscope.drillcore.depth.anchors import Chain, find_anchors
from lithoscope.drillcore.depth.depths import Part, lay_down
from lithoscope.drillcore.depth.segments import Segment
from lithoscope.drillcore.indices.ratings import LEAST_ROCK_M, Tally
from lithoscope.drillcore.indices.soundness import JOINED, soundness_of
from lithoscope.drillcore.measured import Measured
from lithoscope.drillcore.reading.roughness import jrc
from lithoscope.drillcore.records.log import Fracture, Piece, Zone
from lithoscope.drillcore.records.options import LossAt
from lithoscope.drillcore.records.tray import ROCK, Break, JointShape

NATURAL = ("natural", "row", "parted")


class Column:
    """A chain of photos, or a single photo that has no depths and is laid down from zero."""

    def __init__(self, hole: str, core: Chain | Measured, loss_at: LossAt = "base") -> None:
        self.hole, self.segments = hole, core.segments
        self.photos = core.photos if isinstance(core, Chain) else [core]
        self.has_depths = isinstance(core, Chain)
        self.soundness = soundness_of(self.segments)
        self.faults: list[tuple[str, str]] = []
        if isinstance(core, Chain):
            anchors, mismatches = find_anchors(core)
            self.parts, faults = lay_down(core, anchors, self.soundness, loss_at)
            self.faults = [*((photo.name, fault) for photo, fault in mismatches), *faults]
        else:
            depths = accumulate((s.length_mm / 1000 * (s.kind in ROCK) for s in self.segments), initial=0.0)
            self.parts = [Part(*ends, index) for index, ends in enumerate(pairwise(depths))]
        self._tops = {part.at: round(part.from_m, 6) for part in reversed(self.parts)}
        self._bases = {part.at: round(part.to_m, 6) for part in self.parts}
        self._starts = list(accumulate((len(photo.segments) for photo in self.photos), initial=0))

    def tally(self, from_m: float, to_m: float) -> tuple[Tally, list[Measured]]:
        """What lies between two depths, and in which photos. A fracture on a boundary counts below it."""
        tally, seen = Tally(), {}
        first = bisect_right(self.parts, from_m, key=lambda part: part.to_m)
        for top_m, base_m, at in self.parts[first : bisect_left(self.parts, to_m, key=lambda p: p.from_m)]:
            if at is not None and self.segments[at].kind in ROCK:
                seen[bisect_right(self._starts, at) - 1] = True
                self._add(tally, at, min(to_m, base_m) - max(from_m, top_m))
                if round(top_m, 6) == self._tops[at] and from_m <= self._tops[at] < to_m:
                    self._add_contact(tally, at)
                if round(base_m, 6) == self._bases[at] <= to_m and self.segments[at].kind == "solid":
                    tally.rubble_ends += self._next_is_rubble(at)
        return tally, [self.photos[index] for index in seen]

    def tally_photo(self, number: int) -> Tally:
        """A photo's own core at its measured length."""
        tally = Tally()
        for at in self._indices(number):
            if self.segments[at].kind in ROCK:
                self._add(tally, at, self.segments[at].length_mm / 1000)
        return tally

    def _add(self, tally: Tally, at: int, length_m: float) -> None:
        sound = self.soundness[at]
        if self.segments[at].kind == "solid":
            tally.solid_m += length_m
        else:
            tally.rubble_m += length_m
        tally.sound_m += sound.counted * length_m
        tally.low_m += sound.low * length_m
        tally.high_m += sound.high * length_m

    def _add_contact(self, tally: Tally, at: int) -> None:
        contact = self.soundness[at].contact
        tally.fractures += contact in NATURAL
        tally.rubble_ends += contact == "rubble" and self.segments[at].kind == "solid"

    def _next_is_rubble(self, at: int) -> bool:
        below = (self.soundness[index].contact for index in range(at + 1, len(self.segments)))
        return next(filter(None, below), None) == "rubble"

    def _indices(self, number: int) -> range:
        return range(self._starts[number], self._starts[number + 1])

    def pieces(self, number: int) -> Iterator[Piece]:
        """Those of the photo with that number in the column. Blocks and gaps take up no depth."""
        for at in self._indices(number):
            s, sound = self.segments[at], self.soundness[at]
            if s.kind != "loss":
                yield Piece(
                    self.hole,
                    s.photo,
                    s.row_number,
                    s.kind,
                    self._tops[at] if self.has_depths else None,
                    self._bases[at] if self.has_depths else None,
                    s.length_mm,
                    s.row.point_at(s.span.start),
                    s.row.point_at(s.span.end),
                    in_rqd=bool(sound.counted),
                    joined=sound.contact in JOINED,
                )

    def fractures(self, number: int) -> Iterator[Fracture]:
        """Every parting of two solid pieces, but for those where core was cut to fit the box."""
        for at in self._indices(number):
            sound = self.soundness[at]
            if sound.above is not None and sound.contact in (*NATURAL, "mechanical"):
                depth_m = self._tops[at] if self.has_depths else None
                yield _fracture(self.hole, self.segments[sound.above], self.segments[at], depth_m)

    def zones(self) -> Iterator[Zone]:
        def code(part: Part) -> str:
            return "loss" if part.at is None else self.segments[part.at].kind

        for kind, group in groupby((part for part in self.parts if part.to_m > part.from_m), code):
            parts: Sequence[Part] = list(group)
            from_m, to_m = round(parts[0].from_m, 6), round(parts[-1].to_m, 6)
            if kind != "solid" and to_m - from_m >= LEAST_ROCK_M:
                yield Zone(self.hole, from_m, to_m, "NR" if kind == "loss" else "NI")


def _fracture(hole: str, above: Segment, below: Segment, depth_m: float | None) -> Fracture:
    found = below.above or Break(below.span.start, min(above.span.confidence, below.span.confidence))
    # The ellipse is fitted to half a cylinder, which an unwrapped scan does not show.
    shape = JointShape(gap_px=found.shape.gap_px) if below.unwrapped else found.shape
    return Fracture(
        hole,
        below.photo,
        below.row_number,
        depth_m,
        below.row.point_at(found.at),
        found.origin,
        found.confidence,
        found.marked,
        shape.alpha_deg,
        shape.alpha_sd_deg,
        gap_mm=None if shape.gap_px is None else shape.gap_px * below.mm_per_px,
        jrc=jrc(shape, below.mm_per_px) if shape.roughness_px else None,
    )
