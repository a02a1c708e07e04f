"""The joint mask and skeleton of a whole tray photo, at its own resolution."""

import cv2
import numpy as np

from lithoscope.drillcore.reading.networks import networks_of
from lithoscope.drillcore.reading.reader import RowReading, read_rows
from lithoscope.drillcore.reading.rows import find_rows
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX, StripFrame
from lithoscope.images import Pixels, Raster
from lithoscope.inference.model import Model
from lithoscope.inference.thinning import thin

SMALLEST_CRACK_PX = 25  # in area, on the strip
AXIS = slice(HEIGHT_PX // 2 - 2, HEIGHT_PX // 2 + 2)


def trace_photo(pixels: Pixels, model: Model) -> tuple[Pixels, Pixels] | None:
    """Mask and skeleton, 0 and 255, of the joints in solid core; None if the photo shows no core."""
    networks, size_px = networks_of(model), (pixels.shape[1], pixels.shape[0])
    readings = read_rows(Raster(pixels, size_px), find_rows(pixels, 1, networks.finder), networks)
    if not readings:
        return None
    mask, skeleton = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for reading in readings:
        breaks, cracks = _sorted_joints(reading)
        area, laid = _laid_on_photo(breaks, reading.frame, size_px)
        mask[area][laid] = 255
        if cracks.any():
            area, laid = _laid_on_photo(cracks, reading.frame, size_px)
            mask[area][laid] = skeleton[area][thin(laid)] = 255
        cv2.polylines(
            skeleton, [np.array(joint.trace, np.int32) for joint in reading.row.breaks], False, (255,)
        )
    return np.maximum(mask, skeleton, out=mask), skeleton


def _sorted_joints(reading: RowReading) -> tuple[Pixels, Pixels]:
    """The strip's chances of a joint, from 0 to 255: at counted breaks, and at cracks that part nothing.

    A line across the axis that was not counted is a vein or a scratch, and is in neither.
    """
    row, frame = reading.row, reading.frame
    solid, traces = np.zeros((2, *reading.joints.shape), np.uint8)
    for span in (span for span in row.spans if span.kind == "solid"):
        left, right = (round(frame.to_strip(row.point_at(end))[0]) for end in (span.start, span.end))
        solid[(HEIGHT_PX - CORE_PX) // 2 : (HEIGHT_PX + CORE_PX) // 2, left:right] = 1
    paths = [frame.to_strip(joint.trace).astype(np.int32) for joint in row.breaks]
    cv2.polylines(traces, paths, False, (1,), CORE_PX // 5)
    found = (reading.joints > 0.5) & ((solid | traces) > 0)
    _, owners, stats, _ = cv2.connectedComponentsWithStats(found.view(np.uint8))
    is_break = np.isin(np.arange(len(stats)), owners[found & (traces > 0)])
    is_crack = ~is_break & (stats[:, cv2.CC_STAT_AREA] >= SMALLEST_CRACK_PX)
    is_crack[owners[AXIS]] = is_crack[0] = False
    chances = (255 * reading.joints).astype(np.uint8)
    breaks, cracks = (
        cv2.dilate(kind[owners].view(np.uint8), np.ones((3, 3))) * chances for kind in (is_break, is_crack)
    )
    return np.asarray(breaks), np.asarray(cracks)


def _laid_on_photo(
    chances: Pixels, frame: StripFrame, size_px: tuple[int, int]
) -> tuple[tuple[slice, slice], np.ndarray]:
    """The part of the photo under a strip, and where in that part the chances are better than even."""
    corners = frame.to_photo(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * chances.shape[::-1])
    left, top = corners.min(axis=0).clip(0, np.subtract(size_px, 1)).astype(int)
    right, bottom = np.ceil(corners.max(axis=0)).clip((left + 1, top + 1), size_px).astype(int)
    matrix = frame.matrix
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5 - (left, top)
    laid = cv2.warpAffine(chances, matrix, (right - left, bottom - top))
    return (slice(top, bottom), slice(left, right)), laid > 127
