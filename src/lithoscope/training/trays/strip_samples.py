"""Samples for the strip networks: real rows, the same in other rock and other trays, and rendered rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lithoscope.drillcore.reading.networks import WINDOW_PX
from lithoscope.drillcore.reading.profile import OUTSIDE, RUBBLE, SOLID, STEP_PX
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX, brightened
from lithoscope.images import Pixels, decode, encode, resized
from lithoscope.synthetic.markings import write_on
from lithoscope.synthetic.paint import chance, pick, spread, to_pixels
from lithoscope.synthetic.row import render_row
from lithoscope.synthetic.style import CoreStyle
from lithoscope.training.trays.lookalikes import Fillers, interrupted, rendered_prop, surroundings
from lithoscope.training.trays.photos import LabelledPhoto, balanced
from lithoscope.training.trays.replay import Sample
from lithoscope.training.trays.retouching import inked, jointed, seen_from_low_down, shattered, tagged
from lithoscope.training.trays.targets import (
    SKELETON,
    TALL_PX,
    UNKNOWN,
    Target,
    from_label,
    from_rendered,
)

WIDTH_PX = 3 * WINDOW_PX[1]
CORE_ROWS = slice((TALL_PX - CORE_PX) // 2, (TALL_PX + CORE_PX) // 2)


class StripSamples:
    """Each call gives a few samples. `rendered` is how many of them come from one rendered row."""

    def __init__(
        self, photos: Sequence[LabelledPhoto], rendered: int = 3, real: int = 5, width_px: int = WIDTH_PX
    ) -> None:
        self.rendered, self.real, self.width_px = rendered, real, width_px
        self.rows = [
            from_label(each.photo, row, [stretch for stretch in each.traced if stretch.row == number])
            for each in photos
            for number, row in enumerate(each.label.rows, 1)
        ]
        sites = [each.site for each in photos for _ in each.label.rows]
        weights = balanced(sites) * [_interest(row) for row in self.rows]
        self.chances = weights / weights.sum()
        pieces = [(site, piece) for site, row in zip(sites, self.rows, strict=True) for piece in _pieces(row)]
        self.textures = [piece for _, piece in pieces]
        self.texture_chances = balanced([site for site, _ in pieces])
        self.surroundings = [(each.site, strip) for each in photos for strip in surroundings(each)]
        self.surrounding_chances = balanced([site for site, _ in self.surroundings])
        self.fillers = Fillers(self.rows, [strip for _, strip in self.surroundings])

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        other = self.row(rng)
        if self.rendered:
            other = self._rendered_row(rng)
            yield from (self._retouched(rng, other, real=False) for _ in range(self.rendered))
        for _ in range(self.real):
            yield self._retouched(rng, self._varied(rng, self.row(rng), other), real=True)
        if self.surroundings and chance(rng, 0.3):
            _, beside = self.surroundings[rng.choice(len(self.surroundings), p=self.surrounding_chances)]
            yield _cropped(rng, beside, self.width_px, plain=True)
        if chance(rng, 0.35):
            yield _cropped(rng, rendered_prop(rng, self.width_px + 200), self.width_px, plain=True)

    def _rendered_row(self, rng: Generator) -> Target:
        """Without the renderer's own hairlines, which its truth calls rock."""
        texture = self.texture(rng) if chance(rng, 0.4) else None
        style, margin_px = replace(CoreStyle.random(rng), cracks=0), rng.uniform(10, 100)
        return from_rendered(
            render_row(
                rng, 2 * self.width_px, height_px=TALL_PX, margin_px=margin_px, style=style, texture=texture
            )
        )

    def _retouched(self, rng: Generator, target: Target, real: bool) -> Sample:
        """Nearly half are left plain. The rest get joints, ink or tags, or are sheared."""
        if chance(rng, 0.45):
            return _cropped(rng, target, self.width_px, plain=True)
        target = _around_core(rng, target, self.width_px + 2 * CORE_PX)
        sheared = real and chance(rng, 0.4)
        for retouch, probability in ((inked, 0.45), (jointed, 0.15 if sheared else 0.7), (tagged, 0.3)):
            if chance(rng, probability):
                target = retouch(rng, target)
        return _cropped(
            rng, target, self.width_px, shear=sheared * rng.choice((-1, 1)) * rng.uniform(0.5, 1.9)
        )

    def row(self, rng: Generator) -> Target:
        return self.rows[rng.choice(len(self.rows), p=self.chances)]

    def texture(self, rng: Generator) -> Pixels | None:
        """A photo of unbroken core, one diameter high."""
        return (
            self.textures[rng.choice(len(self.textures), p=self.texture_chances)] if self.textures else None
        )

    def _varied(self, rng: Generator, target: Target, other: Target) -> Target:
        """The same breaks, perhaps in another rock, written on, interrupted, or in another tray."""
        if chance(rng, 0.2):
            target = shattered(rng, target)
        if chance(rng, 0.4):
            target = interrupted(rng, target, self.fillers)
        pixels = target.pixels.copy()
        core, width = pixels[CORE_ROWS], pixels.shape[1]
        rock = np.tile(np.isin(target.classes, (1 << SOLID, 1 << RUBBLE)).view(np.uint8), (CORE_PX, 1))
        if chance(rng, 0.35) and (texture := self.texture(rng)) is not None:
            pattern = cv2.resize(texture, None, fx=spread(rng, 0.6, 1.6), fy=1).astype(np.float32) + 10
            pattern = (pattern / pattern.mean(axis=1, keepdims=True)) ** rng.uniform(0.4, 1)
            pattern = np.pad(pattern, ((0, 0), (0, width), (0, 0)), "reflect")[:, :width]
            cv2.copyTo(cv2.multiply(core, np.ascontiguousarray(pattern), dtype=cv2.CV_8U), rock, core)
        if chance(rng, 0.25):
            cv2.copyTo(cv2.transform(core, np.diag(rock_tint(rng))), rock, core)
        if chance(rng, 0.15):
            planes = np.ascontiguousarray(core.transpose(2, 0, 1), np.float32)
            write_on(rng, planes, replace(CoreStyle.random(rng), writing=0.3), CORE_PX)
            cv2.copyTo(to_pixels(planes), rock, core)
        if chance(rng, 0.3):
            tray = cv2.resize(other.pixels, pixels.shape[1::-1])
            beyond = np.abs(np.arange(TALL_PX) + 0.5 - TALL_PX / 2) > CORE_PX * rng.uniform(0.46, 0.55)
            pixels[beyond] = tray[beyond] if chance(rng, 0.8) else 0
        return replace(target, pixels=pixels)


