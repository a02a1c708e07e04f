"""A log's tables. Each starts with the hole, and intervals never overlap, as Leapfrog wants."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from lithoscope.drillcore.records.log import Contact, CoreLog, Interval, LoggedMarker, Piece
from lithoscope.reports.csv_files import csv_text
from lithoscope.tables import METRES_IN

# Fields that hold a point become two columns.
POINT_COLUMNS = {"top_px": ("x0_px", "y0_px"), "base_px": ("x1_px", "y1_px"), "at_px": ("x_px", "y_px")}
FEET_COLUMNS = {"from_m": "from_ft", "to_m": "to_ft", "depth_m": "depth_ft"}
DECIMALS = {"fractures_per_m": 2, "confidence": 2, "chance": 2}


def core_tables(log: CoreLog) -> dict[str, str]:
    return {
        "intervals.csv": _table(Interval, log.intervals, log.unit),
        "pieces.csv": _table(Piece, log.pieces, log.unit),
        "fractures.csv": _table(Contact, log.fractures, log.unit),
        "markers.csv": _table(LoggedMarker, log.markers, log.unit),
    }


def _table(kind: type, records: Sequence[object], unit: str) -> str:
    """One column for each field of the records, in order, with the list of photos last."""
    columns: dict[str, Iterable[Any]] = {}
    for name in sorted((field.name for field in fields(kind) if field.repr), key="photos".__eq__):
        values = [getattr(record, name) for record in records]
        if name in POINT_COLUMNS:
            for axis, column in enumerate(POINT_COLUMNS[name]):
                columns[column] = [round(point[axis], 1) for point in values]
        else:
            decimals = DECIMALS.get(name, 3 if name.endswith("_m") else 1)
            columns[name] = [_rounded(value, decimals) for value in values]
    if unit == "ft":
        for name in [name for name in FEET_COLUMNS if name in columns]:
            depths_m = (getattr(record, name) for record in records)
            columns[FEET_COLUMNS[name]] = [depth and round(depth / METRES_IN["ft"], 2) for depth in depths_m]
    return csv_text(list(columns), zip(*columns.values(), strict=True))


def _rounded(value: object, decimals: int) -> object:
    if isinstance(value, tuple):
        return " | ".join(value)
    return round(value, decimals) if isinstance(value, float) else value
