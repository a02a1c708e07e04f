"""Makes log.zip. Run it with version 0.1.0 and its tests on PYTHONPATH, in the empty folder /site."""

import shutil
from pathlib import Path

from lithoscope.jobs.log_store import rewrite_results
from review.known_jobs import known_log

from lithoscope.drillcore.corrections import Depths
from lithoscope.review import actions
from lithoscope.review.saving import Edit
from lithoscope.review.trays import TrayReview

Path("runs.csv").write_text("hole,from,to\nBH1,10,11\nBH1,11,12\n")
out = known_log(Path.cwd(), runs="runs.csv")
first = [
    actions.SetOrigin(0, 0, "mechanical"),
    actions.AddBreak(1, 0.06, "mechanical"),
    actions.SetSound(1, 0.5, 0.6, False),
    actions.SetBlockDepth(0, 4, 11),
    actions.Accept(True),
]
second = [actions.SetDepths(Depths("BH2", 5, 7.5)), actions.AddLoss(1, 0.4), actions.SetLossLength(0, 0.3)]
review = TrayReview(out)
for photo, steps in zip(rewrite_results(out).photos, (first, second), strict=True):
    for action in steps:
        review.edit(photo.digest, Edit(review.view(photo.digest)["stamp"], "Inés", action))
rewrite_results(out)
(out / "report.html").unlink()
for folder in ("photos", "out"):
    shutil.move(folder, Path("job", folder))
shutil.make_archive("log", "zip", "job")
