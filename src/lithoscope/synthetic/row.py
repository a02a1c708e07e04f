"""One level row of core in its channel, with everything that is true of it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic.camera import photograph
from lithoscope.synthetic.core import render_core
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.paint import Planes, Size, chance, pick, spread, to_pixels
from lithoscope.synthetic.props import ground
from lithoscope.synthetic.style import CoreStyle
from lithoscope.synthetic.truth import Truth, truth_of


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
