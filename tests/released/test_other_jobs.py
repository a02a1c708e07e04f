"""What released versions stored for `segment`, `classify`, training and evaluation still opens."""

import shutil
from pathlib import Path

import pytest
from sections.rocks import Filters, read_csv, use_filters, write_rocks

from lithoscope import classify_sections, segment_joints
from lithoscope.errors import UsageError
from lithoscope.files import owner_of
from lithoscope.inference.model import open_model
from lithoscope.review.rewrite import rewrite
from lithoscope.review.teaching import Teacher
from lithoscope.thinsection import backbone
from lithoscope.thinsection.store import load_classification, review_slide
from lithoscope.training.sections.train import train_sections


@pytest.fixture
def jobs(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("other_jobs.zip"), tmp_path)
    return tmp_path


def test_a_folders_owner_is_known_from_what_it_holds(jobs):
    assert {folder.name: owner_of(folder) for folder in jobs.iterdir()} == {
        "segmented": "segment",
        "classified": "classify",
        "joint-model": "train joints",
        "section-model": "train sections",
        "joint-scores": "evaluate joints",
        "section-scores": "evaluate sections",
        "cracks": None,
        "slides": None,
    }
    with pytest.raises(UsageError, match='results of "classify"'):
        segment_joints(jobs / "cracks/images", jobs / "classified", model=jobs / "joint-model")


def test_segment_goes_on_in_its_folder_with_its_model(jobs):
    (before,) = read_csv(jobs / "segmented/joints.csv")
    segment_joints(jobs / "cracks/images", jobs / "segmented", model=jobs / "joint-model")
    (after,) = read_csv(jobs / "segmented/joints.csv")
    assert [after[column] for column in ("file", "mask", "joint_share")] == [
        before[column] for column in ("file", "mask", "joint_share")
    ]


def test_a_classification_keeps_its_labels_and_pictures(jobs):
    out = jobs / "classified"
    (slide,) = load_classification(out).slides
    assert (slide.answer.best_guess, slide.label, slide.reviewed_by) == ("Grit", "Arkose", "Ada")
    pictures = (out / "report.html").read_text("utf-8").count("<img")
    review_slide(out, slide, "Greywacke", "Bo")
    rewrite(out)
    assert read_csv(out / "slides.csv")[0]["label"] == "Greywacke"
    assert (out / "report.html").read_text("utf-8").count("<img") == pictures > 0


def test_classify_uses_its_stored_looks_and_its_model(jobs, monkeypatch):
    monkeypatch.setattr(backbone, "Texture", Filters)
    monkeypatch.setattr(Filters, "calls", 0)
    (before,) = load_classification(jobs / "classified").slides
    (after,) = classify_sections(jobs / "slides", jobs / "classified", model=jobs / "section-model").slides
    assert (after.label, Filters.calls) == ("Arkose", 0)
    assert after.answer.confidence == pytest.approx(before.answer.confidence, abs=1e-3)


def test_a_slide_named_then_stays_when_a_new_model_sees_other_views(jobs, monkeypatch, tmp_path_factory):
    use_filters(monkeypatch)
    rocks, out = write_rocks(tmp_path_factory.mktemp("rocks"), range(2)), jobs / "classified"
    model = train_sections(rocks, rocks / ".model").model.folder
    *_, earlier = classify_sections(rocks / "Mud", out, model=model).slides
    assert (earlier.label, earlier.earlier, earlier.answer.label) == ("Arkose", True, "unknown")
    Filters.calls = 0
    (found,) = classify_sections(jobs / "slides", out, model=model).slides
    backbone._opened.cache_clear()
    assert (found.label, found.answer.label, Filters.calls) == ("Arkose", "Grit", 1)


def test_a_taught_project_answers_as_it_did_and_is_taught_again(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("taught.zip"), tmp_path)
    use_filters(monkeypatch)
    before = load_classification(out := tmp_path / "named")
    assert [slide.label for slide in before.slides[::2]] == ["Arkose", "Shale", "unknown"]
    assert Teacher(out).view(before)["rocks"] == ["Arkose", "Shale"]
    result = classify_sections(tmp_path / "slides", out, model=out / "taught-model")
    assert [(s.label, s.answer) for s in result.slides] == [(s.label, s.answer) for s in before.slides]
    assert Filters.calls == 0

    first, teacher = open_model(out / "taught-model"), Teacher(out)
    taught = open_model(teacher.save(result, teacher.syllabus(result), [])["folder"])
    backbone._opened.cache_clear()
    assert taught.card.classes == first.card.classes and taught.card.settings["evened"]
    assert Filters.calls == 2 * 4 and open_model(out / "taught-model-1").fingerprint == first.fingerprint
