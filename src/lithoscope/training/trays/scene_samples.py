"""Samples for the tray's network: real photos, real rock in rendered trays, and pictures without core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.rows import BEST_DIAMETER_PX, CELL_PX
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame, from_centres, projected
from lithoscope.drillcore.records.tray import ROCK, Row, Span
from lithoscope.images import Pixels, resized
from lithoscope.inference.session import Floats
from lithoscope.synthetic.boxes import Boxes
from lithoscope.synthetic.paint import chance, noise, photograph, pick, spread, to_pixels, to_planes, unit
from lithoscope.synthetic.tray import render_scenery, render_tray
from lithoscope.training.trays.faces import cracked_face
from lithoscope.training.trays.lookalikes import Fillers, Floor, surroundings
from lithoscope.training.trays.photos import LabelledPhoto, balanced
from lithoscope.training.trays.replay import Sample
from lithoscope.training.trays.strip_samples import CORE_ROWS, StripSamples, rock_tint
from lithoscope.training.trays.targets import NO_ROCK, Target, from_label

HEIGHT_PX, WIDTH_PX = 256, 384
STORED_DIAMETER_PX = 56
UPRIGHT_SHARE = 0.1
NEGATIVE_SHARE = 0.06
CHANNEL_WIDTH = 1.12  # in diameters


@dataclass(frozen=True)
class _Scene:
    """A picture and its channels. A stretch of one that has no span, and is no break, is not known."""

    pixels: Pixels
    rows: Sequence[Row] = ()


class SceneSamples:
    """`scenery` is real pictures that show no core."""

    def __init__(self, photos: Sequence[LabelledPhoto], scenery: Sequence[Pixels]) -> None:
        self.strips, self.scenery = StripSamples(photos), scenery
        self.chances = balanced([each.site for each in photos])
        self.scenes = list(map(_lying, photos))
        self.own_floors = [
            Fillers([from_label(each.photo, row) for row in each.label.rows], list(surroundings(each)))
            for each in photos
        ]

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        scenes = [self._real(rng), self._rendered(rng), self._real(rng), self._rendered(rng)]
        if chance(rng, 0.35):
            scenes.append(_Scene(self._backdrop(rng)) if chance(rng, 0.6) else _Scene(render_scenery(rng)))
        for scene in scenes:
            yield _sample(rng, scene)

    def _real(self, rng: Generator) -> _Scene:
        number = rng.choice(len(self.scenes), p=self.chances)
        scene, own = self.scenes[number], self.own_floors[number]
        if chance(rng, 0.35):
            scene = _in_other_rock(rng, scene)
        if chance(rng, 0.5):
            has_own = (own.channels or own.surfaces) and chance(rng, 0.6)
            scene = _emptied(rng, scene, (own if has_own else self.strips.fillers).floor(rng))
        return _seen_again(rng, scene)

    def _rendered(self, rng: Generator) -> _Scene:
        boxes = Boxes.random(rng)
        if boxes.has_ends and chance(rng, 0.4):  # from low down, the core hides behind the nearer divider
            boxes = replace(boxes, width=rng.uniform(1.05, 1.6), lean=pick(rng, (1, 1, rng.uniform(-1, 1))))
        if boxes.material and chance(rng, 0.2):
            boxes = replace(boxes, empty=int(rng.integers(boxes.channels * boxes.down * boxes.across + 1)))
        cores = partial(self._real_core, rng, self.strips.row(rng), rock_tint(rng) ** chance(rng, 0.4))
        rendered = render_tray(
            rng,
            round(spread(rng, 330, 620)),
            cores=cores if chance(rng, 0.85) else None,
            floors=partial(self.strips.fillers.floor(rng, boxes.material).channel, rng)
            if chance(rng, 0.8)
            else None,
            background=self._backdrop(rng) if chance(rng, 0.2) else None,
            boxes=boxes,
        )
        return _Scene(rendered.pixels, [_with_bare_gaps(row) for row in rendered.channels])

    def _real_core(self, rng: Generator, usual: Target, tint: np.ndarray, diameters: float) -> Pixels:
        """Real rock with ragged ends, and now and then a gap."""
        source, width = self.strips.row(rng) if chance(rng, 0.3) else usual, round(diameters * CORE_PX)
        core = source.pixels[CORE_ROWS, source.classes & NO_ROCK == 0]
        if core.shape[1] < CORE_PX:
            core = source.pixels[CORE_ROWS] if (texture := self.strips.texture(rng)) is None else texture
        core = np.roll(core, rng.integers(core.shape[1]), axis=1)
        core = np.pad(core, ((0, 0), (0, max(0, width - core.shape[1])), (0, 0)), "reflect")[:, :width]
        x = np.arange(width) + CORE_PX * spread(rng, 0.02, 0.15) * noise(rng, core.shape[:2], CORE_PX / 2)
        inside = np.minimum(x, width - x)
        for _ in range(rng.poisson(0.3)):
            inside = np.minimum(inside, abs(x - rng.uniform(0, width)) - CORE_PX * spread(rng, 0.2, 2))
        return np.dstack([cv2.transform(core, np.diag(tint)), (255 * unit(inside)).astype(np.uint8)])

    def _backdrop(self, rng: Generator) -> Pixels:
        side_px = round(spread(rng, 160, 520))
        if self.scenery and chance(rng, 0.3):
            picture = pick(rng, self.scenery)
            return resized(picture, side_px / max(picture.shape))
        size = round(side_px * rng.uniform(0.6, 1)), side_px
        return cracked_face(rng, size, self.strips.texture(rng))[0]


def _lying(labelled: LabelledPhoto) -> _Scene:
    """A small copy of a photo, with its rows from side to side."""
    photo, rows = labelled.photo, labelled.label.as_tray().rows
    pixels = resized(photo.pixels, min(1, STORED_DIAMETER_PX / rows[0].diameter_px / photo.scale))
    scale = max(pixels.shape) / max(labelled.label.size)
    matrix = np.diag([scale, scale, 1])
    if abs(rows[0].direction[1]) > abs(rows[0].direction[0]):
        pixels, matrix = np.asarray(cv2.transpose(pixels)), matrix[[1, 0, 2]]
    return _Scene(pixels, [_moved(row, matrix) for row in rows])


def _with_bare_gaps(row: Row) -> Row:
    return replace(row, spans=(Span(0, 1, "empty"), *row.spans))


def _in_other_rock(rng: Generator, scene: _Scene) -> _Scene:
    cover = np.zeros(scene.pixels.shape[:2], np.uint8)
    for row in scene.rows:
        side = row.sideways * row.diameter_px / 2
        for span in (span for span in row.spans if span.kind in ROCK):
            top, base = np.array(row.point_at(span.start)), np.array(row.point_at(span.end))
            cv2.fillConvexPoly(
                cover, np.array([top - side, base - side, base + side, top + side], np.int32), (1,)
            )
    tinted = cv2.transform(scene.pixels, np.diag(rock_tint(rng)))
    return replace(scene, pixels=np.asarray(cv2.copyTo(tinted, cover, scene.pixels.copy())))


def _emptied(rng: Generator, scene: _Scene, floor: Floor) -> _Scene:
    """The last box of a hole: the core stops at the end of some piece, and the rest is bare."""
    pixels, rows = scene.pixels.copy(), list(scene.rows)
    first = int(rng.integers(max(0, len(rows) - 5), len(rows)))
    for index, row in enumerate(rows[first:], first):
        ends = [span.end for span in row.spans if span.end < 0.9]
        start = (
            0 if index > first else pick(rng, ends) if ends and chance(rng, 0.7) else rng.uniform(0.05, 0.9)
        )
        bare = row.between(start, 1)
        frame = StripFrame.around(bare, bare.diameter_px, round(CHANNEL_WIDTH * bare.diameter_px))
        size = frame.height_px, frame.width_px
        planes = floor.channel(rng, size, row.diameter_px)
        x = np.arange(size[1]) / row.diameter_px + spread(rng, 0.02, 0.1) * noise(rng, size, size[0] / 2)
        planes *= 1 - rng.uniform(0.2, 0.8) * np.exp(
            -np.minimum(x, x[:, ::-1]).clip(0) / spread(rng, 0.04, 0.25)
        )
        matrix, keep = from_centres(frame.matrix), cv2.BORDER_TRANSPARENT
        cv2.warpPerspective(to_pixels(planes), matrix, pixels.shape[1::-1], pixels, borderMode=keep)
        rows[index] = replace(row, spans=(*row.spans, Span(start, 1, "empty")))
    return _Scene(pixels, rows)


def _seen_again(rng: Generator, scene: _Scene) -> _Scene:
    """A real photo from another distance and angle, now and then cut down to a few of its rows."""
    pixels, rows = scene.pixels, scene.rows
    if chance(rng, 0.2):
        first = int(rng.integers(len(rows)))
        rows_kept = rows[first : first + pick(rng, (1, 1, 2, 3))]
        sideways = rows[0].sideways * rows[0].diameter_px * rng.uniform(0.45, 0.65)
        corners = np.array(
            [[end + sideways, end - sideways] for row in rows_kept for end in (row.start, row.end)]
        )
        spare = np.abs(rows[0].direction) * rows[0].diameter_px * rng.uniform(0, 1)
        left, top = np.maximum(corners.min((0, 1)) - spare, 0).astype(int)
        right, bottom = (corners.max((0, 1)) + spare).astype(int)
        pixels = pixels[top:bottom, left:right]
        rows = [_moved(row, np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])) for row in rows]
    diameter_px = spread(rng, 16, 50) if chance(rng, 0.85) else spread(rng, 10, 130)
    scale = diameter_px / rows[0].diameter_px
    source = resized(pixels, min(1, 1.3 * scale))
    size = np.array(pixels.shape[1::-1])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    angle = rng.normal(0, pick(rng, (0, 0.02, 0.06, 0.2)))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    slant = rng.normal(0, pick(rng, (0, 0.02, 0.05, 0.08)), (4, 2)).clip(-0.15, 0.15) * size.min()
    seen = (corners + slant) * np.exp(rng.normal(0, 0.13, 2)) @ turn * scale
    seen -= seen.min(axis=0)
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32)).astype(float)
    ground = rng.uniform(0, 230) * np.exp(rng.normal(0, 0.1, 3))
    warped = cv2.warpPerspective(
        source,
        from_centres(matrix @ np.diag([*(size / source.shape[1::-1]), 1])),
        (seen.max(axis=0) + 1).astype(int).tolist(),
        borderValue=ground.tolist(),
    )
    if chance(rng, 0.6) and warped.size < 15 * HEIGHT_PX * WIDTH_PX:
        warped = photograph(rng, to_planes(warped), diameter_px, blur_px=0.8)
    return _Scene(np.asarray(warped), [_moved(row, matrix) for row in rows])


def _moved(row: Row, matrix: np.ndarray) -> Row:
    """A row under a homography. Its positions are those on the ground, so its spans stay."""
    rim = row.point_at(0.5) + row.sideways * row.diameter_px / 2
    start, end, rim = projected(np.array([row.start, row.end, rim]), matrix).tolist()
    near, far = (matrix[2] @ (*point, 1) for point in (row.start, row.end))
    moved = replace(row, start=tuple(start), end=tuple(end), taper=float(row.taper * near / far))
    return replace(moved, diameter_px=2 * moved.distance_px(tuple(rim)))


def _sample(rng: Generator, scene: _Scene) -> Sample:
    """A part of the picture, often at its edge, with the maps that the network should draw."""
    upright = bool(scene.rows) and chance(rng, UPRIGHT_SHARE)
    scene = _Scene(scene.pixels.swapaxes(0, 1)) if upright else scene  # it marks lying rows only
    spare = np.maximum(np.subtract(scene.pixels.shape[:2], (HEIGHT_PX, WIDTH_PX)), 0)
    top, left = (rng.uniform(-0.4, 1.4, 2).clip(0, 1) * spare).astype(int)
    part = scene.pixels[top : top + HEIGHT_PX, left : left + WIDTH_PX]
    x, y = CELL_PX * (np.indices(np.array(part.shape[:2]) // CELL_PX, np.float32)[::-1] + 0.5)
    maps = _maps(scene.rows, x + left, y + top)
    sample = {name: _filled(values - upright * (name == "rock"), CELL_PX) for name, values in maps.items()}
    # Negatives teach that rows are known by their form, and not by a site's tones.
    part = 255 - part if chance(rng, NEGATIVE_SHARE) else part
    return sample | {"images": _filled(part.transpose(2, 0, 1), 1)}


def _maps(rows: Sequence[Row], x: Floats, y: Floats) -> dict[str, Floats]:
    """At those points: the nearness of an axis, the core's thickness, and rock, or -1 if it is unknown."""
    axis, log_diameter, rock = np.zeros((3, *x.shape), np.float32)
    for row in rows:
        position: Floats = row.position_of((x, y))  # type: ignore[assignment, arg-type]
        diameter_px: Floats = row.diameter_at(position.clip(0, 1))  # type: ignore[assignment, arg-type]
        off = abs((x - row.start[0]) * row.sideways[0] + (y - row.start[1]) * row.sideways[1]) / diameter_px
        within = np.minimum(position, 1 - position) * row.length_px / CELL_PX + 0.5
        mark = unit((0.34 - off) / 0.2) * unit(within)
        log_diameter[mark > axis] = np.log(diameter_px / BEST_DIAMETER_PX)[mark > axis]
        np.maximum(axis, mark, out=axis, casting="unsafe")
        rock[(off < 0.6) & (within > 0) & (rock == 0)] = -1
        for span in row.spans:  # a later span covers an earlier one
            rock[(off < 0.38) & (span.start <= position) & (position < span.end)] = span.kind in ROCK
    return {"axis": axis, "log_diameter": log_diameter, "rock": rock}


def _filled(values: np.ndarray, step_px: int) -> np.ndarray:
    """With zeros below and to the right, up to the samples' size."""
    whole = np.zeros((*values.shape[:-2], HEIGHT_PX // step_px, WIDTH_PX // step_px), values.dtype)
    whole[..., : values.shape[-2], : values.shape[-1]] = values
    return whole
