"""The model's doubts: where it wavers in a tray, and which photos most need a look."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from lithoscope.drillcore.indices.ratings import Tally
from lithoscope.drillcore.measuring.contacts import SURE_BREAK
from lithoscope.drillcore.records.calibration import SOUND_MM
from lithoscope.drillcore.records.log import Interval, Piece
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import HIGH_FILL, Photo
from lithoscope.drillcore.records.tray import ROCK, Row, Span

# The places in a tray where the model wavers, and how much core in RQD or TCR hangs on each.

# A point of RQD in a run of 3 m.
LEAST_STAKE_MM = 30
CHANCE_OF_FAINT_X = 0.4


@dataclass(frozen=True)
class Doubt:
    """`stake_mm` of core would come to count, or cease to, if the model is wrong here, as it is by `chance`.

    A doubt of what some `stretch` is has the kind that it was read as, and `rival` is what it may be instead.
    """

    row: int
    at: float
    kind: Literal["possible break", "faint break", "faint X", "solid", "rubble", "empty"]
    stake_mm: float
    chance: float
    stretch: tuple[float, float] | None = None
    rival: str | None = None


def doubts_of(photo: Photo, pieces: Sequence[Piece]) -> list[Doubt]:
    """The one with the most core at stake, for its chance, comes first."""
    rows = photo.tray.rows
    inside = (doubt for piece in pieces for doubt in _inside(piece, rows[piece.row - 1]))
    solids = [piece for piece in pieces if piece.kind == "solid"]
    between = (doubt for above, below in pairwise(solids) for doubt in _between(above, below, rows))
    doubts = (doubt for doubt in (*inside, *between) if doubt.stake_mm >= LEAST_STAKE_MM)
    return sorted(doubts, key=lambda doubt: (-doubt.chance * doubt.stake_mm, doubt.row, doubt.at))


def rivals_in(piece: Piece, row: Row) -> Iterator[tuple[Span, float, float]]:
    """Each rival that starts in the piece, with how far below the piece's top it starts and ends, in mm."""
    span = piece.span
    for rival in row.rivals:
        if span.start <= (rival.start + rival.end) / 2 < span.end:
            yield rival, max(0, mm_into(piece, rival.start)), min(piece.length_mm, mm_into(piece, rival.end))


def mm_into(piece: Piece, at: float) -> float:
    return (at - piece.span.start) / (piece.span.end - piece.span.start) * piece.length_mm


def _inside(piece: Piece, row: Row) -> Iterator[Doubt]:
    def lost_mm(top_mm: float, base_mm: float) -> float:
        """What the piece loses of RQD without that part of it."""
        kept_mm = sum(mm for mm in (top_mm, piece.length_mm - base_mm) if mm >= SOUND_MM)
        return piece.in_rqd * (piece.length_mm - kept_mm)

    for rival, top_mm, base_mm in rivals_in(piece, row):
        is_sound = rival.kind == "solid" and base_mm - top_mm >= SOUND_MM
        changes_recovery = (rival.kind in ROCK) != (piece.kind in ROCK)
        stake_mm = max(lost_mm(top_mm, base_mm), (is_sound or changes_recovery) * (base_mm - top_mm))
        stretch, middle = (rival.start, rival.end), (rival.start + rival.end) / 2
        if (kind := piece.span.kind) != "block":
            yield Doubt(piece.row - 1, middle, kind, stake_mm, rival.confidence, stretch, rival.kind)
    for joint in (joint for joint in row.doubts if piece.span.start < joint.at < piece.span.end):
        at_mm = mm_into(piece, joint.at)
        yield Doubt(piece.row - 1, joint.at, "possible break", lost_mm(at_mm, at_mm), joint.confidence)


def _between(above: Piece, below: Piece, rows: Sequence[Row]) -> Iterator[Doubt]:
    contact = below.contact
    if not contact or contact.origin == "mechanical" or below.span.origin:
        return
    is_faint = contact.kind == "break" and contact.confidence < SURE_BREAK
    if (is_faint or contact.marked) and above.length_mm + below.length_mm >= SOUND_MM:
        stake_mm = sum(piece.length_mm for piece in (above, below) if piece.span.sound and not piece.in_rqd)
        at = rows[below.row - 1].position_of(contact.at_px)
        if contact.marked:
            yield Doubt(below.row - 1, at, "faint X", stake_mm, CHANCE_OF_FAINT_X)
        else:
            yield Doubt(below.row - 1, at, "faint break", stake_mm, 1 - contact.confidence)


# Which photos most need a look, and why.

WIDE_RANGE = 0.1
LOW_RECOVERY = 0.8
# A photo that a problem names comes before any that is merely doubtful.
PROBLEM_WEIGHT = 2.0


def with_doubts(
    photo: Photo, pieces: Sequence[Piece], unsure: Sequence[Interval], options: LogOptions
) -> Photo:
    """With its sound share, and a score: roughly the share of its rock whose soundness is open.

    The photo holds core of the `unsure` runs, whose TCR has a wide range.
    """
    tally = Tally()
    for piece in (piece for piece in pieces if piece.kind in ROCK):
        tally.add(piece, piece.length_mm / 1000)
    share = round(100 * tally.sound_m / photo.rock_m, 4) if photo.rock_m else None
    if photo.is_spare:
        return replace(photo, sound_share=share)
    found = [] if photo.reviewed_by else _doubts(photo, tally, options)
    for run in unsure:
        spread = ((run.tcr_high or 0) - (run.tcr_low or 0)) / 100 * (not photo.reviewed_by)
        depths = options.show(run.from_m or 0, run.to_m or 0)
        found.append((spread, f"The run {depths} has an end near lost core. Tie its ends."))
    score = PROBLEM_WEIGHT * bool(photo.problems) + sum(weight for weight, _ in found)
    return replace(
        photo, sound_share=share, doubt=score, doubts=(*photo.problems, *(r for _, r in found if r))
    )


def _doubts(photo: Photo, tally: Tally, options: LogOptions) -> list[tuple[float, str]]:
    open_m = tally.high_m - tally.low_m
    spread = open_m / (photo.rock_m or 1)
    unsound = f"{options.show(open_m)} of its rock may or may not count in RQD."
    found = [(spread, unsound if spread >= WIDE_RANGE else "")]
    if photo.is_cropped:
        found.append((0, "The photo's edge cuts every row. Check that it shows the channels' whole length."))
    fill = photo.fill if photo.has_depths and photo.counted else 1
    if fill > HIGH_FILL:
        found.append((1 - 1 / fill, "Much rubble was shrunk to fit its depths. Check them, and the scale."))
    elif fill < LOW_RECOVERY:
        lost = f"{1 - fill:.0%} of its depths is logged as lost. Check the scale, and that no row is missed."
        found.append(((1 - fill) / 2, lost))
    return found
