import pytest

from lithoscope.drillcore.placing import places as placing
from lithoscope.drillcore.placing.names import place_from_name
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.errors import UsageError
from lithoscope.files import InputFile
from lithoscope.images import find_images
from lithoscope.tables import problems_of


@pytest.mark.parametrize(
    ("name", "hole", "from_m", "to_m"),
    [
        ("K-DD-53_BOX (41) 139.40-142.50.JPG", "K-DD-53", 139.4, 142.5),
        ("K-DD-52_BOX (23) 66.0-69.0JPG.JPG", "K-DD-52", 66, 69),
        ("K-DD-51_BOX(07) 18.00.-21.00.JPG", "K-DD-51", 18, 21),
        ("Скв. 888-06  Ящ.28  Инт. 139,9-144,7.JPG", "888-06", 139.9, 144.7),
        ("AB_07_BOX(1) 0 - 4,2.jpg", "AB_07", 0, 4.2),
        ("XY643_0008.29-0017.56_m_DRY.JPG", "XY643", 8.29, 17.56),
        ("XY643_0008.29-0017.56_m_Wet.JPG", "XY643", 8.29, 17.56),
        ("DDH002_1+2+3_0_18.3.jpg", "DDH002", 0, 18.3),
        ("GBC-CB50_0015.00-0016.00_vd.tif", "GBC-CB50", 15, 16),
        ("BH3 120-130ft.jpg", "BH3", 36.576, 39.624),
        ("BH3 120'-130'.jpg", "BH3", 36.576, 39.624),
        ("S-DD-200_BOX(16)43,2-46.JPG", "S-DD-200", 43.2, 46),
        ("BW01_28_32.jpg", "BW01", 28, 32),
        ("7220_6-1__ROCK AND CORE__1000.00-1001.00_AC02.jpeg", "7220_6-1", 1000, 1001),
        ("BH1_0-3.png", "BH1", 0, 3),
        ("BH-1-3.5-6.jpg", "BH-1", 3.5, 6),
        ("BH1_10.5_13.5_2.jpg", "BH1", 10.5, 13.5),
        ("BH1_Box3-12.0-15.0.jpg", "BH1", 12, 15),
        ("BH1-Box3-12-15.jpg", "BH1", 12, 15),
        ("BH1 Boxes 1-3 0-9.5m.jpg", "BH1", 0, 9.5),
        ("BH1 12-15 box 5.jpg", "BH1", 12, 15),
        ("BH1 12.0-15.0 box 5.jpg", "BH1", 12, 15),
        ("BH1 from 12.5m to 15m (2).jpg", "BH1", 12.5, 15),
        ("BH1_wet_12p5-15p5.jpg", "BH1", 12.5, 15.5),
        ("2021-10-04_BH1_12.5–15.5.jpg", "BH1", 12.5, 15.5),
        ("BH1 12-15 04.10.2021.jpg", "BH1", 12, 15),
        ("BH1_2010.10-2012.20.jpg", "BH1", 2010.1, 2012.2),
        ("DDH21-003 Tray 07 18.00 21.00.jpg", "DDH21-003", 18, 21),
        ("Dry Creek 2_12-15.jpg", "Dry Creek 2", 12, 15),
        ("钻孔ZK1_12.0-15.0米.jpg", "钻孔ZK1", 12, 15),
        ("=1+1_0-3.jpg", "=1+1", 0, 3),
        ("BH1 15-12.jpg", "BH1", 15, 12),
        ("B-1 10.0’-20.0’.jpg", "B-1", 3.048, 6.096),
        ("B-1 10-20ftbgs.jpg", "B-1", 3.048, 6.096),
        ("BH5 Run 3 (wet) 6.0m to 9.0m.jpg", "BH5", 6, 9),
        ("Box 3 BH5 6,0–9,0.jpg", "BH5", 6, 9),
        ("KB1 Kernkiste 5 12,5-15,5.jpg", "KB1", 12.5, 15.5),
        ("RC671_0815.48-0820.62_m_WET.JPG", "RC671", 815.48, 820.62),
        ("240312_BH1_12.0-15.0.jpg", "BH1", 12, 15),
        ("Box 5 DDH001 12.0-15.0.jpg", "DDH001", 12, 15),
    ],
)
def test_a_name_gives_hole_and_depths(name, hole, from_m, to_m):
    place = place_from_name(name)
    assert (place.hole, place.from_m, place.to_m, place.doubt) == (hole, from_m, to_m, None)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "BH1 Run 3 12.0-15.0",
            "BH1 Core Photo 12-15 metres",
            "Wet BH1 12-15",
            "BH1 (wet) 12-15",
        ),
        *("Copy of BH1 12-15", "12.0-15.0m_BH1_Box5", "BH1 12.00m bgl - 15.00m bgl", "BH1 12.0‑15.0"),
        *(
            "BH1 Kiste 3 12,0 bis 15,0 m",
            "BH1 Caja 3 de 12,0 a 15,0",
            "BH1孔12.0至15.0米",
            "BH1 12Oct2021 12-15",
        ),
        *("BH1 12.0-13.5-15.0", "BH1 Box 4 12.0-13.5 Box 5 13.5-15.0", "BH1 Box 3 12-15 4-10-21"),
    ],
)
def test_other_words_in_a_name_make_no_other_hole(name):
    place = place_from_name(f"{name}.jpg")
    assert (place.hole, place.from_m, place.to_m) == ("BH1", 12, 15)


