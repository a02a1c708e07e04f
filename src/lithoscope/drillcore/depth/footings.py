"""Choosing the ties that the rock has room between, while those of accepted trays stay as they were."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from lithoscope.drillcore.depth.alignment import ColumnMarker, RockSums, boxes_of
from lithoscope.drillcore.measuring.scale import row_length_m_of
from lithoscope.drillcore.placing.fit import least_m
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, ends_of, runs_between
from lithoscope.drillcore.records.footing import Core, Footing, Tie, edition_of
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import CERTAIN
from lithoscope.drillcore.records.tray import Point

Ties = list[tuple[Tie, Point | None]]
# The tie that each marker stands for.
Found = dict[ColumnMarker, Tie]


def footings_in(column: Column, digests: Mapping[str, str]) -> Iterator[tuple[Photo, Footing]]:
    """Of a tied column's accepted trays, and of those whose core lies between the same two ties as theirs.

    `digests` has the digest that each photo now has, by the one that it had.
    """
    boxes = {name: (top.at, base.at) for name, (top, base) in boxes_of(column).items()} if column.ties else {}
    places = [each.at for each in column.ties]
    photos = [photo for photo in column.photos if photo.mm_per_px]
    reaches = {}
    for photo in (photo for photo in photos if photo.accepted and photo.name in boxes):
        first, last = boxes[photo.name]
        reaches[photo] = places[bisect_right(places, first) - 1], places[bisect_left(places, last)]
    for photo in photos:
        first, last = boxes.get(photo.name, (0, 0))
        sharing = (other for other, (top, base) in reaches.items() if top < last and first < base)
        if served := [photo] if photo.accepted else list(sharing):
            footing = Footing(
                edition=edition_of(photo.correction),
                serves={digests[other.digest]: edition_of(other.correction) for other in served},
                row_length_m=row_length_m_of(photo),
                scale_from=photo.scale_from,
            )
            yield photo, _placed(footing, photo, column, first, last) if boxes else footing


def _placed(footing: Footing, photo: Photo, column: Column, first: int, last: int) -> Footing:
    markers = {marker.depth_m: marker for marker in column.markers if marker.used}
    ties: Ties = []
    for each in column.ties[bisect_left(column.ties, (first,)) : bisect_left(column.ties, (last + 1,))]:
        # The end of a box is that of both its photos. A marker's tie is its own photo's.
        marker = None if each.source == "photo" else markers[each.given_m]
        if not marker or marker.photo == photo.name:
            ties.append((each._replace(at=each.at - first), marker.at_px if marker else None))
    holes = ((photo.hole, CERTAIN),) if photo.place.holes else ()
    place = replace(photo.place, offers=(), corners_m=((), ()), holes=holes, is_held=True)
    return replace(footing, place=place, core=_core_of(photo, column, last - first), ties=tuple(ties))


def _core_of(photo: Photo, column: Column, pieces: int) -> Core:
    ends_m = ends_of(runs_between(column.runs, photo.top_m, photo.base_m))
    inner_m = tuple(end_m for end_m in ends_m if photo.top_m < end_m < photo.base_m)
    return Core(pieces, round(photo.rock_m, 3), inner_m)


class HeldTies:
    """The ties that a column's footings hold. Markers and the ends of boxes only fill in between them.

    A photo's ties are held while its core, its depths and its runs are as they were.
    """

    def __init__(
        self, column: Column, boxes: Mapping[str, tuple[Tie, Tie]], edges: Sequence[Tie], sums: RockSums
    ) -> None:
        self._column, self._boxes, self._sums = column, boxes, sums
        self._held: dict[str, Ties] = {}
        for photo in (photo for photo in column.photos if photo.place.is_held):
            first, last = (edge.at for edge in boxes[photo.name])
            if (footing := photo.footing) and footing.core == _core_of(photo, column, last - first):
                self._held[photo.name] = [(own._replace(at=first + own.at), px) for own, px in footing.ties]
        ties = {own for held in self._held.values() for own, _ in held}
        ends = [(edge.at, edge.depth_m) for edge in (edges[0], edges[-1])]
        inner = (own for own in ties if own[:2] not in ends and column.top_m <= own.depth_m <= column.base_m)
        self._anchors = [edges[0], *sorted(inner), edges[-1]]
        self._places = [anchor.at for anchor in self._anchors]
        settled = {edge.at for name in self._held for edge in boxes[name]}
        self._edges = [edge for edge in edges[1:-1] if edge.at not in settled]

    def reconciled(self, found: Found, markers: Sequence[ColumnMarker]) -> tuple[Found, Found]:
        """The markers' ties that are held or that fit among those, and the ones that contradict them."""
        kept, refused = Found(), Found()
        for name, group in groupby(markers, lambda seen: seen.marker.photo):
            own = list(group)
            for tie, at_px in self._held.get(name, ()):
                if at_px and (there := [seen for seen in own if seen.at == tie.at]):
                    kept[min(there, key=lambda seen: math.dist(seen.marker.at_px, at_px))] = tie
        taken_m = {tie.given_m for tie in kept.values()}
        for seen, tie in found.items():
            if tie.given_m in taken_m and not (seen in kept and kept[seen].given_m != tie.given_m):
                continue
            if seen in kept or not self._has_room(tie, self._stretch_of(seen)):
                refused[seen] = tie
            elif seen.marker.photo not in self._held or self._is_at_an_anchor(tie):
                kept[seen] = tie
        return kept, refused

    def fitted(self, found: Found) -> list[Tie]:
        """All the column's ties."""
        marked, edges = defaultdict(list), defaultdict(list)
        for seen in (seen for seen in found if seen.marker.photo not in self._held):
            marked[self._stretch_of(seen)].append(found[seen])
        for edge in self._edges:
            edges[self._stretch_at(edge.at)].append(edge)
        ties = self._anchors[:1]
        for index, (top, base) in enumerate(pairwise(self._anchors)):
            ties += fitted_ties(marked[index], [top, *edges[index], base], self._column, self._sums)[1:]
        return ties

    def _stretch_of(self, seen: ColumnMarker) -> int:
        """The number of the anchor above a marker."""
        is_held = seen.marker.photo in self._held
        return self._stretch_at(seen.at if is_held else self._boxes[seen.marker.photo][0].at)

    def _stretch_at(self, at: int) -> int:
        return min(bisect_right(self._places, at), len(self._places) - 1) - 1

    def _is_at_an_anchor(self, tie: Tie) -> bool:
        """As is a marker at the very end of a box, which moves nothing."""
        near = self._anchors[max(0, (index := self._stretch_at(tie.at)) - 1) : index + 2]
        return any(abs(anchor.depth_m - tie.depth_m) <= MARK_DOUBT_M for anchor in near)

    def _has_room(self, tie: Tie, stretch: int) -> bool:
        """Whether the rock fits between it and the held ties on either side."""
        top, base = self._anchors[stretch : stretch + 2]
        sides = [(top, tie)] * (stretch > 0) + [(tie, base)] * (base is not self._anchors[-1])
        return all(has_room(above, below, self._sums) for above, below in sides)


