"""The tables that orient a joint: the hole's survey, and the logger's betas."""

from collections.abc import Callable, Collection
from typing import TypeVar

from lithoscope.drillcore.placing.table_lines import HOLE, by_hole
from lithoscope.drillcore.records.drilling import Beta, Station
from lithoscope.errors import UsageError
from lithoscope.files import PathLike
from lithoscope.tables import Columns, Record, read_table

Line = TypeVar("Line")

AT_DEPTH = {"hole": HOLE, "depth": ("at", "distance", "measured depth", "md", "глубина")}


def read_survey(path: PathLike, holes: Collection[str], unit: str = "m") -> dict[str, tuple[Station, ...]]:
    def station(record: Record) -> Station:
        depth_m, azimuth = record.length_m("depth", unit), _angle(record, "azimuth", 0, 360)
        if "plunge" in record.cells:
            return Station(depth_m, azimuth, _angle(record, "plunge", -90, 90))
        if "dip" not in record.cells:
            raise UsageError(f'{path} has no column for plunge. Head one "plunge" or "dip".')
        # Offices disagree on the sign of a dip, but one sign throughout means that the holes go down.
        signs.add((dip := _angle(record, "dip", -90, 90)) < 0)
        if len(signs) > 1:
            raise record.error('dips have both signs. Head the column "plunge", and make down positive.')
        return Station(depth_m, azimuth, abs(dip))

    signs: set[bool] = set()
    columns = {"azimuth": ("azi", "az", "azim", "bearing", "trend", "азимут"), "plunge": (), "dip": ()}
    return _read_at_depths(path, columns, "azimuth", holes, unit, station)


def read_betas(path: PathLike, holes: Collection[str], unit: str = "m") -> dict[str, tuple[Beta, ...]]:
    def beta(record: Record) -> Beta:
        alpha = _angle(record, "alpha", 0, 90) if record.text("alpha") else None
        return Beta(record.length_m("depth", unit), _angle(record, "beta", 0, 360), alpha)

    columns = {"beta": ("beta angle",), "alpha": ("alpha angle",)}
    return _read_at_depths(path, columns, "beta", holes, unit, beta)


def _read_at_depths(
    path: PathLike,
    columns: Columns,
    key: str,
    holes: Collection[str],
    unit: str,
    read: Callable[[Record], Line],
) -> dict[str, tuple[Line, ...]]:
    records = [
        record for record in read_table(path, {**AT_DEPTH, **columns}, ("depth", key)) if record.text(key)
    ]
    return {
        hole: tuple(map(read, sorted(lines, key=lambda record: record.length_m("depth", unit))))
        for hole, lines in by_hole(records, holes).items()
    }


def _angle(record: Record, column: str, least: float, most: float) -> float:
    if not least <= (angle := record.number(column)) <= most:
        raise record.error(f"{column} is {angle:g}; it must be from {least} to {most} degrees.")
    return angle
