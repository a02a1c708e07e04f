"""Samples for the markings network: stretches of real and rendered rows, with markings laid on them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.images import Pixels, decode, encode, resized
from lithoscope.synthetic.paint import blurred, chance, pick, to_pixels
from lithoscope.training.trays.photos import balanced
from recipes.markings import clutter, inking, laying
from recipes.markings.canvas import SIZE, WIDTH_PX, Canvas, Sample
from recipes.markings.labels import MarkerLabel
from recipes.markings.strips import TALL_PX, Strip, rendered_strip

# What is laid on a canvas, and how often.
INKED = (
    (inking.add_natural_lines, 0.25),
    (inking.add_wetness, 0.25),
    (inking.add_ink, 0.35),
    (inking.add_depth_tick, 0.25),
    (inking.add_crosses, 0.45),
    (inking.add_ink, 0.08),
)
LAID = (
    (laying.add_end_wall, 0.35),
    (laying.add_bare_channel, 0.12),
    (laying.add_spacer, 0.02),
    (laying.add_block, 0.14),
    (laying.add_tag_on_edge, 0.2),
    (laying.add_stone, 0.1),
    (laying.add_tag, 0.05),
    (laying.add_ticket, 0.09),
)
OVERLAID = (clutter.add_tape, 0.1), (clutter.add_date, 0.06)


class MarkingSamples:
    """Each call gives one sample. `rendered` rows are made at the start, half of them of real rock."""

    def __init__(self, real: Sequence[Strip], rendered: int, rng: Generator) -> None:
        rocks = [(strip.site, texture) for strip in real for texture in strip.textures()]
        textures = [
            rocks[each][1] for each in rng.choice(len(rocks), 500, p=balanced([site for site, _ in rocks]))
        ]
        self.strips = [
            *real,
            *(rendered_strip(rng, pick(rng, (pick(rng, textures), None))) for _ in range(rendered)),
        ]
        self.chances = balanced([strip.site for strip in self.strips])
        self.labelled = [(strip, marker) for strip in real for marker in strip.markers if _is_own(marker)]
        self.marker_chances = balanced([f"{marker.kind} {marker.stands}" for _, marker in self.labelled])
        self.cutouts: laying.Cutouts = defaultdict(list, {("rock", True): textures})
        for strip, marker in self.labelled:
            left, top, right, bottom = np.add(marker.box, (2, 2, -2, -2)).clip(0).astype(int)
            if bottom - top > 0.6 * CORE_PX and right > left:
                self.cutouts[marker.kind, marker.stands].append(strip.pixels[top:bottom, left:right])

    def __call__(self, rng: Generator) -> Iterator[Sample]:
        canvas = self._canvas(rng)
        for add, probability in INKED:
            if chance(rng, probability):
                add(canvas)
        for lay, probability in LAID:
            if chance(rng, probability):
                lay(canvas, self.cutouts)
        for add, probability in OVERLAID:
            if chance(rng, probability):
                add(canvas)
        flips = tuple(axis for axis, probability in enumerate((0.25, 0.4)) if chance(rng, probability))
        sample = {"images": _photographed(canvas), **canvas.targets()}
        yield {name: np.flip(values, flips).copy() if flips else values for name, values in sample.items()}

    def _canvas(self, rng: Generator) -> Canvas:
        """Round a real marker, at a row's end, whose wall looks like a block, or anywhere along a row."""
        if chance(rng, 0.22):
            strip, marker = self.labelled[rng.choice(len(self.labelled), p=self.marker_chances)]
            return Canvas(rng, strip, rng.uniform(*marker.box[::2]) + rng.uniform(-0.4, 0.4) * WIDTH_PX)
        strip = self.strips[rng.choice(len(self.strips), p=self.chances)]
        at_end = strip.channel[0] + rng.uniform(-20, 90), strip.channel[1] - rng.uniform(-20, 90)
        return Canvas(rng, strip, pick(rng, at_end) if chance(rng, 0.25) else rng.uniform(*strip.channel))


def _is_own(marker: MarkerLabel) -> bool:
    """Whether it is a sure marker of this row, and not of the next."""
    return marker.kind != "unsure" and abs(sum(marker.box[1::2]) - TALL_PX) / 2 < 0.8 * CORE_PX


def _photographed(canvas: Canvas) -> Pixels:
    """In any light, as a JPEG shows it, at the size that the core has in the photo."""
    rng = canvas.rng
    finer = rng.uniform(1, 1.2) if canvas.seen_px < canvas.source_px else rng.uniform(1.3, 2.5)
    small = resized(to_pixels(canvas.planes), min(1, finer * canvas.seen_px / CORE_PX))
    levels = np.linspace(0, 1, 256)[:, None, None] ** rng.lognormal(0, 0.2) * rng.lognormal(
        rng.normal(0, 0.15), 0.05, 3
    )
    haze = rng.uniform(0, 0.25) * chance(rng, 0.3)
    small = np.asarray(cv2.LUT(small, (255 * (levels + haze * (0.6 - levels))).clip(0, 255).astype(np.uint8)))
    if chance(rng, 0.25):
        small = np.asarray(cv2.addWeighted(small, 1.8, blurred(small, 1.2), -0.8, 0))
    if chance(rng, 0.5):
        small = decode(encode(small, quality=int(rng.integers(55, 96))))
    return np.asarray(cv2.resize(small, SIZE[::-1]))
