"""Joints drawn as polygons and lines: LabelMe, COCO and YOLO."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.errors import InputError
from lithoscope.images import image_size
from lithoscope.inference.thinning import Mask
from lithoscope.joints.masks import aligned, turn_to_fit

LINE_PX = 3
SUBPIXEL_BITS = 4
# As a share of the image. Tools let a point stray past the edge, but not this far.
FURTHEST_OUTSIDE = 0.25


@dataclass(frozen=True)
class Shape:
    """Points as x and y, with (0, 0) at the image's corner; or COCO's run lengths."""

    name: str  # of its class
    kind: str  # polygon, line, runs, or something that outlines no joint
    numbers: Any = None

    def draw(self, canvas: NDArray[np.uint8]) -> None:
        if self.kind == "runs":
            runs = _unpacked(self.numbers) if isinstance(self.numbers, str) else self.numbers
            if sum(runs) != canvas.size:
                raise ValueError("its run lengths do not cover the image")
            canvas |= np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(canvas.shape, order="F")
            return
        if self.kind not in ("polygon", "line", "linestrip"):
            raise InputError(f"The label has a {self.kind}, which outlines no joint. Use polygons or lines.")
        points = np.asarray(self.numbers, np.float32).reshape(-1, 2)
        if not (np.abs(points / canvas.shape[::-1] - 0.5) <= 0.5 + FURTHEST_OUTSIDE).all():
            raise InputError("The label has points far outside the image.")
        fixed = [np.rint((points - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)]
        if self.kind == "polygon" and cv2.contourArea(points) > 0:
            cv2.fillPoly(canvas, fixed, 1, shift=SUBPIXEL_BITS)
        else:  # OpenCV adds a pixel to the thickness
            cv2.polylines(canvas, fixed, False, 1, LINE_PX - 1, shift=SUBPIXEL_BITS)


@dataclass(frozen=True)
class Drawing:
    """One image's shapes. `size_px` is the image's size as the label file gives it."""

    shapes: Sequence[Shape]
    size_px: tuple[int, int] | None = None

    def mask_over(self, photo: Path, classes: Collection[str] = ()) -> Mask:
        """Of the shapes of `classes`, or of all."""
        size_px = self.size_px or image_size(photo)
        turn_to_fit(size_px, photo)  # before a canvas of any size is made
        canvas = np.zeros(size_px[::-1], np.uint8)
        with _reading("outlines"):
            for shape in self.shapes:
                if not classes or shape.name in classes:
                    shape.draw(canvas)
        return aligned(canvas > 0, photo)


def class_name(text: object) -> str:
    return str(text).strip().casefold()


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"The label is not in {kind} format: it has no {error}.") from error
    except (ValueError, TypeError, AttributeError, IndexError, OSError, cv2.error) as error:
        raise InputError(f"The label cannot be read as {kind}: {error}.") from error


def read_labelme(path: Path) -> Drawing:
    with _reading("LabelMe"):
        file = json.loads(path.read_bytes())
        size_px = _size(file, "imageWidth", "imageHeight")
        return Drawing([_labelme_shape(shape) for shape in file["shapes"]], size_px)


def _labelme_shape(shape: dict[str, Any]) -> Shape:
    return Shape(class_name(shape.get("label", "")), shape.get("shape_type") or "polygon", shape["points"])


def read_yolo(path: Path, size_px: tuple[int, int]) -> Drawing:
    """A class's number and then x, y pairs from 0 to 1, on each line. Four numbers are a box."""
    shapes = []
    with _reading("YOLO"):
        for name, *numbers in filter(None, map(str.split, path.read_text("utf-8-sig").splitlines())):
            points = np.array(numbers, float).reshape(-1, 2) * size_px
            shapes.append(Shape(name, "polygon" if len(points) > 2 else "box", points))
    return Drawing(shapes)


def read_coco(path: Path) -> dict[str, Drawing]:
    """The drawing for each file name."""
    with _reading("LabelMe or COCO"):
        file = json.loads(path.read_bytes())
        if "shapes" in file:
            raise InputError("The label has no image of the same name.")
        names = {category["id"]: class_name(category["name"]) for category in file.get("categories", ())}
        shapes: dict[str, list[Shape]] = defaultdict(list)
        for annotation in file["annotations"]:
            name = names.get(annotation.get("category_id"), "")
            shapes[str(annotation["image_id"])] += _coco_shapes(name, annotation.get("segmentation"))
        return {
            str(image["file_name"]): Drawing(shapes[str(image["id"])], _size(image, "width", "height"))
            for image in file["images"]
        }


def _coco_shapes(name: str, outline: Any) -> list[Shape]:
    if isinstance(outline, dict):
        return [Shape(name, "runs", outline["counts"])]
    return [Shape(name, "polygon", np.asarray(part, np.float32)) for part in outline or ()] or [
        Shape(name, "box")
    ]


def _size(fields: dict[str, Any], width: str, height: str) -> tuple[int, int] | None:
    return (int(fields[width]), int(fields[height])) if fields.get(width) else None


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
