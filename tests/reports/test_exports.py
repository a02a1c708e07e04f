from dataclasses import replace

import lasio
import numpy as np
import pytest
from python_ags4 import AGS4
from reports.sample_logs import sample_log

from lithoscope.files import OutputFolder
from lithoscope.reports.core.files import is_result, log_files

HOLES = ["Скв-1", "Skv-1", "skv-1", "钻孔 2", "Λ/3", '=a","b', "../x: y~", "𓀀"]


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
