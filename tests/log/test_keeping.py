"""What a reviewer did, and what was written, outlasts whatever happens to the job."""

import errno
import os
from pathlib import Path

import pytest
from log.log_kit import values
from PIL import Image, PngImagePlugin

from lithoscope import compare_logs
from lithoscope.drillcore.corrections.stored import carried_over, read_corrections
from lithoscope.drillcore.records.correction import CoreLoss, Correction
from lithoscope.errors import LithoscopeError
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.review import actions
from lithoscope.review.saving import Edit
from lithoscope.review.trays import TrayReview

ACCEPT, JOIN = actions.Accept(True), actions.SetOrigin([(0, 1)], "mechanical")


def edit(site, photo, *steps):
    review = TrayReview(site.out)
    for action in steps:
        review.edit(photo.digest, Edit(review.view(photo.digest)["stamp"], "Ana", action))
    return rewrite_results(site.out)


def saved_again(site, path):
    read, notes = site.trays[path.read_bytes()], PngImagePlugin.PngInfo()
    notes.add_text("Title", "tagged")
    Image.open(path).copy().save(path, "PNG", pnginfo=notes)
    site.trays[path.read_bytes()] = read


def test_corrections_and_acceptance_follow_a_photo_that_is_saved_again(site, caplog):
    path = site.add("BH1 0-1.png", ["s60 s60"])
    edit(site, site.log().photos[0], JOIN, ACCEPT)
    saved_again(site, path)
    log = site.log()
    assert (values(log, "rqd"), values(log, "reviewed"), log.problems) == ([12], [True], ())
    assert list(read_corrections(site.out)) == [log.photos[0].digest] and "leaves out" not in caplog.text


def test_a_correction_is_scaled_to_a_smaller_copy(site):
    site.add("BH1 0-1.png", ["s60 s60"])
    edit(site, site.log().photos[0], actions.AddLoss(0, 0.06))
    (correction,) = read_corrections(site.out).values()
    small = carried_over(correction, "other", (1100, 200), (550, 100))
    assert (small.tray.rows[0].end, small.tray.rows[0].diameter_px) == ((525, 50), 30)
    assert small.losses[0].place_in(small.tray) == (0, pytest.approx(0.06))


def test_a_correction_that_fits_no_photo_is_named_and_kept(site, caplog):
    path = site.add("BH1 0-1.png", ["s60 s60"])
    site.add("BH1 1-2.png", ["s900"])
    edit(site, site.log().photos[0], JOIN)
    path.unlink()
    (problem,) = site.log().problems
    assert problem.file == path.name and "fit no photo" in problem.problem
    assert "leaves out 1 photo" in caplog.text and len(read_corrections(site.out)) == 1


def test_an_export_that_is_not_asked_for_again_is_deleted_and_named(site, caplog):
    site.add("BH1 0-1.png", ["s900"])
    site.log(export="ags,las")
    assert "no longer kept" not in caplog.text
    site.log(export="las")
    assert not (site.out / "log.ags").exists() and "no longer kept: ags" in caplog.text


def test_an_acceptance_ends_while_an_option_changes_its_numbers(site):
    site.add("BH1 0-1.png", [" ".join(["s90"] * 9)])
    edit(site, site.log().photos[0], ACCEPT)
    log = site.log(row_length="1.2m")
    assert (
        values(log, "reviewed") == [False]
        and "RQD of 0-1 m has gone from 0 to 97.2" in log.problems[0].problem
    )
    assert values(site.log(per="0.5m"), "reviewed") == [True, True]
    site.log(row_length="1.2m")
    assert values(edit(site, log.photos[0], ACCEPT), "reviewed") == [True]


def test_an_edit_next_door_ends_an_acceptance_whose_numbers_it_changes(site):
    site.add("BH1 0-1.png", ["r940 s60"])
    site.add("BH1 1-2.png", ["s60 s900"])
    first, second = site.log().photos
    edit(site, first, ACCEPT)
    assert values(edit(site, second, JOIN), "reviewed") == [True, False]
    log = edit(site, second, actions.SetOrigin([(0, 0)], "natural"))
    assert values(log, "reviewed") == [False, False] and log.problems[0].file == first.name


