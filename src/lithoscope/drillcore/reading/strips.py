"""Rows cut out of a photo and laid level, start on the left, with perspective taken out."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.records.tray import Axis, Row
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
    ) -> StripFrame:
        """A frame in which the core is `core_px` thick, with at least `margin_px` beyond each end."""
        width_px = row.length_px * core_px / row.diameter_px + 2 * margin_px
        return cls(row, core_px, height_px, max(1, math.ceil(width_px / multiple_px)) * multiple_px)

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        """The homography from strip to photo; in both, a pixel's centre is at half a unit."""
        row, left, right = self.row, self.x_of(0), self.x_of(1)
        # In homogeneous coordinates, an end counts as many times as it is far from the camera.
        start, end = row.taper * np.append(row.start, 1), np.append(row.end, 1)
        along = (end - start) / (right - left)
        across = np.append(row.sideways, 0) * row.diameter_at(1) / self.core_px
        return np.column_stack([along, across, start - left * along - self.height_px / 2 * across])

    def to_photo(self, points: ArrayLike) -> NDArray[np.float64]:
        return projected(points, self.matrix)

    def to_strip(self, points: ArrayLike) -> NDArray[np.float64]:
        return projected(points, np.linalg.inv(self.matrix))

    def x_of(self, position: float) -> float:
        """The strip's column at a position along the row."""
        return self.width_px / 2 + (position - 0.5) * self.row.length_px * self.core_px / self.row.diameter_px

    def cut(self, photo: Pixels, photo_scale: float = 1.0) -> Pixels:
        """The strip, from a copy of the photo that is `photo_scale` times its full size."""
        # Sample at about the photo's own pitch and then average, so that hairlines do not alias away.
        finer = max(1, round(photo_scale * self.row.diameter_px / self.core_px))
        matrix = np.diag([photo_scale, photo_scale, 1]) @ self.matrix @ np.diag([1 / finer, 1 / finer, 1])
        size = self.width_px * finer, self.height_px * finer
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        strip = cv2.warpPerspective(photo, from_centres(matrix), size, flags=flags)
        if finer > 1:
            strip = cv2.resize(strip, (self.width_px, self.height_px), interpolation=cv2.INTER_AREA)
        return np.asarray(strip)


@dataclass(frozen=True)
class Band(Axis):
    """A rectangle in a photo, by its middle line and its width: a margin, a tape or a line of text."""

    width_px: float

    @property
    def middle(self) -> NDArray[np.float64]:
        return np.add(self.start, self.end) / 2

    def frame(self, width_px: float, height_px: int, multiple_px: int = 1) -> StripFrame:
        """A strip that is `height_px` high, in which the band is `width_px` wide."""
        row = Row(self.start, self.end, self.width_px)
        return StripFrame.around(row, width_px, height_px, multiple_px=multiple_px)


def projected(points: ArrayLike, homography: NDArray[np.floating]) -> NDArray[np.float64]:
    moved = np.asarray(points) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:])


def from_centres(homography: NDArray[np.float64]) -> NDArray[np.float64]:
    """The same map as OpenCV takes it, which counts from a pixel's centre."""
    half = np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
    return (np.eye(3) - half) @ homography @ (np.eye(3) + half)


def brightened(strip: Pixels) -> Pixels:
    """The strip as the networks see it, whatever the exposure."""
    axis = strip[len(strip) // 4 : -len(strip) // 4 : 4, ::4].max(axis=2)
    lit = axis[axis > 0]  # beyond the photo's edge a strip is black
    gain = np.clip(DIM / lit.mean(), 1, MOST_GAIN) if lit.size else 1
    return np.asarray(cv2.convertScaleAbs(strip, alpha=float(gain)))
