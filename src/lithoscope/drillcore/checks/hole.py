"""One hole's photos, as each check sees them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lithoscope.drillcore.records.drilling import Run, runs_between
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo

Faults = Iterator[tuple[Photo, str]]


class Hole:
    """`placed` are the photos with depths, from the top down. `faults` are what earlier checks found."""

    def __init__(self, photos: Sequence[Photo], runs: Sequence[Run], options: LogOptions) -> None:
        self.photos, self.runs, self.options = photos, runs, options
        self.placed = sorted((p for p in photos if p.has_depths and p.length_m > 0), key=lambda p: p.top_m)
        self.faults: dict[Photo, str] = {}
        # The boxes that end, and those that begin, at each centimetre. The first begins at the collar.
        self._above: dict[int, set[int | None]] = defaultdict(set, {0: {-1, 0}})
        self._below: dict[int, set[int | None]] = defaultdict(set)
        for photo in self.placed:
            self._above[round(100 * photo.base_m)].add(photo.place.box)
            self._below[round(100 * photo.top_m)].add(photo.place.box)

    def ends_met(self, photo: Photo, by_number: bool = False) -> int:
        """How many of a photo's two ends meet the collar or another box: any, or the next by number."""
        above, below = self._above[round(100 * photo.top_m)], self._below[round(100 * photo.base_m)]
        if not by_number:
            return bool(above) + bool(below)
        return 0 if (box := photo.place.box) is None else (box - 1 in above) + (box + 1 in below)

    def has_loss(self, photo: Photo) -> bool:
        """Whether a reviewer or the driller says that core was lost there."""
        runs = runs_between(self.runs, photo.top_m, photo.base_m)
        return bool(photo.correction and photo.correction.losses) or any(run.loss_m for run in runs)

    def is_confirmed(self, photo: Photo) -> bool:
        return photo.accepted or photo.place.source in ("review", "table")

    def blame(self, photo: Photo, what: str) -> tuple[Photo, str]:
        return photo, f"The depths {self.options.show(photo.top_m, photo.base_m)} {what}"
