"""A log made by a person."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.tables.cells import (
    MOST_SHARE,
    STRETCH,
    TCR,
    Form,
    by_hole,
    depth_unit,
    form_of,
    has_value,
    percent,
    stretch_of,
    stretches,
)
from lithoscope.errors import UsageError
from lithoscope.tables import METRES_IN, Record, Table, TableSource, TableSummary, read_table

PERCENTAGES = {
    "rqd": ("core rqd", "rock quality designation", "rqd pc", "rqd perc"),
    "tcr": TCR,
    "scr": ("core srec", "solid core recovery", "solid recovery"),
}
FREQUENCY = {"fracture frequency": ("ff", "fi", "fracture index", "frac fi"), "fractures": ()}


def read_hand_log(
    source: TableSource, holes: Collection[str], unit: str = "m", in_ags: Mapping[str, str] | None = None
) -> tuple[list[Interval], list[TableSummary]]:
    """The intervals of `holes`, from the top down. `in_ags` has the holes' names as an AGS file has them."""
    columns, indices = {**STRETCH, **PERCENTAGES, **FREQUENCY}, "rqd|tcr|scr|fracture frequency"
    table = read_table(source, columns, ("from", "to", indices), ("CORE", "FRAC"))
    aliases = in_ags if in_ags and table.is_ags else {}
    spelled = {alias: hole for hole, alias in aliases.items()} | {hole: hole for hole in holes}
    names = {hole_key(spelling): hole for spelling, hole in spelled.items()}
    forms = {
        index: form_of(table, index, unit, PERCENTAGES) for index in PERCENTAGES if index in table.places
    }
    log = {
        key: stretches(table, lines, lambda record: _interval(table, record, forms, unit), unit)
        for key, lines in by_hole(table, spelled).items()
    }
    summaries = []
    if table.is_ags and "FRAC" in table.sheets and "fracture frequency" not in table.places:
        try:
            summaries.append(_add_fracture_index(log, source, spelled, unit))
        except UsageError as error:
            table.note(f"No fracture index was read. {error}")
    intervals = [replace(line, hole=names[key]) for key, lines in log.items() for line in lines]
    return intervals, [table.summary(), *summaries]


def _interval(table: Table, record: Record, forms: Mapping[str, Form], unit: str) -> Interval:
    values = {
        index: percent(record, index, form, unit) for index, form in forms.items() if has_value(record, index)
    }
    for index, value in values.items():
        if not 0 <= round(value, 6) <= 100 * MOST_SHARE:
            raise record.error(f"{index} is {value:g} %, which cannot be.")
    rqd, tcr, scr = (round(values[index], 6) if index in values else None for index in PERCENTAGES)
    per_m = _fractures_per_m(table, record, unit)
    return Interval("", *stretch_of(record, unit), (), tcr=tcr, scr=scr, rqd=rqd, fractures_per_m=per_m)


def _fractures_per_m(table: Table, record: Record, unit: str) -> float | None:
    """A frequency that names no unit is per unit of depth. Bare "fractures" are a count, and are not used."""
    for column in FREQUENCY:
        per = record.units.get(column, "")[1:] if record.units.get(column, "").startswith("/") else ""
        if (per or column != "fractures") and has_value(record, column):
            if not per:
                per = "ft" if (depth_unit(record) or unit) == "ft" else "m"
                table.note(f"The fracture frequency names no unit, and was taken as per {per}.")
            if (frequency := record.number(column)) < 0:
                raise record.error(f"{column} is {frequency:g}, which cannot be.")
            return frequency / METRES_IN.get(per, 1)
    return None


def _add_fracture_index(
    log: dict[str, list[Interval]], source: TableSource, holes: Collection[str], unit: str
) -> TableSummary:
    """AGS keeps it in zones of their own. An interval that they cover gets their mean, by length."""
    table = read_table(source, {**STRETCH, **FREQUENCY}, ("from", "to", "fracture frequency"), ["FRAC"])

    def zone(record: Record) -> tuple[Run, float | None]:
        return Run(*stretch_of(record, unit)), _fractures_per_m(table, record, unit)

    for key, lines in by_hole(table, holes).items():
        codes = table.each(lambda record: record.text("fracture frequency").upper(), lines)
        counted = dict(
            stretches(table, (r for r, _ in codes if has_value(r, "fracture frequency")), zone, unit)
        )
        uncountable = dict(stretches(table, (r for r, code in codes if code in ("NI", "NR")), zone, unit))
        for record, code in codes:
            if code not in ("NI", "NR") and not has_value(record, "fracture frequency"):
                table.skip(record, "no count")
        zones = list(counted), list(uncountable)
        log[key] = [replace(line, fractures_per_m=_mean(line, counted, *zones)) for line in log.get(key, ())]
    return table.summary()


def _mean(
    line: Interval, per_m: Mapping[Run, float | None], counted: Sequence[Run], uncountable: Sequence[Run]
) -> float | None:
    top_m, base_m = line.from_m or 0, line.to_m or 0

    def lengths_m(zones: Sequence[Run]) -> dict[Run, float]:
        return {z: min(z.to_m, base_m) - max(z.from_m, top_m) for z in runs_between(zones, top_m, base_m)}

    solid_m = sum((solid := lengths_m(counted)).values())
    if not solid or solid_m + sum(lengths_m(uncountable).values()) < base_m - top_m - 2 * ROUNDING_M:
        return None
    return round(sum((per_m[zone] or 0) * length_m for zone, length_m in solid.items()) / solid_m, 6)
