import csv
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from log.log_kit import blamed, depths, tray, values

from lithoscope import log_core
from lithoscope.cli.main import main
from lithoscope.drillcore.corrections.stored import corrections_in
from lithoscope.drillcore.reading import reader
from lithoscope.drillcore.records.correction import Correction
from lithoscope.errors import UsageError
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.jobs.log.store import JOB, held


def lines(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["lithoscope", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


def test_the_command_s_status_says_done_partly_done_or_misused(site, monkeypatch, capsys):
    site.add("BH1 0-3.png")
    arguments = ("log", site.photos, "-o", site.out, "--model", site.model)
    assert command(monkeypatch, *arguments) == 2
    assert "--diameter" in capsys.readouterr().err and not (site.out / "intervals.csv").exists()
    assert command(monkeypatch, *arguments, "--row-length", "1m", "--export", "ags,las") == 0
    assert lines(site.out / "intervals.csv")[0]["rqd"] == "97"
    assert (site.out / "log.ags").exists()

    (site.photos / "BH1 3-6.jpg").write_text("not a photo")
    site.add("BH1 6-9.png", rows=())
    assert command(monkeypatch, *arguments, "--row-length", "1m") == 1
    assert [line["file"] for line in lines(site.out / "problems.csv")] == ["BH1 3-6.jpg", "BH1 6-9.png"]
    assert len(lines(site.out / "intervals.csv")) == 1


@pytest.mark.parametrize(
    "options",
    [
        *({"export": "doc"}, {"start": "left"}, {"per": "tray"}, {"diameter": "ZQ"}, {"betas": "b.csv"}),
        *({"runs": "missing.csv"}, {"model": "nowhere"}, {"per": "1m", "intervals": "own.csv"}),
    ],
)
def test_wrong_usage_stops_the_job_before_any_work(site, options):
    site.add("BH1 0-3.png")
    with pytest.raises(UsageError):
        site.log(**options)
    assert not site.read and not site.out.exists()


def test_only_new_and_changed_photos_are_read_again(site):
    first = site.add("BH1 0-3.png")
    site.add("BH1 3-6.png")
    site.log()
    first.rename(site.photos / "BH1 9-12.png")
    times = (site.photos / "BH1 3-6.png").stat()
    os.utime(site.add("BH1 3-6.png", ["s500"]), ns=(times.st_atime_ns, times.st_mtime_ns))
    site.read.clear()
    log = site.log(row_length="90cm")
    assert (site.read, depths(log), values(log, "tcr")) == (["BH1 3-6.png"], [(3, 6), (9, 12)], [15, 87.3])


def test_a_stopped_job_resumes_and_leaves_no_results(site, monkeypatch):
    for top in range(0, 12, 3):
        site.add(f"BH1 {top}-{top + 3}.png")

    def stop_at_the_third(path, model):
        if path.name == "BH1 6-9.png":
            raise KeyboardInterrupt
        return site.read_photo(path, model)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reader, "read_photo", stop_at_the_third)
        site.log()
    assert [path.name for path in site.out.iterdir()] == [".lithoscope"]
    site.read.clear()
    assert len(depths(site.log())) == 4
    assert sorted(site.read) == ["BH1 6-9.png", "BH1 9-12.png"]


@pytest.mark.parametrize("pattern", ["log.json", "readings/*", "previews/*"])
def test_a_damaged_store_is_named_and_mended(site, caplog, pattern):
    site.add("BH1 0-3.png")
    before = site.log()
    (path,) = (site.out / ".lithoscope").glob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UsageError, match=path.name):
        rewrite_results(site.out)
    assert site.log() == before and path.name in caplog.text
    assert rewrite_results(site.out).intervals == before.intervals


def test_a_store_from_another_version_is_refused(site):
    site.add("BH1 0-3.png")
    site.log()
    (site.out / JOB).write_text('{"version": 9}')
    with pytest.raises(UsageError, match="version 9"):
        rewrite_results(site.out)


def test_corrections_reach_the_files_without_the_photos_and_outlive_a_new_name(site):
    path = site.add("BH1 0-1.png", ["s60 s60"])
    (photo,) = site.log(export="ags").photos
    corrections_in(site.out).put(
        photo.digest, Correction(digest=photo.digest, photo="", tray=tray("s60 m60"))
    )
    moved = path.rename(path.with_name("BH1 1-2.png"))
    rewrite_results(site.out)
    assert lines(site.out / "intervals.csv")[0]["rqd"] == "12" and (site.out / "log.ags").exists()
    assert [(line.from_m, line.rqd) for line in site.log().intervals] == [(1, 12)]
    assert site.read == [path.name] and moved.exists()


