"""Contacts, markers, traces and the scale on a tray's page."""

import os
from pathlib import Path

import pytest
from review.driving import drag, expect, expect_record, expect_rqd, on_row, open_tray, press_at, submit
from review.known_jobs import IN_A_ROW, SOLID, known_log, table

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.files import sha256_of
from lithoscope.jobs.log.job import log_core
from lithoscope.jobs.log.results import rewrite_results


def lines_of(out, name, photo):
    rewrite_results(out, wait_s=60)
    return [line for line in table(out / name) if line["photo"] == photo]


def expect_origins(page, natural, mechanical):
    expect(page.locator(".tally")).to_have_text(f"{natural} natural, {mechanical} mechanical")


def test_one_key_changes_any_contact_from_either_side_and_one_action_changes_many(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=IN_A_ROW, tray=SOLID)
    page = open_tray(new_tab, serve(out)[1], IN_A_ROW[1])
    # Four breaks; both sides of a gap, a block and a row's end; one side of each of the tray's ends.
    expect(page.locator(".contact.natural")).to_have_count(12)
    expect_rqd(page, "78.0")
    for upper, lower in (((0, 0.46), (0, 0.5)), ((0, 0.56), (0, 0.6)), ((0, 0.92), (1, 0))):
        press_at(page, "m", *upper)
        expect(page.locator(".contact.mechanical")).to_have_count(2)
        press_at(page, "n", *lower)
        expect(page.locator(".contact.mechanical")).to_have_count(0)

    press_at(page, "m", 1, 0.94)  # the last 40 mm join the next tray's first 60
    expect_rqd(page, "80.0")
    first = read_corrections(out)[sha256_of(tmp_path / "photos" / IN_A_ROW[2])].tray.rows[0].spans[0]
    assert first.origin == "mechanical"
    page.keyboard.press("j")
    submit(page, {"Type": "bedding", "Roughness": "rough planar", "Infill": "clay", "Remark": "<i>Wet</i>"})
    expect_record(page, "Described the break between two trays")
    line = lines_of(out, "fractures.csv", IN_A_ROW[2])[0]
    said = [line[column] for column in ("kind", "origin", "type", "roughness", "infill", "remark")]
    assert said == ["tray end", "mechanical", "bedding", "rough planar", "clay", "<i>Wet</i>"]
    for _ in range(2):
        page.keyboard.press("Control+z")
    expect_rqd(page, "78.0")

    drag(page, on_row(page, 1, 0.3), on_row(page, 1, 0.6))
    page.keyboard.press("m")
    expect_origins(page, 6, 2)
    page.keyboard.press("Shift+M")
    expect_rqd(page, "89.0")
    page.get_by_role("button", name="All natural").click()
    expect_origins(page, 8, 0)

    page.goto(page.url.split("#")[0])
    page.locator(".card", has_text=IN_A_ROW[0]).click()
    expect_origins(page, 7, 0)
    slider = page.get_by_label("Mechanical by chance").bounding_box()
    left, y = slider["x"] + 8, slider["y"] + slider["height"] / 2
    page.mouse.move(left, y)
    page.mouse.down()
    page.mouse.move(left + slider["width"], y, steps=4)
    expect_origins(page, 0, 7)
    expect_rqd(page, "89.0")
    page.mouse.move(left + 0.15 * slider["width"], y, steps=4)
    expect_origins(page, 6, 1)  # the tight, square break
    page.mouse.up()
    expect_rqd(page, "81.0")
    expect(page.locator(".history li")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect_origins(page, 7, 0)


def test_depths_are_tied_traces_dragged_and_the_scale_measured(tmp_path, serve, new_tab):
    (tmp_path / "runs.csv").write_text("hole,from,to\nBH1,10,10.3\nBH1,10.3,12\n")
    out = known_log(tmp_path, names=IN_A_ROW[:1], tray=SOLID, runs=tmp_path / "runs.csv", per="photo")
    page = open_tray(new_tab, serve(out)[1])
    expect(page.locator(".chip.block")).to_have_count(2)
    page.locator(".chip.block").last.click(button="right")
    expect(page.locator(".chip.block")).to_have_count(1)
    page.mouse.click(*on_row(page, 0, 0.58), button="right")
    expect(page.locator(".chip.block text")).to_have_text("spacer")
    page.get_by_role("button", name="Depth", exact=True).click()
    page.mouse.click(*on_row(page, 0, 0.25))
    expect(page.get_by_label("Depth, m")).to_have_value("10.3")
    page.keyboard.press("Enter")
    expect(page.locator(".chip.block text").first).to_have_text("10.30 m")
    expect(page.locator("[data-index=TCR]")).to_have_text("89.0")
    marker = lines_of(out, "markers.csv", IN_A_ROW[0])[0]
    assert (marker["depth_m"], marker["depth_from"], marker["used"]) == ("10.3", "review", "yes")

    page.get_by_role("button", name="Trace").click()
    drag(page, on_row(page, 1, 0.46, -0.4), on_row(page, 1, 0.436, -0.4))
    expect(page.locator(".alpha").nth(2)).to_have_text("42°")
    drag(page, on_row(page, 1, 0.46, 0.4), on_row(page, 1, 0.484, 0.4))
    expect(page.locator(".alpha").nth(2)).to_have_text("45°")
    drawn = [line for line in lines_of(out, "fractures.csv", IN_A_ROW[0]) if line["row"] == "2"][2]
    assert float(drawn["alpha_deg"]) == pytest.approx(45, abs=1.5)

    page.get_by_role("button", name="Set scale").click()
    photo = page.locator(".photo svg").bounding_box()
    for x_px in (50, 550):
        page.mouse.click(photo["x"] + photo["width"] * x_px / 1100, photo["y"] + photo["height"] / 4)
    submit(page, {"Length, m": "45cm"})
    expect(page.locator(".scale")).to_have_text("Rows are 0.90 m long, as measured in review.")
    rqd = page.locator("[data-index=rqd]").inner_text()
    assert float(rqd) == pytest.approx(0.9 * 78, abs=0.3)
    assert rewrite_results(out, wait_s=60).intervals[0].rqd == pytest.approx(float(rqd), abs=0.05)


def test_every_natural_fracture_of_a_real_photo_is_drawn_and_can_be_changed(tmp_path, serve, new_tab):
    photo = Path(os.environ.get("LITHOSCOPE_DATA", ""), "trays/stacked/1.jpg")
    if not photo.is_file():
        pytest.skip("needs LITHOSCOPE_DATA")
    log = log_core(photo, tmp_path, row_length=1, ruler=False, model="fast")
    natural = [contact for contact in log.fractures if contact.origin == "natural"]
    assert {contact.kind for contact in natural} > {"break"}
    page = open_tray(new_tab, serve(tmp_path)[1], photo.name)
    expect(page.locator(".contact.natural")).to_have_count(sum(len(contact.sides) for contact in natural))
    for left in reversed(range(len(natural))):
        page.locator(".contact.natural").first.hover()
        page.keyboard.press("m")
        expect(page.locator(".tally")).to_contain_text(f"{left} natural")
    assert "natural" not in {line["origin"] for line in lines_of(tmp_path, "fractures.csv", photo.name)}
