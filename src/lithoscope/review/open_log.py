"""A log under review, as it stands on the disk: whatever another tab, server or job changed is read again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lithoscope.drillcore.corrections.stored import FOLDER, read_correction
from lithoscope.drillcore.pipeline import log_of, prepare, settle
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.jobs.log_corrections import record_accepted_figures
from lithoscope.jobs.log_store import JOB, photos_of, read_job
from lithoscope.review.saving import NotInJob, file_stamp, file_stamps

NEIGHBOURS = 3


class OpenLog:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.corrections: dict[str, Correction] = {}
        self._job_stamp: object = None
        self._whole: CoreLog | None = None
        self._files: dict[str, tuple[int, ...]] = {}
        record_accepted_figures(out, read_job(out))
        self.refresh()

    def refresh(self) -> None:
        if (stamp := file_stamp(self.out / JOB)) != self._job_stamp:
            self.job = read_job(self.out)
            self._read = photos_of(self.out, self.job)
            # Of copies of one photo, one with depths stands for all.
            ranked = sorted(self._read, key=lambda photo: not photo.has_depths)
            self._by_digest = {photo.digest: photo for photo in reversed(ranked)}
            self._prepared: dict[str, Photo] = {}
            self._job_stamp, self._whole = stamp, None
        if (files := file_stamps(self.out / FOLDER)) != self._files:
            kept = {digest: old for digest, old in self.corrections.items() if f"{digest}.json" in files}
            changed = [Path(name).stem for name, stamp in files.items() if stamp != self._files.get(name)]
            fresh = filter(None, (read_correction(self.out, digest) for digest in changed))
            self.corrections = kept | {correction.digest: correction for correction in fresh}
            self._files, self._whole = files, None

    def photo(self, digest: str) -> Photo:
        """Corrected and measured."""
        if digest not in self._by_digest:
            raise NotInJob("This log has no such photo.")
        return self._prepare(self._by_digest[digest])

    def whole(self) -> CoreLog:
        self._whole = self._whole or self.job.log(self._read, self.corrections)
        return self._whole

    def around(self, digest: str) -> CoreLog:
        """Quickly, the log of a photo and its neighbours. It is right for that photo and its intervals."""
        name, drilling, options = self.photo(digest).name, self.job.drilling, self.job.options
        photos, _ = settle([self._prepare(photo) for photo in self._read], drilling, options)
        return log_of(
            near(next(p for p in photos if p.name == name), photos, drilling, options), drilling, options
        )

    def _prepare(self, photo: Photo) -> Photo:
        correction, kept = self.corrections.get(photo.digest), self._prepared.get(photo.name)
        if kept is None or kept.correction is not correction:
            kept = self._prepared[photo.name] = prepare(photo, correction, self.job.options)
        return kept


def near(photo: Photo, photos: Sequence[Photo], drilling: Drilling, options: LogOptions) -> list[Photo]:
    """The photos that share a run or an interval with this one, and a few beyond."""
    if not (photo.has_depths and photo.counted):
        return [replace(photo, same_as=None)]  # a twin's core is shown, though it is not counted
    key, step_m = hole_key(photo.hole), options.every_m if options.per == "length" else 0
    placed = sorted(
        (p for p in photos if p.has_depths and p.counted and hole_key(p.hole) == key), key=lambda p: p.top_m
    )
    from_m, to_m = photo.top_m - step_m, photo.base_m + step_m
    for table in (drilling.intervals, drilling.runs):
        if met := runs_between(table.get(key, ()), from_m, to_m):
            from_m, to_m = min(from_m, met[0].from_m), max(to_m, met[-1].to_m)
    inside = [index for index, other in enumerate(placed) if other.base_m > from_m and other.top_m < to_m]
    return placed[max(0, inside[0] - NEIGHBOURS) : inside[-1] + 1 + NEIGHBOURS]