@pytest.mark.parametrize(
    "name",
    [
        *("IMG_079.JPG", "S00101409.jpeg", "2021-10-04 12.30.15.jpg", "IMG_20211004_123015.jpg"),
        *("PXL_20211004_123015123.jpg", "WhatsApp Image 2021-10-04 at 12.30.15.jpeg", "DSC_0012-0013.jpg"),
        *("Public_3978.jpg", "DDH-21-003.jpg", "BH_12_15.jpg", "101.jpg", "photo 1.2.jpg", "K-DD-53.jpg"),
        *("04-10-21.jpg", "12.30.15.jpg", "2021-10.jpg", "BH1 04-10-21.jpg"),
    ],
)
def test_other_numbers_are_not_depths(name):
    place = place_from_name(name)
    assert (place.hole, place.from_m, place.to_m, place.doubt) == ("", None, None, None)


@pytest.mark.parametrize(
    "name", ["BH1 Box 3 4-10-2021.jpg", "alberta_box7-9.jpg", "Скв. 888-06 Ящ.1.JPG", "DDH21-003 box 4.jpg"]
)
def test_a_box_number_is_not_a_depth(name):
    place = place_from_name(name)
    assert place.hole and place.box and place.from_m is None and not place.doubt


@pytest.mark.parametrize(
    "name",
    [
        *("S-DD-200_BOX(43)118.7-]21.5.JPG", "S-DD-51_BOX(43) 126.129.00.JPG", "BH1_12_5-15_5.jpg"),
        "BH1_12.5.jpg",
    ],
)
def test_a_mistyped_depth_is_not_guessed(name):
    place = place_from_name(name)
    assert place.from_m is None and place.doubt


def test_bare_depths_take_the_job_s_unit():
    assert place_from_name("BH1 10-20.jpg", unit="ft").to_m == 6.096
    assert place_from_name("BH1 10-20m.jpg", unit="ft").to_m == 20


def test_every_real_name_is_read_or_doubted(data):
    files = find_images([data / "trays/wood3", data / "trays/wood3-small"])
    places = dict(zip(files, find_places(files)[0], strict=True))
    assert all(place.hole == file.path.parent.name for file, place in places.items())
    assert sorted(place.box for place in places.values() if place.doubt) == [43, 43]
    assert all(1 < place.to_m - place.from_m < 8 for place in places.values() if not place.doubt)


