"""Drawing a joint's trace by hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lithoscope.drillcore.corrections.span_edits import move_edge
from lithoscope.drillcore.reading.surface import ellipse_terms
from lithoscope.drillcore.records.tray import Row

# Where the three points of a drawn trace lie across the core, in radii from its axis.
THROUGH = np.array([-0.8, 0, 0.8])
POINTS = 25


def set_trace(row: Row, index: int, through: Sequence[float]) -> Row:
    """Make a break the plane whose trace passes through three positions, at `THROUGH` across the core."""
    old = row.breaks[index]
    below = next(number for number, span in enumerate(row.spans) if span.start + span.end > 2 * old.at)
    row = move_edge(row, below, through[1])
    at = row.breaks[index].at
    plane = np.linalg.solve(ellipse_terms(THROUGH), [through[0], at, through[2]])
    across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, POINTS))
    places = zip(ellipse_terms(across) @ plane, across * row.diameter_px / 2, strict=True)
    points = np.array([row.point_at(along) + side_px * row.sideways for along, side_px in places])
    trace = tuple((x, y) for x, y in points.round(2).tolist())
    slopes = plane[1:] * row.length_px / (row.diameter_px / 2)
    alpha_deg, apex_deg = np.degrees([np.arctan2(1, np.hypot(*slopes)), np.arctan2(*slopes)]).tolist()
    shape = replace(
        row.breaks[index].shape, alpha_deg=alpha_deg, alpha_sd_deg=None, apex_deg=apex_deg, roughness_px=()
    )
    drawn = replace(row.breaks[index], trace=trace, shape=shape)
    return replace(row, breaks=(*row.breaks[:index], drawn, *row.breaks[index + 1 :]))
