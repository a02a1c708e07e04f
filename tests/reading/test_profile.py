import numpy as np
import pytest

from lithoscope.drillcore.reading.profile import (
    BLOCK,
    CLASSES,
    EMPTY,
    OUTSIDE,
    RUBBLE,
    SOLID,
    Profile,
    divide,
)


def profile_of(runs, ends=None):
    kinds = np.concatenate([np.full(width, kind) for kind, width in runs])
    classes = np.where(np.arange(len(CLASSES))[:, None] == kinds, 0.96, 0.01).astype(np.float32)
    chances = np.zeros(len(kinds), np.float32)
    for column, chance in (ends or {}).items():
        chances = np.maximum(chances, chance * np.exp(-(((np.arange(len(kinds)) - column) / 3) ** 2)))
    return Profile(classes, chances.astype(np.float32))


def divided(runs, ends=None):
    profile = profile_of(runs, ends)
    return divide(profile.between(0, len(profile.ends)))


def test_a_sure_end_parts_a_piece_and_an_unsure_one_is_a_doubt():
    spans, breaks, doubts = divided([(SOLID, 400)], {100: 0.9, 300: 0.25})
    assert [span.kind for span in spans] == ["solid", "solid"]
    assert [joint.at for joint in breaks] == pytest.approx([0.25], abs=0.003)
    assert [joint.at for joint in doubts] == pytest.approx([0.75], abs=0.003)
    assert doubts[0].confidence < 0.5 < breaks[0].confidence


def test_a_narrow_gap_is_part_of_a_break_and_a_wide_one_is_empty():
    runs = [(SOLID, 97), (EMPTY, 6), (SOLID, 97), (EMPTY, 50), (SOLID, 150)]
    spans, breaks, _ = divided(runs, {100: 0.9, 200: 0.9, 250: 0.9})
    assert [span.kind for span in spans] == ["solid", "solid", "empty", "solid"]
    assert len(breaks) == 1
    assert (spans[1].start - spans[0].end) * 400 == pytest.approx(6, abs=0.5)


def test_a_flicker_with_no_piece_end_beside_it_does_not_part_a_piece():
    runs = [(SOLID, 150), (BLOCK, 12), (SOLID, 150)]
    assert [span.kind for span in divided(runs)[0]] == ["solid"]
    assert [span.kind for span in divided(runs, {150: 0.9, 162: 0.9})[0]] == ["solid", "block", "solid"]


def test_a_stretch_in_a_bare_channel_is_core_only_if_it_shows_an_end():
    runs = [(EMPTY, 100), (SOLID, 300), (EMPTY, 100)]
    assert [span.kind for span in divided(runs)[0]] == ["empty"]
    assert [span.kind for span in divided(runs, {100: 0.9})[0]] == ["empty", "solid", "empty"]


def test_an_edge_of_solid_core_moves_to_the_piece_end():
    spans, breaks, _ = divided([(SOLID, 200), (RUBBLE, 200)], {190: 0.9})
    assert (spans[0].end, len(breaks)) == (pytest.approx(190.5 / 400), 0)


def test_the_channel_ends_where_the_outside_begins():
    assert profile_of([(OUTSIDE, 30), (SOLID, 400), (OUTSIDE, 30)]).channel(45, 420) == (30, 430)
