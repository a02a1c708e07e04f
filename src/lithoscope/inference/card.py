"""A model's card: all that is needed to run it, and to judge it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Task = Literal["trays", "joints", "sections", "markings"]

FORMAT = 1
# Models of thin sections have gone on to this one, which says whether their views are evened.
SECTIONS_FORMAT = 2


@dataclass(frozen=True)
class Source:
    """Data or weights that a model learned from."""

    name: str
    credit: str
    licence: str


@dataclass(frozen=True)
class Card:
    """`settings` holds the task's preprocessing and thresholds; `files`, each file's SHA-256.

    `training` says what the weights started from, and how many steps they had.
    """

    task: Task
    name: str
    network: str
    about: str
    classes: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT
