from dataclasses import replace

import numpy as np
import pytest
from log.log_kit import FULL, depths, log_of, row, tray, values, zones

from lithoscope.drillcore.indices.doubts import doubts_of
from lithoscope.drillcore.indices.ratings import rqd_rating, spacing_rating
from lithoscope.drillcore.records.correction import CoreLoss
from lithoscope.drillcore.records.tray import Break, JointShape, Span, Tray


def only(rows, name="BH1 0-1.jpg", **more):
    (interval,) = log_of({name: rows}, **more).intervals
    return interval


def test_the_48_inch_run():
    core = tray("s254 r200 s190.5 r200 s203.2", length=1219.2)
    assert round(only(core, "BH1 0-4ft.jpg", row_length_m=1.2192).rqd) == 53


def test_the_200_cm_run():
    assert only(["s380 s170 r300 s90", "s80 s200 s350"], "BH1 0-2.jpg").rqd == pytest.approx(55)


def test_the_150_cm_run():
    found = only(["s120 s80 s250 s50 s140 s90", "s320 s110 s40 s180"], "BH1 0-1.5.jpg")
    assert (round(found.rqd, 1), found.tcr, found.scr) == (74.7, 92, 92)
    assert (found.fractures, found.loss_m) == (9, 0.12)


@pytest.mark.parametrize(("per_m", "rqd"), [(5, 90.98), (10, 73.58), (20, 40.60)])
def test_random_joints_give_priest_and_hudson_s_rqd(per_m, rqd):
    joints = np.cumsum(np.random.default_rng(per_m).exponential(1000 / per_m, 700 * per_m))

    def text(metre):
        inside = joints[(joints > 1000 * metre) & (joints < 1000 * (metre + 1))]
        return " ".join(f"s{size}" for size in np.diff([1000 * metre, *inside, 1000 * (metre + 1)]))

    photos = {f"BH1 {top}-{top + 3}.jpg": [text(top + n) for n in range(3)] for top in range(0, 600, 3)}
    (whole,) = log_of(photos, per="length", every_m=600).intervals
    assert whole.rqd == pytest.approx(rqd, abs=1.5)
    assert whole.fractures_per_m == pytest.approx(per_m, rel=0.05)


def test_a_piece_of_exactly_100_mm_counts_and_is_doubtful():
    found = only(["r333.3 s100 n99.9 n94"])
    assert (found.rqd_low, found.rqd, found.rqd_high) == (0, 10, 19.99)


def test_a_mechanical_break_joins_pieces_and_is_no_fracture():
    log = log_of({"BH1 0-1.jpg": ["s60 m60 s60"]})
    assert (values(log, "rqd"), values(log, "rqd_low"), values(log, "fractures")) == ([12], [12], [1])
    assert [found.origin for found in log.fractures] == ["mechanical", "natural"]
    assert [(piece.in_rqd, piece.joined) for piece in log.pieces] == [
        (True, False),
        (True, True),
        (False, False),
    ]


def test_unsound_rock_stays_in_the_denominator():
    found = only(["s500 u300 m200"])
    assert (found.rqd, found.rqd_high, found.scr) == (70, 70, 100)


@pytest.mark.parametrize("doubtful", ["?", "x"])
def test_a_doubtful_or_marked_break_is_natural_until_accepted(doubtful):
    rows = [f"s60 {doubtful}60"]
    assert (only(rows).rqd, only(rows).rqd_high) == (0, 12)
    accepted = only(rows, corrected={"BH1 0-1.jpg": {"tray": tray(*rows), "accepted_by": "AB"}})
    assert (accepted.rqd_high, accepted.reviewed) == (0, True)


def test_a_possible_break_lowers_the_low_value():
    found = only(Tray((1100, 200), (replace(row("s300"), doubts=(Break(0.05, 0.3),)),)))
    assert (found.rqd_low, found.rqd) == (25, 30)


def test_the_runner_up_reading_sets_the_range_and_the_doubts_by_what_is_at_stake():
    rivals = Span(0.08, 0.15, "rubble", 0.3), Span(0.45, 0.57, "solid", 0.45), Span(0.8, 0.9, "solid", 0.2)
    read = replace(row("s400 r300 e300"), rivals=rivals, doubts=(Break(0.36, 0.4),))
    log = log_of({"BH1 0-1.jpg": Tray((1100, 200), (read,))})
    assert [values(log, index) for index in ("rqd_low", "rqd", "rqd_high")] == [[21], [40], [52]]
    assert [(doubt.kind, round(doubt.stake_mm)) for doubt in doubts_of(log.photos[0], log.pieces)] == [
        ("rubble", 120),
        ("solid", 150),
        ("empty", 100),
        ("possible break", 40),
    ]


