"""A log's tables. Each starts with the hole, and intervals never overlap, as Leapfrog wants."""

from dataclasses import fields
from typing import Any

from lithoscope.drillcore.records.log import Contact, CoreLog, Interval, LoggedMarker, Piece
from lithoscope.errors import UsageError
from lithoscope.reports.csv_files import csv_text
from lithoscope.tables import METRES_IN

TABLES = {"intervals": Interval, "pieces": Piece, "fractures": Contact, "markers": LoggedMarker}
# Fields that hold a point become two columns.
POINT_COLUMNS = {"top_px": ("x0_px", "y0_px"), "base_px": ("x1_px", "y1_px"), "at_px": ("x_px", "y_px")}
FEET_COLUMNS = {"from_m": "from_ft", "to_m": "to_ft", "depth_m": "depth_ft"}
DECIMALS = {"fractures_per_m": 2, "confidence": 2, "chance": 2}


def core_tables(log: CoreLog) -> dict[str, str]:
    tables = {table: columns_of(log, table) for table in TABLES}
    return {
        f"{table}.csv": csv_text(list(own), zip(*own.values(), strict=True)) for table, own in tables.items()
    }


def columns_of(log: CoreLog, table: str) -> dict[str, list[Any]]:
    """One column for each field of the records, in order, with the list of photos last."""
    if table not in TABLES:
        raise UsageError(f"A log has no table {table}. Choose from {', '.join(TABLES)}.")
    records, columns = getattr(log, table), {}
    for name in sorted((field.name for field in fields(TABLES[table]) if field.repr), key="photos".__eq__):
        values = [getattr(record, name) for record in records]
        if name in POINT_COLUMNS:
            for axis, column in enumerate(POINT_COLUMNS[name]):
                columns[column] = [round(point[axis], 1) for point in values]
        else:
            decimals = DECIMALS.get(name, 3 if name.endswith("_m") else 1)
            columns[name] = [_rounded(value, decimals) for value in values]
    if log.unit == "ft":
        for name in [name for name in FEET_COLUMNS if name in columns]:
            depths_m = (getattr(record, name) for record in records)
            columns[FEET_COLUMNS[name]] = [depth and round(depth / METRES_IN["ft"], 2) for depth in depths_m]
    return columns


def _rounded(value: object, decimals: int) -> object:
    if isinstance(value, tuple):
        return " | ".join(value)
    return round(value, decimals) if isinstance(value, float) else value
