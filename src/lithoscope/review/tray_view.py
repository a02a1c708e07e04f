"""A tray as its page shows it. Rows count from 0, and `at` is a position along a row."""

from collections.abc import Iterator
from typing import Any

from lithoscope.drillcore.depth.alignment import NEAR_EDGE_M
from lithoscope.drillcore.indices.doubts import doubts_of
from lithoscope.drillcore.measuring.scale import row_length_m_of
from lithoscope.drillcore.records.drilling import ends_of, overlap, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Interval, LoggedMarker, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Point
from lithoscope.review.contacts import top_of
from lithoscope.review.hole_view import summary_of
from lithoscope.review.losses import placed_losses, unplaced_losses
from lithoscope.review.pictures import STRIP, still_holds
from lithoscope.review.places import board_of
from lithoscope.review.standing import Standing
from lithoscope.review.strata import strata_view

MOVED = "The photo has moved or changed, so a small copy is shown. Log it again where it is now."

View = dict[str, Any]


def tray_view(now: Standing, name: str) -> View:
    log = now.around(name)
    photo = next(photo for photo in log.photos if photo.name == name)
    problems = [*(problem.problem for problem in now.job.problems if problem.file == name), *photo.problems]
    pieces, correction = [piece for piece in log.pieces if piece.photo == name], photo.correction
    return summary_of(photo, problems if still_holds(photo.path, photo.digest) else [*problems, MOVED]) | {
        "tray": photo.tray,
        "mm_per_px": photo.mm_per_px,
        "strip": STRIP,
        "pieces": [_piece(piece) for piece in pieces],
        "contacts": list(_contacts(log, photo)),
        "markers": [_marker(marker, photo) for marker in log.markers if marker.photo == name],
        "losses": placed_losses(photo),
        "unplaced_losses": list(unplaced_losses(photo, log)),
        "doubts": [] if photo.accepted else doubts_of(photo, pieces),
        "intervals": [_interval(each, log) for each in log.intervals if name in each.photos],
        "run_ends_m": _untied_run_ends(now, log, photo),
        "strata": strata_view(now, photo),
        "previous": _previous(now, name),
        "board": board_of(photo),
        "scale": {"row_length_m": row_length_m_of(photo), "from": photo.scale_from}
        if photo.mm_per_px
        else None,
        "mechanical_from": correction and correction.mechanical_from,
        "changes": correction.changes if correction else (),
    }


def _interval(interval: Interval, log: CoreLog) -> View:
    """With what its RQD is worked out from: its sound core as it lies in the trays, and as it is logged."""
    sound_m = logged_m = 0.0
    for piece in log.pieces if interval.from_m is not None else ():
        if piece.in_rqd and (laid_m := (piece.to_m or 0) - (piece.from_m or 0)):
            within_m = overlap(
                [(piece.from_m or 0, piece.to_m or 0)], interval.from_m or 0, interval.to_m or 0
            )
            sound_m += within_m / laid_m * piece.length_mm / 1000
            logged_m += within_m
    return vars(interval) | {"sound_m": sound_m, "shrunk_to_m": logged_m}


def _piece(piece: Piece) -> View:
    shown = {name: getattr(piece, name) for name in ("from_m", "to_m", "length_mm", "in_rqd", "joined")}
    return shown | {"row": piece.row - 1, "start": piece.span.start, "end": piece.span.end}


def _place(photo: Photo, number: int, point: Point) -> View:
    return {"row": number - 1, "at": round(photo.tray.rows[number - 1].position_of(point), 9)}


def _marker(marker: LoggedMarker, photo: Photo) -> View:
    """A depth that the reviewer typed is shown even where the log could not use it."""
    place, row = _place(photo, marker.row, marker.at_px), photo.tray.rows[marker.row - 1]
    typed_m = next((own.depth_m for own in row.markers if abs(own.at - place["at"]) < 1e-6), None)
    return vars(marker) | place | {"depth_m": marker.depth_m if typed_m is None else typed_m}


def _contacts(log: CoreLog, photo: Photo) -> Iterator[View]:
    """One for each side of a contact that lies in the photo. `top` names the contact in an action."""
    for piece, contact in ((piece, piece.contact) for piece in log.pieces if piece.contact):
        top = top_of(piece, photo) if piece.photo == photo.name else None
        for upper, (name, number, point) in enumerate(reversed(contact.sides)):
            if name == photo.name:
                yield vars(contact) | _place(photo, number, point) | {"top": top, "is_upper": bool(upper)}


def _untied_run_ends(now: Standing, log: CoreLog, photo: Photo) -> list[float]:
    """The depths that a marker in this tray may still bear."""
    if not photo.has_depths:
        return []
    top_m, base_m = photo.top_m - NEAR_EDGE_M, photo.base_m + NEAR_EDGE_M
    runs = runs_between(now.job.drilling.runs.get(hole_key(photo.hole), ()), top_m - 1, base_m + 1)
    untied_m = set(ends_of(runs)) - {marker.depth_m for marker in log.markers}
    return sorted(end for end in untied_m if top_m <= end <= base_m)


def _previous(now: Standing, name: str) -> View | None:
    """The hole and the base of the last photo before this one that has depths."""
    before = reversed(list(now.photos.values())[: list(now.photos).index(name)])
    return next(({"hole": p.hole, "to_m": p.to_m} for p in before if p.has_depths and not p.same_as), None)
