"""Reading one photo: its rows, then the pieces and joints of each."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from lithoscope.drillcore.reading.joint_geometry import measure_joint
from lithoscope.drillcore.reading.likeness import thumbnail_of
from lithoscope.drillcore.reading.marking_maps import MarkingMaps, markings_network
from lithoscope.drillcore.reading.markings import divided_among_markings, each_marker_once
from lithoscope.drillcore.reading.networks import WINDOW_PX, CoreNetworks, networks_of
from lithoscope.drillcore.reading.profile import STEP_PX, Profile
from lithoscope.drillcore.reading.roughness import ROUGHNESS_MIN_DIAMETER_PX
from lithoscope.drillcore.reading.rows import FoundRow, find_rows
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX, StripFrame, brightened
from lithoscope.drillcore.reading.traces import follow_joints, with_walls
from lithoscope.drillcore.reading.writing import read_writing, with_marker_texts
from lithoscope.drillcore.records.reading import Reading
from lithoscope.drillcore.records.tray import ROCK, Break, Point, Row, Tray
from lithoscope.errors import InputError
from lithoscope.images import Pixels, Raster, image_size, resized
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats, Session, sigmoid

DEFAULT_MODEL = "accurate"
# Stored readings are made again when this changes.
READER_VERSION = 7

FIRST_DECODE_PIXELS = 1.5e6
PREVIEW_PX = 1400
THINNEST_PREVIEW_PX = 160
MARGIN_PX = 48
THINNEST_CORE_PX = 10
LONGEST_ROW_DIAMETERS = 400


@dataclass(frozen=True)
class RowReading:
    """A row that was read, with the chances of a joint at each pixel of its strip."""

    row: Row
    frame: StripFrame
    strip: Pixels
    joints: Floats


def prepare(model: Model) -> None:
    """Open a model's networks, fetching its backbone if this is its first use."""
    networks_of(model)


def read_photo(path: Path, model: Model) -> tuple[Reading, Pixels]:
    """With a small copy of the photo. One that shows no core gives a tray with no rows."""
    networks, size_px = networks_of(model), image_size(path)
    photo = Raster.decode(path, math.sqrt(FIRST_DECODE_PIXELS / math.prod(size_px)))
    rows = find_rows(photo.pixels, photo.scale, networks)
    if (needed := max((_scale_needed(each.row) for each in rows), default=0)) > photo.scale:
        photo = Raster.decode(path, needed)
    readings = read_rows(photo, rows, networks, markings_network())
    measured = each_marker_once([_measured(photo, reading) for reading in readings])
    tray = Tray(size_px, tuple(with_marker_texts(photo, row) for row in measured))
    sides = photo.pixels.shape[:2]
    preview = resized(photo.pixels, min(1, max(PREVIEW_PX / max(sides), THINNEST_PREVIEW_PX / min(sides))))
    writing = read_writing(photo, tray, partial(Raster.decode, path))
    return Reading(tray, thumbnail_of(preview), writing), preview


def read_row(path: Path, row: Row, model: Model) -> Row:
    """The pieces, breaks and markings of a row whose ends the user has set."""
    photo = Raster.decode(path, _scale_needed(row))
    reading = _read_row(photo, row, networks_of(model), markings_network())
    return with_marker_texts(photo, _measured(photo, reading))


def read_rows(
    photo: Raster, found: list[FoundRow], networks: CoreNetworks, markings: Session
) -> list[RowReading]:
    """Those of the rows found that do hold rock, their ends moved to the channel's."""
    likely = (each for each in found if each.row.diameter_px >= THINNEST_CORE_PX and may_hold_rock(each))
    readings = ((_read_row(photo, each.row, networks, markings, each.rock), each) for each in likely)
    kept = [(reading, each) for reading, each in readings if holds_rock(reading.row, each)]
    shows_core = any(surely_core(read.row, read.strip, each.support, photo.size_px) for read, each in kept)
    return [reading for reading, _ in kept if shows_core]


def _scale_needed(row: Row) -> float:
    return 1 if row.diameter_px >= ROUGHNESS_MIN_DIAMETER_PX else min(1, 0.9 * CORE_PX / row.diameter_px)


