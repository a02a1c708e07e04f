"""One level row of core in its channel, with everything that is true of it."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.records.tray import Break, JointShape, Kind, Row, Span
from lithoscope.images import Pixels
from lithoscope.synthetic.core import Core, render_core
from lithoscope.synthetic.layout import Piece, Zone
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.paint import Field, Planes, Size, chance, photograph, pick, spread, to_pixels
from lithoscope.synthetic.props import ground
from lithoscope.synthetic.style import CoreStyle

# In diameters: a bare stretch longer than this is empty channel, and a break's shadow is this wide at most.
WIDEST_GAP, SHADOW = 0.25, 0.07


@dataclass(frozen=True)
class Truth:
    """Masks are 0 and 255. `jrc` has one value for each of the row's breaks."""

    row: Row
    jrc: tuple[float, ...]
    mask: Pixels
    skeleton: Pixels
    ignore: Pixels


@dataclass(frozen=True)
class RenderedRow(Truth):
    """`rock` is how much of each pixel is rock, from 0 to 255."""

    pixels: Pixels
    rock: Pixels


def render_row(
    rng: Generator,
    width_px: int = 1344,
    *,
    core_px: float = 80,
    height_px: int | None = None,
    margin_px: float | None = None,
    style: CoreStyle | None = None,
    texture: Pixels | None = None,
    camera: bool = True,
) -> RenderedRow:
    """The channel ends `margin_px` from each side. `texture` is a photo of solid core, one diameter high.

    Whatever is not given is drawn from `rng`. Without `camera` the light is even and the picture sharp.

    >>> rendered = render_row(np.random.default_rng(0), 640)
    >>> rendered.pixels.shape, rendered.row.diameter_px
    ((96, 640, 3), 80)
    """
    size = height_px or round(1.2 * core_px), width_px
    margin_px = core_px * rng.uniform(0, 0.4) if margin_px is None else margin_px
    core = render_core(rng, style or CoreStyle.random(rng), size, core_px, margin_px, texture)
    material = Material.random(rng)
    planes = material.channel(rng, size, core_px)
    half_width, divider = core_px * (0.5 + spread(rng, 0.01, 0.18)), core_px * spread(rng, 0.02, 0.4)
    _dividers(rng, planes, material, core_px, half_width)
    _end_walls(rng, planes, material, size, core_px, round(margin_px))
    core.layer.lay_in(
        planes, core_px, rng.uniform(0.75, 0.97) if chance(rng, 0.85) else rng.uniform(0.2, 0.7)
    )
    truth = truth_of(core, core_px, margin_px)
    pitch = round(2 * half_width + divider)
    if (beyond := round((size[0] - pitch - divider) / 2)) > 0:
        _neighbours(rng, planes[:, :, round(margin_px) : width_px - round(margin_px)], pitch, beyond)
        truth.ignore[:beyond] = truth.ignore[-beyond:] = 255
    pixels = photograph(rng, planes, core_px, blur_px=core_px / 55) if camera else to_pixels(planes)
    return RenderedRow(**vars(truth), pixels=pixels, rock=(core.rock * 255).clip(0, 255).astype(np.uint8))


def _dividers(rng: Generator, planes: Planes, material: Material, core_px: float, half_width: float) -> None:
    thickness = round(planes.shape[1] / 2 - half_width)
    for side in (planes, planes[:, ::-1]) if thickness > 0 else ():
        side[:, :thickness] = material.sheet(rng, (thickness, planes.shape[2]), core_px) * rng.uniform(
            0.9, 1.4
        )


def _neighbours(rng: Generator, planes: Planes, pitch: int, lines: int) -> None:
    """The edges of the rows above and below, which are this row's own, moved along."""
    for side in (planes, planes[:, ::-1]):
        if chance(rng, 0.8):
            side[:, :lines] = np.roll(
                side[:, pitch : pitch + lines], rng.integers(1, side.shape[2] + 1), axis=2
            )


def _end_walls(
    rng: Generator, planes: Planes, material: Material, size: Size, core_px: float, margin_px: int
) -> None:
    """A wall at each end, with the ground beyond."""
    for end in (planes, planes[:, :, ::-1]) if margin_px else ():
        inside = np.arange(end[:, :, margin_px:].shape[2], dtype=np.float32) / core_px
        end[:, :, margin_px:] *= 1 - rng.uniform(0.1, 0.6) * np.exp(-inside / spread(rng, 0.05, 0.4))
        end[:, :, :margin_px] = material.sheet(rng, (margin_px, size[0]), core_px).transpose(
            0, 2, 1
        ) * rng.uniform(0.8, 1.25)
        if (beyond := margin_px - round(core_px * spread(rng, 0.05, 0.6))) > 0:
            outside = ground(rng, (size[0], beyond), core_px) if chance(rng, 0.75) else pick(rng, (0, 0, 255))
            end[:, :, :beyond] = outside


