"""The ground and the props of a photo, before its boxes are set down."""

import numpy as np
from numpy.random import Generator

from lithoscope.images import Pixels
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.paint import chance, pick, spread
from lithoscope.synthetic.props import Scene, ground
from lithoscope.synthetic.view import View

FLOOR = Material("concrete", (112, 114, 116))


def _bare_scene(rng: Generator, view: View, background: Pixels | None) -> Scene:
    low, high = view.seen() * view.core_px
    width, height = (high - low + 4).astype(int).tolist()
    return Scene(rng, ground(rng, (height, width), view.core_px, background), view.core_px, tuple(2 - low))


def tidy_scene(view: View, title: list[str], background: Pixels | None) -> Scene:
    rng = np.random.default_rng(0)  # the same bench, board and chart in every photo
    scene, (width, height) = _bare_scene(rng, view, background), view.extent
    if background is None:
        scene.planes[:] = FLOOR.sheet(rng, scene.planes[0].shape, scene.core_px)
    scene.put(scene.board(4.5, 1.9, title), width / 2 - 2.25, -2.1)
    scene.put(scene.chart(2.1, 1.4, (4, 6)), width - 3, -1.7)
    scene.put(scene.scale_bar(width - 0.6, 0.3), 0.3, height + 0.12)
    return scene


def any_scene(rng: Generator, view: View, background: Pixels | None) -> Scene:
    scene, (width, height) = _bare_scene(rng, view, background), view.extent
    if background is None and chance(rng, 0.2):  # a laboratory's sheet, or a studio's backdrop
        scene.planes[:] = pick(rng, (255, 255, 245, 170, 0, 20))
        for _ in range(rng.integers(4)):
            scene.caption(rng.uniform(0, width), pick(rng, (-1, -2, height + 0.2)), spread(rng, 0.3, 0.9))
    else:
        scene.litter(pick(rng, (0, 2, 5, 10)))
        if chance(rng, 0.2):  # the lid
            scene.put(scene.plank(width, height), rng.normal(0, 0.2), pick(rng, (-1, 1)) * (height + 0.15))
    above = below = 0.05
    if chance(rng, 0.45):
        thickness = spread(rng, 0.25, 1.1)
        on_top = chance(rng, 0.5)
        scene.put(
            scene.ruler(width * rng.uniform(0.85, 1), thickness),
            0.2,
            -thickness - 0.05 if on_top else height + 0.05,
        )
        above, below = above + thickness * on_top, below + thickness * (not on_top)
    for thing, probability, widest in ((scene.board, 0.55, width), (scene.chart, 0.3, 5)):
        if chance(rng, probability):
            wide, high = spread(rng, 2, max(2.1, widest)), spread(rng, 0.8, 3.5)
            y = -above - high if chance(rng, 0.8) else height + below
            scene.put(thing(wide, high), rng.random() * (width - wide), y)
    return scene
