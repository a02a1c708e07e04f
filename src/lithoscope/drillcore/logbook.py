"""From stored readings and the user's corrections to a log: arithmetic only, redone after every edit."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lithoscope.drillcore.checks.doubts import doubt_of
from lithoscope.drillcore.checks.screening import Screening, holes_of, screen
from lithoscope.drillcore.corrections.correction import Correction
from lithoscope.drillcore.depth.anchors import Chain
from lithoscope.drillcore.depth.column import Column
from lithoscope.drillcore.depth.orientation import orient
from lithoscope.drillcore.depth.run_depths import from_first_run, placed_by_runs
from lithoscope.drillcore.indices.conventions import conventions_of
from lithoscope.drillcore.indices.intervals import (
    interval_without_depths,
    intervals_of,
    lost_runs,
    split_at_gaps,
)
from lithoscope.drillcore.measured import Measured, Shot, measure
from lithoscope.drillcore.records.drilling import Drilling, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Fracture, Interval, Photo, Piece, Zone
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.tray import Tray
from lithoscope.errors import InputError, Problem
from lithoscope.files import natural_order

NO_CORE = "No core was found in this photo."
NEIGHBOURS = 3


@dataclass
class Logbook:
    """A job's photos and what the model read in each, by digest. `problems` are those found on the way."""

    shots: Sequence[Shot]
    trays: Mapping[str, Tray]
    options: LogOptions
    drilling: Drilling = field(default_factory=Drilling)
    model: str = ""
    problems: Sequence[Problem] = ()
    previews: Path = Path()
    _measured: dict[str, tuple[Correction | None, Measured | None]] = field(default_factory=dict, repr=False)

    def log(self, corrections: Mapping[str, Correction] | None = None, around: str | None = None) -> CoreLog:
        """The whole log, or quickly that of one photo by name: its pieces, and the intervals it touches."""
        found = {shot.name: self._measure(shot, (corrections or {}).get(shot.digest)) for shot in self.shots}
        photos = [photo for photo in found.values() if photo]
        screening = screen(photos, self.options)
        placed, problems = self._placed_by_runs(photos, screening)
        if placed:
            photos = [placed.get(photo, photo) for photo in photos]
            screening = screen(photos, self.options)
        draft = _Draft(self, screening, around)
        draft.problems += [problem for problem in (*self.problems, *problems) if draft.wants(problem.file)]
        draft.problems += [Problem(name, NO_CORE) for name in found if not found[name] and draft.wants(name)]
        for hole in sorted(holes_of(photos), key=_named_holes_first):
            if any(draft.wants(photo.name) for photo in hole):
                draft.add_hole(hole)
        return CoreLog(
            photos=tuple(draft.photos),
            intervals=tuple(draft.intervals),
            pieces=tuple(draft.pieces),
            fractures=tuple(draft.fractures),
            zones=tuple(draft.zones),
            problems=tuple(draft.problems),
            model=self.model,
            conventions=conventions_of(self.options, self.drilling),
            unit=self.options.units,
        )

    def _placed_by_runs(
        self, photos: list[Measured], screening: Screening
    ) -> tuple[dict[Measured, Measured], list[Problem]]:
        placed: dict[Measured, Measured] = {}
        problems = []
        for hole in holes_of(photos) if self.drilling.runs else ():
            runs = self.drilling.runs.get(hole_key(name := hole[0].place.hole))
            if runs and not any(photo.has_depths or photo in screening.faults for photo in hole):
                try:
                    placed |= placed_by_runs([photo for photo in hole if screening.counts(photo)], runs)
                except InputError as reason:
                    cause = f"The photos of {name or 'the hole'} have no depths, and {reason}. Give --depths."
                    problems.append(Problem(self.drilling.files.get("runs", ""), cause))
        for twin, first in screening.same_as.items():
            if first in placed:
                placed[twin] = replace(twin, place=replace(placed[first].place, state=twin.place.state))
        return placed, problems

    def _measure(self, shot: Shot, correction: Correction | None) -> Measured | None:
        kept = self._measured.get(shot.name)
        if kept is None or (kept[0] is not correction and kept[0] != correction):
            photo = measure(shot, self.trays[shot.digest], correction, self.options)
            if photo:
                photo = from_first_run(photo, self.drilling.runs.get(hole_key(photo.place.hole), ()))
            kept = self._measured[shot.name] = correction, photo
        return kept[1]


def _named_holes_first(photos: Sequence[Measured]) -> tuple[bool, list[int | str]]:
    return not photos[0].place.hole, natural_order(photos[0].place.hole)


