"""The driller's and logger's tables: runs, intervals, the survey and betas."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise, product

from lithoscope.drillcore.naming.hole_names import hole_key
from lithoscope.errors import UsageError
from lithoscope.files import PathLike
from lithoscope.tables import METRES_IN, UNITS, Record, read_table

# Depths that differ by no more than this are the same depth, rounded differently.
ROUNDING_M = 0.0101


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
NOTHING = ("nil", "none", "nr")
LOSS = {
    "loss": ("core loss", "lost", "lost core", "core lost", "loss length", "known loss"),
    "loss from": ("loss top", "loss at", "loss depth", "core loss from"),
    "recovered": ("recovered length", "core recovered", "length recovered"),
}


@dataclass(frozen=True)
class Run:
    """A stretch of hole. `loss_m` is core known to be lost in it, perhaps from `loss_from_m` down."""

    from_m: float
    to_m: float
    loss_m: float = 0
    loss_from_m: float | None = None

    @property
    def lost_whole(self) -> bool:
        return self.loss_m >= self.to_m - self.from_m - 1e-6


@dataclass(frozen=True)
class Station:
    """Where the hole points. Plunge is positive down."""

    depth_m: float
    azimuth_deg: float
    plunge_deg: float


@dataclass(frozen=True)
class Beta:
    depth_m: float
    beta_deg: float
    alpha_deg: float | None = None


@dataclass(frozen=True)
class Drilling:
    """Each table by `hole_key`, in order of depth. `files` names them for messages."""

    runs: dict[str, tuple[Run, ...]] = field(default_factory=dict)
    intervals: dict[str, tuple[Run, ...]] = field(default_factory=dict)
    survey: dict[str, tuple[Station, ...]] = field(default_factory=dict)
    betas: dict[str, tuple[Beta, ...]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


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
        raise UsageError(f"{record.path} has no line for the photos' holes, which are {named}. See --hole.")
    return {key: lines if key in keys else [] for key, lines in grouped.items()}
