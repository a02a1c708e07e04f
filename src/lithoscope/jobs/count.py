"""Point-counting thin sections: from photomicrographs and named points to each slide's modes and name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError, listed
from lithoscope.files import (
    EDITING,
    STATE_FOLDER,
    InputFile,
    Inputs,
    OutputFolder,
    PathLike,
    locked,
    settle,
    sha256_of,
)
from lithoscope.images import find_images
from lithoscope.reports.counts import LEFT_OUT, NAMES, PORES, count_files, left_out, pore_masks
from lithoscope.reports.page import counted
from lithoscope.store import Store
from lithoscope.tables import TableSource, TableSummary, problems_of
from lithoscope.thinsection.counting.counts import Project, SlideCount
from lithoscope.thinsection.counting.fields import (
    Appearance,
    Scale,
    Slide,
    View,
    fields_of,
    light_of,
    microns,
    read_appearance,
    scale_in_file,
)
from lithoscope.thinsection.counting.points_table import import_points
from lithoscope.thinsection.counting.tally import Tallies
from lithoscope.thinsection.labels import slide_names
from lithoscope.thinsection.slides import MAGNIFICATION, Grouping

JOB = f"{STATE_FOLDER}/count.json"
FINEST_PIXEL_UM, COARSEST_PIXEL_UM = 0.01, 200


@dataclass(frozen=True)
class CountJob:
    """What a run found, less the points, which users go on adding to."""

    slides: tuple[Slide, ...]
    grouping: str
    problems: tuple[Problem, ...]


@dataclass(frozen=True, repr=False)
class CountedSections:
    slides: tuple[SlideCount, ...]
    grouping: str
    problems: tuple[Problem, ...]
    tables: tuple[TableSummary, ...]

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def summary(self) -> str:
        fields = sum(len(count.slide.fields) for count in self.slides)
        points, names = (
            sum(count.named for count in self.slides),
            sum(bool(count.name) for count in self.slides),
        )
        extent = f"{counted(len(self.slides), 'slide')} in {counted(fields, 'field')}"
        return f"{extent}: {counted(points, 'point')} and {counted(names, 'rock')} named"


class Photos:
    """Each photo's appearance, by digest. It is kept in OUT, so that a job resumes, or else in memory."""

    def __init__(self, out: Path | None) -> None:
        self._store = Store(out / STATE_FOLDER / "appearances", Appearance, packed=True) if out else None
        self._held: dict[str, Appearance] = {}

    def __call__(self, view: View) -> Appearance:
        if seen := self._recall(view.digest):
            return seen
        raise UsageError(f"What was read from {view.file} is lost. Run lithoscope count again.")

    def read(self, file: InputFile) -> View:
        try:
            digest = sha256_of(file.path)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.") from error
        if not (seen := self._recall(digest)):
            seen = read_appearance(file.path)
            (self._store.put if self._store else self._held.__setitem__)(digest, seen)
        path = os.fsencode(file.path).decode(errors="replace")
        return View(file.name, path, digest, seen.size_px, light_of(file.path))

    def _recall(self, digest: str) -> Appearance | None:
        return self._store.recall(digest) if self._store else self._held.get(digest)


