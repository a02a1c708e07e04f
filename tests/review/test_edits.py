from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lithoscope.drillcore.corrections import row_edits, span_edits
from lithoscope.drillcore.corrections.span_edits import set_trace
from lithoscope.drillcore.records.correction import check_row
from lithoscope.drillcore.records.tray import KINDS, Break, JointShape, Marker, Row, Span, Tray

SHAPE = JointShape(alpha_deg=60, apex_deg=30, roughness_px=(0.1, 0.2))
ROW = Row(
    (0, 100),
    (1000, 100),
    60,
    spans=(
        Span(0, 0.298, "solid"),
        Span(0.302, 0.5, "solid", origin="mechanical"),
        Span(0.5, 0.6, "rubble"),
        Span(0.6, 0.9, "solid"),
        Span(0.9, 1, "block"),
    ),
    breaks=(Break(0.3, 0.6, shape=SHAPE),),
    doubts=(Break(0.75, 0.4, trace=((745, 70), (755, 130))),),
)
TRAY = Tray((1200, 600), (ROW, Row((0, 300), (1000, 300), 60)))


def layout(row):
    return [(round(span.start * 1000), round(span.end * 1000), span.kind) for span in row.spans]


def test_a_break_parts_a_piece_and_deleting_it_joins_them_again():
    parted = span_edits.add_break(ROW, 0.1)
    assert layout(parted)[:2] == [(0, 100, "solid"), (100, 298, "solid")]
    assert parted.breaks == (Break(0.1), *ROW.breaks)
    assert span_edits.delete_break(parted, 0) == ROW


@pytest.mark.parametrize("at", [0.3, 0.55, 0.95, -1, 0.6001])
def test_a_break_needs_solid_core(at):
    with pytest.raises(ValueError, match="solid piece"):
        span_edits.add_break(ROW, at)


def test_a_confirmed_doubt_keeps_its_trace():
    row = span_edits.add_break(ROW, 0.75)
    assert row.doubts == ()
    assert row.breaks[1] == replace(ROW.doubts[0], confidence=1)


def test_joining_an_unsound_piece_does_not_make_it_sound():
    row = span_edits.delete_break(span_edits.set_sound(ROW, 0.4, 0.4, False), 0)
    assert [span.sound for span in row.spans] == [False, True, True, True]


def test_a_moved_break_keeps_its_gap_and_origin_but_not_another_joints_angle():
    row = span_edits.move_edge(ROW, 1, 0.2)
    assert layout(row)[:2] == [(0, 198, "solid"), (202, 500, "solid")]
    assert (row.spans[1].origin, row.breaks[0].shape) == ("mechanical", JointShape())
    assert span_edits.move_edge(ROW, 1, 0.305).breaks[0].shape == SHAPE


def test_an_edge_stops_short_of_its_neighbour():
    assert layout(span_edits.move_edge(ROW, 2, 0.99))[1:3] == [(302, 598, "solid"), (598, 600, "rubble")]


def test_rubble_swallows_breaks_and_doubts_and_joins_other_rubble():
    row = span_edits.set_kind(ROW, 0.2, 0.8, "rubble")
    assert layout(row) == [(0, 200, "solid"), (200, 800, "rubble"), (800, 900, "solid"), (900, 1000, "block")]
    assert row.breaks == row.doubts == ()


def test_rubble_made_solid_is_a_piece_of_its_own():
    row = span_edits.set_kind(ROW, 0.5, 0.6, "solid")
    assert [found.at for found in row.breaks] == [0.3, 0.5, 0.6]
    assert [span.origin for span in row.spans[1:4]] == ["mechanical", None, None]


def test_a_solid_stretch_joins_the_pieces_that_it_ends_in():
    row = span_edits.set_kind(ROW, 0.4, 0.7, "solid")
    assert layout(row) == [(0, 298, "solid"), (302, 900, "solid"), (900, 1000, "block")]
    assert row.breaks == ROW.breaks


def test_a_depth_goes_to_the_block_that_was_clicked_or_to_a_new_mark():
    row = span_edits.tie_depth(span_edits.tie_depth(ROW, 0.91, 0), 0.1, 12.5)
    assert [(m.at, m.kind, m.depth_m) for m in row.markers] == [(0.1, "mark", 12.5), (0.95, "run", 0)]
    assert span_edits.tie_depth(span_edits.tie_depth(row, 0.99, None), 0.105, None) == ROW


