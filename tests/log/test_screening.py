import numpy as np
import pytest
from log.log_kit import FULL, blamed, depths, log_of, tray

from lithoscope.drillcore.reading.likeness import pictures_of, thumbnail_of
from lithoscope.drillcore.records.correction import CoreLoss, Depths
from lithoscope.images import resized

OTHER = ("s150 s700 s140 e10", "e20 s820 s140 e20", "e20 s600 s360 e20")


def hole(changes=None, numbered=True, count=14):
    """Boxes of 3 m; `changes` gives other depths to some, or None for a missing one."""
    ranges = {box: f"{3 * box - 3}-{3 * box}" for box in range(1, count + 1)} | (changes or {})
    names = {
        box: f"BH1 {f'box {box} ' if numbered else ''}{text}.jpg" for box, text in ranges.items() if text
    }
    return names, dict.fromkeys(names.values(), FULL)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("typo", ["6-39", "6-10", "5-9", "9-6", "6-7", "26-29", "6-900"])
def test_one_bad_name_does_not_take_its_neighbours(typo, numbered):
    names, photos = hole({3: typo}, numbered)
    log = log_of(photos)
    assert blamed(log) == [names[3]]
    assert depths(log) == [(top, top + 3) for top in range(0, 42, 3) if top != 6]
    assert {piece.from_m for piece in log.pieces if piece.photo == names[3]} == {None}


def test_an_overlap_names_both_files_and_spares_a_lone_neighbour():
    names, photos = hole({3: "6-19"} | dict.fromkeys((2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14)))
    log = log_of(photos)
    assert depths(log) == [(0, 3), (12, 15)]
    assert blamed(log) == [names[3]] and names[5] in log.problems[-1].problem


def test_a_box_given_the_depths_of_another_is_told_by_its_number():
    names, photos = hole({5: "9-12"})
    assert blamed(log_of(photos)) == [names[5]]


def test_a_box_far_from_its_neighbours_is_reported_but_a_mistyped_number_is_not():
    names, photos = hole({3: "106-109"})
    assert blamed(log_of(photos)) == [names[3]]
    assert not log_of(hole({3: None, 30: "6-9"})[1] | {"BH1 box 31 90-93.jpg": FULL}).problems


@pytest.mark.parametrize(
    ("box", "typo"),
    [
        (44, "29-32"),
        (44, "229-232"),
        (44, "139-142"),
        (44, "129-142"),
        (41, "220-223"),
        (41, "20-23"),
        (41, "110-123"),
    ],
)
def test_a_mistyped_first_or_last_box_is_left_out_alone(box, typo):
    names, photos = hole(dict.fromkeys(range(1, 41)) | {box: typo}, count=44)
    log = log_of(photos)
    assert (blamed(log), len(depths(log))) == ([names[box]], 3)


def test_of_two_boxes_in_the_wrong_order_both_are_named():
    photos = dict.fromkeys(["BH1 box 42 123-126.jpg", "BH1 box 43 26-29.jpg"], FULL)
    assert blamed(log_of(photos)) == list(photos)


def test_a_hole_s_ends_may_be_unusual_where_something_bears_them_out():
    assert not log_of(hole({1: "0-12", 2: "12-15", 3: "15-18", 4: "21-24"}, count=4)[1]).problems
    names, photos = hole({4: "9-19"}, count=4)
    assert not log_of(photos, {names[4]: {"depths": Depths("BH1", 9, 19)}}).problems
    assert names[4] not in blamed(log_of(photos, runs=[(0, 9), (9, 19, 7)]))


@pytest.mark.parametrize("box", [1, 2, 4])
def test_a_row_fewer_is_not_logged_as_lost_until_it_is_accepted(box):
    names, photos = hole(count=4)
    photos[names[box]] = FULL[:2]
    assert (blamed(log_of(photos)), len(depths(log_of(photos)))) == ([names[box]], 3)
    assert not log_of(photos, {names[box]: {"tray": tray(*FULL[:2]), "accepted_by": "AB"}}).problems


def test_a_box_whose_core_ends_within_a_row_is_named_and_keeps_its_interval():
    names, photos = hole(count=4)
    log = log_of(photos := photos | {names[2]: (FULL[0], "s300 e700")})
    assert (blamed(log), len(depths(log))) == ([names[2]], 4)
    assert not log_of(photos, {names[2]: {"tray": tray(*photos[names[2]]), "accepted_by": "AB"}}).problems


def test_a_row_fewer_is_no_problem_where_the_driller_or_a_reviewer_knows_the_loss():
    names, photos = hole(count=3)
    photos[names[2]] = FULL[:2]
    for known in (
        {"runs": [(0, 3), (3, 6, 1), (6, 9)]},
        {"corrected": {names[2]: {"losses": (CoreLoss((450, 100)),)}}},
    ):
        log = log_of(photos, **known)
        assert names[2] not in blamed(log) and (3, 6) in depths(log)


