import pytest
from log.log_kit import blamed, depths
from writing.writing_kit import HALF_FULL, OTHER_ROCK, board, ends, log_with, said

from lithoscope.drillcore.placing.markers import possible_depths
from lithoscope.drillcore.records.correction import Correction, Depths
from lithoscope.drillcore.records.reading import Line, Writing
from lithoscope.reports.core.tables import hole_summaries


@pytest.mark.parametrize(
    ("text", "hole", "box"),
    [
        ("BH-12; Box 4; 125.0-128.0", "BH-12", 4),
        ("HOLE ID: 21/07A; TRAY No. 41; FROM 125.00m TO 128.00m", "21/07A", 41),
        ("Project\tJ2041; Borehole\tBH3A; From (m)\t125.0; To (m)\t128.0", "BH3A", None),
        ("Job No. GE1123; DDH 045; Depth from\tDepth to; 125\t128", "DDH 045", None),
        ("CKB. 777-02; 9W.28; NHT. 125,0-128,0", "777-02", None),
        ("孔号：ZK1203; 孔深 125.00~128.00米", "ZK1203", None),
        ("Sondaje: SD-7; Caja 9; Desde: 125,00 Hasta: 128,00", "SD-7", 9),
        ("RC12; Date 04.10.2021; FROM: 125.0; TO: 128.0; Boxes 41-42", "RC12", 41),
        ("BH1 Box 3 125.0 - 128.0 m", "BH1", 3),
        ("AB-DD-7; UHT:1250-1280", "AB-DD-7", None),
        ("AB-DD-7; 12S,O-128.0", "AB-DD-7", None),
        ("AB-DD-7; 125 0-128.0", "AB-DD-7", None),
        ("AB-DD-7; 1250128,0", "AB-DD-7", None),
        ("HQ3; Borehole\tBH4\t125-00 - 128-00", "BH4", None),
        ("BH4\t11 NOV 2020; Wet core\tSunny; Depth from (m)\tDepth to (m); 125\t128", "BH4", None),
        ("BH1; 125.0-126.5\t126.5-128.0", "BH1", None),
    ],
)
def test_a_lone_board_is_borne_out_by_its_rock(text, hole, box):
    [photo] = (log := log_with([text])).photos
    assert (photo.hole, photo.place.box, photo.from_m, photo.to_m) == (hole, box, 125, 128)
    assert photo.place.source == "board" and not log.problems


@pytest.mark.parametrize(
    "text", ["", "Box 7-10", "Run 2 of 5", "04.07.2021", "Tel 0113 245 248", "BH1; 125.0", "10; 20; 40"]
)
def test_other_numbers_are_no_depths(text):
    log = log_with([text])
    assert ends(log) == [None] and not log.problems


@pytest.mark.parametrize("text", ["BH1; 125.0-126.5", "BH1; 120.0-128.0", "BH1; 125.0-728.0"])
def test_depths_that_the_rock_does_not_fit_are_left_blank(text):
    assert ends(log_with([text])) == [None]


def test_neighbours_bear_out_a_box_that_lost_much_core():
    log = log_with(["BH1; 117.0-120.0", "BH1; 120.0-128.0", "BH1; 128.0-131.0"])
    assert ends(log) == [(117, 120), (120, 128), (128, 131)]


def test_a_doubtful_figure_is_settled_by_a_neighbour_or_not_at_all():
    doubtful = board("BH1; 12.1-15.0", others=[("12.4-15.0", 0.6)])
    log = log_with(["BH1; 3.0-6.0", doubtful], rows={1: ("s900 e100",) * 3})
    assert ends(log) == [(3, 6), None] and '"12.1-15.0"' in said(log)
    assert ends(log_with(["BH1; 9.4-12.4", doubtful], rows={1: ("s900 e100",) * 3}))[1] == (12.4, 15)


@pytest.mark.parametrize("text", ["106.0-", "BH1"])
def test_an_illegible_board_fills_the_gap_between_its_neighbours_if_its_rock_does(text):
    def logged(top_m):
        return log_with(["BH1; 103.0-106.0", text, f"BH1; {top_m}.0-{top_m + 3}.0"], rows={1: OTHER_ROCK})

    assert ends(logged(109))[1] == (106, 109) and logged(109).photos[1].place.source == "neighbours"
    assert ends(logged(112))[1] is None and blamed(logged(112)) == ["IMG_701.JPG"]


