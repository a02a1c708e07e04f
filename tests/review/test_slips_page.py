"""What the page must not do behind a reviewer's back, and what it must make plain."""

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
from review.known_jobs import FIRST, IN_A_ROW, SOLID, known_log, row_of

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.records.tray import Break, Tray
from lithoscope.jobs.log.results import rewrite_results


def test_the_mechanical_tool_never_makes_a_contact_natural(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    for count in (1, 2):
        press_at(page, "m", 1, 0.46)
        expect(page.locator(".history li")).to_have_count(count)
    page.get_by_role("button", name="Mechanical", exact=True).click()
    page.mouse.click(*on_row(page, 1, 0.46))
    expect(page.locator(".history li")).to_have_count(3)
    expect(page.locator(".contact.mechanical")).to_have_count(1)
    page.keyboard.press("j")
    expect(page.locator("dialog .note")).to_contain_text("the fractures table alone")


def test_a_double_click_adds_one_natural_break(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    page.mouse.dblclick(*on_row(page, 1, 0.2))
    press_at(page, "u", 0, 0.3)
    expect_record(page, "marked core unsound")
    expect(page.locator(".history li")).to_have_count(2)
    expect(page.locator(".contact.mechanical")).to_have_count(0)


def test_a_key_answers_an_enlarged_doubt_unless_the_pointer_has_moved_elsewhere(log, serve, new_tab):
    page = open_tray(new_tab, serve(log)[1])
    page.mouse.move(*on_row(page, 0, 0.3))
    page.keyboard.press("Space")
    expect(page.locator(".hint")).to_contain_text("Is this a break?")
    press_at(page, "b", 1, 0.7)
    expect_record(page, "added a natural break")
    expect(page.locator(".hint")).to_contain_text("Is this a break?")
    page.keyboard.press("Escape")
    page.keyboard.press("Space")
    page.keyboard.press("x")
    expect_record(page, "dismissed a possible break")
    (correction,) = read_corrections(log).values()
    assert [round(joint.at, 2) for joint in correction.tray.rows[1].breaks] == [0.4, 0.46, 0.7]


def test_a_joint_keeps_its_alpha_and_description_when_its_piece_is_reshaped(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=IN_A_ROW[:1], tray=SOLID)
    page = open_tray(new_tab, serve(out)[1])
    press_at(page, "j", 1, 0.46)
    submit(page, {"Infill": "clay"})
    expect_record(page, "Described")
    drag(page, on_grip(page, 1, 0.4), on_grip(page, 1, 0.37))
    expect_record(page, "moved the end")
    drag(page, on_row(page, 1, 0.46), on_row(page, 1, 0.5))
    page.keyboard.press("e")
    expect_record(page, "as empty")
    contacts = [each for each in rewrite_results(out, wait_s=60).fractures if each.row == 2]
    assert [(each.alpha_deg, each.infill) for each in contacts[1:3]] == [(40, ""), (None, "clay")]


def test_rock_that_was_shrunk_to_fit_is_said_to_be(tmp_path, serve, new_tab):
    tray = Tray((1100, 400), (row_of(100, (0, 363, 650), ("solid", "rubble")),))
    page = open_tray(new_tab, serve(known_log(tmp_path, names=["BH1 10-10.5m.jpg"], tray=tray))[1], "BH1")
    expect_rqd(page, "71.7")
    expect(page.locator(".shrunk")).to_contain_text("its 363 mm of sound core counts as 358")


def test_lost_core_is_marked_on_the_tray_whose_run_lost_it_and_unsure_runs_are_named(
    tmp_path, serve, new_tab
):
    (runs := tmp_path / "runs.csv").write_text("hole,from,to\nBH1,10,11.3\nBH1,11.3,12.4\n")
    tray = Tray((1100, 400), (row_of(100, (0, 400, 800), ("solid", "solid"), breaks=(Break(0.4),)),))
    out = known_log(tmp_path, names=("BH1 10-11m.jpg", "BH1 11-12.4m.jpg"), tray=tray, runs=runs)
    assert "was matched to: 10-11.3 m, 11.3-12.4 m." in (out / "problems.csv").read_text()
    page = new_tab(serve(out)[1])
    expect(page.locator(".card", has_text="10-11m")).to_contain_text("The run 10-11.3 m has an end near lost")

    runs.write_text("hole,from,to,recovered\nBH1,10,11.3,0.8\nBH1,11.3,12.1,0.8\n")
    out = known_log(tmp_path / "b", names=("BH1 10-11m.jpg", "BH1 11-12.1m.jpg"), tray=tray, runs=runs)
    page = open_tray(new_tab, address := serve(out)[1], "10-11m")
    expect(page.locator(".chip.loss text")).to_have_text("0.50 m lost?")
    expect(open_tray(new_tab, address, "11-12.1m").locator(".chip.loss")).to_have_count(0)


def test_back_returns_to_the_first_hole_and_cards_show_their_problems_whole(tmp_path, serve, new_tab):
    out = known_log(tmp_path, names=(FIRST, "BH1 12-12.5m.jpg", "BH2 0-2.jpg"))
    page = new_tab(serve(out)[1] + "#")
    page.set_viewport_size({"width": 1000, "height": 700})
    page.get_by_label("Hole", exact=True).select_option("BH2")
    expect(page.locator(".card")).to_have_count(1)
    page.go_back()
    expect(page.get_by_label("Hole", exact=True)).to_have_value("BH1")
    problem = page.locator(".card p.bad")
    assert problem.bounding_box()["height"] > 45
    assert problem.evaluate(
        "p => p.getBoundingClientRect().bottom <= p.closest('a').getBoundingClientRect().bottom"
    )


def test_an_rqd_of_0_is_drawn_and_core_that_was_not_logged_is_not(tmp_path, serve, new_tab):
    tray = Tray((1100, 400), (row_of(100, (0, 1000), ("rubble",)),))
    page = new_tab(serve(known_log(tmp_path, names=("BH1 0-1m.jpg", "BH1 2-3m.jpg"), tray=tray))[1])
    expect(page.locator(".tracks .very-poor")).to_have_count(2)
    assert page.locator(".tracks .very-poor").first.bounding_box()["width"] >= 3
