"""Every place where solid core meets the next solid core, and what made it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lithoscope.drillcore.measuring.lengths import pieces_of
from lithoscope.drillcore.measuring.scale import REACH, RowEnd, row_ends
from lithoscope.drillcore.reading.joint_geometry import gap_mm
from lithoscope.drillcore.reading.roughness import jrc
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.log import Clues, Contact, ContactKind, OriginFrom, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Break, Description, JointShape, Origin, Row

SURE_BREAK = 0.8
SURE_CROSS = 0.5
# From this chance a contact may well be mechanical, and RQD's high value joins it.
MAY_WELL = 0.4
# An X is for the end of its piece that it is this many diameters from, unless it is far nearer the other.
CROSS_REACH, CROSS_SHARE = 1.25, 0.65


@dataclass(frozen=True)
class _Side:
    """A solid piece as one side of a contact: its top (0) or its base (1)."""

    piece: Piece
    photo: Photo
    walls: tuple[RowEnd, RowEnd]
    end: int

    @property
    def row(self) -> Row:
        return self.photo.tray.rows[self.piece.row - 1]

    @property
    def at(self) -> float:
        return self.piece.span.end if self.end else self.piece.span.start

    def diameters_to(self, at: float) -> float:
        diameter_px = self.row.diameter_px / (math.pi if self.photo.unwrapped else 1)
        return abs(at - self.at) * self.row.length_px / diameter_px

    @property
    def stops_at(self) -> RowEnd:
        return self.walls[self.end] if self.diameters_to(self.end) <= REACH else "short"

    @property
    def crossed(self) -> float:
        """How sure the likeliest X on this side is."""
        span = self.piece.span
        return max(
            (
                cross.confidence
                for cross in self.row.crosses
                if span.start <= cross.at <= span.end and self.diameters_to(cross.at) <= CROSS_REACH
                if abs(cross.at - self.at) <= CROSS_SHARE * (span.end - span.start)
            ),
            default=0,
        )


def with_contacts(photos: Sequence[Photo], calibration: Calibration) -> Iterator[Piece]:
    """The pieces of consecutive photos. Solid core that follows solid core has the contact at its top."""
    above, between = None, set[str]()
    for photo in photos:
        walls = row_ends(photo.tray) if photo.tray.rows else []
        for piece in pieces_of(photo):
            if piece.kind == "solid":
                top, base = (_Side(piece, photo, walls[piece.row - 1], end) for end in (0, 1))
                piece = replace(piece, contact=_contact(above, between, top, calibration)) if above else piece
                above, between = base, set()
            elif piece.kind == "rubble":
                above = None
            else:
                between.add(piece.kind)
            yield piece


def _contact(above: _Side, between: set[str], below: _Side, calibration: Calibration) -> Contact:
    kind, piece, photo = _kind(above, between, below), below.piece, below.photo
    joint = Break(below.at, min(above.piece.span.confidence, piece.span.confidence))
    if kind == "break":
        joint = min(below.row.breaks, key=lambda found: abs(found.at - (above.at + below.at) / 2))
    # The ellipse is fitted to half a cylinder, which an unwrapped scan does not show.
    shape = JointShape(gap_px=joint.shape.gap_px) if photo.unwrapped else joint.shape
    mm_per_px = photo.mm_per_px[piece.row - 1] * below.row.diameter_px / below.row.diameter_at(joint.at)
    crossed = min(above.crossed, below.crossed)
    at_ends = kind in ("row end", "tray end") and "loss" not in between
    origin, origin_from = _origin(piece, crossed, {above.stops_at, below.stops_at} if at_ends else {"short"})
    pieces_mm = max(1, (above.piece.length_mm + piece.length_mm) / 2)
    # Pieces may lie apart with no dark band between them.
    seen = replace(shape, gap_px=max(shape.gap_px or 0, (below.at - above.at) * below.row.length_px))
    clues = clues_of(kind, seen, mm_per_px, pieces_mm, origin_from == "box", crossed > 0)
    chance = chance_of(clues, calibration)
    if is_open(origin, origin_from) and not photo.accepted:
        origin, origin_from = _by_chance(origin, origin_from, chance, photo, calibration)
    is_faint = kind == "break" and joint.confidence < SURE_BREAK
    doubtful = not photo.accepted and (crossed > 0 or is_faint or chance >= MAY_WELL)
    return Contact(
        piece.hole,
        piece.photo,
        piece.row,
        None,
        below.row.point_at(joint.at),
        origin,
        joint.confidence,
        marked=crossed > 0,
        alpha_deg=shape.alpha_deg,
        alpha_sd_deg=shape.alpha_sd_deg,
        gap_mm=gap_mm(joint.shape, mm_per_px),
        jrc=jrc(shape, mm_per_px),
        kind=kind,
        origin_from=origin_from,
        chance=round(chance, 3),
        clues=clues,
        above_photo=above.photo.name,
        above_row=above.piece.row,
        above_px=above.piece.base_px,
        trace=joint.trace,
        may_join=origin == "mechanical" or (origin_from != "review" and (at_ends or doubtful)),
        **vars(piece.span.description or Description()),
    )


def _kind(above: _Side, between: set[str], below: _Side) -> ContactKind:
    if "block" in between:
        return "block"
    if above.photo is not below.photo:
        return "tray end"
    if above.piece.row != below.piece.row:
        return "row end"
    return "gap" if "empty" in between else "break"


def _origin(below: Piece, crossed: float, stops: set[RowEnd]) -> tuple[Origin | None, OriginFrom]:
    """The reviewer's word, then the logger's. Core that runs from wall to wall was cut to fit the box."""
    if below.span.origin:
        return below.span.origin, "review"
    if crossed >= SURE_CROSS:
        return "mechanical", "x mark"
    if stops == {"wall"}:
        return "mechanical", "box"
    return "natural" if "short" in stops else None, "default"


def is_open(origin: Origin | None, origin_from: OriginFrom) -> bool:
    """Whether its chance may decide a contact: the photo shows it, and no person has spoken."""
    return origin is not None and origin_from not in ("review", "x mark")


def _by_chance(
    origin: Origin | None, origin_from: OriginFrom, chance: float, photo: Photo, calibration: Calibration
) -> tuple[Origin | None, OriginFrom]:
    """The reviewer's slider takes the place of the calibration's threshold."""
    slider = photo.correction.mechanical_from if photo.correction else None
    if origin_from == "box" and chance < calibration.box_natural_below:
        return "natural", "calibration"
    if origin == "natural" and chance > (calibration.mechanical_above if slider is None else slider):
        return "mechanical", "calibration" if slider is None else "review"
    return origin, origin_from


# The chance that drilling or handling made a contact, from what the photo shows of it.
# Such breaks are tight, fresh and square to the axis, and their ends mate. The weights are a geologist's
# rules of thumb put into numbers; they were not fitted to any log. `calibrate` fits them to a site.

# The width, angle and neighbours' length at which a contact is as likely mechanical as not.
EVEN_WIDTH_MM, EVEN_ALPHA_DEG, EVEN_PIECE_MM = 3.0, 70.0, 150.0
# Log-odds: a run ends at a drilling break, core is cut to fit its box, and a logger seems to have said so.
BLOCK_ODDS, BOX_ODDS, FAINT_X_ODDS = 0.5, 1.5, 1.5


def clues_of(
    kind: ContactKind, shape: JointShape, mm_per_px: float, pieces_mm: float, is_box: bool, crossed: bool
) -> Clues:
    """`pieces_mm` is the mean length of the two pieces: long, sound core has to be broken to fit a box."""
    other = FAINT_X_ODDS * crossed
    if kind not in ("break", "gap"):
        other += BLOCK_ODDS * (kind == "block") + BOX_ODDS * is_box
        return Clues(end=1, other=other + _within(math.log(pieces_mm / EVEN_PIECE_MM), 1.5))
    width = -1.2 * math.log(max(1, (shape.gap_px or 0) * mm_per_px) / EVEN_WIDTH_MM)
    angle = 0 if shape.alpha_deg is None else _within((shape.alpha_deg - EVEN_ALPHA_DEG) / 15, 2.5)
    mating = 0 if shape.mismatch_px is None else _within(0.5 - shape.mismatch_px * mm_per_px / 3, 1.5)
    return Clues(width, angle, mating - _within(max(0, shape.stain or 0) / 4, 2), kind == "gap", other)


def chance_of(clues: Clues, calibration: Calibration) -> float:
    weights = weights_of(calibration)
    return 1 / (1 + math.exp(-_within(sum(w * clue for w, clue in zip(weights, clues, strict=True)), 10)))


def weights_of(calibration: Calibration) -> Clues:
    return Clues(
        calibration.width_weight, calibration.angle_weight, calibration.walls_weight, calibration.end_odds, 1
    )


def _within(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))
