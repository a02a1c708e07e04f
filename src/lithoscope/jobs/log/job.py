"""The main job: from photos of core trays to a log."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lithoscope.batch import Batch
from lithoscope.drillcore.corrections.applying import overruling
from lithoscope.drillcore.corrections.stored import read_corrections, read_tables
from lithoscope.drillcore.identifying import identify
from lithoscope.drillcore.pipeline import settle
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.reading.marker_colours import with_odd_colours_doubted
from lithoscope.drillcore.reading.reader import DEFAULT_MODEL
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction, Depths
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
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.tables.runs import Photographed, holes_in, read_intervals, read_runs
from lithoscope.drillcore.tables.strata import read_domains, read_strata
from lithoscope.drillcore.tables.survey import read_betas, read_collars, read_survey
from lithoscope.errors import UsageError
from lithoscope.files import Inputs, PathLike
from lithoscope.images import find_images
from lithoscope.inference.model import bundled_names, open_model
from lithoscope.jobs.log.corrections import follow_pictures, last_job, record_accepted_figures, with_footings
from lithoscope.jobs.log.project import read_project, with_project_options
from lithoscope.jobs.log.reading import read_photos, reader_key
from lithoscope.jobs.log.results import (
    LogResult,
    news_of,
    on_deleted_exports,
    on_left_out,
    on_reviewed_scale,
    on_reviewed_tables,
    on_unturned,
    write_results,
)
from lithoscope.jobs.log.store import JobFile, LogJob, held, read_calibration
from lithoscope.reports.core.files import file_names
from lithoscope.reports.core.statements import on_draft
from lithoscope.tables import TableSource, TableSummary, problems_of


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
    domains: TableSource | None = None,
    sets: int | None = None,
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
    Photos with no ruler need `row_length` ("1m", or metres) or `diameter` ("HQ", or millimetres).
    Without `out`, the files last as long as Python does.
    `notice` is a line for the top of the report, and `reference` holds known values to show beside the log's.
    Photos that fail are in the result's `problems`; a job that cannot start raises `LithoscopeError`.
    """
    unit = table_unit(units)
    options = LogOptions(
        None if row_length is None else length_m(row_length, "--row-length", 0.05, 30, unit),
        None if diameter is None else diameter_mm(diameter),
        unwrapped,
        start,
        snake,
        units=unit,
        loss_at=loss_at,
        calibration=Calibration() if calibration is None else read_calibration(calibration),
        reference_line=reference_line,
        ruler=ruler,
        sets=sets,
    )
    options = with_intervals(options, per, intervals)
    if len({betas is None, survey is None, reference_line is None}) > 1:
        raise UsageError("Dip and dip direction need all of --betas, --survey and --reference-line.")
    exports, batch, files = exports_in(export), Batch(workers, cluster, progress), find_images(photos)
    tables = DrillingTables(runs, intervals, survey, betas, collars, strata, domains)
    issued = read_project(project, pdf_scale)
    known_holes = tables.known_holes()
    places, of_depths = find_places(files, depths, hole, units, known_holes)
    out = Path(out or _temporary_folder()).absolute()
    corrections = read_corrections(out)
    options = overruling(options, corrections)
    if all(place.hole for place in places):  # then a fault in a table need not wait for the boards
        tables.read(places, corrections.values(), unit)
    opened = open_model(model or DEFAULT_MODEL, "trays")

    with held(out) as folder:
        folder.check_free(*file_names(exports))
        last = last_job(out)
        readings = read_photos(files, opened, out, last.stamps if last else {}, batch)
        followed = follow_pictures(out, readings.stored)
        read = readings.photos(out, dict(zip(files, places, strict=True)))
        read, options, on_scale = identify(read, followed.corrections, options, None if hole else known_holes)
        read = with_footings(
            with_odd_colours_doubted(read), out, last, followed.corrections, reader_key(opened), units
        )
        # The tables are read for the photos' holes. Where boards give those, the photos are placed first.
        has_boards = any(photo.place.offers or photo.place.holes[1:] for photo in read)
        placed = settle(read, followed.corrections, Drilling(), options).photos if has_boards else read
        drilling, of_drilling = tables.read([p.place for p in placed] or places, corrections.values(), unit)
        summaries = (*of_depths, *of_drilling)
        job = LogJob(
            files=tuple(map(JobFile.of, read)),
            options=options,
            tables=drilling,
            model=name if (name := str(model or DEFAULT_MODEL)) in bundled_names() else str(opened.folder),
            model_text=f"{opened.card.name} ({opened.card.network}; fingerprint {opened.fingerprint})",
            reader=reader_key(opened),
            exports=exports,
            problems=(*readings.problems, *followed.problems, *on_scale, *problems_of(summaries)),
            stamps=readings.stamps,
            project=issued,
            notice=notice,
            reference=tuple(reference),
            hand_log=last.hand_log if last else None,
            name_unit=units,
            unread=tuple(problem.file for problem in readings.problems),
            reviewed=read_tables(out),
        )
        log = write_results(folder, job, read, followed.corrections)
        followed.forget_moved(out)
        record_accepted_figures(out, job, read)
        folder.notes += [
            *on_left_out(last, job, files),
            *on_deleted_exports(last, job),
            *on_reviewed_scale(options, corrections),
            *on_reviewed_tables(job, log),
            *on_unturned(last, job, log),
            *on_draft(log),
        ]
    return LogResult(**vars(log), out=out, tables=summaries, news=tuple(news_of(last, job, log)))


