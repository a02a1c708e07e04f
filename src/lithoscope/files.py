"""Finding a job's inputs, and writing its results without harming anything."""

import hashlib
import os
import re
import shutil
import unicodedata
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout

from lithoscope.errors import LithoscopeError, UsageError

PathLike = str | os.PathLike[str]
Inputs = PathLike | Iterable[PathLike]

STATE_FOLDER = ".lithoscope"
LEDGER = f"{STATE_FOLDER}/made.txt"
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


@dataclass(frozen=True)
class InputFile:
    """A file to read. `name` is the shortest end of its path that no other input of the job shares."""

    path: Path
    name: str


def find_inputs(inputs: Inputs, suffixes: Collection[str]) -> list[InputFile]:
    """The named files, and the files with one of `suffixes` under the named folders, each once."""
    found: dict[str, Path] = {}
    for given in map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs):
        if not given.exists():
            raise UsageError(f"{given} does not exist.")
        given = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
        for path in sorted(_walk(given, suffixes), key=natural_order) if given.is_dir() else [given]:
            found.setdefault(os.path.realpath(path), path)
    paths = list(found.values())
    return [InputFile(path, name) for path, name in zip(paths, short_names(paths), strict=True)]


def _walk(top: Path, suffixes: Collection[str]) -> Iterator[Path]:
    ours: set[Path] = set()
    for folder, subfolders, names in os.walk(top, onerror=_refuse_folder):
        if STATE_FOLDER in subfolders:
            ours.update(Path(folder, name) for name in _made_in(Path(folder)))
        subfolders[:] = [name for name in subfolders if name[0] != "." and name not in SYSTEM_FOLDERS]
        paths = (Path(folder, name) for name in names if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() in suffixes and path not in ours)


def _refuse_folder(error: OSError) -> None:
    raise UsageError(f"Cannot look in {error.filename}: {error.strerror}.") from error


def short_names(paths: list[Path]) -> list[str]:
    depths = [1] * len(paths)
    while True:
        names = [as_text("/".join(path.parts[-depth:])) for path, depth in zip(paths, depths, strict=True)]
        uses = Counter(name.casefold() for name in names)
        shared = {i for i, name in enumerate(names) if uses[name.casefold()] > 1}
        if not (longer := [i for i in shared if depths[i] < len(paths[i].parts) - 1]):
            return [f"{name} ({i + 1})" if i in shared else name for i, name in enumerate(names)]
        for index in longer:
            depths[index] += 1


def as_text(name: str) -> str:
    """A file's name as text that can be compared and written, however the file system spelled it."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def natural_order(name: PathLike) -> list[int | str]:
    """A sort key that puts box 2 before box 10.

    >>> sorted(["Box 10", "box 2"], key=natural_order)
    ['box 2', 'Box 10']
    """
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LithoscopeError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it becomes `path`, whole or not at all, when the block ends."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with _writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            _flush_to_disk(draft)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_as_bytes(content))


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _as_bytes(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _made_in(folder: Path) -> set[str]:
    """The ledger holds one percent-encoded name a line."""
    ledger = folder / LEDGER
    return set(map(unquote, ledger.read_text("utf-8", "replace").split())) if ledger.exists() else set()


class OutputFolder:
    """A job's OUT: held by one job at a time, in a `with` block, and never overwriting others' files.

    Names are relative to the folder, with forward slashes. `state` is a hidden folder for stored work.
    """

    def __init__(self, path: PathLike, wait_s: float = 0) -> None:
        self.path = Path(path)
        self.state = self.path / STATE_FOLDER
        self._drafts = self.state / "drafts"
        self._lock = FileLock(self.state / "lock", timeout=wait_s)
        self._made: set[str] = set()

    def __enter__(self) -> "OutputFolder":
        try:
            self.state.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            self._made = _made_in(self.path)
        except Timeout:
            raise UsageError(
                f"Another job is writing to {self.path}. Wait, or choose another folder."
            ) from None
        except OSError as error:
            self._lock.release()
            raise UsageError(f"Cannot write to {self.path}: {error.strerror}.") from error
        shutil.rmtree(self._drafts, ignore_errors=True)  # what a killed job left
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
        self._lock.release()

    def made(self) -> frozenset[str]:
        """The names that jobs have written here."""
        return frozenset(name for name in self._made if (self.path / name).exists())

    def check_free(self, *names: str) -> None:
        """Refuse, before any long work, names that someone else's files hold."""
        for name in names:
            if name not in self._made and os.path.lexists(self.path / name):
                raise UsageError(
                    f"{self.path / name} was not made by Lithoscope. Move it, or choose another folder."
                )

    def write(self, name: str, content: bytes | str) -> Path:
        self._publish(name, self._draft(name, content))
        return self.path / name

    def write_set(self, files: Iterable[tuple[str, bytes | str]], old: Collection[str]) -> None:
        """Put files that must agree in the place of the `old` set, so that the two are never mixed.

        Nothing old is touched until every new file is on the disk.
        """
        drafts = {name: self._draft(name, content) for name, content in files}
        self.remove(*old)
        for name, draft in drafts.items():
            self._publish(name, draft)

    def remove(self, *names: str) -> None:
        """Delete results that are out of date. Files that a job did not make stay."""
        if ours := self._made.intersection(names):
            for name in sorted(ours):
                with _writing(self.path / name):
                    (self.path / name).unlink(missing_ok=True)
            self._made -= ours
            write_atomically(self.path / LEDGER, "\n".join(map(quote, sorted(self._made))))

    def _draft(self, name: str, content: bytes | str) -> Path:
        self.check_free(name)
        draft = self._drafts / uuid.uuid4().hex
        with _writing(self.path / name):
            self._drafts.mkdir(exist_ok=True)
            draft.write_bytes(_as_bytes(content))
            _flush_to_disk(draft)
        return draft

    def _publish(self, name: str, draft: Path) -> None:
        """The ledger learns a name first, so a killed job's file is never taken for someone else's."""
        self.check_free(name)
        with _writing(path := self.path / name):
            path.parent.mkdir(parents=True, exist_ok=True)
            if name not in self._made:
                with (self.path / LEDGER).open("a", encoding="ascii") as ledger:
                    ledger.write(f"\n{quote(name)}")
                self._made.add(name)
            draft.replace(path)
