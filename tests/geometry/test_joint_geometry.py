from dataclasses import replace

import cv2
import numpy as np
import pytest

from lithoscope.drillcore.reading.joint_geometry import gap_mm, measure_joint
from lithoscope.drillcore.reading.roughness import jrc
from lithoscope.drillcore.records.tray import JointShape, Row
from lithoscope.images import resized
from lithoscope.synthetic.row import render_row
from lithoscope.synthetic.style import CoreStyle

GREY = np.full((200, 1000, 3), 150, np.uint8)
ROW = Row((0, 100), (1000, 100), 80)


def plane_trace(row, alpha_deg, apex_deg, at=0.5):
    turn = np.linspace(-1.2, 1.2, 21)
    along = np.cos(turn - np.radians(apex_deg)) / np.tan(np.radians(alpha_deg))
    radius = complex(*np.subtract(row.end, row.start)) / row.length_px * row.diameter_px / 2
    points = complex(*row.point_at(at)) + radius * (along - along[10] + 1j * np.sin(turn))
    return list(zip(points.real, points.imag, strict=True))


def measured(seeds, core_px, **changes):
    """True and measured joints, from traces that are about a pixel in 80 astray."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        style = replace(
            CoreStyle.random(rng), cut="round", rubble=0, blocks=0, spaces=0, unfilled=0, **changes
        )
        fine = core_px > 100
        rendered = render_row(rng, 2400 if fine else 1000, core_px=core_px, style=style, camera=not fine)
        photo = cv2.GaussianBlur(rendered.pixels, (0, 0), 0.7)
        for joint, true_jrc in zip(rendered.row.breaks, rendered.jrc, strict=True):
            trace = np.array(joint.trace)
            trace[:, 0] += (rng.normal() + rng.normal(0, 0.6, len(trace))) * core_px / 80
            yield joint.shape, true_jrc, measure_joint(photo, 1, rendered.row, trace.tolist())


@pytest.fixture(scope="module")
def joints():
    return list(measured(range(25), 80, alpha_deg=(15, 90)))


def test_the_median_alpha_error_is_under_three_degrees(joints):
    errors = [abs(true.alpha_deg - found.alpha_deg) for true, _, found in joints if found.alpha_deg]
    assert len(errors) > 0.9 * len(joints) > 50
    assert np.median(errors) < 3


def test_the_uncertainty_covers_the_error(joints):
    within = [abs(t.alpha_deg - f.alpha_deg) < 2 * f.alpha_sd_deg for t, _, f in joints if f.alpha_deg]
    assert np.mean(within) > 0.9


def test_open_gaps_are_measured(joints):
    ratios = [
        found.gap_px / true.gap_px for true, _, found in joints if found.gap_px and 3 < true.gap_px < 12
    ]
    assert np.median(ratios) == pytest.approx(1, abs=0.15)


def test_alpha_is_not_the_traces_extent():
    """A plane that dips away from the camera shows only half of its extent along the axis."""
    across = np.linspace(-0.9, 0.9, 25)
    trace = np.column_stack([500 + 40 * np.sqrt(1 - across**2), 100 + 40 * across])
    shape = measure_joint(GREY, 1, ROW, trace.tolist())
    assert (shape.alpha_deg, shape.apex_deg) == pytest.approx((45, 0), abs=0.01)


def test_the_apex_turns_clockwise_looking_along_the_row():
    """Seen from the start of a row that runs to the right, the photo's bottom is on the right hand."""
    trace = [(500 + offset, 100 + offset) for offset in range(-36, 37, 3)]
    assert measure_joint(GREY, 1, ROW, trace).apex_deg == pytest.approx(90)


@pytest.mark.parametrize("row", [ROW, Row((1000, 100), (0, 100), 80), Row((480, 0), (520, 200), 50)])
@pytest.mark.parametrize(("alpha_deg", "apex_deg"), [(30, 140), (60, -75), (75, 60)])
def test_a_row_may_run_any_way(row, alpha_deg, apex_deg):
    shape = measure_joint(GREY, 1, row, plane_trace(row, alpha_deg, apex_deg))
    assert (shape.alpha_deg, shape.apex_deg) == pytest.approx((alpha_deg, apex_deg), abs=0.01)


