"""A row's core in its own coordinates: radii along the axis from the row's start, and radii across it."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.images import Pixels

Values = NDArray[Any]


def ellipse_terms(across: Values) -> Values:
    """A plane's trace on the core is a weighted sum of these three columns."""
    return np.column_stack([np.ones_like(across), across, np.sqrt(1 - across**2)])


def steepness_of(plane: Values, across: Values) -> Values:
    """How far one goes along the axis to get one unit away from the trace with those weights."""
    return np.hypot(1, plane[1] - plane[2] * across / np.sqrt(1 - across**2))


class CoreSurface:
    """`photo` is `scale` times the full size, in which `row` and all other points are given."""

    def __init__(self, photo: Pixels, scale: float, row: Row) -> None:
        self.photo, self.scale, self.radius_px = photo, scale, row.diameter_px / 2
        self.origin = complex(*row.start)
        self.axis = (complex(*row.end) - self.origin) / row.length_px * self.radius_px

    def locate(self, points: Sequence[Point]) -> tuple[Values, Values]:
        """Along and across for those of `points` that are on the core, in order across it."""
        places = (np.array(points) @ (1, 1j) - self.origin) / self.axis
        places = places[abs(places.imag) < 0.96]
        places = places[places.imag.argsort()]
        return places.real, places.imag

    def brightness(self, along: Values, across: Values) -> Values:
        """The photo's grey level at a grid of places."""
        points = (self.origin + self.axis * (along + 1j * across)) * self.scale - (0.5 + 0.5j)
        # OpenCV cannot sample a photo over 32,767 pixels long, so it gets only the part that is needed.
        left, top = (
            int(np.clip(part.min(), 0, limit - 1))
            for part, limit in zip((points.real, points.imag), self.photo.shape[1::-1], strict=True)
        )
        part = self.photo[
            top : max(top, int(points.imag.max())) + 2, left : max(left, int(points.real.max())) + 2
        ]
        x, y = (points.real - left).astype(np.float32), (points.imag - top).astype(np.float32)
        sampled = cv2.remap(part, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return sampled @ np.full(3, 1 / 3, np.float32)

    def off_centre(self, along: float) -> float:
        """How far along the axis a place is from the photo's middle, as a share of its longer side."""
        middle = complex(*self.photo.shape[1::-1]) / 2 / self.scale
        radii = along - ((middle - self.origin) / self.axis).real
        return abs(radii) * self.radius_px * self.scale / max(self.photo.shape[:2])
