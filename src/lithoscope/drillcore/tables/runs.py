"""The driller's table of runs, and the logger's own intervals."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.records.drilling import ROUNDING_M, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.tables.cells import (
    STRETCH,
    TCR,
    Form,
    depth_unit,
    form_of,
    has_value,
    lines_of_all_holes,
    own_lines,
    percent,
    stretch_of,
    stretches,
)
from lithoscope.tables import (
    METRES_IN,
    Columns,
    LineError,
    Record,
    Table,
    TableSource,
    TableSummary,
    read_table,
)

# Each hole's name, with the depths of its photos.
Photographed = Mapping[str, Sequence[tuple[float, float]]]
Runs = dict[str, tuple[Run, ...]]

NOTHING = ("nil", "none", "nr")
LOSS = {
    "loss": ("core loss", "lost", "lost core", "core lost", "loss length", "known loss"),
    "loss from": ("loss top", "loss at", "loss depth", "core loss from"),
    "recovered": ("recovered length", "core recovered", "length recovered"),
    "tcr": TCR,
}


def read_runs(source: TableSource, holes: Photographed, unit: str = "m") -> tuple[Runs, TableSummary]:
    table = _table(source, LOSS, "run")
    forms: dict[str, Form] = {
        column: form_of(table, column, unit) if column == "tcr" or table.units[column] == "%" else "length"
        for column in ("loss", "recovered", "tcr")
        if column in table.places
    }
    return _read(table, holes, lambda record: _run(record, forms, unit), unit, "runs")


def read_intervals(source: TableSource, holes: Photographed, unit: str = "m") -> tuple[Runs, TableSummary]:
    table = _table(source, {}, "interval")
    return _read(table, holes, lambda record: Run(*stretch_of(record, unit)), unit, "intervals")


def holes_in(source: TableSource) -> set[str]:
    """The holes that a table of runs names."""
    table = _table(source, {}, "run")
    return {hole for _, hole in table.each(lambda record: record.text("hole"), table)} - {""}


def _table(source: TableSource, columns: Columns, sheet: str) -> Table:
    return read_table(source, {**STRETCH, **columns}, ("from", "to"), (sheet, "CORE"))


def _read(
    table: Table, holes: Photographed, read: Callable[[Record], Run], unit: str, kind: str
) -> tuple[Runs, TableSummary]:
    lines = lines_of_all_holes(table, holes)
    own = own_lines(table, lines, holes)
    runs = {key: _abutting(stretches(table, records, read, unit)) for key, records in own.items()}
    strays = {hole: records for hole, records in lines.items() if hole_key(hole) not in own}
    for hole, photos in holes.items():
        # A hole may simply have no runs; but if the table has a hole with no photos, one may be misspelled.
        if photos and hole_key(hole) not in runs and (strays or kind == "intervals"):
            table.doubts.append(f"It has no line for hole {hole}, which is logged without {kind}.")
        elif photos and (listed := runs.get(hole_key(hole))) and not _meets(listed, photos):
            table.doubts.append(f"No line meets the photos of {hole}. Check whether its depths are m or ft.")
    _reject_gap_fillers(table, strays, runs, holes, unit)
    return runs, table.summary()


def _meets(runs: Sequence[Run], stretches_m: Sequence[tuple[float, float]]) -> bool:
    return any(runs_between(runs, top_m + ROUNDING_M, base_m - ROUNDING_M) for top_m, base_m in stretches_m)


def _reject_gap_fillers(
    table: Table, strays: Mapping[str, list[Record]], runs: Runs, holes: Photographed, unit: str
) -> None:
    """A hole with no photos whose lines just fit where a photographed hole lacks some is likely mistyped."""
    loose_ends = defaultdict(list)
    for hole in holes:
        listed = runs.get(hole_key(hole), ())
        for depth_m in {round(run.from_m, 2) for run in listed} ^ {round(run.to_m, 2) for run in listed}:
            loose_ends[depth_m].append(hole)
    for stray, records in strays.items():
        with suppress(LineError):
            depths = sorted(stretch_of(record, unit) for record in records)
            ends = {round(depths[0][0], 2), round(depths[-1][1], 2)} - {0}
            for hole in (hole for end in ends for hole in loose_ends.get(end, ())):
                fits = not _meets(runs[hole_key(hole)], depths)
                if fits and (not holes[hole] or _meets([Run(*line) for line in depths], holes[hole])):
                    for record in records:
                        table.reject(
                            record, f"hole {stray} has no photos, but fills a gap in {hole}. Is it mistyped?"
                        )


def _abutting(runs: Sequence[Run]) -> tuple[Run, ...]:
    """Ends that differ only by rounding are made the same."""
    met = (
        replace(above, to_m=below.from_m) if above.to_m > below.from_m - ROUNDING_M else above
        for above, below in pairwise(runs)
    )
    return (*met, *runs[-1:])


def _run(record: Record, forms: Mapping[str, Form], unit: str) -> Run:
    from_m, to_m = stretch_of(record, unit)
    loss_m = round((to_m - from_m) * _lost_percent(record, forms, unit) / 100, 9)
    if not 0 <= loss_m <= to_m - from_m + 1e-6:
        loss, drilled = (f"{length_m / METRES_IN[unit]:g} {unit}" for length_m in (loss_m, to_m - from_m))
        raise record.error(f"{loss} of core loss does not fit a run of {drilled}.")
    run = Run(
        from_m, to_m, loss_m, has_recovery=any(has_value(record, each) for each in forms if each != "loss")
    )
    if not loss_m or not record.text("loss from"):
        return run
    loss_from_m = record.length_m("loss from", depth_unit(record) or unit)
    if not from_m <= loss_from_m <= to_m - loss_m + ROUNDING_M:
        raise record.error("the core loss lies outside its run.")
    return replace(run, loss_from_m=loss_from_m)


def _lost_percent(record: Record, forms: Mapping[str, Form], unit: str) -> float:
    """By the first of the columns that has a value."""
    for column, form in forms.items():
        if (nothing := record.text(column).casefold() in NOTHING) or has_value(record, column):
            share = 0 if nothing else percent(record, column, form, unit)
            if column != "loss" and share > 200:
                raise record.error(
                    f'far more is recovered than was drilled. For percentages, write "{column} (%)".'
                )
            return share if column == "loss" else max(0, 100 - share)
    return 0
