from dataclasses import replace
from pathlib import Path

import lasio
import numpy as np
import pytest
from python_ags4 import AGS4
from reports.sample_logs import ROW, TRAY, sample_log, with_first, with_site

from lithoscope.drillcore.records.site import Coded, Leg, Stratum
from lithoscope.files import OutputFolder, sha256_of
from lithoscope.images import encode, read_image, resized
from lithoscope.reports.core.files import is_result, log_files
from lithoscope.reports.exports.ags import GROUPS

HOLES = ["Скв-1", "Skv-1", "škv-1", "钻孔 2", "Λ/3", '=a","b', "../x: y~", "𓀀"]


def exported(log, folder, export):
    with OutputFolder(folder / "out", "log") as out:
        out.write_set(log_files(log, [export], "~Rendered"), old=list(filter(is_result, out.made())))
    return out.path


def checked_ags(log, folder):
    path = exported(log, folder, "ags") / "log.ags"
    assert [rule for rule in AGS4.check_file(path) if rule not in ("Summary of data", "Metadata")] == []
    tables, _ = AGS4.AGS4_to_dataframe(path)
    return {group: rows[rows.HEADING == "DATA"].to_dict("records") for group, rows in tables.items()}


def test_ags_holds_the_log(tmp_path):
    log = sample_log(tmp_path, [("BH-1", 0.0), ("BH-1", 36.576), ("", None)], reviewed=[1])
    oriented = replace(log.fractures[0], dip_deg=70.03, dip_direction_deg=359.7)
    ags = checked_ags(replace(log, fractures=(oriented, *log.fractures[1:])), tmp_path)
    names = ["CORE_TOP", "CORE_BASE", "CORE_PREC", "CORE_SREC", "CORE_RQD", "CORE_DIAM", "CORE_REVD"]
    assert [[run[name] for name in names] for run in ags["CORE"]] == [
        ["0.00", "1.00", "90", "80", "75", "", "N"],
        ["36.58", "37.58", "90", "80", "75", "", "Y"],
    ]
    assert [zone["FRAC_FI"] for zone in ags["FRAC"]] == ["1.0", "1.0", "NI", "NR", "NI", "NR"]
    names = ["DISC_TOP", "DISC_ALPH", "DISC_DIP", "DISC_DIR", "DISC_GAP", "DISC_APT"]
    assert [[joint[name] for name in names] for joint in ags["DISC"]] == [
        ["0.50", "61", "70", "0", "1.5", ""],
        ["37.08", "61", "", "", "1.5", ""],
    ]


def test_ags_spacing_passes_over_mechanical_breaks(tmp_path):
    log = sample_log(tmp_path, [("BH-1", 0.0)])
    pieces = tuple(replace(piece, joined=index == 2) for index, piece in enumerate(log.pieces))
    spacing = checked_ags(replace(log, pieces=pieces), tmp_path)["FRAC"][0]
    assert [spacing[f"FRAC_I{name}"] for name in ("MAX", "AVE", "MIN")] == ["500", "400", "300"]


def test_ags_names_are_distinct_and_lose_nothing(tmp_path):
    places = checked_ags(sample_log(tmp_path, [(hole, 0.0) for hole in HOLES]), tmp_path)["LOCA"]
    originals = {
        place["LOCA_ID"]: place["LOCA_REM"].partition(") ")[2].encode().decode("unicode_escape")
        or place["LOCA_ID"]
        for place in places
    }
    assert sorted(originals.values()) == sorted(HOLES)
    assert (originals["Skv-1"], originals["Skv-1_2"]) == ("Skv-1", "Скв-1")


def test_ags_without_depths_is_still_valid(tmp_path):
    assert "CORE" not in checked_ags(sample_log(tmp_path, [("", None)]), tmp_path)


def test_las_is_evenly_stepped_and_empty_where_boxes_are_missing(tmp_path):
    log = sample_log(tmp_path, [("BH-1", 2.35), ("BH-1", 5.0)], reviewed=[1])
    las = lasio.read(exported(log, tmp_path, "las") / "BH-1.las")
    assert (las.well.WELL.value, las.well.STRT.value, las.well.STOP.value) == ("BH-1", 2.35, 5.99)
    assert np.diff(las.index) == pytest.approx(las.well.STEP.value)
    assert {las.well.STRT.unit, las.curves.DEPT.unit} == {"M"}  # as LAS 2.0 spells it
    first, second = las.index < 3.345, las.index > 4.995
    assert set(las["RQD"][first | second]) == {74.66}
    assert np.isnan(las["RQD"][~(first | second)]).all()
    assert (set(las["REVIEWED"][first]), set(las["REVIEWED"][second])) == ({0}, {1})


