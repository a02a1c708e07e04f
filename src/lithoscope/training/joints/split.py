"""Training, validation and test images, with every borehole whole in one of them."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lithoscope.drillcore.placing.hole_names import hole_from_folders
from lithoscope.drillcore.placing.names import place_from_name
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.errors import UsageError, listed
from lithoscope.files import as_text
from lithoscope.joints.examples import COLUMNS, Checked, Example
from lithoscope.reports.csv_files import csv_text
from lithoscope.tables import read_table

HOLES_TABLE = "holes.csv"
HELD_OUT_SHARE = 0.15
# Up to the end of the first word with a digit: "BH3" of "BH3_0041", but all of "IMG_0041".
FIRST_NUMBERED_WORD = re.compile(r".*?\d[^\W_]*")


@dataclass(frozen=True)
class Split:
    """`holes` has each image's hole by its name. `notes` are for the user."""

    parts: dict[str, list[Checked]]
    holes: dict[str, str]
    notes: list[str]

    def examples(self, part: str) -> list[Example]:
        return [item.example for item in self.parts[part]]

    def table(self) -> str:
        rows = (
            (item.example.name, self.holes[item.example.name], part, item.checksum, item.mask_checksum)
            for part, items in self.parts.items()
            for item in items
        )
        return csv_text(COLUMNS, rows)


def split_examples(
    checked: Sequence[Checked], folder: Path, validation_share: float = HELD_OUT_SHARE
) -> Split:
    """The folder's own parts stand. Those that it lacks are taken from the training images.

    The split does not depend on the seed, so that runs can be compared.
    """
    holes = _holes([item.example for item in checked], folder / HOLES_TABLE)
    parts: dict[str, list[Checked]] = {"train": [], "validation": [], "test": []}
    for item in checked:
        parts[item.example.part or "train"].append(item)
    notes = _leaks(parts, holes)
    total = len(parts["train"])
    for part, share in (("test", HELD_OUT_SHARE), ("validation", validation_share)):
        if share and not parts[part]:
            parts["train"], parts[part] = _hold_out(parts["train"], holes, share * total)
    held = {item.checksum for part in ("validation", "test") for item in parts[part]}
    if copies := [item.example.name for item in parts["train"] if item.checksum in held]:
        notes.append(f"Copies of held-out images are not trained on: {listed(copies)}.")
        parts["train"] = [item for item in parts["train"] if item.checksum not in held]
    if all(item.empty for item in parts["train"]):
        raise UsageError(f"No image of {folder} that shows a joint is left to train on.")
    if not parts["test"]:
        notes.append(
            f"The images seem to be of one hole, so none is held out and the model is not scored. If they "
            f"are of several, list them in {HOLES_TABLE}, with the columns file and hole."
        )
    return Split(parts, holes, notes)


def _holes(examples: Sequence[Example], table: Path) -> dict[str, str]:
    if not table.exists():
        common = set.intersection(*(set(example.folders) for example in examples))
        return {example.name: _hole_of(example, common) for example in examples}
    columns = {"file": ("image", "photo", "file name"), "hole": ("borehole", "hole id", "group")}
    given: dict[str, str] = {}
    for record in read_table(table, columns, columns):
        name, hole = as_text(record.text("file")).replace("\\", "/").casefold(), hole_key(record.text("hole"))
        if given.setdefault(name, hole) != hole:
            raise record.error(
                f"{record.text('file')} is given two holes. Add its folder to tell them apart."
            )
    holes = {}
    for example in examples:
        path = PurePosixPath(example.name.casefold())
        spellings = (*("/".join(path.parts[first:]) for first in range(len(path.parts))), path.stem)
        holes[example.name] = next((given[name] for name in spellings if name in given), "")
    if missing := [name for name, hole in holes.items() if not hole]:
        raise UsageError(f"{table} gives no hole for {listed(missing)}.")
    return holes


def _hole_of(example: Example, common_folders: set[str]) -> str:
    """From a name with depths or a box number; else its outermost folder; else the start of its name."""
    stem = PurePosixPath(example.name).stem
    start = FIRST_NUMBERED_WORD.match(stem)
    folders = (hole_from_folders([name]) for name in example.folders if name not in common_folders)
    named = place_from_name(stem).hole or next(filter(None, folders), "")
    return hole_key(named or (start[0] if start else stem))


def _hold_out(
    items: list[Checked], holes: dict[str, str], wanted: float
) -> tuple[list[Checked], list[Checked]]:
    """Those that stay, and whole holes with about `wanted` images. One hole always stays."""
    sizes: dict[str, int] = defaultdict(int)
    for item in items:
        sizes[holes[item.example.name]] += 1
    if len(sizes) < 2:
        return items, []
    names = sorted(sizes)
    random.Random(0).shuffle(names)
    taken, count = set(), 0
    for name in names:
        if count + sizes[name] / 2 <= wanted and count + sizes[name] <= min(1.5 * wanted, len(items) - 1):
            taken.add(name)
            count += sizes[name]
    taken = taken or {min(names, key=sizes.__getitem__)}
    stay = [item for item in items if holes[item.example.name] not in taken]
    return stay, [item for item in items if holes[item.example.name] in taken]


def _leaks(parts: dict[str, list[Checked]], holes: dict[str, str]) -> list[str]:
    trained, tested = ({holes[item.example.name] for item in parts[part]} for part in ("train", "test"))
    if shared := sorted(trained & tested):
        return [
            f"By their names, train/ and test/ share these holes, which flatters scores: {listed(shared)}."
        ]
    return []
