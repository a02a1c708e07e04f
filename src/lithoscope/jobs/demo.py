"""The demo: a rendered hole, logged as any other is, beside what is known to be true of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.drilling import Drilling, Run
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.files import OutputFolder, PathLike
from lithoscope.images import encode
from lithoscope.jobs.log.job import LogResult, log_core
from lithoscope.reports.csv_files import csv_text
from lithoscope.synthetic.hole import HOLE, ROW_LENGTH_M, BoxPhoto, render_hole

NOTICE = "This hole is rendered, not real: the demo drew its photos, so the true values are known."
RUNS, HAND_LOG = "runs.csv", "hand_log.csv"
# The hand log is by an imagined logger, who takes tight, square breaks for mechanical.
LOGGER = Calibration(mechanical_above=0.4)


@dataclass(frozen=True)
class Demo:
    log: LogResult
    truth: tuple[Interval, ...]


def run_demo(out: PathLike, progress: bool = False) -> Demo:
    """Write the photos to `out/photos`, and their runs, a hand log and their log to `out`."""
    photos = render_hole()
    truth, by_hand = true_intervals(photos, Calibration()), true_intervals(photos, LOGGER)
    pictures = {f"photos/{photo.name}": encode(photo.pixels, quality=90) for photo in photos}
    files: dict[str, bytes | str] = {**pictures, RUNS: _table(truth), HAND_LOG: _table(by_hand, "tcr", "rqd")}
    with OutputFolder(out, "log") as folder:
        folder.check_free(*files)
        paths = {name: folder.write(name, content) for name, content in files.items()}
    logged = [paths[name] for name in pictures]
    log = log_core(
        logged, out, runs=paths[RUNS], model="fast", progress=progress, notice=NOTICE, reference=truth
    )
    return Demo(log, truth)


def true_intervals(photos: Sequence[BoxPhoto], habit: Calibration) -> tuple[Interval, ...]:
    """Each run's indices, from the pieces that were drawn."""
    drawn = [
        Photo(p.name, Path(), p.name, p.name, Path(), Place(HOLE, p.from_m, p.to_m), p.tray) for p in photos
    ]
    ends_m = [m.depth_m for p in photos for row in p.tray.rows for m in row.markers if m.depth_m]
    runs = tuple(Run(*ends) for ends in pairwise([photos[0].from_m, *ends_m]))
    options = LogOptions(ROW_LENGTH_M, calibration=habit)
    return work_out(drawn, {}, Drilling({hole_key(HOLE): runs}), options).intervals


def _table(runs: Sequence[Interval], *indices: str) -> str:
    lines = ([r.hole, r.from_m, r.to_m, *(round(getattr(r, index)) for index in indices)] for r in runs)
    return csv_text(["hole", "from", "to", *(f"{index.upper()} (%)" for index in indices)], lines)
