"""Makes taught.zip. Run it with commit 07751bb and its tests on PYTHONPATH, in an empty folder."""

import shutil
from pathlib import Path

from sections.rocks import Filters, write_rocks

from lithoscope import classify_sections
from lithoscope.review.teaching import Teacher
from lithoscope.thinsection import backbone
from lithoscope.thinsection.store import RESULT, load_classification, review_slide
from lithoscope.training.sections.train import train_sections

backbone.Texture = Filters
jobs, rocks = Path("jobs"), Path("rocks")

rocks.mkdir()
model = train_sections(write_rocks(rocks, range(2)), "model", examples=False).model
shutil.copytree(rocks, jobs / "slides", ignore=shutil.ignore_patterns("*xpl*"))
out = jobs / "named"
for slide in classify_sections(jobs / "slides", out, model=model.folder).slides:
    review_slide(out, slide, {"G": "Arkose", "M": "Shale", "S": "unknown"}[slide.name[0]], "Ada")
Teacher(out).save(load_classification(out))
classify_sections(jobs / "slides", out, model=out / "taught-model")

(out / "reviewed_labels.csv").unlink()
(out / RESULT).write_text((out / RESULT).read_text().replace(str(Path.cwd()), "/lab"))
shutil.make_archive("taught", "zip", jobs)
