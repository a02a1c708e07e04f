"""The largest, modal and smallest fracture spacing, which AGS4 asks for in place of a mean."""

from collections.abc import Iterator
from statistics import median, mode

from lithoscope.drillcore.indices.ratings import spacing_rating
from lithoscope.reports.core.holes import Hole, Reach, within


def spacings_of(hole: Hole) -> Iterator[tuple[float, float, float] | None]:
    """For each interval, in mm, over the sticks that reach into it.

    The mode is the median spacing within the commonest spacing class.
    """
    sticks = _sticks(hole)
    for reach, _ in hole.intervals:
        if lengths_mm := [length_mm for _, length_mm in within(sticks, reach)]:
            commonest = mode(map(spacing_rating, sorted(lengths_mm)))
            modal_mm = median(length for length in lengths_mm if spacing_rating(length) == commonest)
            yield max(lengths_mm), modal_mm, min(lengths_mm)
        else:
            yield None


def _sticks(hole: Hole) -> list[tuple[Reach, float]]:
    """Solid core from one natural break to the next, and its length."""
    sticks: list[tuple[Reach, float]] = []
    for reach, piece in hole.pieces:
        if piece.kind == "solid":
            above, above_mm = sticks.pop() if piece.joined and sticks else (reach, 0)
            sticks.append((Reach(above.top_m, reach.base_m), above_mm + piece.length_mm))
    return sticks
