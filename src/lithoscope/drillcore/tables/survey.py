"""The tables that say where a hole and its joints lie: the survey, the betas and the collars."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import pairwise

from lithoscope.drillcore.records.drilling import ROUNDING_M, Beta, Station
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.site import Collar, Leg, codes_in
from lithoscope.drillcore.tables.cells import HOLE, by_hole, distinct, has_value, meanings_in, note_unit
from lithoscope.drillcore.tables.runs import Photographed
from lithoscope.errors import UsageError
from lithoscope.tables import LineError, Record, Table, TableSource, TableSummary, read_table

# The tables that orient a joint: the hole's survey, and the logger's betas.

AT_DEPTH = {
    "hole": HOLE,
    "depth": ("at", "distance", "measured depth", "md", "глубина", "horn top", "disc top"),
}
SURVEY = {
    "azimuth": ("azi", "az", "azim", "bearing", "trend", "азимут", "horn ornt"),
    "plunge": ("horn incl",),
    "dip": (),
}
BETAS = {"beta": ("beta angle",), "alpha": ("alpha angle", "disc alph")}
AS_PLUNGE = 'To say which way a hole goes, head the column "plunge", with down positive and up negative.'


def read_survey(
    source: TableSource, holes: Collection[str], unit: str = "m"
) -> tuple[dict[str, tuple[Station, ...]], TableSummary]:
    table = read_table(source, AT_DEPTH | SURVEY, ("azimuth", "plunge|dip", "depth"), ("survey", "HORN"))
    slope = "plunge" if "plunge" in table.places else "dip"

    def station(record: Record, depth_m: float) -> Station:
        return Station(depth_m, angle_in(record, "azimuth", 0, 360), plunge_in(record))

    survey = _at_depths(table, holes, ("azimuth", slope), station, unit)
    if doubt := doubt_of_dips(table):
        raise UsageError(f"{table.source}: {doubt}")
    for lines in survey.values():
        for (above, first), (below, second) in pairwise(lines):
            if first.depth_m == second.depth_m:
                table.reject(above, f"line {below.line} gives another direction at this depth.")
                table.reject(below, f"line {above.line} gives another direction at this depth.")
    return _kept(table, survey), table.summary()


def read_betas(
    source: TableSource, holes: Collection[str], unit: str = "m"
) -> tuple[dict[str, tuple[Beta, ...]], TableSummary]:
    def beta(record: Record, depth_m: float) -> Beta:
        alpha = angle_in(record, "alpha", 0, 90) if has_value(record, "alpha") else None
        return Beta(depth_m, angle_in(record, "beta", 0, 360), alpha)

    table = read_table(source, AT_DEPTH | BETAS, ("beta", "depth"), ("beta", "DISC"))
    return _kept(table, _at_depths(table, holes, ("beta",), beta, unit)), table.summary()


def _at_depths[Line: (Station, Beta)](
    table: Table,
    holes: Collection[str],
    needed: Collection[str],
    read: Callable[[Record, float], Line],
    unit: str,
) -> dict[str, list[tuple[Record, Line]]]:
    def line(record: Record) -> Line | None:
        if blank := next((column for column in needed if not has_value(record, column)), None):
            table.skip(record, f"no {blank}")
            return None
        note_unit(table, record.unit_of("depth"), unit)
        return read(record, record.length_m("depth", unit))

    return {
        hole: sorted(distinct(table, table.each(line, records)), key=lambda found: found[1].depth_m)
        for hole, records in by_hole(table, holes).items()
    }


def _kept[Line: (Station, Beta)](
    table: Table, found: dict[str, list[tuple[Record, Line]]]
) -> dict[str, tuple[Line, ...]]:
    return {
        hole: tuple(line for record, line in lines if record.line not in table.skipped)
        for hole, lines in found.items()
    }


def plunge_in(record: Record) -> float:
    if "plunge" in record.cells:
        return angle_in(record, "plunge", -90, 90)
    return abs(angle_in(record, "dip", -90, 90))


def doubt_of_dips(table: Table) -> str | None:
    """Offices disagree on the sign of a dip, so it is taken as downwards only if the whole table has one.

    Holes with no photos count too: beside them, the photographed hole may be the one that goes up.
    """
    slope, lines = "plunge" if "plunge" in table.places else "dip", dict[bool, Record]()
    for record in table:
        with suppress(LineError):
            if angle := angle_in(record, slope, -90, 90):
                lines.setdefault(angle > 0, record)
    if slope == "plunge":
        if False in lines:
            table.note("A negative plunge was taken as upwards.")
    elif len(lines) > 1:
        both = " and ".join(f"{record.text('dip')} on line {record.line}" for record in lines.values())
        return f"dips have both signs, {both}, so a hole may go up. {AS_PLUNGE}"
    elif lines:
        table.note(f"Every dip was taken as downwards. {AS_PLUNGE}")
    return None


def angle_in(record: Record, column: str, least: float, most: float) -> float:
    if not least <= (angle := record.number(column)) <= most:
        raise record.error(f"{column} is {angle:g}; it must be from {least} to {most} degrees.")
    return angle


# Where each hole starts, and which way it was drilled.

LENGTHS = {
    "easting": ("loca nate", "east", "e", "x", "xcollar", "collar x"),
    "northing": ("loca natn", "north", "n", "y", "ycollar", "collar y"),
    "level": ("loca gl", "ground level", "elevation", "elev", "gl", "rl", "z", "zcollar", "collar z"),
    "final depth": ("loca fdep", "total depth", "max depth", "hole depth", "eoh", "depth", "length"),
}
LOCAL = {"local easting": ("loca locx",), "local northing": ("loca locy",), "local level": ("loca locz",)}
WORDS = {
    "hole": (*HOLE, "id", "name"),
    "grid": ("loca gref", "crs", "coordinate system"),
    "datum": ("loca natd",),
    "method": ("loca type", "drilling method", "hole type"),
    "started": ("loca star", "start date", "date started"),
    "ended": ("loca endd", "end date", "date completed"),
    "inclination": ("incl", "inc"),
}
# What databases write for a value that they lack, such as -999 or -9999.99.
NULL_CODE = re.compile(r"[-−]9{3,}([.,]\d*)?")
# No more than 180, and finer than any survey gives a length.
DEGREES = re.compile(r"[-−+]?(1[0-7]\d|\d?\d)[.,]\d{4,}")


def read_collars(
    source: TableSource, holes: Photographed, unit: str = "m"
) -> tuple[dict[str, Collar], TableSummary]:
    required = ("hole", "|".join((*LENGTHS, *LOCAL, "method")))
    table = read_table(source, WORDS | LENGTHS | LOCAL | SURVEY, required, ("collar", "LOCA", "location"))
    if "inclination" in table.places and not {"plunge", "dip"} & table.places.keys():
        raise UsageError(
            f"{table.source}: an inclination may be from the vertical or the horizontal. "
            'Give it from the horizontal, and head the column "dip".'
        )
    read, collars = partial(_collar, table, meanings_in(source, table), unit), {}
    courses = _courses(source, holes) if table.is_ags else {}
    for key, lines in by_hole(table, holes).items():
        if len(found := distinct(table, table.each(read, lines))) == 1:
            collars[key] = replace(found[0][1], course=courses.get(key, found[0][1].course))
        else:
            for record, _ in found:
                table.reject(record, "another line gives this hole a different collar.")
    if doubt := doubt_of_dips(table):
        table.doubts.append(f"It gives no directions or levels down the holes, since its {doubt}")
        collars = {key: replace(collar, course=(), has_doubtful_dip=True) for key, collar in collars.items()}
    _check_against_photos(table, collars, holes)
    return collars, table.summary()


def _collar(table: Table, meanings: Mapping[str, Mapping[str, str]], unit: str, record: Record) -> Collar:
    def length_m(column: str) -> float | None:
        if not has_value(record, column):
            return None
        if NULL_CODE.fullmatch(text := record.text(column)):
            table.doubts.append(f"Line {record.line}: {text} was taken to mean that there is no {column}.")
            return None
        if not record.unit_of(column):
            table.note(f"Coordinates, levels and depths that name no unit were taken as {unit}.")
        return record.length_m(column, unit)

    local = not has_value(record, "easting") and has_value(record, "local easting")
    level = "level" if has_value(record, "level") else "local level"
    across = [f"local {column}" if local else column for column in ("easting", "northing")]
    if in_degrees := all(DEGREES.fullmatch(record.text(column)) for column in across):
        table.doubts.append(
            f"Line {record.line}: the position looks like degrees, and was left out. Give it on a grid."
        )
    return Collar(
        None if in_degrees else length_m(across[0]),
        None if in_degrees else length_m(across[1]),
        length_m(level),
        length_m("final depth"),
        codes_in("LOCAL" if local else record.text("grid"), meanings["LOCA_GREF"]),
        record.text("datum"),
        codes_in(record.text("method"), meanings["LOCA_TYPE"]),
        _date(table, record, "started"),
        _date(table, record, "ended"),
        tuple(filter(None, [_leg(record, 0)])),
    )


def _leg(record: Record, top_m: float) -> Leg | None:
    if not (has_value(record, "plunge") or has_value(record, "dip")):
        return None
    return Leg(
        top_m,
        plunge_in(record),
        angle_in(record, "azimuth", 0, 360) if has_value(record, "azimuth") else None,
    )


def _date(table: Table, record: Record, column: str) -> str:
    if text := record.text(column):
        try:
            return str(date.fromisoformat(text[:10]))
        except ValueError:
            table.doubts.append(
                f'Line {record.line}: the date "{text}" was left out. Write it as 2026-03-19.'
            )
    return ""


def _courses(source: TableSource, holes: Collection[str]) -> dict[str, tuple[Leg, ...]]:
    """AGS keeps directions in a group of their own, which few files have."""
    with suppress(UsageError):
        table = read_table(source, AT_DEPTH | SURVEY, ("hole", "depth", "plunge"), ["HORN"])
        found = {
            key: table.each(lambda line: _leg(line, line.length_m("depth")), own)
            for key, own in by_hole(table, holes).items()
        }
        return {
            key: tuple(sorted((leg for _, leg in own if leg), key=lambda leg: leg.top_m))
            for key, own in found.items()
        }
    return {}


def _check_against_photos(table: Table, collars: Mapping[str, Collar], holes: Photographed) -> None:
    for hole, depths_m in holes.items():
        if not depths_m:
            continue
        if not (collar := collars.get(hole_key(hole))):
            table.doubts.append(f"It gives no collar for {hole}.")
        elif (end_m := collar.final_depth_m) is not None and end_m < max(
            base_m for _, base_m in depths_m
        ) - ROUNDING_M:
            table.doubts.append(f"The photos of {hole} go below its final depth.")