@dataclass
class _Draft:
    book: Logbook
    screening: Screening
    around: str | None
    photos: list[Photo] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    fractures: list[Fracture] = field(default_factory=list)
    zones: list[Zone] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def wants(self, name: str) -> bool:
        return self.around in (None, name)

    def add_hole(self, photos: list[Measured]) -> None:
        hole, options, drilling = photos[0].place.hole, self.book.options, self.book.drilling
        runs, own = (table.get(hole_key(hole), ()) for table in (drilling.runs, drilling.intervals))
        placed = sorted(
            (p for p in photos if p.has_depths and self.screening.counts(p)), key=lambda p: p.from_m
        )
        chains = [Chain(some, runs) for some in split_at_gaps(self._near(placed))]
        intervals: list[Interval] = []
        first_photo = len(self.photos)
        for chain in chains:
            column, first_fracture = Column(hole, chain, options.loss_at), len(self.fractures)
            self._add_column(column)
            self._orient(chain, hole, first_fracture)
            self.zones += column.zones()
            intervals += intervals_of(column, chain, options, own)
        if self.around is None and options.per == "run":
            intervals += (lost := list(lost_runs(hole, runs, chains)))
            self.zones += [Zone(hole, run.from_m or 0, run.to_m or 0, "NR") for run in lost]
        intervals.sort(key=lambda interval: interval.from_m or 0)
        self.intervals += [i for i in intervals if self.around is None or self.around in i.photos]
        for photo in photos:
            if self.wants(photo.name) and not (photo.has_depths and self.screening.counts(photo)):
                self._add_column(column := Column(hole, photo))
                if photo not in self.screening.same_as:
                    self.intervals.append(interval_without_depths(column))
        in_order = sorted(self.photos[first_photo:], key=lambda p: math.inf if p.from_m is None else p.from_m)
        self.photos[first_photo:] = in_order

    def _near(self, placed: list[Measured]) -> list[Measured]:
        """For one photo's log: those that share a run or an interval with it, and a few beyond."""
        if self.around is None:
            return placed
        if not (photo := next((photo for photo in placed if photo.name == self.around), None)):
            return []
        options, drilling = self.book.options, self.book.drilling
        step_m = options.every_m if options.per == "length" else 0
        from_m, to_m = photo.from_m - step_m, photo.to_m + step_m
        for table in (drilling.intervals, drilling.runs):
            if met := runs_between(table.get(hole_key(photo.place.hole), ()), from_m, to_m):
                from_m, to_m = min(from_m, met[0].from_m), max(to_m, met[-1].to_m)
        inside = [index for index, other in enumerate(placed) if other.to_m > from_m and other.from_m < to_m]
        return placed[max(0, inside[0] - NEIGHBOURS) : inside[-1] + 1 + NEIGHBOURS]

    def _add_column(self, column: Column) -> None:
        faults = defaultdict(list)
        for name, fault in column.faults:
            faults[name].append(fault)
        for number, photo in enumerate(column.photos):
            if self.wants(photo.name):
                causes = [*self.screening.faults.get(photo, ()), *faults[photo.name]]
                self.problems += [Problem(photo.name, cause) for cause in causes]
                self.photos.append(self._photo(column, number, causes))
                # A twin's core is listed once, but review still shows what was read in it.
                if self.around or photo not in self.screening.same_as:
                    self.pieces += column.pieces(number)
                    self.fractures += column.fractures(number)

    def _photo(self, column: Column, number: int, problems: Sequence[str]) -> Photo:
        photo, tally = column.photos[number], column.tally_photo(number)
        twin = self.screening.same_as.get(photo)
        doubt, reasons = (0, ()) if twin else doubt_of(photo, tally, problems)
        return Photo(
            photo.name,
            photo.shot.path,
            photo.shot.digest,
            self.book.previews / f"{photo.shot.digest}.jpg",
            column.hole,
            photo.place.from_m,
            photo.place.to_m,
            photo.tray,
            photo.scales,
            sound_share=round(100 * tally.sound_m / photo.rock_m, 4) if photo.rock_m else None,
            counted=self.screening.counts(photo),
            doubt=doubt,
            reviewed_by=photo.reviewed_by,
            doubts=reasons,
            same_as=twin.name if twin else None,
        )

    def _orient(self, chain: Chain, hole: str, first: int) -> None:
        drilling, line = self.book.drilling, self.book.options.reference_line
        betas = [b for b in drilling.betas.get(hole_key(hole), ()) if chain.from_m <= b.depth_m < chain.to_m]
        if betas and line:
            fractures = self.fractures[first:]
            unused = orient(fractures, betas, drilling.survey.get(hole_key(hole), ()), line)
            self.fractures[first:] = fractures
            for beta, reason in unused if self.around is None else ():
                cause = f"{hole} at {beta.depth_m:g} m has no dip: {reason}."
                self.problems.append(Problem(drilling.files["betas"], cause))
