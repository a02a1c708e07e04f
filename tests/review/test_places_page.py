"""The sheet on which boxes with no depths are given theirs."""

import pytest
from log.conftest import site  # noqa: F401
from review.driving import expect
from review.known_jobs import SOLID, eventually, known_log, table

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.records.correction import Depths
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.review.actions import Placing, SetPlaces
from lithoscope.review.saving import Conflict, Edit, NotInJob
from lithoscope.review.trays import TrayReview

# Each holds 1.78 m of rock.
BOXES = [f"BH1 box {box}.jpg" for box in range(4, 9)]


def line(page, name):
    return page.get_by_role("form", name=name)


def places(out):
    return [(each["from_m"], each["to_m"], each["depths_from"]) for each in table(out / "photos.csv")]


def test_one_box_is_typed_and_the_rest_follow_on(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=BOXES, tray=SOLID)
    page = new_tab(serve(out)[1])
    expect(page.locator("h1")).to_have_text("5 photos to place")
    expect(line(page, BOXES[0]).locator("img")).to_have_count(2)
    expect(line(page, BOXES[0]).get_by_label("From, m")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"Give the depths of {BOXES[0]}")

    line(page, BOXES[4]).get_by_label("Hole").fill("BH1A")
    line(page, BOXES[0]).get_by_label("From, m").fill("10")
    page.keyboard.press("Enter")
    expect(line(page, BOXES[0]).get_by_label("To, m")).to_have_value("11.78")
    expect(line(page, BOXES[1]).get_by_label("From, m")).to_have_value("11.78")
    expect(line(page, BOXES[1]).get_by_label("From, m")).to_be_focused()
    expect(line(page, BOXES[4]).get_by_label("Hole")).to_have_value("BH1A")

    line(page, BOXES[1]).get_by_label("From, m").fill("11")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("overlap those of")
    page.get_by_role("alert").get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("4 photos to place")

    line(page, BOXES[1]).get_by_label("From, m").fill("11.78")
    line(page, BOXES[1]).get_by_label("To, m").fill("14")
    page.keyboard.press("Enter")
    expect(line(page, BOXES[2]).get_by_label("From, m")).to_have_value("14")
    line(page, BOXES[4]).get_by_role("button", name="Set aside").click()
    page.get_by_role("button", name="Confirm these 2").click()
    expect(page.locator("h1")).to_have_text("Every photo has its place")
    eventually(lambda: [source for *_, source in places(out)] == ["review"] * 4 + [""])
    assert not table(out / "problems.csv") and len(table(out / "intervals.csv")) == 4

    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("2 photos to place")
    page.get_by_role("link", name="Go on to the trays").click()
    expect(page.locator(".card")).to_have_count(4)
    page.get_by_role("link", name="2 photos to place, 1 photo set aside").click()
    line(page, BOXES[4]).get_by_role("button", name="Bring back").click()
    expect(page.locator("h1")).to_have_text("3 photos to place")


def test_a_mistyped_name_gets_its_neighbours_depths_as_a_suggestion(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=("BH1 10-12.jpg", "BH1 12-41.jpg", "BH1 14-16.jpg"), tray=SOLID)
    (blank,) = (each for each in table(out / "photos.csv") if not each["from_m"])
    assert (blank["suggested_from_m"], blank["suggested_to_m"]) == ("12", "14")
    page = new_tab(serve(out)[1])
    expect(line(page, "BH1 12-41.jpg").get_by_label("From, m")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Go on to the trays")).to_be_focused()
    eventually(lambda: ("12", "14", "review") in places(out))


def said(review, *placings, stamp=None):
    return review.set_places(Edit(stamp or review.places()["stamp"], "Ana", SetPlaces(list(placings), [])))


def test_a_camera_s_photos_take_the_hole_of_the_one_that_is_confirmed(site):  # noqa: F811
    for number, row in enumerate(["s300 s690", "s120 s500 s370", "s800 s190"]):
        site.add(f"IMG_{number}.png", [row] * 3)
    site.log()
    review = TrayReview(site.out)
    boxes = said(review, Placing(review.places()["boxes"][0]["id"], Depths("BH9", 20, 23)))["boxes"]
    assert [(box["hole"], round(box["from_m"])) for box in boxes] == [("BH9", 23), ("BH9", 26)]


def test_twins_stay_twins_when_one_is_given_depths(tmp_path):
    out = known_log(tmp_path, names=("BH1 box 4 dry.jpg", "BH1 box 4 wet.jpg"), tray=SOLID)
    (box,) = (review := TrayReview(out)).places()["boxes"]
    assert said(review, Placing(box["id"], Depths("BH1", 10, 12)))["boxes"] == []
    log = rewrite_results(out)
    assert (len(log.intervals), log.problems) == (1, ())


def test_a_stale_sheet_or_an_unknown_photo_saves_nothing(tmp_path):
    review = TrayReview(out := known_log(tmp_path, names=BOXES, tray=SOLID))
    sheet = review.places()
    first, second = (Placing(box["id"], set_aside=True) for box in sheet["boxes"][:2])
    with pytest.raises(NotInJob):
        said(review, first, Placing("other"))
    assert not read_corrections(out)
    said(review, first)
    with pytest.raises(Conflict):
        said(review, second, stamp=sheet["stamp"])
    assert [each.changes[-1].what for each in read_corrections(out).values()] == ["Set the photo aside"]
