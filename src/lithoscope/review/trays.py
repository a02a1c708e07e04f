"""The trays of a log under review: showing them, and saving edits to them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from lithoscope.drillcore.indices.acceptance import figures_of
from lithoscope.drillcore.reading.reader import read_row
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row
from lithoscope.errors import InputError, listed
from lithoscope.inference.model import open_model
from lithoscope.reports.page import counted
from lithoscope.review.actions import (
    Accept,
    CheckAction,
    Correcting,
    Redo,
    SetDomains,
    SetPlaces,
    SetRuns,
    SetStratum,
    TrayAction,
    Undo,
)
from lithoscope.review.checking import check_view
from lithoscope.review.correcting import Corrector
from lithoscope.review.hole_view import hole_view
from lithoscope.review.pictures import still_holds
from lithoscope.review.places import placed, places_stamp, places_view
from lithoscope.review.runs import confirmed, runs_stamp, runs_view
from lithoscope.review.saving import Edit, change_by, sole_editor, stamp_of
from lithoscope.review.standing import OpenLog, Standing
from lithoscope.review.strata import described, domains_stamp, domains_view, with_domains_set
from lithoscope.review.tray_view import tray_view

ONLY_CHECKS = "A checker changes nothing. Return the tray with a comment"


class TrayReview:
    """A checker only passes and returns trays, and nobody else does."""

    def __init__(self, out: Path, is_checking: bool = False) -> None:
        self.out, self.is_checking = out, is_checking
        self._log = OpenLog(out)
        self._trails: dict[str, Trail] = {}

    @property
    def unit(self) -> str:
        return self._log.now.job.options.units

    def as_read(self, tray_id: str) -> Photo:
        return self._log.as_read(tray_id)

    def hole(self, name: str | None) -> dict[str, Any]:
        return hole_view(self._log.refresh(), name, self._log.ids, self.is_checking)

    def runs(self, hole: str) -> dict[str, Any]:
        return runs_view(self._log.refresh(), hole)

    def set_runs(self, edit: Edit[SetRuns]) -> dict[str, Any]:
        self._check_role(edit.action)
        with sole_editor(self.out):
            before = self._log.refresh()
            edit.check_stamp(runs_stamp(before), "sheet")
            tables, tied = confirmed(before, edit.action, edit.reviewer)
            self._save_all(tied, edit.reviewer)
            self._log.save_tables(tables)
        return runs_view(self._log.now, edit.action.hole) | {"warnings": withdrawn(before, self._log.now)}

    def domains(self, hole: str) -> dict[str, Any]:
        return domains_view(self._log.refresh(), hole)

    def set_domains(self, edit: Edit[SetDomains]) -> dict[str, Any]:
        self._check_role(edit.action)
        with sole_editor(self.out):
            now = self._log.refresh()
            edit.check_stamp(domains_stamp(now, edit.action.hole), "sheet")
            self._log.save_tables(with_domains_set(now, edit.action, edit.reviewer))
        return domains_view(self._log.now, edit.action.hole)

    def places(self) -> dict[str, Any]:
        return places_view(self._log.refresh(), self._log.ids, ())

    def unplaced(self) -> int:
        photos = self._log.refresh().photos.values()
        return sum(bool(photo.tray.rows) and not (photo.has_depths or photo.is_spare) for photo in photos)

    def set_places(self, edit: Edit[SetPlaces]) -> dict[str, Any]:
        """Save all of them, or raise and change nothing."""
        self._check_role(edit.action)
        with sole_editor(self.out):
            now = self._log.refresh()
            edit.check_stamp(places_stamp(now), "sheet")
            said = {self.as_read(each.id).name: each for each in edit.action.places}
            self._save_all(list(placed(now, said)), edit.reviewer)
        return places_view(self._log.now, self._log.ids, edit.action.shown)

    def view(self, tray_id: str) -> dict[str, Any]:
        return self._view(tray_id, self._log.refresh())

    def edit(self, tray_id: str, edit: Edit[TrayAction]) -> dict[str, Any]:
        """Save an edit, or raise and change nothing. The view's `warnings` say what else it did."""
        self._check_role(edit.action)
        with sole_editor(self.out):
            before = self._log.refresh()
            photo = self._photo(tray_id, before)
            edit.check_stamp(_stamp(photo, before), "tray")
            corrector = Corrector(before, photo.name, edit.reviewer, partial(self._read, photo))
            if isinstance(edit.action, SetStratum):
                self._log.save_tables(described(before, photo, edit.action, edit.reviewer))
            elif edit.action != Accept(True) or not corrector.photo.reviewed_by:
                self._save(
                    corrector,
                    self._trail(photo, before),
                    Edit(edit.stamp, edit.who, edit.action, edit.gesture),
                )
        view = self._view(tray_id, self._log.now)
        return view | {"warnings": [*corrector.warnings, *harm_of(before, self._log.now, photo.name)]}

    def _check_role(self, action: object) -> None:
        if not isinstance(action, Undo | Redo) and isinstance(action, CheckAction) != self.is_checking:
            raise ValueError(
                ONLY_CHECKS if self.is_checking else "To check trays, run `lithoscope review --check`"
            )

    def _save_all(self, edits: Sequence[tuple[Correction, str]], who: str) -> None:
        for new, what in edits:
            changes = (*new.changes, change_by(who, what))
            self._log.save(replace(new, revision=len(changes), changes=changes))

    def _view(self, tray_id: str, now: Standing) -> dict[str, Any]:
        photo = self._photo(tray_id, now)
        trail = self._trail(photo, now)
        view = tray_view(now, photo.name)
        return (view | check_view(now, photo.name) if self.is_checking else view) | {
            "id": tray_id,
            "stamp": _stamp(photo, now),
            "can_undo": bool(trail.past),
            "can_redo": bool(trail.future),
        }

    def _save(self, corrector: Corrector, old: Trail, edit: Edit[Correcting | Undo | Redo]) -> None:
        trail, step = _step(corrector, old, edit)
        change = change_by(edit.reviewer, step.what)
        for new in step.after:
            last = corrector.now.corrections.get(new.digest, new)
            changes = (*last.changes[: -1 if old.is_continued_by(edit.gesture) else None], change)
            self._log.save(replace(new, revision=len(changes), changes=changes))
        self._trails[corrector.photo.digest] = trail

    def _photo(self, tray_id: str, now: Standing) -> Photo:
        """Of copies that show one box, the one that stands for them."""
        photo = now.photos[self.as_read(tray_id).name]
        twin = now.photos[photo.same_as or photo.name]
        return twin if twin.digest == photo.digest else photo

    def _trail(self, photo: Photo, now: Standing) -> Trail:
        return self._trails.get(photo.digest, Trail()).within_reach(now.corrections)

    def _read(self, photo: Photo, row: Row) -> Row:
        if not still_holds(photo.path, photo.digest):
            raise InputError(
                f"{photo.path} has moved or changed. Run `lithoscope log` on it where it is now."
            )
        return read_row(photo.path, row, open_model(self._log.now.job.model, "trays"))