def places(tmp_path, names, table=None, **more):
    if table:
        (tmp_path / "depths.csv").write_text(table)
    files = [InputFile(tmp_path / name, name) for name in names]
    found, tables = find_places(files, table and tmp_path / "depths.csv", **more)
    return [(place.hole, place.from_m, place.to_m) for place in found], problems_of(tables)


def test_a_folder_names_the_hole_when_the_file_does_not(tmp_path):
    found, _ = places(tmp_path, ["BH1/photos/Box 1 0-3.jpg", "BH2/wet/0.0-3.0.jpg", "BH2/IMG_1.jpg"])
    assert found == [("BH1", 0, 3), ("BH2", 0, 3), ("", None, None)]


@pytest.mark.parametrize(
    "folder", ["2021-10-04", "Day 2", "Box 1", "Core box photos/Edited", "DCIM/100CANON"]
)
def test_a_folder_that_is_no_hole_is_passed_over(tmp_path, folder):
    assert places(tmp_path, [f"BH1 0-150m/{folder}/Core 0.0-3.0_AC02.jpg"])[0] == [("BH1", 0, 3)]


@pytest.mark.parametrize(
    "pattern",
    [
        *("BH1_B{box:02}_{top}.0-{base}.0", "BH1_{box:03}_{top}.00_{base}.00", "BH1/{box} {top}.0-{base}.0"),
        *("BH1-R{box} {top}-{base}", "BH1-{top}-{base}", "BH1/{top}_{base}", "BH1 {top} {base} wet"),
        *(
            "BH1 R-{box} {top}.0-{base}.0",
            "BH1 CX{box:02} ({top},00 - {base},00)",
            "BH1 cassetta {box} {top}-{base}",
        ),
        *("BH1_{top}_0_{base}_0", "BH1_Box{box}_{top}_00-{base}_00_wet", "BH1_{box:02}_{top}_{base}"),
    ],
)
def test_names_that_follow_each_other_down_a_hole_are_read_together(tmp_path, pattern):
    names = [pattern.format(box=box, top=3 * box, base=3 * box + 3) + ".jpg" for box in (1, 2, 5)]
    assert places(tmp_path, names)[0] == [("BH1", 3, 6), ("BH1", 6, 9), ("BH1", 15, 18)]


@pytest.mark.parametrize(
    "names",
    [
        ["J12_B01_0-3.jpg", "J12_B01_3-6.jpg", "J12_B02_6-9.jpg"],
        ["J12_B01_0-3.jpg", "J12_B02_0-3.jpg"],
        ["DDH21-003 0-3.jpg", "DDH21-004 3-6.jpg"],
        ["BH 1 0-3.jpg", "BH 2 3-6.jpg"],
        ["J12 BH1 0-3.jpg", "J12 BH2 3-6.jpg"],
        ["Pit 2 Hole 1 0-3.jpg", "Pit 2 Hole 2 3-6.jpg"],
    ],
)
def test_holes_that_are_numbered_in_series_stay_apart(tmp_path, names):
    assert [hole for hole, *_ in places(tmp_path, names)[0]] == [name[:-8] for name in names]


def test_a_register_of_boxes_gives_depths(tmp_path):
    table = "Hole,Tray No,From,To\nBH1,1,0,3\n,2.0,3,6\nBH2,Tray 1,5,8\n"
    found, _ = places(tmp_path, ["BH1 Box 2.jpg", "BH2/01.jpg", "BH3 Box 1.jpg"], table)
    assert found == [("BH1", 3, 6), ("BH2", 5, 8), ("BH3", None, None)]
    assert places(tmp_path, ["photos/Box 1.jpg"], "hole,box,from,to\nBH1,1,0,3\n")[0] == [("BH1", 0, 3)]
    assert places(tmp_path, ["A1/Box 1.jpg"], "box,from,to\n1,0,3\n")[0] == [("A1", 0, 3)]


