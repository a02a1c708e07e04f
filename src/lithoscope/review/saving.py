"""What saving a tray and saving a slide have in common."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from lithoscope.drillcore.records.correction import Change
from lithoscope.errors import LithoscopeError
from lithoscope.files import EDITING, locked

WAIT_S = 30


class NotInJob(LithoscopeError):
    """The job has no such tray, slide or picture."""


class Conflict(LithoscopeError):
    """An edit was made on a view that is out of date."""


@dataclass(frozen=True)
class Edit[Action]:
    """`stamp` is that of the view on which the user acted. The edits of one drag share a `gesture`."""

    stamp: str
    who: str
    action: Action
    gesture: str | None = None

    @property
    def reviewer(self) -> str:
        if not self.who.strip():
            raise ValueError("Type the reviewer's name at the top of the page")
        return " ".join(self.who.split())

    def check_stamp(self, current: str, noun: str) -> None:
        if self.stamp != current:
            raise Conflict(
                f"This {noun} was changed in another tab or by a new run, and is now shown as it stands. "
                "Make your edit again."
            )


def change_by(who: str, what: str) -> Change:
    return Change(who, datetime.now().astimezone().isoformat(timespec="seconds"), what)


def stamp_of(*state: object) -> str:
    return hashlib.sha256(msgspec.json.encode(state)).hexdigest()[:16]


def file_stamp(path: Path | os.DirEntry[str]) -> tuple[int, ...]:
    """Changes whenever the file does; empty if there is none."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def file_stamps(folder: Path) -> dict[str, tuple[int, ...]]:
    """The stamp of each JSON file in a folder, by name."""
    entries = os.scandir(folder) if folder.is_dir() else ()
    return {e.name: file_stamp(e) for e in entries if e.name.endswith(".json") and e.name[0] != "."}


@contextmanager
def sole_editor(out: Path) -> Iterator[None]:
    """Keeps two servers from saving at once. Jobs only read corrections, so edits never wait for them."""
    with ExitStack() as held:
        try:
            held.enter_context(locked(out / EDITING, WAIT_S))
        except OSError as error:
            raise LithoscopeError(f"Cannot write to {out}: {error.strerror or error}.") from error
        yield
