"""Where to count: points that are evenly spread however early the count stops.

They are an extensible rank-1 lattice (Hickernell and others, 2000), which is whole at 25, 50, 100, 200
points and so on. It is shifted at random and wraps round the edges, so every pixel is as likely as any other
to be a point. That makes a count unbiased.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

MOST = 1600
WHOLE_AT = (25, 50, 100, 200, 400, 800, 1600)

Places = NDArray[np.float64]  # points x (x, y), as shares of a photo's width and height


def spread_points(size_px: tuple[int, int], seed: int) -> list[tuple[int, int]]:
    """The pixels to name in a photo, in order."""
    shift = np.random.default_rng(seed).random(2)
    pixels = ((_lattice(round(size_px[0] / size_px[1], 3)) + shift) % 1 * size_px).astype(int)
    return list(dict.fromkeys((x, y) for x, y in pixels.tolist()))


def fibonacci_lattice(least: int) -> Places:
    """A fixed, even sample of at least so many places.

    >>> len(fibonacci_lattice(100))
    144
    """
    step, count = 1, 2
    while count < least:
        step, count = count, step + count
    return (np.outer(np.arange(count), [1, step]) % count + 0.5) / count


@lru_cache
def _lattice(aspect: float) -> Places:
    """Between one whole lattice and the next, each point goes where there is most room (kernel herding)."""
    places = np.outer(np.arange(MOST), [1, _best_step(aspect)]) % MOST / MOST
    # A lattice looks alike from each of its points. Whole numbers make ties fall alike on every machine.
    nearness = np.round(1e6 * np.exp(-20 * _from_origin(places, aspect))).astype(int)
    crowding, order = np.zeros(MOST, int), list[int]()
    for count in WHOLE_AT:
        free = np.setdiff1d(np.arange(0, MOST, MOST // count), order)
        while free.size:
            order.append(int(free[crowding[free].argmin()]))
            free = free[free != order[-1]]
            crowding += np.roll(nearness, order[-1])
    return places[order]


def _best_step(aspect: float) -> int:
    """The generator whose lattices keep their points furthest apart, at the usual sizes of a count."""
    steps, spacing = np.arange(1, MOST // 2), np.ones(MOST // 2 - 1)
    for count in WHOLE_AT[1:]:
        numbers = np.arange(1, count // 2 + 1)
        places = np.stack(np.broadcast_arrays(numbers, np.outer(steps, numbers) % count), axis=-1) / count
        spacing *= _from_origin(places, aspect).min(1) ** (2 if count == 100 else 1)
    return int(steps[np.round(spacing / spacing.max(), 9).argmax()])


def _from_origin(places: Places, aspect: float) -> NDArray[np.float64]:
    """Round the edges, in a photo whose area is 1."""
    across = np.minimum(places, 1 - places)
    return np.hypot(across[..., 0] * aspect**0.5, across[..., 1] / aspect**0.5)
