"""Carrying out an action on a tray. Each step also gives a line for the correction's record."""

from collections.abc import Callable
from dataclasses import replace

from lithoscope.drillcore.corrections import row_edits, span_edits
from lithoscope.drillcore.records.correction import CoreLoss, Correction
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.review import actions

RowReader = Callable[[Row], Row]


def corrected(
    old: Correction, tray: Tray, action: actions.Correcting, who: str, read: RowReader
) -> tuple[Correction, str]:
    """`tray` is as the user sees it. Any change ends an acceptance, which vouched for something else."""
    if isinstance(action, actions.Accept) and action.accepted:
        return replace(old, tray=tray, accepted_by=who), "Accepted the tray"
    old = replace(old, accepted_by=None)
    if isinstance(action, actions.Accept):
        return old, "Took back the acceptance"
    if isinstance(action, actions.DepthAction):
        return _on_depths(old, tray, action)
    if isinstance(action, actions.SpanAction):
        row, what = _on_spans(tray.rows[action.row], action)
        return replace(
            old, tray=row_edits.replace_row(tray, action.row, row)
        ), f"Row {action.row + 1}: {what}"
    new_tray, what = _on_rows(tray, action, read)
    losses = old.losses
    if isinstance(action, actions.DeleteRow):  # or its losses would jump to the nearest row that is left
        losses = tuple(loss for loss in losses if loss.place_in(tray)[0] != action.row)
    return replace(old, tray=new_tray, losses=losses), what


def _on_spans(row: Row, action: actions.SpanAction) -> tuple[Row, str]:
    match action:
        case actions.AddBreak(at=at, origin=origin):
            return span_edits.add_break(row, at, origin), f"added a {origin} break"
        case actions.DeleteBreak(index=index):
            return span_edits.delete_break(row, index), "deleted a break"
        case actions.SetOrigin(index=index, origin=origin):
            return span_edits.set_origin(row, [index], origin), f"made a contact {origin}"
        case actions.DismissDoubt(index=index):
            return span_edits.dismiss_doubt(row, index), "dismissed a possible break"
        case actions.MoveEdge(index=index, to=to):
            return span_edits.move_edge(row, index, to), "moved the end of a piece"
        case actions.SetKind(start=start, end=end, kind=kind):
            return span_edits.set_kind(row, start, end, kind), f"marked a stretch as {kind}"
        case actions.SetSound(start=start, end=end, sound=sound):
            return span_edits.set_sound(row, start, end, sound), f"marked core {'' if sound else 'un'}sound"
        case actions.TieDepth(at=at, depth_m=depth_m):
            what = "took a depth off the core" if depth_m is None else f"tied the core to {depth_m:.3f} m"
            return span_edits.tie_depth(row, at, depth_m), what


def _on_rows(tray: Tray, action: actions.RowAction, read: RowReader) -> tuple[Tray, str]:
    match action:
        case actions.AddRow(start=start, end=end, diameter_px=diameter_px):
            row = read(row_edits.drawn_row(tray, start, end, diameter_px))
            return row_edits.add_row(tray, row), "Added a row"
        case actions.MoveRow(row=index, start=start, end=end, diameter_px=diameter_px):
            row = read(row_edits.drawn_row(tray, start, end, diameter_px))
            return row_edits.move_row(tray, index, row), f"Moved row {index + 1}"
        case actions.ReorderRow(row=index, to=to):
            return row_edits.reorder_row(tray, index, to), f"Made row {index + 1} row {to + 1}"
        case actions.ReverseRow(row=index):
            return row_edits.reverse_row(tray, index), f"Reversed row {index + 1}"
        case actions.ReadRow(row=index):
            return row_edits.replace_row(tray, index, read(tray.rows[index])), f"Read row {index + 1} again"
        case actions.DeleteRow(row=index):
            return row_edits.delete_row(tray, index), f"Deleted row {index + 1}"


def _on_depths(old: Correction, tray: Tray, action: actions.DepthAction) -> tuple[Correction, str]:
    losses = list(old.losses)
    match action:
        case actions.SetDepths(depths=depths):
            what = (
                f"Set the depths to {depths.hole}, {depths.from_m:.3f}–{depths.to_m:.3f} m"
                if depths
                else None
            )
            return replace(old, depths=depths), what or "Restored the photo's own depths"
        case actions.AddLoss(row=index, at=at):
            row = tray.rows[index]
            losses.append(CoreLoss(row.point_at(span_edits.between_spans(row, at))))
            what = f"Row {index + 1}: placed core loss"
        case actions.SetLossLength(index=index, length_m=length_m):
            losses[index] = replace(losses[index], length_m=length_m)
            what = (
                "Left a core loss to fill its run"
                if length_m is None
                else f"Made a core loss {length_m:.3f} m"
            )
        case actions.DeleteLoss(index=index):
            del losses[index]
            what = "Deleted a core loss"
    # A loss lies between particular pieces, so they are kept with it.
    return replace(old, tray=tray, losses=tuple(losses)), what
