from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.synthetic.boxes import Boxes, Framing
from lithoscope.synthetic.layout import Joint
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.rock import LITHOLOGIES, Rock
from lithoscope.synthetic.row import render_row
from lithoscope.synthetic.style import CoreStyle
from lithoscope.synthetic.tray import render_scenery, render_tray

PALE = CoreStyle(Rock("mudstone", (190, 190, 190), (150, 150, 150), 0.03, 0.3, 0, 0), wear=0, gloss=0)
BLACK_TRAY = Material("dark", (25, 25, 25))


def rng(seed=0):
    return np.random.default_rng(seed)


def test_a_seed_fixes_the_picture():
    for render in (lambda g: render_row(g, 500).pixels, lambda g: render_tray(g, 200).pixels, render_scenery):
        assert np.array_equal(render(rng(1)), render(rng(1)))
        assert not np.array_equal(render(rng(1)), render(rng(2)))


@pytest.mark.parametrize("seed", range(40))
def test_the_truth_keeps_a_rows_rules(seed):
    rendered = render_row(rng(seed), 700)
    row = rendered.row
    assert all(0 <= span.start <= span.end <= 1 for span in row.spans)
    assert all(above.end <= below.start for above, below in pairwise(row.spans))
    parted = [(above, below) for above, below in pairwise(row.spans) if above.kind == below.kind == "solid"]
    assert len(parted) == len(row.breaks) == len(rendered.jrc)
    for (above, below), joint in zip(parted, row.breaks, strict=True):
        assert above.end - 1e-6 <= joint.at <= below.start + 1e-6
        x = int(row.point_at(joint.at)[0])
        assert rendered.skeleton[47:50, x - 1 : x + 2].any()
    assert not (rendered.skeleton & ~rendered.mask).any()


def test_the_mask_lies_on_the_dark_gaps():
    rendered = render_row(rng(), style=replace(PALE, piece_length=1), camera=False)
    grey, solid = rendered.pixels[30:66].mean(axis=2), rendered.rock[30:66] == 255
    on_mask = rendered.mask[30:66] > 0
    assert len(rendered.row.breaks) > 5
    assert np.median(grey[on_mask]) < 0.5 * np.median(grey[solid & ~on_mask])


@pytest.mark.parametrize("lithology", LITHOLOGIES)
def test_veins_and_writing_are_not_joints(lithology):
    rock = replace(Rock.random(rng(), lithology), veins=2)
    rendered = render_row(rng(3), 400, style=CoreStyle(rock, piece_length=1e4, writing=1, lines=True))
    assert not rendered.mask.any()
    assert [span.kind for span in rendered.row.spans if span.kind != "empty"] == ["solid"]


def test_pieces_are_cut_from_a_given_texture():
    green = np.full((50, 120, 3), (20, 200, 20), np.uint8)
    rendered = render_row(rng(), 600, style=PALE, texture=green, camera=False)
    assert np.median(rendered.pixels[rendered.rock == 255], axis=0) == pytest.approx((20, 200, 20), abs=25)


@pytest.mark.parametrize("jrc", [3, 10, 18])
def test_a_joint_is_as_rough_as_was_asked(jrc):
    turn = np.arange(-76, 77) * 0.5 / 31.75  # every 0.5 mm round HQ core
    along_mm = Joint.rough(rng(), 90, 0, jrc, 63.5).trace(np.sin(turn), np.cos(turn)) * 31.75
    z2 = np.sqrt(np.mean((np.diff(along_mm) / 0.5) ** 2))
    assert 32.2 + 32.47 * np.log10(z2) == pytest.approx(jrc, abs=0.5)


@pytest.mark.parametrize("upright", [False, True])
def test_true_rows_lie_on_the_core_under_tilt_and_perspective(upright):
    tones = iter((250, 200, 150))
    shot = render_tray(
        rng(),
        600,
        cores=lambda length: np.full((20, round(20 * length), 3), (next(tones), 0, 0), np.uint8),
        boxes=Boxes(BLACK_TRAY, channels=4, length=10, width=1.3, empty=1),
        framing=Framing((2, 3, 2, 2), tilt_deg=6, keystone=(0.05, 0.1), upright=upright),
        title=["A"],
    )
    assert shot.pixels.shape[1::-1] == shot.tray.size_px
    strips = [
        StripFrame.around(row, 40, 56).cut(shot.pixels)[:, 20:50, 0].mean(axis=1) for row in shot.tray.rows
    ]
    assert [strip[28] for strip in strips] == pytest.approx(
        [150, 200, 250] if upright else [250, 200, 150], abs=2
    )
    for strip in strips:
        assert np.flatnonzero(strip > 80)[[0, -1]] == pytest.approx((8, 47), abs=2)


def test_rows_stop_at_the_frame():
    boxes = Boxes(BLACK_TRAY, channels=4, length=12)
    shot = render_tray(rng(), 400, boxes=boxes, framing=Framing((1, -1.5, -3, 1)), styles=[PALE])
    assert [row.open_ends for row in shot.tray.rows] == [(False, True)] * 3
    assert all(row.end[0] == pytest.approx(400, abs=1) for row in shot.tray.rows)


def test_true_traces_follow_the_photo(rendered_trays):
    for path, tray in rendered_trays.items():
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        x, y = np.array([p for row in tray.rows for joint in row.breaks for p in joint.trace], int).T
        assert np.median(grey[y, x]) < 0.5 * np.median(grey[y, x - 10])
