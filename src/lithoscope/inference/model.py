"""Model folders: `card.json` beside the ONNX graphs and arrays that it lists."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder, PathLike, settle, sha256_of

BUNDLED = Path(__file__).parents[1] / "models"
CARD = "card.json"


@dataclass(frozen=True)
class Model:
    """A checked model folder. It is small and pickles; sessions are opened from it where they run."""

    folder: Path
    card: Card
    fingerprint: str

    def __hash__(self) -> int:
        return hash(self.fingerprint)


def bundled_names() -> list[str]:
    return sorted(card.parent.name for card in BUNDLED.glob(f"*/{CARD}"))


def open_model(model: PathLike, *tasks: Task) -> Model:
    """The bundled model of that name, or the model in that folder, if it does one of `tasks`."""
    folder = BUNDLED / model if model in bundled_names() else Path(model).absolute()
    settle(folder)
    card = _read_card(folder / CARD)
    if tasks and card.task not in tasks:
        raise UsageError(f"{model} is a model of {card.task}; this needs one of {' or '.join(tasks)}.")
    for name, checksum in card.files.items():
        if not (folder / name).is_file() or sha256_of(folder / name) != checksum:
            raise UsageError(f"{folder / name} is missing or damaged. Copy or train the model again.")
    behaviour = msgspec.json.encode([card.files, card.settings, card.classes], order="sorted")
    return Model(folder, card, hashlib.sha256(behaviour).hexdigest()[:16])


def _read_card(path: Path) -> Card:
    if not path.is_file():
        names = ", ".join(bundled_names())
        raise UsageError(f"{path.parent} is not a model: it has no {CARD}. The bundled models are {names}.")
    try:
        card = msgspec.json.decode(path.read_bytes(), type=Card)
    except (ValueError, OSError) as error:
        raise UsageError(f"{path} is damaged: {error}.") from error
    if card.format > (SECTIONS_FORMAT if card.task == "sections" else FORMAT):
        raise UsageError(f"{path} was written by a newer Lithoscope. Upgrade to use it.")
    return card


def save_model(out: OutputFolder, card: Card, files: Mapping[str, bytes]) -> Model:
    """Write a model whole, in the place of the one that was there."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    described = msgspec.json.format(msgspec.json.encode(replace(card, files=checksums))) + b"\n"
    out.write_set([*files.items(), (CARD, described)], old=())
    return open_model(out.path.absolute())


# A model's card: all that is needed to run it, and to judge it.

Task = Literal["trays", "joints", "sections", "markings"]

FORMAT = 1
# Cards of thin-section models are in this format, which says whether their views are evened.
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
