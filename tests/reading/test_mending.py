from itertools import pairwise

import numpy as np
import pytest

from lithoscope.drillcore.reading.mending import with_block, with_break_under, with_rock_under, without_breaks
from lithoscope.drillcore.records.tray import KINDS, Break, Row, Span


def row_of(*edges_and_kinds):
    """A row 1,000 px long and 60 thick, from edges and kinds in turn."""
    edges, kinds = edges_and_kinds[::2], edges_and_kinds[1::2]
    spans = tuple(Span(a / 1000, b / 1000, kind) for (a, b), kind in zip(pairwise(edges), kinds, strict=True))
    breaks = tuple(Break(a.end) for a, b in pairwise(spans) if a.kind == b.kind == "solid")
    return Row((0, 0), (1000, 0), 60, spans, breaks)


def shown(row):
    return [(round(1000 * span.start), span.kind) for span in row.spans]


def test_a_block_takes_the_place_of_the_piece_that_it_was_read_as():
    row = with_block(row_of(0, "solid", 395, "solid", 466, "solid", 1000), 0.4, 0.46)
    assert shown(row) == [(0, "solid"), (395, "block"), (466, "solid")]
    assert not row.breaks


def test_a_leaning_tag_takes_no_rock_from_pieces_that_are_seen_to_end_against_it():
    row = with_block(row_of(0, "solid", 500, "empty", 504, "solid", 1000), 0.48, 0.52)
    assert shown(row) == [(0, "solid"), (500, "block"), (504, "solid")]


def test_a_tag_on_edge_parts_a_piece():
    assert shown(with_block(row_of(0, "solid", 1000), 0.5, 0.51)) == [
        (0, "solid"),
        (500, "block"),
        (510, "solid"),
    ]


@pytest.mark.parametrize("read_as", ["block", "rubble", "empty"])
def test_a_ticket_hides_no_rock_and_makes_no_break(read_as):
    row = with_rock_under(row_of(0, "solid", 400, read_as, 470, "solid", 1000), 0.4, 0.47)
    assert (shown(row), row.breaks) == ([(0, "solid")], ())


def test_a_run_tag_hides_one_break_at_its_middle():
    row = with_break_under(with_break_under(row_of(0, "solid", 1000), 0.4, 0.46), 0.4, 0.46)
    assert shown(row) == [(0, "solid"), (430, "solid")]
    assert [joint.at for joint in row.breaks] == pytest.approx([0.43])


def test_a_break_that_shows_beside_a_ticket_stays():
    row = with_rock_under(row_of(0, "solid", 420, "solid", 1000), 0.4, 0.48)
    assert row.breaks == (Break(0.42),)


def test_rock_runs_on_under_a_tag_at_the_rows_end():
    row = with_rock_under(row_of(0, "solid", 700, "rubble", 940, "block", 1000), 0.94, 1)
    assert shown(row) == [(0, "solid"), (700, "rubble")]
    assert row.spans[-1].end == 1


@pytest.mark.parametrize(
    ("read", "mended"),
    [
        ((0, "solid", 940, "block", 1000), [(0, "solid"), (940, "solid")]),
        ((0, "solid", 940, "rubble", 1000), [(0, "solid"), (940, "rubble")]),
        ((0, "block", 60, "solid", 1000), [(0, "solid"), (60, "solid")]),
        ((0, "solid", 400, "block", 460, "rubble", 1000), [(0, "solid"), (400, "rubble")]),
    ],
)
def test_a_tag_does_not_lengthen_a_piece_that_does_not_come_out_beyond_it(read, mended):
    row = row_of(*read)
    tag = next(span for span in row.spans if span.end - span.start < 0.1)
    assert shown(with_rock_under(row, tag.start, tag.end)) == mended


def test_a_tag_in_a_bare_channel_makes_no_rock():
    row = with_rock_under(row_of(0, "solid", 300, "empty", 600, "solid", 660, "empty", 1000), 0.6, 0.66)
    assert shown(row) == [(0, "solid"), (300, "empty")]


def test_pieces_join_where_a_break_goes():
    row = row_of(0, "solid", 300, "solid", 600, "solid", 1000)
    assert shown(without_breaks(row, row.breaks[:1])) == [(0, "solid"), (600, "solid")]


def test_any_mending_leaves_spans_in_order_with_one_break_between_pieces():
    for rng in map(np.random.default_rng, range(300)):
        edges = [0, *sorted(rng.choice(np.arange(10, 1000, 10), 12, replace=False)), 1000]
        kinds = rng.choice([*KINDS, "solid", "solid"], 13)
        row = row_of(0, *(part for pair in zip(kinds, edges[1:], strict=True) for part in pair))
        for start, width, way in zip(
            rng.random(4), rng.uniform(0.005, 0.2, 4), rng.integers(3, size=4), strict=True
        ):
            stretch = max(0, start - width), min(1, start + width)
            row = (with_block, with_rock_under, with_break_under)[way](row, *stretch)
        assert all(span.start < span.end for span in row.spans)
        assert all(above.end <= below.start for above, below in pairwise(row.spans))
        parted = [a.end for a, b in pairwise(row.spans) if a.kind == b.kind == "solid"]
        assert [joint.at for joint in row.breaks] == parted