def test_a_blank_hole_in_the_table_is_the_one_above(tmp_path):
    table = "hole,photo,from,to\nBH1,IMG_1,0,3\n,IMG_2,3,6\n"
    assert places(tmp_path, ["IMG_1.jpg", "IMG_2.jpg"], table)[0] == [("BH1", 0, 3), ("BH1", 3, 6)]


def test_a_folder_named_after_a_hole_of_the_runs_names_its_photos(tmp_path):
    found, _ = places(tmp_path, ["bh-1/IMG_1.jpg", "BH2/morning/0-3.jpg"], known_holes=["BH1", "BH2"])
    assert found == [("BH1", None, None), ("BH2", 0, 3)]


def test_the_table_overrides_names(tmp_path):
    table = "File,From (ft),To (ft)\nbh1 0-3.JPG,10,20\nC:\\core\\BH2\\IMG_1.jpg,20,30\nIMG_2,30,40\n"
    found, problems = places(
        tmp_path, ["BH1 0-3.jpg", "BH2/IMG_1.jpg", "BH1/IMG_2.jpg", "BH1 9-12.jpg"], table
    )
    assert found == [
        ("BH1", 3.048, 6.096),
        ("BH2", 6.096, 9.144),
        ("BH1", 9.144, 12.192),
        ("BH1", 9, 12),
    ]
    assert not problems


def test_one_name_in_two_holes_is_told_apart_by_folder(tmp_path):
    table = "hole,photo,from,to\nA1,1.jpg,0,3\nB1,1.jpg,5,8\n"
    assert places(tmp_path, ["A1/1.jpg", "B1/1.jpg"], table)[0] == [("A1", 0, 3), ("B1", 5, 8)]
    assert places(tmp_path, ["other/1.jpg"], table)[0] == [("", None, None)]


def test_lines_that_match_no_photo_are_reported(tmp_path):
    _, problems = places(tmp_path, ["a.jpg", "b.jpg"], "photo,from,to\na.jpg,0,3\nbb.jpg,3,6\n")
    assert "Line 3" in problems[0].problem
    with pytest.raises(UsageError, match="names none of the photos"):
        places(tmp_path, ["a.jpg"], "photo,from,to\nc.jpg,0,3\n")


def test_hole_names_differ_only_in_their_letters_and_numbers():
    assert hole_key("BH-01") == hole_key("bh1") != hole_key("BH1A")
    assert hole_key("Скв. 888-06") == hole_key("888-6") != hole_key("88-806")
    assert hole_key("Скв-1") == hole_key("скв №1")


@pytest.mark.parametrize("column", ["photo", "box"])
def test_one_line_gives_no_depths_to_two_holes(tmp_path, column):
    with pytest.raises(UsageError, match="line 2: it fits photos of both A1 and B1"):
        places(tmp_path, ["A1/1.jpg", "B1/1.jpg"], f"{column},from,to\n1,0,3\n")


def test_a_faulty_line_leaves_its_photo_without_depths_and_no_other(tmp_path):
    table = "Site,photo,from,to\nBH1,BH1 0-3.jpg,0,#REF!\nBH1,BH1 3-6.jpg,4,7\nBH1,far.jpg,x,y\n"
    found, (problem,) = places(tmp_path, ["BH1 0-3.jpg", "BH1 3-6.jpg"], table)
    assert found == [("BH1", None, None), ("BH1", 4, 7)] and "Line 2" in problem.problem


def test_a_line_is_read_only_for_photos_of_its_own_hole(tmp_path, monkeypatch):
    table = "hole,box,from,to\n" + "".join(f"BH{hole},1,0,3\n" for hole in range(1, 201))
    calls = []
    monkeypatch.setattr(placing, "hole_key", lambda hole: calls.append(hole) or hole_key(hole))
    found, _ = places(tmp_path, [f"BH{hole}/1.jpg" for hole in range(1, 201)], table)
    assert found[-1] == ("BH200", 0, 3) and len(calls) < 20 * 200
