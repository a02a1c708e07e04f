from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.sample_logs import ROW, TRAY, sample_log, with_first, with_site

from lithoscope.drillcore.records.drilling import Station
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Interval, LoggedMarker
from lithoscope.drillcore.records.site import Leg, Stratum
from lithoscope.reports.core.depth_log import BAR_PAINTS, SheetDrawing
from lithoscope.reports.core.drawing import ACCENT
from lithoscope.reports.core.holes import holes_of
from lithoscope.reports.core.overlay import ARROW, BANDS, LEADER, TIED, UNTIED, Box, lettered_boxes, overlay
from lithoscope.reports.core.rock_mass import MIDDLE, RADIUS, stereonet
from lithoscope.reports.core.sheets import HEAD_PT, PT_PER_M, sheets_of, trimmed
from lithoscope.reports.core.strata import cut_strata
from lithoscope.reports.core.units import Unit


def test_totals_are_weighted_by_length_and_skip_what_was_not_measured(tmp_path):
    intervals = [
        Interval("A", *depths, (), rqd=rqd) for *depths, rqd in ((0, 1, 100), (1, 4, 20), (9, 10, None))
    ]
    (hole,) = holes_of(replace(sample_log(tmp_path, []), intervals=tuple(intervals)))
    assert (hole.totals.rqd, hole.totals.length_m, hole.totals.tcr) == (40, 5, None)


def test_a_photo_that_is_not_counted_is_not_drawn(tmp_path):
    log = sample_log(tmp_path)
    (hole,) = holes_of(replace(log, photos=(log.photos[0], replace(log.photos[1], counted=False))))
    assert {item.photo for _, item in hole.pieces + hole.fractures} == {log.photos[0].name}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.sets(st.integers(0, 40), min_size=1, max_size=12), st.floats(0, 1), st.integers(5, 2000))
def test_sheets_fit_and_show_all_the_core_to_scale(tmp_path_factory, tops, offset_m, scale):
    (hole,) = holes_of(sample_log(tmp_path_factory.getbasetemp(), [("A", top + offset_m) for top in tops]))
    sheets = [trimmed(sheet, hole) for sheet in sheets_of(hole, scale, 560)]
    assert max(sheet.height for sheet in sheets) <= 560.01
    drawn_pt = sum(s.y(base_m) - s.y(top_m) for s in sheets for (top_m, base_m), _ in s.on_it(hole.pieces))
    assert drawn_pt == pytest.approx(0.9 * len(tops) * PT_PER_M / scale, abs=0.01)
    assert sum(len(sheet.on_it(hole.fractures)) for sheet in sheets) == len(hole.fractures)


def test_a_long_gap_takes_no_paper(tmp_path):
    (hole,) = holes_of(sample_log(tmp_path, [("A", 0.0), ("A", 5000.0)]))
    assert [sheet.reach for sheet in sheets_of(hole, 50, 570)] == [(0, 10), (5000, 5010)]


def words_on(drawing):
    return [words for texts in drawing.texts.values() for *_, words in texts]


@pytest.mark.parametrize(("base_m", "tops_m", "listed"), [(30, [0, 10, 20], 0), (31, [0], 1)])
def test_strata_are_drawn_for_two_sheets_beyond_the_core(tmp_path, base_m, tops_m, listed):
    (hole,) = holes_of(with_site(sample_log(tmp_path), Stratum(0, 5, "CLAY"), Stratum(5, base_m, "SHALE")))
    sheets = sheets_of(hole, 50, 570)
    assert [sheet.reach.top_m for sheet in sheets] == tops_m
    assert [each.description for each in cut_strata(hole, sheets, 600)] == ["SHALE"] * listed


@pytest.mark.parametrize("unit", ["m", "ft"])
@pytest.mark.parametrize(
    ("base", "end"), [(30, 30), (29.9, 29.9), (25, 25), (30.001, 30), (25, 30), (30, 400)]
)
def test_the_end_of_the_hole_is_lettered_once_wherever_it_falls(tmp_path, unit, base, end):
    base_m, end_m = (depth * Unit(unit).metres for depth in (base, end))
    log = with_site(sample_log(tmp_path, [("BH-1", 0.0), ("BH-1", base_m - 1)]), final_depth_m=end_m)
    (hole,) = holes_of(replace(log, unit=unit))
    whole = sheets_of(hole, 50, 570)
    for sheets in (whole, [trimmed(sheet, hole) for sheet in whole]):
        drawings = [SheetDrawing(hole, sheet, 600) for sheet in sheets]
        assert sum(words_on(each).count(f"End of hole at {end:.2f} {unit}") for each in drawings) == 1
        assert all(y < each.height for each in drawings for own in each.texts.values() for _, y, _ in own)


