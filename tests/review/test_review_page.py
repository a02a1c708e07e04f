"""The page in a browser, driven with the mouse and the keys against the real command."""

import re
import subprocess
from dataclasses import replace

import pytest
from review.driving import (
    drag,
    expect,
    expect_record,
    expect_rqd,
    on_grip,
    on_row,
    open_tray,
    press_at,
    submit,
)
from review.known_jobs import BARE, COMMAND, FIRST, LOWER, TRAY, UPPER, eventually, known_log, table

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.records.tray import Span
from lithoscope.files import sha256_of
from lithoscope.jobs.log.job import log_core
from lithoscope.thinsection.labels import read_labelled


def test_a_break_lowers_rqd_a_mechanical_one_does_not_and_both_outlast_the_server(log, serve, new_tab):
    server, address = serve(log)
    page = open_tray(new_tab, address)
    expect_rqd(page, "84.5")
    page.mouse.click(*on_row(page, 0, 0.06))  # 150 mm of 2 m becomes 60 and 90
    expect_rqd(page, "77.0")
    page.keyboard.press("m")
    expect_rqd(page, "84.5")
    press_at(page, "u", 1, 0.2)  # 400 mm
    expect_rqd(page, "64.5")
    page.keyboard.press("a")
    expect(page.locator("h1")).not_to_contain_text("10.00–12.00")
    server.kill()
    server.wait()

    moved = (log.parent / "photos").rename(log.parent / "moved")
    (moved / FIRST).rename(moved / "BH1 box 1 10.0-12.0.jpg")
    options = ["--row-length", "1m", "--model", "fast", "--export", "ags"]
    subprocess.run([*COMMAND, "log", moved, "-o", log, *options], capture_output=True)
    interval = table(log / "intervals.csv")[0]
    assert (interval["rqd"], interval["reviewed"]) == ("64.5", "yes")
    assert interval["photos"] == "BH1 box 1 10.0-12.0.jpg"
    assert table(log / "fractures.csv")[0]["origin"] == "mechanical"
    ags = (log / "log.ags").read_text("latin-1")
    core = next(line for line in ags[ags.index('"CORE"') :].splitlines() if '"10.00","12.00"' in line)
    assert '"64"' in core or '"65"' in core
    page = open_tray(new_tab, serve(log)[1], "box 1")
    expect_rqd(page, "64.5")
    expect(page.locator(".done")).to_contain_text("Accepted by Inés")


