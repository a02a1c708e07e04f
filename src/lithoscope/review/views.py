"""A hole and a tray as the page shows them. Every figure comes from the log; the page works out none."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.log import CoreLog, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.files import natural_order
from lithoscope.reports.core.holes import holes_of, totals_of
from lithoscope.review.pictures import STRIP, still_holds
from lithoscope.review.undo import Trail

MOVED = "The photo has moved or changed, so a small copy is shown. Log it again where it is now."


def hole_view(log: CoreLog, name: str | None) -> dict[str, Any]:
    """The named hole, or else the first. A twin is left out: the photo that stands for it is reviewed."""
    photos = [photo for photo in log.photos if not photo.same_as]
    sizes = Counter(photo.hole for photo in photos)
    accepted = Counter(photo.hole for photo in photos if photo.reviewed_by)
    holes = sorted(sizes, key=lambda hole: (not hole, natural_order(hole)))
    name = name if name in sizes else next(iter(holes), "")
    problems = defaultdict(list)
    for problem in log.problems:
        problems[problem.file].append(problem.problem)
    intervals = tuple(interval for interval in log.intervals if interval.hole == name)
    shown = {photo.name for photo in photos}
    return {
        "name": name,
        "holes": [{"name": hole, "trays": sizes[hole], "accepted": accepted[hole]} for hole in holes],
        "trays": [
            _summary(photo, problems[photo.name]) | {"edited": _is_edited(photo.correction)}
            for photo in {photo.digest: photo for photo in photos if photo.hole == name}.values()
        ],
        "intervals": intervals,
        "totals": totals_of(holes_of(replace(log, intervals=intervals, pieces=(), fractures=()))),
        "zones": [zone for zone in log.zones if zone.hole == name],
        "problems": [problem for problem in log.problems if problem.file not in shown],
    }


def tray_view(log: CoreLog, name: str, trail: Trail) -> dict[str, Any]:
    """`log` is that of the named photo and its neighbours."""
    photo = next(photo for photo in log.photos if photo.name == name)
    problems = list(photo.problems)
    places = [(*loss.place_in(photo.tray), loss.length_m) for loss in trail.present.losses]
    return _summary(photo, problems if still_holds(photo.path, photo.digest) else [*problems, MOVED]) | {
        "tray": photo.tray,
        "mm_per_px": photo.mm_per_px,
        "strip": STRIP,
        "pieces": [_placed(piece) for piece in log.pieces if piece.photo == name],
        "losses": [{"row": row, "at": at, "length_m": length_m} for row, at, length_m in places],
        "intervals": [interval for interval in log.intervals if name in interval.photos],
        "changes": trail.present.changes,
        "can_undo": bool(trail.past),
        "can_redo": bool(trail.future),
    }


def _summary(photo: Photo, problems: list[str]) -> dict[str, Any]:
    return {
        "id": photo.digest,
        "name": photo.name,
        "hole": photo.hole,
        "from_m": photo.from_m,
        "to_m": photo.to_m,
        "sound_share": photo.sound_share,
        "counted": photo.counted,
        "doubt": photo.doubt,
        "doubts": [doubt for doubt in photo.doubts if doubt not in problems],
        "problems": problems,
        "accepted": photo.reviewed_by is not None,
        "accepted_by": photo.reviewed_by,
    }


def _is_edited(correction: Correction | None) -> bool:
    return bool(correction and (correction.tray or correction.depths))


def _placed(piece: Piece) -> dict[str, Any]:
    return {
        "row": piece.row - 1,
        "start": piece.span.start,
        "end": piece.span.end,
        "from_m": piece.from_m,
        "to_m": piece.to_m,
        "length_mm": piece.length_mm,
        "in_rqd": piece.in_rqd,
        "joined": piece.joined,
        "contact": piece.contact,
    }