def test_a_stratum_that_ends_at_a_sheet_s_base_has_its_depth(tmp_path):
    (hole,) = holes_of(with_site(sample_log(tmp_path), Stratum(0, 10, "SHALE")))
    assert "10.00" in words_on(SheetDrawing(hole, sheets_of(hole, 50, 570)[0], 600))


def test_a_bar_has_its_intervals_depths_and_value(tmp_path):
    (hole,) = holes_of(sample_log(tmp_path, [("A", 10.0)]))
    drawing = SheetDrawing(hole, sheets_of(hole, 50, 570)[0], 600)
    ((top_left, _, bottom_right, _),) = drawing.shapes[BAR_PAINTS["tcr"]]
    left, right, _ = drawing.tracks["bars"]
    assert (*top_left, *bottom_right) == pytest.approx(
        (left, HEAD_PT, left + 0.9 * (right - left), HEAD_PT + PT_PER_M / 50)
    )


@pytest.mark.parametrize(
    ("start", "end", "tip_x"), [((0, 100), (1000, 100), max), ((1000, 100), (0, 100), min)]
)
def test_the_arrow_points_down_the_hole(tmp_path, start, end, tip_x):
    tray = replace(TRAY, rows=(replace(ROW, start=start, end=end),))
    (arrow,) = overlay(replace(sample_log(tmp_path).photos[0], tray=tray), [], [], [], Unit("m")).shapes[
        ARROW
    ]
    assert tip_x(arrow)[1] == 100
    assert abs(arrow[0][0] - start[0]) < 1


def test_counted_pieces_are_marked_with_their_lengths(tmp_path):
    log = sample_log(tmp_path, [("A", 0.0)])
    drawing = overlay(log.photos[0], log.pieces, log.fractures, [], Unit("m"))
    assert [(band[0][0], band[1][0]) for band in drawing.shapes[BANDS["sound"]]] == [(0, 500), (550, 800)]
    assert [words for texts in drawing.texts.values() for *_, words in texts] == ["1", "500", "250"]


def test_markers_are_drawn_with_their_depths(tmp_path):
    photo = sample_log(tmp_path).photos[0]
    tied = LoggedMarker("A", photo.name, 1, "run", (500, 100), depth_m=3.048, used=True)
    drawing = overlay(
        photo, [], [], [tied, replace(tied, kind="sample", depth_m=None, used=False)], Unit("ft")
    )
    assert [pin[0] for pin in drawing.shapes[TIED] + drawing.shapes[UNTIED]] == [(500, 100)] * 2
    assert {"10.00 ft", "Sample"} <= {words for texts in drawing.texts.values() for *_, words in texts}


@pytest.mark.parametrize("x_px", [0, 240, 1000])
def test_crowded_markers_labels_cover_no_other_words_and_stay_on_the_photo(tmp_path, x_px):
    log = sample_log(tmp_path, [("A", 0.0)])
    markers = [LoggedMarker("A", "", 1, "run", (abs(x_px - 9 * n), 100), depth_m=100 + n) for n in range(6)]
    drawing = overlay(log.photos[0], log.pieces, [], markers, Unit("m"))
    assert {f"10{n}.00 m" for n in range(6)} <= set(words_on(drawing)) and len(drawing.shapes[LEADER]) == 6
    boxes, photo = list(lettered_boxes(drawing)), Box(-0.01, -0.01, 1000.01, 200.01)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(photo.nearest(corner) == corner for box in boxes for corner in (box[:2], box[2:]))


def test_levels_follow_the_survey_before_the_collar(tmp_path):
    log = with_site(sample_log(tmp_path), level_m=100, course=(Leg(0, 30, 0),))
    survey = {hole_key("BH-1"): (Station(0, 0, 90), Station(20, 0, -30))}
    assert holes_of(log)[0].level(30) == "85.00"
    assert holes_of(replace(log, drilling=replace(log.drilling, survey=survey)))[0].level(30) == "100.00"


def test_a_pole_lies_opposite_the_dip_on_an_equal_area_net(tmp_path):
    log = sample_log(tmp_path)
    assert stereonet(holes_of(log)[0]) is None
    net = stereonet(holes_of(with_first(log, "fractures", dip_deg=60, dip_direction_deg=90))[0])
    (pole,) = (shape for paint, shapes in net.shapes.items() if paint.fill == ACCENT for shape in shapes)
    assert (pole[1][0], pole[0][1]) == pytest.approx((MIDDLE - RADIUS * 0.5**0.5, MIDDLE))
