"""The driller's table of runs, and the logger's own intervals."""

from collections.abc import Collection
from itertools import pairwise

from lithoscope.drillcore.placing.table_lines import STRETCH, by_hole, depth_unit, has_depths, stretch_of
from lithoscope.drillcore.records.drilling import ROUNDING_M, Run
from lithoscope.files import PathLike
from lithoscope.tables import Record, read_table

NOTHING = ("nil", "none", "nr")
LOSS = {
    "loss": ("core loss", "lost", "lost core", "core lost", "loss length", "known loss"),
    "loss from": ("loss top", "loss at", "loss depth", "core loss from"),
    "recovered": ("recovered length", "core recovered", "length recovered"),
}


def read_runs(path: PathLike, holes: Collection[str], unit: str = "m") -> dict[str, tuple[Run, ...]]:
    """Runs, or any other intervals that must not overlap."""
    runs = {}
    for hole, records in by_hole(read_table(path, STRETCH | LOSS, ("from", "to")), holes).items():
        lines = {_run(record, unit): record for record in records if has_depths(record)}
        ordered = sorted(lines, key=lambda run: (run.from_m, run.to_m))
        for index, (above, below) in enumerate(pairwise(ordered)):
            if above.to_m > below.from_m + ROUNDING_M or above.from_m == below.from_m:
                raise lines[below].error(f"these depths overlap those of line {lines[above].line}.")
            if above.to_m > below.from_m - ROUNDING_M:
                ordered[index] = Run(above.from_m, below.from_m, above.loss_m, above.loss_from_m)
        runs[hole] = tuple(ordered)
    return runs


def _run(record: Record, unit: str) -> Run:
    from_m, to_m = stretch_of(record, unit)
    unit = depth_unit(record) or unit

    def length_m(column: str) -> float:
        return 0 if record.text(column).casefold() in NOTHING else record.length_m(column, unit)

    loss_m = 0.0
    if record.text("loss").strip("-–"):
        loss_m = length_m("loss")
    elif record.text("recovered").strip("-–"):
        if (recovered_m := length_m("recovered")) > 2 * (to_m - from_m):
            raise record.error("far more is recovered than was drilled. Give a length, not a percentage.")
        loss_m = max(0, to_m - from_m - recovered_m)
    if not 0 <= loss_m <= to_m - from_m + 1e-6:
        raise record.error(f"{loss_m:g} m of core loss does not fit a run of {to_m - from_m:g} m.")
    loss_from_m = record.length_m("loss from", unit) if loss_m and record.text("loss from") else None
    if loss_from_m is not None and not from_m <= loss_from_m <= to_m - loss_m + ROUNDING_M:
        raise record.error("the core loss lies outside its run.")
    return Run(from_m, to_m, loss_m, loss_from_m)


def holes_in(path: PathLike) -> set[str]:
    """The holes that a table of runs names."""
    return {record.text("hole") for record in read_table(path, STRETCH, ("from", "to"))} - {""}
