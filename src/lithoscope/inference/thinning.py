"""From a mask to its centre lines, one pixel wide."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

# Anticlockwise from the east, as steps down and across.
NEIGHBOURS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def _removable() -> tuple[Mask, Mask]:
    """Guo and Hall's (1989) two passes, as tables over the 256 neighbourhoods."""
    on = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    sides, corners, next_sides = on[::2], on[1::2], np.roll(on[::2], -1, axis=0)
    joins_nothing = (~sides & (corners | next_sides)).sum(0) == 1
    thickness = np.minimum((sides | corners).sum(0), (corners | next_sides).sum(0))
    spare = joins_nothing & (thickness >= 2) & (thickness <= 3)
    return spare & ~((on[1] | on[2] | ~on[7]) & on[0]), spare & ~((on[5] | on[6] | ~on[3]) & on[4])


PASSES = _removable()


def thin(mask: Mask) -> Mask:
    """The skeleton, connected as the mask is. Only pixels at the shrinking edge are ever visited.

    >>> thin(np.ones((3, 7), bool)).sum(axis=1).tolist()
    [0, 5, 0]
    """
    framed = np.pad(np.ascontiguousarray(mask, bool), 1)
    flat = framed.reshape(-1)
    steps = [down * framed.shape[1] + across for down, across in NEIGHBOURS]
    inside = framed[:-2, 1:-1] & framed[2:, 1:-1] & framed[1:-1, :-2] & framed[1:-1, 2:]
    due = [np.flatnonzero(framed & ~np.pad(inside, 1))] * 2
    turn = 0
    while len(due[0]) or len(due[1]):
        pixels = due[turn][flat[due[turn]]]
        around = np.zeros(len(pixels), np.uint8)
        for bit, step in enumerate(steps):
            around |= flat[pixels + step].view(np.uint8) << bit
        removed = pixels[PASSES[turn][around]]
        flat[removed] = False
        bared = np.concatenate([near[flat[near]] for near in (removed + step for step in steps)])
        due[turn] = _distinct(bared)
        turn = 1 - turn
        due[turn] = _distinct(np.concatenate([due[turn], due[1 - turn]]))
    return framed[1:-1, 1:-1]


def _distinct(indices: NDArray[np.intp]) -> NDArray[np.intp]:
    """`np.unique`, but by merging: the input is a few sorted runs."""
    ordered = np.sort(indices, kind="stable")
    return ordered[np.diff(ordered, prepend=-1) != 0]
