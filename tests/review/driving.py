"""Working the review page with the mouse and the keys."""

import pytest
from review.known_jobs import FIRST

from lithoscope.review.pictures import STRIP

expect = pytest.importorskip("playwright.sync_api").expect


def open_tray(new_tab, address, name=FIRST):
    page = new_tab(address)
    page.locator(".card", has_text=name).click()
    page.wait_for_selector(".stage")
    return page


def on_row(page, row, at, across=0):
    """The screen point at a position along a row, so many diameters below its axis."""
    box = page.locator(".strip img").nth(row).bounding_box()
    diameter = box["height"] / STRIP.height
    margin = STRIP.margin * diameter
    return box["x"] + margin + at * (box["width"] - 2 * margin), box["y"] + box[
        "height"
    ] / 2 + across * diameter


def on_grip(page, row, at):
    x, y = on_row(page, row, at, STRIP.height / 2)
    return x, y + 9


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def press_at(page, key, row, at):
    page.mouse.move(*on_row(page, row, at))
    page.keyboard.press(key)


def submit(page, fields):
    """Fill in the open form, and save it."""
    for label, text in fields.items():
        page.locator("dialog").get_by_label(label, exact=True).fill(text)
    page.locator("dialog").get_by_role("button", name="Save").click()


def expect_rqd(page, rqd):
    expect(page.locator("[data-index=rqd]").first).to_have_text(rqd)


def expect_record(page, what):
    expect(page.locator(".history li").first).to_contain_text(what)
    expect(page.locator("dialog")).to_have_count(0)
