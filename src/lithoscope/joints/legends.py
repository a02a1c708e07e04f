"""The lists that tools put beside their labels: of the classes, and of each part's images."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import yaml

from lithoscope.errors import InputError
from lithoscope.joints.drawings import BACKGROUND, Drawing, Paint, Shape, class_name, reading
from lithoscope.joints.masks import VOID, colours_in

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
