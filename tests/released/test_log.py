"""What released versions stored for a log still opens, with the same indices."""

import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from review.known_jobs import known_log, table

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.review.trays import TrayReview

INDICES = ("hole", "from_m", "to_m", "tcr", "scr", "rqd", "rqd_low", "sound_share", "loss_m", "reviewed")


@pytest.fixture
def out(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("log.zip"), tmp_path)
    (tmp_path / "runs.csv").write_text("hole,from,to\nBH1,10,11\nBH1,11,12\n")
    return tmp_path / "out"


def indices(out):
    return [[line[name] for name in INDICES] for line in table(out / "intervals.csv")]


def log_again(out, **options):
    with patch("review.known_jobs.blotches"):
        known_log(out.parent, runs=out.with_name("runs.csv"), **options)


def test_its_results_are_written_again_with_the_same_indices(out):
    before = indices(out)
    log = rewrite_results(out)
    assert indices(out) == before and [line[-1] for line in before] == ["yes", "yes", "no"]
    assert [found.origin_from for found in log.fractures if found.origin == "mechanical"] == ["review"] * 2
    assert [(marker.depth_m, marker.depth_from) for marker in log.markers if marker.used] == [(11, "review")]
    assert [found.origin for found in log.fractures if found.marked] == ["natural"] * 2


def test_it_opens_in_review_with_its_record(out):
    review = TrayReview(out)
    views = [review.view(digest) for digest in read_corrections(out)]
    assert sorted((view["accepted"], len(view["changes"])) for view in views) == [(False, 3), (True, 5)]


def test_its_corrections_hold_in_a_new_log_until_the_numbers_change(out):
    before = indices(out)
    log_again(out, row_length=0.9)
    assert [line[-1] for line in indices(out)] == ["no"] * 3
    log_again(out)
    assert indices(out) == before


def test_version_2_keeps_the_places_that_it_chose_and_its_corrections(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("log_2.zip"), tmp_path)
    out = tmp_path / "out"
    before = indices(out), table(out / "photos.csv"), table(out / "problems.csv")
    rewrite_results(out)
    photos = [{name: line[name] for name in before[1][0]} for line in table(out / "photos.csv")]
    assert (indices(out), photos, table(out / "problems.csv")) == before
    assert {line["depths_from"] for line in photos} == {"name", "board", "neighbours", "review"}
    assert TrayReview(out).places()["boxes"][0]["name"] == "BH2 5-7.2.jpg"