def test_a_figure_that_was_missed_comes_from_the_box_before():
    missed = board("BH1; 4.5-172")
    assert ends(log_with(["BH1; 11.5-14.5", missed], rows={1: ("s900 e100",) * 3}))[1] == (14.5, 17.2)


def test_a_comma_read_as_a_one_yields_to_the_precision_of_the_other_boards():
    doubtful = board("BH1; 17611-179", others=[("176.1-179", 1.0), ("1761-179", 0.4)])
    others = [f"BH1; {top}.0-{top + 3}.0" for top in range(0, 24, 3)]
    assert ends(log_with([*others, doubtful], rows={8: OTHER_ROCK}))[-1] == (176.1, 179)


def test_an_s_in_a_hole_s_number_is_a_five_where_it_may_be():
    assert log_with([board("0.0-3.0; AB-S3", others=[("AB-53", 0.1)])]).photos[0].hole == "AB-53"
    assert log_with(["0.0-3.0; AB-S3"]).photos[0].hole == "AB-S3"


def test_depths_on_a_box_s_edges_are_at_its_first_and_last_corners():
    def edges(base_at):
        return Writing(
            (Line("12.0", (50, 50), (110, 50), 20), Line("15.0", base_at, (base_at[0] + 60, 350), 20))
        )

    assert ends(log_with([edges((980, 350))])) == [(12, 15)]
    assert ends(log_with([edges((400, 350))])) == [None]


def test_a_unit_is_written_or_given_and_never_inferred_from_recovery():
    assert ends(log_with(["Depth: 3,980 - 3,990 ft"])) == [(1213.104, 1216.152)]
    assert ends(log_with(["B-7; 120-130"], units="ft")) == [(36.576, 39.624)]
    assert ends(log_with(["B-7; 120-130"])) == [None]
    bare = log_with([f"B-7; {top}-{top + 10}" for top in (100, 110, 120)])
    assert not depths(bare) and "--units ft" in said(bare)
    assert ends(log_with(["B-7; 100-110 ft", "B-7; 110-120"]))[1] == (33.528, 36.576)
    poor = log_with(["BH1; 13.8-21.1", "BH1; 21.1-28.0"])
    assert depths(poor) == [(13.8, 21.1), (21.1, 28)] and "only one end" in said(poor)


@pytest.mark.parametrize(
    "text", ["1,012.0 - 1,015.0 m", "1.012,0 - 1.015,0", "1 012,0 - 1 015,0", "1'012-1'015 m"]
)
def test_thousands_may_be_grouped(text):
    assert ends(log_with([f"Hole BH7; {text}"])) == [(1012, 1015)]


@pytest.mark.parametrize(
    ("holes", "tops"),
    [
        (["BH1.1", "BH1.1", "BH1.2"], [0, 3, 21]),
        (["BH1B", "BH1B", "BH18"], [0, 3, 21]),
        (["BH1"] * 3 + ["BH2"] * 2, [0, 3, 6, 9, 12]),
    ],
)
def test_two_names_that_are_read_clearly_are_two_holes(holes, tops):
    log = log_with([f"Hole {hole}; {top}.0-{top + 3}.0" for hole, top in zip(holes, tops, strict=True)])
    assert [(photo.hole, photo.from_m) for photo in log.photos] == list(zip(holes, tops, strict=True))
    assert not log.problems


@pytest.mark.parametrize(
    "line",
    [
        "Hole Box {box}",
        "Hole\tCAJA{box}",
        "KST {box}",
        "Hole 12/03/21",
        "11 NOV 2020",
        "MARCH 2021",
        "Hole 12.03.21",
        "4 MAY 21",
    ],
)
def test_a_date_or_a_box_s_number_is_no_hole(line):
    log = log_with([f"{line.format(box=box)}; {3 * box}.0-{3 * box + 3}.0" for box in (11, 12, 13)])
    assert [(photo.hole, photo.from_m) for photo in log.photos] == [("unnamed", top) for top in (33, 36, 39)]


def test_a_misread_word_for_box_names_no_hole_even_on_a_lone_board():
    assert log_with(["BOK 12; 33.0-36.0"]).photos[0].hole == "unnamed"


