"""A log made by a person, from CSV, a workbook or AGS4."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from lithoscope.drillcore.placing.table_lines import STRETCH, by_hole, depth_unit, has_depths, stretch_of
from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.log import Interval
from lithoscope.errors import UsageError
from lithoscope.tables import METRES_IN, Record, read_table

PERCENTAGES = {
    "rqd": ("core rqd", "rock quality designation", "rqd pc", "rqd perc"),
    "tcr": ("core prec", "total core recovery", "total recovery", "core recovery", "recovery", "rec"),
    "scr": ("core srec", "solid core recovery", "solid recovery"),
}
FREQUENCY = {"fracture frequency": ("ff", "fi", "fracture index"), "fractures": ()}
# What loggers write where they measured nothing: NI, NR, n/a, a dash, or a bound such as >20.
NO_VALUE = re.compile(r"ni|nr|n/?a|n\.a\.|#n/a|nan|null|azcl|[-–—]*|[<>].*", re.I)


def read_hand_log(path: Path, holes: Collection[str], unit: str = "m") -> dict[str, list[Interval]]:
    """The intervals of each of `holes` by its key, from the top down."""
    records = list(read_table(path, {**STRETCH, **PERCENTAGES, **FREQUENCY}, ("from", "to"), ["CORE"]))
    records = [record for record in records if has_depths(record)]
    if not records or not any(index in records[0].cells for index in PERCENTAGES):
        raise UsageError(f"{path} has no intervals with a column for RQD, TCR or SCR.")
    factors = {index: _factor(records, index, unit) for index in PERCENTAGES}
    log = {}
    for hole, lines in by_hole(records, holes).items():
        lines.sort(key=lambda record: stretch_of(record, unit))
        for above, below in pairwise(lines):
            if stretch_of(above, unit)[1] > stretch_of(below, unit)[0] + ROUNDING_M:
                raise below.error(f"these depths overlap those of line {above.line}.")
        log[hole] = [_interval(record, factors, unit) for record in lines]
    return log


def _has(record: Record, index: str) -> bool:
    return not NO_VALUE.fullmatch(record.text(index))


def _factor(records: Sequence[Record], index: str, unit: str) -> float:
    """A spreadsheet stores 85 % as 0.85, and some offices log lengths; neither may pass for percentages."""
    given = [record for record in records if _has(record, index)]
    if not given or given[0].units.get(index) in METRES_IN or any("%" in r.text(index) for r in given):
        return 1
    values = [record.number(index) for record in given]
    if not (max(values) == 1 or any(value % 1 for value in values)):
        return 1
    if max(values) <= 1.2 and given[0].units.get(index) == "%":
        return 100
    per_unit = METRES_IN[depth_unit(given[0]) or unit]
    lengths = ((to_m - from_m) / per_unit for from_m, to_m in (stretch_of(record, unit) for record in given))
    if all(value <= 1.2 * min(max(1, length), 10) for value, length in zip(values, lengths, strict=True)):
        raise given[0].error(
            f"every {index} is small enough to be a fraction or a length. "
            f'Head the column "{index.upper()} (%)" or "{index.upper()} (m)".'
        )
    return 1


def _interval(record: Record, factors: dict[str, float], unit: str) -> Interval:
    from_m, to_m = stretch_of(record, unit)
    values = {}
    for index in (index for index in PERCENTAGES if _has(record, index)):
        if record.units.get(index) in METRES_IN:
            values[index] = round(100 * record.length_m(index) / (to_m - from_m), 6)
        else:
            values[index] = round(factors[index] * record.number(index), 6)
        if not 0 <= values[index] <= 120:
            raise record.error(f"{index} is {values[index]:g} %, which cannot be.")
    for column in (column for column in FREQUENCY if _has(record, column)):
        per = record.units[column]
        if per.startswith("/") or column != "fractures":  # which is otherwise a count
            values["fractures_per_m"] = record.number(column) / METRES_IN.get(per[1:], 1)
    return Interval(record.text("hole"), from_m, to_m, (), **values)  # type: ignore[arg-type]
