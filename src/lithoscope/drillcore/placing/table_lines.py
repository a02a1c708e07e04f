"""The hole and the depths on each line of a user's table."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product

from lithoscope.drillcore.records.holes import hole_key
from lithoscope.errors import UsageError
from lithoscope.tables import METRES_IN, UNITS, Record


def _spellings(names: str, *more: str) -> tuple[str, ...]:
    """Each name alone, and before and after each of `more`."""
    ways = ("{0} {1}", "{1} {0}", "{0} of {1}")
    return (*names.split(), *(way.format(*pair) for way in ways for pair in product(names.split(), more)))


HOLE = (
    *_spellings("hole borehole drillhole boring bh", "id", "name", "no", "number", "ref"),
    *("bhid", "dhid", "loca id", "location id", "exploratory hole", "well", "well name"),
    *("скважина", "скв", "孔号", "钻孔编号", "bohrung", "sondage", "sondaje", "sondeo", "furo"),
)
FROM = (
    *_spellings("from top start", "depth", "run", "core"),
    *("mfrom", "geolfrom", "от", "глубина от", "起始深度", "desde", "von", "de"),
)
TO = (
    *_spellings("to base bottom end", "depth", "run", "core"),
    *("mto", "geolto", "до", "глубина до", "终止深度", "hasta", "bis", "à", "até"),
)
STRETCH = {"hole": HOLE, "from": FROM, "to": TO, "unit": ("units", "depth unit")}


def has_depths(record: Record) -> bool:
    return bool(record.text("from") or record.text("to"))


def depth_unit(record: Record) -> str:
    """The unit that a line names for either of its depths, which then holds for both."""
    in_column = UNITS.get(record.text("unit").casefold(), "")
    return record.unit_of("from") or record.unit_of("to") or (in_column if in_column in METRES_IN else "")


def depths_of(record: Record, unit: str) -> tuple[float, float]:
    unit = depth_unit(record) or unit
    return record.length_m("from", unit), record.length_m("to", unit)


def stretch_of(record: Record, unit: str) -> tuple[float, float]:
    from_m, to_m = depths_of(record, unit)
    if not 0 <= from_m < to_m:
        raise record.error(f"from {record.text('from')} to {record.text('to')} does not run down the hole.")
    return from_m, to_m


def by_hole(records: Iterable[Record], holes: Collection[str]) -> dict[str, list[Record]]:
    """The lines of each of `holes` by its key; other holes have none. A blank hole is the one above."""
    keys = {hole_key(hole) for hole in holes}
    keys = keys - {""} or keys
    grouped: dict[str, list[Record]] = defaultdict(list)
    key, record = next(iter(keys)) if len(keys) == 1 else None, None
    for record in records:
        key = hole_key(record.text("hole")) if record.text("hole") else key
        if key is None:
            raise record.error("the photos are of several holes, so the table needs each line's hole.")
        grouped[key].append(record)
    if record and not keys & grouped.keys():
        named = ", ".join(sorted(filter(None, holes))[:5]) or "not named"
        raise UsageError(f"{record.source} has no line for the photos' holes, which are {named}. See --hole.")
    return {key: lines if key in keys else [] for key, lines in grouped.items()}