def rock_tint(rng: Generator) -> NDArray[np.float64]:
    """Gains for red, green and blue that make grey core as red, brown, dark or pale as rock can be."""
    warmth = rng.normal(0.15, 0.25) * np.array([1, rng.uniform(-0.6, 0.4), -1])
    return np.asarray(spread(rng, 0.45, 1.4) * np.exp(warmth))


def _interest(target: Target) -> float:
    """Rows are drawn more often the more of their joints are known, above all those along the core."""
    line = target.joints == SKELETON
    lengthwise = line[:, 2:] & line[:, 1:-1] & line[:, :-2]
    known = np.mean(target.joints[CORE_ROWS] != UNKNOWN)
    return float(0.6 + known + min(2.5, 2.5 * np.count_nonzero(lengthwise) / CORE_PX))


def _around_core(rng: Generator, target: Target, width_px: int) -> Target:
    odds = (target.classes == 1 << SOLID) + 0.02
    left = int(
        np.clip(rng.choice(len(odds), p=odds / odds.sum()) - width_px / 2, 0, max(0, len(odds) - width_px))
    )
    part = slice(left, left + width_px)
    return Target(target.pixels[:, part], target.joints[:, part], target.classes[part], target.ends[part])


def _pieces(target: Target) -> Iterator[Pixels]:
    """The middles of a row's longer pieces."""
    whole = (target.classes == 1 << SOLID) & (target.ends < 0.1) & (target.joints != SKELETON).all(axis=0)
    clear = cv2.erode(whole.astype(np.uint8), np.ones(CORE_PX))
    edges = np.flatnonzero(np.diff(clear.ravel(), prepend=0, append=0))
    for left, right in edges.reshape(-1, 2):
        if right - left > CORE_PX:
            yield target.pixels[CORE_ROWS, left:right]


def _cropped(rng: Generator, target: Target, width_px: int, plain: bool = False, shear: float = 0) -> Sample:
    """A stretch of the strip, as it would be cut along a row that was found a little wrongly.

    A `shear` leaves the axis and the core's sides where they are, and makes square joints shallow.
    """
    target = seen_from_low_down(rng, target) if chance(rng, 0.15) else target
    width, astray = len(target.classes), pick(rng, (1, 1, 1, 2.5))
    step_y = np.exp(rng.normal(0, 0.08))
    step_x = step_y * np.exp(rng.normal(0, 0.13))
    reach = min(step_x * width_px / 2, width / 2)
    axis_px = TALL_PX / 2 - 0.5 + rng.normal(0, 2.5 * astray)
    centre = np.clip(rng.uniform(0, width), reach, width - reach), axis_px
    turn = np.array([[step_x, rng.normal(shear, 0.1)], [rng.normal(0, 0.006 * astray), step_y]])
    matrix = np.column_stack([turn, centre - turn @ (width_px / 2 - 0.5, HEIGHT_PX / 2 - 0.5)])

    def warp(plane: Pixels, method: int, border: int) -> Pixels:
        flags = method | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(plane, matrix, (width_px, HEIGHT_PX), flags=flags, borderValue=(border,) * 3)
        )

    xs = centre[0] + step_x * (np.arange(STEP_PX / 2, width_px, STEP_PX) - width_px / 2)
    columns = np.rint(xs + np.array([[-2], [0], [2]])).astype(int)
    inside = (columns >= 0) & (columns < width)
    # Within two pixels of an edge, either class is right.
    classes = np.bitwise_or.reduce(np.where(inside, target.classes[columns.clip(0, width - 1)], 1 << OUTSIDE))
    return {
        "images": brightened(_degraded(rng, warp(target.pixels, cv2.INTER_CUBIC, 0))).transpose(2, 0, 1),
        "joints": warp(target.joints, cv2.INTER_NEAREST, UNKNOWN),
        "classes": classes.astype(np.uint8),
        "ends": np.interp(xs, np.arange(width), target.ends, 0, 0).astype(np.float32),
        "plain": np.array([plain]),
    }


def _degraded(rng: Generator, pixels: Pixels) -> Pixels:
    """Now and then, as a small JPEG would show it."""
    if not chance(rng, 0.25):
        return pixels
    stored = encode(resized(pixels, rng.uniform(0.45, 1)), quality=int(rng.integers(45, 95)))
    return np.asarray(cv2.resize(decode(stored), pixels.shape[1::-1]))
