"""What a log keeps on disk, so that it can resume and be redone without reading a photo.

log.json                         the last job: its photos, options and tables
readings/<digest>-<model>.json   what a model read in a photo
previews/<digest>.jpg            a small copy of the photo
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from lithoscope.drillcore.corrections.stored import read_tables, tray_from_version_1
from lithoscope.drillcore.evaluation.comparison import HandLog
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.reading.marker_colours import with_odd_colours_doubted
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling, ReviewedTables
from lithoscope.drillcore.records.footing import Footing
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.options import Corner, LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.reading import Reading
from lithoscope.drillcore.records.site import Project
from lithoscope.errors import Problem, UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, PathLike, locked, settle
from lithoscope.store import Damaged, Store, unchanged

JOB = f"{STATE_FOLDER}/log.json"
REMEDY = "Run `lithoscope log` again to mend it."
LONGEST_BRIEF_S = 120


@dataclass(frozen=True)
class JobFile:
    """What a job knows of a photo's file, apart from what was read in it."""

    name: str
    digest: str
    place: Place
    picture: str
    path_bytes: bytes
    ruled_m: float | None = None
    start: Corner | None = None
    footing: Footing | None = None

    @classmethod
    def of(cls, photo: Photo) -> JobFile:
        return cls(
            photo.name,
            photo.digest,
            photo.place,
            photo.picture,
            os.fsencode(photo.path),
            photo.ruled_m,
            photo.start,
            photo.footing,
        )

    def photo(self, out: Path, reading: Reading) -> Photo:
        path, preview = Path(os.fsdecode(self.path_bytes)), preview_of(out, self.digest)
        read = reading.tray, reading.writing, self.ruled_m, self.start, self.footing
        return Photo(self.name, path, self.digest, self.picture, preview, self.place, *read)


@dataclass(frozen=True, kw_only=True)
class LogJob:
    """`model` opens the model, `model_text` describes it, and `reader` is the key of its readings.

    `stamps` gives the digest of each file as it was on disk. `notice` and `reference` are for the report.
    `hand_log` is the last one that the log was compared with. `name_unit` is that of depths in names.
    `tables` are those that the user gave. What was `reviewed` of them is stored with the corrections.
    """

    files: tuple[JobFile, ...]
    options: LogOptions
    tables: Drilling
    model: str
    model_text: str
    reader: str
    exports: tuple[str, ...]
    problems: tuple[Problem, ...]
    stamps: dict[str, str]
    notice: str | None = None
    reference: tuple[Interval, ...] = ()
    hand_log: HandLog | None = None
    project: Project = field(default_factory=Project)
    name_unit: str = "m"
    unread: tuple[str, ...] = ()
    reviewed: ReviewedTables = field(default_factory=ReviewedTables)

    @cached_property
    def drilling(self) -> Drilling:
        return self.reviewed.beside(self.tables)

    def record(self, out: Path) -> bytes:
        return jobs_in(out).encode(replace(self, reviewed=ReviewedTables()))

    def log(self, photos: Sequence[Photo], corrections: Mapping[str, Correction]) -> CoreLog:
        log = work_out(photos, corrections, self.drilling, self.options)
        problems = (*self.problems, *log.problems)
        return replace(
            log, model=self.model_text, project=self.project, problems=problems, unread=self.unread
        )


def jobs_in(out: Path) -> Store[LogJob]:
    return Store(out / STATE_FOLDER, LogJob, [_job_from_version_1, _job_from_version_2], REMEDY)


def readings_in(out: Path) -> Store[Reading]:
    return Store(out / STATE_FOLDER / "readings", Reading, [tray_from_version_1, unchanged], REMEDY)


def preview_of(out: Path, digest: str) -> Path:
    return out.absolute() / STATE_FOLDER / "previews" / f"{digest}.jpg"


def read_job(out: Path) -> LogJob:
    settle(out)
    if job := jobs_in(out).get("log"):
        return replace(job, reviewed=read_tables(out))
    raise UsageError(f"{out} holds no finished log. Run `lithoscope log` with it as -o first.")


def read_reading(out: Path, digest: str, reader: str) -> Reading:
    store, preview = readings_in(out), preview_of(out, digest)
    if not (reading := store.get(key := f"{digest}-{reader}")):
        raise Damaged(f"{store.path(key)} is missing. {REMEDY}")
    if not preview.is_file() or not _ends_as_jpeg(preview):
        raise Damaged(f"{preview} is missing or damaged. {REMEDY}")
    return reading


def photos_of(out: Path, job: LogJob) -> list[Photo]:
    """The job's photos, with what was read in them."""
    photos = [file.photo(out, read_reading(out, file.digest, job.reader)) for file in job.files]
    return with_odd_colours_doubted(photos)


@contextmanager
def held(out: Path, brief: bool = False, wait_s: float = 0) -> Iterator[OutputFolder]:
    """OUT, for one job. A job waits for a `brief` one, such as review's rewriting, but not for a log."""
    folder = OutputFolder(out, "log", wait_s)
    with ExitStack() as whole, ExitStack() as turn:
        if (out / JOB).exists():
            with suppress(OSError):  # then OUT cannot be written at all, as the folder will say
                turn.enter_context(locked(folder.state / "turn", LONGEST_BRIEF_S))
        whole.enter_context(folder)
        if not brief:
            turn.close()
        yield folder
        whole.close()


def _job_from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"files": fields["shots"]}


def _job_from_version_2(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"tables": fields["drilling"]}


def _ends_as_jpeg(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        return file.read() == b"\xff\xd9"


# `calibration.json`, which people may read and edit.

NAME = "calibration.json"


class _File(msgspec.Struct, forbid_unknown_fields=True):
    """`tested` has each index's mean absolute error, before and after, on intervals that were not fitted."""

    version: Literal[1]
    calibration: Calibration
    tested: dict[str, tuple[float, float]] = {}


def calibration_json(calibration: Calibration, tested: dict[str, tuple[float, float]]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_File(1, calibration, tested)), indent=1) + b"\n"


def read_calibration(path: PathLike) -> Calibration:
    try:
        text = Path(path).read_text("utf-8-sig")
        calibration = msgspec.json.decode(text, type=_File).calibration
        if unknown := msgspec.json.decode(text)["calibration"].keys() - vars(calibration):
            raise ValueError(f"{min(unknown)} is none of {', '.join(vars(calibration))}")
        return calibration
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not a calibration that this Lithoscope can read: {error}.") from error
