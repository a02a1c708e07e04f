"""Carrying out an action on a tray. Each gives the new corrections, and a line for their record."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from lithoscope.drillcore.corrections import row_edits, span_edits
from lithoscope.drillcore.corrections.span_edits import set_trace
from lithoscope.drillcore.indices.acceptance import figures_of
from lithoscope.drillcore.measuring.scale import row_scales
from lithoscope.drillcore.records.correction import CoreLoss, Correction, Depths, Scale, place_in
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.review import actions
from lithoscope.review.checking import checked
from lithoscope.review.contacts import next_down, pinned, with_said
from lithoscope.review.standing import Standing

SET_ASIDE = "Set the photo aside"
UNCALIBRATED = (
    "The numbers of {} changed as it was accepted: the calibration no longer allows for breaks "
    "and weak rock that its photo does not show."
)


@dataclass
class Corrector:
    """`read` has the model read a row. `warnings` gathers what an action did that may not have been meant."""

    now: Standing
    name: str
    who: str
    read: Callable[[Row], Row]
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def log(self) -> CoreLog:
        return self.now.around(self.name)

    @cached_property
    def photo(self) -> Photo:
        return next(photo for photo in self.log.photos if photo.name == self.name)

    def carry_out(self, action: actions.Correcting) -> tuple[tuple[Correction, ...], str]:
        if isinstance(action, actions.CheckAction):
            verdict, what = checked(self.photo, action, self.who)
            return (verdict,), what
        old = correction_of(self.photo).edited()
        if isinstance(action, actions.ContactAction):
            return self._on_contacts(old, action)
        new, what = self._on_tray(old, action)
        return (new,), what

    def _on_tray(self, old: Correction, action: actions.OwnAction) -> tuple[Correction, str]:
        tray, show = self.photo.tray, self.now.options.show
        match action:
            case actions.Accept(accepted=True):
                return self._accepted(old), "Accepted the tray"
            case actions.Accept():
                return old, "Took back the acceptance"
            case actions.SetDepths(depths=depths):
                return replace(old, depths=depths, set_aside=False), on_depths(depths, show)
            case actions.SetAside(aside=aside):
                return replace(old, set_aside=aside), SET_ASIDE if aside else "Brought the photo back"
            case actions.SetScale():
                scale = self._scale(action)
                return replace(old, scale=scale), f"Set the scale: rows are {show(scale.row_length_m)} long"
            case actions.JoinByChance(least=least):
                what = f"Made breaks mechanical from a chance of {least or 0:.0%}"
                return replace(old, mechanical_from=least), "Turned the slider off" if least is None else what
        if isinstance(action, actions.SpanAction):
            return on_spans(old, tray, action, show)
        if isinstance(action, actions.LossAction):
            return on_losses(old, tray, action, show)
        return on_rows(old, tray, action, self.read, self.warnings.append)

    def _accepted(self, old: Correction) -> Correction:
        # A footing that is in force stays so. One that is spent must not come back.
        new = replace(old, edition=self.photo.footing.edition) if self.photo.footing else old
        new = replace(new, tray=pinned(self.log, self.photo), mechanical_from=None)
        new = replace(new, accepted_by=self.who, returned=None)
        figures = seen = figures_of(self.log.intervals, self.name)
        # Accepting ends a calibration's allowances, and may answer the check that barred the photo.
        if self.now.options.calibration or not self.photo.counted:
            after = self.now.corrected({**self.now.corrections, new.digest: new})
            figures = figures_of(after.around(self.name).intervals, self.name)
        if figures != seen and self.photo.counted:
            self.warnings.append(UNCALIBRATED.format(self.name))
        return replace(new, accepted_figures=figures)

    def _on_contacts(
        self, old: Correction, action: actions.ContactAction
    ) -> tuple[tuple[Correction, ...], str]:
        said: dict[str, object]
        if isinstance(action, actions.SetOrigin):
            said, what = {"origin": action.origin}, f"Made {_named(action.tops)} {action.origin}"
        else:
            said, what = {"description": action.description}, f"Described {_named(action.tops)}"
        new = [replace(old, tray=with_said(self.photo.tray, filter(None, action.tops), **said))]
        if None in action.tops:
            lower, top = next_down(self.log, self.photo)
            new.append(replace(correction_of(lower), tray=with_said(lower.tray, [top], **said)))
        return tuple(new), what

    def _scale(self, action: actions.SetScale) -> Scale:
        """The length of a channel, if the row nearest to the two points is at their scale."""
        tray, length_px = self.photo.tray, math.dist(action.start, action.end)
        if not (tray.rows and length_px):
            raise ValueError("The scale needs a photo with a row of core, and two different points")
        scales = row_scales(tray, replace(self.now.options, row_length_m=1, diameter_mm=None))
        nearest, _ = place_in(tray, action.start)
        row_length_m = round(1000 * action.length_m / length_px / scales[nearest], 4)
        return Scale(row_length_m, datetime.now(UTC).isoformat(timespec="microseconds"))


def on_depths(depths: Depths | None, show: Callable[..., str]) -> str:
    if depths is None:
        return "Restored the photo's own hole and depths"
    if depths.from_m is None or depths.to_m is None:
        return f"Set the hole to {depths.hole}"
    return f"Set the depths to {depths.hole}, {show(depths.from_m, depths.to_m)}"


def correction_of(photo: Photo) -> Correction:
    return photo.correction or Correction(digest=photo.digest, photo=photo.name)


def _named(tops: list[tuple[int, int] | None]) -> str:
    if len(tops) > 1:
        return f"{len(tops)} breaks"
    return f"a break in row {tops[0][0] + 1}" if tops[0] else "the break between two trays"


# Carrying out an action on a tray's rows, on the spans along one, or on its core loss.

# Writes a length in the job's unit.
Show = Callable[[float], str]


def on_spans(old: Correction, tray: Tray, action: actions.SpanAction, show: Show) -> tuple[Correction, str]:
    row, what = _edited(tray.rows[action.row], action, show)
    losses = tuple(_kept_in_place(old.losses, tray, action.row, row))
    new = replace(old, tray=row_edits.replace_row(tray, action.row, row), losses=losses)
    return new, f"Row {action.row + 1}: {what}"


def _edited(row: Row, action: actions.SpanAction, show: Show) -> tuple[Row, str]:
    match action:
        case actions.AddBreak(at=at, origin=origin):
            return span_edits.add_break(row, at, origin), f"added a {origin} break"
        case actions.DeleteBreak(index=index):
            return span_edits.delete_break(row, index), "deleted a break"
        case actions.DismissDoubt(index=index):
            return span_edits.dismiss_doubt(row, index), "dismissed a possible break"
        case actions.MoveEdge(index=index, to=to):
            return span_edits.move_edge(row, index, to), "moved the end of a piece"
        case actions.SetTrace(index=index, through=through):
            return set_trace(row, index, through), "drew a joint's trace"
        case actions.SetKind(start=start, end=end, kind=kind):
            return span_edits.set_kind(row, start, end, kind), f"marked a stretch as {kind}"
        case actions.SetSound(start=start, end=end, sound=sound):
            return span_edits.set_sound(row, start, end, sound), f"marked core {'' if sound else 'un'}sound"
        case actions.TieDepth(at=at, depth_m=depth_m):
            what = "took a depth off the core" if depth_m is None else f"tied the core to {show(depth_m)}"
            return span_edits.tie_depth(row, at, depth_m), what
        case actions.DeleteMarker(at=at):
            return span_edits.delete_marker(row, at), "deleted a marker"


def _kept_in_place(losses: tuple[CoreLoss, ...], tray: Tray, index: int, new: Row) -> Iterator[CoreLoss]:
    for loss in losses:
        on, at = loss.place_in(tray)
        moved = span_edits.carried_edge(tray.rows[index], new, at)
        yield replace(loss, at_px=new.point_at(moved)) if on == index else loss


def on_rows(
    old: Correction,
    tray: Tray,
    action: actions.RowAction,
    read: Callable[[Row], Row],
    warn: Callable[[str], None],
) -> tuple[Correction, str]:
    losses = old.losses
    match action:
        case actions.AddRow(start=start, end=end, diameter_px=diameter_px):
            row = read(row_edits.drawn_row(tray, start, end, diameter_px))
            tray, what = row_edits.add_row(tray, row), "Added a row"
        case actions.MoveRow(row=index, start=start, end=end, diameter_px=diameter_px):
            row = read(row_edits.drawn_row(tray, start, end, diameter_px))
            if old.tray and not row_edits.covers_same_core(tray.rows[index], row):
                warn(f"Row {index + 1} now lies on other core, so its corrections were dropped.")
            tray, what = row_edits.move_row(tray, index, row), f"Moved row {index + 1}"
        case actions.ReorderRow(row=index, to=to):
            tray, what = row_edits.reorder_row(tray, index, to), f"Made row {index + 1} row {to + 1}"
        case actions.ReverseRow(row=index):
            tray, what = row_edits.reverse_row(tray, index), f"Reversed row {index + 1}"
        case actions.ReadRow(row=index):
            tray, what = (
                row_edits.replace_row(tray, index, read(tray.rows[index])),
                f"Read row {index + 1} again",
            )
        case actions.DeleteRow(row=index):
            # Or its losses would jump to the nearest row that is left.
            losses = tuple(loss for loss in losses if loss.place_in(tray)[0] != index)
            tray, what = row_edits.delete_row(tray, index), f"Deleted row {index + 1}"
    return replace(old, tray=tray, losses=losses), what


def on_losses(old: Correction, tray: Tray, action: actions.LossAction, show: Show) -> tuple[Correction, str]:
    losses = list(old.losses)
    match action:
        case actions.AddLoss(row=index, at=at):
            row = tray.rows[index]
            losses.append(CoreLoss(row.point_at(span_edits.between_pieces(row, at))))
            what = f"Row {index + 1}: placed core loss"
        case actions.SetLossLength(index=index, length_m=length_m):
            losses[index] = replace(losses[index], length_m=length_m)
            what = f"Made a core loss {show(length_m)}" if length_m else "Left a core loss to fill its run"
        case actions.DeleteLoss(index=index):
            del losses[index]
            what = "Deleted a core loss"
    return replace(old, tray=tray, losses=tuple(losses)), what