def test_each_tool_works_with_one_click_drag_or_key(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    press_at(page, "m", 1, 0.46)  # joins 60 mm to 440
    expect_rqd(page, "87.5")
    page.mouse.click(*on_row(page, 1, 0.82))  # the possible break cuts off 80 mm
    expect_rqd(page, "83.5")
    page.mouse.click(*on_row(page, 1, 0.82), button="right")
    expect_rqd(page, "87.5")
    page.mouse.click(*on_row(page, 0, 0.18, 0.37))  # on the inclined trace, far from the centre line
    expect_record(page, "Made a break in row 1 mechanical")
    page.keyboard.press("b")
    press_at(page, "l", 0, 0.16)
    drag(page, on_grip(page, 0, 0.15), on_grip(page, 0, 0.05))
    expect_rqd(page, "85.0")
    assert float(page.locator(".chip.loss").get_attribute("data-at")) == pytest.approx(0.05, abs=0.002)
    page.locator(".chip.loss").click(button="right")
    expect(page.locator(".chip.loss text")).to_have_text("0.05 m lost?")
    press_at(page, "l", 0, 0.55)  # in the rubble
    page.get_by_label("Give this core loss a length").click()
    submit(page, {"Length, m": "2cm"})
    expect_record(page, "Made a core loss 0.02 m")
    assert float(page.locator(".chip.loss").first.get_attribute("data-at")) == pytest.approx(0.55, abs=0.002)

    drag(page, on_row(page, 0, 0.6), on_row(page, 0, 0.65))  # from a piece's end, and yet a stretch
    page.keyboard.press("k")
    expect(page.locator(".strip .piece.block")).to_have_count(2)
    expect_rqd(page, "82.5")
    page.keyboard.press("Control+z")
    expect_rqd(page, "85.0")
    drag(page, on_row(page, 0, 0.65), on_row(page, 0, 0.948))  # snaps to the end of the piece
    page.keyboard.press("r")
    expect_rqd(page, "67.5")
    page.get_by_label("Undo").click()
    expect_rqd(page, "85.0")
    page.get_by_label("Redo").click()
    expect_rqd(page, "67.5")
    page.get_by_role("button", name="Solid").click()
    page.mouse.click(*on_row(page, 0, 0.7))
    expect_rqd(page, "82.5")

    press_at(page, "d", 0, 0.975)
    submit(page, {"Depth, m": "11,0"})
    expect_record(page, "tied the core to 11 m")
    press_at(page, "k", 0, 0.975)
    expect_record(page, "marked a stretch as block")
    expect(page.locator(".chip.block text")).to_have_text("11.00 m")
    page.get_by_label("Row 2 actions").click()
    page.get_by_role("button", name="Move up").click()
    expect_record(page, "Made row 2 row 1")


def test_one_key_steps_through_the_doubts_and_the_arrows_pan(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    expect(page.locator("button.doubts")).to_contain_text("2 doubts")
    expect(page.locator(".chip.doubt")).to_have_count(2)
    page.keyboard.press("Space")
    expect(page.locator(".hint")).to_contain_text("Doubt 1 of 2Is this a break? It is not counted.")
    expect(page.locator(".strip .overlay").last).to_be_hidden()
    assert page.locator(".strip img").first.bounding_box()["width"] > 3000
    assert on_row(page, 1, 0.82)[0] == pytest.approx(
        page.locator(".stage").bounding_box()["width"] / 2, abs=3
    )
    page.keyboard.press("n")
    expect(page.locator(".hint")).to_contain_text("Did the logger mark this break")
    page.keyboard.press("m")
    expect_rqd(page, "83.5")
    expect(page.locator(".strip .overlay").last).to_be_visible()
    expect(page.locator(".chip.doubt, button.doubts")).to_have_count(0)

    before = on_row(page, 0, 0.7)[0]
    press_at(page, "z", 0, 0.7)
    assert page.locator(".strip img").first.bounding_box()["width"] > 2000
    assert on_row(page, 0, 0.7)[0] == pytest.approx(before, abs=2)
    page.keyboard.press("ArrowLeft")
    assert on_row(page, 0, 0.7)[0] > before + 300
    page.keyboard.press("h")
    expect(page.locator(".strip .overlay").first).to_be_hidden()
    expect(page.locator("h1")).to_contain_text("10.00–12.00")


def test_a_doubt_of_a_stretch_is_answered_for_that_stretch_in_a_row_that_tapers(tmp_path, serve, new_tab):
    upper = replace(UPPER, taper=1.3, rivals=(Span(0.2, 0.4, "empty", 0.45),))
    page = open_tray(new_tab, serve(known_log(tmp_path, tray=replace(TRAY, rows=(upper, LOWER))))[1])
    expect(page.locator(".strip img").first).to_have_attribute("src", re.compile("taper=1.3"))
    page.keyboard.press("Space")
    expect(page.locator(".hint")).to_contain_text(
        "Doubt 1 of 3Is this bare tray? It is counted as solid core."
    )
    page.keyboard.press("e")
    expect_rqd(page, "72.0")  # of 350 mm, only the last 100 still count
    expect(page.locator(".hint")).to_contain_text("Doubt 1 of 2")


def test_a_job_in_feet_is_edited_and_recorded_in_feet_and_a_name_stays_text(tmp_path, serve, new_tab):
    out = known_log(tmp_path, row_length="0.3048m", units="ft")
    page = open_tray(new_tab, serve(out)[1])
    expect(page.locator(".piece title").first).to_have_text("1.8 in")
    page.get_by_role("button", name="Fix depths").click()
    submit(page, {"Hole": "<b>BH/2</b>", "To, ft": "9"})
    expect(page.locator("dialog")).to_contain_text("the smaller first")
    submit(page, {"To, ft": "12.5"})
    expect(page.locator("h1")).to_have_text("<b>BH/2</b> › 10.00–12.50 ft")
    expect_record(page, "Set the depths to <b>BH/2</b>, 10-12.5 ft")
    (stored,) = read_corrections(out).values()
    assert (stored.depths.from_m, stored.depths.to_m) == pytest.approx((3.048, 3.81))
    press_at(page, "d", 0, 0.975)
    submit(page, {"Depth, ft": "11.25"})
    expect_record(page, "tied the core to 11.25 ft")
    page.locator("h1 a").click()
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".tracks")).to_contain_text("Fractures per ft")