def _temporary_folder() -> str:
    folder = tempfile.mkdtemp(prefix="lithoscope-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


# The intervals and the exports that a user asks for, as the log takes them.


def with_intervals(options: LogOptions, per: str | float, table: TableSource | None) -> LogOptions:
    if table is not None:
        if per != "run":
            raise UsageError("Give --per or --intervals, not both.")
        return replace(options, per="table")
    if per in ("run", "photo"):
        return replace(options, per="run" if per == "run" else "photo")
    if str(per).isalpha():
        raise UsageError(f"--per cannot be {per}. Give run, photo, or a length such as 1m or 5ft.")
    return replace(options, per="length", every_m=length_m(per, "--per", 0.05, 1000, options.units))


def exports_in(export: str | Iterable[str]) -> tuple[str, ...]:
    named = (export if isinstance(export, str) else ",".join(export)).casefold().replace(",", " ").split()
    file_names(named)
    return tuple(dict.fromkeys(named))


# Reading the driller's and the logger's tables for a job's holes.

type Reader[Lines] = Callable[[TableSource, Photographed, str], tuple[dict[str, Lines], TableSummary]]


@dataclass(frozen=True)
class DrillingTables:
    runs: TableSource | None = None
    intervals: TableSource | None = None
    survey: TableSource | None = None
    betas: TableSource | None = None
    collars: TableSource | None = None
    strata: TableSource | None = None
    domains: TableSource | None = None

    def known_holes(self) -> set[str]:
        return set() if self.runs is None else holes_in(self.runs)

    def read(
        self, places: Iterable[Place], corrections: Iterable[Correction], unit: str
    ) -> tuple[Drilling, list[TableSummary]]:
        holes, summaries = _photographed(places, corrections), dict[str, TableSummary]()

        def read[Lines](kind: str, reader: Reader[Lines]) -> dict[str, Lines]:
            if (source := getattr(self, kind)) is None:
                return {}
            lines, summaries[kind] = reader(source, holes, unit)
            return lines

        drilling = Drilling(
            runs=read("runs", read_runs),
            intervals=read("intervals", read_intervals),
            survey=read("survey", read_survey),
            betas=read("betas", read_betas),
            collars=read("collars", read_collars),
            strata=read("strata", read_strata),
            domains=read("domains", read_domains),
            files={kind: summary.file for kind, summary in summaries.items()},
        )
        return drilling, list(summaries.values())


def _photographed(places: Iterable[Place], corrections: Iterable[Correction]) -> Photographed:
    holes: dict[str, list[tuple[float, float]]] = {}
    given: list[Place | Depths] = [*places, *(each.depths for each in corrections if each.depths)]
    for place in given:
        depths = holes.setdefault(place.hole, [])
        if place.from_m is not None and place.to_m is not None:
            depths.append((place.from_m, place.to_m))
    return holes
