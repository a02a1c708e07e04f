"""Finding the labelled images in a folder, however it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import as_text, find_inputs
from lithoscope.images import SUFFIXES
from lithoscope.inference.thinning import Mask
from lithoscope.joints.classes import NO_LINES, Classes, choose_classes
from lithoscope.joints.drawings import Drawing
from lithoscope.joints.masks import aligned, read_mask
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