def test_a_photo_that_is_out_of_its_turn_is_not_put_in_a_gap_that_it_happens_to_fit():
    tops = {10: 100, 12: 106, 13: 109, 14: 112, 15: 115}
    boards = {f"BH1 box {box}.jpg": f"{top}.0-{top + 3}.0" for box, top in tops.items()}
    log = log_with(boards | {"BH1 box 13 again.jpg": ""}, rows={5: OTHER_ROCK})
    assert ends(log) == [*((top, top + 3) for top in tops.values()), None]


def test_where_two_boards_overlap_neither_is_used_without_a_word():
    log = log_with([f"BH1; {depths}" for depths in ("10.0-13.0", "13.0-16.4", "16.0-19.2", "19.2-22.2")])
    assert blamed(log) == ["IMG_701.JPG", "IMG_702.JPG"] and ends(log)[::3] == [(10, 13), (19.2, 22.2)]


def test_a_hole_s_number_may_be_its_box_s_too():
    assert log_with(["RC3; Box 3; 6.0-9.0"]).photos[0].hole == "RC3"


def test_a_faint_rival_reading_does_not_put_a_box_in_a_hole_that_the_table_has():
    log = log_with([board("6.0-9.0; RC671", others=[("RC571", 0.03)])], known=["RC571"])
    assert not depths(log) and "may be of RC671" in said(log)


def test_one_stray_mark_for_feet_does_not_change_the_other_boards_unit():
    log = log_with(["BH1; 10.0-13.0", "BH1; 13.0-16.0", "BH1; 16.0-19.0'"])
    assert ends(log)[:2] == [(10, 13), (13, 16)]


