"""A log's results: its files, written all or none, what is said of them, and what Python gets."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from lithoscope.drillcore.corrections.applying import latest_scale
from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.comparison import agreements_of, pairs_of
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import listed, require_extra
from lithoscope.files import InputFile, OutputFolder
from lithoscope.jobs.log.store import JOB, LogJob, held, photos_of, read_job
from lithoscope.reports.core.comparison import comparison_files
from lithoscope.reports.core.files import GIVE_WAY, is_result, log_files
from lithoscope.reports.core.plot import plot_log
from lithoscope.reports.core.tables import columns_of
from lithoscope.reports.core.units import Unit
from lithoscope.reports.page import counted, render
from lithoscope.tables import TableSummary

File = tuple[str, bytes | str]


def write_results(
    folder: OutputFolder, job: LogJob, photos: Sequence[Photo], corrections: Mapping[str, Correction]
) -> CoreLog:
    """In the place of all that an earlier log left."""
    log, record = job.log(photos, corrections), job.record(folder.path)
    files = chain(
        _beside_users_own(folder, log_files(log, job.exports, job.notice, job.reference)),
        _comparison(folder, job, log, photos, corrections),
    )
    # Review reads everything again when the job's record is replaced.
    is_new = not (folder.path / JOB).is_file() or (folder.path / JOB).read_bytes() != record
    folder.write_set(chain(files, [(JOB, record)] * is_new), old=list(filter(is_result, folder.made())))
    return log


def rewrite_results(out: Path, wait_s: float = 0) -> CoreLog:
    """Write all of OUT's results again, from its store and its corrections."""
    read_job(out)  # before the lock makes a folder of a mistyped OUT
    with held(out, brief=True, wait_s=wait_s) as folder:
        job = read_job(out)
        return write_results(folder, job, photos_of(out, job), read_corrections(out))


def _beside_users_own(folder: OutputFolder, files: Iterable[File]) -> Iterator[File]:
    theirs = {name for name in GIVE_WAY if (folder.path / name).exists()} - folder.made()
    for name, content in files:
        if name in theirs:
            folder.notes.append(f"The log's own {name} was not written, since yours is in its place.")
        else:
            yield name, content


def _comparison(
    folder: OutputFolder,
    job: LogJob,
    log: CoreLog,
    photos: Sequence[Photo],
    corrections: Mapping[str, Correction],
) -> Iterator[tuple[str, str]]:
    if job.hand_log:
        pairs = pairs_of(job.hand_log, log, photos, corrections, job.drilling, job.options)
        if agreements_of(pairs):
            yield from comparison_files(pairs, job.hand_log.name, job.model_text, job.options.units)
        else:
            folder.notes.append(
                f"The log no longer meets {job.hand_log.name}, so there is no comparison with it."
            )


# What a new log tells its user about the last one in its folder.

MOST_NAMED = 3
TABLES = ("runs", "intervals", "strata", "domains", "collars", "survey", "betas")
OPTIONS = {
    "row_length_m": "the row length",
    "diameter_mm": "the diameter",
    "units": "the units",
    "calibration": "the calibration",
}


def news_of(last: LogJob | None, job: LogJob, log: CoreLog) -> Iterator[str]:
    """The photos, tables and options that are new, and what has become of the accepted trays."""
    if not last:
        return
    known = {each for file in last.files for each in (file.digest, file.path_bytes)}
    new = [file.name for file in job.files if known.isdisjoint((file.digest, file.path_bytes))]
    changed = [f"the {name}" for name in TABLES if getattr(last.tables, name) != getattr(job.tables, name)]
    changed += (
        words for name, words in OPTIONS.items() if getattr(last.options, name) != getattr(job.options, name)
    )
    changed += ["the model"] * (last.reader != job.reader)
    photos = f"{counted(len(new), 'photo')}, {listed(new, MOST_NAMED)}" if new else "no photos"
    yield f"New since the last run: {photos}." + f" Changed: {listed(changed, len(changed))}." * bool(changed)
    if accepted := [photo for photo in log.photos if photo.accepted and not photo.is_spare]:
        ended = [photo.name for photo in accepted if not photo.reviewed_by]
        again = f" To accept again: {listed(ended, MOST_NAMED)}." if ended else ""
        yield f"Accepted trays whose figures stand: {len(accepted) - len(ended)} of {len(accepted)}.{again}"


