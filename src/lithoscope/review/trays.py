"""The trays of a log under review: showing them, and saving edits to them."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from lithoscope.drillcore.corrections.stored import corrections_in
from lithoscope.drillcore.indices.acceptance import figures_of
from lithoscope.drillcore.reading.reader import read_row
from lithoscope.drillcore.records.correction import Change, Correction
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row
from lithoscope.errors import InputError
from lithoscope.inference.model import open_model
from lithoscope.review.actions import Redo, TrayAction, Undo
from lithoscope.review.correcting import corrected
from lithoscope.review.open_log import OpenLog
from lithoscope.review.pictures import still_holds
from lithoscope.review.saving import Edit, sole_editor, stamp_of
from lithoscope.review.undo import Trail
from lithoscope.review.views import hole_view, tray_view


class TrayReview:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._log = OpenLog(out)
        self._trails: dict[str, Trail] = {}

    @property
    def unit(self) -> str:
        return self._log.job.options.units

    def photo(self, digest: str) -> Photo:
        return self._log.photo(digest)

    def hole(self, name: str | None) -> dict[str, Any]:
        self._log.refresh()
        return hole_view(self._log.whole(), name)

    def view(self, digest: str) -> dict[str, Any]:
        self._log.refresh()
        log, name = self._log.around(digest), self.photo(digest).name
        return tray_view(log, name, self._trail(digest)) | {"stamp": self._stamp(digest)}

    def edit(self, digest: str, edit: Edit[TrayAction]) -> dict[str, Any]:
        """Save an edit, or raise and change nothing."""
        with sole_editor(self.out):
            self._log.refresh()
            edit.check_stamp(self._stamp(digest), "tray")
            old = self._trail(digest).present
            trail, what = self._step(digest, edit.action, edit.reviewer)
            change = Change(edit.reviewer, datetime.now().astimezone().isoformat(timespec="seconds"), what)
            new = replace(trail.present, revision=old.revision + 1, changes=(*old.changes, change))
            corrections_in(self.out).put(digest, new)
            self._trails[digest] = replace(trail, present=new)
        return self.view(digest)

    def _step(self, digest: str, action: TrayAction, who: str) -> tuple[Trail, str]:
        trail, photo = self._trail(digest), self.photo(digest)
        if isinstance(action, Undo | Redo):
            return trail.undone() if isinstance(action, Undo) else trail.redone()
        try:
            new, what = corrected(trail.present, photo.tray, action, who, partial(self._read, photo))
        except IndexError:
            raise ValueError("The tray has no such row, piece or break") from None
        figures = figures_of(self._log.around(digest).intervals, photo.name) if new.accepted else None
        return trail.after(replace(new, accepted_figures=figures), what)

    def _read(self, photo: Photo, row: Row) -> Row:
        if not still_holds(photo.path, photo.digest):
            raise InputError(
                f"{photo.path} has moved or changed. Run `lithoscope log` on it where it is now."
            )
        return read_row(photo.path, row, open_model(self._log.job.model, "trays"))

    def _correction(self, digest: str) -> Correction:
        photo = self.photo(digest)
        return photo.correction or Correction(digest=digest, photo=photo.name)

    def _stamp(self, digest: str) -> str:
        return stamp_of(self._correction(digest), self.photo(digest).tray, self._log.job.options)

    def _trail(self, digest: str) -> Trail:
        """Undo reaches back only over this server's own edits."""
        trail, correction = self._trails.get(digest), self._correction(digest)
        return trail if trail and trail.present == correction else Trail(correction)
