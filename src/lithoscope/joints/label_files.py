"""The files that LabelMe, CVAT, COCO and YOLO keep drawings in."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from lithoscope.errors import InputError
from lithoscope.joints.drawings import Drawing, Outline, Patch, Runs, Shape, Size, class_name, reading


def read_json(path: Path) -> tuple[bool, dict[str, Drawing]]:
    """Whether it is LabelMe's file of one image, and the drawing for each file name."""
    with reading("LabelMe or COCO"):
        file = json.loads(path.read_bytes())
        if "shapes" not in file:
            return False, _coco(file)
        drawing = Drawing(
            [*map(_labelme_shape, file["shapes"])], _size(file, "imageWidth", "imageHeight"), layered=True
        )
        return True, {str(file.get("imagePath") or path.stem): drawing}


def _labelme_shape(shape: dict[str, Any]) -> Shape:
    name, kind = class_name(shape.get("label", "")), shape.get("shape_type") or "polygon"
    if kind == "mask":
        return Shape(name, Patch(shape["mask"], *map(int, shape["points"][0])))
    return Shape(name, _outline(shape["points"], kind))


def _coco(file: dict[str, Any]) -> dict[str, Drawing]:
    categories = file.get("categories", ())
    names = {category["id"]: class_name(category["name"]) for category in categories}
    # Roboflow lists the parent of all classes as one more.
    parents = {class_name(c.get("supercategory")) for c in categories if c.get("supercategory") != c["name"]}
    classes = tuple(name for name in names.values() if name not in parents)
    shapes: dict[str, list[Shape]] = defaultdict(list)
    for annotation in file["annotations"]:
        name = names.get(annotation.get("category_id"), "")
        shapes[str(annotation["image_id"])] += _coco_shapes(name, annotation.get("segmentation"))
    return {
        str(image["file_name"]): Drawing(shapes[str(image["id"])], _size(image, "width", "height"), classes)
        for image in file["images"]
    }


def _coco_shapes(name: str, outline: Any) -> list[Shape]:
    if isinstance(outline, dict):
        lengths = outline["counts"]
        return [Shape(name, Runs(_unpacked(lengths) if isinstance(lengths, str) else lengths))]
    return [Shape(name, _outline(part, "polygon")) for part in outline or ()] or [Shape(name, "box")]


def _unpacked(text: str) -> list[int]:
    """COCO's packed run lengths: five bits a character, and from the fourth run on, differences."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            runs.append(value - ((code & 16) >> 4 << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def read_cvat(path: Path) -> dict[str, Drawing]:
    """The drawing for each file name. Other XML, such as Pascal VOC's boxes beside its masks, has none."""
    with reading("CVAT"):
        root = ElementTree.parse(path).getroot()
        if root.tag != "annotations":
            return {}
        if root.find("track") is not None:
            raise InputError('The labels are for a video. Export them as "CVAT for images".')
        classes = tuple(class_name(name.text) for name in root.iterfind("meta//labels/label/name"))
        drawings = {}
        for image in root.iterfind("image"):
            drawn = sorted(
                (part for part in image if part.tag != "tag"), key=lambda s: int(s.get("z_order", 0))
            )
            size_px = _size(image.attrib, "width", "height")
            drawings[image.attrib["name"]] = Drawing(
                [*map(_cvat_shape, drawn)], size_px, classes, layered=True
            )
        return drawings


def _cvat_shape(shape: ElementTree.Element) -> Shape:
    name, fields = class_name(shape.get("label", "")), shape.attrib
    if shape.tag == "mask":
        left, top, width, height = (int(fields[side]) for side in ("left", "top", "width", "height"))
        return Shape(name, Runs([*map(int, fields["rle"].split(","))], (left, top, width, height)))
    return Shape(name, _outline(fields.get("points", "").replace(";", ",").split(","), shape.tag))


def read_yolo(path: Path, names: Mapping[str, str]) -> Drawing:
    """A class's number and then x, y pairs from 0 to 1, on each line. Four numbers are a box."""
    shapes = []
    with reading("YOLO"):
        for number, *numbers in filter(None, map(str.split, path.read_text("utf-8-sig").splitlines())):
            points, number = np.array(numbers, float).reshape(-1, 2), f"{float(number):g}"
            if names and number not in names:
                raise InputError(f"The label has class {number}, which the list of classes lacks.")
            form = Outline(points, closed=True, shares=True) if len(points) > 2 else "box"
            shapes.append(Shape(names.get(number, number), form))
    return Drawing(shapes, classes=tuple(names.values()))


def _outline(numbers: Any, kind: str) -> Outline | str:
    if kind not in ("polygon", "line", "linestrip", "polyline"):
        return kind
    return Outline(np.array(numbers, float).reshape(-1, 2), closed=kind == "polygon")


def _size(fields: Mapping[str, Any], width: str, height: str) -> Size | None:
    return (int(fields[width]), int(fields[height])) if fields.get(width) else None
