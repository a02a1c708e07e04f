"""Which photos an interval may rest on: each box once, and none whose depths are contradicted."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from lithoscope.drillcore.checks.overlaps import depths_text, listed, order_faults, overlap_faults
from lithoscope.drillcore.checks.scale_checks import (
    Faults,
    crop_faults,
    fill_faults,
    scale_fault,
    size_faults,
)
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, grouped, holes_of, overfills

MOST_INTERVAL_OVER_CHANNELS = 10
PREFERRED = ("dry", "", "wet", "uv")


@dataclass
class Screening:
    """`faults` says why a photo's depths are not used; `same_as` gives the photo that stands for a twin."""

    faults: dict[Photo, list[str]] = field(default_factory=lambda: defaultdict(list))
    same_as: dict[Photo, Photo] = field(default_factory=dict)

    def counts(self, photo: Photo) -> bool:
        return photo not in self.faults and photo not in self.same_as

    def left_out(self, photo: Photo) -> Photo:
        twin = self.same_as[photo].name if photo in self.same_as else None
        return replace(photo, counted=False, same_as=twin).with_problems(*self.faults.get(photo, ()))

    def add(self, faults: Faults) -> None:
        for photo, fault in list(faults):
            self.faults[photo].append(fault)

    def add_to_faultless(self, faults: Faults) -> None:
        self.add((photo, fault) for photo, fault in faults if photo not in self.faults)


def check(photos: Sequence[Photo], options: LogOptions) -> list[Photo]:
    found = _screen([photo for photo in photos if photo.tray.rows], options)
    return [photo if found.counts(photo) else found.left_out(photo) for photo in photos]


def _screen(photos: Sequence[Photo], options: LogOptions) -> Screening:
    found = Screening()
    found.add((photo, fault) for photo in photos if (fault := _own_fault(photo, options)))
    for hole in holes_of(photos):
        found.add_to_faultless(crop_faults(hole, options))
        found.add_to_faultless(size_faults(hole, options))
    for copies in _alike(photos, lambda photo: photo.picture):
        _settle_copies(copies, found)
    for box in _alike((photo for photo in photos if photo not in found.same_as), _box_key):
        # Two box numbers under one set of depths are two boxes.
        numbers = {photo.place.box for photo in box} - {None}
        for twins in grouped(box, lambda photo: photo.place.box) if len(numbers) > 1 else [box]:
            _settle_twins(twins, found)
    for hole in holes_of(p for p in photos if p.has_depths and p.length_m > 0 and p not in found.same_as):
        hole.sort(key=lambda photo: (photo.top_m, photo.base_m))
        found.add(order_faults(hole))
        found.add(overlap_faults(hole, suspect=found.faults.keys()))
        found.add_to_faultless(fill_faults(hole, options))
    return found


def _alike(photos: Iterable[Photo], key: Callable[[Photo], Hashable]) -> list[list[Photo]]:
    return [group for group in grouped(photos, key) if len(group) > 1]


def _own_fault(photo: Photo, options: LogOptions) -> str | None:
    if fault := scale_fault(photo, options):
        return fault
    if not photo.has_depths:
        return photo.place.doubt
    if photo.top_m < 0 or photo.length_m <= 0:
        return f"The depths {depths_text(photo)} are impossible: they do not run down the hole."
    if overfills(photo.solid_m, photo.length_m):
        return (
            f"{photo.solid_m:.2f} m of solid core is more than {depths_text(photo)} can hold "
            f"({photo.solid_m / photo.length_m:.1%}). The scale or the depths are wrong."
        )
    if photo.length_m > MOST_INTERVAL_OVER_CHANNELS * max(photo.channels_m, 1) and not _loss_is_placed(photo):
        return (
            f"The depths {depths_text(photo)} are far too long for {photo.channels_m:.2f} m of tray. "
            "Correct them, --units or the scale; if that much core was lost, place the loss in review."
        )
    return None


def _loss_is_placed(photo: Photo) -> bool:
    return bool(photo.correction and photo.correction.losses)


def _settle_copies(copies: list[Photo], found: Screening) -> None:
    """One picture under one set of depths is one box. Under two, nothing tells which is right."""
    claims = grouped((photo for photo in copies if photo.has_depths), _box_key)
    if not claims:
        return
    firsts = [min(claim, key=lambda photo: photo.correction is None) for claim in claims]
    for first, claim in zip(firsts, claims, strict=True):
        found.same_as.update((copy, first) for copy in claim if copy is not first)
        if len(claims) > 1:
            others = listed([other for other in firsts[:5] if other is not first], len(firsts) - 1)
            found.faults[first].append(f"This is the same photo as {others}, saved under different depths.")
    found.same_as.update((copy, firsts[0]) for copy in copies if not copy.has_depths)


def _box_key(photo: Photo) -> Hashable:
    if photo.has_depths:
        return hole_key(photo.place.hole), round(100 * photo.top_m), round(100 * photo.base_m)
    return re.sub(r"(?i)dry|wet", "", str(photo.path))


def _settle_twins(box: list[Photo], found: Screening) -> None:
    """Of a wet and a dry photo, count the one that fits, then the one reviewed, then the dry one."""
    states = Counter(photo.place.state for photo in box)
    alone = [photo for photo in box if states[photo.place.state] == 1]
    if not alone or (not box[0].has_depths and len(alone) < len(box)):
        return

    def rank(photo: Photo) -> tuple[bool, bool, bool, int]:
        state = PREFERRED.index(photo.place.state)
        return photo in found.faults, not photo.reviewed_by, not photo.correction, state

    first = min(alone, key=rank)
    for twin in box:
        if states[twin.place.state] > 1:
            found.faults[twin].append(f"It is one of several photos that may be the twin of {first.name}.")
        elif twin is not first:
            found.same_as[twin] = first
