"""A joint's trace: the best path across the core through the point where it crosses the axis."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lithoscope.inference.session import Floats

STEP_PX = 2
STEEPEST_PX = 6  # sideways in one step
SNAP_PX = 5
SIDEWAYS_COST = 0.008
# Going sideways over bare rock costs this much more, so that a path does not jump to the next joint.
TOLL = 14


def follow_joints(evidence: Floats, columns: Sequence[float], radius_px: int) -> NDArray[np.float64]:
    """For each of `columns`, x and y of a path from `radius_px` above a strip's axis to as far below.

    `evidence` runs from 0 to 1 over the strip. Where there is none, the path goes square across.
    """
    middle, width = evidence.shape[0] // 2, evidence.shape[1]
    steps = np.arange(0, radius_px + 1, STEP_PX)
    ys = np.stack([middle - steps, middle + steps])
    shifts = np.arange(-STEEPEST_PX, STEEPEST_PX + 1)
    costs = (SIDEWAYS_COST * np.abs(shifts) ** 1.5).astype(np.float32)

    # Work inwards from both edges: `worth` is the best path's sum from each column outwards.
    worth = np.full((len(steps), 2, width + 2 * STEEPEST_PX), -np.inf, np.float32)
    inner = slice(STEEPEST_PX, STEEPEST_PX + width)
    met = evidence[ys.T]
    tolls = 1 + TOLL * (1 - 2 * met).clip(0)
    worth[:, :, inner] = met * np.linspace(1, 0.5, len(steps))[:, None, None]
    for step in range(len(steps) - 2, -1, -1):
        options = sliding_window_view(worth[step + 1], width, axis=1)
        worth[step, :, inner] += (options - costs[:, None] * tolls[step, :, None]).max(axis=1)

    snaps = np.arange(-SNAP_PX, SNAP_PX + 1)
    near = (np.asarray(columns, int)[:, None] + snaps).clip(0, width - 1)
    chosen = (worth[0, :, inner].sum(axis=0)[near] - 0.05 * np.abs(snaps)).argmax(axis=1)
    xs = np.empty((len(steps), 2, len(near)), int)
    xs[0] = near[np.arange(len(near)), chosen]
    sides = np.arange(2)[:, None, None]
    for step in range(1, len(steps)):
        reachable = worth[step][sides, xs[step - 1][..., None] + shifts + STEEPEST_PX]
        toll = tolls[step - 1][sides, xs[step - 1][..., None]]
        xs[step] = xs[step - 1] + shifts[(reachable - costs * toll).argmax(axis=2)]

    path_x = np.concatenate([xs[:0:-1, 0], xs[:, 1]]).T.astype(float)
    path_x[:, 1:-1] = (path_x[:, :-2] + 2 * path_x[:, 1:-1] + path_x[:, 2:]) / 4  # whole pixels are jagged
    path_y = np.broadcast_to(np.concatenate([ys[0, :0:-1], ys[1]]), path_x.shape)
    return np.stack([path_x, path_y], axis=2) + 0.5
