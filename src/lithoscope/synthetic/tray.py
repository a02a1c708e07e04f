"""Whole photos: boxes of core among everything else that gets into the picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.records.tray import ROCK, Point, Row, Span, Tray
from lithoscope.images import Pixels
from lithoscope.synthetic.boxes import Boxes, Floors, Framing, View
from lithoscope.synthetic.core import render_core
from lithoscope.synthetic.paint import (
    Layer,
    Planes,
    chance,
    photograph,
    pick,
    spread,
    to_pixels,
    to_planes,
    window,
)
from lithoscope.synthetic.props import Scene, any_scene, ground, tidy_scene
from lithoscope.synthetic.rock import Rock
from lithoscope.synthetic.row import truth_of
from lithoscope.synthetic.style import CoreStyle

# Given a length in diameters, a picture of core about that long and one diameter high: RGB, or RGBA.
Cores = Callable[[float], Pixels]
FINEST_CORE_PX = 20  # thinner core is drawn at this size and then reduced


@dataclass(frozen=True)
class RenderedTray:
    """`channels` are the tray's rows, and those that hold no rock too."""

    pixels: Pixels
    tray: Tray
    channels: tuple[Row, ...]


def render_tray(
    rng: Generator,
    side_px: int = 448,
    *,
    cores: Cores | None = None,
    floors: Floors | None = None,
    background: Pixels | None = None,
    boxes: Boxes | None = None,
    framing: Framing | None = None,
    styles: Sequence[CoreStyle] | None = None,
    title: list[str] | None = None,
) -> RenderedTray:
    """A photo whose longer side is `side_px`. Whatever is not given is drawn from `rng`.

    `styles` are used in turn for the rows. The truth of rows from `cores` says only where there is rock.
    With a `title` the photo is a careful one: that header board, a ruler, good light and no litter.

    >>> rendered = render_tray(np.random.default_rng(0))
    >>> max(rendered.tray.size_px)
    448
    """
    boxes = boxes or Boxes.random(rng)
    view = View(framing or Framing.random(rng, *boxes.size, boxes.rim), boxes.size, side_px)
    scene = tidy_scene(view, title, background) if title else any_scene(rng, view, background)
    starts = []
    for x, y in boxes.corners(rng):
        if boxes.material:
            material = replace(boxes.material, dirt=boxes.material.dirt * rng.uniform(0.6, 1.2))
            scene.put(boxes.bare(rng, material, scene.core_px, floors), x, y, rng.uniform(0, 0.7))
        starts += [(x + dx, y + dy + boxes.lean * (boxes.width - 1) / 2) for dx, dy in boxes.starts()]
    styles = styles or _styles(rng, len(starts))
    rows, shadow = list[Row | None](), rng.uniform(0.6, 0.95)
    for number, start in enumerate(starts[: len(starts) - boxes.empty]):
        if cores:
            layer, flat = _given_core(rng, cores, boxes, scene.core_px)
        else:
            layer, flat = _rendered_core(rng, styles[number % len(styles)], boxes, scene.core_px)
        if not boxes.material:  # loose rows are never quite in line
            start = start[0] + rng.normal(0, 0.2), start[1] + rng.normal(0, 0.03)
        start = _lay(scene, layer, start, shadow)
        rows.append(view.row(flat, start))
    bare = Row((0, 0), (boxes.length, 0), 1, (Span(0, 1, "empty"),))
    rows += [view.row(bare, start) for start in starts[len(rows) :] if boxes.material]
    if not title and chance(rng, 0.1):  # a tape along a divider
        scene.put(
            scene.ruler(boxes.length, 0.25), boxes.end_wall, pick(rng, starts)[1] + boxes.width / 2 - 0.1
        )
    planes = _project(scene, view)
    pixels = to_pixels(planes) if title else photograph(rng, planes, view.core_px, blur_px=0.9)
    channels = tuple(filter(None, rows[::-1] if view.framing.upright else rows))
    return RenderedTray(pixels, Tray(view.size_px, tuple(filter(_holds_rock, channels))), channels)


def _holds_rock(row: Row) -> bool:
    return any(span.kind in ROCK for span in row.spans)


