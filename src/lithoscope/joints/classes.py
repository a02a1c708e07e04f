"""Which of the labels' classes are joints."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lithoscope.errors import UsageError
from lithoscope.joints.drawings import BACKGROUND, Drawing, class_name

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
