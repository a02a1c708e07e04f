"""A log under review: as it stands on the disk, and as it works out with one set of corrections."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from lithoscope.drillcore.corrections.stored import (
    FOLDER,
    TABLES,
    corrections_in,
    read_correction,
    read_tables,
    tables_in,
)
from lithoscope.drillcore.pipeline import Settled, log_of, prepare, settle
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import ReviewedTables, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Piece
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.jobs.log.corrections import record_accepted_figures
from lithoscope.jobs.log.store import JOB, LogJob, photos_of, read_job
from lithoscope.review.saving import NotInJob, file_stamp, file_stamps

NEIGHBOURS = 3


@dataclass(frozen=True)
class Standing:
    """`read` has the job's photos before any correction."""

    job: LogJob
    read: Sequence[Photo]
    corrections: Mapping[str, Correction]
    _prepared: dict[str, tuple[LogOptions, Photo]] = field(default_factory=dict)
    _near: dict[str, frozenset[str]] = field(default_factory=dict)
    _last: dict[frozenset[str], CoreLog] = field(default_factory=dict)

    def corrected(self, corrections: Mapping[str, Correction]) -> Standing:
        """With other corrections. A photo that they leave alone is not measured again."""
        return Standing(self.job, self.read, corrections, self._prepared)

    def of_job(self, job: LogJob) -> Standing:
        """The same photos and corrections, with other tables."""
        return Standing(job, self.read, self.corrections, self._prepared)

    @property
    def options(self) -> LogOptions:
        return self._settled.options

    @cached_property
    def whole(self) -> CoreLog:
        return self.job.log(self.read, self.corrections)

    @cached_property
    def pieces(self) -> dict[str, list[Piece]]:
        """Those of the whole log, by photo."""
        return {name: list(own) for name, own in groupby(self.whole.pieces, lambda piece: piece.photo)}

    @cached_property
    def photos(self) -> dict[str, Photo]:
        """Placed and checked, by name, in the job's order."""
        return {photo.name: photo for photo in self._settled.photos}

    def around(self, name: str) -> CoreLog:
        """Quickly, the log of a photo and its neighbours. It is right for that photo and its intervals."""
        return self.log_of(self.near(name))

    def log_of(self, names: frozenset[str]) -> CoreLog:
        if names not in self._last:
            # A twin's core is shown, though it is not counted.
            photos = [replace(photo, same_as=None) for name, photo in self.photos.items() if name in names]
            self._last.clear()
            self._last[names] = log_of(photos, self.job.drilling, self.options)
        return self._last[names]

    def near(self, name: str) -> frozenset[str]:
        """The photos that share a run or an interval with this one, and a few beyond."""
        if name not in self._near:
            self._near[name] = self._find_near(name)
        return self._near[name]

    def _find_near(self, name: str) -> frozenset[str]:
        photo, drilling = self.photos[name], self.job.drilling
        if not (photo.has_depths and photo.counted):
            return frozenset([name])
        key, step_m = hole_key(photo.hole), self.options.every_m if self.options.per == "length" else 0
        from_m, to_m = photo.top_m - step_m, photo.base_m + step_m
        for table in (drilling.intervals, drilling.runs):
            if met := runs_between(table.get(key, ()), from_m, to_m):
                from_m, to_m = min(from_m, met[0].from_m), max(to_m, met[-1].to_m)
        hole = self._holes[key]
        first = bisect_right(hole, from_m, key=lambda other: other.base_m)
        last = bisect_left(hole, to_m, key=lambda other: other.top_m)
        return frozenset(other.name for other in hole[max(0, first - NEIGHBOURS) : last + NEIGHBOURS])

    @cached_property
    def _holes(self) -> dict[str, list[Photo]]:
        placed = (photo for photo in self.photos.values() if photo.has_depths and photo.counted)
        return {hole_key(hole[0].hole): hole for hole in holes_of(sorted(placed, key=lambda p: p.top_m))}

    @cached_property
    def _settled(self) -> Settled:
        return settle(self.read, self.corrections, self.job.drilling, self.job.options, self._prepare)

    def _prepare(self, photo: Photo, correction: Correction | None, options: LogOptions) -> Photo:
        then, kept = self._prepared.get(photo.name, (None, photo))
        is_same = kept.correction is correction and kept.footing is photo.footing
        if not is_same or (then is not options and then != options):
            self._prepared[photo.name] = options, (kept := prepare(photo, correction, options))
        return kept


# A log under review, as it stands on the disk: whatever another tab, server or job changed is read again.


class OpenLog:
    """A tray's id is its photo's digest. Further copies of the photo add a number to it."""

    now: Standing
    ids: dict[str, str]
    _job_stamp: object
    _tables_stamp: object = None

    def __init__(self, out: Path) -> None:
        self.out = out
        self._files: dict[str, tuple[int, ...]] = {}
        record_accepted_figures(out, read_job(out))
        self._open_job()
        self.refresh()

    def refresh(self) -> Standing:
        if file_stamp(self.out / JOB) != self._job_stamp:
            self._open_job()
        if (stamp := file_stamp(self.out / TABLES)) != self._tables_stamp:
            job = replace(self.now.job, reviewed=read_tables(self.out))
            self.now, self._tables_stamp = self.now.of_job(job), stamp
        if (files := file_stamps(self.out / FOLDER)) != self._files:
            kept = {digest: old for digest, old in self.now.corrections.items() if f"{digest}.json" in files}
            changed = [Path(name).stem for name, stamp in files.items() if stamp != self._files.get(name)]
            fresh = filter(None, (read_correction(self.out, digest) for digest in changed))
            self.now = self.now.corrected(kept | {correction.digest: correction for correction in fresh})
            self._files = files
        return self.now

    def save(self, correction: Correction) -> None:
        """It is read back, so that it is just as a later server will find it."""
        store, digest = corrections_in(self.out), correction.digest
        store.put(digest, correction)
        self._files[store.path(digest).name] = file_stamp(store.path(digest))
        self.now = self.now.corrected({**self.now.corrections, digest: store.get(digest) or correction})

    def save_tables(self, tables: ReviewedTables) -> None:
        tables_in(self.out).put("tables", tables)
        self.refresh()

    def as_read(self, tray_id: str) -> Photo:
        if tray_id not in self._by_id:
            raise NotInJob("This log has no such photo.")
        return self._by_id[tray_id]

    def _open_job(self) -> None:
        stamp, job = file_stamp(self.out / JOB), read_job(self.out)
        photos, copies = photos_of(self.out, job), Counter[str]()
        self.ids = {}
        for photo in photos:
            copies[photo.digest] += 1
            self.ids[photo.name] = f"{photo.digest}-{copies[photo.digest]}".removesuffix("-1")
        self._by_id = {self.ids[photo.name]: photo for photo in photos}
        self.now, self._job_stamp, self._files = Standing(job, photos, {}), stamp, {}
