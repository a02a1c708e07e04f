"""`count` from photos to tables, and from one run to the next."""

import json

import cv2
import numpy as np
import pytest
from counting.sandstones import LABELS, filled, lines_of, percents, sandstone, save, write_lines, write_pair
from typer.testing import CliRunner

from lithoscope import count_sections
from lithoscope.cli.main import app
from lithoscope.errors import UsageError
from lithoscope.images import read_image
from lithoscope.thinsection.labels import read_labelled

PLANE, CROSSED, MASK = sandstone(1)


@pytest.fixture
def photos(tmp_path, no_network):
    save(tmp_path / "photos/A_ppl.png", PLANE)
    return save(tmp_path / "photos/A_xpl.png", CROSSED).parent


@pytest.fixture
def out(photos, tmp_path):
    count_sections(photos, tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def table(out, tmp_path):
    return write_lines(tmp_path / "mine.csv", filled(out, {"A_ppl.png": MASK}))


def labels_in(out):
    return [line["label"] for line in lines_of(out / "points.csv") if line["label"]]


def test_before_any_point_there_is_porosity_and_no_name(out):
    (slide,), points = lines_of(out / "slides.csv"), lines_of(out / "points.csv")
    assert len(points) == 300 and not any(line["label"] for line in points)
    assert float(slide["porosity"]) == pytest.approx(percents(MASK)["pore"], abs=2)
    assert [slide[column] for column in ("points", "q", "name", "folk_name")] == ["0", "", "", ""]
    assert ((read_image(out / "pores/A_ppl.png.png")[..., 0] > 0) == (MASK == 3)).mean() > 0.97


def test_resin_that_the_points_deny_is_noted(photos, out, table, tmp_path):
    assert not count_sections(photos, out, points=table).slides[0].notes
    lumped = [line | {"label": line["label"].replace("pore", "other")} for line in lines_of(table)]
    (count,) = count_sections(photos, out, points=write_lines(tmp_path / "lumped.csv", lumped)).slides
    assert count.porosity.percent == 0 and "more than the points allow" in count.notes[0]


def test_an_edited_copy_of_the_points_names_the_rock(photos, out, table):
    result = CliRunner().invoke(app, ["count", str(photos), "-o", str(out), "--points", str(table)])
    assert result.exit_code == 0 and "A: feldspatho-quartzose" in result.stdout
    modes = {line["constituent"]: line for line in lines_of(out / "modes.csv")}
    for name, true in percents(MASK).items():
        low, percent, high = (float(modes[name][column]) for column in ("low", "percent", "high"))
        assert low < true < high and percent == pytest.approx(true, abs=2.5)
    (slide,) = lines_of(out / "slides.csv")
    assert (slide["points"], slide["folk_name"], slide["porosity"]) == (
        "100",
        "arkose",
        modes["pore"]["percent"],
    )
    assert {(image.label, image.slide) for image in read_labelled(out).images} == {(slide["name"], "A")}
    assert labels_in(out) == [line["label"] for line in lines_of(table)[:100]]


def test_points_outlast_later_runs_renaming_and_absence(photos, out, table, tmp_path):
    count_sections(photos, out, points=table)
    before = labels_in(out)
    count_sections(save(tmp_path / "other/B.png", PLANE[::-1]), out)
    assert [line["label"] for line in lines_of(out / "points_left_out.csv")] == before
    (photos / "A_ppl.png").rename(photos / "renamed.png")
    count_sections(photos / "renamed.png", out)
    assert labels_in(out) == before and not (out / "points_left_out.csv").exists()


def test_points_on_a_crossed_view_stay_when_its_plane_view_comes(photos, tmp_path):
    out = tmp_path / "crossed"
    assert count_sections(photos / "A_xpl.png", out).slides[0].porosity is None
    table = write_lines(tmp_path / "mine.csv", filled(out, {"A_xpl.png": MASK}, 30))
    count_sections(photos / "A_xpl.png", out, points=table)
    assert count_sections(photos, out).slides[0].named == 30


def test_a_newer_format_is_refused_and_left_alone(photos, out, table):
    count_sections(photos, out, points=table)
    (path,) = (out / "corrections").glob("*.json")
    stored = json.loads(path.read_text())
    assert stored["version"] == 1
    path.write_text(newer := json.dumps(stored | {"version": 2}))
    with pytest.raises(UsageError, match="Upgrade"):
        count_sections(photos, out, points=table)
    assert path.read_text() == newer


def test_other_slides_suggest_labels_but_give_no_name(photos, out, table):
    mask = write_pair(photos, "B", 2)
    other = count_sections(photos, out, points=table).slides[1]
    truth = filled(out, {"B_ppl.png": mask}, 300)[300:]
    assert np.mean([line["label"] == line["suggested"] for line in truth]) > 0.85
    assert other.name is None and [mode.constituent for mode in other.modes] == ["pore"]


def test_fields_take_turns_and_count_equally_however_many_points_each_has(photos, tmp_path):
    plane, _, mask = sandstone(3, qfl=(0.1, 0.1, 0.8))
    save(photos / "A_ppl_2.png", plane)
    count_sections(photos, out := tmp_path / "out", slides="folder")
    assert [line["file"] for line in lines_of(out / "points.csv")[:4]] == ["A_ppl.png", "A_ppl_2.png"] * 2
    lines = filled(out, {"A_ppl.png": MASK}, 150) + filled(out, {"A_ppl_2.png": mask}, 40)
    (count,) = count_sections(
        photos, out, slides="folder", points=write_lines(tmp_path / "mine.csv", lines)
    ).slides
    lithic = next(mode for mode in count.modes if mode.constituent == "lithic")
    assert lithic.percent == pytest.approx((percents(MASK)["lithic"] + percents(mask)["lithic"]) / 2, abs=3)


def test_a_shifted_view_is_moved_and_a_turned_one_is_set_apart(photos):
    save(photos / "A_xpl.png", np.roll(CROSSED, (6, -12), (0, 1)))
    (count,) = count_sections(photos).slides
    assert np.multiply(count.slide.fields[0].views[1].shift, (320, 240)) == pytest.approx((-12, 6), abs=1)
    assert "was moved" in count.notes[0]
    turning = cv2.getRotationMatrix2D((160, 120), 10, 1)
    save(photos / "A_xpl.png", cv2.warpAffine(CROSSED, turning, (320, 240)))
    (count,) = count_sections(photos).slides
    assert count.slide.fields[0].views[1].shift is None and "not aligned" in count.notes[0]


def test_views_that_are_not_aligned_pair_by_their_objective(tmp_path, no_network):
    for name, pixels in {"4xPPL": PLANE, "10xPPL": PLANE[::-1], "10xXPL": CROSSED[:, ::-1]}.items():
        save(tmp_path / f"TS1_{name}.png", pixels)
    fields = count_sections(tmp_path).slides[0].slide.fields
    assert [[view.file[4:-4] for view in field.views] for field in fields] == [
        ["4xPPL"],
        ["10xPPL", "10xXPL"],
    ]


def test_a_slide_without_resin_has_no_porosity(tmp_path, no_network):
    mask = write_pair(tmp_path / "photos", "A", 1, resin=(150, 140, 130))
    count_sections(tmp_path / "photos", out := tmp_path / "out")
    lines = [
        line | {"label": line["label"].replace("pore", "matrix")} for line in filled(out, {"A_ppl.png": mask})
    ]
    (count,) = count_sections(tmp_path / "photos", out, points=write_lines(tmp_path / "t.csv", lines)).slides
    assert count.name and lines_of(out / "slides.csv")[0]["porosity"] == ""


def test_each_bad_line_is_named_and_the_rest_are_used(photos, tmp_path):
    (table := tmp_path / "theirs.csv").write_text(
        "Sample;X;Y;Mineral;Group\nA;10;10;Quartz;\nA;20,5;30;=calcite;cement\nA;320;5;quartz;\n"
        "B;1;1;quartz;\nA;10;10;lithic;\nA;50;50;mica;flakes\n"
    )
    result = count_sections(photos, out := tmp_path / "out", points=table)
    assert labels_in(out) == ["quartz", "'=calcite"]
    causes = ("outside", "no slide B", "further up", "no group")
    assert all(cause in problem.problem for cause, problem in zip(causes, result.problems, strict=True))
    count_sections(photos, again := tmp_path / "again", points=out / "points.csv")
    assert (again / "points.csv").read_text() == (out / "points.csv").read_text()


def test_places_in_another_unit_are_refused(photos, tmp_path):
    (table := tmp_path / "theirs.csv").write_text("x (um),y (um),label\n10,10,quartz\n")
    with pytest.raises(UsageError, match="in pixels"):
        count_sections(photos, points=table)


def test_points_that_may_be_biased_are_noted(photos, table):
    lines = [line for line in lines_of(table) if int(line["x_px"]) < 120]
    (count,) = count_sections(photos, points=write_lines(table, lines)).slides
    assert "passed over" in count.notes[0] and "unevenly" in count.notes[1]


def test_grain_sizes_need_a_scale(photos, table):
    write_lines(table, [line | {"grain_px": 100} for line in lines_of(table)[:12]])
    assert "no scale" in count_sections(photos, points=table).slides[0].notes[0]
    size = count_sections(photos, points=table, pixel_size="2,5 µm").slides[0].grain_size
    assert (size.grains, size.d50_um) == (12, pytest.approx(250))


def test_a_pixel_size_that_cannot_be_right_is_refused(photos):
    for wrong in ("2", "2mm", "0um"):
        with pytest.raises(UsageError, match="like 2um"):
            count_sections(photos, pixel_size=wrong)
    for name in ("B_4x.png", "B_10x.png"):
        save(photos / name, PLANE)
    with pytest.raises(UsageError, match="10x, 4x"):
        count_sections(photos, pixel_size="2um")


def test_bad_and_featureless_photos_do_not_stop_the_rest(photos, tmp_path):
    (photos / "broken.jpg").write_bytes(b"no photo")
    save(photos / "copy.png", PLANE)
    save(photos / "white.png", np.full_like(PLANE, 255))
    lines = [{"file": "white.png", "x": 9 * at, "y": 7 * at, "label": LABELS[at % 2]} for at in range(30)]
    result = count_sections(photos, points=write_lines(tmp_path / "mine.csv", lines))
    assert [problem.file for problem in result.problems] == ["broken.jpg", "copy.png"]
    assert result.slides[1].modes[0].low < 50 < result.slides[1].modes[0].high


def test_a_real_pair_with_the_real_network(data, tmp_path):
    photos, out = sorted(data.glob("counts/bardelli/10a_*")), tmp_path / "out"
    (count,) = count_sections(photos, out).slides
    assert [view.light for view in count.slide.fields[0].aligned] == ["plane light", "crossed polars"]
    mask = (read_image(data / "counts/masks/10a.png")[..., 0].astype(int) - 1) % 4
    table = write_lines(tmp_path / "mine.csv", filled(out, {"10a_paralelos.jpg": mask}))
    (count,) = count_sections(photos, out, points=table).slides
    errors = [mode.percent - percents(mask)[mode.constituent] for mode in count.modes[:4]]
    assert np.sqrt(np.mean(np.square(errors))) < 3.7  # what 100 random points give on average
