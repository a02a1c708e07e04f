"""What was read in a photo, as a drawing to lay over it. Bands run beside the core, so the rock shows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lithoscope.drillcore.records.log import Contact, LoggedMarker, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Row
from lithoscope.reports.core.drawing import CAP_HEIGHT, INK, Drawing, Font, Paint, Point
from lithoscope.reports.core.palette import (
    MARKERS,
    MATERIALS,
    MECHANICAL,
    NATURAL,
    SUGGESTED,
    label_of,
    material_of,
)
from lithoscope.reports.core.units import Unit
from lithoscope.reports.lettering import width_of

WIDTH = 1000
MOST_TRACE_POINTS = 12
ORIGINS = {"natural": NATURAL, "mechanical": MECHANICAL, None: SUGGESTED}
BANDS = {name: Paint(colour, INK, 0.8, layer=1) for name, (colour, _) in MATERIALS.items()}
CHANNEL, ARROW = Paint(stroke="#ffffff", width=1, dash=4), Paint("#ffffff", INK, 1, layer=3)
TIED, UNTIED = Paint(MATERIALS["block"][0], "#ffffff", 1.5, layer=4), Paint("#ffffff", INK, 1, layer=4)
LEADER = Paint(stroke="#ffffff", width=1, layer=3)


@dataclass(frozen=True)
class RowFrame:
    """Places on a row in the drawing. Offsets are in core diameters; across is down, or to the right."""

    row: Row
    scale: float
    along: Point
    across: Point

    @classmethod
    def of(cls, row: Row, scale: float) -> RowFrame:
        unit = row.diameter_px * scale / row.length_px
        dx, dy = (row.end[0] - row.start[0]) * unit, (row.end[1] - row.start[1]) * unit
        return cls(row, scale, (dx, dy), (-dy, dx) if dx - dy > 0 else (dy, -dx))

    @property
    def diameter(self) -> float:
        return self.row.diameter_px * self.scale

    def at(self, point_px: Point, across: float = 0, along: float = 0) -> Point:
        return (
            point_px[0] * self.scale + across * self.across[0] + along * self.along[0],
            point_px[1] * self.scale + across * self.across[1] + along * self.along[1],
        )

    def band(self, top_px: Point, base_px: Point, near: float, far: float) -> list[Point]:
        return [self.at(top_px, near), self.at(base_px, near), self.at(base_px, far), self.at(top_px, far)]


def overlay(
    photo: Photo,
    pieces: Iterable[Piece],
    contacts: Iterable[Contact],
    markers: Iterable[LoggedMarker],
    unit: Unit,
) -> Drawing:
    """`contacts` are those with either side in the photo."""
    tray = photo.tray
    scale = WIDTH / max(tray.size_px)
    drawing = Drawing(tray.size_px[0] * scale, tray.size_px[1] * scale)
    frames = [RowFrame.of(row, scale) for row in tray.rows]
    for number, frame in enumerate(frames, 1):
        _draw_row(drawing, frame, number)
    for contact in contacts:
        for name, row, point_px in contact.sides:
            if name == photo.name:
                _draw_contact(drawing, frames[row - 1], contact, point_px)
    for piece in pieces:
        if piece.kind != "empty":
            _draw_piece(drawing, frames[piece.row - 1], piece, unit)
    _draw_markers(drawing, frames, markers, unit)
    return drawing


def _text_size(frame: RowFrame) -> int:
    return round(min(max(frame.diameter * 0.3, 10), 17))


def _draw_row(drawing: Drawing, frame: RowFrame, number: int) -> None:
    """The channel's outline, and at its start an arrow down the hole that bears the row's number."""
    row, size = frame.row, _text_size(frame)
    corners = frame.band(row.start, row.end, -0.5, 0.5)
    drawing.add(CHANNEL, *corners, corners[0])
    unit = 0.7 * size / frame.diameter
    outline = ((-1, 0), (-1, 1.8), (0, 2.8), (1, 1.8), (1, 0))
    drawing.add(ARROW, *(frame.at(row.start, across * unit, along * unit) for across, along in outline))
    drawing.text(Font(size, anchor="middle", bold=True), *frame.at(row.start, 0, 1.1 * unit), str(number))


def _draw_contact(drawing: Drawing, frame: RowFrame, contact: Contact, centre_px: Point) -> None:
    """A break along its trace, and any other contact square across the end of each piece."""
    if len(trace := contact.trace) > 1:
        kept = (*trace[: -1 : len(trace) // MOST_TRACE_POINTS + 1], trace[-1])
        points = [(x * frame.scale, y * frame.scale) for x, y in kept]
    else:
        points = [frame.at(centre_px, -0.5), frame.at(centre_px, 0.5)]
    drawing.add(Paint(stroke=ORIGINS[contact.origin], width=2.2, layer=2), *points)
    if contact.marked and contact.origin == "natural":
        drawing.diamond(Paint(SUGGESTED, MECHANICAL, 2.5, layer=3), *frame.at(centre_px), 7)


def _draw_piece(drawing: Drawing, frame: RowFrame, piece: Piece, unit: Unit) -> None:
    thickness = min(max(0.14, 5 / frame.diameter), 11 / frame.diameter)
    drawing.add(BANDS[material_of(piece)], *frame.band(piece.top_px, piece.base_px, 0.45, 0.45 + thickness))
    if piece.in_rqd:
        font = Font(_text_size(frame), "#ffffff", "middle", bold=True, halo=INK)
        middle_px = (piece.top_px[0] + piece.base_px[0]) / 2, (piece.top_px[1] + piece.base_px[1]) / 2
        upright = abs(frame.along[1]) > abs(frame.along[0])
        across = max(0, 0.45 - (1.3 if upright else 0.75) * font.size / frame.diameter)
        drawing.text(font, *frame.at(middle_px, across), label_of(piece, unit))


def _draw_markers(
    drawing: Drawing, frames: Sequence[RowFrame], markers: Iterable[LoggedMarker], unit: Unit
) -> None:
    """Each is a pin, labelled with its depth or else its kind. Those that fix a depth are labelled first."""
    in_order = sorted(markers, key=lambda marker: not marker.used)
    pins = [_draw_pin(drawing, frames[marker.row - 1], marker) for marker in in_order]
    taken = [*pins, *lettered_boxes(drawing)]
    for marker, pin in zip(in_order, pins, strict=True):
        words = MARKERS[marker.kind] if marker.depth_m is None else unit.named(marker.depth_m)
        words += "?" if marker.guessed else ""
        font = Font(_text_size(frames[marker.row - 1]) - 2, "#ffffff", "middle", bold=marker.used, halo=INK)
        above = pin.centre[0], pin.top - 0.7 * font.size
        if label := free_box(drawing, font, words, above, taken):
            taken.append(label)
            drawing.text(font, *label.centre, words)
            drawing.add(LEADER, pin.centre, label.nearest(pin.centre))


def _draw_pin(drawing: Drawing, frame: RowFrame, marker: LoggedMarker) -> Box:
    """Filled if the core is tied to the marker."""
    (x, y), size = frame.at(marker.at_px), _text_size(frame)
    drawing.add(TIED if marker.used else UNTIED, (x, y), (x - size / 2, y - size), (x + size / 2, y - size))
    return Box(x - size / 2, y - size, x + size / 2, y)


# Labels on a drawing, each at the nearest place to its point where it covers no other words.

# A label moves in steps of its own height, and no farther than this many each way.
MOST_STEPS = 7
STEPS = sorted(
    (
        (across, down)
        for down in range(-MOST_STEPS, MOST_STEPS + 1)
        for across in range(-MOST_STEPS, MOST_STEPS + 1)
    ),
    key=lambda step: math.hypot(*step),
)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> Box:
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def overlaps(self, other: Box) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def nearest(self, point: Point) -> Point:
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)


def lettered_boxes(drawing: Drawing) -> Iterator[Box]:
    """The room that a drawing's words take, if they are anchored at their middles."""
    for font, texts in drawing.texts.items():
        for x, baseline, words in texts:
            yield Box.around((x, baseline - font.size * CAP_HEIGHT / 2), *_size(font, words))


def free_box(drawing: Drawing, font: Font, words: str, wanted: Point, taken: Iterable[Box]) -> Box | None:
    """Room for the words within the drawing, as near to `wanted` as is free, or None in too great a crowd."""
    width, height = _size(font, words)
    centres = Box(width / 2, height / 2, drawing.width - width / 2, drawing.height - height / 2)
    step = height + 1
    reach = Box.around(wanted, 2 * (width + MOST_STEPS * step), 2 * (height + MOST_STEPS * step))
    near = [box for box in taken if box.overlaps(reach)]
    for across, down in STEPS:
        box = Box.around(centres.nearest((wanted[0] + across * step, wanted[1] + down * step)), width, height)
        if not any(map(box.overlaps, near)):
            return box
    return None


def _size(font: Font, words: str) -> tuple[float, float]:
    """With a margin for the halo, and to part it from the next words."""
    return width_of(words, font.size, font.bold) + font.size / 2, 1.2 * font.size