@pytest.mark.parametrize(
    ("rows", "rqd", "high", "fractures"),
    [
        (["r940 s60", "s60"], 6, 6, 0),
        (["r930 s60 e10", "e10 s60"], 6, 6, 0),
        (["r900 s60", "s60"], 0, 6, 1),
        (["r930 s60 b10", "s60"], 0, 0, 1),
    ],
)
def test_a_piece_continues_into_the_next_row_only_from_end_to_end(rows, rqd, high, fractures):
    found = only(rows, "BH1 0-2.jpg")
    assert (found.rqd_low, found.rqd, found.rqd_high, found.fractures) == (0, rqd, high, fractures + 1)


def test_a_piece_continues_into_the_next_tray_but_not_over_a_missing_one():
    assert values(log_of({"BH1 0-1.jpg": ["r940 s60"], "BH1 1-2.jpg": ["s60"]}), "rqd") == [6, 6]
    apart = log_of({"BH1 0-1.jpg": ["r940 s60"], "BH1 2-3.jpg": ["s60"]})
    assert (values(apart, "rqd"), depths(apart), zones(apart)) == ([0, 0], [(0, 1), (2, 3)], [(2.06, 3)])


@pytest.mark.parametrize(
    ("middle", "fractures"),
    [(replace(row("r900 s60", 1, 960), open_ends=(False, True)), 0), (row("r540 s60", 1, 600), 1)],
)
def test_no_piece_continues_from_a_row_that_is_cut_or_partly_found(middle, fractures):
    found = only(Tray((1100, 400), (row("r1000"), middle, row("s60 r940", 2))), "BH1 0-3.jpg")
    assert (found.rqd, found.rqd_high, found.fractures) == (0, 4, fractures + 1)


def test_a_piece_continues_in_a_close_crop_where_another_row_shows_the_wall():
    rows = replace(row("r940 s60"), open_ends=(True, True)), row("s60 r940", 1)
    assert only(Tray((1100, 300), rows), "BH1 0-2.jpg").rqd == 6


def test_a_piece_continues_from_one_scan_into_the_next():
    scan = Tray((1000, 64), (replace(row("s60 r880 s60"), open_ends=(True, True)),))
    assert values(log_of({"BH1 0-1.jpg": scan, "BH1 1-2.jpg": scan}), "rqd") == [6, 6]


def test_assumed_loss_is_not_put_inside_a_piece():
    log = log_of({"BH1 0-1.2.jpg": ["s900 s100"], "BH1 1.2-2.2.jpg": ["s1000"]})
    assert zones(log) == [(0.9, 1.1)]


def test_a_gap_in_the_tray_takes_no_depth():
    log = log_of({"BH1 10-10.6.jpg": ["s300 e200 b50 s300"]})
    assert [(piece.from_m, piece.to_m) for piece in log.pieces if piece.kind == "solid"] == [
        (10, 10.3),
        (10.3, 10.6),
    ]
    assert (values(log, "tcr"), zones(log)) == ([100], [])


def test_overfill_shrinks_rubble_first_then_solid_by_a_twentieth():
    shrunk = only(["s400 r600"], "BH1 0-0.8.jpg")
    assert (shrunk.tcr, shrunk.scr, shrunk.rubble_m) == (100, 50, pytest.approx(0.4))
    assert only(["s840"], "BH1 0-0.8.jpg").rqd == 100
    log = log_of({"BH1 0-0.8.jpg": ["s850"]})
    assert "cannot hold its 0.85 m" in log.problems[0].problem
    assert (values(log, "rqd"), values(log, "sound_share"), log.pieces[0].length_mm) == ([None], [100], 850)


def test_rubble_and_loss_have_codes_and_no_frequency():
    log = log_of({"BH1 0-3.jpg": ["s500 s500", "r1000"]}, per="length", every_m=1)
    assert values(log, "fracture_code") == [None, "NI", "NR"]
    assert values(log, "fractures_per_m") == [2, None, None]
    assert values(log, "sound_share") == [100, 0, None]
    assert (zones(log, "NI"), zones(log)) == ([(1, 2)], [(2, 3)])


