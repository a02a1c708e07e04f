"""The step that finds the points of known depth along a column: its markers, and the ends of its boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.depth.alignment import (
    DENIED,
    ColumnMarker,
    Landmark,
    RockSums,
    align,
    boxes_of,
    markers_in,
)
from lithoscope.drillcore.depth.footings import MARK_DOUBT_M, Found, HeldTies, has_room
from lithoscope.drillcore.placing.fit import fills
from lithoscope.drillcore.placing.markers import SAME_END_M
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ends_of
from lithoscope.drillcore.records.footing import Tie
from lithoscope.drillcore.records.log import LoggedMarker
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.errors import Problem

LIKELY, SURE = 0.5, 0.8
# The depths on a box are rough: the log-odds of each error.
EDGE_ERRORS_M = {0: -0.4, **{side * off: -2 - 3 * off for side in (-1, 1) for off in (0.15, 0.3, 0.45)}}


def tie(column: Column, options: LogOptions) -> Column:
    sums, found, ties = RockSums(column.pieces), Found(), list[Tie]()
    markers, refused = list(markers_in(column, sums, options.units)), Found()
    if column.has_depths:
        boxes = boxes_of(column)
        edges = _edges(column, boxes)
        bulking = options.calibration.rubble_bulking
        found = _strongest(_aligned(markers, edges, column, sums, bulking))
        found = _borne_out(found, boxes, column, sums, bulking)
        held = HeldTies(column, boxes, edges, sums)
        found, refused = held.reconciled(found, markers)
        ties = held.fitted(found)
    problems = (*_overruled(markers, found, ties, column, sums, options), *_contradicting(refused, options))
    return replace(column, ties=tuple(ties), markers=tuple(_listed(markers, found)), problems=problems)


def _edges(column: Column, boxes: dict[str, tuple[Tie, Tie]]) -> list[Tie]:
    """The column's ends, and each photo's top where it is written for that photo or the one above."""
    first, last, ends_m = column.photos[0], column.photos[-1], ends_of(column.runs)
    inner = (
        boxes[b.name][0] for a, b in pairwise(column.photos) if not (a.place.is_rough and b.place.is_rough)
    )
    top, base = (
        edge._replace(is_guess=photo.place.is_rough and edge.depth_m not in (0, *ends_m))
        for photo, edge in ((first, boxes[first.name][0]), (last, boxes[last.name][1]))
    )
    return [top, *inner, base]


def _aligned(
    markers: Sequence[ColumnMarker], edges: list[Tie], column: Column, sums: RockSums, bulking: float
) -> Found:
    """The ties that markers more likely than not stand for."""

    def landmark_of(edge: Tie, errors_m: dict[float, float]) -> Landmark:
        return Landmark(
            *sums.between(0, edge.at), {edge.depth_m + off: odds for off, odds in errors_m.items()}
        )

    if not (marked := [(seen.at, seen.landmark, seen) for seen in markers if seen.may_tie]):
        return {}
    rough = ((edge.at, landmark_of(edge, EDGE_ERRORS_M), None) for edge in edges[1:-1])
    inner: list[tuple[int, Landmark, ColumnMarker | None]] = sorted(
        [*rough, *marked], key=lambda each: each[0]
    )
    landmarks = [
        landmark_of(edges[0], {0: 0}),
        *(landmark for _, landmark, _ in inner),
        landmark_of(edges[-1], {0: 0}),
    ]
    chances = dict(
        zip((seen for _, _, seen in inner), align(landmarks, column.runs, bulking)[1:-1], strict=True)
    )
    found = {}
    for at, (_, _, seen) in enumerate(marked):
        depth_m = max(chances[seen], key=chances[seen].__getitem__)
        # A block and the tag beside it share the chance of ending one run.
        beside = (other for _, _, other in marked[max(0, at - 2) : at + 3] if _are_together(seen, other))
        chance = sum(chances[other].get(depth_m, 0) for other in beside)
        if chance > LIKELY and chances[seen][depth_m] > chance / 4:
            found[seen] = Tie(
                seen.at, depth_m - seen.below_m, depth_m, seen.source_of(depth_m), chance < SURE
            )
    return found


def _are_together(one: ColumnMarker, other: ColumnMarker) -> bool:
    return (
        abs(one.landmark.solid_m + one.landmark.rubble_m - other.landmark.solid_m - other.landmark.rubble_m)
        < SAME_END_M
    )


def _strongest(found: Found) -> Found:
    """One marker stands for a depth: a reviewer's, or else one that has it written on it, or the surest."""
    ranked = sorted(found, key=lambda s: (s.is_typed, found[s].source == "writing", s.marker.confidence))
    best = {found[seen].given_m: seen for seen in ranked}
    return {seen: own for seen, own in found.items() if seen.is_typed or best[own.given_m] is seen}