@pytest.mark.parametrize(("box", "top"), [(1, 100), (3, 106), (5, 112)])
def test_depths_that_a_reviewer_sets_outrank_the_box_s_number(box, top):
    names, photos = hole({box: f"{top}-{top + 3}"}, count=5)
    assert blamed(log_of(photos)) == [names[box]]
    assert not log_of(photos, {names[box]: {"depths": Depths("BH1", top, top + 3)}}).problems


def test_a_reviewer_can_part_twins_and_accept_a_lone_box_that_looks_like_feet():
    twins = dict.fromkeys(["BH1 0-3 a.jpg", "BH1 0-3 b.jpg"], FULL)
    assert len(depths(log_of(twins, {"BH1 0-3 b.jpg": {"depths": Depths("BH1B")}}))) == 2
    accepted = {"BH1 0-10.jpg": {"tray": tray(*FULL), "accepted_by": "AB"}}
    assert depths(log_of({"BH1 0-10.jpg": FULL}, accepted)) == [(0, 10)]


@pytest.mark.parametrize(("last", "rows"), [("9-11", FULL[:2]), ("9-12", (FULL[0], "s300 e700"))])
def test_a_hole_s_last_box_may_be_short(last, rows):
    names, photos = hole({4: last}, count=4)
    assert not log_of(photos | {names[4]: rows}).problems


@pytest.mark.parametrize("numbered", [True, False])
def test_a_slight_overlap_names_both_though_one_is_the_last_box(numbered):
    names, photos = hole({3: "5.8-9"}, numbered, count=3)
    assert blamed(log_of(photos)) == [names[2], names[3]]


@pytest.mark.parametrize("other", ["BH1 2-5.jpg", "BH1 0-3 (2).jpg"])
def test_when_nothing_tells_which_is_wrong_neither_is_used(other):
    log = log_of({"BH1 0-3.jpg": FULL, other: FULL, "BH1 5-8.jpg": FULL, "BH2 0-3.jpg": FULL})
    assert blamed(log) == sorted(["BH1 0-3.jpg", other])
    assert depths(log) == [(5, 8), (0, 3)]
    assert all(photo.sound_share == 100 for photo in log.photos)


@pytest.mark.parametrize("base", ["3.01", "2.99"])
def test_depths_that_differ_by_rounding_meet(base):
    log = log_of({f"BH1 0-{base}.jpg": FULL, "BH1 3-6.jpg": FULL})
    assert (depths(log), log.problems) == ([(0, 3), (3, 6)], ())


def test_many_photos_at_one_depth_are_all_refused():
    assert not depths(log_of({f"BH1 0-3 ({n}).jpg": FULL for n in range(60)}))


@pytest.mark.parametrize(
    ("dry", "wet"),
    [
        ("XY643_0008.29-0011.29_m_DRY.JPG", "XY643_0008.29-0011.29_m_Wet.JPG"),
        ("Dry/BH1 0-3.jpg", "Wet/BH1 0-3.jpg"),
        ("BH1 0-3.jpg", "BH1 0-3 wet.jpg"),
        ("BH1_0-3_D.jpg", "BH1_0-3_W.jpg"),
        ("BH1 0-3 seco.jpg", "BH1 0-3 húmedo.jpg"),
        ("BH1 0-3 kuiva.jpg", "BH1 0-3 märkä.jpg"),
        ("asciutto_KB1_0-3.jpg", "bagnato_KB1_0-3.jpg"),
        ("KB1/avant lavage/0-3.jpg", "KB1/lavé/0-3.jpg"),
        ("droog/0-3.jpg", "nat/0-3.jpg"),
        ("KB1 Box 3 kuru.jpg", "KB1 Box 3 yaş.jpg"),
        ("száraz/IMG_1.jpg", "vizes/IMG_1.jpg"),
        ("tray dry.jpg", "tray wet.jpg"),
    ],
)
def test_twins_are_counted_once(dry, wet):
    log = log_of({wet: FULL, dry: FULL})
    assert ([line.photos for line in log.intervals], log.problems) == ([(dry,)], ())
    assert {piece.photo for piece in log.pieces} == {dry}
    assert {photo.name: photo.same_as for photo in log.photos} == {wet: dry, dry: None}


@pytest.mark.parametrize("numbered", [True, False])
def test_a_mistyped_twin_is_told_by_its_pieces_and_blamed_by_its_number(numbered):
    names, _ = hole(numbered=numbered, count=4)
    photos = {
        name.replace(".jpg", f" {state}.jpg"): FULL for name in names.values() for state in ("dry", "wet")
    }
    mistyped = names[3].replace("6-9", "3-6 wet (2)")
    del photos[names[3].replace(".jpg", " wet.jpg")]
    log = log_of(photos | {mistyped: OTHER})
    assert mistyped in blamed(log) and ((3, 6) in depths(log)) == numbered