def truth_of(core: Core, core_px: float, margin_px: float) -> Truth:
    height, width = core.rock.shape
    mask, skeleton = np.zeros((2, height, width), np.uint8)
    ignore = (core.hidden > 0.3).astype(np.uint8) * 255
    length, middle = width - 2 * margin_px, height // 2
    extents = [_extent(item, middle) for item in core.items]
    breaks, jrc, parted = [], [], set()
    for number, (above, below) in enumerate(pairwise(core.items)):
        if not (isinstance(above, Piece) and isinstance(below, Piece)):
            continue
        left, right = _gap(above, below, core_px)
        extents[number][1], extents[number + 1][0] = left[middle], max(left[middle], right[middle])
        if right[middle] - left[middle] > WIDEST_GAP * core_px:
            continue
        parted |= {above.right, below.left}
        axis_y = (above.right.axis_y + below.left.axis_y) / 2
        lines = np.arange(max(0, round(axis_y - 0.48 * core_px)), min(height, round(axis_y + 0.48 * core_px)))
        centre = np.column_stack([(left + right)[lines] / 2, lines + 0.5])
        outline = np.vstack(
            [np.column_stack([left[lines], lines]), np.column_stack([right[lines] - 1, lines])[::-1]]
        )
        cv2.fillPoly(mask, [np.rint(outline).astype(np.int32)], (255,))
        cv2.polylines(skeleton, [centre.astype(np.int32)], False, (255,))
        joint, gap = above.right.joint, below.left.top - above.right.top
        gap_px = float(
            np.median((gap / np.hypot(1, np.gradient(_smooth(centre[:, 0], lines, height))))[lines])
        )
        shape = JointShape(joint.alpha_deg, 0.0, joint.apex_deg, gap_px)
        trace = tuple(map(tuple, centre[np.linspace(0, len(lines) - 1, 24).astype(int)].tolist()))
        at = float((left[middle] + right[middle]) / 2 - margin_px) / length
        breaks.append(Break(at, trace=trace, shape=shape))
        jrc.append(joint.jrc)
    _ignore_loose(ignore, core.items, parted, core_px)
    for item in core.items:
        if isinstance(item, Piece):
            _draw_splits(item, mask, skeleton, ignore, core_px)
    kinds: list[Kind] = ["solid" if isinstance(item, Piece) else item.kind for item in core.items]
    spans = _spans(
        kinds, (np.array(extents).reshape(-1, 2) - margin_px) / length, WIDEST_GAP * core_px / length, breaks
    )
    row = Row((margin_px, height / 2), (width - margin_px, height / 2), core_px, spans, tuple(breaks))
    return Truth(row, tuple(jrc), mask | skeleton, skeleton, ignore)


def _draw_splits(piece: Piece, mask: Pixels, skeleton: Pixels, ignore: Pixels, core_px: float) -> None:
    for split in piece.splits:
        x = np.arange(split.x[0], split.x[-1])
        y = np.interp(x, split.x, split.y)
        line = y.astype(int).clip(0, len(mask) - 1)
        inside = (
            (x > piece.left.top[line])
            & (x < piece.right.top[line])
            & (abs(y - piece.axis_y(x)) < 0.47 * core_px)
        )
        runs = np.split(np.column_stack([x, y]).astype(np.int32), np.flatnonzero(np.diff(inside)) + 1)
        runs = runs[int(not inside[0]) :: 2]
        if split.width_px:
            cv2.polylines(mask, runs, False, (255,), max(1, round(split.width_px) - 1))
            cv2.polylines(skeleton, runs, False, (255,))
        else:
            cv2.polylines(ignore, runs, False, (255,), max(1, round(0.1 * core_px)))


def _smooth(x: Field, lines: Field, height: int) -> Field:
    return np.polyval(np.polyfit(lines, x, 2), np.arange(height))


def _extent(item: Piece | Zone, line: int) -> list[float]:
    if isinstance(item, Zone):
        return [item.left, item.right]
    return [
        min(item.left.top[line], item.left.under[line]),
        max(item.right.top[line], item.right.under[line]),
    ]


def _gap(above: Piece, below: Piece, core_px: float) -> tuple[Field, Field]:
    """The two sides of a break. An end face belongs to its piece, but for the shadow of the other piece."""
    left, right, shadow = above.right.top, below.left.top, SHADOW * core_px
    left = np.maximum(left, np.minimum(above.right.under, right - shadow))
    return left, np.minimum(right, np.maximum(below.left.under, left + shadow))


def _ignore_loose(ignore: Pixels, items: list[Piece | Zone], parted: set, core_px: float) -> None:
    """Rubble, and the ends of pieces that face no other piece."""
    reach, lines = round(0.1 * core_px), np.arange(len(ignore))
    for item in items:
        if isinstance(item, Piece):
            for end in {item.left, item.right} - parted:
                sides = np.minimum(end.top, end.under) - reach, np.maximum(end.top, end.under) + reach
                outline = np.vstack(
                    [np.column_stack([sides[0], lines]), np.column_stack([sides[1], lines])[::-1]]
                )
                cv2.fillPoly(ignore, [outline.astype(np.int32)], (255,))
        elif item.kind == "rubble":
            ignore[:, max(0, int(item.left) - reach) : int(item.right) + reach] = 255


def _spans(kinds: list[Kind], extents: Field, widest: float, breaks: list[Break]) -> tuple[Span, ...]:
    """In order, without overlaps, with bare stretches as `empty` and like zones joined."""
    spans: list[Span] = []
    for kind, (start, end) in zip(kinds, extents.clip(0, 1).tolist(), strict=True):
        if kind == "empty":
            continue
        reached = spans[-1].end if spans else 0.0
        if (
            start < reached and spans[-1].kind == "rubble" and start > spans[-1].start
        ):  # a face lies on rubble
            spans[-1] = Span(spans[-1].start, reached := start, "rubble")
        start = max(start, reached)
        touching = spans and spans[-1].kind == kind
        unparted = (
            touching and kind == "solid" and not any(reached - 1e-6 <= b.at <= start + 1e-6 for b in breaks)
        )
        if start - reached > widest or unparted:
            spans.append(Span(reached, start, "empty"))
        elif touching and kind != "solid":
            start = spans.pop().start
        spans.append(Span(start, max(start, end), kind))
    reached = spans[-1].end if spans else 0.0
    return (*spans, Span(reached, 1.0, "empty")) if 1 - reached > widest else tuple(spans)