def render_scenery(rng: Generator, side_px: int = 448, background: Pixels | None = None) -> Pixels:
    """A photo with no core or box in it: boards, pipes, corrugated iron, bare ground."""
    size, core_px = (round(side_px * rng.uniform(0.4, 1)), side_px), side_px / rng.uniform(8, 30)
    scene = Scene(rng, ground(rng, size, core_px, background), core_px)
    if chance(rng, 0.4):
        thing, y, thickness = pick(rng, (scene.plank, scene.pipe)), rng.uniform(0, 3), spread(rng, 0.5, 2)
        for number in range(rng.integers(2, 9)):
            scene.put(
                thing(side_px / core_px * 0.8, thickness), rng.normal(1, 0.3), y + 1.15 * number * thickness
            )
    scene.litter(int(rng.integers(10)))
    return photograph(rng, scene.planes, core_px, blur_px=1.2)


def _styles(rng: Generator, count: int) -> list[CoreStyle]:
    styles = [CoreStyle.random(rng)]
    while len(styles) < count:
        last, other = styles[-1], CoreStyle.random(rng)
        last = replace(last, rock=Rock.random(rng)) if chance(rng, 0.12) else last
        styles.append(
            replace(last, rubble=other.rubble, piece_length=other.piece_length) if chance(rng, 0.3) else last
        )
    return styles


def _rendered_core(rng: Generator, style: CoreStyle, boxes: Boxes, core_px: float) -> tuple[Layer, Row]:
    drawn_px = max(core_px, FINEST_CORE_PX)
    size = round(min(1.2, boxes.width + 0.05) * drawn_px), round(boxes.length * drawn_px)
    core = render_core(rng, style if boxes.has_ends else replace(style, unfilled=0), size, drawn_px, 0)
    layer = core.layer
    if drawn_px > core_px:
        smaller = max(2, round(boxes.length * core_px)), max(2, round(size[0] * core_px / drawn_px))
        parts = np.array(
            [cv2.resize(p, smaller, interpolation=cv2.INTER_AREA) for p in (*layer.planes, layer.cover)]
        )
        layer = Layer(parts[:3], parts[3])
    return layer, truth_of(core, drawn_px, 0).row


def _given_core(rng: Generator, cores: Cores, boxes: Boxes, core_px: float) -> tuple[Layer, Row]:
    length, thickness = max(2, round(boxes.length * core_px)), max(2, round(core_px))
    filled = rng.uniform(0.15, 0.9) if boxes.has_ends and chance(rng, 0.15) else 1 - spread(rng, 0.002, 0.06)
    width = max(2, round(length * filled))
    parts = to_planes(
        np.asarray(cv2.resize(cores(width / core_px), (width, thickness), interpolation=cv2.INTER_AREA))
    )
    layer, left = Layer.clear((thickness + 2, length)), int(min(length - width, 0.3 * core_px) * rng.random())
    there, _ = window(layer.cover, 1, left, (thickness, width))
    layer.cover[there] = parts[3] / 255 if len(parts) == 4 else 1
    layer.planes[there] = parts[:3] * layer.cover[there]
    edges = np.flatnonzero(np.diff(layer.cover[thickness // 2] > 0.5, prepend=False, append=False)) / length
    spans = tuple(Span(start, end, "solid") for start, end in edges.reshape(-1, 2).tolist())
    return layer, Row((0, 0), (length, 0), core_px, spans)


def _lay(scene: Scene, layer: Layer, start: Point, shadow: float) -> Point:
    """Lay core in the channel at `start`. Returns where it really begins, which is on a whole pixel."""
    left, axis = scene.pixel(*start)
    left, top = round(left), round(axis - len(layer.cover) / 2)
    there, here = window(scene.planes, top, left, layer.cover.shape)
    if layer.cover[here].size:
        Layer(layer.planes[here], layer.cover[here]).lay_in(scene.planes[there], scene.core_px, shadow)
    return (left - scene.origin[0]) / scene.core_px, (
        top + len(layer.cover) / 2 - scene.origin[1]
    ) / scene.core_px


def _project(scene: Scene, view: View) -> Planes:
    """The scene as the camera sees it. OpenCV counts from a pixel's centre, the truth from its corner."""
    to_ground = np.array(
        [[1, 0, 0.5 - scene.origin[0]], [0, 1, 0.5 - scene.origin[1]], [0, 0, scene.core_px]]
    )
    matrix = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ view.matrix @ to_ground
    return np.array(
        [cv2.warpPerspective(p, matrix, view.size_px, borderMode=cv2.BORDER_REPLICATE) for p in scene.planes]
    )
