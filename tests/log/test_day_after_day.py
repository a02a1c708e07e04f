"""New boxes come each day. What was accepted stays, a second person checks it, and only then is it final."""

import random
from itertools import accumulate, pairwise

import pytest
from log.log_kit import tray, values
from log.test_keeping import ACCEPT, edit, saved_again
from writing.untidy_holes import boxes_of
from writing.writing_kit import board, ruler

from lithoscope.drillcore.indices.acceptance import _differ
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.reports.core.statements import signatures, status_of
from lithoscope.review import actions
from lithoscope.review.saving import Edit
from lithoscope.review.trays import TrayReview

# Nine pieces that count in RQD only if a row is a whole metre long.
BORDERLINE = ["s100 " * 9 + "r100"]


def act(site, photos, action, who="Ana", is_checking=False):
    review = TrayReview(site.out, is_checking)
    for photo in photos:
        review.edit(photo.digest, Edit(review.view(photo.digest)["stamp"], who, action))
    return rewrite_results(site.out)


def ruled(site, tops, row_m):
    for top in tops:
        site.add(f"BH1 {top}-{top + 1}m.png", BORDERLINE, ruler(0.1 * row_m))
    return site.log(row_length=None)


def test_more_rulers_do_not_move_an_accepted_tray_s_scale_until_it_is_edited(site):
    act(site, ruled(site, range(3), 0.99).photos, ACCEPT)
    log = ruled(site, range(3, 8), 1.0)
    assert values(log, "rqd") == [0] * 3 + [90] * 5 and values(log, "reviewed") == [True] * 3 + [False] * 5
    assert not log.problems and "5 photos, BH1 3-4m.png" in log.news[0] and "stand: 3 of 3" in log.news[1]
    again = site.log(row_length=None)
    assert again.intervals == log.intervals and again.news[0] == "New since the last run: no photos."
    assert values(act(site, log.photos[:1], actions.Accept(False)), "rqd")[:3] == [90, 0, 0]
    log = act(site, log.photos[:1], ACCEPT)
    assert values(log, "rqd")[:3] == [90, 0, 0] and values(log, "reviewed")[:3] == [True] * 3


def test_the_user_s_own_scale_still_changes_accepted_trays(site):
    act(site, ruled(site, range(3), 0.99).photos, ACCEPT)
    ruled(site, range(3, 8), 1.0)
    log = site.log(row_length="1.01m")
    assert (
        values(log, "rqd")[0] == pytest.approx(90.9, abs=0.5)
        and "To accept again: BH1 0-1m.png" in log.news[1]
    )


def test_rulers_that_contradict_an_accepted_tray_are_a_problem(site):
    act(site, ruled(site, range(1), 0.9).photos, ACCEPT)
    log = ruled(site, range(1, 6), 1.0)
    assert values(log, "tcr")[0] == 90 and values(log, "reviewed")[0]
    assert any("It keeps the 0.9 m that it was accepted with" in each.problem for each in log.problems)


def test_a_footing_follows_a_photo_that_is_saved_again(site):
    act(site, ruled(site, range(2), 0.99).photos, ACCEPT)
    ruled(site, range(2, 6), 1.0)
    saved_again(site, site.photos / "BH1 0-1m.png")
    assert values(site.log(row_length=None), "reviewed")[:2] == [True, True]


def test_a_new_box_that_claims_an_accepted_one_s_depths_is_the_one_left_out(site):
    site.add("IMG_1.png", writing=board("BH1; 0-3"))
    act(site, site.log().photos, ACCEPT)
    site.add("BH1 1-4m.png", ["s150 s600 s230 e20", "s250 s130 s600 e20", "s700 s110 s160 e30"])
    log = site.log()
    assert [(each.from_m, each.reviewed) for each in log.intervals if each.from_m is not None] == [(0, True)]
    assert [problem.file for problem in log.problems] == ["BH1 1-4m.png"]


def test_a_new_tag_that_would_move_accepted_core_is_a_problem_and_is_not_used(site):
    (runs := site.photos.with_name("runs.csv")).write_text("from,to\n0,1.5\n1.5,3\n")
    site.add("BH1 0-1.6m.png", ["s700", "s700"])
    first = act(site, site.log(runs=runs).photos, ACCEPT)
    site.add("BH1 1.6-3m.png", ["s100 T0=1.50 s700", "s550"])
    log = site.log(runs=runs)
    assert log.pieces[:2] == first.pieces[:2] and log.photos[0].reviewed_by
    assert any("seems to be at 1.5 m, but that would move core" in each.problem for each in log.problems)
    assert [marker.used for marker in act(site, log.photos[:1], actions.Accept(False)).markers] == [True]