def test_a_run_in_two_trays_is_accepted_at_the_numbers_that_the_second_saw(site):
    site.add("BH1 0-1.png", ["s900"])
    site.add("BH1 1-2.png", ["s60 s60"])
    first, second = site.log(per="2m").photos
    edit(site, first, ACCEPT)
    log = edit(site, second, JOIN, ACCEPT)
    assert (values(log, "reviewed"), log.problems) == ([True], ())


def test_the_comparison_is_kept_up_to_date(site):
    site.add("BH1 0-1.png", ["s60 s60"])
    (photo,) = site.log().photos
    (hand := site.photos.with_name("hand.csv")).write_text("from,to,RQD (%)\n0,1,15\n")
    compare_logs(site.out, hand)
    hand.unlink()
    edit(site, photo, JOIN, ACCEPT)
    assert "15,12,-3" in (site.out / "comparison.csv").read_text()
    site.log(row_length="1.25m")
    assert "15,15,0" in (site.out / "comparison.csv").read_text()


def test_a_log_that_cannot_replace_one_file_leaves_the_old_log_and_its_options(site, monkeypatch):
    site.add("BH1 0-3.png")
    before = site.log(export="ags,las")
    files, replace = {path: path.read_bytes() for path in site.out.glob("*.*") if path.is_file()}, os.replace

    def held_open(source, target):
        if "log.ags" in (Path(source).name, Path(target).name):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(LithoscopeError, match=r"log\.ags"):
        patch.setattr(os, "replace", held_open)
        site.log(row_length="90cm", export="ags")
    assert all(path.read_bytes() == content for path, content in files.items())
    assert rewrite_results(site.out).intervals == before.intervals


def test_an_acceptance_ends_when_its_photo_is_given_more_depth(site):
    path = site.add("BH1 0-1.png", ["s900"])
    edit(site, site.log().photos[0], ACCEPT)
    path.rename(path.with_name("BH1 0-1.2.png"))
    log = site.log()
    assert values(log, "reviewed") == [False] and "depths have changed" in log.problems[0].problem
    assert values(edit(site, log.photos[0], ACCEPT), "reviewed") == [True]


def test_a_loss_follows_a_shrunk_photo_whose_pieces_were_left_alone():
    correction = Correction(digest="old", photo="a.jpg", losses=(CoreLoss((550, 100)),))
    small = carried_over(correction, "new", (1100, 200), (550, 100))
    assert (small.digest, small.tray, small.losses[0].at_px) == ("new", None, (275, 50))


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_correction_that_followed_its_picture_into_a_failed_log_loses_no_later_edit(site, is_restored):
    path = site.add("BH1 0-1.png", ["s60 s60"])
    (photo,), original = site.log().photos, path.read_bytes()
    edit(site, photo, JOIN)
    saved_again(site, path)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("lithoscope.jobs.log.job.write_results", lambda *_: 1 / 0)
        site.log()
    edit(site, photo, ACCEPT)
    if is_restored:
        path.write_bytes(original)
    log = site.log()
    assert (values(log, "rqd"), values(log, "reviewed"), log.problems) == ([12], [True], ())
    assert len(read_corrections(site.out)) == 1


def test_an_acceptance_ends_when_runs_move_its_core_though_the_tray_s_numbers_stay(site):
    site.add("BH1 0-3.png", ["s900", "s300 b50 s600", "s900"])
    edit(site, site.log().photos[0], ACCEPT)
    (runs := site.photos.with_name("runs.csv")).write_text("from,to\n0,1.5\n1.5,3\n")
    log = site.log(runs=runs)
    assert values(log, "reviewed") == [False, False] and "core of 0-3 m has moved" in log.problems[0].problem
    assert values(edit(site, log.photos[0], ACCEPT), "reviewed") == [True, True]
