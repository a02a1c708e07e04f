"""Carrying out an action on a tray's rows, on the spans along one, or on its core loss."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lithoscope.drillcore.corrections import marker_edits, row_edits, span_edits
from lithoscope.drillcore.corrections.trace_edits import set_trace
from lithoscope.drillcore.records.correction import CoreLoss, Correction
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.review import actions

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
            return marker_edits.tie_depth(row, at, depth_m), what
        case actions.DeleteMarker(at=at):
            return marker_edits.delete_marker(row, at), "deleted a marker"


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
