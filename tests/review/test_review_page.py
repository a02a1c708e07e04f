"""The page in Chromium, driven with the mouse and the keys against the real command."""

import subprocess

import pytest
from review.known_jobs import BARE, COMMAND, FIRST, eventually, known_log, table

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.files import sha256_of
from lithoscope.jobs.log import log_core
from lithoscope.review.pictures import STRIP
from lithoscope.thinsection.labels import read_labelled

expect = pytest.importorskip("playwright.sync_api").expect


def open_tray(new_tab, address, name=FIRST):
    page = new_tab(address)
    page.locator(".card", has_text=name).click()
    page.wait_for_selector(".stage")
    return page


def on_row(page, row, at):
    """The screen point at a position along one of the known rows."""
    box = page.locator(".strip img").nth(row).bounding_box()
    margin = STRIP.margin * box["height"] / STRIP.height
    return box["x"] + margin + at * (box["width"] - 2 * margin), box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def press_at(page, key, row, at):
    page.mouse.move(*on_row(page, row, at))
    page.keyboard.press(key)


def expect_rqd(page, rqd):
    expect(page.locator("[data-index=rqd]").first).to_have_text(rqd)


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
    page.get_by_label("confirm as mechanical").click()  # joins 60 mm to 440
    expect_rqd(page, "87.5")
    page.get_by_label("Count this possible break").click()  # cuts off 80 mm
    expect_rqd(page, "83.5")
    page.mouse.click(*on_row(page, 1, 0.82), button="right")
    expect_rqd(page, "87.5")
    x, y = on_row(page, 0, 0.18)
    page.mouse.click(x, y + 22)  # on the inclined trace, 30 mm from where it crosses the centre line
    expect(page.locator(".history li").first).to_contain_text("Row 1: made a break mechanical")
    page.keyboard.press("b")
    drag(page, on_row(page, 0, 0.15), on_row(page, 0, 0.05))
    expect_rqd(page, "85.0")
    drag(page, on_row(page, 0, 0.65), on_row(page, 0, 0.948))  # snaps to the end of the piece
    page.keyboard.press("r")
    expect_rqd(page, "67.5")
    page.keyboard.press("Control+z")
    expect_rqd(page, "85.0")
    page.get_by_label("Redo").click()
    expect_rqd(page, "67.5")
    page.get_by_role("button", name="Solid").click()
    page.mouse.click(*on_row(page, 0, 0.7))
    expect_rqd(page, "82.5")
    press_at(page, "l", 0, 0.05)
    expect(page.locator(".chip.loss")).to_have_count(1)
    press_at(page, "d", 0, 0.975)
    page.get_by_label("Depth, m").fill("11,0")
    page.keyboard.press("Enter")
    expect(page.locator(".piece.block title")).to_have_text("11.00 m")
    page.get_by_label("Row 2 actions").click()
    page.get_by_role("button", name="Move up").click()
    expect(page.locator(".history li").first).to_contain_text("Made row 2 row 1")


def test_zoom_and_hidden_overlays(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    before = on_row(page, 0, 0.7)
    press_at(page, "z", 0, 0.7)
    assert page.locator(".strip img").first.bounding_box()["width"] > 2000
    assert on_row(page, 0, 0.7)[0] == pytest.approx(before[0], abs=2)
    page.keyboard.press("h")
    expect(page.locator(".strip .overlay").first).to_be_hidden()


def test_depths_are_fixed_in_the_logs_unit_and_a_name_stays_text(tmp_path, serve, new_tab):
    out = known_log(tmp_path, row_length="0.3048m", units="ft")
    page = open_tray(new_tab, serve(out)[1])
    page.get_by_role("button", name="Fix depths").click()
    page.get_by_label("Hole").fill("<b>BH/2</b>")
    page.get_by_label("To, ft").fill("9")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_contain_text("the smaller first")
    page.get_by_label("To, ft").fill("12.5")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("<b>BH/2</b> › 10.00–12.50 ft")
    (stored,) = read_corrections(out).values()
    assert (stored.depths.from_m, stored.depths.to_m) == pytest.approx((3.048, 3.81))
    page.locator("h1 a").click()
    expect(page.locator(".card")).to_have_count(1)


def test_a_stale_tab_and_a_lost_server_are_shown(log, serve, new_tab):
    server, address = serve(log)
    stale, page = open_tray(new_tab, address), open_tray(new_tab, address)
    press_at(page, "b", 0, 0.06)
    expect_rqd(page, "77.0")
    press_at(stale, "u", 1, 0.2)
    expect(stale.get_by_role("alert")).to_contain_text("Not saved. This tray was changed in another tab")
    expect_rqd(stale, "77.0")
    server.kill()
    server.wait()
    page.keyboard.press("m")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The server does not answer")
    expect_rqd(page, "77.0")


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
    expect(page.locator(".history li").first).to_contain_text("Moved row 1")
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
