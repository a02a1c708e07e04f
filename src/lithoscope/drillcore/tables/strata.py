"""The logger's strata, the geologist's domains, and what either table says of the rock mass."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.rock_mass import INPUTS, STEPPED, Given, given_as, hint_for
from lithoscope.drillcore.records.site import SOILS, Stratum, codes_in, principal_material
from lithoscope.drillcore.tables.cells import STRETCH, by_hole, meanings_in, stretch_of, stretches
from lithoscope.errors import listed
from lithoscope.tables import Record, Table, TableSource, TableSummary, read_table

Strata = dict[str, tuple[Stratum, ...]]

COLUMNS = {
    "description": ("geol desc", "desc", "strata description", "stratum description", "описание"),
    "name": (
        *(
            "geol form",
            "formation",
            "lithology",
            "lith",
            "lith1",
            "lith 1",
            "rock type",
            "rock name",
            "rock unit",
        ),
        *("rock", "stratum", "geology", "material", "lith code", "rock code"),
    ),
    "soil": ("is soil", "soil or rock", "soil rock"),
    "kind": ("material type", "material", "type", "class", "geol rem"),
    "legend": ("geol leg", "legend code"),
    "code": ("geol geol", "geology code"),
}
RATED = {
    "ucs": ("ucs mpa", "strength", "strength mpa", "rock strength", "intact strength", "strength grade"),
    "persistence": ("joint persistence", "joint length"),
    "aperture": ("joint aperture", "separation"),
    "roughness": ("joint roughness",),
    "infill": ("infilling", "filling", "joint infill"),
    "weathering": ("weathering grade", "joint weathering"),
    "jcond": ("jcond89", "joint condition"),
    "water": ("groundwater",),
    **dict.fromkeys(("jn", "jr", "ja", "jw", "srf"), ()),
}
NOT_GIVEN = re.compile(r"n/?a|n\.a\.|nan|null|[-–—?]*", re.I)
IS_SOIL = dict.fromkeys(("soil", "yes", "y", "true", "1", "x"), True)
IS_SOIL |= dict.fromkeys(("rock", "no", "n", "false", "0"), False)
DEEPEST_M = 13_000


def read_strata(source: TableSource, holes: Collection[str], unit: str = "m") -> tuple[Strata, TableSummary]:
    required = ("from", "to", "description|name")
    table = read_table(
        source, STRETCH | COLUMNS | RATED, required, ("strata", "GEOL", "lithology", "geology")
    )
    meanings = meanings_in(source, table)

    def stratum(record: Record, from_m: float, to_m: float) -> Stratum:
        legend = codes_in(record.text("legend"), meanings["GEOL_LEG"])
        geology = codes_in(record.text("code"), meanings["GEOL_GEOL"])
        return Stratum(
            from_m, to_m, record.text("description"), record.text("name"), _is_soil(record), legend, geology
        )

    return _read(table, holes, stratum, unit, ("strata", "stratum"))


def read_domains(source: TableSource, holes: Collection[str], unit: str = "m") -> tuple[Strata, TableSummary]:
    """A domain is soil only if it is marked so, since its name need not be a material's."""
    columns = {"domain": ("domain name", "geotechnical domain", "zone", "name", *COLUMNS["name"])}
    columns |= {"soil": COLUMNS["soil"]} | RATED
    table = read_table(source, STRETCH | columns, ("from", "to"), ("domain", "GEOL", "rock mass", "geotech"))

    def domain(record: Record, from_m: float, to_m: float) -> Stratum:
        return Stratum(from_m, to_m, name=record.text("domain"), soil=_is_soil(record))

    return _read(table, holes, domain, unit, ("domains", "domain"))


def _read(
    table: Table,
    holes: Collection[str],
    line_of: Callable[[Record, float, float], Stratum],
    unit: str,
    nouns: tuple[str, str],
) -> tuple[Strata, TableSummary]:
    _check_bare_ratings(table)

    def line(record: Record) -> Stratum:
        from_m, to_m = stretch_of(record, unit)
        if to_m > DEEPEST_M:
            raise record.error(f"to is {record.text('to')}, which is deeper than any hole.")
        found = line_of(record, from_m, to_m)
        return found if found.soil else replace(found, given=tuple(_given(table, record)))

    lines = {key: tuple(stretches(table, own, line, unit)) for key, own in by_hole(table, holes).items()}
    if soils := sum(each.soil for own in lines.values() for each in own):
        table.note(
            f"{nouns[0].capitalize()} taken as soil, in which core gets no class or rating: {soils:,}."
        )
    else:
        table.note(f"Every {nouns[1]} was taken as rock.")
    if lacking := sorted(hole for hole in holes if hole and hole_key(hole) not in lines):
        table.note(f"It has no {nouns[0]} for {listed(lacking)}.")
    return lines, table.summary()


def _given(table: Table, record: Record) -> Iterator[Given]:
    """A cell that cannot be read is a problem, and the rest of its line stands."""
    for name in INPUTS:
        if (text := record.cells.get(name, "")) and not NOT_GIVEN.fullmatch(text):
            try:
                yield given_as(name, text, table.units[name])
            except ValueError as error:
                table.doubts.append(f"Line {record.line}: {error} It was left out.")


def _check_bare_ratings(table: Table) -> None:
    """One number that is no rating shows that its whole column has grades, such as 1 to 5 for weathering."""
    for name in [name for name in STEPPED if name in table.places]:
        numbers = {int(text) for record in table if (text := record.cells[name]).isdecimal()}
        if others := sorted(numbers - set(STEPPED[name])):
            table.doubts.append(
                f"Its {name} has {others[0]}, which is no RMR89 rating, so the numbers in that column were "
                f"left out. Give {hint_for(name)}."
            )
            table.records = [
                replace(record, cells={**record.cells, name: ""})
                if record.cells[name].isdecimal()
                else record
                for record in table
            ]
        elif numbers:
            table.note(f"Numbers under {name} were taken as RMR89 ratings, in which more is better.")


def _is_soil(record: Record) -> bool:
    """By its mark, or else its AGS legend code, or else the material that it names."""
    if mark := record.text("soil").casefold():
        if mark not in IS_SOIL:
            raise record.error(f'soil is "{record.text("soil")}". Write yes or no.')
        return IS_SOIL[mark]
    if said := {"soil", "rock"} & {record.text(column).casefold() for column in ("kind", "name")}:
        return said == {"soil"}
    if re.fullmatch(r"[1-8]\d\d", legend := record.text("legend")):
        return legend < "800"
    return names_soil(record.text("description"), record.text("name"))


def names_soil(description: str, name: str) -> bool:
    return (principal_material(description) or principal_material(name)) in SOILS
