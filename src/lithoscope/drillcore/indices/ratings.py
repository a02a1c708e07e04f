"""Tallies of the core between two depths, and their indices, classes and ratings."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import overlap
from lithoscope.drillcore.records.log import Interval, Piece
from lithoscope.drillcore.records.site import Stratum
from lithoscope.drillcore.records.tray import ROCK

# A value on a limit belongs to the higher class.
RQD_LIMITS = (25, 50, 75, 90)
RQD_CLASSES = ("very poor", "poor", "fair", "good", "excellent")
RMR_RQD = (3, 8, 13, 17, 20)
SPACING_LIMITS_MM = (20, 60, 200, 600, 2000)
SPACING_CLASSES = ("extremely close", "very close", "close", "medium", "wide", "very wide")
RMR_SPACING = (5, 5, 8, 10, 15, 20)
LEAST_ROCK_M = 0.001


def rqd_rating(rqd: float) -> tuple[str, int]:
    """The class, and the RMR89 rating, of the value as it is printed.

    >>> rqd_rating(74.9), rqd_rating(74.99999)
    (('fair', 13), ('good', 17))
    """
    step = bisect_right(RQD_LIMITS, round(rqd, 1))
    return RQD_CLASSES[step], RMR_RQD[step]


def spacing_rating(spacing_mm: float) -> tuple[str, int]:
    step = bisect_right(SPACING_LIMITS_MM, round(spacing_mm, 1))
    return SPACING_CLASSES[step], RMR_SPACING[step]


def with_indices(interval: Interval, tally: Tally) -> Interval:
    """Without depths there is no drilled length, so only what the rock itself tells is given."""
    rock_m = tally.solid_m + tally.rubble_m
    found: dict = {"rubble_m": round(tally.rubble_m, 6)}
    if rock_m >= LEAST_ROCK_M:
        found["sound_share"] = _percent(tally.sound_m, rock_m)
    # A fracture between two pieces ends both, so two ends against rubble make one.
    count = tally.fractures + math.ceil(tally.rubble_ends / 2)
    if tally.solid_m >= LEAST_ROCK_M:
        found |= {"fractures": count, "rubble_ends": tally.rubble_ends}
    # A few good pieces do not rate an interval that is mostly rubble.
    if tally.solid_m >= max(LEAST_ROCK_M, tally.rubble_m):
        found |= {
            "fractures_per_m": round(count / tally.solid_m, 4),
            "spacing_mm": round(1000 * tally.solid_m / max(1, count), 4),
        }
        found["spacing_class"], found["rmr_spacing"] = spacing_rating(found["spacing_mm"])
    else:
        found["fracture_code"] = "NI" if rock_m >= LEAST_ROCK_M else "NR"
    if interval.from_m is not None and interval.to_m is not None:
        drilled_m = interval.to_m - interval.from_m
        lengths = {"tcr": rock_m, "tcr_measured": rock_m, "scr": tally.solid_m, "rqd": tally.sound_m}
        lengths |= {"rqd_low": tally.low_m, "rqd_high": tally.high_m}
        lengths |= {"tcr_low": max(0, rock_m - tally.may_lack_m), "tcr_high": rock_m + tally.may_gain_m}
        found |= {index: _percent(length_m, drilled_m) for index, length_m in lengths.items()}
        found["rock_at_m"] = round(tally.moment_m2 / rock_m, 4) if rock_m >= LEAST_ROCK_M else None
        found["loss_m"] = max(0.0, round(drilled_m - rock_m, 6))
        found["rqd_class"], found["rmr_rqd"] = rqd_rating(found["rqd"])
    return replace(interval, **found)


def _percent(part_m: float, whole_m: float) -> float:
    return round(100 * part_m / whole_m, 4)


# What lies between two depths of a column.


@dataclass(slots=True)
class Tally:
    """Lengths and fractures, and the photos that show them. `rubble_ends` are of solid core against rubble.

    If lost core lies elsewhere than was assumed, there is up to `may_lack_m` less rock or `may_gain_m` more.
    `moment_m2` sums each length of rock times its depth.
    """

    solid_m: float = 0
    rubble_m: float = 0
    sound_m: float = 0
    low_m: float = 0
    high_m: float = 0
    fractures: int = 0
    rubble_ends: int = 0
    may_lack_m: float = 0
    may_gain_m: float = 0
    moment_m2: float = 0
    photos: dict[str, None] = field(default_factory=dict)

    @classmethod
    def sum_of(cls, tallies: Iterable[Tally]) -> Tally:
        """Of their lengths and counts."""
        total = cls()
        for tally in tallies:
            for name in cls.__slots__[:-1]:
                setattr(total, name, getattr(total, name) + getattr(tally, name))
        return total

    def add(self, piece: Piece, length_m: float) -> None:
        self.photos[piece.photo] = None
        if piece.kind == "solid":
            self.solid_m += length_m
        else:
            self.rubble_m += length_m
        self.sound_m += piece.rqd_share / 100 * length_m
        self.low_m += piece.low * length_m
        self.high_m += piece.high * length_m


def tally_of(column: Column, from_m: float, to_m: float) -> Tally:
    """A fracture on a boundary counts below it."""
    tally, pieces = Tally(), column.pieces
    first = bisect_right(pieces, from_m, key=lambda piece: piece.to_m or 0)
    for index in range(first, bisect_left(pieces, to_m, key=lambda piece: piece.from_m or 0)):
        piece = pieces[index]
        top_m, base_m = piece.from_m or 0, piece.to_m or 0
        if piece.kind in ROCK:
            tally.add(piece, length_m := overlap([(top_m, base_m)], from_m, to_m))
            tally.moment_m2 += length_m * (max(top_m, from_m) + length_m / 2)
        if piece.kind == "solid":
            has_top, has_base = from_m <= round(top_m, 6) < to_m, round(base_m, 6) <= to_m
            tally.fractures += bool(has_top and piece.contact and piece.contact.origin == "natural")
            tally.rubble_ends += has_top and _meets_rubble(pieces, range(index - 1, -1, -1))
            tally.rubble_ends += has_base and _meets_rubble(pieces, range(index + 1, len(pieces)))
    _add_shortfalls(tally, column, from_m, to_m)
    return tally


def _meets_rubble(pieces: Sequence[Piece], way: range) -> bool:
    return next((pieces[index].kind for index in way if pieces[index].kind in ROCK), None) == "rubble"


def _add_shortfalls(tally: Tally, column: Column, from_m: float, to_m: float) -> None:
    """What was assumed lost could lie anywhere between its markers that is not known to be lost."""
    first = bisect_right(column.shortfalls, from_m, key=lambda each: each.to_m)
    last = bisect_left(column.shortfalls, to_m, key=lambda each: each.from_m)
    for top_m, base_m, zones, known, open_m in column.shortfalls[first:last]:
        inside = max(top_m, from_m), min(base_m, to_m)
        inside_m = inside[1] - inside[0] - overlap(known, *inside)
        outside_m = base_m - top_m - overlap(known, top_m, base_m) - inside_m
        lacking_m, assumed_m = sum(base - top for top, base in zones), overlap(zones, from_m, to_m)
        tally.may_lack_m += max(0, min(lacking_m + open_m, inside_m) - assumed_m)
        tally.may_gain_m += max(0, assumed_m - max(0, lacking_m - outside_m))


# Soil, which gets no class or rating.


def is_in_soil(top_m: float, base_m: float, strata: Sequence[Stratum]) -> bool:
    """Whether half of these depths or more are soil."""
    soil_m = overlap(((each.from_m, each.to_m) for each in strata if each.soil), top_m, base_m)
    return 2 * soil_m >= base_m - top_m - 1e-9


def unrated_in_soil(interval: Interval, strata: Sequence[Stratum]) -> Interval:
    """An interval in soil keeps its measurements, and loses what rates them."""
    top_m, base_m = interval.from_m, interval.to_m
    if top_m is None or base_m is None or not is_in_soil(top_m, base_m, strata):
        return interval
    return replace(interval, soil=True, rqd_class=None, rmr_rqd=None, spacing_class=None, rmr_spacing=None)
