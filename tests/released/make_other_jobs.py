"""Makes other_jobs.zip. Run it with version 0.1.0 and its tests on PYTHONPATH, in an empty folder."""

import shutil
from pathlib import Path

import onnx
from joints.conftest import DARKNESS
from joints.cracked import write_pairs
from lithoscope.inference.card import Card
from sections.rocks import Filters, write_rocks

from lithoscope import classify_sections, segment_joints
from lithoscope.batch import Batch
from lithoscope.files import OutputFolder
from lithoscope.inference.model import save_model
from lithoscope.jobs.evaluate import evaluate_model
from lithoscope.thinsection import backbone
from lithoscope.thinsection.store import review_slide
from lithoscope.training.sections.train import train_sections

backbone.Texture = Filters
jobs, rocks = Path("jobs"), Path("rocks")

with OutputFolder(jobs / "joint-model") as out:
    graph = onnx.parser.parse_model(DARKNESS).SerializeToString()
    save_model(out, Card("joints", "darkness", "a threshold", ""), {"joints.onnx": graph})
write_pairs(jobs / "cracks", ["a"])
segment_joints(jobs / "cracks/images", jobs / "segmented", model=out.path)
evaluate_model(out.path, jobs / "cracks", None, jobs / "joint-scores", Batch())

rocks.mkdir()
model = train_sections(write_rocks(rocks, range(3)), jobs / "section-model", examples=False).model
for looks in model.folder.glob(".lithoscope/*/"):
    shutil.rmtree(looks)
shutil.copytree(rocks / "Grit", jobs / "slides", ignore=shutil.ignore_patterns("G[12]*", "*xpl*"))
result = classify_sections(jobs / "slides", jobs / "classified", model=model.folder)
review_slide(OutputFolder(jobs / "classified"), result.slides[0], "Arkose", "Ada")
evaluate_model(model.folder, rocks, None, jobs / "section-scores", Batch())

shutil.make_archive("other_jobs", "zip", jobs)
