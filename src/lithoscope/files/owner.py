"""Which job a folder belongs to."""

from pathlib import Path
from typing import Literal

import msgspec

from lithoscope.errors import UsageError
from lithoscope.files.disk import PathLike, write_atomically
from lithoscope.files.ledger import STATE_FOLDER, read_ledger

Job = Literal[
    "log",
    "segment",
    "classify",
    "count",
    "train trays",
    "train joints",
    "train sections",
    "evaluate trays",
    "evaluate joints",
    "evaluate sections",
]

OWNER = f"{STATE_FOLDER}/owner.json"

# Version 0.1 recorded no owner, and let jobs share a folder. It is the first of these that left its mark.
MARKS: dict[Job, set[str]] = {
    "log": {"log.json", "readings"},
    "classify": {"sections.json"},
    "train trays": {"rows.onnx", "material.safetensors"},
    "train joints": {"joints.onnx", "split.csv", "joints.safetensors"},
    "train sections": {"head.safetensors", "checkpoint.safetensors"},
    "segment": {"segments", "joints.csv"},
    "evaluate joints": {"errors"},
    "evaluate sections": {"confusion.csv"},
    "evaluate trays": {"scores.csv"},
}


class _Owner(msgspec.Struct):
    version: Literal[1]
    job: Job


def owner_of(out: PathLike) -> Job | None:
    """None for a folder in which no job has left anything."""
    path = Path(out, OWNER)
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Owner).job
    except FileNotFoundError, NotADirectoryError:
        left = {name.partition("/")[0] for name in read_ledger(Path(out))}
        left.update(stored.name for stored in path.parent.glob("*"))
        return next((job for job, marks in MARKS.items() if marks & left), None)
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {error}. Upgrade Lithoscope, or delete it.") from error


def check_owner(out: Path | None, job: Job) -> None:
    """A job that opens its folder late calls this first."""
    if out and (owner := owner_of(out)) not in (None, job):
        raise UsageError(f'{out} holds the results of "{owner}". Choose another folder for "{job}".')


def record_owner(out: Path, job: Job) -> None:
    if not (out / OWNER).exists():
        write_atomically(out / OWNER, msgspec.json.encode(_Owner(1, job)))