def test_a_stale_tab_and_a_lost_server_are_shown(log, serve, new_tab):
    server, address = serve(log)
    stale, page = open_tray(new_tab, address), open_tray(new_tab, address)
    press_at(page, "b", 0, 0.06)
    expect_rqd(page, "77.0")
    press_at(stale, "u", 1, 0.2)
    expect(stale.get_by_role("alert")).to_contain_text("Not saved. This tray was changed in another tab")
    expect_rqd(stale, "77.0")

    stale.keyboard.press("a")
    expect(stale.locator("h1")).not_to_contain_text("10.00–12.00")
    stale.go_back()
    expect(stale.locator(".done")).to_be_visible()
    page.reload()
    page.locator(".done").click()
    expect_record(page, "Took back the acceptance")
    stale.keyboard.press("a")
    expect(stale.get_by_role("button", name="Accept tray")).to_be_visible()
    expect(stale.locator("h1")).to_contain_text("10.00–12.00")

    stale.get_by_role("button", name="Fix depths").click()
    press_at(page, "u", 1, 0.2)
    expect_rqd(page, "57.0")
    submit(stale, {"To, m": "12.1"})
    expect(stale.locator("dialog")).to_contain_text("changed in another tab")
    expect(stale.get_by_label("To, m")).to_have_value("12.1")
    server.kill()
    server.wait()
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The server does not answer")
    expect_rqd(page, "57.0")


def test_a_row_drawn_where_the_model_found_none_is_read_and_can_be_moved(
    tmp_path, rendered_trays, serve, new_tab
):
    photo, truth = next(iter(rendered_trays.items()))
    out = known_log(tmp_path, bare=photo)
    page = open_tray(new_tab, serve(out)[1], BARE)
    box, row = page.locator(".photo svg").bounding_box(), truth.rows[1]
    scale = box["width"] / truth.size_px[0]
    start, short, end = (
        (box["x"] + x * scale, box["y"] + y * scale) for x, y in map(row.point_at, (0, 0.8, 1))
    )
    drag(page, start, short)
    expect(page.locator(".channel")).to_have_count(1)
    drag(page, short, end)
    expect_record(page, "Moved row 1")
    middle = (start[0] + end[0]) / 2 + 40, (start[1] + end[1]) / 2
    drag(page, middle, (middle[0], middle[1] + 1.2 * scale * row.diameter_px))
    expect(page.get_by_role("alert")).to_contain_text("its corrections were dropped")
    page.get_by_role("alert").get_by_role("button", name="Undo").click()
    expect_record(page, "Undid")
    page.keyboard.press("p")
    small = page.locator(".channel .outline").bounding_box()
    x, y = small["x"] + small["width"] / 3, small["y"] + small["height"] / 2
    drag(page, (x, y), (x, y + 19))  # a slip on the small photo only enlarges it
    expect(page.locator(".stage.large")).to_be_visible()
    (drawn,) = read_corrections(out)[sha256_of(photo)].tray.rows
    assert (*drawn.start, *drawn.end) == pytest.approx((*row.start, *row.end), abs=3)
    assert any(span.kind == "solid" for span in drawn.spans)
    assert BARE in [
        photo.name for photo in log_core(tmp_path / "photos", out, row_length=1, model="fast").photos
    ]


def test_slides_are_relabelled_into_a_table_to_train_on(classification, serve, new_tab):
    page = new_tab(serve(classification)[1])
    page.get_by_text("Start review").click()
    expect(page.locator("h2")).to_have_text("unknown")
    page.get_by_label("Label", exact=True).fill("Grès, fin")
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text("Grès, fin")
    page.keyboard.press("a")
    page.get_by_role("button", name="Evidence").click()
    expect(page.locator(".picture img")).to_have_js_property("naturalWidth", 1100)
    page.keyboard.press("a")
    expect(page.locator(".progress")).to_contain_text("2 of 2")
    labels = classification / "reviewed_labels.csv"
    eventually(lambda: labels.exists() and len(table(labels)) == 3)
    found = [(image.path.name, image.label, image.slide) for image in read_labelled(labels).images]
    assert found == [("A_1.jpg", "basalt", "A"), ("A_2.jpg", "basalt", "A"), ("B_1.jpg", "Grès, fin", "B")]
    slide = table(classification / "slides.csv")[1]
    assert (slide["label"], slide["reviewed_by"]) == ("Grès, fin", "Inés")
