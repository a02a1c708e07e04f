"""Which photos most need a look, and why."""

from collections.abc import Sequence

from lithoscope.drillcore.checks.scale_checks import HIGH_FILL
from lithoscope.drillcore.indices.ratings import Tally
from lithoscope.drillcore.indices.soundness import SURE_BREAK
from lithoscope.drillcore.measured import Measured
from lithoscope.drillcore.measuring.scale import is_cropped

WIDE_RANGE = 0.1
LOW_RECOVERY = 0.8
# A photo that a problem names comes before any that is merely doubtful.
PROBLEM_WEIGHT = 2.0


def doubt_of(photo: Measured, tally: Tally, problems: Sequence[str]) -> tuple[float, tuple[str, ...]]:
    """A score, roughly the share of the rock whose soundness is open, and the reasons in words."""
    score, reasons = PROBLEM_WEIGHT * bool(problems), list(problems)
    if photo.reviewed_by:
        return score, tuple(reasons)
    breaks = [found for row in photo.tray.rows for found in row.breaks if found.origin == "natural"]
    spread = (tally.high_m - tally.low_m) / (photo.rock_m or 1)
    if spread >= WIDE_RANGE:
        unsure = sum(found.confidence < SURE_BREAK for found in breaks)
        unsure += sum(len(row.doubts) for row in photo.tray.rows)
        reasons.append(f"{spread:.0%} of the rock may or may not be sound. Doubtful breaks: {unsure}.")
    if marked := sum(found.marked for found in breaks):
        reasons.append(f"Breaks with an X on both sides, perhaps mechanical: {marked}.")
    if is_cropped(photo.tray):
        reasons.append("The photo's edge cuts every row. Check that it shows the channels' whole length.")
    fill = photo.fill if photo.has_depths and not problems else 1
    if fill > HIGH_FILL:
        score += 1 - 1 / fill
        reasons.append("Much rubble was shrunk to fit its depths. Check them, and the scale.")
    elif fill < LOW_RECOVERY:
        score += (1 - fill) / 2
        reasons.append(
            f"{1 - fill:.0%} of its depths is logged as lost. Check the scale, and that no row is missed."
        )
    return score + spread, tuple(reasons)
