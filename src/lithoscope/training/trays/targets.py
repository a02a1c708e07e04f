"""A strip with what the networks should say of it, from centre-line labels or from rendered core."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.evaluation.labels import RULER, RowLabel
from lithoscope.drillcore.reading.profile import BLOCK, CLASSES, EMPTY, OUTSIDE
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX, StripFrame
from lithoscope.drillcore.reading.traces import RADIUS_PX, follow_joints
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels, Raster
from lithoscope.inference.session import Floats
from lithoscope.synthetic.row import RenderedRow
from lithoscope.training.trays.photos import TracedStretch

# Taller than the networks' strips, to leave room for shifts and turns.
TALL_PX = 136
MARGIN_PX = 130

# A column's classes are a set of bits, any of which is a right answer.
ANY_CLASS = 2 ** len(CLASSES) - 1
NO_ROCK = 1 << EMPTY | 1 << OUTSIDE | 1 << BLOCK

END_SPREAD_PX = 5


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


def from_label(photo: Raster, label: RowLabel, traced: Sequence[TracedStretch] = ()) -> Target:
    frame = StripFrame.around(label.as_row(), CORE_PX, TALL_PX, MARGIN_PX)
    pixels = frame.cut(photo.pixels, photo.scale)
    return Target(pixels, joint_map(pixels, frame, traced), *_columns(frame, label.unsure))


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


# Which pixels of a real strip are joint, which are rock, and which are not known.

ROCK, JOINT, SKELETON, UNKNOWN = range(4)

# A labelled break's trace is trusted when three quarters of it are this dark.
CLEAR_TRACE = 0.12
DARK = 0.45


def joint_map(pixels: Pixels, frame: StripFrame, traced: Sequence[TracedStretch]) -> Pixels:
    """Drawn traces stand where there are any. Elsewhere, only the labelled breaks are known."""
    darkness = _line_darkness(pixels, np.ones((1, 21), np.uint8))
    any_way = _line_darkness(pixels, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15)))
    joints = _at_breaks(darkness, any_way, frame)
    channel = slice((len(joints) - HEIGHT_PX) // 2, (len(joints) + HEIGHT_PX) // 2)
    for stretch in traced:
        left, right = (round(frame.x_of(end / RULER)) for end in stretch.span)
        joints[:, left:right] = UNKNOWN
        joints[channel, left + CORE_PX // 3 : right - CORE_PX // 3] = ROCK
        paths = [frame.to_strip(trace).astype(np.int32) for trace in stretch.traces]
        _draw(joints, paths, np.maximum(darkness, any_way))
    return joints


def _at_breaks(darkness: Floats, any_way: Floats, frame: StripFrame) -> Pixels:
    """Follow the darkest line through each labelled break. Whatever else may be a crack is unknown."""
    joints, middle = np.full(darkness.shape, UNKNOWN, np.uint8), len(darkness) // 2
    doubtful = cv2.dilate((any_way > 0.35).view(np.uint8), np.ones((5, 5))) > 0
    for start, end in solid_stretches(frame.row):
        left, right = round(frame.x_of(start)), round(frame.x_of(end))
        inner = np.s_[middle - RADIUS_PX : middle + RADIUS_PX, left + CORE_PX // 3 : right - CORE_PX // 3]
        joints[inner] = np.where(doubtful[inner], UNKNOWN, ROCK)
    ridge = np.asarray(cv2.GaussianBlur(darkness, (0, 0), 1.2), np.float32)
    columns = [frame.x_of(joint.at) for joint in frame.row.breaks]
    clear = []
    for column, followed in zip(columns, follow_joints(ridge, columns), strict=True):
        path = followed.astype(np.int32, "C")
        joints[:, max(0, round(column) - CORE_PX // 2) : round(column) + CORE_PX // 2] = UNKNOWN
        if len(path) > 0.75 * RADIUS_PX and np.quantile(darkness[*path.T[::-1]], 0.25) > CLEAR_TRACE:
            clear.append(path)
    _draw(joints, clear, darkness)
    return joints


def _draw(joints: Pixels, paths: Sequence[NDArray[np.int32]], darkness: Floats) -> None:
    """A trace says little of its joint's width, and may stop short of the core's side."""
    for end in (path[index] for path in paths for index in (0, -1)):
        cv2.circle(joints, end.tolist(), 9, (UNKNOWN,), -1)
    away_px = cv2.distanceTransform(cv2.polylines(np.ones_like(joints), paths, False, (0,)), cv2.DIST_L2, 3)
    dark = darkness > DARK
    joints[(away_px < 3.5) | (dark & (away_px < 8))] = UNKNOWN
    joints[(away_px < 1.5) | (dark & (away_px < 4))] = JOINT
    joints[away_px == 0] = SKELETON


def solid_stretches(row: Row) -> list[tuple[float, float]]:
    """Where runs of pieces, with only breaks between them, start and end."""
    stretches: list[tuple[float, float]] = []
    for span in (span for span in row.spans if span.kind == "solid"):
        joined = stretches and (span.start - stretches[-1][1]) * row.length_px < row.diameter_px / 4
        stretches.append((stretches.pop()[0] if joined else span.start, span.end))
    return stretches


def _line_darkness(pixels: Pixels, reach: NDArray) -> Floats:
    """From 0 to 1: how much darker a pixel is than the rock on both sides of it, within `reach`."""
    grey = cv2.GaussianBlur(np.log(pixels.max(axis=2).astype(np.float32) + 12), (0, 0), 0.6)
    return np.tanh(1.4 * cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, reach)).astype(np.float32)
