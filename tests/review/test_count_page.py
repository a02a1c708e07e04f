"""Counting points in a browser, against the real command."""

import pypdfium2
import pytest
from counting.sandstones import filled, lines_of, use_colours_for_tokens, write_lines, write_pair
from review.driving import drag, expect, submit

from lithoscope import count_sections


@pytest.fixture
def job(tmp_path, monkeypatch):
    use_colours_for_tokens(monkeypatch)
    mask = write_pair(tmp_path / "photos", "A", 1)
    count_sections(tmp_path / "photos", tmp_path / "out")
    return tmp_path / "photos", tmp_path / "out", mask


def opened(new_tab, address):
    page = new_tab(address)
    page.locator(".slide-card").click()
    expect(page.locator(".porosity")).to_be_visible()
    expect(page.locator(".told")).not_to_contain_text("Loading")
    return page


def written(page, out, table):
    expect(page.locator("#status")).not_to_have_text("Saving…")
    page.request.get(page.url.partition("#")[0] + "report.html")  # it waits for the tables
    return lines_of(out / table)


def test_a_count_goes_on_by_keys_to_a_settled_name(job, serve, new_tab, tmp_path):
    photos, out, mask = job
    lines = filled(out, {"A_ppl.png": mask})[:100]
    labels = [line["label"] for line in lines]
    count_sections(photos, out, points=write_lines(tmp_path / "mine.csv", lines[:92]))
    page = opened(new_tab, serve(out)[1])
    page.keyboard.type("".join(label[0] for label in labels[92:]) + "o")
    expect(page.locator(".where")).to_have_text("Point 102 · 101 named")
    page.keyboard.press("Control+z")
    expect(page.locator(".where")).to_have_text("Point 101 · 100 named")
    assert [line["label"] for line in written(page, out, "points.csv")][:101] == [*labels, ""]
    expect(page.locator("aside")).to_contain_text("The name is settled")
    expect(page.locator("aside h2")).to_have_text("feldspatho-quartzose")

    expect(page.locator(".told")).not_to_contain_text("model")
    page.keyboard.press("?")
    expect(page.locator(".told")).to_contain_text("The model suggests")
    page.keyboard.press("q")
    expect(page.locator(".told")).to_contain_text("Point 101 was quartz. The model")

    assert lines_of(out / "slides.csv")[0]["name"] == "feldspatho-quartzose"

    if page.context.browser.browser_type.name != "chromium":
        return  # only it prints
    page.wait_for_selector("#status.current")
    page.goto("about:blank")
    page.set_content((out / "report.html").read_text("utf-8"))
    sizes = [sheet.get_size() for sheet in pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))]
    assert sizes == [pytest.approx((595, 842), abs=1)] * 2


def test_changes_in_the_page_stand_against_tables(job, serve, new_tab, tmp_path):
    photos, out, mask = job
    lines = [line | {"grain_px": 40} for line in filled(out, {"A_ppl.png": mask}, 12)[:12]]
    count_sections(photos, out, points=write_lines(table := tmp_path / "mine.csv", lines))
    page = opened(new_tab, serve(out)[1])
    page.get_by_role("button", name="Add…").click()
    submit(page, {"Name": "<b>calcite", "Group": "cement"})
    expect(page.locator(".keys")).to_contain_text("<b>calciteB")
    page.keyboard.press("ArrowLeft")
    side = page.locator(".panes canvas").first.bounding_box()["height"]  # it shows 80 pixels of the photo
    drag(page, (100, 300), (100 + side / 4, 300))
    page.keyboard.press("b")

    page.get_by_role("button", name="Set the scale").click()
    width = page.locator(".panes canvas").first.bounding_box()["width"]  # it now shows all 320
    page.mouse.click(50, 300)
    page.mouse.click(50 + width / 4, 300)
    submit(page, {"Length": "0.2 mm"})
    expect(page.locator(".grains")).to_contain_text("D50 100")
    changed = written(page, out, "points.csv")[11]
    assert (changed["label"], changed["group"], changed["named_by"]) == ("<b>calcite", "cement", "Inés")
    assert float(changed["grain_px"]) == pytest.approx(20, abs=0.5)
    assert "<b>calcite" not in (out / "report.html").read_text("utf-8")

    again = count_sections(photos, out, points=table)
    assert again.slides[0].points[11].point.label == "<b>calcite" and not again.problems
    lines[11]["label"] = "other"
    against = count_sections(photos, out, points=write_lines(table, lines))
    assert against.slides[0].points[11].point.label == "<b>calcite" and "Inés" in against.problems[0].problem
