"""Finding the labelled images in a folder, however it is laid out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import as_text, find_inputs
from lithoscope.images import SUFFIXES, image_size
from lithoscope.inference.thinning import Mask
from lithoscope.joints.drawings import Drawing, class_name, read_coco, read_labelme, read_yolo
from lithoscope.joints.masks import aligned, read_mask

IMAGE_FOLDERS = {"images", "image", "imgs", "img", "photos", "jpegimages"}
LABEL_FOLDERS = {"masks", "mask", "labels", "label", "annotations", "gt", "segmentationclass"}
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "validation"
)
MASK_ENDING = re.compile(r"[ _.-](?:mask|label|gt)$")
# Lists and notes that labelling tools put beside the labels.
NOT_LABELS = re.compile(
    r"(?:classes|labels|notes|licen[cs]e|readme.*|train|val|valid|test)\.txt|notes\.json", re.I
)


@dataclass(frozen=True)
class Example:
    """`name` is the image's path within the folder. `part` is where that puts it, or empty."""

    image: Path
    name: str
    label: Path | Drawing
    part: str
    classes: tuple[str, ...] = ()  # those of a drawing's that are joints; all, if there are none

    def read_label(self) -> Drawing | Path:
        """The drawing, or the path of the mask."""
        if isinstance(self.label, Drawing) or self.label.suffix.lower() in SUFFIXES:
            return self.label
        if self.label.suffix.lower() == ".json":
            return read_labelme(self.label)
        return read_yolo(self.label, image_size(self.image))

    def mask(self) -> Mask:
        """Over the image as a viewer shows it."""
        if isinstance(label := self.read_label(), Drawing):
            return label.mask_over(self.image, self.classes)
        try:
            mask = read_mask(label)
        except InputError as error:
            raise InputError(f"Its mask {as_text(label.name)} cannot be used. {error}") from error
        return aligned(mask, self.image)

    @property
    def folders(self) -> list[str]:
        """Those of its folders whose names are the user's own, such as a hole's."""
        return [name for name in self.name.split("/")[:-1] if name.casefold() not in {*IMAGE_FOLDERS, *PARTS}]


def find_examples(folder: Path, classes: Sequence[str] = ()) -> tuple[list[Example], list[Problem]]:
    """Each image with its label, and the images and labels that could not be paired."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    found = find_inputs(folder.resolve(), {*SUFFIXES, ".json", ".txt"})
    paths = {as_text(file.path.relative_to(folder.resolve()).as_posix()): file.path for file in found}
    images = {name: path for name, path in paths.items() if _is_image(name)}
    pairing = _Pairing(images)
    for name, path in paths.items():
        if name not in images:
            pairing.add(name, path)
    examples, problems, wanted = [], pairing.problems, tuple(map(class_name, classes))
    for name, path in images.items():
        label = pairing.label_of(name)
        if isinstance(label, InputError):
            problems.append(Problem(name, str(label)))
        else:
            examples.append(Example(path, name, label, _part(name.casefold().split("/")[:-1]), wanted))
    if not examples:
        first = f" {problems[0].file}: {problems[0].problem}" if problems else ""
        raise UsageError(
            f"{folder} has no labelled image. It needs images/ with masks/, or images with LabelMe, COCO "
            f"or YOLO labels.{first}"
        )
    return examples, problems


def _is_image(name: str) -> bool:
    path = PurePosixPath(name.casefold())
    roles = [part for part in path.parts[:-1] if part in IMAGE_FOLDERS | LABEL_FOLDERS]
    is_mask = roles[-1] in LABEL_FOLDERS if roles else MASK_ENDING.search(path.stem)
    return path.suffix in SUFFIXES and not is_mask


def _part(words: list[str]) -> str:
    return next((PARTS[part] for word in words if (part := re.sub(r"\d{4}$", "", word)) in PARTS), "")


def _keys(name: str) -> Iterator[tuple[str, ...]]:
    """What an image and its label have in common, the closest match first."""
    path = PurePosixPath(name.casefold())
    folders = [part for part in path.parts[:-1] if part not in IMAGE_FOLDERS | LABEL_FOLDERS]
    yield (*folders, path.stem)
    yield (*folders, MASK_ENDING.sub("", path.stem))


class _Pairing:
    def __init__(self, images: dict[str, Path]) -> None:
        self.problems: list[Problem] = []
        self.labels: dict[str, dict[str, Path | Drawing | InputError]] = defaultdict(dict)
        self.by_key: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self.by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in images:
            key, parts = next(_keys(name)), tuple(name.casefold().split("/"))
            self.by_key[key].append(name)
            self.by_key[(*key[:-1], parts[-1])].append(name)  # a label may be named "photo.jpg.png"
            for first in range(len(parts)):
                self.by_ending[parts[first:]].append(name)

    def add(self, name: str, path: Path) -> None:
        if owners := next((self.by_key[key] for key in _keys(name) if key in self.by_key), None):
            shared = InputError(f"The label {name} could belong to {' or '.join(owners)}.")
            for owner in owners:
                self.labels[owner][name] = path if len(owners) == 1 else shared
        elif NOT_LABELS.fullmatch(path.name):
            return
        elif path.suffix.lower() != ".json":
            self.problems.append(Problem(name, "The label has no image of the same name."))
        else:
            try:
                for file_name, drawing in read_coco(path).items():
                    self._add_coco(name, file_name, drawing)
            except InputError as error:
                self.problems.append(Problem(name, str(error)))

    def _add_coco(self, name: str, file_name: str, drawing: Drawing) -> None:
        parts = tuple(as_text(file_name).casefold().replace("\\", "/").split("/"))
        endings = (parts[first:] for first in range(len(parts)))
        owners = next((self.by_ending[ending] for ending in endings if ending in self.by_ending), [])
        if len(owners) > 1:  # take the one in this file's folder, or in the part that it is named after
            folder, part = name[: name.rfind("/") + 1], _part(re.split(r"[\W_]+", name.casefold()))
            near = [owner for owner in owners if folder and owner.startswith(folder)]
            owners = (
                near or [owner for owner in owners if _part(owner.casefold().split("/")) == part] or owners
            )
        if len(owners) == 1:
            self.labels[owners[0]][name] = drawing
        else:
            cause = f"could be {' or '.join(owners[:2])}" if owners else "is not in the folder"
            self.problems.append(Problem(name, f"It labels {file_name}, which {cause}."))

    def label_of(self, image: str) -> Path | Drawing | InputError:
        """Tools export masks beside the drawings that they came from; the mask is taken."""
        labels = self.labels[image]
        names = [name for name in labels if PurePosixPath(name).suffix.lower() in SUFFIXES] or list(labels)
        if len(names) == 1:
            return labels[names[0]]
        return InputError(
            f"The image has several labels: {', '.join(names)}." if names else "The image has no label."
        )
