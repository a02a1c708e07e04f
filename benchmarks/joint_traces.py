"""Score `segment`'s traces on real core and rock faces, and `log`'s alpha against drawn traces.

python -m benchmarks.joint_traces [MODEL]

On core, skeletons are scored by length against the traces on 14 rows of the check photos, and a line is
right within a tenth of a diameter of the other. On the outcrop set's test images it is right within 8 px.
The rendered faces that the tracer learned from were designed with that set's training images in view.
"""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.drillcore.reading.roughness import ellipse_terms
from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.inference.model import Model, open_model
from recipes.trays.scores import core_trace_scores, face_trace_scores, traced_photos

DATA = Path(os.getenv("LITHOSCOPE_DATA", ""))
SAME_BREAK, CLOSE_DEG = 0.5, 10  # diameters along the axis, and degrees of alpha


def drawn_plane(row: Row, trace: list[Point]) -> tuple[float, Point]:
    """The alpha of the ellipse that fits a drawn trace, and the trace's point nearest to the axis."""
    along_trace = np.cumsum([0, *map(math.dist, trace[:-1], trace[1:], strict=True)])
    steps = np.linspace(0, along_trace[-1], 40)
    points = np.column_stack([np.interp(steps, along_trace, part) for part in np.transpose(trace)])
    along, across = (
        (points - row.start) @ way / (row.diameter_px / 2) for way in (row.direction, row.sideways)
    )
    on_core = abs(across) < 0.96
    plane = np.linalg.lstsq(ellipse_terms(across[on_core]), along[on_core])[0]
    return math.degrees(math.atan2(1, math.hypot(*plane[1:]))), tuple(points[abs(across).argmin()])


def alphas(model: Model) -> Iterator[tuple[float, float, bool]]:
    """For each through trace: its alpha, the nearest break's or NaN, and whether there is such a break."""
    for path, rows in traced_photos(DATA):
        found = [(row.point_at(j.at), j) for row in read_photo(path, model)[0].tray.rows for j in row.breaks]
        for each in rows:
            for trace in (trace for trace, through in zip(each.traces, each.through, strict=True) if through):
                alpha_deg, crossing = drawn_plane(each.row, trace)
                place, joint = min(found, key=lambda pair: math.dist(pair[0], crossing))
                is_found = math.dist(place, crossing) < SAME_BREAK * each.row.diameter_px
                yield alpha_deg, (is_found and joint.shape.alpha_deg) or math.nan, is_found


def main(name: str = "fast") -> None:
    model = open_model(name, "trays")
    print("Core:", core_trace_scores(model, DATA))
    print("Faces:", face_trace_scores(model, DATA))
    drawn, ours, found = np.transpose(list(alphas(model)))
    print(
        f"Of {len(drawn)} through traces, {found.sum():.0f} are breaks in the log, "
        f"{np.isfinite(ours).sum()} have an alpha, "
        f"and {np.sum(abs(ours - drawn) <= CLOSE_DEG)} are within {CLOSE_DEG} degrees."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