def test_a_trace_that_stops_short_of_one_side_gives_the_same_alpha():
    assert measure_joint(GREY, 1, ROW, plane_trace(ROW, 25, 70)[7:]).alpha_deg == pytest.approx(25, abs=0.1)


def test_alpha_is_less_sure_away_from_the_photos_middle():
    middle, end = (measure_joint(GREY, 1, ROW, plane_trace(ROW, 70, 0, at)) for at in (0.5, 0.95))
    assert end.alpha_sd_deg > 2 * middle.alpha_sd_deg


@pytest.mark.parametrize(
    "trace",
    [
        [],
        [(500, y) for y in range(90, 110)],
        [(500 + 14 * np.sin(y / 5), y) for y in range(64, 137, 2)],
        [(500, y) for y in range(150, 190)],
    ],
    ids=["none", "short", "zigzag", "off the core"],
)
def test_a_poor_trace_gives_no_alpha(trace):
    assert measure_joint(GREY, 1, ROW, trace).alpha_deg is None


@pytest.mark.parametrize("scale", [1, 0.5])
def test_a_gap_is_measured_square_to_the_joint_in_full_size_pixels(scale):
    y, x = np.indices(GREY.shape[:2])
    photo = np.where((abs(x - y - 400) / np.sqrt(2) < 4)[..., None], 20, GREY).astype(np.uint8)
    shape = measure_joint(resized(photo, scale), scale, ROW, plane_trace(ROW, 45, 90))
    assert shape.gap_px == pytest.approx(8, abs=0.7)


@pytest.mark.parametrize(
    ("width_px", "scale", "stated"), [(2, 1, None), (4, 1, 4), (4, 0.5, None), (8, 0.5, 8)]
)
def test_a_gap_s_width_is_stated_only_from_three_of_the_pixels_that_were_read(width_px, scale, stated):
    photo = GREY.copy()
    photo[:, 500 - width_px // 2 : 500 + width_px // 2] = 20
    shape = measure_joint(resized(photo, scale), scale, ROW, plane_trace(ROW, 90, 0))
    assert shape.gap_px and gap_mm(shape, 1) == pytest.approx(stated, abs=0.5)


def test_an_unseen_gap_is_not_measured():
    assert measure_joint(GREY, 1, ROW, plane_trace(ROW, 45, 90)).gap_px is None


def test_a_joint_may_run_off_a_very_long_photo():
    row = Row((0, 20), (40_000, 20), 80)
    shape = measure_joint(np.zeros((40, 40_000, 3), np.uint8), 1, row, plane_trace(row, 20, 90, at=0.9999))
    assert shape.alpha_deg == pytest.approx(20)


def test_a_smooth_joint_never_gets_a_jrc_above_two():
    values = [jrc(found, 0.1) for _, _, found in measured(range(12), 635, jrc=(0, 0), piece_length=0.5)]
    given = [value for value in values if value is not None]
    assert len(given) >= 8
    assert max(given) <= 2


def test_rough_joints_are_within_three_at_a_tenth_of_a_millimetre():
    pairs = [
        (true, jrc(found, 0.1)) for _, true, found in measured(range(12), 635, jrc=(5, 20), piece_length=0.5)
    ]
    errors = [abs(true - value) for true, value in pairs if value is not None]
    assert len(errors) >= 8
    assert max(errors) <= 3


def test_coarse_photos_get_no_jrc(joints):
    assert all(jrc(found, 0.8) is None for _, _, found in joints)
    fine = JointShape(90, 1, 0, roughness_px=tuple(np.sin(np.arange(300) / 5)))
    assert jrc(fine, 0.1) is not None
    assert jrc(fine, 0.25) is None
