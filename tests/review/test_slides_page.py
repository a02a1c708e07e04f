"""Reviewing and teaching thin sections in a browser, against the real command."""

import shutil

import pytest
from review.driving import expect
from sections.rocks import ROCKS, Filters, write_rocks

from lithoscope import classify_sections
from lithoscope.thinsection import backbone
from lithoscope.thinsection.store import load_classification
from lithoscope.training.sections.train import train_sections

ROCK_OF = {rock[0]: rock for rock in ROCKS}


def reviewed(out):
    return {
        slide.name: slide.reviewed_label for slide in load_classification(out).slides if slide.reviewed_label
    }


@pytest.fixture
def slide_page(classification, serve, new_tab):
    page = new_tab(serve(classification)[1])
    page.locator(".slide-card", has_text="A · 2 views").click()
    expect(page.locator("h2")).to_have_text("basalt")
    return page


@pytest.fixture
def unlabelled(tmp_path, monkeypatch):
    """A result whose model knows none of the user's names."""
    monkeypatch.setattr(backbone, "Texture", Filters)
    backbone._opened.cache_clear()
    (photos := tmp_path / "photos").mkdir()
    for number, folder in enumerate(sorted(write_rocks(photos, range(4)).iterdir())):
        folder.rename(photos / f"box {number}")
    classify_sections(photos, tmp_path / "out", model=train_sections(photos, tmp_path / "other").model.folder)
    yield tmp_path / "out"
    backbone._opened.cache_clear()


def test_accept_saves_the_label_that_was_typed(slide_page, classification):
    slide_page.get_by_label("Label", exact=True).fill("Dolerite")
    slide_page.get_by_role("button", name="Accept").click()
    expect(slide_page.locator("h1")).to_contain_text("› B")
    assert reviewed(classification) == {"A": "Dolerite"}


def test_a_failed_save_keeps_what_was_typed_and_stays_on_the_slide(slide_page, classification):
    label = slide_page.get_by_label("Label", exact=True)
    slide_page.get_by_label("Reviewer").fill("")
    label.fill("Dolerite")
    slide_page.get_by_role("button", name="Accept").click()
    expect(slide_page.get_by_role("alert")).to_contain_text("Not saved")
    expect(label).to_have_value("Dolerite")
    slide_page.get_by_label("Reviewer").fill("Bo")
    label.press("Enter")
    expect(label).to_have_value("")
    assert reviewed(classification) == {"A": "Dolerite"}


def test_a_space_removes_no_review(slide_page, classification):
    slide_page.keyboard.press("2")
    expect(slide_page.locator("h2")).to_have_text("granite")
    slide_page.get_by_label("Label", exact=True).fill(" ")
    slide_page.keyboard.press("Enter")
    slide_page.get_by_role("button", name="Next to review").click()  # which waits for any save
    expect(slide_page.locator("h1")).to_contain_text("› B")
    assert reviewed(classification) == {"A": "granite"}


def test_a_few_names_teach_a_model_of_the_users_own_rocks(unlabelled, serve, new_tab, tmp_path):
    shutil.move(tmp_path / "photos", tmp_path / "moved")  # the stored features are all that it needs
    page = new_tab(serve(unlabelled)[1])
    page.get_by_text("Teach it your rocks").click()
    expect(page.locator(".others h4").first).to_contain_text("Group 1")
    expect(page.get_by_role("button", name="Save the model")).to_be_disabled()
    for count in range(1, 7):
        asked = ROCK_OF[page.locator("h2").inner_text().removeprefix("What is ")[0]]
        if page.locator(".rocks [aria-pressed=true]", has_text=asked).count():
            page.get_by_role("button", name="Accept the suggestion").click()
        else:
            page.get_by_label("Label", exact=True).fill(asked)
            page.keyboard.press("Enter")
        expect(page.locator(".heading-bar")).to_contain_text(f"{count} of 12 named")
    expect(page.locator(".heading-bar")).to_contain_text("Accuracy so far: 100 %")
    page.get_by_role("button", name="By rock").click()
    expect(page.locator(".others h4")).to_have_text([f"{rock} · 4 slides" for rock in ROCKS])
    assert len(reviewed(unlabelled)) == 6

    page.get_by_role("button", name="Save the model").click()
    expect(page.locator("dialog")).to_contain_text("3 classes, from 12 images of 6 slides")
    result = classify_sections(tmp_path / "moved", model=page.locator(".path").inner_text())
    assert result.classes == tuple(ROCKS)
    assert all(slide.answer.best_guess == ROCK_OF[slide.name[0]] for slide in result.slides)


def test_teaching_says_what_it_lacks(classification, serve, new_tab):
    page = new_tab(f"{serve(classification)[1]}#list/teach")
    expect(page.get_by_role("alert")).to_contain_text("Run lithoscope classify again")
