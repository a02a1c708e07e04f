"""Whether a break's two walls mate, and whether they are stained."""

from dataclasses import replace

import cv2
import numpy as np

from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.records.tray import Break, JointShape
from lithoscope.images import Pixels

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
