"""Shares of an interval, such as TCR and RQD, which offices give in per cent, as fractions or as lengths."""

import re
from collections.abc import Collection
from contextlib import suppress
from statistics import median
from typing import Literal

from lithoscope.drillcore.placing.table_lines import depth_unit, stretch_of
from lithoscope.errors import UsageError
from lithoscope.tables import METRES_IN, LineError, Record, Table

Form = Literal["%", "fraction", "length"]

TCR = ("core prec", "total core recovery", "total recovery", "core recovery", "recovery", "rec")
# What loggers write where they measured nothing: NI, NR, n/a, a dash, or a bound such as >20.
NO_VALUE = re.compile(r"ni|nr|n/?a|n\.a\.|nan|null|azcl|[-–—]*|[<>].*", re.I)
MOST_SHARE = 1.2


def has_value(record: Record, column: str) -> bool:
    return not NO_VALUE.fullmatch(record.text(column))


def percent(record: Record, column: str, form: Form, unit: str) -> float:
    if (named := record.unit_of(column)) in METRES_IN or (form == "length" and named != "%"):
        from_m, to_m = stretch_of(record, unit)
        return 100 * record.length_m(column, depth_unit(record) or unit) / (to_m - from_m)
    value, marked = record.number(column), "%" in record.text(column)
    if form == "%" and 0 < value < 1 and not marked:
        raise record.error(f"{column} is {value:g}, which may be a fraction, but the others are in per cent.")
    return value * (100 if form == "fraction" and not marked else 1)


def form_of(table: Table, column: str, unit: str, peers: Collection[str] = ()) -> Form:
    """A spreadsheet stores 85 % as 0.85. Where a column has only 0 and 1, its `peers` show what 1 means."""
    if (named := table.units.get(column)) in METRES_IN:
        return "length"
    given = [] if table.is_ags else _bare_values(table, column, unit)
    if not given:
        return "%"
    heading = table.header.headings[table.places[column]]
    if named != "%":
        if median(value / min(max(1, length), 10) for value, length in given) > MOST_SHARE:
            return "%"
        raise UsageError(
            f'{table.source}: "{heading}" is small enough to be a fraction or a length. '
            f'Head the column "{heading} (%)" or "{heading} ({unit})".'
        )
    values = [value for value, _ in given]
    if set(values) == {1}:
        others = (peer for peer in peers if table.units.get(peer) not in METRES_IN)
        values = [value for peer in others for value, _ in _bare_values(table, peer, unit) if value != 1]
    if not values:
        raise UsageError(f'{table.source}: 1 in "{heading}" may be 1 % or 100 %. Write it as 1% or as 100.')
    if median(values) > MOST_SHARE or not any(value % 1 for value in values):
        return "%"
    table.note(f'"{heading}" holds fractions: 1 was taken as 100 %.')
    return "fraction"


def _bare_values(table: Table, column: str, unit: str) -> list[tuple[float, float]]:
    """The numbers other than 0 that have no unit in their cell, each with its line's length as written."""
    found = []
    for record in table:
        with suppress(LineError):
            if record.text(column)[-1:].isdigit() and (value := record.number(column)):
                from_m, to_m = stretch_of(record, unit)
                found.append((value, (to_m - from_m) / METRES_IN[depth_unit(record) or unit]))
    return found