def test_one_piece_among_rubble_is_not_unfractured_rock():
    found = only(["r90 s200 r90"])
    assert (found.fractures_per_m, found.spacing_mm, found.rmr_spacing) == (
        pytest.approx(5),
        pytest.approx(200),
        10,
    )


def test_without_depths_only_the_sound_share_is_given():
    log = log_of({"IMG_079.JPG": ["s300 s50 r250"]})
    (found,) = log.intervals
    assert (found.from_m, found.tcr, found.scr, found.rqd, found.sound_share) == (None, None, None, None, 50)
    assert not log.problems and log.pieces[0].from_m is None and log.fractures[0].depth_m is None


def test_a_fracture_on_a_boundary_counts_once_below_it():
    log = log_of({"BH1 0.1-1.1.jpg": ["s200 s300 s500"]}, per="length", every_m=0.3)
    assert depths(log) == [(0.1, 0.3), (0.3, 0.6), (0.6, 0.9), (0.9, 1.1)]
    assert (values(log, "fractures"), values(log, "rqd")) == ([0, 1, 1, 0], [100] * 4)
    assert values(log, "partial") == [True, False, False, True]


def test_the_user_s_intervals_cover_only_what_was_photographed():
    photos = {"BH1 0-3.jpg": FULL, "BH1 6-9.jpg": FULL}
    log = log_of(photos, per="table", intervals=[(0.5, 2), (2, 7), (20, 30)])
    assert (depths(log), values(log, "partial")) == ([(0.5, 2), (2, 3), (6, 7)], [False, True, True])


def test_placed_loss_parts_pieces_and_takes_what_is_lacking():
    losses = (CoreLoss((350, 100)), CoreLoss((800, 100), 0.1))
    log = log_of({"BH1 0-1.5.jpg": ["s300 m400 s300"]}, {"BH1 0-1.5.jpg": {"losses": losses}})
    assert zones(log) == [(0.3, 0.7), (1.1, 1.2)]
    assert not any(piece.joined for piece in log.pieces)


def test_more_loss_than_fits_is_a_problem():
    log = log_of({"BH1 0-1.jpg": ["s500 s400"]}, {"BH1 0-1.jpg": {"losses": (CoreLoss((550, 100), 0.5),)}})
    assert "leaves room for 0.14" in log.problems[0].problem


def test_a_value_on_a_limit_belongs_to_the_higher_class():
    assert [rqd_rating(rqd) for rqd in (24.9, 25, 50, 75, 90)] == [
        *(("very poor", 3), ("poor", 8), ("fair", 13), ("good", 17), ("excellent", 20))
    ]
    assert [spacing_rating(mm) for mm in (19, 20, 60, 200, 600, 2000)] == [
        *(("extremely close", 5), ("very close", 5), ("close", 8)),
        *(("medium", 10), ("wide", 15), ("very wide", 20)),
    ]


def test_a_joint_s_gap_is_scaled_and_an_unwrapped_scan_has_no_alpha():
    jointed = replace(row("s500 s500"), breaks=(Break(0.5, shape=JointShape(60, 2, gap_px=4)),))
    photos = {"a.jpg": Tray((1100, 200), (jointed,))}
    (plain,), (scan,) = (log_of(photos, row_length_m=0.5, unwrapped=flag).fractures for flag in (None, True))
    assert (plain.alpha_deg, plain.gap_mm, scan.alpha_deg, scan.gap_mm) == (60, 2, None, 2)


def test_a_gap_too_tight_to_state_still_raises_the_chance_of_a_mechanical_break():
    breaks = tuple(Break(at, shape=JointShape(gap_px=gap_px)) for at, gap_px in ((0.3, 2), (0.6, 6)))
    tight, open_ = log_of(
        {"a.jpg": Tray((1100, 200), (replace(row("s300 s300 s400"), breaks=breaks),))}
    ).fractures
    assert (tight.gap_mm, open_.gap_mm) == (None, 6) and tight.chance > 0.5 > open_.chance


def test_photos_are_ranked_by_problem_then_by_range():
    log = log_of({"BH1 0-1.jpg": ["s980"], "BH1 1-2.jpg": ["s700 s90 ?90 ?90"], "BH1 2-2.5.jpg": ["s980"]})
    sure, doubtful, overfull = log.photos
    assert sure.doubt == 0 < doubtful.doubt < overfull.doubt
    assert "0.27 m of its rock may or may not count" in doubtful.doubts[0]
