from dataclasses import replace
from itertools import pairwise

import pytest
from log.log_kit import FULL, blamed, depths, log_of, row, tray, values

from lithoscope.drillcore.records.tray import Tray

LONG = tray(*["s700 s780"] * 3, length=1500)
BROKEN = ["s400 r600"] * 3


def boxes(rows, length_m, count=3):
    return {f"BH1 {box * length_m:g}-{(box + 1) * length_m:g}.jpg": rows for box in range(count)}


def test_with_both_the_row_gives_the_scale_and_the_user_s_diameter_is_reported():
    log = log_of(boxes(FULL, 3), row_length_m=1, diameter_mm=63.5)
    assert (values(log, "tcr"), values(log, "diameter_mm"), log.problems) == ([97] * 3, [63.5] * 3, ())


def test_a_diameter_exposes_a_wrong_row_length_in_a_single_photo():
    log = log_of(boxes(LONG, 4.5, 1), row_length_m=1, diameter_mm=63.5)
    assert not depths(log) and "40 mm thick, not 63.5 mm" in log.problems[0].problem


def test_core_of_another_size_that_fills_its_depths_keeps_its_own_diameter():
    thin = Tray((1100, 400), tuple(row(text, index, diameter=47) for index, text in enumerate(FULL)))
    log = log_of({"BH1 0-3.jpg": FULL, "BH1 3-6.jpg": thin}, row_length_m=1, diameter_mm=63.5)
    assert (values(log, "diameter_mm"), log.problems) == ([63.5, 47], ())


def test_too_short_a_row_length_does_not_pass_for_core_loss():
    log = log_of(boxes(LONG, 4.5))
    assert not depths(log) and "scale seems too small" in log.problems[0].problem
    assert values(log_of(boxes(LONG, 4.5), row_length_m=1.5), "tcr") == [98.7] * 3
    assert "18 mm thick" in log_of(boxes(FULL, 3, 1), row_length_m=0.3).problems[0].problem


def test_steady_loss_is_believed_in_core_of_a_usual_or_a_given_size():
    assert values(log_of(boxes(FULL, 4.5)), "tcr") == [64.7] * 3
    assert values(log_of(boxes(LONG, 4.5), row_length_m=1, diameter_mm=36.4), "tcr") == [65.8] * 3


def test_too_small_a_diameter_does_not_pass_for_core_loss_in_a_whole_hole():
    assert not depths(log_of(boxes(FULL, 3, 6), diameter_mm=47.6))
    lossy = {f"BH1 {top}-{base}.jpg": FULL for top, base in pairwise([0, 4, 10, 17, 21, 26, 30])}
    assert not log_of(lossy).problems and not log_of(boxes(["s700"] * 3, 3, 6)).problems


def test_too_long_a_row_length_does_not_pass_for_loose_rubble():
    assert not depths(log_of(boxes(BROKEN, 3) | {"BH1 9-14.jpg": BROKEN}, row_length_m=1.5))
    assert not depths(log_of({"BH1 0-3.jpg": FULL, "BH1 3-6.jpg": BROKEN}, row_length_m=1.5))
    assert not depths(log_of(boxes(FULL, 3) | {"BH1 9-12.jpg": BROKEN}, row_length_m=1.2))
    assert values(log_of(boxes(BROKEN, 2.25)), "tcr") == [100] * 3


@pytest.mark.parametrize(("shown_px", "refused"), [(630, True), (980, False)])
@pytest.mark.parametrize("scale", [{"row_length_m": 1}, {"diameter_mm": 60}])
def test_part_of_a_tray_does_not_pass_for_the_whole(shown_px, refused, scale):
    rows = (replace(row("s90 " * 7, index, shown_px), open_ends=(False, True)) for index in range(3))
    log = log_of({"BH1 0-3.jpg": FULL, "BH1 3-6.jpg": Tray((shown_px, 400), tuple(rows))}, **scale)
    assert blamed(log) == ["BH1 3-6.jpg"] * refused


def test_feet_are_noticed_in_one_box_of_imperial_size_and_despite_a_mistyped_name():
    assert "--units ft" in log_of(boxes(LONG, 15, 1), row_length_m=1.524).problems[0].problem
    assert not depths(log_of(boxes(FULL, 10, 4) | {"BH1 40-45.jpg": FULL}))


def scan(length_px):
    return tray(f"s{length_px // 2} s{length_px // 2}", length=length_px)


@pytest.mark.parametrize(("odd", "length_px"), [("2-3", 600), ("2-3.5", 1500), ("2-2.6", 600)])
def test_a_scan_of_another_length_is_not_stretched_to_the_row_length(odd, length_px):
    photos = {"BH1 0-1.jpg": scan(1000), "BH1 1-2.jpg": scan(1020), f"BH1 {odd}.jpg": scan(length_px)}
    log = log_of(photos)
    assert blamed(log) == [f"BH1 {odd}.jpg"] and "--diameter" in log.problems[0].problem
    assert not log_of(photos, diameter_mm=60).problems


def test_an_accepted_scan_is_of_another_size_of_core():
    photos = {"BH1 0-1.jpg": scan(1000), "BH1 1-2.jpg": scan(1000), "BH1 2-3.jpg": scan(1300)}
    assert blamed(log_of(photos)) == ["BH1 2-3.jpg"]
    assert not log_of(photos, {"BH1 2-3.jpg": {"tray": scan(1300), "accepted_by": "AB"}}).problems


def test_of_two_unequal_scans_without_depths_both_are_named():
    assert blamed(log_of({"1.jpg": scan(1000), "2.jpg": scan(700)})) == ["1.jpg", "2.jpg"]
