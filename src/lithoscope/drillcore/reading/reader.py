"""Reading one photo: its rows, then the pieces and joints of each."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lithoscope.drillcore.reading.joint_geometry import measure_joint
from lithoscope.drillcore.reading.likeness import thumbnail_of
from lithoscope.drillcore.reading.marking_maps import MarkingMaps, markings_network
from lithoscope.drillcore.reading.markings import each_marker_once, with_markings
from lithoscope.drillcore.reading.networks import WINDOW_PX, CoreNetworks, networks_of
from lithoscope.drillcore.reading.profile import RUBBLE, SOLID, STEP_PX, Profile, divide
from lithoscope.drillcore.reading.roughness import ROUGHNESS_MIN_DIAMETER_PX
from lithoscope.drillcore.reading.rows import FoundRow, find_rows
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX, StripFrame, brightened
from lithoscope.drillcore.reading.traces import follow_joints
from lithoscope.drillcore.reading.vetting import holds_rock, surely_core
from lithoscope.drillcore.reading.walls import with_walls
from lithoscope.drillcore.reading.writing import read_writing, with_marker_texts
from lithoscope.drillcore.records.reading import Reading
from lithoscope.drillcore.records.tray import Break, Point, Row, Tray
from lithoscope.errors import InputError
from lithoscope.images import Pixels, Raster, image_size, resized
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats, sigmoid

DEFAULT_MODEL = "accurate"
# Stored readings are made again when this changes.
READER_VERSION = 6

FIRST_DECODE_PIXELS = 1.5e6
PREVIEW_PX = 1400
THINNEST_PREVIEW_PX = 160
MARGIN_PX = 48
THINNEST_CORE_PX = 10
LONGEST_ROW_DIAMETERS = 400


@dataclass(frozen=True)
class RowReading:
    """A row that was read, with the chances of a joint at each pixel of its strip and of rock along it."""

    row: Row
    frame: StripFrame
    strip: Pixels
    joints: Floats
    rock: Floats


def prepare(model: Model) -> None:
    """Open a model's networks, fetching its backbone if this is its first use."""
    networks_of(model)


def read_photo(path: Path, model: Model) -> tuple[Reading, Pixels]:
    """With a small copy of the photo. One that shows no core gives a tray with no rows."""
    networks, size_px = networks_of(model), image_size(path)
    photo = Raster.decode(path, math.sqrt(FIRST_DECODE_PIXELS / math.prod(size_px)))
    rows = find_rows(photo.pixels, photo.scale, networks.finder)
    if (needed := max((_scale_needed(each.row) for each in rows), default=0)) > photo.scale:
        photo = Raster.decode(path, needed)
    measured = each_marker_once([_measured(photo, reading) for reading in read_rows(photo, rows, networks)])
    tray = Tray(size_px, tuple(with_marker_texts(photo, row) for row in measured))
    sides = photo.pixels.shape[:2]
    preview = resized(photo.pixels, min(1, max(PREVIEW_PX / max(sides), THINNEST_PREVIEW_PX / min(sides))))
    writing = read_writing(photo, tray, partial(Raster.decode, path))
    return Reading(tray, thumbnail_of(preview), writing), preview


def read_row(path: Path, row: Row, model: Model) -> Row:
    """The pieces, breaks and markings of a row whose ends the user has set."""
    photo = Raster.decode(path, _scale_needed(row))
    return with_marker_texts(photo, _measured(photo, _read_row(photo, row, networks_of(model), trim=False)))


def read_rows(photo: Raster, found: list[FoundRow], networks: CoreNetworks) -> list[RowReading]:
    """Those of the rows found that do hold rock, their ends moved to the channel's."""
    legible = (each for each in found if each.row.diameter_px >= THINNEST_CORE_PX)
    readings = ((_read_row(photo, each.row, networks, trim=True), each.support) for each in legible)
    kept = [
        (reading, support) for reading, support in readings if holds_rock(reading.row, reading.rock, support)
    ]
    shows_core = any(
        surely_core(reading.row, reading.strip, support, photo.size_px) for reading, support in kept
    )
    return [reading for reading, _ in kept if shows_core]


def _scale_needed(row: Row) -> float:
    return 1 if row.diameter_px >= ROUGHNESS_MIN_DIAMETER_PX else min(1, 0.9 * CORE_PX / row.diameter_px)


def _read_row(photo: Raster, row: Row, networks: CoreNetworks, trim: bool) -> RowReading:
    if row.length_px > LONGEST_ROW_DIAMETERS * row.diameter_px:
        raise InputError(f"A row is longer than the limit of {LONGEST_ROW_DIAMETERS} core diameters.")
    frame = StripFrame.around(row, CORE_PX, HEIGHT_PX, MARGIN_PX, WINDOW_PX[1])
    strip = brightened(frame.cut(photo.pixels, photo.scale))
    mask, skeleton, logits = networks.read(strip)
    profile = Profile.from_logits(logits)
    first, last = (round(frame.x_of(end) / STEP_PX) for end in (0, 1))
    if trim:
        first, last = profile.channel(first, last)
        start, end = _points(frame, [(column * STEP_PX, HEIGHT_PX / 2) for column in (first, last)])
        row = Row(start, end, round(row.diameter_px, 1))
    profile = profile.between(first, max(last, first + 1))
    spans, breaks, doubts = divide(profile)

    joints = sigmoid(mask)
    possible = (*breaks, *doubts)
    columns = [STEP_PX * (first + joint.at * (last - first)) for joint in possible]
    paths = follow_joints((joints + sigmoid(skeleton)) / 2, columns)
    traced = [replace(joint, trace=_points(frame, path)) for joint, path in zip(possible, paths, strict=True)]
    row = replace(
        row,
        spans=spans,
        breaks=tuple(traced[: len(breaks)]),
        doubts=tuple(traced[len(breaks) :]),
        open_ends=(_at_edge(photo, row, row.start), _at_edge(photo, row, row.end)),
    )
    return RowReading(row, frame, strip, joints, profile.classes[SOLID] + profile.classes[RUBBLE])


def _measured(photo: Raster, reading: RowReading) -> Row:
    """The row, with its markings and each joint's shape."""
    maps = MarkingMaps.read(photo, reading.row, markings_network())
    row = with_markings(reading.row, maps, reading.frame, reading.joints)

    def measure(joint: Break) -> Break:
        if not joint.trace:  # it is under a tag, or too tight to see
            return joint
        shape = measure_joint(photo.pixels, photo.scale, row, joint.trace)
        return replace(joint, shape=with_walls(shape, joint, reading.strip, reading.frame))

    return replace(row, breaks=tuple(map(measure, row.breaks)), doubts=tuple(map(measure, row.doubts)))


def _points(frame: StripFrame, points: ArrayLike) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in frame.to_photo(points).round(1).tolist())


def _at_edge(photo: Raster, row: Row, end: Point) -> bool:
    along = int(np.abs(row.direction).argmax())
    return min(end[along], photo.size_px[along] - end[along]) < 0.1 * row.diameter_px
