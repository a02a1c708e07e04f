"""What a user changed on a photo: one JSON file for each, in a log's `corrections` folder.

A correction belongs to a photo's content and is in its pixels, so it outlives names, folders and models.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec

from lithoscope.drillcore.records.tray import Point, Row, Tray
from lithoscope.errors import UsageError
from lithoscope.files import write_atomically

FOLDER = "corrections"
VERSION = 1


@dataclass(frozen=True)
class Depths:
    """A photo's hole and depths. They outrank its file name and the depths table."""

    hole: str
    from_m: float
    to_m: float

    def __post_init__(self) -> None:
        if not self.hole.strip():
            raise ValueError("The hole needs a name")
        if not 0 <= self.from_m < self.to_m < math.inf:
            raise ValueError("Depths start at 0 or more, and the base is below the top")


@dataclass(frozen=True)
class CoreLoss:
    """Where core was lost. Without `length_m`, it takes what its run lacks, shared with others like it."""

    at_px: Point
    length_m: float | None = None

    def __post_init__(self) -> None:
        if self.length_m is not None and not 0 < self.length_m < math.inf:
            raise ValueError("Core loss is longer than 0")

    def place_in(self, tray: Tray) -> tuple[int, float]:
        """The index of the nearest row, and the position along it. The tray must have a row."""
        places = [(i, min(1.0, max(0.0, row.position_of(self.at_px)))) for i, row in enumerate(tray.rows)]
        return min(places, key=lambda place: math.dist(self.at_px, tray.rows[place[0]].point_at(place[1])))


@dataclass(frozen=True)
class Change:
    """One line of the record. `when` is an ISO 8601 time with its zone."""

    who: str
    when: str
    what: str


@dataclass(frozen=True, kw_only=True)
class Correction:
    """`tray` replaces the model's reading whole, in reading order; None leaves the reading to the model.

    An accepted tray is always stored. `photo` is the name that the photo had, for people reading the file.
    """

    version: int = VERSION
    digest: str
    photo: str
    revision: int = 0
    accepted_by: str | None = None
    depths: Depths | None = None
    losses: tuple[CoreLoss, ...] = ()
    changes: tuple[Change, ...] = ()
    tray: Tray | None = None

    def __post_init__(self) -> None:
        if self.tray is None and self.accepted:
            raise ValueError("An accepted correction holds its tray")
        for row in self.tray.rows if self.tray else ():
            check_row(row)

    @property
    def accepted(self) -> bool:
        return self.accepted_by is not None


@dataclass(frozen=True)
class _Header:
    version: int


def check_row(row: Row) -> None:
    """Raise `ValueError` unless the row is what `Row` promises."""
    if not (row.length_px > 0 and row.diameter_px > 0):
        raise ValueError("A row needs a length and a diameter")
    ends = [end for span in row.spans for end in (span.start, span.end)]
    if any(later < earlier - 1e-9 for earlier, later in pairwise([0.0, *ends, 1.0])):
        raise ValueError("A row's spans run in order from 0 to 1 and do not overlap")
    joins = [(above, below) for above, below in pairwise(row.spans) if above.kind == below.kind == "solid"]
    if len(joins) != len(row.breaks):
        raise ValueError("Two solid spans in succession have one break between them")


def read_corrections(folder: Path) -> dict[str, Correction]:
    """The corrections in `OUT/corrections`, by their photos' digests. The folder need not exist."""
    corrections = map(read_correction, sorted(folder.glob("[!.]*.json")))
    return {correction.digest: correction for correction in corrections}


def read_correction(path: Path) -> Correction:
    try:
        text = path.read_text("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Header).version) != VERSION:
            raise UsageError(f"{path} has format version {version}. This Lithoscope reads version {VERSION}.")
        correction = msgspec.json.decode(text, type=Correction)
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} is damaged: {error}. Repair it, or move it out of its folder.") from error
    if path != (expected := correction_path(path.parent, correction.digest)):
        raise UsageError(f"{path} is a copy of a correction. Rename it to {expected.name}, or move it away.")
    return correction


def write_correction(folder: Path, correction: Correction) -> None:
    content = msgspec.json.format(msgspec.json.encode(correction), indent=1)
    write_atomically(correction_path(folder, correction.digest), content + b"\n")


def correction_path(folder: Path, digest: str) -> Path:
    return folder / f"{digest}.json"
