"""What photos cannot tell: whose log this is, where each hole is, and what it passed through.

Text that was not given is empty.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Project:
    """`status` holds once every interval is reviewed. `logo` is a PNG."""

    id: str = ""
    name: str = ""
    location: str = ""
    client: str = ""
    engineer: str = ""
    contractor: str = ""
    status: str = ""
    revision: str = ""
    logged_by: str = ""
    checked_by: str = ""
    approved_by: str = ""
    logo: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Coded:
    """An AGS abbreviation, and what it stands for."""

    code: str
    meaning: str


@dataclass(frozen=True)
class Collar:
    """Where a hole starts, and how it was drilled. Dates are ISO's."""

    easting_m: float | None = None
    northing_m: float | None = None
    level_m: float | None = None
    final_depth_m: float | None = None
    grid: tuple[Coded, ...] = ()
    datum: str = ""
    method: tuple[Coded, ...] = ()
    started: str = ""
    ended: str = ""
    # From each depth down: the plunge, positive down, and the azimuth if it is known.
    course: tuple[tuple[float, float, float | None], ...] = ()


@dataclass(frozen=True)
class Stratum:
    """`name` is its formation or rock type; `legend` and `geology` are its codes."""

    from_m: float
    to_m: float
    description: str = ""
    name: str = ""
    soil: bool = False
    legend: tuple[Coded, ...] = ()
    geology: tuple[Coded, ...] = ()
