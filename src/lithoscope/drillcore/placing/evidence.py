"""What one photo's name, board and markers say of its depths, as odds that `sequence` can weigh.

All odds are likelihood ratios, against writing that has nothing to do with the depths.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, product
from typing import Literal, NamedTuple

import numpy as np

from lithoscope.drillcore.placing.fit import GROUND_SHARES, Values, fills, fit
from lithoscope.drillcore.placing.markers import SAME_END_M, false_per_m, figures_by_depth, markers_of
from lithoscope.drillcore.placing.twins import twin_odds
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import CERTAIN, Offer
from lithoscope.drillcore.records.tray import ROCK, Row

# A board that is read without any doubt: for both its depths, and for one of them if the other is wrong.
BOTH_ENDS, ONE_END = 4e8, 1.2e5
# A name's depths against such a board's, and a name's that a reviewer has accepted.
TYPED, ACCEPTED = 16.0, 1e8
# One slip of the finger may change both depths of a name, and leave its length right.
SAME_SLIP = 100.0
# A depth that a reviewer typed for a marker, and one that is read there, with one, two or more figures.
TYPED_MARKER, ON_A_MARKER = 1e7, (3.0, 60.0, 600.0)
# An offer with these odds is plain, and one with these is worth a thought.
PLAIN, POSSIBLE = 0.5, 0.05

DECIMALS = re.compile(r"\d[.,]\d")

Order = Literal["number", "depth", "camera", "none"]
Depths = tuple[tuple[float, float], ...]


class Landmark(NamedTuple):
    """A box's end or a marker, this much rock below the landmark before it.

    It has odds for each of its `depths`, and `otherwise` for any other. A run marker has a `false_per_m`.
    """

    solid_m: float = 0
    rubble_m: float = 0
    depths: Depths = ()
    otherwise: float = 1
    false_per_m: float = 0


class Box(NamedTuple):
    """A photo lies at one of its `ranges` (a top, a base and odds), or as one of its `readings` says.

    A reading is a row of landmarks from its top to its base, and `rock` is all that lies between those.
    `holes` has odds against any other hole. `order` says what put it after the photo before it, and
    `likeness` has the odds, by their pieces, that it is that photo's twin.
    """

    holes: tuple[tuple[str, float], ...]
    length_m: float
    number: int | None
    order: Order
    rock: Landmark = Landmark()
    ranges: tuple[tuple[float, float, float], ...] = ()
    readings: tuple[tuple[Landmark, ...], ...] = ()
    likeness: float = 0
    is_plain: bool = True


def proposed(photo: Photo, options: LogOptions) -> Photo:
    """With the depths in its name as its first offer, or else with its likeliest offer as its depths."""
    place = photo.place
    if place.is_fixed or not photo.tray.rows:
        return photo
    if photo.has_depths:
        figures = (photo.correction and photo.correction.accepted_figures) or ()
        odds = ACCEPTED if photo.accepted and all(each.from_m is not None for each in figures) else TYPED
        typed = Offer(photo.top_m, photo.base_m, odds, place.source, place.unit_named)
        return replace(photo, place=replace(place, offers=(typed, *place.offers)))
    offers = (offer for offer in place.offers if offer.odds > POSSIBLE)
    if not (best := max(offers, key=lambda offer: support(photo, offer, options), default=None)):
        return photo
    place = replace(place, from_m=best.from_m, to_m=best.to_m, source=best.source, unit_named=best.unit_named)
    return replace(photo, place=place)


def is_typed(photo: Photo) -> bool:
    return bool(photo.place.offers) and photo.place.offers[0].odds >= TYPED and not photo.place.is_fixed


def plain_offer(photo: Photo) -> Offer | None:
    return next((offer for offer in photo.place.offers if offer.odds > PLAIN), None)


def support(photo: Photo, offer: Offer, options: LogOptions) -> float:
    """An offer's odds, times how well the photo's rock fits it."""
    densities = fit(*_rock(photo)[:2], offer.to_m - offer.from_m, options.calibration.rubble_bulking)
    return offer.odds * float(GROUND_SHARES @ densities)


def settled_box(photo: Photo, order: Order) -> Box:
    """Only what bears on the step to it or from it."""
    holes: dict[str, float] = {}
    for hole, odds in photo.place.holes or ((photo.hole, CERTAIN),):
        holes.setdefault(hole_key(hole), odds)
    length_m = min(max(photo.rock_m, photo.length_m if photo.has_depths else 0), 3 * photo.channels_m)
    return Box(tuple(holes.items()), round(length_m, 1), photo.place.box, order)


@lru_cache(maxsize=4096)
def box_of(photo: Photo, order: Order, last: Photo | None, counts_runs: bool, options: LogOptions) -> Box:
    """Markers are asked only where neither name nor board is plain. They are tied later in any case."""
    offers, rock = photo.place.offers, _rock(photo)
    # The fainter a board's best reading, the likelier it is that none of them is of depths at all.
    best = min(1, max((offer.odds for offer in offers), default=0))
    ranges = tuple((offer.from_m, offer.to_m, BOTH_ENDS * best * offer.odds) for offer in offers)
    box = settled_box(photo, order)._replace(rock=rock, ranges=ranges)
    readings: tuple[tuple[Landmark, ...], ...] = tuple(_half_right(photo, best, options))
    if plain_offer(photo):
        return box._replace(
            readings=(*readings, (Landmark(otherwise=SAME_SLIP if is_typed(photo) else 1), rock))
        )
    readings += (_marker_landmarks(photo, counts_runs, options),)
    return box._replace(
        readings=readings, likeness=twin_odds(photo.tray, last.tray) if last else 0, is_plain=False
    )


def _rock(photo: Photo) -> Landmark:
    """Its base, below all its rock. That is rounded, so that most edits in review change nothing here."""
    return Landmark(round(20 * photo.solid_m) / 20, round(20 * photo.rubble_m) / 20)


def _half_right(photo: Photo, best: float, options: LogOptions) -> Iterator[tuple[Landmark, Landmark]]:
    """The readings in which only a top is right, or only a base. Rival offers share that chance."""
    if offers := photo.place.offers:
        supports = np.array([support(photo, offer, options) for offer in offers]) + 1e-9
        odds = np.array([offer.odds for offer in offers])
        halves = (ONE_END * best * np.where(odds > 1, odds**0.5, odds * supports / supports.sum())).tolist()
        tops = tuple(zip((offer.from_m for offer in offers), halves, strict=True))
        bases = tuple(zip((offer.to_m for offer in offers), halves, strict=True))
        yield Landmark(depths=tops, otherwise=0), _rock(photo)
        yield Landmark(), _rock(photo)._replace(depths=bases, otherwise=0)


def _marker_landmarks(photo: Photo, counts_runs: bool, options: LogOptions) -> tuple[Landmark, ...]:
    """Its top, its markers and its base. With no runs to count, a marker says only what is written on it."""
    marked: list[Landmark] = []
    for landmark in _without_counts(list(_markers(photo, options.units)), options.calibration.rubble_bulking):
        if marked and sum(landmark[:2]) - sum(marked[-1][:2]) < SAME_END_M:
            last = marked.pop()
            rates = filter(None, (last.false_per_m, landmark.false_per_m))
            landmark = landmark._replace(
                depths=last.depths + landmark.depths, false_per_m=min(rates, default=0)
            )
        marked.append(landmark)
    marked = [landmark for landmark in marked if landmark.depths or (counts_runs and landmark.false_per_m)]
    # A number at a corner may have been found as a marker too, and is then one witness.
    seen_m = {depth_m for landmark in marked for depth_m, _ in landmark.depths}
    tops, bases = (
        tuple((d, ON_A_MARKER[-1]) for d in own if d not in seen_m) for own in photo.place.corners_m
    )
    landmarks = [Landmark(), Landmark(depths=tops), *marked, Landmark(photo.solid_m, photo.rubble_m, bases)]
    return tuple(
        Landmark(
            round(landmark.solid_m - last.solid_m, 2),
            round(landmark.rubble_m - last.rubble_m, 2),
            *landmark[2:],
        )
        for last, landmark in pairwise(landmarks)
    )


def _without_counts(markers: Sequence[tuple[Landmark, bool]], bulking: float) -> Iterator[Landmark]:
    """Loggers number the pieces too. So a whole number on the core is a depth only if the rock agrees."""
    landmarks = [
        landmark._replace(depths=landmark.depths[:1]) if is_whole else landmark
        for landmark, is_whole in markers
    ]
    written = [landmark for landmark in landmarks if landmark.depths]
    agreed = {
        landmark
        for above, below in pairwise(written)
        for (top_m, _), (base_m, _) in product(above.depths, below.depths)
        if fills(below.solid_m - above.solid_m, below.rubble_m - above.rubble_m, base_m - top_m, bulking)
        for landmark in (above, below)
    }
    return (
        landmark
        for landmark, (_, is_whole) in zip(landmarks, markers, strict=True)
        if not is_whole or landmark in agreed
    )


def _markers(photo: Photo, unit: str) -> Iterator[tuple[Landmark, bool]]:
    """Each with all the photo's rock above it, and whether it is a whole number written on the core."""
    above_m = np.zeros(2)
    for row, scale in zip(photo.tray.rows, photo.mm_per_px, strict=True):
        for marker in (marker for marker in markers_of(row) if marker.kind in ("run", "mark")):
            read = figures_by_depth(marker.text, unit)
            depths = tuple(
                (d, ON_A_MARKER[min(figures, 3) - 1] / len(read) ** 0.5) for d, figures in read.items()
            )
            depths = depths if marker.depth_m is None else ((marker.depth_m, TYPED_MARKER),)
            solid_m, rubble_m = (above_m + _rock_m(row, scale, marker.at)).tolist()
            is_whole = marker.kind == "mark" and marker.depth_m is None and not DECIMALS.search(marker.text)
            yield (
                Landmark(solid_m, rubble_m, depths, 1, false_per_m(marker) * (marker.kind == "run")),
                is_whole,
            )
        above_m += _rock_m(row, scale, 1)


def _rock_m(row: Row, mm_per_px: float, to: float) -> Values:
    """The solid core and the rubble in a row, as far as a position along it."""
    shares = [sum(max(0, min(s.end, to) - s.start) for s in row.spans if s.kind == kind) for kind in ROCK]
    return np.array(shares) * row.length_px * mm_per_px / 1000
