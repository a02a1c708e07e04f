"""--project, --collars and --strata, from the files to the results."""

import csv
import sys

import pytest
from log.test_log_job import command
from PIL import Image

import lithoscope
from lithoscope import log_core
from lithoscope.drillcore.records.site import Coded
from lithoscope.drillcore.tables.strata import read_strata
from lithoscope.drillcore.tables.survey import read_collars
from lithoscope.errors import UsageError
from lithoscope.jobs.log.results import rewrite_results

PROJECT = """
[project]
id = 2417
name = "Kettle Ridge"
client = "Northern Water"
logo = "logo.png"
status = "Final"
[log]
photos = ["photos"]
out = "out"
model = "model"
row-length = 1
per = "1.5m"
snake = true
export = ["ags", "pdf"]
pdf_scale = "1:100"
collars = "collars.csv"
strata = "strata.csv"
"""
COLLARS = "Hole ID,East,North,RL,Dip,Azimuth,Start date\nBH1,1000.5,2000,50,-30,90,2026-03-02\n"
STRATA = "hole,from,to,description,soil\nBH1,0,2.5,Till,yes\nBH1,2.5,6,Granite,no\n"
PHOTOGRAPHED = {"BH1": [(0, 3)]}


def written(folder, text, name="table.csv"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


@pytest.fixture
def project(site, tmp_path):
    site.add("BH1 0-3.png"), site.add("BH1 3-6.png")
    Image.new("RGBA", (90, 30), "red").save(tmp_path / "logo.png")
    written(tmp_path, COLLARS, "collars.csv"), written(tmp_path, STRATA, "strata.csv")
    return written(tmp_path, PROJECT, "site.toml")


def test_a_project_file_is_a_whole_job_and_soil_is_not_rated(site, project, caplog):
    log = log_core(project=project)
    assert (log.out, log.project.id, log.project.pdf_scale, log.problems) == (site.out, "2417", 100, ())
    assert [(run.soil, bool(run.rqd_class), bool(run.rmr_rqd)) for run in log.intervals] == [
        *[(True, False, False)] * 2,
        *[(False, True, True)] * 2,
    ]
    assert all(run.rqd for run in log.intervals)
    assert 'a draft, not "Final"' in caplog.text


def test_what_is_typed_overrides_the_project_even_where_it_is_the_default(site, project, monkeypatch):
    def logged(*typed):
        assert command(monkeypatch, "log", "--project", project, *typed) == 0
        report = (site.out / "report.html").read_text("utf-8")
        return len(
            list(csv.DictReader((site.out / "intervals.csv").read_text().splitlines()))
        ), "turning back" in report

    assert logged() == (4, True)
    assert logged("--per", "run", "--no-snake") == (2, False)
    assert logged("--intervals", written(project.parent, "from,to\n0,6\n")) == (1, True)
    assert command(monkeypatch, "log", site.photos, "--row-length", "1m") == 2


def test_rewriting_needs_none_of_the_project_s_files(site, project):
    first = log_core(project=project)
    for name in ("site.toml", "logo.png", "collars.csv", "strata.csv"):
        (project.parent / name).unlink()
    again = rewrite_results(site.out)
    assert (again.project, again.drilling) == (first.project, first.drilling) and again.project.logo
    for name in ("log.ags", "report.html"):
        text = (site.out / name).read_text("utf-8")
        assert all(words in text for words in ("Northern Water", "1000.50", "Granite"))


def test_an_ags_file_serves_as_all_three(site, project, tmp_path):
    first = log_core(project=project)
    ags = (site.out / "log.ags").rename(tmp_path / "given.ags")
    log = site.log(project=ags, collars=ags, strata=ags)
    assert (log.project.name, log.project.client) == ("Kettle Ridge", "Northern Water")
    assert (log.drilling.collars, log.drilling.strata) == (first.drilling.collars, first.drilling.strata)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[project]\nclinet = 'A'", "Did you mean client"),
        ("[log]\nrow_lenght = 1", "Did you mean row_length"),
        ("[log]\nsnake = 'no'", "true or false"),
        ("[log]\nworkers = 'two'", "whole number"),
        ("[log]\nhole = ['A']", "text or a number"),
        ("[log]\nproject = 'other.toml'", "cannot have"),
        ("[log]\npdf_scale = 0", "--pdf-scale"),
        ("[project]\nrevision = 1.10", "in quotes"),
        ("[project]\nlogo = 'none.svg'", "logo"),
        ("client = 'A'", "outside"),
        ("[project]\nname = Kettle", "not TOML"),
    ],
)
def test_a_faulty_project_stops_the_job_before_it_starts(site, tmp_path, text, said):
    site.add("BH1 0-3.png")
    with pytest.raises(UsageError, match=said):
        site.log(project=written(tmp_path, text, "site.toml"))
    assert not site.read and not site.out.exists()


