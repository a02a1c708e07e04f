"""Samples for the row finder: real photos, real rows laid in rendered trays, and pictures without core."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.axes import CELL_PX
from lithoscope.drillcore.reading.rows import BEST_DIAMETER_PX
from lithoscope.drillcore.reading.strips import CORE_PX, StripFrame
from lithoscope.drillcore.records.tray import Row
from lithoscope.images import Pixels, resized
from lithoscope.synthetic.paint import chance, pick, spread
from lithoscope.synthetic.tray import render_scenery, render_tray
from lithoscope.training.trays.faces import cracked_face
from lithoscope.training.trays.photos import LabelledPhoto, balanced
from lithoscope.training.trays.replay import Sample
from lithoscope.training.trays.strip_samples import CORE_ROWS, StripSamples
from lithoscope.training.trays.targets import NO_ROCK, TALL_PX

SIDE_PX = 352
STORED_DIAMETER_PX = 56
UPRIGHT_SHARE = 0.15
NEGATIVE_SHARE = 0.12


class SceneSamples:
    """`scenery` is real pictures that show no core."""

    def __init__(self, photos: Sequence[LabelledPhoto], scenery: Sequence[Pixels]) -> None:
        self.strips, self.scenery = StripSamples(photos), scenery
        self.chances = balanced([each.site for each in photos])
        self.photos = []
        for each in photos:
            rows = each.label.as_tray().rows
            pixels = resized(
                each.photo.pixels, min(1, STORED_DIAMETER_PX / rows[0].diameter_px / each.photo.scale)
            )
            scale = max(pixels.shape) / max(each.label.size)
            matrix = np.diag([scale, scale, 1])
            if abs(rows[0].direction[1]) > abs(rows[0].direction[0]):
                pixels, matrix = np.asarray(cv2.transpose(pixels)), matrix[[1, 0, 2]]
            self.photos.append((pixels, [_moved(row, matrix) for row in rows]))

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        for _ in range(2):
            pixels, rows = self.photos[rng.choice(len(self.photos), p=self.chances)]
            if len(rows) > 1 and chance(rng, 0.35):
                pixels, rows = self._unfilled(rng, pixels, rows)
            yield _sample(rng, *_seen_again(rng, pixels, rows))
        for _ in range(2):
            row = self.strips.row(rng)

            def real_core(diameters: float) -> Pixels:
                source = self.strips.row(rng) if chance(rng, 0.4) else row  # noqa: B023 (used at once)
                core, width = (
                    source.pixels[CORE_ROWS, source.classes & NO_ROCK == 0],
                    round(diameters * CORE_PX),
                )
                if core.shape[1] < CORE_PX:
                    core = source.pixels[CORE_ROWS]
                core = np.roll(core, rng.integers(core.shape[1]), axis=1)
                return np.pad(core, ((0, 0), (0, max(0, width - core.shape[1])), (0, 0)), "reflect")[
                    :, :width
                ]

            cores = real_core if chance(rng, 0.7) else None
            background = self._backdrop(rng) if chance(rng, 0.2) else None
            scene = render_tray(rng, round(spread(rng, 330, 620)), cores=cores, background=background)
            yield _sample(rng, scene.pixels, scene.tray.rows)
        if chance(rng, 0.45):
            yield _sample(rng, self._backdrop(rng) if chance(rng, 0.5) else render_scenery(rng), ())

    def _unfilled(self, rng: Generator, pixels: Pixels, rows: list[Row]) -> tuple[Pixels, list[Row]]:
        """The last box of a hole: the core stops part of the way along a row."""
        pixels, kept = pixels.copy(), int(rng.integers(max(1, len(rows) - 3), len(rows) + 1))
        bare = self.strips.fillers.bare_channel(rng, 20 * CORE_PX)
        for index, row in enumerate(rows[kept - 1 :]):
            start = row.point_at(0 if index else rng.uniform(0.15, 0.95))
            frame = StripFrame.around(
                Row(start, row.end, row.diameter_px), row.diameter_px, round(1.12 * row.diameter_px)
            )
            half = round(0.56 * CORE_PX)
            channel = np.roll(
                bare[TALL_PX // 2 - half : TALL_PX // 2 + half], rng.integers(bare.shape[1]), axis=1
            )
            laid = cv2.resize(channel, (frame.width_px, frame.height_px), interpolation=cv2.INTER_AREA)
            cv2.warpAffine(laid, frame.matrix, pixels.shape[1::-1], pixels, borderMode=cv2.BORDER_TRANSPARENT)
        return pixels, rows[:kept]

    def _backdrop(self, rng: Generator) -> Pixels:
        side_px = round(spread(rng, 160, 520))
        if self.scenery and chance(rng, 0.3):
            picture = pick(rng, self.scenery)
            return resized(picture, side_px / max(picture.shape))
        size = round(side_px * rng.uniform(0.6, 1)), side_px
        return cracked_face(rng, size, self.strips.texture(rng))[0]


def _seen_again(rng: Generator, pixels: Pixels, rows: Sequence[Row]) -> tuple[Pixels, list[Row]]:
    """A real photo from another distance and angle, now and then cut down to a few of its rows."""
    if chance(rng, 0.25):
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
    diameter_px = spread(rng, 18, 56) if chance(rng, 0.75) else spread(rng, 10, 130)
    scale = diameter_px / rows[0].diameter_px
    source = resized(pixels, min(1, 1.3 * scale))
    size = np.array(pixels.shape[1::-1])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    angle = rng.normal(0, pick(rng, (0, 0, 0.02, 0.06, 0.2)))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    slant = rng.normal(0, pick(rng, (0, 0, 0.02, 0.06)), (4, 2)) * size.min()
    seen = (corners + slant) * np.exp(rng.normal(0, 0.13, 2)) @ turn * scale
    seen -= seen.min(axis=0)
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32))
    from_source = np.diag([*(size / source.shape[1::-1]), 1]) @ np.array(
        [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]
    )
    to_centres = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    ground = rng.uniform(0, 230) * np.exp(rng.normal(0, 0.1, 3))
    warped = cv2.warpPerspective(
        source,
        to_centres @ matrix @ from_source,
        (seen.max(axis=0) + 1).astype(int).tolist(),
        borderValue=ground.tolist(),
    )
    return np.asarray(warped), [_moved(row, matrix) for row in rows]


def _moved(row: Row, matrix: np.ndarray) -> Row:
    rim = row.point_at(0.5) + row.sideways * row.diameter_px / 2
    start, end, rim = cv2.perspectiveTransform(
        np.array([[row.start, row.end, rim]], float), matrix.astype(float)
    )[0]
    axis = Row(tuple(start), tuple(end), 0)
    return Row(axis.start, axis.end, 2 * axis.distance_px(tuple(rim)))


def _sample(rng: Generator, pixels: Pixels, rows: Sequence[Row]) -> Sample:
    """A square of the picture, often at its edge, with the maps that the finder should draw."""
    if rows and chance(rng, UPRIGHT_SHARE):  # the finder marks lying rows only
        pixels, rows = pixels.swapaxes(0, 1), ()
    spare = np.maximum(np.subtract(pixels.shape[:2], SIDE_PX), 0)
    top, left = (rng.uniform(-0.4, 1.4, 2).clip(0, 1) * spare).astype(int)
    part = pixels[top : top + SIDE_PX, left : left + SIDE_PX]
    images = np.zeros((3, SIDE_PX, SIDE_PX), np.uint8)
    images[:, : part.shape[0], : part.shape[1]] = part.transpose(2, 0, 1)
    centres = np.arange(CELL_PX / 2, SIDE_PX, CELL_PX, dtype=np.float32)
    axis, log_diameter = np.zeros((2, len(centres), len(centres)), np.float32)
    for row in rows:
        x, y = centres + (left - row.start[0]), centres[:, None] + (top - row.start[1])
        dx, dy = row.direction
        along, off = x * dx + y * dy, np.abs(x * dy - y * dx) / row.diameter_px
        within = np.minimum(along, row.length_px - along) / CELL_PX + 0.5
        mark = ((0.34 - off) / 0.2).clip(0, 1) * within.clip(0, 1)
        log_diameter[mark > axis] = np.log(row.diameter_px / BEST_DIAMETER_PX)
        np.maximum(axis, mark, out=axis, casting="unsafe")
    axis *= (centres[:, None] < part.shape[0]) & (centres < part.shape[1])
    if chance(rng, NEGATIVE_SHARE):  # so that rows are known by their form, and not by this site's tones
        images[:, : part.shape[0], : part.shape[1]] ^= 255
    return {"images": images, "axis": axis, "log_diameter": log_diameter}