def on_unturned(last: LogJob | None, job: LogJob, log: CoreLog) -> list[str]:
    """An edited tray is stored in the order that it had."""
    orders = {(each.options.start, each.options.snake) for each in (last or job, job)}
    names = [photo.name for photo in log.photos if photo.correction and photo.correction.tray]
    if len(orders) == 1 or not names:
        return []
    return [
        f"--start and --snake did not turn {counted(len(names), 'tray')} that had been edited or accepted: "
        f"{listed(names, MOST_NAMED)}. Reorder or reverse the rows in review."
    ]


def on_reviewed_tables(job: LogJob, log: CoreLog) -> Iterator[str]:
    holes = {hole_key(photo.hole): photo.hole for photo in log.photos}
    for name in job.reviewed.NAMES:
        for key in (key for key, lines in getattr(job.reviewed, name).items() if lines):
            if key not in holes:
                yield f'The {name} from review for "{key}" are not used, since no photo is of that hole.'
            elif getattr(job.tables, name).get(key):
                yield f"The {name} from review for {holes[key]} give way to those of --{name}."


def on_left_out(last: LogJob | None, job: LogJob, files: Sequence[InputFile]) -> list[str]:
    """A photo that was renamed, or saved again under its name, is still there."""
    kept = {file.digest for file in job.files} | {os.fsencode(file.path) for file in files}
    names = [
        file.name for file in (last.files if last else ()) if kept.isdisjoint((file.digest, file.path_bytes))
    ]
    shown = listed(names, MOST_NAMED)
    note = f"This log leaves out {counted(len(names), 'photo')} that the last one in its folder had: {shown}."
    return [note] if names else []


def on_deleted_exports(last: LogJob | None, job: LogJob) -> list[str]:
    if not (dropped := [export for export in (last.exports if last else ()) if export not in job.exports]):
        return []
    again = ",".join((*job.exports, *dropped))
    return [
        f"The last log's exports are no longer kept: {listed(dropped)}. To have them, give --export {again}."
    ]


def on_reviewed_scale(options: LogOptions, corrections: Mapping[str, Correction]) -> list[str]:
    if not (scale := latest_scale(corrections)):
        return []
    fate = "is not used, since this command gives a scale of its own" if options.overrules else "is used"
    return [f"The scale that was set in review, rows of {options.show(scale.row_length_m)}, {fate}."]


# A log as Python gets it.


@dataclass(frozen=True, repr=False)
class LogResult(CoreLog):
    """A log, the folder of its files, what was read of each table, and what is new since the last run.

    A notebook shows it as a table.
    """

    out: Path = Path()
    tables: tuple[TableSummary, ...] = ()
    news: tuple[str, ...] = field(default=(), compare=False)

    def plot(self, hole: str | None = None) -> Any:
        """The depth log of one hole, or of up to four, as a Matplotlib figure."""
        return plot_log(self, hole)

    def to_pandas(self, table: str = "intervals") -> Any:
        """A table, such as `intervals`, `fractures` or `domains`, with its CSV file's columns."""
        require_extra("notebook", "pandas")
        import pandas

        return pandas.DataFrame(columns_of(self, table))

    def __repr__(self) -> str:
        parts = {"photo": self.photos, "interval": self.intervals, "problem": self.problems}
        return f"<Core log: {', '.join(counted(len(items), noun) for noun, items in parts.items())}>"

    def _repr_html_(self) -> str:
        return render("notebook_log.html", log=self, unit=Unit(self.unit))
