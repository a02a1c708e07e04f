"""A finished log. Depths are metres along the hole, indices are percentages, and None is not measured."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lithoscope.drillcore.records.tray import Kind, Origin, Point, Tray
from lithoscope.errors import Problem


@dataclass(frozen=True)
class Photo:
    """A photo that was read. `name` is unique in its log, and `digest` identifies its content.

    `tray` includes the user's corrections. `preview` is a small JPEG copy. `counted` is false for a photo
    that was measured but on which no interval rests. `doubt` ranks the photos that most need a look,
    and `doubts` gives the reasons. `same_as` names the photo that stands for this twin or copy.
    """

    name: str
    path: Path
    digest: str
    preview: Path
    hole: str
    from_m: float | None
    to_m: float | None
    tray: Tray
    mm_per_px: tuple[float, ...]
    sound_share: float | None
    counted: bool = True
    doubt: float = 0.0
    reviewed_by: str | None = None
    doubts: tuple[str, ...] = ()
    same_as: str | None = None


@dataclass(frozen=True)
class Piece:
    """A physical piece or zone. Rows count from 1; `in_rqd` says that its length counts as sound.

    `joined` says that only the box or a mechanical break parts it from the piece above.
    """

    hole: str
    photo: str
    row: int
    kind: Kind
    from_m: float | None
    to_m: float | None
    length_mm: float
    top_px: Point
    base_px: Point
    in_rqd: bool
    joined: bool = False


@dataclass(frozen=True)
class Fracture:
    hole: str
    photo: str
    row: int
    depth_m: float | None
    at_px: Point
    origin: Origin
    confidence: float
    marked: bool = False
    alpha_deg: float | None = None
    alpha_sd_deg: float | None = None
    gap_mm: float | None = None
    jrc: float | None = None
    beta_deg: float | None = None
    dip_deg: float | None = None
    dip_direction_deg: float | None = None


@dataclass(frozen=True)
class Zone:
    """Rubble (`NI`, non-intact) or lost core (`NR`, no recovery)."""

    hole: str
    from_m: float
    to_m: float
    code: Literal["NI", "NR"]


@dataclass(frozen=True)
class Interval:
    """`fracture_code` stands in for a frequency where the interval holds no solid core.

    `basis` is what set its ends; `partial` says that only this part of it was photographed.
    """

    hole: str
    from_m: float | None
    to_m: float | None
    photos: tuple[str, ...]
    tcr: float | None = None
    scr: float | None = None
    rqd: float | None = None
    rqd_low: float | None = None
    rqd_high: float | None = None
    sound_share: float | None = None
    fractures_per_m: float | None = None
    fracture_code: Literal["NI", "NR"] | None = None
    spacing_mm: float | None = None
    spacing_class: str | None = None
    rqd_class: str | None = None
    rmr_rqd: int | None = None
    rmr_spacing: int | None = None
    diameter_mm: float | None = None
    reviewed: bool = False
    fractures: int | None = None
    rubble_m: float | None = None
    loss_m: float | None = None
    basis: Literal["run", "photo", "length", "table"] = "photo"
    partial: bool = False


@dataclass(frozen=True)
class CoreLog:
    """Everything that a log reports. `model` and `conventions` say, in words, how it was measured.

    `unit` is the one in which the user reads depths; every value here is in metres all the same.
    """

    photos: tuple[Photo, ...]
    intervals: tuple[Interval, ...]
    pieces: tuple[Piece, ...]
    fractures: tuple[Fracture, ...]
    zones: tuple[Zone, ...]
    problems: tuple[Problem, ...]
    model: str
    conventions: tuple[str, ...]
    unit: Literal["m", "ft"] = "m"
