"""Where a tape lies beside the rows. Its numbers are too small to be seen without a closer look."""

from collections.abc import Iterator

import cv2
import numpy as np

from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Point, Row, Tray
from lithoscope.images import Raster

# In core diameters: how far from the rows a tape may lie, the stretch that is tried, and the band to read.
REACH, TRIED, BAND = 3, 2, 0.9
# As shares of a row: where along it a tape is tried for, the likeliest first, and how much of one is read.
PLACES, READ = (0.5, 0.17, 0.83), 0.3
# Where the core is this thick, millimetre ticks are still apart.
GRADUATED_PX, SLICE_PX = 180, 6
FEWEST_TICKS = 6
# The pitch of the ticks stands out this many times from the pitches near it, and by this many grey levels.
STANDS_OUT, FAINTEST = 5, 3


def find_tapes(photo: Raster, tray: Tray) -> Iterator[Row]:
    """Stretches of the bands, along the rows, that have even ticks."""
    row = max(tray.rows, key=lambda row: row.length_px)
    sides = (np.array([other.point_at(0.5) for other in tray.rows]) - row.start) @ row.sideways
    across_px = float(np.ptp(sides) + 2 * REACH * row.diameter_px)
    tried: list[Row] = []
    for place in PLACES:
        middle = row.point_at(place) + (sides.min() + sides.max()) / 2 * row.sideways
        for point in _ticked(photo, _along(row, middle, TRIED * row.diameter_px, across_px), row):
            if all(other.distance_px(point) > other.diameter_px / 2 for other in (*tray.rows, *tried)):
                tried.append(_along(row, np.array(point), READ * row.length_px, BAND * row.diameter_px))
                yield tried[-1]


def _ticked(photo: Raster, area: Row, row: Row) -> list[Point]:
    """The middles of the area's slices that have even ticks, the plainest first."""
    height_px = area.diameter_px * GRADUATED_PX / row.diameter_px
    frame = StripFrame.around(area, height_px, int(height_px // SLICE_PX) * SLICE_PX)
    evenness = _evenness(cv2.cvtColor(frame.cut(photo.pixels, photo.scale), cv2.COLOR_RGB2GRAY))
    slices = np.argsort(-evenness)[: np.count_nonzero(evenness > STANDS_OUT)]
    middles = np.column_stack([np.full(len(slices), frame.width_px / 2), (slices + 0.5) * SLICE_PX])
    return [(x, y) for x, y in frame.to_photo(middles).tolist()]


def _evenness(grey: np.ndarray) -> np.ndarray:
    """For each slice of the picture, how far its strongest pitch stands out."""
    slices = grey.reshape(-1, SLICE_PX, grey.shape[1]).mean(axis=1, dtype=np.float32)
    window = np.hanning(grey.shape[1]).astype(np.float32)
    swings = np.abs(np.fft.rfft((slices - slices.mean(axis=1, keepdims=True)) * window)) * 2 / window.sum()
    usual = np.exp(cv2.blur(np.log(swings + FAINTEST / STANDS_OUT), (25, 1)))
    return np.asarray((swings / usual)[:, FEWEST_TICKS:].max(axis=1))


def _along(row: Row, middle: np.ndarray, length_px: float, width_px: float) -> Row:
    half = row.direction * length_px / 2 * np.sign(row.direction[np.abs(row.direction).argmax()])
    (x0, y0), (x1, y1) = (middle - half).tolist(), (middle + half).tolist()
    return Row((x0, y0), (x1, y1), width_px)
