"""A log under review. The disk is the truth: whatever another tab, server or job changed is read again."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from lithoscope.drillcore.corrections.correction import (
    FOLDER,
    Change,
    Correction,
    read_correction,
    write_correction,
)
from lithoscope.drillcore.measured import Shot, corrected_tray
from lithoscope.drillcore.reading.reader import read_row
from lithoscope.drillcore.records.log import CoreLog, Photo
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.errors import InputError
from lithoscope.inference.model import open_model
from lithoscope.jobs.log_store import LogStore
from lithoscope.review.actions import Redo, TrayAction, Undo
from lithoscope.review.correcting import corrected
from lithoscope.review.pictures import still_holds
from lithoscope.review.saving import Edit, NotInJob, file_stamp, file_stamps, sole_editor, stamp_of
from lithoscope.review.undo import Trail
from lithoscope.review.views import hole_view, tray_view

NO_CORE_DOUBT = 3


class TrayReview:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._store = LogStore(out)
        self._job_stamp: object = None
        self._files: dict[str, tuple[int, ...]] = {}
        self._corrections: dict[str, Correction] = {}
        self._trails: dict[str, Trail] = {}
        self._whole: CoreLog | None = None
        self._refresh()

    @property
    def unit(self) -> str:
        return self._job.options.units

    def hole(self, name: str | None) -> dict[str, Any]:
        self._refresh()
        self._whole = log = self._whole or self._book.log(self._corrections)
        listed = {photo.digest for photo in log.photos}
        bare = [self.photo(digest) for digest in self._shots if digest not in listed]
        return hole_view(replace(log, photos=(*log.photos, *bare)), name, self._corrections)

    def view(self, digest: str) -> dict[str, Any]:
        self._refresh()
        log = self._book.log(self._corrections, around=self._shot(digest).name)
        photo, trail = log.photos[0] if log.photos else self.photo(digest), self._trail(digest)
        return tray_view(log, photo, trail) | {"stamp": self._stamp(digest)}

    def edit(self, digest: str, edit: Edit[TrayAction]) -> dict[str, Any]:
        """Save an edit, or raise and change nothing."""
        with sole_editor(self.out):
            self._refresh()
            edit.check_stamp(self._stamp(digest), "tray")
            old = self._trail(digest).present
            trail, what = self._step(digest, edit.action, edit.reviewer)
            change = Change(edit.reviewer, datetime.now().astimezone().isoformat(timespec="seconds"), what)
            new = replace(trail.present, revision=old.revision + 1, changes=(*old.changes, change))
            write_correction(self.out / FOLDER, new)
            self._trails[digest] = replace(trail, present=new)
        return self.view(digest)

    def photo(self, digest: str) -> Photo:
        """A photo with nothing measured in it, which is all that there is of one without core."""
        shot, correction = self._shot(digest), self._correction(digest)
        place = correction.depths or shot.place
        return Photo(
            shot.name,
            shot.path,
            digest,
            self._store.preview_path(digest),
            place.hole,
            place.from_m,
            place.to_m,
            self._tray(digest),
            mm_per_px=(),
            sound_share=None,
            counted=False,
            doubt=NO_CORE_DOUBT,
            reviewed_by=correction.accepted_by,
        )

    def _step(self, digest: str, action: TrayAction, who: str) -> tuple[Trail, str]:
        trail = self._trail(digest)
        if isinstance(action, Undo | Redo):
            return trail.undone() if isinstance(action, Undo) else trail.redone()
        read = partial(self._read, self._shot(digest))
        try:
            return trail.after(*corrected(trail.present, self._tray(digest), action, who, read))
        except IndexError:
            raise ValueError("The tray has no such row, piece or break") from None

    def _read(self, shot: Shot, row: Row) -> Row:
        if not still_holds(shot.path, shot.digest):
            raise InputError(f"{shot.path} has moved or changed. Run `lithoscope log` on it where it is now.")
        return read_row(shot.path, row, open_model(self._job.model, "trays"))

    def _refresh(self) -> None:
        if (stamp := file_stamp(self._store.job_path)) != self._job_stamp:
            job = self._store.read_job()
            self._job, self._book = job, self._store.logbook(job)
            # Of copies of one photo, one with depths stands for all.
            ranked = sorted(job.shots, key=lambda shot: shot.place.from_m is None)
            self._shots = {shot.digest: shot for shot in reversed(ranked)}
            self._job_stamp, self._whole = stamp, None
        if (files := file_stamps(self.out / FOLDER)) != self._files:
            kept = {digest: old for digest, old in self._corrections.items() if f"{digest}.json" in files}
            changed = [name for name, stamp in files.items() if stamp != self._files.get(name)]
            fresh = (read_correction(self.out / FOLDER / name) for name in changed)
            self._corrections = kept | {correction.digest: correction for correction in fresh}
            self._files, self._whole = files, None

    def _shot(self, digest: str) -> Shot:
        if digest not in self._shots:
            raise NotInJob("This log has no such photo.")
        return self._shots[digest]

    def _correction(self, digest: str) -> Correction:
        name = self._shot(digest).name
        return self._corrections.get(digest) or Correction(digest=digest, photo=name)

    def _tray(self, digest: str) -> Tray:
        correction = self._correction(digest)
        return corrected_tray(self._book.trays[digest], correction, self._job.options)

    def _stamp(self, digest: str) -> str:
        return stamp_of(self._correction(digest), self._tray(digest))

    def _trail(self, digest: str) -> Trail:
        """Undo reaches back only over this server's own edits."""
        trail, correction = self._trails.get(digest), self._correction(digest)
        return trail if trail and trail.present == correction else Trail(correction)
