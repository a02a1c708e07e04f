"""Where a tape lies beside the rows. Its numbers are too small to be seen without a closer look."""

import cv2
import numpy as np

from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.tray import Row, Tray
from lithoscope.images import Raster

# In core diameters: how far from the rows a tape may lie, the stretch that is tried, and the band to read.
REACH, TRIED, BAND = 3, 3, 0.9
# As shares of a row: where along it a tape is tried for, the likeliest first, and how much of one is read.
PLACES, READ = (0.5, 0.17, 0.83), 0.3
CORE_PX, SLICE_PX = 128, 4
FEWEST_TICKS = 6
# The pitch of the ticks stands out this many times from the pitches near it, and by this many grey levels.
STANDS_OUT, FAINTEST = 7, 4


def find_tape(photo: Raster, tray: Tray) -> Row | None:
    """A stretch of the band, along the rows, whose ticks are most even."""
    row = max(tray.rows, key=lambda row: row.length_px)
    sides = np.array([other.point_at(0.5) for other in tray.rows]) @ row.sideways - row.start @ row.sideways
    across_px = float(np.ptp(sides) + 2 * REACH * row.diameter_px)
    for place in PLACES:
        middle = row.point_at(place) + (sides.min() + sides.max()) / 2 * row.sideways
        area = _along(row, middle, TRIED * row.diameter_px, across_px)
        height_px = across_px * CORE_PX / row.diameter_px
        frame = StripFrame.around(area, height_px, int(height_px // SLICE_PX) * SLICE_PX)
        evenness = _evenness(cv2.cvtColor(frame.cut(photo.pixels, photo.scale), cv2.COLOR_RGB2GRAY))
        for at in np.flatnonzero(evenness > STANDS_OUT)[np.argsort(-evenness[evenness > STANDS_OUT])]:
            x, y = frame.to_photo((frame.width_px / 2, (at + 0.5) * SLICE_PX))
            if all(other.distance_px((x, y)) > other.diameter_px / 2 for other in tray.rows):
                return _along(row, np.array((x, y)), READ * row.length_px, BAND * row.diameter_px)
    return None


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