def test_collars_are_in_the_job_s_unit_unless_they_name_one(tmp_path):
    collars, _ = read_collars(
        written(tmp_path, "hole,easting (m),elevation\nBH1,500,100\n"), PHOTOGRAPHED, "ft"
    )
    (collar,) = collars.values()
    assert (collar.easting_m, collar.northing_m, collar.level_m, collar.course) == (500, None, 30.48, ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("hole,rl\nBH1,5\nBH2,5\nBH2,6\n", "different collar"),
        ("hole,rl\nBH1,5\n", "no collar for BH2"),
        ("hole,depth\nBH1,2\nBH2,3\n", "BH1 go below its final depth"),
        ("hole,rl,start date\nBH1,5,3/4/26\nBH2,5,\n", "3/4/26"),
        ("hole,x,y\nBH1,24.10872,-28.74411\nBH2,24.1,-28.7\n", "Line 2: the position looks like degrees"),
        ("hole,rl\nBH1,-9999\nBH2,5\n", "-9999 was taken to mean that there is no level"),
    ],
)
def test_what_is_wrong_with_a_collar_is_a_problem(tmp_path, text, said):
    _, summary = read_collars(written(tmp_path, text), {"BH1": [(0, 3)], "BH2": [(0, 3)]})
    assert said in summary.problems[0].problem


def test_degrees_and_null_codes_are_never_issued_as_lengths(tmp_path):
    text = "hole,x,y,rl,max depth\nBH1,24.10872,-28.74411,-9999.0,-999\n"
    (collar,) = read_collars(written(tmp_path, text), PHOTOGRAPHED)[0].values()
    assert (collar.easting_m, collar.northing_m, collar.level_m, collar.final_depth_m) == (None,) * 4


def test_an_inclination_from_an_unknown_line_is_refused(tmp_path):
    with pytest.raises(UsageError, match="vertical or the horizontal"):
        read_collars(written(tmp_path, "hole,rl,inclination\nBH1,5,30\n"), PHOTOGRAPHED)


@pytest.mark.parametrize(
    ("columns", "cells", "soil"),
    [
        ("description", "Stiff brown CLAY", True),
        ("description", "Weak SANDSTONE recovered as GRAVEL", False),
        ("description", "Sandstone with clay", False),
        ("description", "VERY SOFT dark grey sandy CLAY", True),
        ("description", "LOW RECOVERY: stiff brown CLAY", True),
        ("description", "STIFF BROWN CLAY WITH SANDSTONE GRAVEL", True),
        ("description", "Dense white sandstone gravel", True),
        ("description", "CLAY-filled joints in strong GRANITE", False),
        ("description", "Weak clay shale", False),
        ("Lith1,Lith2", "Basalt,", False),
        ("rock unit,rock code", "Alluvium,al", True),
        ("description,soil", "Stiff CLAY,no", False),
        ("description,type", "Till,Soil", True),
        ("description,legend code", "Till,220", True),
        ("description,legend code", "Recovered as GRAVEL,803", False),
        ("lithology", "soil", True),
    ],
)
def test_how_soil_is_told(tmp_path, columns, cells, soil):
    strata, _ = read_strata(written(tmp_path, f"hole,from,to,{columns}\nBH1,0,3,{cells}\n"), ["BH1"])
    assert [stratum.soil for own in strata.values() for stratum in own] == [soil]


def test_ags_codes_keep_their_meanings(tmp_path):
    text = (
        '"GROUP","ABBR"\n"HEADING","ABBR_HDNG","ABBR_CODE","ABBR_DESC"\n'
        '"DATA","LOCA_TYPE","RC","Rotary cored"\n\n'
        '"GROUP","LOCA"\n"HEADING","LOCA_ID","LOCA_TYPE","LOCA_NATE","LOCA_LOCX"\n'
        '"DATA","BH1","CP+RC","","12.5"\n'
    )
    (collar,) = read_collars(written(tmp_path, text, "site.ags"), PHOTOGRAPHED)[0].values()
    assert collar.method == (Coded("CP", "CP"), Coded("RC", "Rotary cored"))
    assert (collar.easting_m, collar.grid[0].code) == (12.5, "LOCAL")


def test_the_log_goes_to_pandas_and_matplotlib(site):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib").use("agg")
    site.add("BH1 0-10ft.png")
    log = site.log(units="ft", row_length="1m")
    for table in ("intervals", "pieces", "fractures", "markers"):
        assert (
            ",".join(log.to_pandas(table).columns) == (site.out / f"{table}.csv").read_text().splitlines()[0]
        )
    assert log.to_pandas().rqd[0] == pytest.approx(log.intervals[0].rqd, abs=0.05)
    core, indices, *_ = log.plot("bh-1").axes
    assert core.get_ylim() == pytest.approx((10, 0))
    assert [bar.get_width() for bar in indices.patches][-1] == log.intervals[0].rqd
    with pytest.raises(UsageError, match="BH1"):
        log.plot("BH2")


def test_without_the_extra_they_say_what_to_install(site, monkeypatch):
    site.add("BH1 0-3.png")
    log = site.log()
    for module, method in (("pandas", log.to_pandas), ("matplotlib", log.plot)):
        monkeypatch.setitem(sys.modules, module, None)
        with pytest.raises(UsageError, match=r"\[notebook\]"):
            method()


def test_dir_shows_the_public_names():
    assert {"log_core", "LithoscopeError"} <= set(dir(lithoscope)) and "import_module" not in dir(lithoscope)
