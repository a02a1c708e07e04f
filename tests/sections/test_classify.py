import shutil
import subprocess
import sys

import numpy as np
import pytest
from sections.rocks import ROCKS, draw, read_csv
from typer.testing import CliRunner

from lithoscope import classify_sections
from lithoscope.cli.main import app
from lithoscope.errors import UsageError
from lithoscope.images import encode
from lithoscope.thinsection.store import RESULT, load_classification, review_slide
from lithoscope.thinsection.views import read_field
from lithoscope.training.sections.train import train_sections

pytestmark = pytest.mark.usefixtures("filters")


@pytest.fixture
def photos(new_rocks, tmp_path):
    return shutil.copytree(new_rocks, tmp_path / "photos")


@pytest.fixture
def classify(own_model, photos, tmp_path):
    return lambda **options: classify_sections(photos, tmp_path / "out", model=own_model.folder, **options)


def test_each_slide_gets_one_answer_with_similar_images(classify, tmp_path):
    result = classify()
    lines = read_csv(tmp_path / "out/slides.csv")
    assert [(line["slide"], line["label"], line["images"]) for line in lines] == [
        ("G7", "Grit", "2"),
        ("M7", "Mud", "2"),
        ("S7", "Silt", "2"),
    ]
    assert len(read_csv(tmp_path / "out/images.csv")) == 6
    assert [like.label for like in result.slides[1].similar] == ["Mud"] * 3
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert page.count("<img") == 6 and result.slides[0].similar[0].file in page
    assert "Silt" in result._repr_html_()
    assert load_classification(tmp_path / "out").slides == result.slides


def test_a_picture_unlike_any_class_is_unknown(classify, photos):
    (photos / "odd.png").write_bytes(encode(draw((250, 10, 250), 60, 0), ".png"))
    odd = next(slide for slide in classify().slides if slide.name == "odd")
    assert odd.label == "unknown"
    assert odd.answer.confidence < 0.5 and odd.answer.best_guess in ROCKS


def test_two_rocks_taken_for_one_slide_get_no_name(classify, photos):
    (photos / "Mud/M7_ppl.jpg").rename(photos / "Grit/G7_10x.jpg")
    mixed = classify().slides[0]
    assert [image.answer.label for image in mixed.images] == ["Mud", "Grit", "Grit"]
    assert mixed.label == "unknown"