def test_two_boxes_under_the_same_depths_are_no_twins_whatever_their_words():
    photos = {"BH1 0-3 kuiva.jpg": FULL, "BH1 0-3 märkä.jpg": OTHER}
    assert (blamed(log_of(photos)), depths(log_of(photos))) == (list(photos), [])
    assert len(depths(log_of({"K-DD-51 0-3.jpg": FULL, "S-DD-51 0-3.jpg": OTHER}))) == 2


def test_twins_of_mere_rubble_are_known_by_the_words_that_tell_other_twins_apart():
    rubble = dict.fromkeys(["BH1 3-6 kuiva.jpg", "BH1 3-6 märkä.jpg"], ["r990"] * 3)
    assert blamed(log_of(rubble)) == list(rubble)
    log = log_of(rubble | dict.fromkeys(["BH1 0-3 kuiva.jpg", "BH1 0-3 märkä.jpg"], FULL))
    assert (depths(log), log.problems) == ([(0, 3), (3, 6)], ())


def test_the_reviewed_twin_is_the_one_counted():
    accepted = {"BH1 0-3 wet.jpg": {"tray": tray(*FULL), "accepted_by": "AB"}}
    log = log_of({"BH1 0-3 dry.jpg": FULL, "BH1 0-3 wet.jpg": FULL}, accepted)
    assert log.intervals[0].photos == ("BH1 0-3 wet.jpg",)


def test_one_photo_under_two_depths_is_used_at_neither():
    names, photos = hole(count=4)
    log = log_of(photos, same=[names[2], names[3]])
    assert (blamed(log), depths(log)) == ([names[2], names[3]], [(0, 3), (9, 12)])
    assert names[3] in log.problems[0].problem


def test_a_plain_copy_is_no_problem():
    photos = dict.fromkeys(["BH1 0-3.jpg", "backup/BH1 0-3.jpg", "IMG_1.jpg"], FULL)
    log = log_of(photos, same=photos)
    assert (len(log.intervals), log.problems) == (1, ())


def test_a_shrunk_copy_is_the_same_picture_and_another_box_is_not():
    random = np.random.default_rng(0)
    one = resized(random.integers(0, 255, (12, 30, 3), np.uint8), 40)
    other = one.copy()
    other[200:260, 300:400] = 0
    thumbnails = map(thumbnail_of, (one, resized(one, 0.6), other))
    assert pictures_of(dict(zip("abc", thumbnails, strict=True))) == {"a": "a", "b": "a", "c": "c"}


def test_feet_read_as_metres_are_noticed():
    photos = {f"BH1 {top}-{top + 10}.jpg": FULL for top in (0, 10, 20)}
    assert "--units ft" in log_of(photos).problems[0].problem and not depths(log_of(photos))
    assert depths(log_of(photos, units="ft"))[0] == (0, 3.048)
    assert not log_of({name.replace(".jpg", "m.jpg"): FULL for name in photos}).problems


@pytest.mark.parametrize("tops", [[120], [120, 130]])
def test_feet_are_noticed_in_a_short_hole(tops):
    photos = {f"B-1 {top}-{top + 10}.jpg": FULL for top in tops}
    assert blamed(log_of(photos)) == list(photos) and not depths(log_of(photos))


def test_a_job_in_feet_speaks_feet():
    log = log_of({"BH1 0-10.jpg": FULL, "BH1 9.5-19.5.jpg": FULL}, units="ft")
    assert log.problems[0].problem.startswith("The depths 0-10 ft overlap")


def test_a_fault_of_the_whole_hole_is_told_once_and_names_every_photo():
    log = log_of(photos := {f"BH1 {top}-{top + 10}.jpg": FULL for top in range(0, 90, 10)})
    assert [problem.file for problem in log.problems] == list(photos)
    first, *others = (problem.problem for problem in log.problems)
    assert "--units ft" in first and set(others) == {"It is left out for the same reason as BH1 0-10.jpg."}


def test_at_a_wrong_scale_broken_trays_do_not_get_by():
    photos = {"BH1 0-3.jpg": FULL, "BH1 3-6.jpg": ["s400 r600"] * 3, "BH1 6-9.jpg": ["s200 r800"] * 3}
    log = log_of(photos, row_length_m=1.5)
    assert (blamed(log), depths(log)) == (list(photos), [])


def test_neither_part_of_a_box_in_two_photos_stands_for_the_whole():
    assert not depths(log_of({"BH1 0-3 a.jpg": FULL[:2], "BH1 0-3 b.jpg": ["s300"]}))


def test_corrected_depths_mend_a_bad_name():
    names, photos = hole({3: "6.9.0"}, count=4)
    assert blamed(log_of(photos)) == [names[3]]
    assert len(depths(log_of(photos, {names[3]: {"depths": Depths("bh-1", 6, 9)}}))) == 4


def test_a_photo_without_core_is_a_gap_until_rows_are_drawn():
    assert log_of({"BH1 0-3.jpg": []}).problems[0].problem == "No core was found in this photo."
    assert depths(log_of({"BH1 0-3.jpg": []}, {"BH1 0-3.jpg": {"tray": tray(*FULL)}})) == [(0, 3)]
