"""A second person's check of an accepted tray: what its logger changed, and the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from lithoscope.drillcore.corrections.applying import correct
from lithoscope.drillcore.corrections.row_edits import covers_same_core
from lithoscope.drillcore.corrections.span_edits import is_close
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row
from lithoscope.review.actions import CheckAction, Pass
from lithoscope.review.losses import placed_losses
from lithoscope.review.saving import change_by
from lithoscope.review.standing import Standing

NAMES = {"solid": "solid core", "rubble": "rubble", "block": "a block", "empty": "bare tray"}
# Of a row. A shorter difference is only the end of a piece that was nudged.
SHORTEST = 0.01


@dataclass(frozen=True)
class Difference:
    """A place where a tray is not as the model read it."""

    row: int
    at: float
    what: str
    stretch: tuple[float, float] | None = None


def checked(photo: Photo, action: CheckAction, who: str) -> tuple[Correction, str]:
    """The tray's correction with the verdict, and a line for its record."""
    if not (photo.correction and photo.reviewed_by):
        raise ValueError("Only a tray that is accepted can be checked")
    if who.casefold() == photo.reviewed_by.casefold():
        raise ValueError(f"{who} accepted this tray, so someone else must check it. Type the checker's name")
    if isinstance(action, Pass):
        return replace(photo.correction, passed=change_by(who, "Passed")), "Checked and passed the tray"
    if not (comment := " ".join(action.comment.split())):
        raise ValueError("Say what the logger should look at")
    returned = replace(photo.correction.unaccepted(), returned=change_by(who, comment))
    return returned, f"Returned the tray: {comment}"


def check_view(now: Standing, name: str) -> dict[str, Any]:
    """What a checker sees in the place of the doubts, and the tray's intervals as the model read it."""
    photo = now.photos[name]
    read = next(each for each in now.read if each.name == name)
    bare = photo.correction and replace(photo.correction.unaccepted(), tray=None, losses=())
    before = now.corrected({**now.corrections, photo.digest: bare}) if bare else now
    differences = _differences(photo, correct(read, None, now.options).tray.rows, now.options)
    return {
        "doubts": sorted(differences, key=lambda each: (each.row, each.at)),
        "as_read": [interval for interval in before.around(name).intervals if name in interval.photos],
    }


def _differences(photo: Photo, read: tuple[Row, ...], options: LogOptions) -> Iterator[Difference]:
    for number, row in enumerate(photo.tray.rows):
        if old := next(
            (old for old in read if covers_same_core(old, row) or covers_same_core(row, old)), None
        ):
            yield from _of_kinds(number, old, row)
            yield from _of_breaks(number, old, row)
        if not old or (old.start, old.end) != (row.start, row.end):
            yield Difference(number, 0, "This row was moved or reversed." if old else "This row was added.")
        for span in (span for span in row.spans if not span.sound):
            yield Difference(number, (span.start + span.end) / 2, "Marked unsound.", (span.start, span.end))
        for marker in (marker for marker in row.markers if marker.depth_m is not None):
            yield Difference(number, marker.at, f"Tied to {options.show(marker.depth_m or 0)}.")
    for loss in placed_losses(photo):
        yield Difference(loss.row, loss.at, "Lost core was placed here.")


def _of_kinds(number: int, old: Row, row: Row) -> Iterator[Difference]:
    def kinds(ends: tuple[float, float]) -> tuple[str, str]:
        middle = sum(ends) / 2
        return _kind_at(old, old.position_of(row.point_at(middle))), _kind_at(row, middle)

    edges = {
        row.position_of(own.point_at(at)) for own in (old, row) for s in own.spans for at in (s.start, s.end)
    }
    for (was, now), parts in groupby(pairwise(sorted(at for at in edges if -1e-9 <= at <= 1 + 1e-9)), kinds):
        ends = [end for part in parts for end in part]
        if was != now and ends[-1] - ends[0] >= SHORTEST:
            what = f"Read as {NAMES[was]}, and made {NAMES[now]}."
            yield Difference(number, (ends[0] + ends[-1]) / 2, what, (ends[0], ends[-1]))


def _kind_at(row: Row, at: float) -> str:
    return next((span.kind for span in row.spans if span.start <= at <= span.end), "empty")


def _of_breaks(number: int, old: Row, row: Row) -> Iterator[Difference]:
    read = [row.position_of(old.point_at(joint.at)) for joint in old.breaks]
    added = [joint.at for joint in row.breaks if not any(is_close(row, joint.at, at) for at in read)]
    yield from (Difference(number, at, "This break was added.") for at in added)
    for at in read:
        if all(_kind_at(row, at + side) == "solid" for side in (-SHORTEST, SHORTEST)) and not any(
            is_close(row, joint.at, at) for joint in row.breaks
        ):
            yield Difference(number, at, "A break was deleted here.")
    for span in (span for span in row.spans if span.origin):
        if span.origin == "mechanical" or not any(is_close(row, span.start, at) for at in added):
            yield Difference(number, span.start, f"Made {span.origin}.")
