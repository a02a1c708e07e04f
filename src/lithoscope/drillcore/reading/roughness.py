"""The core's surface, and a joint wall's profile and roughness (JRC) on it, after Tse and Cruden (1979)."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lithoscope.drillcore.records.tray import JointShape, Point, Row
from lithoscope.images import Pixels

ROUGHNESS_MIN_DIAMETER_PX = 300
COARSEST_MM_PER_PX = 0.16
STEP_MM = 0.5
# The profile covers this share of the core's width; the sides turn too far from the camera.
SEEN = 0.8
# A wall is taken only if, nearly all along, brightness steps by this ratio's logarithm from gap to rock.
LEAST_CONTRAST = 0.2
# In radii. A wall that strays further from the trace is another edge, or else the trace and alpha are wrong.
MOST_STRAYING = 0.04
# Walls are compared by their slopes over this many pixels.
SLOPE_PX = 6


def jrc(shape: JointShape, mm_per_px: float) -> float | None:
    """From 0 to 20. None where no profile was taken or the photo is too coarse."""
    if not shape.roughness_px or shape.alpha_deg is None or mm_per_px > COARSEST_MM_PER_PX:
        return None
    alpha, apex = math.radians(shape.alpha_deg), math.radians(shape.apex_deg or 0)
    count = len(shape.roughness_px)
    turn = np.arcsin(np.linspace(-SEEN, SEEN, count))
    ellipse = np.array([np.sin(turn), np.cos(turn), np.cos(turn - apex) / math.tan(alpha)])
    steps_mm = np.linalg.norm(np.diff(ellipse), axis=0) * count / (2 * SEEN) * mm_per_px
    distance_mm = np.concatenate([[0], np.cumsum(steps_mm)])
    heights_mm = np.array(shape.roughness_px) * math.sin(alpha) * mm_per_px
    samples = np.interp(np.arange(0, distance_mm[-1], STEP_MM), distance_mm, heights_mm)
    z2 = _typical(np.diff(samples)) / STEP_MM
    return min(20.0, max(0.0, 32.2 + 32.47 * math.log10(max(z2, 1e-6))))


def wall_roughness(surface: CoreSurface, plane: Values, along: Values, across: Values) -> tuple[float, ...]:
    """A joint's cleaner wall, less its ellipse, in pixels. Empty unless both are sharp and fit."""
    radius_px = surface.radius_px
    if 2 * radius_px < ROUGHNESS_MIN_DIAMETER_PX or surface.scale < 0.99:
        return ()
    lines = np.linspace(-SEEN, SEEN, round(2 * SEEN * radius_px))
    terms = ellipse_terms(lines)
    ellipse = terms @ plane
    steepness = steepness_of(plane, lines)[:, None]
    reach = round(0.3 * radius_px)
    offsets = np.arange(-reach, reach + 1) / radius_px * steepness  # a pixel apart, square to the trace
    band = surface.brightness(ellipse[:, None] + offsets, lines[:, None])
    from_trace = (offsets - (np.interp(lines, across, along) - ellipse)[:, None]) / steepness
    nearness = np.exp(-((from_trace / 0.3) ** 2))
    soft = cv2.GaussianBlur(band, (0, 0), 0.8)
    contrast = cv2.filter2D(np.log(soft + 12), -1, np.array([[-1, -1, 0, 1, 1]]) / 2)
    rise = np.gradient(soft, axis=1)
    walls = []
    for side in (1, -1):
        path = _best_path(np.tanh(side * contrast) * nearness)
        if np.quantile(side * contrast[np.arange(len(path)), path], 0.15) < LEAST_CONTRAST:
            return ()
        if from_trace[np.arange(len(path)), path].std() > MOST_STRAYING:
            return ()
        wall = (_centroid(side * rise, path) - reach) * steepness[:, 0]
        walls.append(wall - terms @ np.linalg.lstsq(terms, wall)[0])
    slopes = [wall[SLOPE_PX:] - wall[:-SLOPE_PX] for wall in walls]
    cleaner = int(np.argmin([slope.std() for slope in slopes]))  # chips and grains only ever add roughness
    return tuple(walls[cleaner].round(2).tolist()) if _mate(*slopes) else ()


def _mate(first: Values, second: Values) -> bool:
    """Whether two walls' slopes are the same, once one is slid sideways: then they are the joint's own."""
    play = len(first) // 11
    misfit = abs(sliding_window_view(second, len(second) - 2 * play) - first[play:-play]).mean(axis=1).min()
    return bool(misfit < 0.45 * min(abs(first).mean(), abs(second).mean()) + 0.3)


def _typical(steps: Values) -> float:
    """The root mean square, with the few steps that a chip or a speck makes cut down to size."""
    limit = 3 * 1.4826 * np.median(abs(steps))
    return float(np.sqrt(np.mean(steps.clip(-limit, limit) ** 2)))


def _best_path(score: Values) -> Values:
    """The column on each line of the unbroken path that scores most."""
    moves = np.arange(-3, 4)
    costs = (0.04 * abs(moves) + 0.02 * moves**2)[:, None]
    sources = (np.arange(score.shape[1]) + moves[:, None]).clip(0, score.shape[1] - 1)
    totals = score.copy()
    for line in range(1, len(score)):
        totals[line] += (totals[line - 1][sources] - costs).max(axis=0)
    path = [int(totals[-1].argmax())]
    for total in totals[-2::-1]:
        options = sources[:, path[-1]]
        path.append(options[(total[options] - costs[:, 0]).argmax()])
    return np.array(path[::-1])


def _centroid(rise: Values, path: Values) -> Values:
    """Where, between pixels, brightness rises fastest near the path."""
    columns = (path[:, None] + np.arange(-3, 4)).clip(0, rise.shape[1] - 1)
    weights = np.take_along_axis(rise, columns, axis=1).clip(0) ** 2 + 1e-6
    return (weights * columns).sum(axis=1) / weights.sum(axis=1)


# A row's core in its own coordinates: radii along the axis from the row's start, and radii across it.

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
