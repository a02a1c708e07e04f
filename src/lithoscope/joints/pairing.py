"""Telling a folder's images from its labels, and which label is whose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

import numpy as np
import yaml

from lithoscope.errors import InputError, Problem
from lithoscope.files import as_text
from lithoscope.images import SUFFIXES
from lithoscope.joints.drawings import (
    BACKGROUND,
    VOID,
    Drawing,
    Paint,
    Shape,
    class_name,
    colours_in,
    reading,
)
from lithoscope.joints.label_files import read_cvat, read_json, read_yolo

IMAGE_FOLDERS = {"images", "image", "imgs", "img", "photos", "jpegimages"}
LABEL_FOLDERS = {"masks", "mask", "labels", "label", "annotations", "gt"} | {
    "segmentationclass",
    "segmentationclasspng",
}
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("val", "valid", "validation"), "validation"
)
MASK_ENDING = re.compile(r"[ _.-](?:mask|label|gt)$")
# What tools write beside the labels: notes, lists, masks of single objects and pictures of the labels.
BY_PRODUCT = re.compile(
    r"(?:^|/)(?:(?:labels|notes|licen[cs]e|readme[^/]*)\.txt$|notes\.json$|label_viz\.png$"
    r"|imagesets/|segmentationobject\w*/|\w*visualization/)",
    re.I,
)


class Pairing:
    """All names are paths within the folder."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self.problems: list[Problem] = []
        self.images = {name: path for name, path in paths.items() if _is_image(name)}
        self._labels: dict[str, dict[str, Path | Drawing | InputError]] = defaultdict(dict)
        self._legends: dict[PurePosixPath, Legend] = {}
        self._parts: dict[str, set[str]] = defaultdict(set)
        self._by_key: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name in self.images:
            key, parts = next(_keys(name)), tuple(name.casefold().split("/"))
            self._by_key[key].append(name)
            self._by_key[(*key[:-1], parts[-1])].append(name)  # a label may be named "photo.jpg.png"
            for first in range(len(parts)):
                self._by_ending[parts[first:]].append(name)
                self._by_ending[(*parts[first:-1], key[-1])].append(name)
        for name in (name for name in paths if name not in self.images):
            try:
                self._add(name, paths[name])
            except InputError as error:
                self.problems.append(Problem(name, str(error)))
        if len({frozenset(self._parts[image]) for image in self.images}) == 1:
            self._parts.clear()  # a list of all the images parts nothing
        kinds: dict[PurePosixPath, set[str]] = defaultdict(set)
        for image, labels in self._labels.items():
            kinds[PurePosixPath(image).parent].update(PurePosixPath(name).suffix.lower() for name in labels)
        self._yolo_folders = {folder for folder, suffixes in kinds.items() if suffixes == {".txt"}}

    def label_of(self, image: str) -> Path | Drawing:
        """Tools export masks beside the drawings that they came from; the mask is taken."""
        labels = self._labels[image]
        names = [name for name in labels if PurePosixPath(name).suffix.lower() in SUFFIXES] or list(labels)
        if not names and PurePosixPath(image).parent in self._yolo_folders:
            return Drawing([])  # YOLO has no file for an image with nothing in it
        if len(names) != 1:
            raise InputError(
                f"The image has several labels: {', '.join(names)}." if names else "The image has no label."
            )
        if isinstance(label := labels[names[0]], InputError):
            raise label
        if isinstance(label, Drawing):
            return label
        legend = self.legend_of(names[0]) or self.legend_of(image)
        if label.suffix.lower() == ".txt":
            return read_yolo(label, legend)
        return read_painted(label, legend) if legend else label

    def legend_of(self, name: str) -> Legend:
        return next((self._legends[up] for up in PurePosixPath(name).parents if up in self._legends), {})

    def part_of(self, image: str) -> str:
        """By its folder, or else by the one list or file of labels that is named after a part."""
        listed = self._parts[image] - {""}
        return _part(image.casefold().split("/")[:-1]) or (min(listed) if len(listed) == 1 else "")

    def _add(self, name: str, path: Path) -> None:
        suffix, part = path.suffix.lower(), _part([path.stem.casefold()])
        owners = next((self._by_key[key] for key in _keys(name) if key in self._by_key), [])
        if suffix == ".xml":
            self._add_named(name, read_cvat(path))
        elif LEGEND_FILE.fullmatch(path.name):
            if legend := read_legend(path):
                self._legends[PurePosixPath(name).parent] = legend
        elif part and suffix == ".txt" and not owners:
            with reading("a list of images"):
                for line in listed_in(path):
                    for image in self._named(line, name):
                        self._parts[image].add(part)
        elif BY_PRODUCT.search(name):
            return
        elif suffix != ".json":
            self._add_owned(name, path, owners)
        else:
            self._add_json(name, path, owners)

    def _add_json(self, name: str, path: Path, owners: list[str]) -> None:
        try:
            of_one_image, drawings = read_json(path)
        except InputError as error:
            if not owners:
                raise
            self._add_owned(name, error, owners)
        else:
            if of_one_image and owners:
                self._add_owned(name, drawings.popitem()[1], owners)
            else:
                self._add_named(name, drawings)

    def _add_owned(self, name: str, label: Path | Drawing | InputError, owners: list[str]) -> None:
        if not owners:
            raise InputError("The label has no image of the same name.")
        shared = InputError(f"The label {name} could belong to {' or '.join(owners)}.")
        for owner in owners:
            self._labels[owner][name] = label if len(owners) == 1 else shared

    def _add_named(self, name: str, drawings: dict[str, Drawing]) -> None:
        for file_name, drawing in drawings.items():
            if len(owners := self._named(file_name, name)) == 1:
                self._labels[owners[0]][name] = drawing
                self._parts[owners[0]].add(_part(re.split(r"[\W_]+", name.casefold())))
            else:
                cause = f"could be {' or '.join(owners[:2])}" if owners else "is not in the folder"
                self.problems.append(Problem(name, f"It labels {file_name}, which {cause}."))

    def _named(self, file_name: str, by: str) -> list[str]:
        """Of several such images, those in the folder of the file that names them, or in its part."""
        parts = tuple(as_text(file_name).casefold().replace("\\", "/").split("/"))
        endings = (parts[first:] for first in range(len(parts)))
        owners = next((self._by_ending[ending] for ending in endings if ending in self._by_ending), [])
        folder, part = by[: by.rfind("/") + 1], _part(re.split(r"[\W_]+", by.casefold()))
        near = [owner for owner in owners if folder and owner.startswith(folder)]
        return near or [owner for owner in owners if _part(owner.casefold().split("/")) == part] or owners