def test_numbers_that_count_the_pieces_are_no_depths_but_those_at_each_metre_are():
    def marked(count):
        numbers = iter(range(155, 999))

        def row(size_mm):
            return " ".join(f"W0={next(numbers)} s{size_mm}" for _ in range(count))

        rows = {box: [row(990 // count - 20 * box - 7 * at) for at in range(5)] for box in range(3)}
        return ends(log_with([""] * 3, rows=rows))

    assert marked(2) == marked(3) == marked(4) == [None] * 3
    assert marked(1)[:2] == [(155, 160), (160, 165)]


def test_a_board_that_names_another_hole_than_the_file_is_a_problem():
    log = log_with({"BH7 12-15.jpg": "Hole BH8; 12.0-15.0"})
    assert log.photos[0].hole == "BH7" and "says BH7, but its board says BH8" in said(log)
    assert not log_with({"Site-BH7 12-15.jpg": "Hole BH-07; 12.0-15.0"}).problems


def test_boxes_are_placed_by_their_boards_in_whatever_order_they_were_taken():
    tops = [12, 9, 0, 6, 3, 15]
    log = log_with([f"BH1; {top}.0-{top + 3}.0" for top in tops])
    assert ends(log) == [(top, top + 3) for top in tops] and not log.problems


def test_one_depth_on_each_box_s_first_corner_is_enough():
    def corner(top_m):
        return Writing((Line(f"{top_m:.2f}", (50, 50), (110, 50), 20),))

    log = log_with([corner(top_m) for top_m in (40, 43, 46, 49)], rows={1: OTHER_ROCK, 3: OTHER_ROCK})
    assert ends(log)[:3] == [(40, 43), (43, 46), (46, 49)]


def test_a_camera_s_folder_may_hold_several_holes_and_a_slip_of_the_pen():
    holes = ["AB-51", "AB-S1", "AB-57", "AB-51", "", "AB-52", "AB-52"]
    tops = [0, 3, 6, 9, 0, 3, 6]
    texts = [f"{hole}; 9W.{top // 3 + 1}; {top}.0-{top + 3}.0" for hole, top in zip(holes, tops, strict=True)]
    log = log_with(texts)
    assert [photo.hole for photo in log.photos] == ["AB-51"] * 4 + ["AB-52"] * 3
    assert [photo.place.box for photo in log.photos] == [1, 2, 3, 4, 1, 2, 3]
    assert blamed(log) == ["IMG_702.JPG"] and all(photo.counted for photo in log.photos)


def test_a_name_that_may_be_misread_joins_the_hole_that_it_continues():
    def written(hole, top):
        return board(f"{top}.0-{top + 3}.0; {hole}", others=[("BH 21", 0.5)] * (hole == "BH 27"))

    log = log_with([written(hole, 3 * box) for box, hole in enumerate(["BH 21"] * 3 + ["BH 27"] * 2)])
    assert {photo.hole for photo in log.photos} == {"BH 21"} and all(ends(log))


def test_two_rigs_boxes_may_alternate():
    log = log_with([f"{hole}; {top}.0-{top + 3}.0" for top in (0, 3, 6) for hole in ("BH1", "BH2")])
    assert [photo.hole for photo in log.photos] == ["BH1", "BH2"] * 3 and not log.problems


def test_a_hole_is_spelled_as_its_table_or_its_folder_has_it():
    assert log_with(["AB-S1; 0.0-3.0"], known=["AB 51"]).photos[0].hole == "AB 51"
    assert log_with({"/site/BH7/IMG_1.JPG": "0.0-3.0"}).photos[0].hole == "BH7"


def test_a_box_taken_twice_counts_once_and_a_board_left_unchanged_places_nothing():
    twice = log_with(["BH1; 0.0-3.0", "BH1; 0.0-3.0"])
    assert [photo.counted for photo in twice.photos] == [True, False] and not twice.problems
    worded = log_with(["BH1 WET; 0.0-3.0", "BH1 DRY; 0.0-3.0"], rows={1: OTHER_ROCK})
    assert [photo.counted for photo in worded.photos] == [False, True] and not worded.problems
    unchanged = log_with(["BH1; 0.0-3.0", "BH1; 0.0-3.0"], rows={1: OTHER_ROCK})
    assert ends(unchanged) == [(0, 3), None] and "no twin" in said(unchanged)
    halves = log_with(
        ["BH1; 0.0-3.0", "BH1; 3.0-6.0", "BH1; 3.0-6.0"], rows={1: HALF_FULL, 2: OTHER_ROCK[:1]}
    )
    assert ends(halves) == [(0, 3), None, None]


@pytest.mark.parametrize(
    ("name", "text", "rows", "used", "source"),
    [
        ("BH1 13.5-16.jpg", "13.0-16.0", HALF_FULL, (13, 16), "board"),
        ("BH1 21-23.jpg", "20.0-23.0", None, (20, 23), "board"),
        ("BH1 13-16.jpg", "13.5-16.0", HALF_FULL, (13, 16), "name"),
        ("BH1 20-23.jpg", "20.0-23.2", None, (20, 23), "name"),
    ],
)
def test_a_board_overrules_a_name_only_where_neighbours_or_rock_bear_it_out(name, text, rows, used, source):
    log = log_with({"BH1 10-13.jpg": "10.0-13.0", name: text}, rows={1: rows} if rows else None)
    assert (ends(log)[1], log.photos[1].place.source) == (used, source)
    assert blamed(log) == [name] and "its board says" in said(log) and log.photos[1].counted


def test_a_name_that_the_board_may_be_read_as_is_no_problem():
    assert not log_with({"BH1 10-13.jpg": board("10.0-13.1", others=[("10.0-13.0", 0.03)])}).problems


def test_depths_set_in_review_outrank_a_board_and_end_its_problem():
    name = "BH1 20-23.jpg"
    corrections = {name: Correction(digest=name, photo=name, depths=Depths("BH1", 30, 33))}
    log = log_with({name: "20.0-23.2"}, corrections=corrections)
    assert ends(log) == [(30, 33)] and not log.problems


@pytest.mark.parametrize(
    ("text", "depths"),
    [
        ("Run 12; Depth 64.5; Cut 1.5; Rec 1.4", (64.5,)),
        ("AB-52; OT.63.70; 40.64.40; yx.0.70", (64.4,)),
        ("61.5 - 64.5", (64.5,)),
        ("EOH 150.0", (150,)),
        ("6450", (6450, 645, 64.5)),
        ("FROM 63.0", ()),
        ("210.0 ft", (64.008,)),
        ("04.10.2021", ()),
    ],
)
def test_a_marker_s_depth_is_told_from_its_other_numbers(text, depths):
    assert possible_depths(text) == depths


def test_the_summary_says_which_holes_only_the_boards_name():
    def summary(known):
        return next(hole_summaries(log_with(["BH7; Box 3; 125.0-128.0"], known=known)))

    assert summary([]) == "BH7: 1 photo, 125-128 m. Its name was read from the boards"
    assert summary(["BH7"]) == "BH7: 1 photo, 125-128 m"
