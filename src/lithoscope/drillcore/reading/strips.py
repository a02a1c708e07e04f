"""Rows cut out of a photo and laid level, start on the left."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels

# What the networks see: the core's thickness, and the strip's height.
CORE_PX = 80
HEIGHT_PX = 96
# Darker strips are brightened to this mean, by no more than this gain.
DIM, MOST_GAIN = 100, 3.0


@dataclass(frozen=True)
class StripFrame:
    """Where a strip lies in its photo. The core's axis is the strip's middle, and the row is centred."""

    row: Row
    core_px: float
    height_px: int
    width_px: int

    @classmethod
    def around(
        cls, row: Row, core_px: float, height_px: int, margin_px: float = 0, multiple_px: int = 1
    ) -> "StripFrame":
        """A frame in which the core is `core_px` thick, with at least `margin_px` beyond each end."""
        width_px = row.length_px * core_px / row.diameter_px + 2 * margin_px
        return cls(row, core_px, height_px, max(1, math.ceil(width_px / multiple_px)) * multiple_px)

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The 2 x 3 map from strip to photo; in both, a pixel's centre is at half a unit."""
        step = self.row.diameter_px / self.core_px
        dx, dy = self.row.direction * step
        turn = np.array([[dx, -dy], [dy, dx]])
        return np.column_stack(
            [turn, self.row.point_at(0.5) - turn @ (self.width_px / 2, self.height_px / 2)]
        )

    def to_photo(self, points: ArrayLike) -> NDArray[np.float64]:
        matrix = self.matrix
        return np.asarray(points) @ matrix[:, :2].T + matrix[:, 2]

    def to_strip(self, points: ArrayLike) -> NDArray[np.float64]:
        matrix = self.matrix
        return (np.asarray(points) - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T

    def x_of(self, position: float) -> float:
        """The strip's column at a position along the row."""
        return self.width_px / 2 + (position - 0.5) * self.row.length_px * self.core_px / self.row.diameter_px

    def cut(self, photo: Pixels, photo_scale: float = 1.0) -> Pixels:
        """The strip, from a copy of the photo that is `photo_scale` times its full size."""
        matrix = self.matrix * photo_scale
        # Sample at about the photo's own pitch and then average, so that hairlines do not alias away.
        finer = max(1, round(float(np.hypot(*matrix[:, 0]))))
        matrix[:, :2] /= finer
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5
        size = self.width_px * finer, self.height_px * finer
        strip = cv2.warpAffine(photo, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        if finer > 1:
            strip = cv2.resize(strip, (self.width_px, self.height_px), interpolation=cv2.INTER_AREA)
        return np.asarray(strip)


def brightened(strip: Pixels) -> Pixels:
    """The strip as the networks see it, whatever the exposure."""
    axis = strip[len(strip) // 4 : -len(strip) // 4 : 4, ::4].max(axis=2)
    lit = axis[axis > 0]  # beyond the photo's edge a strip is black
    gain = np.clip(DIM / lit.mean(), 1, MOST_GAIN) if lit.size else 1
    return np.asarray(cv2.convertScaleAbs(strip, alpha=float(gain)))