def test_bad_files_are_problems_and_the_rest_is_done(own_model, photos, tmp_path):
    whole = (photos / "Mud/M7_ppl.jpg").read_bytes()
    (photos / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (photos / "copy.jpg").write_bytes(whole)
    (photos / "dot.png").write_bytes(encode(np.zeros((5, 900, 3), np.uint8), ".png"))
    out = tmp_path / "out"
    run = CliRunner().invoke(app, ["classify", str(photos), "-o", str(out), "--model", str(own_model.folder)])
    assert run.exit_code == 1 and "G7: Grit" in run.output
    problems = {line["file"]: line["problem"] for line in read_csv(out / "problems.csv")}
    assert "damaged" in problems["cut.jpg"] and "too small" in problems["dot.png"]
    assert "same picture as copy.jpg" in problems["M7_ppl.jpg"]


def test_a_second_run_looks_only_at_what_is_new_or_damaged(classify, photos, filters, tmp_path, caplog):
    first = classify()
    (stored := next((tmp_path / "out/.lithoscope").glob("looks-*/*"))).write_bytes(stored.read_bytes()[:-9])
    filters.calls = 0
    assert classify(workers=1).slides == first.slides
    assert filters.calls == 1 and str(stored) in caplog.text


def test_a_reviewed_label_outlasts_renaming(classify, photos, tmp_path):
    review_slide(tmp_path / "out", classify().slides[0], "=<b>Arkose</b>", "Ada")
    (photos / "Grit/G7_ppl.jpg").rename(photos / "Grit/G7_pp.jpg")
    classify()
    line = read_csv(tmp_path / "out/slides.csv")[0]
    assert (line["label"], line["best_guess"], line["reviewed_by"]) == ("'=<b>Arkose</b>", "Grit", "Ada")
    assert "<b>Arkose" not in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_table_of_reviewed_labels_follows_the_images(classify, own_model, photos, tmp_path):
    for slide in classify().slides:
        review_slide(tmp_path / "out", slide, "Grit" if slide.name == "G7" else "Fine", "Ada")
    classify()
    moved, table = photos.rename(tmp_path / "moved"), tmp_path / "out/reviewed_labels.csv"
    with pytest.raises(UsageError, match=r"Left out: 6, such as .*No such file"):
        train_sections(table, tmp_path / "model")
    classify_sections(moved, tmp_path / "out", model=own_model.folder)
    assert "from 6 images" in train_sections(table, tmp_path / "model").summary()


def test_numbered_samples_get_an_answer_each(own_model, photos, tmp_path):
    (folder := tmp_path / "samples").mkdir()
    for number, name in enumerate(["Mud/M7_ppl.jpg", "Mud/M7_xpl.jpg", "Grit/G7_ppl.jpg"], 1):
        shutil.copy(photos / name, folder / f"JS24-0{number}.jpg")
    command = ["classify", str(folder), "-o", str(tmp_path / "out"), "--model", str(own_model.folder)]
    said = CliRunner().invoke(app, command).output
    assert "JS24-02: Mud" in said and "JS24-03: Grit" in said and "--slides numbered" in said
    (table := tmp_path / "slides.csv").write_text("Image,Sample\nJS24-01.jpg,a\nJS24-02.jpg,a\nJS24-03.jpg,b")
    said = CliRunner().invoke(app, [*command, "--slides", str(table)]).output
    assert "slides.csv: 3 of 3 lines used" in said and "a: Mud" in said


def test_teaching_is_offered_when_most_slides_are_unknown(own_model, photos, tmp_path):
    (other := tmp_path / "blank.png").write_bytes(encode(np.zeros((300, 400, 3), np.uint8), ".png"))
    for images, offered in ((photos, False), (other, True)):
        command = ["classify", str(images), "-o", str(tmp_path / "out"), "--model", str(own_model.folder)]
        assert ("Teach it your rocks" in CliRunner().invoke(app, command).output) == offered


def test_others_files_and_damaged_results_are_named(classify, tmp_path):
    classify()
    (tmp_path / "out" / RESULT).write_text("{")
    with pytest.raises(UsageError, match=r"sections\.json"):
        load_classification(tmp_path / "out")
    shutil.rmtree(tmp_path / "out/.lithoscope")
    with pytest.raises(UsageError, match="not made by Lithoscope"):
        classify()


def test_a_scale_bar_is_never_seen(tmp_path):
    plain = draw((120, 120, 120), 8, 0, (768, 614))
    barred = plain.copy()
    barred[552:596, 664:752] = 255
    for name, pixels in {"plain": plain, "barred": barred, "upright": np.rot90(barred)}.items():
        (tmp_path / f"{name}.png").write_bytes(encode(np.ascontiguousarray(pixels), ".png"))
    first, *others = map(read_field, tmp_path.glob("*.png"))
    assert all(np.array_equal(first, other) for other in others)


def test_a_cluster_gives_the_same_answers(classify, own_model, photos):
    distributed = pytest.importorskip("distributed", reason='needs the "cluster" extra')
    settings = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=2, **settings) as cluster:
        assert classify(cluster=cluster.scheduler_address).slides == (
            classify_sections(photos, model=own_model.folder).slides
        )


def test_neither_classifying_nor_default_training_imports_pytorch():
    code = "import sys, lithoscope.jobs.classify, lithoscope.training.sections.train, "
    code += "lithoscope.training.sections.cross_validate; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