def test_a_copy_under_other_depths_is_read_once_and_reported(site):
    shutil.copy(site.add("BH1 0-3.png"), site.photos / "BH1 6-9.png")
    site.add("BH1 3-6.png")
    log = site.log()
    assert (len(site.read), blamed(log), depths(log)) == (2, ["BH1 0-3.png", "BH1 6-9.png"], [(3, 6)])


def test_one_name_in_two_folders_is_two_photos(site):
    site.add("钻孔2/Box 1 0-3.png")
    site.add("Скв-1/Box 1 0-3.png", ["s600"])
    log = site.log()
    assert [(line.hole, line.tcr) for line in log.intervals] == [("Скв-1", 20), ("钻孔2", 97)]
    assert len({photo.preview for photo in log.photos}) == 2


def test_tables_reach_the_log(site, tmp_path):
    site.add("IMG_1.png", ["s900", "s300 b50 s600", "s900"])
    site.add("BH2 0-3.png")
    tables = {
        "depths": "Photo;Hole;From;To\nimg_1;BH1;0;3,0\n",
        "runs": "hole,from,to\nBH1,0,1.5\nBH1,1.5,3\nBH22,0,3\n",
        "survey": "hole,depth,azimuth,dip\nBH1,0,225,-45\n",
        "betas": "hole,depth,alpha,beta\nBH1,0.9,60,320\n",
    }
    for name, text in tables.items():
        (tmp_path / f"{name}.csv").write_text(text)
    log = site.log(**{name: tmp_path / f"{name}.csv" for name in tables}, reference_line="bottom")
    assert (values(log, "tcr"), round(log.fractures[0].dip_deg)) == ([80, 100, 97], 70)
    assert [problem.problem for problem in log.problems] == [
        "It has no line for hole BH2, which is logged without runs."
    ]
    assert rewrite_results(site.out).fractures == log.fractures


def test_the_runs_name_the_hole_when_nothing_else_does(site, tmp_path):
    site.add("IMG_1.png", ["s900", "s300 b50 s600", "s900"])
    (tmp_path / "runs.csv").write_text("hole,from,to\nBH1,0,1.5\nBH1,1.5,3\n")
    log = site.log(runs=tmp_path / "runs.csv")
    assert (values(log, "hole"), values(log, "tcr")) == (["BH1", "BH1"], [80, 100])


def test_other_people_s_files_are_not_overwritten(site):
    site.add("BH1 0-3.png")
    site.out.mkdir()
    (site.out / "intervals.csv").write_text("mine")
    with pytest.raises(UsageError, match="not made by Lithoscope"):
        site.log()
    assert (site.out / "intervals.csv").read_text() == "mine" and not site.read


def test_a_log_waits_for_a_rewrite_but_not_for_another_log(site):
    site.add("BH1 0-3.png")
    before = site.log()
    with ThreadPoolExecutor(1) as pool:
        with held(site.out):
            assert "Another job" in str(pool.submit(site.log).exception())
        with held(site.out, brief=True):
            assert not wait([waiting := pool.submit(site.log)], timeout=0.3).done
        assert waiting.result() == before


def test_python_needs_no_folder_and_shows_names_as_text(site):
    log = log_core(site.add("<b>1_0-3.png"), diameter=60, model=site.model, per="5ft")
    assert depths(log) == [(0, 1.524), (1.524, 3)] and (log.out / "report.html").exists()
    assert "&lt;b&gt;1" in log._repr_html_() and "<b>1" not in log._repr_html_()
    assert repr(log) == "<Core log: 1 photo, 2 intervals, 0 problems>"


def test_names_in_centimetres_go_with_tables_in_metres(site, tmp_path):
    site.add("BH1_01200_01500.png", ["s900", "s300 b50 s600", "s900"])
    (tmp_path / "runs.csv").write_text("from,to\n12,13.5\n13.5,15\n")
    log = site.log(units="cm", runs=tmp_path / "runs.csv", row_length=1)
    assert (depths(log), values(log, "tcr"), log.unit) == ([(12, 13.5), (13.5, 15)], [80, 100], "m")
