"""A photo in a PDF goes through every job as its own file would."""

import pytest
from reportlab.pdfgen.canvas import Canvas
from sections.rocks import Filters, write_rocks

from lithoscope import classify_sections, log_core, segment_joints
from lithoscope.images import find_images
from lithoscope.review.pictures import scaled_jpeg, still_holds
from lithoscope.thinsection import backbone
from lithoscope.training.sections.train import train_sections


def bound(photos, path):
    pdf = Canvas(str(path))
    for photo in photos:
        pdf.drawImage(str(photo), 20, 400, 550, 250)
        pdf.showPage()
    pdf.save()
    return path


@pytest.fixture
def trays(rendered_trays):
    return list(rendered_trays)[:2]


def test_log_and_review(trays, tmp_path):
    (depths := tmp_path / "depths.csv").write_text("photo,hole,from,to\na.pdf#1,BH1,0,3\na.pdf#2,BH1,3,6\n")
    options = {"row_length": "1m", "model": "fast"}
    log = log_core(
        bound(trays, tmp_path / "a.pdf"), tmp_path / "out", depths=depths, export=["pdf"], **options
    )
    loose = log_core(trays, **options)
    assert [(photo.name, photo.tray) for photo in log.photos] == [
        (f"a.pdf#{page}", photo.tray) for page, photo in enumerate(loose.photos, 1)
    ]
    assert [(interval.from_m, interval.to_m) for interval in log.intervals] == [(0, 3), (3, 6)]
    (tmp_path / "out/log.pdf").rename(tmp_path / "our log.pdf")
    assert [file.name for file in find_images(tmp_path)] == ["a.pdf#1", "a.pdf#2"]
    assert still_holds(log.photos[1].path, log.photos[1].digest)
    assert scaled_jpeg(log.photos[1].path, 500) == scaled_jpeg(trays[1], 500)


def test_segment(trays, tmp_path):
    first, second = segment_joints(bound(trays, tmp_path / "a.pdf"), tmp_path / "out").images
    (loose,) = segment_joints(trays[1], tmp_path / "loose").images
    assert first.mask.read_bytes() != second.mask.read_bytes() == loose.mask.read_bytes()


def test_classify(tmp_path, monkeypatch, request):
    monkeypatch.setattr(backbone, "Texture", Filters)
    backbone._opened.cache_clear()
    request.addfinalizer(backbone._opened.cache_clear)
    (rocks := tmp_path / "rocks").mkdir()
    model = train_sections(write_rocks(rocks, slides=range(3)), tmp_path / "model").model.folder
    pdf = bound([rocks / "Mud/M0_ppl.jpg", rocks / "Grit/G0_ppl.jpg"], tmp_path / "a.pdf")
    slides = classify_sections(pdf, tmp_path / "out", model=model).slides
    assert [(slide.name, slide.answer.best_guess) for slide in slides] == [
        ("a.pdf#1", "Mud"),
        ("a.pdf#2", "Grit"),
    ]