def test_a_false_marker_goes_and_a_false_run_block_becomes_a_spacer():
    row = replace(ROW, markers=(Marker(0.2, box_px=(190, 60, 210, 90)),))
    row = span_edits.delete_marker(span_edits.delete_marker(row, 0.2), 0.92)
    assert (row.markers, row.spans) == ((Marker(0.95, "spacer"),), ROW.spans)
    for at, message in ((0.2, "no marker"), (0.95, "make it solid")):
        with pytest.raises(ValueError, match=message):
            span_edits.delete_marker(row, at)


@pytest.mark.parametrize(
    ("through", "alpha_deg", "apex_deg"),
    [((0.276, 0.3, 0.324), 45, 90), ((0.324, 0.3, 0.276), 45, -90), ((0.188, 0.2, 0.188), 45, 0)],
)
def test_a_drawn_trace_is_a_plane_through_its_three_points(through, alpha_deg, apex_deg):
    row = set_trace(ROW, 0, through)
    (drawn,) = row.breaks
    assert (drawn.at, drawn.shape.alpha_deg) == pytest.approx((through[1], alpha_deg))
    assert drawn.shape.apex_deg == pytest.approx(apex_deg, abs=1e-6)
    assert (drawn.trace[0][1], drawn.trace[-1][1]) == (70, 130)
    assert row.spans[1].start == pytest.approx(through[1] + 0.002)


@pytest.mark.parametrize(("y", "index"), [(20, 0), (200, 1), (500, 2)])
def test_a_new_row_goes_where_it_lies(y, index):
    row = row_edits.drawn_row(TRAY, (0, y), (1000, y), 60)
    assert row_edits.add_row(TRAY, row).rows[index] == row
    assert row_edits.add_row(row_edits.reorder_row(TRAY, 0, 1), row).rows[2 - index] == row


@pytest.mark.parametrize(("end", "diameter_px"), [((0, 0), 60), ((9000, 0), 60), ((900, 0), 0)])
def test_a_row_that_cannot_be_one_is_refused(end, diameter_px):
    with pytest.raises(ValueError, match="A row"):
        row_edits.drawn_row(TRAY, (0, 0), end, diameter_px)


def test_a_lengthened_row_keeps_its_corrections_on_the_same_pixels():
    read = Row((0, 105), (1250, 105), 60, (Span(0, 1, "rubble"),))
    row = row_edits.move_row(TRAY, 0, read).rows[0]
    assert layout(row)[-2:] == [(720, 800, "block"), (800, 1000, "rubble")]
    assert row.point_at(row.breaks[0].at) == pytest.approx((300, 105))
    assert row.spans[1].origin == "mechanical"


def test_a_row_moved_onto_other_core_is_read_afresh():
    read = Row((0, 200), (1000, 200), 60, (Span(0, 1, "rubble"),))
    assert row_edits.move_row(TRAY, 0, read).rows[0] == read


def test_a_reversed_row_keeps_its_breaks_on_the_same_pixels():
    row = row_edits.reverse_row(TRAY, 0).rows[0]
    assert layout(row)[0] == (0, 100, "block")
    assert row.point_at(row.breaks[0].at) == pytest.approx((300, 100))
    assert row.breaks[0].shape.apex_deg == 150
    assert [span.origin for span in row.spans] == [None, None, None, None, "mechanical"]


positions = st.floats(-0.1, 1.1) | st.sampled_from([0, 0.298, 0.3, 0.302, 0.5, 0.6, 0.9, 1])
steps = st.tuples(st.integers(0, 6), positions, positions, st.sampled_from(KINDS), st.integers(0, 50))


@settings(deadline=None, max_examples=150, database=None)
@given(st.lists(steps, max_size=15))
def test_any_run_of_edits_leaves_a_valid_row(run):
    row = ROW
    for choice, a, b, kind, index in run:
        tray = replace(TRAY, rows=(row,))
        try:
            if choice == 0:
                row = span_edits.add_break(row, a)
            elif choice == 1 and row.breaks:
                row = span_edits.delete_break(row, index % len(row.breaks))
            elif choice == 2:
                row = span_edits.move_edge(row, index % (len(row.spans) + 1), a)
            elif choice == 3:
                row = span_edits.set_kind(row, min(a, b), max(a, b), kind)
            elif choice == 4:
                row = row_edits.reverse_row(tray, 0).rows[0]
            elif choice == 6 and row.breaks:
                row = set_trace(row, index % len(row.breaks), (a, b, a))
            elif choice == 5:
                drawn = row_edits.drawn_row(tray, (1000 * a, 100), (1000 * b, 100), 60)
                read = replace(drawn, spans=ROW.spans, breaks=ROW.breaks)
                row = row_edits.move_row(tray, 0, read).rows[0]
        except ValueError:
            continue
        check_row(row)
        assert all(any(s.kind == "solid" and s.start < d.at < s.end for s in row.spans) for d in row.doubts)