def _borne_out(
    found: Found, boxes: dict[str, tuple[Tie, Tie]], column: Column, sums: RockSums, bulking: float
) -> Found:
    """Writing may be misread. It needs a run's end or the marker beside it to bear it out.

    Alone, it may only say where core is lost that its box lacks in any case, and that is a guess.
    """

    def is_filled(above: Tie, below: Tie) -> bool:
        drilled_m = below.depth_m - above.depth_m
        return above.given_m < below.given_m and fills(*sums.between(above.at, below.at), drilled_m, bulking)

    def invents_no_loss(seen: ColumnMarker, own: Tie) -> bool:
        top, base = boxes[seen.marker.photo]
        lacking_m = [
            below.depth_m - above.depth_m - solid_m - rubble_m / bulking
            for above, below in ((top, own), (own, base))
            for solid_m, rubble_m in [sums.between(above.at, below.at)]
        ]
        invented_m = sum(max(0, each) for each in lacking_m) - max(0, sum(lacking_m))
        is_held = has_room(top, own, sums) and has_room(own, base, sums)
        return seen.said[own.given_m] != DENIED and is_held and invented_m <= MARK_DOUBT_M

    agreed_m = {each.given_m for pair in pairwise(found.values()) if is_filled(*pair) for each in pair}
    agreed_m.update(ends_of(column.runs))
    alone = {seen for seen, own in found.items() if own.source == "writing" and own.given_m not in agreed_m}
    return {
        seen: own._replace(is_guess=True) if seen in alone else own
        for seen, own in found.items()
        if seen not in alone or invents_no_loss(seen, own)
    }


def _overruled(
    markers: Sequence[ColumnMarker],
    found: Found,
    ties: Sequence[Tie],
    column: Column,
    sums: RockSums,
    options: LogOptions,
) -> Iterator[Problem]:
    """Each depth that a reviewer typed and that the core does not end up at."""
    for seen in (seen for seen in markers if seen.is_typed and not column.photos[0].same_as):
        (typed_m,) = seen.said
        # Lost core may lie between ties with no rock between them. A piece lies below the last of them.
        beside = [each for each in ties if not sums.rock_m(each.at, seen.at) and seen in found]
        laid_m = (each.depth_m + seen.below_m for each in (beside[-1:] if seen.below_m else beside))
        _, used_m = min(((abs(depth_m - typed_m), depth_m) for depth_m in laid_m), default=(0, typed_m))
        if not column.has_depths:
            cause = "is not used, since the photo has no depths to use. Set its top and base too."
        elif not beside:
            cause = "is not used, since the depths around it contradict it. Check it, and those."
        elif abs(used_m - typed_m) > MARK_DOUBT_M:
            cause = f"does not fit the core beside it, so that place is logged at {options.show(used_m)}."
        else:
            continue
        yield Problem(seen.marker.photo, f"The depth {options.show(typed_m)}, set in review, {cause}")


def _contradicting(refused: Found, options: LogOptions) -> Iterator[Problem]:
    for seen, own in refused.items():
        if not (own.is_guess or seen.is_typed):
            yield Problem(
                seen.marker.photo,
                f"A marker in row {seen.marker.row} now seems to be at {options.show(own.given_m)}, but that "
                "would move core that was accepted, so it is not used. If it is right, take back the "
                "acceptance of the tray that holds that core, in review.",
            )


def _listed(markers: Sequence[ColumnMarker], found: Found) -> Iterator[LoggedMarker]:
    """A doubtful marker is listed only if it was tied."""
    for seen in markers:
        if own := found.get(seen):
            yield replace(
                seen.marker, depth_m=own.given_m, depth_from=own.source, used=True, guessed=own.is_guess
            )
        elif seen.marker.confidence >= LIKELY:
            yield seen.marker
