"""A strip with what the networks should say of it, from centre-line labels or from rendered core."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithoscope.drillcore.evaluation.labels import RowLabel
from lithoscope.drillcore.reading.profile import BLOCK, CLASSES, EMPTY, OUTSIDE
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.images import Pixels, Raster
from lithoscope.inference.session import Floats
from lithoscope.synthetic.row import RenderedRow
from lithoscope.training.trays.drawn import TracedStretch
from lithoscope.training.trays.joint_maps import JOINT, ROCK, SKELETON, UNKNOWN, joint_map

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
