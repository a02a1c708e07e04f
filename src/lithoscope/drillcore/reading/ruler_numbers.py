"""Telling a ruler's numbers from other writing: they stand on one line along the rows, and count evenly."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.drillcore.records.writing import Line, Ruler, Writing

# A number alone; and, since numbers that stand close are read as one, those that a row of figures may hold.
ALONE = r"(?<![0-9])([0-9][.,][0-9]|[1-9][0-9]{0,3}|0)(?![0-9])"
NUMBERS = tuple(map(re.compile, (ALONE, r"(?=([1-9][0-9]))", r"(?=(1[0-9][0-9]|[1-9]00))")))
UNIT = re.compile(r"(?<=\d) ?(mm|cm|in(?=ch|\b)|ft)(?![a-bd-z])")
FEWEST_STEPS = 3
# As shares of the row: the shortest ruler, and how far a number may stand from its mark.
SHORTEST, ASTRAY = 0.2, 0.012
MOST_TRIALS = 2000


@dataclass(frozen=True)
class _Number:
    value: float
    at: Point
    figures: int
    line: Line


def with_ruler_apart(lines: Sequence[Line], row: Row) -> Writing:
    numbers = _in_step([number for line in lines for number in _numbers(line)], row)
    values, along = [number.value for number in numbers], [row.position_of(number.at) for number in numbers]
    if not _counts_evenly(values) or np.ptp(along) < SHORTEST:
        return Writing(tuple(lines))
    its_own = {number.line for number in numbers}
    units = {unit for line in its_own for unit in UNIT.findall(line.text.casefold())}
    ruler = Ruler(
        tuple(values), tuple(number.at for number in numbers), units.pop() if len(units) == 1 else ""
    )
    return Writing(tuple(line for line in lines if line not in its_own), ruler)


def _numbers(line: Line) -> Iterator[_Number]:
    for span in sorted({found.span(1) for pattern in NUMBERS for found in pattern.finditer(line.text)}):
        text, (x, y) = line.text[slice(*span)], line.middle_of(*span)
        yield _Number(float(text.replace(",", ".")), (round(x, 1), round(y, 1)), len(text), line)


def _in_step(numbers: Sequence[_Number], row: Row) -> list[_Number]:
    """Each two numbers propose a ruler. The one that most figures agree with wins."""
    if len(numbers) <= FEWEST_STEPS:
        return []
    values, figures, heights = np.array(
        [(each.value, each.figures, each.line.height_px) for each in numbers]
    ).T
    points = np.array([each.at for each in numbers])
    along, across = points @ row.direction / row.length_px, points @ row.sideways
    apart, aside = along - along[:, None], across - across[:, None]
    level = np.abs(aside) < heights + 0.1 * np.abs(apart) * row.length_px
    pairs = np.argwhere((apart > SHORTEST / 2) & level & (values != values[:, None]))
    one, other = np.random.default_rng(0).permutation(pairs)[:MOST_TRIALS].T[..., None]
    share: NDArray[np.float64] = (values - values[one]) / (values[other] - values[one])
    fits = np.abs(along[one] + share * apart[one, other] - along) < ASTRAY
    fits &= np.abs(across[one] + share * aside[one, other] - across) < heights / 2
    return list(compress(numbers, fits[(fits @ figures).argmax()])) if len(pairs) else []


def _counts_evenly(values: Sequence[float]) -> bool:
    """Whether enough of them follow each other by one step, of which they are multiples."""
    distinct = np.unique(values)
    steps = zip(distinct, np.diff(distinct).round(3), strict=False)
    counts = Counter(step for value, step in steps if round(value / step, 3) % 1 == 0)
    return max(counts.values(), default=0) >= FEWEST_STEPS