def count_sections(
    images: Inputs,
    out: PathLike | None = None,
    *,
    points: TableSource | None = None,
    slides: Grouping | PathLike = "name",
    pixel_size: str | float | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> CountedSections:
    """Lay out each slide's points, and work up those that are named, in `points` or earlier in `out`.

    `slides` is as for `classify_sections`. A `pixel_size` has its unit, as in "2um", or is a number of
    micrometres. With `out`, write the tables and the report.
    """
    batch, files = Batch(workers, progress=progress), find_images(images)
    scale = None if pixel_size is None else _given_scale(pixel_size, files)
    names, grouping, tables = slide_names([file.path for file in files], slides)
    with OutputFolder(out, "count") if out is not None else nullcontext() as folder:
        if folder:
            folder.check_free(*NAMES)
        path = folder.path if folder else None
        photos, problems = Photos(path), list[Problem]()
        found = tuple(_read_slides(files, names, photos, scale, batch, problems))
        if not found:
            raise UsageError(f"No image can be counted. {problems[0].file}: {problems[0].problem}")
        with locked(path / EDITING) if path else nullcontext():
            tallies = Tallies.load(path)
            if points is not None:
                tables += (import_points(points, found, tallies),)
        job = CountJob(found, grouping, (*problems_of(tables), *problems))
        counts = tuple(map(Project(found, photos, tallies).count, found))
        if folder:
            stale = [name for name in folder.made() if name.startswith(f"{PORES}/")]
            results = count_files(counts, tallies, photos, job.grouping, job.problems)
            record = JOB, _job_store(folder.path).encode(job)
            folder.write_set([*results, *pore_masks(found, photos), record], old=[*NAMES, *stale])
            if absent := [tally.file for tally in left_out(found, tallies)]:
                folder.notes.append(
                    f"Points were named on photos that have changed, or are not in this run: "
                    f"{listed(absent)}. They are kept, and listed in {folder.path / LEFT_OUT}."
                )
    return CountedSections(counts, grouping, job.problems, tables)


def load_job(out: Path) -> CountJob:
    settle(out)
    if job := _job_store(out).get(Path(JOB).stem):
        return job
    raise UsageError(f"{out} holds no finished count. Run `lithoscope count` with it as -o.")


def rewrite_counts(out: Path) -> None:
    """Write the tables and the report again, with the points as they stand now."""
    with OutputFolder(out, "count") as folder:
        job, photos, tallies = load_job(out), Photos(out), Tallies.load(out)
        counts = tuple(map(Project(job.slides, photos, tallies).count, job.slides))
        folder.write_set(count_files(counts, tallies, photos, job.grouping, job.problems), old=NAMES)


def _job_store(out: Path) -> Store[CountJob]:
    return Store((out / JOB).parent, CountJob, remedy="Run lithoscope count again.")


def _given_scale(pixel_size: str | float, files: Sequence[InputFile]) -> Scale:
    um_per_px = microns(pixel_size)
    if not um_per_px or not FINEST_PIXEL_UM <= um_per_px <= COARSEST_PIXEL_UM:
        raise UsageError(
            f"--pixel-size {pixel_size} is not a length from {FINEST_PIXEL_UM} to {COARSEST_PIXEL_UM} um. "
            "Write it with its unit, like 2um."
        )
    named = (re.findall(MAGNIFICATION, "/".join(file.path.parts[-2:]).lower()) for file in files)
    if len(objectives := sorted({f"{words.strip('x×')}x" for found in named for words in found})) > 1:
        raise UsageError(
            f"One --pixel-size cannot fit photos at {listed(objectives)}. "
            "Leave it out, and click their scale bars."
        )
    return Scale(um_per_px, "--pixel-size")


def _read_slides(
    files: Sequence[InputFile],
    names: Sequence[str],
    photos: Photos,
    scale: Scale | None,
    batch: Batch,
    problems: list[Problem],
) -> Iterator[Slide]:
    """What cannot be used is added to `problems`."""
    views, first = defaultdict(list), dict[str, str]()
    for (file, view), name in zip(batch.run(photos.read, files, "Looking at images"), names, strict=True):
        if isinstance(view, InputError) or not name:
            problems.append(Problem(file.name, str(view) if name else "The table gives it no slide."))
        elif (twin := first.setdefault(view.digest, file.name)) != file.name:
            problems.append(Problem(file.name, f"It is the same picture as {twin}, and is left out."))
        else:
            views[name].append(view)
    for name, own in views.items():
        fields = fields_of([(view, photos(view)) for view in own])
        yield Slide(name, tuple(replace(f, scale=scale or scale_in_file(Path(f.first.path))) for f in fields))
