from dataclasses import replace

import pytest
from log.log_kit import log_of, row, tray, values, zones

from lithoscope.drillcore.corrections.order import in_reading_order
from lithoscope.drillcore.records.correction import CoreLoss
from lithoscope.drillcore.records.tray import Break, Cross, JointShape, Row, Tray


def kinds(log):
    return [(found.kind, found.origin, found.origin_from) for found in log.fractures]


def test_every_meeting_of_solid_pieces_is_a_contact():
    log = log_of({"BH1 0-2.jpg": ["s200 s200 e30 s200 b20 s350", "s400 r100 s400"], "BH1 2-3.jpg": ["s900"]})
    assert kinds(log) == [
        ("break", "natural", "default"),
        ("gap", "natural", "default"),
        ("block", "natural", "default"),
        ("row end", "mechanical", "box"),
        ("tray end", "natural", "default"),
    ]
    assert [photo for photo, _, _ in log.fractures[-1].sides] == ["BH1 0-2.jpg", "BH1 2-3.jpg"]


@pytest.mark.parametrize(
    "rows", [["s60 {}60"], ["s60 e30 {}60"], ["s60 b30 {}60"], ["s60", "{}60"], ["e940 s60", "{}60"]]
)
def test_a_reviewer_makes_any_contact_mechanical_or_natural(rows):
    def logged(letter):
        log = log_of({"BH1 0-0.12.jpg": [text.format(letter) for text in rows]})
        return values(log, "rqd"), values(log, "rqd_high"), values(log, "fractures"), kinds(log)[0][2]

    assert logged("m") == ([100], [100], [0], "review")
    assert logged("n") == ([0], [0], [1], "review")


def test_a_sure_x_on_each_side_makes_a_break_mechanical():
    log = log_of({"BH1 0-1.jpg": ["s60 X60 x60"]})
    assert kinds(log) == [("break", "mechanical", "x mark"), ("break", "natural", "default")]
    assert (values(log, "rqd"), [found.marked for found in log.fractures]) == ([12], [True, True])


@pytest.mark.parametrize(("above", "origin"), [(0.89, "mechanical"), (0.1, "natural")])
def test_xs_count_across_a_row_s_end_but_only_beside_it(above, origin):
    rows = replace(row("s900"), crosses=(Cross(above),)), replace(row("s900", 1), crosses=(Cross(0.02),))
    assert kinds(log_of({"BH1 0-2.jpg": Tray((1100, 300), rows)}))[0][1] == origin


def test_tight_square_fresh_breaks_are_likelier_mechanical_and_raise_the_high_value():
    def logged(**shape):
        usual = JointShape(alpha_deg=85, gap_px=1, mismatch_px=0.5, stain=0)
        jointed = replace(row("s60 s60"), breaks=(Break(0.06, shape=replace(usual, **shape)),))
        log = log_of({"BH1 0-1.jpg": Tray((1100, 200), (jointed,))})
        return log.fractures[0].chance, values(log, "rqd")[0], values(log, "rqd_high")[0]

    chance, *rqds = logged()
    assert rqds == [0, 12]
    changes = {"gap_px": 8, "alpha_deg": 40, "mismatch_px": 6, "stain": 8}
    assert all(logged(**{name: value})[0] < chance for name, value in changes.items())
    assert logged(**changes)[1:] == (0, 0)


def test_no_piece_continues_across_known_loss():
    log = log_of({"BH1 0-0.62.jpg": ["e940 s60", "s60"]}, runs=[(0, 0.62, 0.5, 0.06)])
    assert (zones(log), values(log, "rqd"), values(log, "rqd_high")) == ([(0.06, 0.56)], [0], [0])


@pytest.mark.parametrize(
    ("rows", "lost"), [(["s400 s300"], (0.4, 0.7)), (["s100 r600"], (0.3, 0.6)), (["s700"], (0, 0.3))]
)
def test_known_loss_goes_between_pieces_so_that_they_sum_to_the_indices(rows, lost):
    log = log_of({"BH1 0-1.jpg": rows}, runs=[(0, 1, 0.3, 0.3)])
    assert (zones(log), values(log, "tcr")) == ([lost], [70])
    assert all(piece.to_m - piece.from_m == pytest.approx(piece.length_mm / 1000) for piece in log.pieces)


def test_a_piece_is_cut_only_where_its_run_leaves_no_other_place_for_the_loss():
    log = log_of({"BH1 0-2.jpg": ["s1000"]}, runs=[(0, 0.5), (0.5, 1.5, 1), (1.5, 2)])
    assert [(piece.from_m, piece.to_m, piece.length_mm) for piece in log.pieces] == [
        (0, 0.5, 500),
        (1.5, 2, 500),
    ]


def test_a_reviewer_can_place_loss_inside_rubble():
    log = log_of({"BH1 0-1.jpg": ["r600"]}, {"BH1 0-1.jpg": {"losses": (CoreLoss((250, 100)),)}})
    assert (zones(log), zones(log, "NI")) == ([(0.2, 0.6)], [(0, 0.2), (0.6, 1)])


@pytest.mark.parametrize(
    ("start", "snake", "starts"),
    [
        ("bottom-left", False, [(0, 3), (0, 2), (0, 1), (11, 3), (11, 2), (11, 1)]),
        ("top-right", False, [(21, 1), (21, 2), (21, 3), (10, 1), (10, 2), (10, 3)]),
        ("top-left", True, [(0, 1), (10, 2), (0, 3), (11, 1), (21, 2), (11, 3)]),
    ],
)
def test_of_two_boxes_end_to_end_each_is_read_from_its_own_corner(start, snake, starts):
    rows = tuple(Row((x, y), (x + 10, y), 0.8) for x in (0, 11) for y in (1, 2, 3))
    assert [each.start for each in in_reading_order(Tray((21, 4), rows), start, snake).rows] == starts


def test_rubble_is_never_shrunk_to_nothing():
    log = log_of({"BH1 0-0.8.jpg": ["s800 r200"]})
    (found,) = log.intervals
    assert (round(found.scr), round(found.rubble_m, 2)) == (89, 0.09)
    assert "too much for 0-0.8 m" in log.problems[0].problem


def test_an_interval_that_is_mostly_rubble_has_no_frequency():
    log = log_of({"BH1 0-1.jpg": tray("r400 s300 r300"), "BH1 1-2.jpg": tray("r200 s300 s300 r200")})
    assert (values(log, "fracture_code"), values(log, "fractures")) == (["NI", None], [1, 2])
    assert values(log, "fractures_per_m") == [None, round(2 / 0.6, 1)]


def test_the_further_apart_two_pieces_lie_the_less_likely_their_contact_is_mechanical():
    chances = [log_of({"BH1 0-1.jpg": [f"s300 {gap} s300"]}).fractures[0].chance for gap in ("", "e8", "e40")]
    assert chances[0] > 0.5 > chances[1] > 0.1 > chances[2]