@pytest.mark.parametrize("seed", range(12))
def test_in_any_hole_accepted_core_stays_where_it_is_as_boxes_come(site, seed):
    rng = random.Random(seed)
    ends_m = accumulate((rng.choice([0.6, 1, 1.5, 1.5, 2.2, 3]) for _ in range(16)), initial=0)
    runs = list(pairwise(round(end_m, 1) for end_m in ends_m))
    table = site.photos.with_name("runs.csv")
    table.write_text("from,to\n" + "".join(f"{top},{base}\n" for top, base in runs))
    boxes, given, laid = list(enumerate(boxes_of(runs, rng, 0.7))), {"runs": table} if seed % 2 else {}, {}
    for day in (boxes[:3], boxes[3:5], boxes[5:]):
        for number, (rows, top_m, base_m) in day:
            name = f"BH1 box {number + 1}.png" if seed % 3 == 0 else f"BH1 {top_m}-{base_m}m.png"
            site.trays[site.add(name).read_bytes()] = rows
        log = site.log(**given)
        for name, pieces in laid.items():
            now = [end for p in log.pieces if p.photo == name for end in (p.from_m, p.to_m)]
            assert now == pytest.approx(pieces, abs=0.001)
        placed = [photo for photo in log.photos if photo.has_depths and photo.counted and not photo.accepted]
        log = act(site, placed[: rng.choice([None, -1])], ACCEPT)
        accepted = [photo.name for photo in log.photos if photo.reviewed_by]
        laid = {n: [e for p in log.pieces if p.photo == n for e in (p.from_m, p.to_m)] for n in accepted}
    assert laid


def test_a_change_that_does_not_show_in_the_figures_is_none():
    assert not _differ(62.66, 62.74) and not _differ(62.74, 62.76) and _differ(62.7, 62.8)


def test_a_new_start_says_which_trays_it_did_not_turn(site, caplog):
    site.add("BH1 0-3.png")
    site.add("BH1 3-6.png", ["s900", "s800", "s950"])
    edit(site, site.log().photos[0], actions.AddBreak(0, 0.2, "natural"))
    site.log(start="top-right")
    assert "did not turn 1 tray that had been edited or accepted: BH1 0-3.png" in caplog.text


@pytest.fixture
def project(site):
    path = site.photos.with_name("site.toml")
    path.write_text(
        '[project]\nstatus = "Final"\nlogged_by = "Zed"\nchecked_by = "Ben"\napproved_by = "Cy"\n'
    )
    site.add("BH1 0-1.png", ["s900"])
    site.add("BH1 1-2.png", ["s500 s400"])
    return path


def test_a_log_is_final_only_once_another_person_has_passed_every_tray(site, project):
    photos = site.log(project=project, export="ags").photos
    with pytest.raises(ValueError, match="Only a tray that is accepted"):
        act(site, photos, actions.Pass(), "Ben", True)
    log = act(site, photos, ACCEPT)
    assert status_of(log) == "Draft" and list(signatures(log).values())[1:] == ["", ""]
    for who, is_checking, action, cause in (
        ("ana", True, actions.Pass(), "someone else must check"),
        ("Ben", False, actions.Pass(), "review --check"),
        ("Ben", True, actions.AddBreak(0, 0.2, "natural"), "changes nothing"),
        ("Ben", True, actions.Return(" "), "Say what"),
    ):
        with pytest.raises(ValueError, match=cause):
            act(site, photos, action, who, is_checking)
    log = act(site, photos[:1], actions.Pass(), "Dee", True)
    assert values(log, "checked") == [True, False] and "1 of 2 trays" in signatures(log)["Checked by"]
    log = act(site, photos[1:], actions.Return("Is that a saw cut?"), "Dee", True)
    assert values(log, "reviewed") == [True, False]
    act(site, photos[1:], ACCEPT)
    log = act(site, photos[1:], actions.Pass(), "Dee", True)
    day = log.photos[0].correction.changes[-1].when[:10]
    assert status_of(log) == "Final"
    assert list(signatures(log).values()) == [f"Ana ({day})", f"Dee ({day})", "Cy"]
    issued = (site.out / "log.ags").read_text()
    assert "Checked by Dee" in issued and "Ben" not in issued and "Zed" not in issued
    log = act(site, photos[:1], actions.AddBreak(0, 0.2, "natural"))
    assert values(act(site, photos[:1], ACCEPT), "checked") == [False, True] and status_of(log) == "Draft"


def test_a_log_that_leaves_out_a_box_is_a_draft_until_that_is_set_aside(site, project, caplog):
    project.write_text('[project]\nstatus = "Final"\n')
    site.trays[site.add("BH1 2-3.png").read_bytes()] = tray()
    site.add("BH1 box.png", ["s300"])
    (broken := site.photos / "BH1 3-4.jpg").write_bytes(b"no picture")
    photos = site.log(project=project).photos
    act(site, photos[:2], ACCEPT)
    assert status_of(site.log(project=project)) == "Draft"
    assert "It has 2 photos to mend or set aside, 1 photo that could not be read." in caplog.text
    assert status_of(act(site, photos[2:], actions.SetAside(True))) == "Draft"
    broken.unlink()
    assert status_of(site.log(project=project)) == "Final"
