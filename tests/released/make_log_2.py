"""Makes log_2.zip. Run it with commit 07751bb and its tests on PYTHONPATH, in the empty folder /site."""

import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from lithoscope.jobs.log_results import rewrite_results
from review import known_jobs
from writing.writing_kit import board

from lithoscope.drillcore.records.correction import Depths
from lithoscope.review import actions
from lithoscope.review.saving import Edit
from lithoscope.review.trays import TrayReview

BOARDS = iter(["BH2 5-7", "BH1; 10.0-12.0", "BH1; 12.0-", "BH1; 14.0-16.0", "BH1"])
Reading = known_jobs.Reading

with patch.object(known_jobs, "Reading", lambda *read: replace(Reading(*read), writing=board(next(BOARDS)))):
    names = ["BH2 5-7.2.jpg", *(f"IMG_{number}.jpg" for number in range(4))]
    out = known_jobs.known_log(Path.cwd(), names=names, workers=1)
review, photos = TrayReview(out), {photo.name: photo for photo in rewrite_results(out).photos}
steps = {"IMG_3.jpg": actions.SetDepths(Depths("BH1", 20, 22)), "IMG_0.jpg": actions.Accept(True)}
for name, action in steps.items():
    review.edit(photos[name].digest, Edit(review.view(photos[name].digest)["stamp"], "Inés", action))
rewrite_results(out)
(out / "report.html").unlink()
for folder in ("photos", "out"):
    shutil.move(folder, Path("job", folder))
shutil.make_archive("log_2", "zip", "job")
