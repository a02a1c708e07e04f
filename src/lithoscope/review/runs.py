"""The sheet on which a hole's tags are confirmed as the ends of its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from lithoscope.drillcore.corrections.row_edits import replace_row
from lithoscope.drillcore.corrections.span_edits import tie_depth
from lithoscope.drillcore.depth.alignment import NEAR_EDGE_M
from lithoscope.drillcore.placing.markers import possible_depths
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import ROUNDING_M, ReviewedTables, Run, ends_of
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import LoggedMarker, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.review.actions import SetRuns
from lithoscope.review.correcting import correction_of
from lithoscope.review.pictures import part_around
from lithoscope.review.saving import change_by, stamp_of
from lithoscope.review.standing import Standing

# The room around a tag, in diameters of its core.
AROUND_TAG = 0.9


@dataclass(frozen=True)
class Line:
    """A tag, or a run's end that has none. `laid_m` is where the log has it.

    `depth_m` is borne out or confirmed. `read_m` is only what seems to be written on the tag.
    """

    laid_m: float
    depth_m: float | None = None
    read_m: float | None = None
    tag: str | None = None
    text: str = ""
    digest: str = ""
    part: dict[str, float] | None = None


def runs_view(now: Standing, hole: str) -> dict[str, Any]:
    ends_m = ends_of(now.job.reviewed.runs.get(hole_key(hole), ()))
    lines = [_line(marker, photo, now) for marker, photo in _tags(now, hole)]
    # The top of the core is where the first run starts, unless that has been answered.
    tops_m = ends_m or [photo.top_m for photo in _photos(now, hole)[:1]]
    tagged_m = {line.depth_m for line in lines}
    lines += (Line(end_m, end_m) for end_m in tops_m if end_m not in tagged_m)
    lines.sort(key=lambda line: line.laid_m if line.depth_m is None else line.depth_m)
    return {"stamp": runs_stamp(now), "hole": hole, "lines": lines, "ends_m": ends_m}


def runs_summary(now: Standing, hole: str) -> dict[str, int] | None:
    """The runs that are confirmed, and the tags below them. None if a table gives the runs."""
    if now.job.tables.runs.get(key := hole_key(hole)):
        return None
    runs = now.job.reviewed.runs.get(key, ())
    base_m = runs[-1].to_m if runs else -1
    below = (photo.top_m >= base_m or (tag.depth_m or 0) > base_m for tag, photo in _tags(now, hole))
    return {"confirmed": len(runs), "tags": sum(below)}


def runs_stamp(now: Standing) -> str:
    revisions = sorted((digest, each.revision) for digest, each in now.corrections.items())
    return stamp_of(revisions, now.job.reviewed, [photo.digest for photo in now.read], now.job.reader)


def confirmed(
    now: Standing, action: SetRuns, who: str
) -> tuple[ReviewedTables, list[tuple[Correction, str]]]:
    """The tables with the hole's runs, and a correction for each tray on whose tag a depth was given."""
    key, tables, show = hole_key(action.hole), now.job.reviewed, now.options.show
    if now.job.tables.runs.get(key):
        raise ValueError(f"This hole's runs come from {now.job.tables.files['runs']}. Edit them there")
    tags = {_id(tag): (tag, photo) for tag, photo in _tags(now, action.hole)}
    tagged = [(*tags[end.tag], end.depth_m) for end in action.ends if end.tag in tags]
    for _, photo, depth_m in tagged:
        if not _is_within(photo, depth_m):
            raise ValueError(f"The tag for {show(depth_m)} lies in the box {show(photo.top_m, photo.base_m)}")
    for (*_, above_m), (*_, below_m) in pairwise(tagged):
        if below_m < above_m:
            raise ValueError(f"The tag for {show(below_m)} lies below that for {show(above_m)}")
    runs = tuple(_runs_between(sorted({end.depth_m for end in action.ends}), _photos(now, action.hole)))
    change = change_by(who, f"Confirmed {len(runs)} runs of {action.hole}")
    typed = [(tag, photo, depth_m) for tag, photo, depth_m in tagged if tag.guessed or depth_m != tag.depth_m]
    edits = [_tied(photo, typed, now) for photo in dict.fromkeys(photo for _, photo, _ in typed)]
    return replace(tables, runs=tables.runs | {key: runs}, changes=(*tables.changes, change)), edits


def _runs_between(ends_m: Sequence[float], photos: Sequence[Photo]) -> Iterator[Run]:
    """None spans a box that has no photo, since its tags were not seen."""
    gaps_m = [(a.base_m, b.top_m) for a, b in pairwise(photos) if b.top_m > a.base_m + ROUNDING_M]
    for from_m, to_m in pairwise(ends_m):
        if not any(from_m < base_m and top_m < to_m for top_m, base_m in gaps_m):
            yield Run(from_m, to_m)


def _tied(
    photo: Photo, typed: Sequence[tuple[LoggedMarker, Photo, float]], now: Standing
) -> tuple[Correction, str]:
    tray, own = photo.tray, [(tag, depth_m) for tag, other, depth_m in typed if other is photo]
    for tag, depth_m in own:
        row = tray.rows[tag.row - 1]
        tray = replace_row(tray, tag.row - 1, tie_depth(row, row.position_of(tag.at_px), depth_m))
    depths = ", ".join(now.options.show(depth_m) for _, depth_m in own)
    return replace(
        correction_of(photo).edited(), tray=tray
    ), f"Tied the core to {depths} on the sheet of runs"


def _photos(now: Standing, hole: str) -> list[Photo]:
    own = (photo for photo in now.whole.photos if hole_key(photo.hole) == hole_key(hole))
    return [photo for photo in own if photo.has_depths and photo.counted]


def _tags(now: Standing, hole: str) -> Iterator[tuple[LoggedMarker, Photo]]:
    """The runs' markers, in order down the core."""
    photos = {photo.name: photo for photo in _photos(now, hole)}
    tags = (marker for marker in now.whole.markers if marker.kind == "run" and marker.photo in photos)
    return ((tag, photos[tag.photo]) for tag in tags)


def _id(tag: LoggedMarker) -> str:
    return f"{tag.photo} {tag.row} {tag.at_px[0]:.0f} {tag.at_px[1]:.0f}"


def _is_within(photo: Photo, depth_m: float) -> bool:
    return photo.top_m - NEAR_EDGE_M <= depth_m <= photo.base_m + NEAR_EDGE_M


def _line(tag: LoggedMarker, photo: Photo, now: Standing) -> Line:
    row = photo.tray.rows[tag.row - 1]
    read_m = next(
        (each for each in possible_depths(tag.text, now.options.units) if _is_within(photo, each)), None
    )
    part = part_around(photo.tray.size_px, tag.at_px, tag.at_px, AROUND_TAG * row.diameter_px)
    laid_m = _laid_m(now.pieces[photo.name], tag.row, row.position_of(tag.at_px))
    return Line(laid_m, None if tag.guessed else tag.depth_m, read_m, _id(tag), tag.text, photo.digest, part)


def _laid_m(pieces: Sequence[Piece], row: int, at: float) -> float:
    piece = next((each for each in pieces if (each.row, each.span.end) >= (row, at)), pieces[-1])
    share = min(1, max(0, (at - piece.span.start) / (piece.span.end - piece.span.start)))
    return (piece.from_m or 0) + share * ((piece.to_m or 0) - (piece.from_m or 0))
