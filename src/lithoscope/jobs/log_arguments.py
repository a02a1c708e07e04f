"""The intervals and the exports that a user asks for, as the log takes them."""

from collections.abc import Iterable
from dataclasses import replace

from lithoscope.drillcore.records.options import (
    LogOptions,
    length_m,
)
from lithoscope.errors import UsageError
from lithoscope.reports.core.files import file_names
from lithoscope.tables import TableSource


def with_intervals(options: LogOptions, per: str | float, table: TableSource | None) -> LogOptions:
    if table is not None:
        if per != "run":
            raise UsageError("Give --per or --intervals, not both.")
        return replace(options, per="table")
    if per in ("run", "photo"):
        return replace(options, per="run" if per == "run" else "photo")
    if str(per).isalpha():
        raise UsageError(f"--per cannot be {per}. Give run, photo, or a length such as 1m or 5ft.")
    return replace(options, per="length", every_m=length_m(per, "--per", 0.05, 1000, options.units))


def exports_in(export: str | Iterable[str]) -> tuple[str, ...]:
    named = (export if isinstance(export, str) else ",".join(export)).casefold().replace(",", " ").split()
    file_names(named)
    return tuple(dict.fromkeys(named))
