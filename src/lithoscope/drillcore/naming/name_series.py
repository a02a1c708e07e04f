"""What the names of several photos tell together, though each alone could be read in other ways."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from lithoscope.drillcore.naming.hole_names import CAMERA, hole_in, hole_key
from lithoscope.drillcore.naming.names import Place, metres, plain_name
from lithoscope.files import as_text

COUNTER = re.compile(
    r"(?:(.*\d.*?)(?:[ _]+|-(?=\D)))?(?:(?:core|no\.?|#) ?|[a-z]{1,2})?(\d{1,3})(?:[-+&][a-z]\d+)*", re.I
)
WHOLE_DEPTHS = re.compile(r"(?:(.*?)[ _-]+)?(\d{1,4})[ _-](\d{1,4})(?:[ _-]+\D*)?")
LEAST_RISING = 0.75


def read_as_series(paths: Sequence[Path], places: Sequence[Place], unit: str) -> list[Place]:
    """`places` again, with those other readings that make the boxes follow each other down a hole."""
    found = dict(zip(paths, places, strict=True))
    found.update(
        _borne_out({path: _whole_depths(as_text(path.name), place, unit) for path, place in found.items()})
    )
    found.update(_borne_out({path: _counted(place) for path, place in found.items()}))
    return list(found.values())


def _whole_depths(name: str, place: Place, unit: str) -> Place | None:
    """Alone, "BH-12-15" is a hole; beside "BH-15-18", it has depths."""
    found = WHOLE_DEPTHS.fullmatch(plain_name(name).strip())
    if place != Place(state=place.state) or not found or CAMERA.match(found[1] or ""):
        return None
    from_m, to_m = metres(found[2], unit), metres(found[3], unit)
    return replace(place, hole=hole_in(found[1] or ""), from_m=from_m, to_m=to_m) if from_m < to_m else None


def _counted(place: Place) -> Place | None:
    """Alone, "BH1_B03 6-9" is of hole BH1_B03; beside "BH1_B04 9-12", it is box 3 of BH1."""
    found = COUNTER.fullmatch(place.hole)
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
