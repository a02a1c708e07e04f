"""The step that chooses each photo's hole and depths. What is not sure gets none, but a suggestion.

Names, boards and markers only offer depths (`evidence`). The photos are put in order (`series`), all their
offers are weighed together (`sequence`), and the answers that are borne out are used (`witnesses`).
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from lithoscope.drillcore.placing.evidence import Box, Order, box_of, is_typed, settled_box
from lithoscope.drillcore.placing.fit import fills
from lithoscope.drillcore.placing.sequence import Anchor, Verdict, verdicts
from lithoscope.drillcore.placing.twins import twins_of
from lithoscope.drillcore.placing.witnesses import MOST_RIVALS, OVERLAP, SURE, Witnesses, suggested
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, grouped
from lithoscope.drillcore.records.place import Place
from lithoscope.errors import Problem, listed

# So many photos are weighed at a time, and the last few of them again with the next. Runs are best
# counted from both ends of a hole, so with runs the window takes in most holes whole.
WINDOW, WINDOW_WITH_RUNS, LOOK_AHEAD = 30, 150, 10
# Runs that are further than this beyond the reach of some boxes do not bear on them.
RUNS_NEAR_M = 50


def place(
    photos: Sequence[Photo], drilling: Drilling, options: LogOptions
) -> tuple[list[Photo], list[Problem]]:
    """`photos` are `proposed`, and in the order of their names. Twins share one place."""
    bulking = options.calibration.rubble_bulking
    photos = [_from_first_run(photo, drilling, bulking) for photo in photos]
    usable = [photo for photo in photos if photo.tray.rows and not photo.set_aside]
    same_as = {twin.name: first.name for twin, first in twins_of(usable).items()}
    places, settled, problems = dict[str, Place](), set[str](), list[Problem]()
    for series in series_of([photo for photo in usable if photo.name not in same_as], bulking):
        found = _weighed(series, drilling, options)
        names = [entry.photo.name for entry in series]
        for at in (at for at, verdict in found.items() if verdict.twin_chance > SURE):
            same_as[names[at]] = same_as.get(names[at - 1], names[at - 1])
        kept = [(entry.photo, found.get(at)) for at, entry in enumerate(series) if names[at] not in same_as]
        places |= (own := Witnesses(kept, drilling, options).places())
        settled.update(entry.photo.name for entry in series if entry.settled)
        problems += _unmatched_runs(own.values(), drilling)
    places |= _overlaps(places, settled, options)

    def placed(photo: Photo) -> Photo:
        if photo.set_aside:
            return replace(photo, place=Place(photo.hole, box=photo.place.box), counted=False, problems=())
        if first := same_as.get(photo.name):
            first = same_as.get(first, first)
            shared = replace(places[first], state=photo.place.state, doubt=None, suggestion=None)
            return replace(photo, place=shared, counted=False, same_as=first)
        own = places.get(photo.name, photo.place)
        return photo if own is photo.place else replace(photo, place=own)

    return list(map(placed, photos)), problems


def _from_first_run(photo: Photo, drilling: Drilling, bulking: float) -> Photo:
    """A first box is often labelled from the surface, though coring began lower, where the runs do."""
    runs = drilling.runs.get(hole_key(photo.hole)) if photo.from_m == 0 else None
    if not runs or not ROUNDING_M < (top_m := runs[0].from_m) < photo.base_m:
        return photo
    cored_m = photo.base_m - top_m
    if cored_m < photo.rock_m and not fills(photo.solid_m, photo.rubble_m, cored_m, bulking):
        return photo
    offers = tuple(replace(o, from_m=top_m) if o.from_m == 0 else o for o in photo.place.offers)
    return replace(photo, place=replace(photo.place, from_m=top_m, offers=offers))


def _weighed(series: Sequence[Entry], drilling: Drilling, options: LogOptions) -> dict[int, Verdict]:
    """Settled photos cut a series into parts that do not bear on each other, so an edit redoes only one.

    A long part is weighed in a moving window, which goes on from the last box that is sure.
    """
    found, size = dict[int, Verdict](), WINDOW_WITH_RUNS if drilling.runs else WINDOW

    def anchor(at: int, end: str) -> Anchor:
        if not 0 <= at < len(series):
            return None
        photo, order, is_settled = series[at]
        if is_settled:
            return hole_key(photo.hole), getattr(photo, end), settled_box(photo, order)
        is_sure = at in found and found[at].near >= SURE
        return (found[at].hole, found[at].base_m, settled_box(photo, order)) if is_sure else None

    def box(at: int) -> Box:
        last = series[at - 1].photo if at else None
        return box_of(series[at].photo, series[at].order, last, bool(drilling.runs), options)

    for part in (
        list(own) for fixed, own in groupby(range(len(series)), lambda at: series[at].settled) if not fixed
    ):
        while part:
            window = part[: size if len(part) > size + LOOK_AHEAD else None]
            boxes = tuple(map(box, window))
            above, below = anchor(window[0] - 1, "base_m"), anchor(window[-1] + 1, "top_m")
            runs = tuple(_runs_near(boxes, above, below, drilling))
            own = verdicts(boxes, above, below, runs, options.calibration.rubble_bulking)
            kept = len(window)
            if kept < len(part):
                sure = (at for at in range(size - LOOK_AHEAD, LOOK_AHEAD, -1) if own[at - 1].near >= SURE)
                kept = next(sure, size - LOOK_AHEAD)
            found |= zip(window[:kept], own, strict=False)
            part = part[kept:]
    return found


def _runs_near(
    boxes: Sequence[Box], above: Anchor, below: Anchor, drilling: Drilling
) -> Iterator[tuple[str, tuple[Run, ...]]]:
    """Each hole that the boxes may be of, with its runs. A hole that nothing names comes last."""
    anchors_m = {anchor[0]: anchor[1] for anchor in (below, above) if anchor}
    offered = sorted((hole for box in boxes for hole in box.holes), key=lambda each: each[1] == 1)
    reach_m = 4 * sum(box.length_m for box in boxes) + RUNS_NEAR_M
    for hole in dict.fromkeys([*anchors_m, *(hole for hole, _ in offered)]):
        runs = drilling.runs.get(hole, ())
        if (depth_m := anchors_m.get(hole)) is not None:
            runs = tuple(runs_between(runs, depth_m - reach_m, depth_m + reach_m))
        yield hole, runs


def _overlaps(places: Mapping[str, Place], settled: Collection[str], options: LogOptions) -> dict[str, Place]:
    """Fixed depths may overlap, and so may those of two series. Unless one is plainly at fault, both are."""
    holes, rivals = defaultdict(list), defaultdict(list)
    for name, own in places.items():
        if own.from_m is not None and own.to_m is not None:
            holes[hole_key(own.hole)].append((own.from_m, own.to_m, name))
    for hole in map(sorted, holes.values()):
        for at, (_, base_m, name) in enumerate(hole, 1):
            for top_m, _, other in hole[at : at + MOST_RIVALS]:
                if top_m >= base_m - ROUNDING_M:
                    break
                rivals[name].append(other)
                rivals[other].append(name)

    def fault(name: str) -> tuple[bool, bool, bool, bool, int]:
        """First comes what was accepted, then the user's word, then a box that others bear out."""
        own, count = places[name], min(len(rivals[name]), MOST_RIVALS // 2)
        is_alone = name not in settled or own.box is None
        return not own.is_held, not own.is_fixed, own.source != "name", is_alone, count

    found = {}
    for name in (name for name in rivals if any(fault(name) >= fault(other) for other in rivals[name])):
        depths = options.show(places[name].from_m or 0, places[name].to_m or 0)
        found[name] = suggested(
            places[name], f"The depths {depths} {OVERLAP.format(listed(rivals[name], 3))}"
        )
    return found


def _unmatched_runs(places: Iterable[Place], drilling: Drilling) -> Iterator[Problem]:
    for hole, count in Counter(own.hole for own in places if own.from_m is None and not own.doubt).items():
        if drilling.runs.get(hole_key(hole)):
            cause = f"{count} of the photos of {hole or 'the hole'} have no depths"
            advice = "Confirm their depths in review, or give --depths."
            problem = f"{cause}, and their markers do not match these runs closely enough. {advice}"
            yield Problem(drilling.files.get("runs", ""), problem)


# Photos in the order in which they most likely go down their holes.

# Boards that were photographed further apart than this are not chained.
MOST_PHOTOS_APART = 8


class Entry(NamedTuple):
    """A photo is `settled` if the user fixed its depths, or if other boxes share both of them."""

    photo: Photo
    order: Order
    settled: bool


def series_of(photos: Sequence[Photo], bulking: float) -> Iterator[list[Entry]]:
    """Each hole that file names give is a series, and so is each folder of photos whose names give none."""

    def key(photo: Photo) -> Hashable:
        return hole_key(photo.hole) if photo.hole and not photo.place.holes else photo.path.parent

    for given in grouped(photos, key):
        order: Order = "camera"
        if isinstance(key(given[0]), str):
            if all(photo.place.box is not None for photo in given):
                given.sort(key=lambda photo: photo.place.box or 0)
            elif all(is_typed(photo) or photo.place.is_fixed for photo in given):
                order, given = "depth", sorted(given, key=lambda photo: photo.top_m)
        given = _without_repeats(given, bulking)
        # A board that names no hole says nothing of which it is in, if other boards do.
        has_names = any(len(photo.place.holes) > 1 for photo in given)
        series, last = [], -1
        for chain in _chains(given):
            for at in chain:
                place = given[at].place
                is_inner = at not in (chain[0], chain[-1]) and not (has_names and len(place.holes) == 1)
                own = order if at == last + 1 or order == "depth" else "none"
                series.append(Entry(given[last := at], own, place.is_fixed or is_inner))
        yield series


def _without_repeats(photos: list[Photo], bulking: float) -> list[Photo]:
    """Depths that two boxes claim are no offer: each may show a part, or a label was not rewritten."""
    kept = list(photos)

    def without_offers(at: int, other: Photo) -> None:
        what = "name" if is_typed(photos[at]) else "board"
        doubt = f"Its {what} gives the same depths as that of {other.name}, which is no twin of it."
        place = replace(photos[at].place, from_m=None, to_m=None, offers=(), doubt=doubt)
        kept[at] = replace(photos[at], place=place)

    for at, (last, photo) in enumerate(pairwise(photos)):
        one, other = last.place, photo.place
        if one.from_m != other.from_m or one.to_m != other.to_m or hole_key(one.hole) != hole_key(other.hole):
            continue
        is_named = is_typed(last) or is_typed(photo)
        # Box numbers show which name is wrong, and a board is written before its first photo is taken.
        if photo.has_depths and one.offers and other.offers and not (is_named and one.box != other.box):
            without_offers(at + 1, last)
            if is_named or not fills(last.solid_m, last.rubble_m, last.length_m, bulking):
                without_offers(at, photo)
    return kept


def _chains(photos: Sequence[Photo]) -> list[list[int]]:
    """Photos whose depths meet are put together, and each such chain stands where its middle photo did."""
    starting: dict[tuple[str, int], list[int]] = defaultdict(list)
    placed = [(at, photo) for at, photo in enumerate(photos) if photo.has_depths and photo.length_m > 0.01]
    for at, photo in placed:
        starting[hole_key(photo.hole), round(100 * photo.top_m)].append(at)
    pairs = sorted(
        (abs(below - at - 0.5), at, below)
        for at, photo in placed
        for below in starting.get((hole_key(photo.hole), round(100 * photo.base_m)), ())
        if abs(below - at) <= MOST_PHOTOS_APART or not photo.place.holes
    )
    following, followers = dict[int, int](), set[int]()
    for _, at, below in pairs:
        if at not in following and below not in followers:
            following[at] = below
            followers.add(below)
    chains = [[at] for at in range(len(photos)) if at not in followers]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return sorted(chains, key=lambda chain: sorted(chain)[len(chain) // 2])