def test_every_hole_has_its_own_las_file(tmp_path):
    paths = list(
        exported(sample_log(tmp_path, [(hole, 0.0) for hole in HOLES]), tmp_path, "las").glob("*.las")
    )
    assert len({path.name.lower() for path in paths}) == len(HOLES)
    assert len({lasio.read(path).well.WELL.value for path in paths}) == len(HOLES)


def test_ags_needs_no_editing(tmp_path):
    stratum = Stratum(0, 2, 'Stiff "blue"\nCLAY', "Till", True, (Coded("201", "CLAY"),))
    method = (Coded("CP", "Cable percussion (shell and auger)"), Coded("RC", "Rotary cored"))
    collar = {"easting_m": 1, "level_m": -2.5, "method": method, "started": "2026-03-02"}
    log = with_site(sample_log(tmp_path, reviewed=[0, 1]), stratum, course=(Leg(0, 60, None),), **collar)
    log = with_first(log, "fractures", type="fault", roughness="smooth", infill="глина", remark="Open")
    log = with_first(replace(log, calibration="Fitted to hand.csv."), "intervals", tcr_low=60, tcr_high=100)
    first = {name: cell for rows in checked_ags(log, tmp_path).values() for name, cell in rows[0].items()}
    assert (
        first.items()
        >= {
            **{"PROJ_ID": "J24", "PROJ_CLNT": "Northern Water", "TRAN_PROD": "Harrow Ground"},
            **{
                "TRAN_RECV": "Northern Water",
                "TRAN_STAT": "Final",
                "LOCA_TYPE": "CP+RC",
                "LOCA_NATE": "1.00",
            },
            **{"LOCA_NATN": "", "LOCA_GL": "-2.50", "HORN_INCL": "60", "GEOL_DESC": 'Stiff "blue" CLAY'},
            **{"GEOL_LEG": "201", "DISC_TYPE": "Fault", "DISC_RGH": "smooth", "DISC_INFM": "glina"},
            **{"DISC_REM": "Open", "CORE_REM": "Core box; TCR is an estimate, range 60-100 %; reviewed"},
        }.items()
    )
    assert "Fitted to hand.csv." in first["TRAN_REM"] and "Checked by M. Lindqvist." in first["TRAN_REM"]
    assert checked_ags(with_site(sample_log(tmp_path)), tmp_path)["TRAN"][0]["TRAN_STAT"] == "Draft"


def test_ags_headings_have_the_dictionary_s_types_and_units():
    tables, _ = AGS4.AGS4_to_dataframe(Path(AGS4.__file__).with_name("Standard_dictionary_v4_1_1.ags"))
    standard = {
        (row.DICT_GRP, row.DICT_HDNG): (row.DICT_DTYP, row.DICT_UNIT) for row in tables["DICT"].itertuples()
    }
    for group, headings in GROUPS.items():
        for name, kind, unit, declared in headings:
            assert standard.get((group, name)) == (None if declared else (kind, unit)), name


@pytest.mark.parametrize("backwards", [False, True])
def test_a_strip_is_its_row_s_rock_from_the_top_down(tmp_path, backwards):
    log = sample_log(tmp_path, [("Скв/1", 10.0), ("", None)])
    pixels = resized(read_image(log.photos[0].preview), 5)
    log.photos[0].path.parent.mkdir()
    log.photos[0].path.write_bytes(encode(pixels))
    log = with_first(log, "photos", digest=sha256_of(log.photos[0].path))
    if backwards:
        turned = replace(ROW, start=ROW.end, end=ROW.start)
        log = with_first(log, "photos", tray=replace(TRAY, rows=(turned,)))
    (path,) = (exported(log, tmp_path, "strips") / "strips").iterdir()
    strip = read_image(path)
    assert (path.name, strip.shape) == ("Skv_1_10.00-10.90m.jpg", (60, 900, 3))
    assert [strip[30, x].argmax() for x in (480, 520)] == ([2, 0] if backwards else [0, 2])
    assert not list(exported(log, tmp_path, "ags").glob("strips*/*"))


def test_strips_of_a_photo_that_has_moved_are_small_and_say_so(tmp_path, caplog):
    out = exported(replace(sample_log(tmp_path, [("BH3", 36.576)]), unit="ft"), tmp_path, "strips")
    assert read_image(out / "strips/BH3_120.00-122.95ft.jpg").shape[0] == 12
    assert "BH3,36.576,37.476,strips/BH3_120.00-122.95ft.jpg" in (out / "strips.csv").read_text()
    assert ",120,122.95" in (out / "strips.csv").read_text()
    assert "small copy" in caplog.text
