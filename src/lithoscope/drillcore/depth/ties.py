"""The step that finds the points of known depth along a column: its markers, and the ends of its boxes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.depth.alignment import Sign, align
from lithoscope.drillcore.depth.bulking import least_m
from lithoscope.drillcore.depth.signs import RockSums, Sighting, sightings_in
from lithoscope.drillcore.records.column import Column, Tie
from lithoscope.drillcore.records.drilling import ROUNDING_M, ends_of, runs_between
from lithoscope.drillcore.records.log import LoggedMarker
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.errors import Problem

LIKELY = 0.5
# The depths on a box are rough: the log-odds of each error.
EDGE_ERRORS_M = {0: -0.4, **{side * off: -2 - 3 * off for side in (-1, 1) for off in (0.15, 0.3, 0.45)}}
# A depth that is written on the core is this far out, at most, without meaning that core was lost.
MARK_DOUBT_M = 0.06


def tie(column: Column, options: LogOptions) -> Column:
    sightings = list(sightings_in(column, options.units))
    if not column.has_depths:
        return replace(column, markers=_listed(sightings, {}))
    sums, edges = RockSums(column.pieces), _edges(column)
    found = _aligned(sightings, edges, column, sums)
    firm = _firm(found, edges, column)
    ties = [*(each for pair in pairwise(firm) for each in _with_edges(*pair, edges, column, sums)), firm[-1]]
    for first, last in pairwise(index for index, each in enumerate(ties) if each.source == "photo"):
        ties[first : last + 1] = _fitted(ties[first : last + 1], sums)
    problems = tuple(_overruled(sightings, found, ties, options))
    return replace(column, ties=tuple(ties), markers=_listed(sightings, found), problems=problems)


def _edges(column: Column) -> list[Tie]:
    """The top of each photo, unless its markers gave it, and the base of the last."""
    starts = {piece.photo: at for at, piece in reversed(list(enumerate(column.pieces)))}
    photos = (p for p in column.photos if p.place.source not in ("runs", "markers") or p is column.photos[0])
    tops = (Tie(starts[photo.name], photo.top_m, photo.top_m, "photo") for photo in photos)
    return [*tops, Tie(len(column.pieces), column.base_m, column.base_m, "photo")]


def _aligned(
    sightings: Sequence[Sighting], edges: list[Tie], column: Column, sums: RockSums
) -> dict[int, Tie]:
    """The ties that markers more likely than not stand for, by the markers' numbers."""

    def sign_of(edge: Tie, errors_m: dict[float, float]) -> Sign:
        return Sign(*sums.between(0, edge.at), {edge.depth_m + off: odds for off, odds in errors_m.items()})

    marked = [(seen.at, number, sums.sign_of(seen)) for number, seen in enumerate(sightings) if seen.depths]
    if not marked:
        return {}
    inner = sorted([*marked, *((edge.at, -1, sign_of(edge, EDGE_ERRORS_M)) for edge in edges[1:-1])])
    signs = [sign_of(edges[0], {0: 0}), *(sign for _, _, sign in inner), sign_of(edges[-1], {0: 0})]
    found = {}
    for (at, number, _), (depth_m, chance) in zip(inner, align(signs, column.runs)[1:-1], strict=True):
        if number >= 0 and chance > LIKELY:
            seen = sightings[number]
            found[number] = Tie(at, depth_m - seen.below_m, depth_m, seen.depths[depth_m][1])
    return found


def _firm(found: dict[int, Tie], edges: list[Tie], column: Column) -> list[Tie]:
    """The markers, and the ends of boxes at which runs end. A marker outranks a box's end at its depth."""
    unmarked = {round(end, 2) for end in ends_of(column.runs)} - {round(t.given_m, 2) for t in found.values()}
    ends = [edge for edge in edges[1:-1] if round(edge.depth_m, 2) in unmarked]
    inner = sorted([*found.values(), *ends])
    return [edges[0], *(each for each in inner if column.top_m < each.depth_m < column.base_m), edges[-1]]


def _with_edges(top: Tie, base: Tie, edges: Sequence[Tie], column: Column, sums: RockSums) -> list[Tie]:
    """The ends of boxes hold if the core fits. Within one run, they must squeeze no rock and part no loss."""

    def fits(above: Tie, below: Tie) -> bool:
        needed_m = least_m(*sums.between(above.at, below.at))
        return above.source == below.source == "photo" or needed_m <= below.depth_m - above.depth_m + 1e-9

    inner = [edge for edge in edges[bisect_right(edges, top) : bisect_right(edges, base)] if edge != base]
    ties = [top, *(edge for edge in inner if fits(top, edge) and fits(edge, base))]
    from_m, to_m = top.given_m + ROUNDING_M, base.given_m - ROUNDING_M
    if any(run.from_m <= from_m and to_m <= run.to_m for run in runs_between(column.runs, from_m, to_m)):
        squeezed = any(
            sum(sums.between(a.at, b.at)) > b.depth_m - a.depth_m for a, b in pairwise([*ties, base])
        )
        if squeezed or any(piece.kind == "loss" for piece in column.pieces[top.at : base.at]):
            return [top]
    return ties


def _fitted(ties: list[Tie], sums: RockSums) -> list[Tie]:
    """Between two ends of boxes. A marker lies only about where it belongs, so it gives way to the rock."""
    needed_m = [least_m(*sums.between(above.at, below.at)) for above, below in pairwise(ties)]
    squeeze = min(1, (ties[-1].depth_m - ties[0].depth_m) / (sum(needed_m) or 1))
    for index in range(1, len(ties) - 1):
        above, own = ties[index - 1 : index + 1]
        depth_m = max(own.depth_m, above.depth_m + squeeze * needed_m[index - 1])
        full_m = above.depth_m + sum(sums.between(above.at, own.at))
        if own.depth_m != own.given_m and own.source != "review" and abs(depth_m - full_m) < MARK_DOUBT_M:
            depth_m = full_m
        ties[index] = own._replace(depth_m=depth_m)
    for index in range(len(ties) - 2, 0, -1):
        deepest_m = ties[index + 1].depth_m - squeeze * needed_m[index]
        ties[index] = ties[index]._replace(depth_m=min(ties[index].depth_m, deepest_m))
    return ties


def _overruled(
    sightings: Sequence[Sighting], found: dict[int, Tie], ties: Sequence[Tie], options: LogOptions
) -> Iterator[Problem]:
    for number, seen in enumerate(sightings):
        for typed_m in (depth_m for depth_m, (_, source) in seen.depths.items() if source == "review"):
            laid_m = [each.depth_m + seen.below_m for each in ties if each.at == seen.at and number in found]
            if all(abs(depth_m - typed_m) > MARK_DOUBT_M for depth_m in laid_m):
                cause = f"The core beside the depth {options.show(typed_m)}, set in review, does not fit it."
                yield Problem(seen.marker.photo, f"{cause} Check that, the photo's depths and the scale.")


def _listed(sightings: Sequence[Sighting], found: dict[int, Tie]) -> tuple[LoggedMarker, ...]:
    """A doubtful marker is listed only if it was tied."""
    return tuple(
        replace(seen.marker, depth_m=own.given_m, depth_from=own.source, used=True) if own else seen.marker
        for number, seen in enumerate(sightings)
        if (own := found.get(number)) or seen.marker.confidence >= LIKELY
    )
