"""A joint's trace, as the cheapest path from each side of the core to its axis, and its walls."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.records.tray import Break, JointShape
from lithoscope.images import Pixels
from lithoscope.inference.session import Floats

Path = NDArray[np.float64]

RADIUS_PX, STEP_PX = 38, 2
# A shallow joint's crossing is vague, so it is sought this far from where the profile put it.
SNAP_PX, SNAP_COST = 12, 0.5
# A pixel of bare rock costs 1 across the core, and this much along it: no path jumps to the next joint.
ALONG_COST = 1.6
# A path's ends count as far as the evidence is this share of the path's best, and no less than FAINTEST.
SEEN_SHARE, FAINTEST = 0.25, 0.04


def follow_joints(evidence: Floats, columns: Sequence[float]) -> list[Path]:
    """For each of `columns`, x and y of its joint from a strip's top down, as far as the joint is seen.

    `evidence` runs from 0 to 1 over the strip. A path is empty where there is none.
    """
    steps = np.arange(0, RADIUS_PX + 1, STEP_PX)
    ys = len(evidence) // 2 + np.stack([-steps, steps], axis=1)
    costs = (1 - evidence[ys]) ** 3 + np.float32(0.01)
    along = ALONG_COST * (np.cumsum(costs, axis=2) - costs / 2)
    leaving, arriving = _costs_to_sides(STEP_PX * costs, along)
    paths = []
    for column in columns:
        near = (int(column) + np.arange(-SNAP_PX, SNAP_PX + 1)).clip(0, evidence.shape[1] - 1)
        start = near[(arriving.sum(axis=0)[near] + SNAP_COST * abs(near + 0.5 - column)).argmin()]
        up, down = (_walked(start, ys[:, side], leaving[:, side], along[:, side]) for side in (0, 1))
        paths.append(_smoothed(_seen(evidence, np.concatenate([up[:0:-1], down]))))
    return paths


def _costs_to_sides(across: Floats, along: Floats) -> tuple[Floats, Floats]:
    """Line by line, the least cost of leaving outwards from each column; and that of starting on the axis.

    On each line a path may run any way along the core, which costs the difference of `along`.
    """
    leaving, onward = np.empty_like(across), np.zeros_like(across[0])
    for step in reversed(range(len(across))):
        leaving[step] = across[step] + onward
        to_left = np.minimum.accumulate(leaving[step] - along[step], axis=1) + along[step]
        to_right = (
            np.minimum.accumulate((leaving[step] + along[step])[:, ::-1], axis=1)[:, ::-1] - along[step]
        )
        onward = np.minimum(to_left, to_right)
    return leaving, onward


def _walked(x: int, ys: NDArray[np.int_], leaving: Floats, along: Floats) -> Path:
    """The middle of the path's run on each line, from the axis outwards."""
    middles = []
    for costs, sums in zip(leaving, along, strict=True):
        onward = int((costs + abs(sums - sums[x])).argmin())
        middles.append((x + onward) / 2)
        x = onward
    return np.column_stack([middles, ys])


def _seen(evidence: Floats, path: Path) -> Path:
    """Without the ends that cross bare rock to reach the side."""
    x, y = path.astype(int).T
    met = evidence[y, (x + np.array([[-1], [0], [1]])).clip(0, evidence.shape[1] - 1)].max(axis=0)
    seen = np.flatnonzero(met > max(FAINTEST, SEEN_SHARE * met.max()))
    return path[seen[0] : seen[-1] + 1] if len(seen) > 2 else path[:0]


def _smoothed(path: Path) -> Path:
    """Whole pixels are jagged."""
    path[1:-1] = (path[:-2] + 2 * path[1:-1] + path[2:]) / 4
    return path + 0.5


# Whether a break's two walls mate, and whether they are stained.

# In the strip's pixels from the trace: the gap and its walls lie within the first, and plain rock beyond.
NEAR_PX, FAR_PX = 12, 28
DARK = 0.6


def with_walls(shape: JointShape, joint: Break, strip: Pixels, frame: StripFrame) -> JointShape:
    if len(joint.trace) < 2:
        return shape
    xs, ys = frame.to_strip(joint.trace).astype(int).T
    offsets = np.arange(-FAR_PX, FAR_PX + 1)
    band = strip[ys.clip(0, len(strip) - 1)[:, None], (xs[:, None] + offsets).clip(0, strip.shape[1] - 1)]
    lab, near = cv2.cvtColor(band, cv2.COLOR_RGB2Lab).astype(float), abs(offsets) <= NEAR_PX
    is_gap = lab[..., 0] < DARK * np.median(lab[:, ~near, 0], axis=1, keepdims=True)
    widths_px = is_gap[:, near].sum(axis=1) * frame.row.diameter_px / CORE_PX
    rust, walls = lab[..., 1] + lab[..., 2], ~is_gap & near
    stain = round(float(rust[walls].mean() - np.median(rust[:, ~near])), 1) if walls.any() else None
    return replace(shape, mismatch_px=round(float(widths_px.std()), 2), stain=stain)
