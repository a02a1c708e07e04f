"""A log from photos beside a person's log of the same core."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from lithoscope.drillcore.records.log import Interval

INDICES = {"rqd": "RQD", "tcr": "TCR", "scr": "SCR", "fractures_per_m": "Fractures per metre"}


@dataclass(frozen=True)
class Pair:
    """One interval of the hand log. `photo` is None unless usable photos cover all of it."""

    hand: Interval
    photo: Interval | None

    def values(self, index: str) -> tuple[float, float] | None:
        """By hand and from the photos, where both have a value."""
        hand, photo = getattr(self.hand, index), getattr(self.photo, index, None)
        return None if hand is None or photo is None else (hand, photo)


@dataclass(frozen=True)
class Agreement:
    """Over `count` intervals: the mean absolute difference, the mean of photo less hand, and the worst."""

    index: str
    count: int
    error: float
    bias: float
    worst: float


def agreements_of(pairs: Sequence[Pair]) -> tuple[Agreement, ...]:
    found = []
    for index in INDICES:
        both = filter(None, (pair.values(index) for pair in pairs))
        if differences := [photo - hand for hand, photo in both]:
            error, worst = fmean(map(abs, differences)), max(differences, key=abs)
            found.append(Agreement(index, len(differences), error, fmean(differences), worst))
    return tuple(found)


def held_by_range(pairs: Sequence[Pair]) -> int:
    """How many hand RQDs lie between the low and high values, allowing for rounding to whole numbers."""
    return sum(
        (pair.photo.rqd_low or 0) - 0.5 <= pair.hand.rqd <= (pair.photo.rqd_high or 0) + 0.5
        for pair in pairs
        if pair.photo and pair.hand.rqd is not None
    )
