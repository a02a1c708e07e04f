import cv2
import numpy as np
import pytest

from lithoscope.drillcore.reading.traces import follow_joints
from lithoscope.drillcore.reading.vetting import surely_core
from lithoscope.drillcore.records.tray import Row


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
