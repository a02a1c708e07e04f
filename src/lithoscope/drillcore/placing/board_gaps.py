"""Depths for a board that is only half legible, from the boxes that were photographed before and after it."""

from collections.abc import Iterator

from lithoscope.drillcore.placing.claims import Claim, fills, room_for, written_on
from lithoscope.drillcore.placing.neighbours import SURE
from lithoscope.drillcore.placing.written_numbers import numbers_in, plain_text
from lithoscope.drillcore.records.photo import Photo
from lithoscope.tables import METRES_IN

# The odds of the faintest reading that is mended, and those of writing so plain that it is not.
FAINT, PLAIN = 0.1, 0.8


def mended_depths(photo: Photo, top_m: float | None, base_m: float | None, unit: str) -> Claim | None:
    """`top_m` and `base_m` are where those boxes leave off. The rock must fit, and in one way only."""
    if any(depths.odds > PLAIN for depths in written_on(photo)):
        return None
    fitting = {
        Claim(from_m, to_m)
        for from_m, to_m in (*_gap(photo, top_m, base_m, unit), *_misread(photo, top_m, base_m, unit))
        if to_m > from_m and room_for(photo, to_m - from_m) * fills(photo, to_m - from_m) >= SURE
    }
    return fitting.pop() if len(fitting) == 1 else None


def _gap(photo: Photo, top_m: float | None, base_m: float | None, unit: str) -> Iterator[tuple[float, float]]:
    """All between the two boxes, if either of its ends is written anywhere."""
    numbers = (number for line in photo.writing.lines for number in numbers_in(plain_text(line.text)))
    seen = {round(value * METRES_IN[number.unit or unit], 6) for number in numbers for value in number.values}
    if top_m is not None and base_m is not None and seen & {top_m, base_m}:
        yield top_m, base_m


def _misread(
    photo: Photo, top_m: float | None, base_m: float | None, unit: str
) -> Iterator[tuple[float, float]]:
    """One end as it was read, and for the other a neighbour's that differs from it in one figure."""
    for depths in (depths for depths in written_on(photo) if depths.odds > FAINT):
        unit_m = METRES_IN[depths.unit or unit]
        if top_m is not None and _differ_in_one_figure(depths.top, top_m / unit_m):
            yield top_m, round(depths.base * unit_m, 6)
        if base_m is not None and _differ_in_one_figure(depths.base, base_m / unit_m):
            yield round(depths.top * unit_m, 6), base_m


def _differ_in_one_figure(read: float, true: float) -> bool:
    ours, theirs = f"{read:08.2f}", f"{true:08.2f}"
    return sum(one != other for one, other in zip(ours, theirs, strict=False)) == 1
