"""Reviewing and teaching thin sections in a browser, against the real command."""

import re
from dataclasses import replace

import pytest
from review.driving import expect
from review.known_jobs import start_server
from sections.rocks import ROCKS, use_filters, write_rocks

from lithoscope import classify_sections
from lithoscope.files import write_atomically
from lithoscope.thinsection import backbone
from lithoscope.thinsection.answers import Answer, Guess
from lithoscope.thinsection.store import classification_file, load_classification, review_slide
from lithoscope.training.sections.train import train_sections

ROCK_OF = {rock[0]: rock for rock in ROCKS}
LONG_NAME = "Northern_Basin_Survey_2026_Borehole_Seven_"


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


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A result whose model knows none of the user's names and has no examples, and its page's address.

    The photos have moved, since the stored features are all that teaching needs.
    """
    top = tmp_path_factory.mktemp("project")
    (photos := top / "photos").mkdir()
    for number, folder in enumerate(sorted(write_rocks(photos, range(4)).iterdir())):
        folder.rename(photos / f"box {number}")
    for photo in photos.rglob("*.jpg"):
        photo.rename(photo.with_name(f"{LONG_NAME}{photo.name}"))
    with pytest.MonkeyPatch.context() as patch:
        use_filters(patch)
        model = train_sections(photos, top / "other", examples=False).model
        classify_sections(photos, top / "out", model=model.folder)
    backbone._opened.cache_clear()
    photos.rename(top / "moved")
    server, address = start_server(top / "out")
    yield top / "out", address
    server.kill()
    server.communicate()


class Teaching:
    def __init__(self, out, page):
        self.out, self.page, self.box = out, page, page.get_by_label("Label", exact=True)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def asked(self):
        return self.page.locator("h2").inner_text().removeprefix(f"What is {LONG_NAME}")[:2]

    def named(self, count):
        expect(self.page.locator(".heading-bar")).to_contain_text(f"{count} of 12 named")

    def choose(self, slide):
        self.page.locator(".slide-card", has_text=f"{LONG_NAME}{slide}").click()
        expect(self.page.locator("h2")).to_contain_text(slide)

    def type(self, label):
        self.box.fill(label)
        self.box.press("Enter")

    def rename(self, old, name):
        self.press("Rename or merge")
        self.page.get_by_label("Rock", exact=True).fill(old)
        self.page.get_by_label("New name").fill(name)
        self.page.keyboard.press("Enter")

    def shows_keys(self, *keys):
        expect(self.page.locator(".rocks > button")).to_have_text(keys)

    def labels(self):
        return {name.removeprefix(LONG_NAME): label for name, label in reviewed(self.out).items()}


@pytest.fixture
def teach(project, new_tab):
    """Opens the teaching page with these slides named, and no others."""
    out, address = project

    def teach(**names):
        for slide in load_classification(out).slides:
            review_slide(out, slide, names.get(slide.name.removeprefix(LONG_NAME)))
        teaching = Teaching(out, new_tab(f"{address}#list/teach"))
        teaching.named(len(names))
        return teaching

    return teach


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


def test_a_few_names_teach_a_model_with_one_promise_and_it_asks_before_it_loses_rocks(teach, monkeypatch):
    page = (user := teach()).page
    expect(page.locator(".others h4").first).to_contain_text("Group 1")
    expect(page.get_by_role("button", name="Save the model")).to_be_disabled()
    for count in range(1, 7):
        asked = ROCK_OF[user.asked()[0]]
        if page.locator(".rocks [aria-pressed=true]", has_text=asked).count():
            user.press("Accept the suggestion")
        else:
            user.type(asked)
        user.named(count)
    user.press("By rock")
    expect(page.locator(".others h4")).to_have_text([f"{rock} · 4 slides" for rock in ROCKS])
    assert len(user.labels()) == 6

    user.press("Save the model")
    expect(page.locator("dialog")).to_contain_text("would not know box 0, box 1, box 2")
    user.press("Cancel")
    assert not (user.out / "taught-model/card.json").exists()
    user.press("Save the model")
    user.press("Save without them")
    expect(page.locator("dialog")).to_contain_text("3 classes, from 12 images of 6 slides")
    promise = page.locator(".promise[aria-busy=false]").inner_text()
    assert re.search(r"expect \d+ to \d+ % to be answered", promise)
    expect(page.locator("dialog")).to_contain_text(promise)
    use_filters(monkeypatch)
    result = classify_sections(user.out.parent / "moved", model=page.locator(".path").inner_text())
    backbone._opened.cache_clear()
    assert result.classes == tuple(ROCKS)
    assert all(slide.answer.best_guess == ROCK_OF[slide.name[-2]] for slide in result.slides)


def test_rocks_are_renamed_and_merged_and_their_keys_stay_put(teach):
    user = teach(G0="Grit", G1="Grit", M0="Mud", S0="Silt")
    user.shows_keys("Grit1", "Mud2", "Silt3")
    user.rename("Grit", "Arkose")
    user.shows_keys("Arkose1", "Mud2", "Silt3")
    user.rename("Mud", "silt")
    user.shows_keys("Arkose1", "Silt3")
    user.choose("S1")
    user.page.keyboard.press("2")
    user.page.keyboard.press("3")
    user.named(5)
    assert user.labels() == {"G0": "Arkose", "G1": "Arkose", "M0": "Silt", "S0": "Silt", "S1": "Silt"}


def test_a_corrected_capital_is_kept_for_the_whole_rock(teach):
    user = teach(G0="grit", G1="grit", M0="Mud")
    user.choose("G1")
    user.type("Grit")
    user.shows_keys("Grit1", "Mud2")
    user.choose("M1")
    user.type("MUD")
    expect(user.page.get_by_role("alert")).to_contain_text("saved as “Mud”")
    assert user.labels() == {"G0": "Grit", "G1": "Grit", "M0": "Mud", "M1": "Mud"}


def test_what_was_typed_for_one_slide_is_not_saved_on_another(teach):
    user = teach(G0="Grit", M0="Mud")
    for leave in (lambda: user.press("Skip"), lambda: user.choose("G0")):
        user.box.fill("Basalt")
        leave()
        expect(user.box).to_have_value("")


def test_a_double_click_accepts_one_slide_and_undo_takes_it_back(teach):
    user = teach(G0="Grit", M0="Mud")
    first, accept = user.asked(), user.page.get_by_role("button", name="Accept the suggestion")
    accept.click()
    user.named(3)
    accept.dispatch_event("click", {"detail": 2})  # the second half comes when the next slide is on show
    user.press("Undo")
    expect(user.page.locator("h2")).to_have_text(f"What is {LONG_NAME}{first}?")
    assert user.labels() == {"G0": "Grit", "M0": "Mud"}


def test_cards_show_the_whole_name(teach):
    page = teach(G0="Grit").page
    for ready in (".others", ".slides"):
        cut = "parts => parts.map(part => part.scrollWidth > part.clientWidth)"
        page.locator(ready).wait_for()
        assert set(page.locator(".slide-card small, h2").evaluate_all(cut)) == {False}
        page.locator("#home").click()


def test_on_a_slides_page_a_double_click_accepts_one_slide_and_undo_goes_back(slide_page, classification):
    slide_page.get_by_role("button", name="Accept").click()
    expect(slide_page.locator("h1")).to_contain_text("› B")
    slide_page.get_by_role("button", name="Accept").dispatch_event("click", {"detail": 2})
    slide_page.keyboard.press("Control+z")
    expect(slide_page.locator("h1")).to_contain_text("› A")
    assert not any(slide.reviewed for slide in load_classification(classification).slides)


def test_an_unknown_slide_has_no_rock_spoken_for_and_accepting_it_gives_no_name(
    classification, serve, new_tab
):
    def answered(answer):
        result = load_classification(classification)
        slides = (replace(result.slides[0], answer=answer), *result.slides[1:])
        name, content = classification_file(replace(result, slides=slides))
        write_atomically(classification / name, content)
        return load_classification(classification).slides[0]

    answered(Answer((Guess("basalt", 0), Guess("granite", 0)), "It is unlike them."))
    page = new_tab(serve(classification)[1])
    page.get_by_text("Start review").click()
    page.get_by_role("button", name="Evidence").click()
    expect(page.locator(".layers")).to_contain_text("The model gives no name")
    assert (
        "speak for" not in page.locator("main").inner_text() and "%" not in page.locator("aside").inner_text()
    )
    page.keyboard.press("a")
    expect(page.locator("h1")).to_contain_text("› B")
    assert load_classification(classification).slides[0].reviewed and not reviewed(classification)
    later = answered(Answer((Guess("Tuff", 0.9),)))
    assert (later.label, later.reviewed) == ("Tuff", False)


def test_teaching_says_what_it_lacks(classification, serve, new_tab):
    page = new_tab(f"{serve(classification)[1]}#list/teach")
    expect(page.get_by_role("alert")).to_contain_text("Run lithoscope classify again")
