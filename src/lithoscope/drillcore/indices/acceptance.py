"""The step that ends an acceptance whose numbers have changed since."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lithoscope.drillcore.indices.summing import interval_of, intervals_of
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.correction import Figures
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo

NAMES = {
    "rqd": "RQD",
    "tcr": "TCR",
    "scr": "SCR",
    "sound_share": "sound share",
    "fractures": "fracture count",
}
# Core that has moved gives other numbers once it is cut into other intervals, such as runs.
WHERE = "rock_at_m"
DEPTHS_CHANGED = "Its depths have changed"


def figures_of(intervals: Iterable[Interval], photo: str) -> tuple[Figures, ...]:
    """What a person vouches for in accepting a photo."""
    own = (interval for interval in intervals if photo in interval.photos)
    return tuple(
        Figures(i.from_m, i.to_m, {index: getattr(i, index) for index in (*NAMES, WHERE)}) for i in own
    )


def with_acceptances_checked(column: Column, drilling: Drilling, options: LogOptions) -> Column:
    if not any(map(_figures, column.photos)):
        return column
    grown = set(_grown(intervals_of(column, drilling, options), column))
    photos = (
        replace(photo, reviewed_by=None).with_problems(
            f"{change} since {photo.reviewed_by} accepted it. Look at it in review, and accept it again."
        )
        if (change := DEPTHS_CHANGED if photo.name in grown else _change(photo, column, options))
        else photo
        for photo in column.photos
    )
    return replace(column, photos=tuple(photos))


def _grown(intervals: Iterable[Interval], column: Column) -> Iterator[str]:
    """The photos that now give numbers for depths that nobody accepted."""
    for now in intervals if column.has_depths else ():
        for photo in (column.photo_named[name] for name in now.photos):
            if then := _figures(photo):
                top_m, base_m = max(now.from_m or 0, photo.top_m), min(now.to_m or 0, photo.base_m)
                if top_m < (then[0].from_m or 0) - ROUNDING_M or base_m > (then[-1].to_m or 0) + ROUNDING_M:
                    yield photo.name


def _change(photo: Photo, column: Column, options: LogOptions) -> str | None:
    """An interval in several photos is accepted once they all are, at the numbers that the last one saw."""
    for then in () if photo.is_spare else _figures(photo):
        if (then.from_m is not None) != column.has_depths:
            return DEPTHS_CHANGED
        now = interval_of(column, then.from_m, then.to_m)
        if photo.name not in now.photos:
            return DEPTHS_CHANGED
        others = [column.photo_named[name] for name in now.photos if name != photo.name]
        seen = (
            f for other in others for f in _figures(other) if (f.from_m, f.to_m) == (now.from_m, now.to_m)
        )
        if all(other.accepted for other in others) and all(_changed(each, now) for each in (then, *seen)):
            index = _changed(then, now)[0]
            where = "" if then.from_m is None else f" of {options.show(then.from_m, then.to_m or 0)}"
            if index == WHERE:
                return f"The core{where} has moved"
            old, new = map(_shown, (then.values[index], getattr(now, index)))
            return f"The {NAMES[index]}{where} has gone from {old} to {new}"
    return None


def _figures(photo: Photo) -> tuple[Figures, ...]:
    return (photo.correction.accepted_figures or ()) if photo.correction and photo.accepted else ()


def _changed(then: Figures, now: Interval) -> list[str]:
    changed = [i for i in NAMES if _differ(then.values.get(i), getattr(now, i))]
    has_moved = (was_m := then.values.get(WHERE)) and abs(was_m - (now.rock_at_m or 0)) > ROUNDING_M
    return changed or ([WHERE] if has_moved else [])


def _differ(then: float | None, now: float | None) -> bool:
    """By half the last figure that is printed, and in that figure."""
    return abs((then or 0) - (now or 0)) > 0.05 and _shown(then) != _shown(now)


def _shown(value: float | None) -> str:
    return f"{round(value or 0, 1):g}"