def _read_row(
    photo: Raster, row: Row, networks: CoreNetworks, markings: Session, rock: Floats | None = None
) -> RowReading:
    """A row that was found has the log-odds of `rock` along it, and its ends move to the channel's."""
    if row.length_px > LONGEST_ROW_DIAMETERS * row.diameter_px:
        raise InputError(f"A row is longer than the limit of {LONGEST_ROW_DIAMETERS} core diameters.")
    frame = StripFrame.around(row, CORE_PX, HEIGHT_PX, MARGIN_PX, WINDOW_PX[1])
    strip = brightened(frame.cut(photo.pixels, photo.scale))
    mask, skeleton, logits = networks.read(strip)
    profile, joints = Profile.from_logits(logits), sigmoid(mask)
    first = round(frame.x_of(0) / STEP_PX)
    last = max(first + 1, round(frame.x_of(1) / STEP_PX))
    places = (np.arange(len(profile.ends) + 1) - first) / (last - first)
    if rock is None:
        profile = profile.between(first, last)
    else:
        first, last = profile.channel(first, last)
        row = _rounded(row.between(places[first], places[last]))
        along = np.interp(places[first:last], np.linspace(0, 1, len(rock)), rock)
        profile = profile.between(first, last).witnessed(along.astype(np.float32))

    ends = profile.possible_ends()
    columns = [STEP_PX * (first + end.at * (last - first)) for end in ends]
    paths = follow_joints((joints + sigmoid(skeleton)) / 2, columns)
    ends = [replace(end, trace=_points(frame, path)) for end, path in zip(ends, paths, strict=True)]
    row = divided_among_markings(profile, ends, MarkingMaps.read(photo, row, markings), frame, joints)
    open_ends = _at_edge(photo, row, row.start), _at_edge(photo, row, row.end)
    return RowReading(replace(row, open_ends=open_ends), frame, strip, joints)


def _rounded(row: Row) -> Row:
    (x0, y0), (x1, y1) = np.round([row.start, row.end], 1).tolist()
    return Row((x0, y0), (x1, y1), round(float(row.diameter_px), 1), taper=round(float(row.taper), 4))


def _measured(photo: Raster, reading: RowReading) -> Row:
    """The row, with each joint's shape."""
    row = reading.row

    def measure(joint: Break) -> Break:
        if not joint.trace:  # it is under a tag, or too tight to see
            return joint
        shape = measure_joint(
            photo.pixels, photo.scale, replace(row, diameter_px=row.diameter_at(joint.at)), joint.trace
        )
        return replace(joint, shape=with_walls(shape, joint, reading.strip, reading.frame))

    return replace(row, breaks=tuple(map(measure, row.breaks)), doubts=tuple(map(measure, row.doubts)))


def _points(frame: StripFrame, points: ArrayLike) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in frame.to_photo(points).round(1).tolist())


def _at_edge(photo: Raster, row: Row, end: Point) -> bool:
    along = int(np.abs(row.direction).argmax())
    return min(end[along], photo.size_px[along] - end[along]) < 0.1 * row.diameter_px


# Whether what was found is core.

# Chances of rock in the whole photo: that a channel must reach to be read, and that its rock must average.
# They are low because `fast`, which has no pretrained features, doubts pale rock.
WORTH_READING, LEAST_SUPPORT = 0.15, 0.2
LEAST_ROCK = 0.5  # in diameters
LONG_ROW, SHORT_ROW, SHORTEST_SCAN = 7, 3.5, 2  # in diameters
SURE_SUPPORT, STRAIGHT_SIDES = 0.82, 0.25
SIDE_PX = 16  # how far into a strip the core's side may lie


def may_hold_rock(found: FoundRow) -> bool:
    return bool(sigmoid(found.rock).max() > WORTH_READING)


def holds_rock(row: Row, found: FoundRow) -> bool:
    """The whole photo and the strip must agree: an empty channel or a ruler seldom fools both."""
    places = np.linspace(0, 1, len(found.rock))
    rock = [span for span in row.spans if span.kind in ROCK]
    on_rock = np.any([(span.start <= places) & (places <= span.end) for span in rock], axis=0)
    diameters = sum(span.end - span.start for span in rock) * row.length_px / row.diameter_px
    return bool(diameters > LEAST_ROCK and sigmoid(found.rock[on_rock]).mean() > LEAST_SUPPORT)


def surely_core(row: Row, strip: Pixels, support: Floats, size_px: tuple[int, int]) -> bool:
    """A slab between two joints of an outcrop is rock too, so a row must show two of three signs of core.

    They are its length, the finder's belief, and two straight sides. A scan, which is all core, has no sides.
    """
    diameters = row.length_px / row.diameter_px
    if row.diameter_px > 0.7 * min(size_px) and row.length_px > 0.8 * max(size_px):
        return diameters > SHORTEST_SCAN
    signs = diameters > LONG_ROW, support.mean() > SURE_SUPPORT, _side_contrast(strip) > STRAIGHT_SIDES
    return diameters > SHORT_ROW and sum(map(bool, signs)) >= 2


def _side_contrast(strip: Pixels) -> float:
    """The step in log brightness that lasts all along a side of the row: the lesser of the two sides'."""
    grey = strip[:, ::4].mean(axis=2, dtype=np.float32)
    lit = cv2.erode((grey > 0).view(np.uint8), np.ones((9, 1)))  # beyond the photo's edge a strip is black
    logs = np.log(grey + 12)
    steps = abs(np.median((logs[4:] - logs[:-4]) * lit[2:-2], axis=1))
    return float(min(steps[:SIDE_PX].max(), steps[-SIDE_PX:].max()))
