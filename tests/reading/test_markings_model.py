"""The bundled markings model, on rendered core and on real photos that it never learned from."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from lithoscope.drillcore.reading.marking_maps import markings_model
from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.images import encode, read_image
from lithoscope.inference.model import open_model
from lithoscope.jobs.log.reading import reader_key
from recipes.markings.labels import read_marker_labels
from recipes.markings.scoring import marker_scores

LABELS = [
    label
    for label in read_marker_labels(Path(__file__).parents[2] / "labels/markers")
    if "S-DD-201" in label.photo
]


def rows_of(path):
    return read_photo(path, open_model("fast"))[0].tray.rows


def test_stored_readings_follow_the_markings_model(monkeypatch):
    before, retrained = reader_key(open_model("fast")), replace(markings_model(), fingerprint="0" * 16)
    assert reader_key(open_model("fast")) == before
    monkeypatch.setattr("lithoscope.jobs.log.reading.markings_model", lambda: retrained)
    assert reader_key(open_model("fast")) != before


def test_tags_and_tickets_are_found_in_a_hole_that_was_kept_back(data):
    scores = marker_scores([(rows_of(label.path(data)), label) for label in LABELS])
    for kind in ("run", "sample"):
        assert scores[kind]["right"] >= 0.85 * scores[kind]["labelled"] > 0
        assert scores[kind]["right"] >= 0.8 * scores[kind]["found"]


@pytest.mark.parametrize("ink", [(170, 50, 45), (225, 200, 60)])
def test_xs_drawn_on_real_core_are_found_and_a_line_round_it_is_no_break(data, tmp_path, ink):
    pixels, rows = read_image(path := LABELS[6].path(data)).copy(), rows_of(path)
    row, piece = max(
        ((row, span) for row in rows for span in row.spans), key=lambda each: each[1].end - each[1].start
    )
    places = np.linspace(piece.start, piece.end, 6)[1:-1]
    arms = [[0.13 + 0.14j, 0.13 - 0.14j]] * 3 + [[0.45j]]
    for at, strokes in zip(places, arms, strict=True):
        for arm in np.array(strokes) * row.diameter_px:
            ends = np.rint(row.point_at(at) + np.outer((-1, 1), (arm.real, arm.imag))).astype(int)
            cv2.line(pixels, *ends.tolist(), ink, 1, cv2.LINE_AA)
    (tmp_path / "inked.jpg").write_bytes(encode(pixels, quality=95))
    inked = rows_of(tmp_path / "inked.jpg")[rows.index(row)]
    assert [cross.at for cross in inked.crosses if cross.confidence >= 0.5] == pytest.approx(
        places[:3], abs=0.01
    )
    assert all(abs(joint.at - at) > 0.02 for joint in inked.breaks for at in places)
