"""What a log keeps in `OUT/.lithoscope`, so that it can resume and be redone without reading a photo.

log.json                         the last job: its photos, options and tables
readings/<digest>-<model>.json   what a model read in a photo
previews/<digest>.jpg            a small copy of the photo
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from lithoscope.drillcore.corrections import correction as corrections
from lithoscope.drillcore.logbook import Logbook
from lithoscope.drillcore.measured import Shot
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.tray import Tray
from lithoscope.errors import Problem, UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, PathLike, write_atomically

Stored = TypeVar("Stored")

VERSION = 1
LONGEST_BRIEF_S = 120


@dataclass(frozen=True, kw_only=True)
class LogJob:
    """`model` opens the model, `model_text` describes it, and `reader` is the key of its readings.

    `stamps` gives the digest of each file as it was on disk. `notice` and `reference` are for the report.
    """

    version: int = VERSION
    shots: tuple[Shot, ...]
    options: LogOptions
    drilling: Drilling
    model: str
    model_text: str
    reader: str
    exports: tuple[str, ...]
    problems: tuple[Problem, ...]
    stamps: dict[str, str]
    notice: str | None = None
    reference: tuple[Interval, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StoredReading:
    """A photo with no core has a tray with no rows."""

    version: int = VERSION
    tray: Tray
    thumbnail: bytes


@dataclass(frozen=True)
class _Header:
    version: int


class LogStore:
    def __init__(self, out: PathLike) -> None:
        self.out = Path(out).absolute()
        self.job_path = self.out / STATE_FOLDER / "log.json"
        self.previews = self.out / STATE_FOLDER / "previews"

    @contextmanager
    def held(self, brief: bool = False, wait_s: float = 0) -> Iterator[OutputFolder]:
        """OUT, for one job. A job waits for a `brief` one, such as review's rewriting, but not for a log."""
        folder = OutputFolder(self.out, "log", wait_s)
        with ExitStack() as held, ExitStack() as turn:
            if self.job_path.exists():
                with suppress(OSError):  # then OUT cannot be written at all, as the folder will say
                    turn.enter_context(FileLock(folder.state / "turn", timeout=LONGEST_BRIEF_S))
            held.enter_context(folder)
            if not brief:
                turn.close()
            yield folder
            held.close()

    def read_job(self) -> LogJob:
        if not self.job_path.is_file():
            raise UsageError(f"{self.out} holds no finished log. Run `lithoscope log` with it as -o first.")
        return _read(self.job_path, LogJob)

    def write_job(self, job: LogJob) -> None:
        write_atomically(self.job_path, msgspec.json.encode(job))

    def preview_path(self, digest: str) -> Path:
        return self.previews / f"{digest}.jpg"

    def reading_path(self, digest: str, reader: str) -> Path:
        return self.out / STATE_FOLDER / "readings" / f"{digest}-{reader}.json"

    def read_reading(self, digest: str, reader: str) -> StoredReading:
        reading = _read(self.reading_path(digest, reader), StoredReading)
        preview = self.preview_path(digest)
        if not preview.is_file() or not _ends_as_jpeg(preview):
            raise UsageError(f"{preview} is missing or damaged. Run `lithoscope log` again to mend it.")
        return reading

    def write_reading(self, digest: str, reader: str, reading: StoredReading, preview: bytes) -> None:
        write_atomically(self.preview_path(digest), preview)
        write_atomically(self.reading_path(digest, reader), msgspec.json.encode(reading))

    def logbook(self, job: LogJob, trays: dict[str, Tray] | None = None) -> Logbook:
        """Load the job's readings once; the logbook then gives its log for any corrections."""
        trays = trays or {shot.digest: self.read_reading(shot.digest, job.reader).tray for shot in job.shots}
        return Logbook(
            job.shots, trays, job.options, job.drilling, job.model_text, job.problems, self.previews
        )

    def read_corrections(self) -> dict[str, corrections.Correction]:
        return corrections.read_corrections(self.out / corrections.FOLDER)


def rewrite_results(out: PathLike, wait_s: float = 0) -> CoreLog:
    """Write all of OUT's results again from its store and corrections, with the same exports."""
    from lithoscope.reports.core.files import write_log

    store = LogStore(out)
    store.read_job()  # before the lock makes a folder of a mistyped OUT
    with store.held(brief=True, wait_s=wait_s) as folder:
        job = store.read_job()
        log = store.logbook(job).log(store.read_corrections())
        write_log(log, folder, job.exports, job.notice, job.reference)
    return log


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=_Header).version) != VERSION:
            raise UsageError(f"{path} has format version {version}. This Lithoscope reads version {VERSION}.")
        return msgspec.json.decode(content, type=kind)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{path} is missing or damaged: {error}. Run `lithoscope log` again to mend it."
        ) from error


def _ends_as_jpeg(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2))
        return file.read() == b"\xff\xd9"
