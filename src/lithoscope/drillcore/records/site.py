"""What photos cannot tell: whose log this is, where each hole is, and what it passed through.

Text that was not given is empty.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lithoscope.drillcore.records.rock_mass import Given


@dataclass(frozen=True)
class Project:
    """`status` holds once the log is no draft. `logo` is a PNG. The PDF is at 1 to `pdf_scale`.

    `logged_by` and `checked_by` say who is to do that. The log is signed by those who really do.
    """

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
    pdf_scale: int = 50


@dataclass(frozen=True)
class Coded:
    """An AGS abbreviation, and what it stands for."""

    code: str
    meaning: str


def codes_in(text: str, meanings: Mapping[str, str]) -> tuple[Coded, ...]:
    """AGS joins codes with a plus. One that `meanings` lacks stands for itself."""
    return tuple(Coded(code, meanings.get(code) or code) for code in map(str.strip, text.split("+")) if code)


class Leg(NamedTuple):
    """The way that a hole runs from a depth down. Plunge is positive down."""

    top_m: float
    plunge_deg: float
    azimuth_deg: float | None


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
    course: tuple[Leg, ...] = ()
    has_doubtful_dip: bool = False


@dataclass(frozen=True)
class Stratum:
    """A stratum or a domain. `name` is its formation or rock type; `legend` and `geology` are its codes.

    `given` has the geologist's inputs to its classification.
    """

    from_m: float
    to_m: float
    description: str = ""
    name: str = ""
    soil: bool = False
    legend: tuple[Coded, ...] = ()
    geology: tuple[Coded, ...] = ()
    given: tuple[Given, ...] = ()


# Which soil or rock a logger's description names.

SOILS = {"topsoil", "made", "fill", "peat", "clay", "silt", "sand", "gravel", "cobbles", "boulders"}
SOILS |= {"soil", "till", "alluvium", "colluvium", "loam", "loess", "overburden", "saprolite", "laterite"}
# Most other rocks are known by their endings.
ROCKS = {"rock", "shale", "slate", "schist", "gneiss", "marble", "chalk", "coal", "chert", "tuff", "marl"}
ROCKS |= {"basalt", "gabbro", "breccia", "conglomerate", "greywacke", "porphyry", "igneous", "metamorphic"}
ROCK_ENDING = re.compile(r"\w{3,}(?:stone|ite|rock|fels)")
# A word that is joined to another by a hyphen only qualifies it, as in "clay-filled".
WORD = re.compile(r"(?<![\w-])[^\W\d_]+(?![\w-])|[,.;:/()]")


def principal_material(description: str) -> str | None:
    """In small letters. It is the first that is named, and of several in a row the last.

    BS 5930 puts it in capitals, so those that are written so come before the others.

    >>> [principal_material(text) for text in ("STIFF CLAY WITH SANDSTONE GRAVEL", "Dense sandstone gravel")]
    ['clay', 'gravel']
    >>> principal_material("Clay coated joints in strong GRANITE")
    'granite'
    """
    words = WORD.findall(description)
    named = [index for index, word in enumerate(words) if _is_material(word.casefold())]
    named = [index for index in named if words[index].isupper()] or named
    return next((words[index].casefold() for index in named if index + 1 not in named), None)


def _is_material(word: str) -> bool:
    return word in SOILS or word in ROCKS or bool(ROCK_ENDING.fullmatch(word))
