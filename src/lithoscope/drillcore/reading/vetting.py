"""Whether what was found is core. Along a row, `support` is the finder's belief and `rock` the profile's."""

import numpy as np

from lithoscope.drillcore.reading.profile import DIAMETER
from lithoscope.drillcore.records.tray import ROCK, Row
from lithoscope.inference.session import Floats

SURELY_ROCK, LEAST_SUPPORT = 0.75, 0.45
# Lengths in diameters: a row this long is core, and a shorter one only if the finder is sure.
LONG_ROW, SHORT_ROW, SURE_SUPPORT = 7, 3.5, 0.82


def holds_rock(row: Row, rock: Floats, support: Floats) -> bool:
    """The finder and the strip's networks must agree: an empty channel or a ruler seldom fools both."""
    is_rock = rock > 0.5
    beside = np.interp(np.linspace(0, 1, len(is_rock)), np.linspace(0, 1, len(support)), support)
    return bool(
        any(span.kind in ROCK for span in row.spans)
        and is_rock.sum() > DIAMETER / 2
        and rock[is_rock].mean() > SURELY_ROCK
        and beside[is_rock].mean() > LEAST_SUPPORT
    )


def surely_core(row: Row, support: Floats, size_px: tuple[int, int]) -> bool:
    """A slab between two joints of an outcrop is rock too, but it is short, and the finder hesitates."""
    diameters = row.length_px / row.diameter_px
    is_scan = row.diameter_px > 0.7 * min(size_px) and row.length_px > 0.8 * max(size_px)
    return is_scan or diameters > LONG_ROW or (diameters > SHORT_ROW and bool(support.mean() > SURE_SUPPORT))
