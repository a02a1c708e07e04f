"""The chance that drilling or handling made a contact, from what the photo shows of it.

Such breaks are tight, fresh and square to the axis, and their ends mate. The weights are a geologist's
rules of thumb put into numbers; they were not fitted to any log. `calibrate` fits them to a site.
"""

import math

from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.log import Clues, ContactKind
from lithoscope.drillcore.records.tray import JointShape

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
