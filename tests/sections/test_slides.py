from pathlib import Path

import pytest

from lithoscope.errors import UsageError
from lithoscope.thinsection.labels import LabelledImage, in_turn, read_labelled, slides_from_table
from lithoscope.thinsection.samples import deal, kin_of
from lithoscope.thinsection.slides import group_slides, how_grouped


def slides(*names, grouping="name"):
    return group_slides([Path("/lab/job", f"{name}.jpg") for name in names], grouping)


@pytest.mark.parametrize(
    ("names", "slide"),
    [
        (["sample_15_10X_PP_1", "sample_15_2.5X_PP_S2"], "sample_15"),
        (["TS-4 PPL", "ts_4_xpl", "TS-4 XPL+gypsum", "TS-4 crossed polars x10"], "TS-4"),
        (["AB12ppl", "AB12xpl"], "AB12"),
        (["PPL_AB12", "XPL_AB12"], "AB12"),
        (["AB12_10x_ppl", "AB12 4x xpl", "AB12_10xPPL", "AB12_2,5x"], "AB12"),
        (["granite_ppl", "granite_xpl"], "granite"),
        (["S7/ppl", "S7/xpl", "S7/10x xpl"], "S7"),
        (["PPL/S7", "XPL/S7"], "S7"),
        (["花岗岩3 单偏光", "花岗岩3 正交偏光"], "花岗岩3"),
    ],
)
def test_views_of_one_slide_are_joined(names, slide):
    assert set(slides(*names)) == {slide}


@pytest.mark.parametrize(
    "names",
    [
        ["IMG_0001", "IMG_0002"],
        ["TS-01", "TS-02"],
        ["1", "2"],
        [f"BH1_{sample}" for sample in range(1, 40)],
        ["BH1_12", "BH1_13"],
        ["BH1_12.1", "BH1_12.2"],
        ["BH1_1_ppl", "BH1_2_ppl"],
        ["2021-10-04", "2021-10-05"],
        ["20211004_1", "20211004_2"],
        ["granite_ppl_01", "granite_ppl_02"],
        ["BH1_PP12", "BH1_PP13"],
        ["U1451A-10X-1-W 20", "U1451A-10X-2-W 45"],
        ["BH1_15X", "BH1_16X"],
        ["north/S1_ppl", "south/S1_ppl"],
        ["S1/ppl", "S2/ppl"],
    ],
)
def test_different_slides_stay_apart(names):
    assert len(set(slides(*names))) == len(set(slides(*names, grouping="numbered"))) == len(names)


@pytest.mark.parametrize(
    ("names", "slide"),
    [
        (["25_1_1", "25_1_2", "25_1_10"], "25_1"),
        (["AB12", "AB12 (2)"], "AB12"),
        (["JS24-01", "JS24-04"], "JS24"),
    ],
)
def test_a_last_number_counts_views_only_if_the_user_says_so(names, slide):
    assert slides(*names) == names and set(slides(*names, grouping="numbered")) == {slide}
    assert f"{names[0]} and {names[1]} were kept apart" in how_grouped(
        [Path(f"/{name}.jpg") for name in names], "name"
    )


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["A/1_1", "A/1_2", "A/2_1", "A/2_2", "B/3_1", "B/3_2"], 3),
        (["A/1_1", "A/1_2", "B/3_1", "B/3_2"], 4),  # nothing else could be held out
    ],
)
def test_what_may_be_views_of_one_slide_is_held_out_together(names, groups, tmp_path):
    images = labelled(tmp_path, *(f"{name}.jpg" for name in names)).images
    assert len({image.slide for image in images}) == len(names) and len(set(kin_of(images))) == groups


def test_a_series_with_several_labels_is_one_of_samples():
    labels = {"JS24-01": "A", "JS24-02": "A", "JS24-03": "B", "X1": "B", "X2": "B"}
    images = [LabelledImage(Path(f"/{name}.jpg"), name, label, name) for name, label in labels.items()]
    assert kin_of(images) == list(labels)


def test_other_groupings():
    assert slides("a/IMG_1", "a/XPL/IMG_2", "b/IMG_3", grouping="folder") == ["a", "a", "b"]
    assert len(set(slides("S1_ppl", "S1_xpl", grouping="image"))) == 2


def test_a_table_names_files_by_any_end_of_their_paths(tmp_path):
    (table := tmp_path / "slides.csv").write_text("Image;Sample\n1.JPG;A\nb\\1.jpg;B\n9.jpg;C\n")
    names, summary = slides_from_table(table, [Path("/x/a/1.jpg"), Path("/x/b/1.jpg"), Path("/x/2.jpg")])
    assert names == ["A", "B", ""] and summary.skipped == {"no such image": (4,)}


def labelled(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return read_labelled(folder)


def test_folders_in_class_folders_are_slides(tmp_path):
    found = labelled(
        tmp_path, "A/1/a.jpg", "A/1/b.jpg", "A/2/a.jpg", "B/1/a.jpg", "stray.jpg", "unknown/c.jpg"
    )
    assert [image.slide for image in found.images] == ["A/1", "A/1", "2", "B/1"]
    assert (found.grouping, [problem.file for problem in found.problems]) == ("by folder", ["stray.jpg"])


def test_a_table_wins_over_folders(tmp_path):
    (tmp_path / "labels.csv").write_text("Image,Rock,Sample\nx\\a.jpg,'=A,7\nb.jpg,B,8\nc,unknown,9")
    found = labelled(tmp_path, "x/a.jpg", "B/b.jpg")
    assert [(image.label, image.slide, image.path.exists()) for image in found.images] == [
        ("=A", "7", True),
        ("B", "8", True),
    ]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("a.jpg,A,1,0\nb.jpg,B,1,0", 'line 3: slide 1 has the label "B" here and "A" on line 2'),
        ("a.jpg,A,1,0\nb.jpg,A,1,1", 'slide 1 has the fold "1" here'),
        ("a.jpg,A,1,0\na.jpg,B,2,0", 'a.jpg is "B" here'),
        ("a.jpg,A,1,0\nb.jpg,B,,0", "slide is empty"),
        ("a.jpg,Chert,1,0\nb.jpg,chert,2,0", "differ only in case"),
    ],
)
def test_a_table_that_contradicts_itself_is_refused(tmp_path, lines, cause):
    (tmp_path / "labels.csv").write_text(f"file,label,slide,fold\n{lines}\n")
    with pytest.raises(UsageError, match=cause):
        read_labelled(tmp_path)


def test_splits_keep_slides_whole_and_every_class_in_training(rocks):
    images = [image for image in read_labelled(rocks).images if image.label != "Mud" or image.slide == "M0"]
    parts = deal(images)
    assert len({(image.slide, part) for image, part in zip(images, parts, strict=True)}) == 11
    for held in range(5):
        assert len({image.label for image, part in zip(images, parts, strict=True) if part != held}) == 3


def test_any_first_part_of_the_order_is_balanced(rocks):
    assert [image.slide for image in in_turn(read_labelled(rocks).images)[:6]] == [
        "G0",
        "M0",
        "S0",
        "G1",
        "M1",
        "S1",
    ]


def test_a_faulty_line_of_labels_is_named_and_the_rest_are_used(tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\na.jpg,A\nb.jpg,#N/A\nc.jpg,\n")
    found = read_labelled(tmp_path)
    assert [image.label for image in found.images] == ["A"] and "Line 3" in found.problems[0].problem
    assert found.tables[0].skipped == {"faulty": (3,), "no label": (4,)}