def _step(corrector: Corrector, trail: Trail, edit: Edit[Correcting | Undo | Redo]) -> tuple[Trail, Step]:
    if isinstance(edit.action, Undo | Redo):
        return trail.undone() if isinstance(edit.action, Undo) else trail.redone()
    try:
        after, what = corrector.carry_out(edit.action)
    except IndexError:
        raise ValueError("The tray has no such row, piece or break") from None
    stored = corrector.now.corrections
    before = tuple(stored.get(new.digest) or Correction(digest=new.digest, photo=new.photo) for new in after)
    return trail.after(Step(what, before, after, edit.gesture))


def _stamp(photo: Photo, now: Standing) -> str:
    """Changes with anything that the reviewer sees, even by an edit next door."""
    figures = figures_of(now.around(photo.name).intervals, photo.name)
    return stamp_of(photo.correction, photo.tray, now.options, figures, now.job.reviewed.changes[-1:])


# Undo and redo of the edits made on one tray's page, for as long as the server runs.

MOST_STEPS = 100


@dataclass(frozen=True)
class Step:
    """One edit, with each correction that it touched. A `gesture`, such as a drag, is one step."""

    what: str
    before: tuple[Correction, ...]
    after: tuple[Correction, ...]
    gesture: str | None = None

    def backwards(self) -> Step:
        return Step(self.what, self.after, self.before)

    def still_holds(self, corrections: Mapping[str, Correction]) -> bool:
        """Whether nothing else has changed its corrections since, their records aside."""
        pairs = ((own, corrections.get(own.digest)) for own in self.after)
        return all(
            now and replace(now, revision=own.revision, changes=own.changes) == own for own, now in pairs
        )


