"""The main job: from photos of core trays to a log."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from lithoscope.batch import Batch
from lithoscope.drillcore.corrections.scale import latest_scale, overruling
from lithoscope.drillcore.corrections.stored import corrections_in, read_corrections
from lithoscope.drillcore.identifying import identify
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.reading.likeness import pictures_of
from lithoscope.drillcore.reading.reader import DEFAULT_MODEL
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.options import (
    Corner,
    LogOptions,
    LossAt,
    ReferenceLine,
    diameter_mm,
    length_m,
    table_unit,
)
from lithoscope.errors import UsageError
from lithoscope.files import InputFile, Inputs, PathLike
from lithoscope.images import find_images
from lithoscope.inference.model import Model, bundled_names, open_model
from lithoscope.jobs.calibration_file import read_calibration
from lithoscope.jobs.log_corrections import follow_pictures, record_accepted_figures
from lithoscope.jobs.log_in_python import LogResult
from lithoscope.jobs.log_reading import read_photos, reader_key
from lithoscope.jobs.log_results import write_results
from lithoscope.jobs.log_store import JobFile, LogJob, held, jobs_in, photos_of
from lithoscope.jobs.log_tables import DrillingTables
from lithoscope.jobs.project_file import read_project
from lithoscope.jobs.project_options import with_project_options
from lithoscope.reports.core.files import file_names
from lithoscope.reports.core.statements import on_draft
from lithoscope.reports.page import counted
from lithoscope.store import Damaged
from lithoscope.tables import TableSource, problems_of

MOST_NAMED = 3


@with_project_options
def log_core(
    photos: Inputs = (),
    out: PathLike | None = None,
    *,
    project: PathLike | None = None,
    row_length: str | float | None = None,
    diameter: str | float | None = None,
    ruler: bool = True,
    unwrapped: bool | None = None,
    start: Corner = "top-left",
    snake: bool = False,
    hole: str | None = None,
    depths: TableSource | None = None,
    runs: TableSource | None = None,
    per: str | float = "run",
    intervals: TableSource | None = None,
    units: Literal["m", "cm", "ft"] = "m",
    loss_at: LossAt = "base",
    calibration: PathLike | None = None,
    betas: TableSource | None = None,
    survey: TableSource | None = None,
    reference_line: ReferenceLine | None = None,
    collars: TableSource | None = None,
    strata: TableSource | None = None,
    export: str | Iterable[str] = (),
    pdf_scale: int | str = 50,
    model: PathLike | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
    notice: str | None = None,
    reference: Sequence[Interval] = (),
) -> LogResult:
    """Log the core in `photos`, files or folders, and write the tables and the report to `out`.

    The arguments are the options of `lithoscope log`, and override those in the `project` file.
    Photos with no ruler need `row_length` ("1m", or
    metres) or `diameter` ("HQ", or millimetres). Without `out`, the files last as long as Python does.
    `notice` is a line for the top of the report, and `reference` holds known values to show beside the log's.
    Photos that fail are in the result's `problems`; a job that cannot start raises `LithoscopeError`.
    """
    options = LogOptions(
        None if row_length is None else length_m(row_length, "--row-length", 0.05, 30, table_unit(units)),
        None if diameter is None else diameter_mm(diameter),
        unwrapped,
        start,
        snake,
        units=table_unit(units),
        loss_at=loss_at,
        calibration=Calibration() if calibration is None else read_calibration(calibration),
        reference_line=reference_line,
        ruler=ruler,
    )
    options = _with_intervals(options, per, intervals)
    if len({betas is None, survey is None, reference_line is None}) > 1:
        raise UsageError("Dip and dip direction need all of --betas, --survey and --reference-line.")
    exports, batch, files = _exports(export), Batch(workers, cluster, progress), find_images(photos)
    tables = DrillingTables(runs, intervals, survey, betas, collars, strata)
    issued = read_project(project, pdf_scale)
    known_holes = tables.known_holes()
    places, of_depths = find_places(files, depths, hole, units, known_holes)
    out = Path(out or _temporary_folder()).absolute()
    corrections = read_corrections(out)
    options = overruling(options, corrections)
    if all(place.hole for place in places):  # then a fault in a table need not wait for the boards
        tables.read(places, corrections.values(), options.units)
    opened = open_model(model or DEFAULT_MODEL, "trays")

    with held(out) as folder:
        folder.check_free(*file_names(exports))
        last = _last_job(out)
        readings = read_photos(files, opened, out, last.stamps if last else {}, batch)
        followed = follow_pictures(out, readings.stored)
        pictures = pictures_of({digest: found.thumbnail for digest, found in sorted(readings.stored.items())})
        job = LogJob(
            files=tuple(
                JobFile(file.name, digest, place, pictures[digest], os.fsencode(file.path))
                for file, place in zip(files, places, strict=True)
                if (digest := readings.digests.get(file))
            ),
            options=options,
            drilling=Drilling(),
            model=name if (name := str(model or DEFAULT_MODEL)) in bundled_names() else str(opened.folder),
            model_text=_described(opened),
            reader=reader_key(opened),
            exports=exports,
            problems=(*readings.problems, *followed.problems),
            stamps=readings.stamps,
            project=issued,
            notice=notice,
            reference=tuple(reference),
            hand_log=last.hand_log if last else None,
        )
        read, options, on_scale = identify(
            photos_of(out, job, readings.stored), followed.corrections, options, None if hole else known_holes
        )
        places = [photo.place for photo in read] or places
        drilling, of_drilling = tables.read(places, corrections.values(), options.units)
        summaries = (*of_depths, *of_drilling)
        job = replace(
            job,
            files=tuple(
                replace(file, place=photo.place, picture=photo.picture, ruled_m=photo.ruled_m)
                for file, photo in zip(job.files, read, strict=True)
            ),
            options=options,
            drilling=drilling,
            problems=(*job.problems, *on_scale, *problems_of(summaries)),
        )
        log = write_results(folder, job, read, followed.corrections)
        for digest in followed.moved:
            corrections_in(out).path(digest).unlink()
        record_accepted_figures(out, job, read)
        folder.notes += _left_out(last, job, files) if last else ()
        folder.notes += _on_reviewed_scale(options, corrections)
        folder.notes += on_draft(log)
    return LogResult(**vars(log), out=out, tables=summaries)


def _last_job(out: Path) -> LogJob | None:
    if last := jobs_in(out).recall("log"):
        with suppress(Damaged):
            record_accepted_figures(out, last)
    return last


def _left_out(last: LogJob, job: LogJob, files: Sequence[InputFile]) -> list[str]:
    """A photo that was renamed, or saved again under its name, is still there."""
    kept = {file.digest for file in job.files} | {os.fsencode(file.path) for file in files}
    names = [file.name for file in last.files if kept.isdisjoint((file.digest, file.path_bytes))]
    shown = ", ".join(names[:MOST_NAMED]) + (", and others" if names[MOST_NAMED:] else "")
    note = f"This log leaves out {counted(len(names), 'photo')} that the last one in its folder had: {shown}."
    return [note] if names else []


def _on_reviewed_scale(options: LogOptions, corrections: Mapping[str, Correction]) -> list[str]:
    if not (scale := latest_scale(corrections)):
        return []
    fate = "is not used, since this command gives a scale of its own" if options.overrules else "is used"
    return [f"The scale that was set in review, rows of {options.show(scale.row_length_m)}, {fate}."]


def _with_intervals(options: LogOptions, per: str | float, table: TableSource | None) -> LogOptions:
    if table is not None:
        if per != "run":
            raise UsageError("Give --per or --intervals, not both.")
        return replace(options, per="table")
    if per in ("run", "photo"):
        return replace(options, per="run" if per == "run" else "photo")
    if str(per).isalpha():
        raise UsageError(f"--per cannot be {per}. Give run, photo, or a length such as 1m or 5ft.")
    return replace(options, per="length", every_m=length_m(per, "--per", 0.05, 1000, options.units))


def _exports(export: str | Iterable[str]) -> tuple[str, ...]:
    named = (export if isinstance(export, str) else ",".join(export)).casefold().replace(",", " ").split()
    file_names(named)
    return tuple(dict.fromkeys(named))


def _described(model: Model) -> str:
    return f"{model.card.name} ({model.card.network}; fingerprint {model.fingerprint})"


def _temporary_folder() -> str:
    folder = tempfile.mkdtemp(prefix="lithoscope-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
