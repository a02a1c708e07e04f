"""Putting new files in the place of old ones, all or none, wherever the job is stopped.

The new files are drafted in `new`, and the old ones are moved to `old`. Renaming `new` to `ready` is the one
step that decides: `finish` moves the old files back before it, and moves the new ones in after it.
"""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lithoscope.files.disk import flush_to_disk, writing
from lithoscope.files.ledger import STATE_FOLDER

DRAFTS = f"{STATE_FOLDER}/drafts"


@dataclass(frozen=True)
class Swap:
    out: Path
    work: Path

    def draft(self, name: str, content: bytes) -> None:
        draft = self.work / "new" / name
        with writing(self.out / name):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            flush_to_disk(draft)

    def commit(self, old: Iterable[str]) -> None:
        """Windows refuses to move a file that a program holds open, and so it is found in time."""
        for name in old:
            with writing(self.out / name):
                _move(self.out / name, self.work / "old" / name)
        for name in _names_in(self.work / "new"):
            with writing(self.out / name):
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
        with writing(self.out):
            (self.work / "new").replace(self.work / "ready")

    @property
    def _chosen(self) -> Path:
        return self.work / ("ready" if (self.work / "ready").exists() else "old")

    @property
    def unfinished(self) -> bool:
        return bool(_names_in(self._chosen))

    def finish(self) -> None:
        for name in _names_in(chosen := self._chosen):
            with writing(self.out / name):
                _move(chosen / name, self.out / name)
        shutil.rmtree(self.work / "old", ignore_errors=True)
        if not _names_in(self.work / "old"):  # or, without `ready`, they would be moved back
            shutil.rmtree(self.work, ignore_errors=True)


@contextmanager
def swapping(out: Path) -> Iterator[Swap]:
    swap = Swap(out, out / DRAFTS / uuid.uuid4().hex[:8])
    try:
        yield swap
    finally:
        swap.finish()


def swaps_in(out: Path) -> list[Swap]:
    """Those of a running job, and those that a killed one left."""
    return [Swap(out, work) for work in (out / DRAFTS).glob("*/")]


def _names_in(folder: Path) -> list[str]:
    """In order, so that the job's own records come before the results."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def _move(path: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    path.replace(to)
