"""Finding the labelled images in a folder, however it is laid out."""

import csv
import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import as_text, find_inputs, sha256_of
from lithoscope.images import SUFFIXES, read_image
from lithoscope.inference.model import Model
from lithoscope.inference.thinning import Mask
from lithoscope.joints.drawings import BACKGROUND, Drawing, aligned, class_name, read_mask
from lithoscope.joints.pairing import IMAGE_FOLDERS, PARTS, Pairing


@dataclass(frozen=True)
class Example:
    """`name` is the image's path within the folder. `part` is where the folder puts it, or empty."""

    image: Path
    name: str
    label: Path | Drawing  # a mask, or shapes
    part: str
    classes: Classes

    def mask(self) -> Mask:
        """Over the image as a viewer shows it."""
        if isinstance(self.label, Drawing):
            return self.label.mask_over(self.image, self.classes.joints)
        try:
            mask = read_mask(self.label)
        except InputError as error:
            raise InputError(f"Its mask {as_text(self.label.name)} cannot be used. {error}") from error
        return aligned(mask, self.image)

    @property
    def folders(self) -> list[str]:
        """Those of its folders whose names are the user's own, such as a hole's."""
        return [name for name in self.name.split("/")[:-1] if name.casefold() not in {*IMAGE_FOLDERS, *PARTS}]


def find_examples(folder: Path, classes: Sequence[str] = ()) -> tuple[list[Example], list[Problem]]:
    """Each image with its label, and the images and labels that could not be paired."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    found = find_inputs(folder.resolve(), {*SUFFIXES, ".json", ".xml", ".txt", ".yaml", ".yml"})
    pairing = Pairing(
        {as_text(file.path.relative_to(folder.resolve()).as_posix()): file.path for file in found}
    )
    labels, problems = {}, pairing.problems
    for name in pairing.images:
        try:
            labels[name] = pairing.label_of(name)
        except InputError as error:
            problems.append(Problem(name, str(error)))
    if not labels:
        first = f" {problems[0].file}: {problems[0].problem}" if problems else ""
        raise UsageError(
            f"{folder} has no labelled image. It needs images/ with masks/, or images with LabelMe, CVAT, "
            f"COCO or YOLO labels.{first}"
        )
    drawings = (label for label in labels.values() if isinstance(label, Drawing))
    chosen = choose_classes(drawings, classes, pairing.legend_of(next(iter(labels))))
    problems += [
        Problem(as_text(folder.resolve().name), f"The class {name} has no shape. {NO_LINES}")
        for name in chosen.undrawn
    ]
    return [
        Example(pairing.images[n], n, label, pairing.part_of(n), chosen) for n, label in labels.items()
    ], problems


# Reading every example once, so that what is wrong is known before the long work starts.

MOST_JOINT_SHARE = 0.75


@dataclass(frozen=True)
class Checked:
    """A usable example, with checksums of its image and of its mask."""

    example: Example
    checksum: str
    mask_checksum: str
    empty: bool


def usable_mask(example: Example) -> Mask:
    mask = example.mask()
    if (share := np.count_nonzero(mask) / mask.size) > MOST_JOINT_SHARE:
        raise InputError(f"The label marks {share:.0%} of the image. Joints must be white, and rock black.")
    return mask


def check_examples(
    folder: Path, batch: Batch, classes: Sequence[str] = ()
) -> tuple[list[Checked], list[Problem]]:
    examples, problems = find_examples(folder, classes)
    checked = []
    for example, result in batch.run(_check, examples, "Checking labels"):
        if isinstance(result, InputError):
            problems.append(Problem(example.name, str(result)))
        else:
            checked.append(result)
    if classes and not examples[0].classes.joints:
        raise UsageError(f"The labels have no class {classes[0]}. Masks without a legend have no classes.")
    if all(item.empty for item in checked):
        cause = f"{problems[-1].file}: {problems[-1].problem}" if not checked else "Every label is empty."
        raise UsageError(f"No label in {folder} shows a joint. {cause}")
    return checked, problems


def _check(example: Example) -> Checked:
    read_image(example.image, min_scale=1 / 8)
    mask = usable_mask(example)
    mask_checksum = hashlib.sha256(np.packbits(mask).tobytes()).hexdigest()[:16]
    return Checked(example, checksum_of(example), mask_checksum, not mask.any())


def checksum_of(example: Example) -> str:
    return sha256_of(example.image)[:16]


# Which of the labels' classes are joints.

JOINT_WORD = re.compile("joint|fracture|crack")
NO_LINES = 'CVAT leaves lines out of its COCO, YOLO and mask exports: use "CVAT for images".'


@dataclass(frozen=True)
class Classes:
    """`asked` is as the user gave them. `undrawn` would count as joints, but have no shape."""

    asked: tuple[str, ...] = ()
    joints: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    undrawn: tuple[str, ...] = ()

    def notes(self) -> list[str]:
        if len(self.joints + self.left_out) < 2:
            return []
        left_out = f" Left out: {', '.join(self.left_out)}." if self.left_out else ""
        return [f"Counted as joints: {', '.join(self.joints)}.{left_out} Choose others with --class."]


def choose_classes(drawings: Iterable[Drawing], asked: Sequence[str], numbered: Mapping[str, str]) -> Classes:
    """Those asked for, by name or by number; else those that are called joints; else all."""
    drawn, declared = set[str](), set[str]()
    for drawing in drawings:
        drawn.update(shape.name for shape in drawing.shapes)
        declared.update(drawing.classes)
    asked, drawn, known = tuple(map(class_name, asked)), drawn - BACKGROUND, (drawn | declared) - BACKGROUND
    named = {name if name in known else numbered.get(name, name) for name in asked}
    joints = named or set(filter(JOINT_WORD.search, known)) or known
    if known and (unknown := sorted(joints - known)):
        raise UsageError(f"The labels have no class {unknown[0]}. They have {', '.join(sorted(known))}.")
    if known and declared and not joints & drawn:
        others = f", only {', '.join(sorted(drawn))}" if drawn else ""
        raise UsageError(f"The labels have no shape of the class {min(joints)}{others}. {NO_LINES}")
    parts = joints & drawn, drawn - joints, (joints & known) - drawn
    return Classes(asked, *(tuple(sorted(part)) for part in parts))


# What a model keeps of its split, so that it is never scored on images that it learned from.

SPLIT_FILE = "split.csv"
COLUMNS = ("file", "hole", "part", "checksum", "mask_checksum")


def learned_checksums(model: Model) -> set[str]:
    if SPLIT_FILE not in model.card.files:
        return set()
    with (model.folder / SPLIT_FILE).open(encoding="utf-8-sig", newline="") as file:
        return {row["checksum"] for row in csv.DictReader(file) if row["part"] != "test"}
