"""The demo: a rendered hole, logged as any other is, beside what is known to be true of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.files import OutputFolder, PathLike
from lithoscope.images import encode
from lithoscope.jobs.log import LogResult, log_core
from lithoscope.synthetic.hole import HOLE, ROW_LENGTH_M, BoxPhoto, render_hole

NOTICE = "This hole is rendered, not real: the demo drew its photos, so the true values are known."


@dataclass(frozen=True)
class Demo:
    log: LogResult
    truth: tuple[Interval, ...]


def run_demo(out: PathLike, progress: bool = False) -> Demo:
    """Write the photos to `out/photos`, and their log to `out`."""
    photos = render_hole()
    with OutputFolder(out, "log") as folder:
        folder.check_free(*(f"photos/{photo.name}" for photo in photos))
        paths = [folder.write(f"photos/{photo.name}", encode(photo.pixels, quality=90)) for photo in photos]
    truth = true_intervals(photos)
    log = log_core(
        paths, out, row_length=ROW_LENGTH_M, model="fast", progress=progress, notice=NOTICE, reference=truth
    )
    return Demo(log, truth)


def true_intervals(photos: Sequence[BoxPhoto]) -> tuple[Interval, ...]:
    """The indices of the pieces that were drawn, by the log's own conventions."""
    drawn = [
        Photo(p.name, Path(), p.name, p.name, Path(), Place(HOLE, p.from_m, p.to_m), p.tray) for p in photos
    ]
    return work_out(drawn, {}, Drilling(), LogOptions(ROW_LENGTH_M)).intervals
