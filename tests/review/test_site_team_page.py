"""A checker's page, the sheet of runs, and strata described beside the photo."""

from dataclasses import replace

from review.driving import expect, expect_record, expect_rqd, on_row, open_tray, press_at, submit
from review.known_jobs import FIRST, IN_A_ROW, SECOND, SOLID, known_log, row_of, table

from lithoscope.drillcore.records.tray import Marker, Tray
from lithoscope.jobs.log.results import rewrite_results


def test_a_checker_sees_what_was_changed_and_passes_or_returns_each_tray(tmp_path, serve, new_tab):
    (project := tmp_path / "site.toml").write_text('[project]\nstatus = "Final"\nchecked_by = "Ben"\n')
    out = known_log(tmp_path, names=(FIRST, SECOND), project=project)
    logger = open_tray(new_tab, address := serve(out)[1])
    press_at(logger, "r", 0, 0.3)
    press_at(logger, "m", 1, 0.46)
    expect_rqd(logger, "70.0")
    for _ in range(2):
        name = logger.locator(".heading-bar .name").inner_text()
        logger.keyboard.press("a")
        expect(logger.locator(".heading-bar .name")).not_to_have_text(name)
    expect(logger.locator(".heading-bar")).to_contain_text("Still a draft: 2 photos to check.")

    checker = open_tray(new_tab, serve(out, "--check")[1])
    expect(checker.locator(".interval .change")).to_have_text("−14.5")
    for said in ("Read as solid core, and made rubble.", "Made mechanical."):
        checker.keyboard.press("Space")
        expect(checker.locator(".hint")).to_contain_text(said)
    checker.keyboard.press("Escape")
    checker.mouse.click(*on_row(checker, 1, 0.2))
    checker.keyboard.press("a")
    expect(checker.locator("#alert")).to_contain_text("someone else must check it")
    checker.get_by_label("Checker").fill("Ben")
    checker.get_by_label("Checker").press("Enter")
    checker.keyboard.press("a")
    expect(checker.locator("aside")).to_contain_text("Its rows are as the model read them.")
    checker.keyboard.press("r")
    submit(checker, {"Comment": "<b>Row 2</b> has a saw cut"})
    expect(checker.locator(".progress")).to_contain_text("1 of 1 trays checked")

    logger.goto(address)
    expect(logger.locator(".card").first).to_contain_text("Returned by Ben: <b>Row 2</b> has a saw cut")
    logger.locator(".card").first.click()
    expect(logger.locator(".returned")).to_be_visible()
    logger.keyboard.press("a")
    expect(logger.locator(".progress")).to_contain_text("2 of 2")
    checker.reload()
    checker.get_by_role("link", name="Continue review").click()
    checker.get_by_role("button", name="Pass").click()
    with checker.context.expect_page() as opened:
        checker.get_by_role("link", name="All done. Open the report").click()
    expect(opened.value.locator("header .tag")).to_have_text("Final")
    assert [line["checked"] for line in table(out / "intervals.csv")] == ["yes", "yes"]


def test_the_tags_that_were_read_become_runs(tmp_path, serve, new_tab):
    def tagged(y, text):
        row = row_of(y, (0, 500, 520, 1000), ("solid", "block", "solid"))
        return replace(row, markers=(Marker(0.51, text=text, box_px=(550, y - 20, 570, y + 20)),))

    tray = Tray((1100, 400), (tagged(100, "10.5"), tagged(250, "")))
    out = known_log(tmp_path, names=(FIRST,), tray=tray)
    page = new_tab(serve(out)[1])
    page.get_by_role("link", name="2 tags to confirm as runs").click()
    fields = page.locator(".end input")
    expect(fields).to_have_count(3)
    assert [field.input_value() for field in fields.all()] == ["10", "", ""]
    assert [line["guessed"] for line in table(out / "markers.csv")] == ["yes", "no"]
    page.get_by_role("button", name="Reads 10.50 m?").click()
    expect(page.get_by_role("button", name="Confirm the runs")).to_be_in_viewport(ratio=1)
    fields.last.fill("15")
    page.get_by_role("button", name="Confirm the runs").click()
    expect(page.locator("#alert")).to_contain_text("The tag for 15 m lies in the box 10-12 m")
    fields.last.fill("11,5")
    page.get_by_role("button", name="Add an end with no tag").click()
    page.keyboard.type("12")
    page.get_by_role("button", name="Confirm the runs").click()
    expect(page.get_by_role("link", name="3 runs confirmed")).to_be_visible()
    known_log(tmp_path, names=(FIRST,), tray=tray)
    runs = [(line["from_m"], line["to_m"], line["basis"]) for line in table(out / "intervals.csv")]
    assert runs == [("10", "10.5", "run"), ("10.5", "11.5", "run"), ("11.5", "12", "run")]
    assert [(line["used"], line["guessed"]) for line in table(out / "markers.csv")] == [("yes", "no")] * 2


def test_strata_are_described_beside_the_photo_and_are_issued(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=IN_A_ROW, tray=SOLID)
    page = open_tray(new_tab, serve(out)[1])
    press_at(page, "g", 0, 0.01)
    expect(page.get_by_label("To, m")).to_have_value("16")
    submit(page, {"From, m": "10", "Description": "Stiff brown CLAY."})
    expect(page.locator("button.stratum")).to_have_text("10.00–16.00 m Stiff brown CLAY.")
    press_at(page, "g", 1, 0.2)
    submit(page, {"From, m": "11.2", "Name": "Kettle Formation", "Description": "Strong grey SANDSTONE."})
    expect(page.locator(".chip.stratum text")).to_have_text(["Stiff brown CLAY.", "Kettle Formation"])
    log = rewrite_results(out, wait_s=60)
    assert [(each.from_m, each.to_m, each.soil) for each in log.drilling.strata["bh 1"]] == [
        (10, 11.2, True),
        (11.2, 16, False),
    ]
    assert log.intervals[0].soil and "Strong grey SANDSTONE." in (out / "log.ags").read_text()
    page.locator("button.stratum").first.click()
    submit(page, {"To, m": "17"})
    expect(page.locator("dialog .bad")).to_contain_text("That covers the stratum 11.2-16 m")
    submit(page, {"To, m": "11.2", "Description": ""})
    expect(page.locator("button.stratum")).to_have_count(1)


def test_a_photo_is_set_aside_on_its_own_page(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1], SECOND)
    page.get_by_role("button", name="Set aside").click()
    expect_record(page, "Set the photo aside")
    page.get_by_role("button", name="Bring back").click()
    expect_rqd(page, "84.5")
