"""How well some rock fits some depths. Placing photos and tying markers both ask this one function."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.records.photo import MOST_FILL

Values = NDArray[np.float64]

# Heavy loss comes in groups, so the ground is in one of two states: it gives good recovery, or poor.
GROUND_SHARES = np.array([0.8, 0.2])
# After about this much rock, the ground's state is drawn afresh.
GROUND_LASTS_M = 8.0
# In each state: how often a metre of rock has a loss in it, and the mean loss, at least and for each metre.
LOSSES_PER_M, LEAST_LOSS_M, LOSS_PER_M = np.array([(0.2, 2.0), (0.2, 0.6), (0.02, 0.8)])
# A length of rock is known to this many metres, and to these shares of its solid core and of its rubble.
# Rubble may well have come from less hole than it seems to, but hardly from more.
LENGTH_SD_M, SOLID_SD, LOOSE_RUBBLE_SD, TIGHT_RUBBLE_SD = 0.05, 0.03, 0.18, 0.06
# Errors of length follow Student's t, whose tails allow for a piece that was misread.
FREEDOM = 8
T_PEAK = math.gamma((FREEDOM + 1) / 2) / math.gamma(FREEDOM / 2) / math.sqrt(FREEDOM * math.pi)
# Rock fills a length that is at least this likely, beside the likeliest.
FILLS = 0.1


def fit(solid_m: ArrayLike, rubble_m: ArrayLike, drilled_m: ArrayLike, bulking: float) -> Values:
    """The probability density of the drilled length, given the rock: in good ground, and then in poor.

    Either nothing was lost, or a length that follows a Lomax distribution, in which many metres are rare.

    >>> good, poor = fit(2.9, 0, [2.0, 3.0, 7.0], 1).round(2)
    >>> good.tolist(), poor.tolist()
    ([0.0, 1.71, 0.0], [0.0, 0.19, 0.05])
    """
    solid_m, rubble_m, drilled_m = np.broadcast_arrays(solid_m, rubble_m, drilled_m)
    rock_m = solid_m + rubble_m / bulking
    lost_m = drilled_m - rock_m
    loose_m, tight_m = (
        LENGTH_SD_M + SOLID_SD * solid_m + sd * rubble_m for sd in (LOOSE_RUBBLE_SD, TIGHT_RUBBLE_SD)
    )
    errors = lost_m / np.where(lost_m < 0, loose_m, tight_m)
    full = 2 * T_PEAK / (loose_m + tight_m) * (1 + errors**2 / FREEDOM) ** (-(FREEDOM + 1) / 2)

    states = (2,) + (1,) * rock_m.ndim
    is_lossy = 1 - np.exp(-LOSSES_PER_M.reshape(states) * (rock_m + 2 * LENGTH_SD_M))
    mean_m = LEAST_LOSS_M.reshape(states) + LOSS_PER_M.reshape(states) * rock_m
    # A loss within the error of length cannot be told from none.
    lossy = 2 / mean_m / (1 + np.maximum(lost_m, 0) / mean_m) ** 3 * (lost_m > 0)
    unseen = 1 - 1 / (1 + tight_m / mean_m) ** 2
    is_lossy, lossy = is_lossy * (1 - unseen), lossy * (lost_m > tight_m) / (1 - unseen)
    return np.asarray((1 - is_lossy) * full + is_lossy * lossy)


def fills(solid_m: float, rubble_m: float, drilled_m: float, bulking: float) -> bool:
    """Whether the rock bears out this length, with so little lost or over that it is a witness.

    >>> [fills(2.9, 0, drilled_m, 1) for drilled_m in (2.4, 2.8, 3.2, 4.0)]
    [False, True, True, False]
    """
    here, best = GROUND_SHARES @ fit(solid_m, rubble_m, [drilled_m, solid_m + rubble_m / bulking], bulking)
    return bool(here > FILLS * best)


def ground_changes(rock_m: ArrayLike) -> Values:
    """The chance of going from each state of the ground to each, over this much rock."""
    rock_m = np.asarray(rock_m)
    stays, axes = np.exp(-rock_m / GROUND_LASTS_M), (1,) * rock_m.ndim
    return np.asarray(
        stays * np.eye(2).reshape(2, 2, *axes) + (1 - stays) * GROUND_SHARES.reshape(1, 2, *axes)
    )


# How little depth rock can have come from.

# Rubble takes at most this many times the room in a tray that it took in the ground.
MOST_BULKING = 2.0


def least_m(solid_m: float, rubble_m: float) -> float:
    return (solid_m + rubble_m / MOST_BULKING) / MOST_FILL
