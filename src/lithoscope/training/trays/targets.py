"""A strip with what the networks should say of it, from centre-line labels or from rendered core."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from lithoscope.drillcore.evaluation.labels import RowLabel
from lithoscope.drillcore.reading.profile import BLOCK, CLASSES, EMPTY, OUTSIDE
from lithoscope.drillcore.reading.reader import TRACE_RADIUS_PX
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.reading.traces import follow_joints
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels, Raster
from lithoscope.inference.session import Floats
from lithoscope.synthetic.row import RenderedRow

# Taller than the networks' strips, to leave room for shifts and turns.
TALL_PX = 136
MARGIN_PX = 130

# Values of the joint map.
ROCK, JOINT, SKELETON, UNKNOWN = range(4)
# A column's classes are a set of bits, any of which is a right answer.
ANY_CLASS = 2 ** len(CLASSES) - 1
NO_ROCK = 1 << EMPTY | 1 << OUTSIDE | 1 << BLOCK

END_SPREAD_PX = 5
# A labelled break's trace is trusted when three quarters of it are this dark.
CLEAR_TRACE = 0.12


@dataclass(frozen=True)
class Target:
    """`classes` and `ends`, the nearness of a piece's end, have one value for each column."""

    pixels: Pixels
    joints: Pixels
    classes: Pixels
    ends: Floats


def from_rendered(rendered: RenderedRow) -> Target:
    joints = np.select(
        [rendered.ignore > 0, rendered.skeleton > 0, rendered.mask > 0], [UNKNOWN, SKELETON, JOINT], ROCK
    )
    frame = StripFrame(rendered.row, rendered.row.diameter_px, *joints.shape)
    return Target(rendered.pixels, joints.astype(np.uint8), *_columns(frame, ()))


def from_label(photo: Raster, label: RowLabel) -> Target:
    frame = StripFrame.around(label.as_row(), CORE_PX, TALL_PX, MARGIN_PX)
    pixels = frame.cut(photo.pixels, photo.scale)
    return Target(pixels, _joints(pixels, frame), *_columns(frame, label.unsure))


def without_rock(pixels: Pixels) -> Target:
    height, width = pixels.shape[:2]
    nothing = np.full((height, width), UNKNOWN, np.uint8)
    return Target(pixels, nothing, np.full(width, NO_ROCK, np.uint8), np.zeros(width, np.float32))


def _columns(frame: StripFrame, unsure: Sequence[tuple[float, float]]) -> tuple[Pixels, Floats]:
    def stretch(start: float, end: float) -> slice:
        return slice(max(0, round(frame.x_of(start))), round(frame.x_of(end)))

    classes = np.full(frame.width_px, 1 << OUTSIDE, np.uint8)
    classes[stretch(0, 1)] = 1 << EMPTY
    for span in frame.row.spans:
        classes[stretch(span.start, span.end)] = 1 << CLASSES.index(span.kind)
    for start, end in unsure:
        classes[stretch(start, end)] = ANY_CLASS
    ends = np.zeros(frame.width_px, np.float32)
    for x in _piece_ends(frame):
        ends = np.maximum(ends, nearness(len(ends), x))
    return classes, ends


def nearness(width_px: int, end_px: float) -> Floats:
    """How near each column is to a piece's end, from 0 to 1."""
    return np.exp(-0.5 * ((np.arange(width_px) + 0.5 - end_px) / END_SPREAD_PX) ** 2).astype(np.float32)


def _piece_ends(frame: StripFrame) -> list[float]:
    """The two sides of a narrow gap are one end, at its middle."""
    ends: list[float] = []
    for span in (span for span in frame.row.spans if span.kind == "solid"):
        top = frame.x_of(span.start)
        ends += [
            (ends.pop() + top) / 2 if ends and top - ends[-1] < CORE_PX / 4 else top,
            frame.x_of(span.end),
        ]
    return ends


def _joints(pixels: Pixels, frame: StripFrame) -> Pixels:
    """Follow the darkest thin line through each labelled break. Whatever else may be a crack is unknown."""
    row, middle = frame.row, TALL_PX // 2
    darkness = _line_darkness(pixels)
    joints = np.full(darkness.shape, UNKNOWN, np.uint8)
    core, axis = slice(middle - TRACE_RADIUS_PX, middle + TRACE_RADIUS_PX), slice(middle - 3, middle + 3)
    for left, right in _solid_stretches(row, frame):
        inner = slice(left + CORE_PX // 4, right - CORE_PX // 4)
        joints[core, inner] = np.where(darkness[core, inner] > 0.5, UNKNOWN, ROCK)
        joints[axis, inner] = ROCK
    columns = [frame.x_of(joint.at) for joint in row.breaks]
    ridge = cv2.GaussianBlur(darkness, (0, 0), 1.2)
    for path in follow_joints(np.asarray(ridge, np.float32), columns, TRACE_RADIUS_PX).astype(np.int32, "C"):
        if np.quantile(darkness[path[:, 1], path[:, 0]], 0.25) < CLEAR_TRACE:
            x = path[len(path) // 2, 0]
            joints[:, max(0, x - CORE_PX // 2) : x + CORE_PX // 2] = UNKNOWN
            path = path[len(path) // 2 - 2 : len(path) // 2 + 3]
        near = cv2.polylines(np.zeros_like(joints), [path], False, (1,), 9) > 0
        joints[near] = np.where(darkness[near] > 0.45, JOINT, UNKNOWN)
        cv2.polylines(joints, [path], False, (SKELETON,))
    return joints


def _solid_stretches(row: Row, frame: StripFrame) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for span in (span for span in row.spans if span.kind == "solid"):
        left, right = round(frame.x_of(span.start)), round(frame.x_of(span.end))
        joined = stretches and any(abs(frame.x_of(joint.at) - left) < CORE_PX / 8 for joint in row.breaks)
        stretches.append((stretches.pop()[0] if joined else left, right))
    return stretches


def _line_darkness(pixels: Pixels) -> Floats:
    """From 0 to 1: how much darker a pixel is than the rock on both sides of it along the core."""
    grey = cv2.GaussianBlur(np.log(pixels.max(axis=2).astype(np.float32) + 12), (0, 0), 0.6)
    depth = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 21), np.uint8))
    return np.tanh(1.4 * depth).astype(np.float32)
