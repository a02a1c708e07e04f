"""A log's tables. Each starts with the hole, and intervals never overlap, as Leapfrog wants."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from lithoscope.drillcore.measuring.scale import row_length_m_of
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Contact, CoreLog, Domain, Interval, JointSet, LoggedMarker, Piece
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.records.rock_mass import INPUTS
from lithoscope.errors import UsageError, listed
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.csv_files import csv_text
from lithoscope.reports.page import counted
from lithoscope.tables import METRES_IN

TABLES = {
    "intervals": Interval,
    "pieces": Piece,
    "fractures": Contact,
    "markers": LoggedMarker,
    "domains": Domain,
    "sets": JointSet,
}
# Fields that hold a point become two columns.
POINT_COLUMNS = {"top_px": ("x0_px", "y0_px"), "base_px": ("x1_px", "y1_px"), "at_px": ("x_px", "y_px")}
DEPTH_COLUMNS = ("from_m", "to_m", "depth_m", "suggested_from_m", "suggested_to_m")
DECIMALS = {"fractures_per_m": 2, "confidence": 2, "chance": 2} | dict.fromkeys(
    ("q", "q_prime", "q_low", "q_high"), 6
)


def core_tables(log: CoreLog) -> dict[str, str]:
    return {f"{table}.csv": _csv(columns_of(log, table)) for table in TABLES}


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
    if table == "domains":  # so that a copy can be filled in, and given as --domains
        said = [{each.name: each.words for each in domain.given} for domain in log.domains]
        columns |= {name: [own.get(name) for own in said] for name in INPUTS}
    depths_m = {name: [getattr(each, name) for each in records] for name in DEPTH_COLUMNS if name in columns}
    return columns | _in_feet(depths_m, log.unit)


def depths_csv(names: Sequence[str], lines: Sequence[Sequence[object]], unit: str) -> str:
    """A table of these columns, and in a job in feet its depths again in feet."""
    columns = {name: [line[index] for line in lines] for index, name in enumerate(names)}
    return _csv(columns | _in_feet(columns, unit))


def _in_feet(columns: Mapping[str, Sequence[Any]], unit: str) -> dict[str, list[Any]]:
    return {
        f"{name.removesuffix('_m')}_ft": [depth and round(depth / METRES_IN["ft"], 2) for depth in depths_m]
        for name, depths_m in columns.items()
        if unit == "ft" and name in DEPTH_COLUMNS
    }


def _csv(columns: Mapping[str, Sequence[object]]) -> str:
    return csv_text(list(columns), zip(*columns.values(), strict=True))


def _rounded(value: object, decimals: int) -> object:
    if isinstance(value, tuple):
        return " | ".join(value)
    return round(value, decimals) if isinstance(value, float) else value


# The collars and the survey, as a modelling package wants them beside the intervals.

COLLARS = ("hole", "easting_m", "northing_m", "level_m", "depth_m")
SURVEY = ("hole", "depth_m", "azimuth", "dip", "plunge")


def hole_tables(log: CoreLog, holes: Sequence[Hole]) -> Iterator[tuple[str, str]]:
    """Each is written only if something was given for it."""
    collars = [
        (hole.name, at.easting_m, at.northing_m, at.level_m, at.final_depth_m)
        for hole in holes
        if (at := log.drilling.collars.get(hole_key(hole.name)))
    ]
    survey = [(hole.name, *station) for hole in holes for station in _stations(log, hole)]
    for name, columns, lines in (("collars.csv", COLLARS, collars), ("survey.csv", SURVEY, survey)):
        if lines:
            yield name, depths_csv(columns, lines, log.unit)


def _stations(log: CoreLog, hole: Hole) -> Iterator[tuple[float, float | None, float, float]]:
    """The survey's, or else the collar's. Dip is negative downwards, and plunge positive."""
    surveyed = log.drilling.survey.get(hole_key(hole.name), ())
    stations = [(each.depth_m, each.plunge_deg, each.azimuth_deg) for each in surveyed]
    for depth_m, plunge_deg, azimuth_deg in stations or hole.course:
        yield (
            depth_m,
            0 if azimuth_deg is None and abs(plunge_deg) == 90 else azimuth_deg,
            -plunge_deg,
            plunge_deg,
        )


# photos.csv: each photo's place and scale, and what gave them. An edited copy is a valid table of depths.

COLUMNS = (
    *("photo", "hole", "box", "from_m", "to_m", "depths_from", "row_length_m", "scale_from", "counted"),
    *("suggested_from_m", "suggested_to_m"),
)


def photos_csv(log: CoreLog) -> str:
    return depths_csv(COLUMNS, list(map(_line, log.photos)), log.unit)


def hole_summaries(log: CoreLog) -> Iterator[str]:
    """Such as "BH1: 12 photos, 0-35.4 m"."""
    for hole in holes_of(photo for photo in log.photos if photo.hole and not photo.set_aside):
        placed = [photo for photo in hole if photo.has_depths and photo.counted]
        ends_m = [depth_m for photo in placed for depth_m in (photo.top_m, photo.base_m)]
        depths = LogOptions(units=log.unit).show(min(ends_m), max(ends_m)) if placed else "no depths"
        read = ". Its name was read from the boards" * any(photo.place.hole_from_board for photo in hole)
        yield f"{hole[0].hole}: {counted(len(hole), 'photo')}, {depths}{read}"


def on_unplaced(log: CoreLog) -> Iterator[str]:
    """The photos that give no depth log, and those that were read another way up."""
    if blank := [photo for photo in log.photos if not photo.has_depths and not photo.is_spare]:
        yield f"Without depths, and so with a sound share but no RQD: {counted(len(blank), 'photo')}."
    if suggested := sum(bool(photo.place.suggestion) for photo in blank):
        yield f"  Depths are suggested for {suggested}. Confirm them in review."
    if aside := [photo.name for photo in log.photos if photo.set_aside]:
        yield f"Set aside in review: {listed(aside)}."
    if turned := [photo.name for photo in log.photos if photo.start]:
        yield f"Upside down or sideways, by their writing: {listed(turned)}."


def _line(photo: Photo) -> tuple[object, ...]:
    depths = (photo.from_m, photo.to_m, photo.place.source) if photo.has_depths else (None,) * 3
    scale = (round(row_length_m_of(photo), 3), photo.scale_from) if photo.mm_per_px else (None,) * 2
    suggested = (each.from_m, each.to_m) if (each := photo.place.suggestion) else (None,) * 2
    return photo.name, photo.hole, photo.place.box, *depths, *scale, photo.counted, *suggested
