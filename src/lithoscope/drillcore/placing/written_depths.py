"""The depths that the writing on a marker may mean."""

from functools import lru_cache
from itertools import combinations

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.written_numbers import DEEPEST, Number, numbers_in, plain_text
from lithoscope.tables import METRES_IN

LONGEST_RUN_M = 6.5


@lru_cache(maxsize=4096)
def possible_depths(text: str, unit: str = "m") -> tuple[float, ...]:
    """In metres, the likeliest first. `unit` is for numbers that name none. A from and a to give the to.

    >>> possible_depths("Depth 64.5 Run 1.5 Rec 1.4"), possible_depths("645")
    ((64.5,), (645.0, 64.5, 6.45))
    >>> possible_depths("KDD-52; OT 63.0; AO 6370; yx 0.7"), possible_depths("120'")[0]
    ((63.7,), 36.576)
    >>> possible_depths("85.30; 15.70; 0.40"), possible_depths("120.0; 3.00; 2.95")[0]
    ((15.7,), 120.0)
    """
    numbers = [number for number in numbers_in(plain_text(text)) if _may_be_a_depth(number)]
    unit = next((number.unit for number in numbers if number.unit), unit)
    # Beside a depth, much shorter numbers are lengths and counts.
    least = min(3, max(map(_figures, numbers), default=0))
    bases = [
        base
        for above, below in combinations(numbers, 2)
        if above.end <= below.start and _figures(below) >= least and _figures(above) >= least - 1
        for top in _metres(above, unit)
        for base in _metres(below, unit)
        if 0 < base - top <= LONGEST_RUN_M
    ]
    long = [number for number in numbers if _figures(number) >= least]
    # A number that another depth follows may be the run's top, though that base was misread.
    deep = [number for number in long if min(_metres(number, unit), default=DEEPEST) > LONGEST_RUN_M]
    alone = (
        number
        for number in long
        if not words.TOP.search(number.before) and not any(number.end <= later.start for later in deep)
    )
    return tuple(dict.fromkeys(bases or (depth for number in alone for depth in _metres(number, unit))))


def _may_be_a_depth(number: Number) -> bool:
    in_a_name = not number.decimals and words.HOLE_LETTERS.search(number.before)
    return not (in_a_name or words.OTHER.search(number.before) or words.BOX.search(number.before))


def _figures(number: Number) -> int:
    return len(number.whole.lstrip("0") + number.decimals) or 1


def _metres(number: Number, unit: str) -> list[float]:
    return [round(value * METRES_IN[number.unit or unit], 6) for value in number.values]