def _is_image(name: str) -> bool:
    path = PurePosixPath(name.casefold())
    roles = [part for part in path.parts[:-1] if part in IMAGE_FOLDERS | LABEL_FOLDERS]
    is_mask = roles[-1] in LABEL_FOLDERS if roles else MASK_ENDING.search(path.stem)
    return path.suffix in SUFFIXES and not (is_mask or path.name == "label.png" or BY_PRODUCT.search(name))


def _part(words: Iterable[str]) -> str:
    return next((PARTS[part] for word in words if (part := re.sub(r"\d{4}$", "", word)) in PARTS), "")


def _keys(name: str) -> Iterator[tuple[str, ...]]:
    """What an image and its label have in common, the closest match first."""
    path = PurePosixPath(name.casefold())
    folders = [part for part in path.parts[:-1] if part not in IMAGE_FOLDERS | LABEL_FOLDERS]
    yield (*folders, path.stem)
    yield (*folders, MASK_ENDING.sub("", path.stem))
    if path.name == "label.png":  # as LabelMe exports one image
        yield (*folders, "img")


# The lists that tools put beside their labels: of the classes, and of each part's images.

# Each class's number, or its colour as "#rrggbb", and its name.
Legend = Mapping[str, str]

LEGEND_FILE = re.compile(r"(?:classes|labelmap|class_names|label_names)\.txt|.*\.ya?ml", re.I)


def read_legend(path: Path) -> Legend:
    """YOLO's data.yaml, CVAT's labelmap.txt, or a name on each line."""
    with reading("a list of classes"):
        if path.suffix.lower() != ".txt":
            fields = yaml.safe_load(path.read_bytes())
            names = fields.get("names", ()) if isinstance(fields, dict) else ()
        else:
            names = [line for line in listed_in(path) if not line.startswith("#")]
            if coloured := [m for line in names if (m := re.match(r"(.*?):(\d+),(\d+),(\d+)", line))]:
                return {f"#{bytes(map(int, m.groups()[1:])).hex()}": class_name(m[1]) for m in coloured}
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(number): class_name(name) for number, name in numbered}


def listed_in(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8-sig", "replace").splitlines() if line.strip()]


def read_painted(path: Path, legend: Legend) -> Drawing | Path:
    """A mask as its classes. One that is not in the legend's colours stays a plain mask."""
    try:
        colours = colours_in(path)
    except InputError:  # reading the plain mask will report it
        return path
    names = {_colour(key): name for key, name in legend.items()}
    found = set(np.unique(colours).tolist()) - {0, VOID}
    if not found <= names.keys():
        return path
    shapes = [
        Shape(names[colour], Paint(path, colour)) for colour in found if names[colour] not in BACKGROUND
    ]
    return Drawing(shapes, (colours.shape[1], colours.shape[0]), tuple(legend.values()))


def _colour(key: str) -> int:
    """Pascal VOC's palette deals the bits of a class's number to red, green and blue."""
    if key.startswith("#"):
        return int(key[1:], 16)
    number = int(key) if key.isdecimal() else 0
    return sum((number >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8))