# Making markers and the ends of boxes into one list of ties, between which the rock has room.

# A depth that is written on the core is this far out, at most, without meaning that core was lost.
MARK_DOUBT_M = 0.06


def fitted_ties(marked: Sequence[Tie], edges: Sequence[Tie], column: Column, sums: RockSums) -> list[Tie]:
    """From the first of `edges` to the last, which do not move."""
    firm = _firm(marked, edges, column)
    ties = [*(each for pair in pairwise(firm) for each in _with_edges(*pair, edges, column, sums)), firm[-1]]
    boxes_ends = (index for index, each in enumerate(ties[1:-1], 1) if each.source == "photo")
    for first, last in pairwise([0, *boxes_ends, len(ties) - 1]):
        ties[first : last + 1] = _eased(ties[first : last + 1], sums)
    return ties


def has_room(above: Tie, below: Tie, sums: RockSums) -> bool:
    return least_m(*sums.between(above.at, below.at)) <= below.depth_m - above.depth_m + MARK_DOUBT_M


def _firm(marked: Sequence[Tie], edges: Sequence[Tie], column: Column) -> list[Tie]:
    """The markers, and the ends of boxes at which runs end. A marker outranks a box's end at its depth."""
    top, base = edges[0], edges[-1]
    taken = {round(each.given_m, 2) for each in (top, *marked, base)}
    unmarked = {
        round(end, 2) for end in ends_of(runs_between(column.runs, top.depth_m, base.depth_m))
    } - taken
    inner = sorted([*marked, *(edge for edge in edges[1:-1] if round(edge.depth_m, 2) in unmarked)])
    return [top, *(each for each in inner if top.depth_m < each.depth_m < base.depth_m), base]


def _with_edges(top: Tie, base: Tie, edges: Sequence[Tie], column: Column, sums: RockSums) -> list[Tie]:
    """The ends of boxes hold if the core fits. Within one run, they must squeeze no rock and part no loss."""

    def fits(above: Tie, below: Tie) -> bool:
        needed_m = least_m(*sums.between(above.at, below.at))
        return above.source == below.source == "photo" or needed_m <= below.depth_m - above.depth_m + 1e-9

    inner = [edge for edge in edges[bisect_right(edges, top) : bisect_right(edges, base)] if edge != base]
    ties = [top, *(edge for edge in inner if fits(top, edge) and fits(edge, base))]
    from_m, to_m = top.given_m + ROUNDING_M, base.given_m - ROUNDING_M
    in_one_run = any(r.from_m <= from_m and to_m <= r.to_m for r in runs_between(column.runs, from_m, to_m))
    squeezes = any(sums.rock_m(a.at, b.at) > b.depth_m - a.depth_m for a, b in pairwise([*ties, base]))
    parts_loss = any(piece.kind == "loss" for piece in column.pieces[top.at : base.at])
    return [top] if in_one_run and (squeezes or parts_loss) else ties


def _eased(ties: list[Tie], sums: RockSums) -> list[Tie]:
    """Between two ends of boxes. A marker lies only about where it belongs, so it gives way to the rock."""
    needed_m = [least_m(*sums.between(above.at, below.at)) for above, below in pairwise(ties)]
    squeeze = min(1, (ties[-1].depth_m - ties[0].depth_m) / (sum(needed_m) or 1))
    inner = range(1, len(ties) - 1)
    for index in inner:  # down, until the rock above it has room
        above, own = ties[index - 1], ties[index]
        depth_m = max(own.depth_m, above.depth_m + squeeze * needed_m[index - 1])
        full_m = above.depth_m + sums.rock_m(above.at, own.at)
        is_on_core = own.depth_m != own.given_m and own.source != "review"
        is_full = is_on_core and abs(depth_m - full_m) < MARK_DOUBT_M
        ties[index] = own._replace(depth_m=full_m if is_full else depth_m)
    for index in reversed(inner):  # and up, until the rock below it has
        deepest_m = ties[index + 1].depth_m - squeeze * needed_m[index]
        ties[index] = ties[index]._replace(depth_m=min(ties[index].depth_m, deepest_m))
    return ties
