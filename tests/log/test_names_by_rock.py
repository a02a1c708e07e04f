from dataclasses import replace
from pathlib import Path

import pytest
from log.log_kit import FULL, blamed, job_of

from lithoscope.drillcore.identifying import identify
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.placing.places import find_places
from lithoscope.files import InputFile
from lithoscope.jobs.log.results import rewrite_results

# Boxes of 3 m, each with other pieces.
CORES = {
    "a": FULL,
    "b": ("s150 s700 s140 e10", "e20 s820 s140 e20", "e20 s600 s360 e20"),
    "c": ("s250 s300 s440 e10", "e20 s120 s600 s240 e20", "e20 s750 s210 e20"),
    "r": ("r990",) * 3,
}


def logged(cores, table=None, known=()):
    """`cores` maps names to keys of CORES."""
    photos, drilling, options = job_of({name: CORES[core] for name, core in cores.items()})
    files = [InputFile(Path("/site", f"{name}.jpg"), name) for name in cores]
    places, _ = find_places(files, table, known_holes=known)
    photos = [replace(photo, place=place) for photo, place in zip(photos, places, strict=True)]
    photos, options, _ = identify(photos, {}, options, known)
    return work_out(photos, {}, drilling, options)


def holes(log):
    return sorted(f"{line.hole} {line.from_m:g}" for line in log.intervals if line.from_m is not None)


@pytest.mark.parametrize(
    ("cores", "expected"),
    [
        ({"BH1 North 0-3": "a", "BH1 South 0-3": "b"}, "BH1 North 0, BH1 South 0"),
        ({"BH1 North 0-3": "a"}, "BH1 North 0"),
        ({"BH1 10-13": "a", "BH1 14-17": "b"}, "BH1 10, BH1 14"),
        ({"North BH1 0-3": "a", "South BH1 0-3": "b"}, "North BH1 0, South BH1 0"),
        ({"BH1 North/0-3": "a", "BH1 South/0-2.9": "b"}, "BH1 North 0, BH1 South 0"),
        ({"BH1 0-3": "a", "BH1 3-6": "b", "BH1 redrill 3-6": "c"}, "BH1 0, BH1 3, BH1 redrill 3"),
        ({"BH1 0-3": "a", "BH1_deflection_30-33": "b"}, "BH1 0, BH1_deflection 30"),
        ({"BH1/0-3": "a", "BH1/redrill/0-3": "b"}, "BH1 0, BH1 redrill 0"),
        ({"SC-1 0-3": "a", "SC-1 bis 0-3": "b", "SC-1 bis 3-6": "c"}, "SC-1 0, SC-1 bis 0, SC-1 bis 3"),
        ({"Site 3/Alpha/0-3": "a", "Site 3/Beta/30-33": "b"}, "Alpha 0, Beta 30"),
        ({"BH1 0-3": "a", "BH2 redrill 0-3": "b"}, "BH1 0, BH2 redrill 0"),
        (
            {"KB1 Ost nass 0-3": "a", "KB1 Ost trocken 0-3": "a", "KB1 West nass 0-3": "b"},
            "KB1 Ost 0, KB1 West 0",
        ),
        # The words are idle.
        ({"KB1 nass 0-3": "a", "KB1 trocken 0-3": "a", "KB2 nass 0-3": "b"}, "KB1 0, KB2 0"),
        ({"nass_KB1_0-3": "a", "trocken_KB1_0-3": "a"}, "KB1 0"),
        ({"KB1/nass/0-3": "a", "KB1/trocken/0-3": "a", "KB2/Bilder/0-3": "b"}, "KB1 0, KB2 0"),
        ({"KB1 Tiefe 0-3": "a", "KB2 Tiefe 0-3": "b"}, "KB1 0, KB2 0"),
        ({"KB1 PQ 0-3": "a", "KB1 HQ 3-6": "b", "KB1 NQ 6-9": "c"}, "KB1 0, KB1 3, KB1 6"),
        ({"BH1/Monday/0-3": "a", "BH1/Tuesday/6-9": "b"}, "BH1 0, BH1 6"),
    ],
)
def test_words_beside_a_hole_s_number_name_a_hole_if_its_core_is_other_core(cores, expected):
    log = logged(cores)
    assert (holes(log), blamed(log)) == (expected.split(", "), [])


def test_holes_without_depths_are_told_apart_by_their_boxes():
    log = logged({"BH1 North Box 1": "a", "BH1 South Box 1": "b"})
    assert {photo.hole for photo in log.photos} == {"BH1 North", "BH1 South"}


def test_where_the_pieces_cannot_tell_twins_from_holes_both_are_named():
    cores = {"BH1 North 0-3": "r", "BH1 South 0-3": "r"}
    assert blamed(logged(cores)) == list(cores)


def test_a_table_says_whether_words_name_a_hole(tmp_path):
    assert holes(logged({"BH1 North 0-3": "a"}, known=["BH1 North"])) == ["BH1 North 0"]
    assert holes(logged({"KB1 Tiefe 0-3": "a", "KB2 0-3": "b"}, known=["KB1"])) == ["KB1 0", "KB2 0"]
    cores, table = {"BH1 North Box 1": "a", "BH1 South Box 1": "b"}, tmp_path / "depths.csv"
    table.write_text("hole,box,from,to\nBH1 North,1,0,3\nBH1 South,1,5,8\n")
    assert holes(logged(cores, table)) == ["BH1 North 0", "BH1 South 5"]
    table.write_text("hole,photo,from,to\nBH1,BH1 North Box 1,0,3\nBH1,BH1 South Box 1,30,33\n")
    assert holes(logged(cores, table))[-1] == "BH1 30"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BH1 Run 12-15", "BH1 12"),
        ("Alpha 12-15", "Alpha 12"),
        ("KB1/Teufe 12-15", "KB1 12"),
        ("BH1_12_5-15_5", "BH1 12.5"),
        ("KB1 12.0-15.0 10.0-19.0", "KB1 12"),
        ("KB1 10.0-11.0 12.0-15.0", "KB1 12"),
    ],
)
def test_the_rock_decides_between_a_name_s_readings(name, expected):
    log = logged({name: "a"})
    assert (holes(log), blamed(log)) == ([expected], [])


@pytest.mark.parametrize(
    "name", ["BH1 Run 12-22", "KB1 Cajas 1-4", "KB1 12.0-15.0 101.5-104.5", "KB1 12.0-15.0 10.0-14.5"]
)
def test_the_rock_decides_only_where_it_is_plain(name):
    log = logged({name: "a"})
    assert (holes(log), blamed(log)) == ([], [name])


def test_a_job_keeps_what_the_rock_decided(site):
    site.add("BH1 North 0-3.png", CORES["a"])
    site.add("BH1 South 12-15.png", CORES["b"])
    assert holes(site.log()) == holes(rewrite_results(site.out)) == ["BH1 North 0", "BH1 South 12"]
