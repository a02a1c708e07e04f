from dataclasses import replace

import cv2
import numpy as np
import pytest

from lithoscope.batch import Batch
from lithoscope.drillcore.reading import masks
from lithoscope.drillcore.reading.reader import surely_core
from lithoscope.drillcore.reading.traces import follow_joints
from lithoscope.drillcore.records.tray import Row, Span
from lithoscope.images import read_image
from lithoscope.inference.model import open_model
from lithoscope.inference.thinning import thin
from lithoscope.jobs.evaluate import evaluate_trays
from lithoscope.jobs.segment import trace_joints
from lithoscope.joints.scores import LineOverlap


def evidence_of(*lines):
    return cv2.polylines(np.zeros((96, 600), np.float32), [np.int32(line) for line in lines], False, 0.8, 3)


@pytest.mark.parametrize("slope", [0, 0.5, -2, 5])
def test_a_trace_follows_its_joint_from_side_to_side_at_any_angle(slope):
    (path,) = follow_joints(evidence_of([(300 - 44 * slope, 4), (300 + 44 * slope, 92)]), [303])
    assert np.abs(path[:, 0] - 300 - slope * (path[:, 1] - 48)).max() < 3 * np.hypot(1, slope)
    assert np.ptp(path[:, 1]) >= 70


def test_a_trace_stops_where_its_joint_does_and_takes_no_other():
    (path,) = follow_joints(evidence_of([(260, 8), (310, 58)], [(345, 0), (345, 95)]), [300])
    assert path[-1] == pytest.approx((310, 58), abs=3)


def test_with_no_evidence_there_is_no_trace():
    assert follow_joints(np.zeros((96, 300), np.float32), [50])[0].size == 0


def test_a_short_slab_is_core_only_between_two_straight_sides():
    row, sure = Row((0, 200), (400, 200), 80), np.full(100, 0.9)
    strip = np.full((96, 400, 3), 150, np.uint8)
    strip[:8] = 30
    assert not surely_core(row, strip, sure, (400, 400))
    strip[-8:] = 30
    assert surely_core(row, strip, sure, (400, 400))


def test_joints_are_sought_in_doubtful_rubble_and_not_in_sure_rubble(rendered_trays, monkeypatch):
    pixels, read_rows, readings = read_image(next(iter(rendered_trays))), masks.read_rows, []

    def joint_px(kind, confidence):
        def all_of_one_kind(*given):
            readings[:] = readings or read_rows(*given)
            spans = (Span(0, 1, kind, confidence),)
            return [replace(each, row=replace(each.row, spans=spans, breaks=())) for each in readings]

        monkeypatch.setattr(masks, "read_rows", all_of_one_kind)
        return masks.core_mask(pixels, open_model("fast")).mask.sum()

    assert joint_px("solid", 1) == joint_px("rubble", 0.6) > joint_px("rubble", 0.95) == 0


def test_on_real_faces_the_main_joints_are_traced_and_none_is_core(data):
    fast, overlap = open_model("fast"), LineOverlap()
    for path in sorted((data / "cracks/outcrop/train/images").iterdir())[::8]:
        traced = trace_joints(read_image(path), fast)
        drawn = read_image(path.parents[1] / "masks" / f"{path.stem}.png")[..., 0] > 0
        overlap += LineOverlap.of(traced.skeleton, thin(drawn), 8)
        assert not traced.as_core
    assert overlap.scores()["f1"] > 0.8


def test_fast_holds_its_scores_on_the_check_photos(data):
    scores = evaluate_trays(
        open_model("fast"), data / "tray-labels/check", data / "trays", None, Batch()
    ).scores
    assert scores.rows_right == scores.photos == 17
    assert scores.sound_error <= 4.5
    assert scores.rock_error <= 2.2
    assert scores.f1 >= 0.85