@dataclass(frozen=True)
class Trail:
    """The last of `past` is the edit that was made last, and the last of `future` the undoing."""

    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def within_reach(self, corrections: Mapping[str, Correction]) -> Trail:
        """Undo does not reach over an edit made elsewhere."""
        both = self.past, self.future
        return Trail(*(steps if steps and steps[-1].still_holds(corrections) else () for steps in both))

    def is_continued_by(self, gesture: str | None) -> bool:
        return bool(gesture and self.past and self.past[-1].gesture == gesture)

    def after(self, step: Step) -> tuple[Trail, Step]:
        if self.is_continued_by(step.gesture):
            return Trail((*self.past[:-1], replace(step, before=self.past[-1].before))), step
        return Trail((*self.past[1 - MOST_STEPS :], step)), step

    def undone(self) -> tuple[Trail, Step]:
        if not self.past:
            raise ValueError("There is nothing to undo")
        step = self.past[-1].backwards()
        return Trail(self.past[:-1], (*self.future, step)), replace(step, what=f"Undid “{step.what}”")

    def redone(self) -> tuple[Trail, Step]:
        if not self.future:
            raise ValueError("There is nothing to redo")
        step = self.future[-1].backwards()
        return Trail((*self.past, step), self.future[:-1]), replace(step, what=f"Redid “{step.what}”")


# What an edit of one tray did to the others.

MOST_NAMED = 2


def harm_of(before: Standing, after: Standing, name: str) -> list[str]:
    """Sentences on the trays that have lost their interval or gained a problem. A new scale reaches all."""
    near = (
        before.near(name) | after.near(name) if before.options == after.options else frozenset(after.photos)
    )
    was, now = (log.photos | {p.name: p for p in log.log_of(near).photos} for log in (before, after))
    changed = (other for other, photo in now.items() if photo is not was.get(other, photo) and other != name)
    harms = [harm for other in changed for harm in _harm(was[other], now[other])]
    if not harms:
        return []
    more = ["The overview lists the rest."] if harms[MOST_NAMED:] else []
    return [f"That edit harms {counted(len(harms), 'other tray')}.", *harms[:MOST_NAMED], *more]


def withdrawn(before: Standing, after: Standing) -> list[str]:
    """A sentence on the acceptances that an edit of a whole hole has ended."""
    was, now = ({photo.name for photo in log.whole.photos if photo.reviewed_by} for log in (before, after))
    names = listed(sorted(was - now), MOST_NAMED)
    return [f"That changed {counted(len(was - now), 'accepted tray')}, to accept again: {names}."] * bool(
        names
    )


def _harm(was: Photo, now: Photo) -> Iterator[str]:
    if was.counted and not now.counted:
        yield " ".join([f"{now.name} no longer gives an interval.", *now.problems[:1]])
    elif len(now.problems) > len(was.problems):
        yield f"{now.name}: {next(p for p in [*now.problems, ''] if p not in was.problems)}"
