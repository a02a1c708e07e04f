"""The depths that the writing on a marker may mean."""

import re
from itertools import pairwise

from lithoscope.drillcore.placing.written_numbers import Number, numbers_in
from lithoscope.tables import METRES_IN

# What a driller writes beside the depth: the run's number, its length, what was recovered and lost.
NO_DEPTH = re.compile(r"(?:run|cut|dr[il]*e?d?|rec\w*|los[st]|gain|rqd|box|no|#|[a-z]{2}-)[\s.:=]*$", re.I)
LONGEST_RUN_M = 6.5


def possible_depths(text: str, unit: str = "m") -> tuple[float, ...]:
    """In metres, the likeliest first. `unit` is for numbers that name none. A from and a to give the to.

    >>> possible_depths("Depth 64.5 Run 1.5 Rec 1.4"), possible_depths("645")
    ((64.5,), (645.0, 64.5, 6.45))
    >>> possible_depths("KDD-52 OT 63.0 AO 6370"), possible_depths("120'")[0]
    ((63.7,), 36.576)
    """
    numbers = [number for number in numbers_in(text) if not NO_DEPTH.search(number.before)]
    unit = next((number.unit for number in numbers if number.unit), unit)
    bases = [
        base
        for above, below in pairwise(numbers)
        for top in _metres(above, unit)
        for base in _metres(below, unit)
        if 0 < base - top <= LONGEST_RUN_M
    ]
    if bases:
        return tuple(dict.fromkeys(bases))
    ranked = sorted(numbers, key=lambda number: -len(number.whole + number.decimals))
    return tuple(dict.fromkeys(depth for number in ranked for depth in _metres(number, unit)))


def _metres(number: Number, unit: str) -> list[float]:
    return [round(value * METRES_IN[number.unit or unit], 6) for value in number.values]
