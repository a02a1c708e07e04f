"""What the names of several photos tell together, though each alone could be read in other ways."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from lithoscope.drillcore.placing.hole_names import CAMERA, hole_in
from lithoscope.drillcore.placing.names import metres, place_from_name, plain_name
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.place import Place
from lithoscope.files import as_text

COUNTER = re.compile(
    r"(?:(.*\d.*?)(?:[ _]+|-(?=\D)))?(?:(?:core|no\.?|#) ?|[a-z]{1,2}-?)?(\d{1,3})(?:[-+&][a-z]\d+)*", re.I
)
HOLE_NUMBER = re.compile(r"(?:bh|dh|dd|zk|hole)[ _-]*\d+$", re.I)
UNDERSCORED_DEPTHS = re.compile(r"(?<![^\W_])(\d+)_(\d\d?m?[ _-]+\d+)_(\d\d?)(?=\D*$)", re.I)
WHOLE_DEPTHS = re.compile(r"(?:(.*?)[ _-]+)?(\d{1,4})[ _-](\d{1,4})(?:[ _-]+\D*)?")
LEAST_RISING = 0.75


def read_as_series(paths: Sequence[Path], places: Sequence[Place], unit: str) -> list[Place]:
    """`places` again, with those other readings that make the boxes follow each other down a hole."""
    found = dict(zip(paths, places, strict=True))
    for reading in (_underscored_depths, _whole_depths):
        found.update(
            _borne_out({path: reading(as_text(path.name), place, unit) for path, place in found.items()})
        )
    found.update(_borne_out({path: _counted(place) for path, place in found.items()}))
    return list(found.values())


def _underscored_depths(name: str, place: Place, unit: str) -> Place | None:
    """Beside "BH1_15_5_18_5", the depths of "BH1_12_5_15_5" have underscores for their points."""
    pointed, changed = UNDERSCORED_DEPTHS.subn(r"\1.\2.\3", plain_name(name))
    if not changed:
        return None
    read = place_from_name(pointed, unit=unit)
    return None if read.from_m is None else replace(read, state=place.state)


def _whole_depths(name: str, place: Place, unit: str) -> Place | None:
    """Alone, "BH-12-15" is a hole; beside "BH-15-18", it has depths."""
    found = WHOLE_DEPTHS.fullmatch(plain_name(name).strip())
    if place != Place(state=place.state) or not found or CAMERA.match(found[1] or ""):
        return None
    from_m, to_m = metres(found[2], unit), metres(found[3], unit)
    return replace(place, hole=hole_in(found[1] or ""), from_m=from_m, to_m=to_m) if from_m < to_m else None


def _counted(place: Place) -> Place | None:
    """Alone, "BH1_B03 6-9" is of hole BH1_B03; beside "BH1_B04 9-12", it is box 3 of BH1."""
    found = None if HOLE_NUMBER.search(place.hole) else COUNTER.fullmatch(place.hole)
    if place.from_m is None or place.box is not None or not found or not (found[1] or place.hole.isdigit()):
        return None
    return replace(place, hole=found[1] or "", box=int(found[2]))


def _borne_out(readings: Mapping[Path, Place | None]) -> Iterator[tuple[Path, Place]]:
    holes: dict[str | Path, dict[Path, Place]] = defaultdict(dict)
    for path, place in readings.items():
        if place:
            holes[hole_key(place.hole) or path.parent][path] = place
    for hole in holes.values():
        boxes = sorted({(place.box or 0, place.from_m or 0, place.to_m or 0) for place in hole.values()})
        steps = [
            below[1] - above[2] if below[0] != above[0] or not above[0] else -1
            for above, below in pairwise(boxes)
        ]
        if 0 in steps and sum(step >= 0 for step in steps) >= LEAST_RISING * len(steps):
            yield from hole.items()
