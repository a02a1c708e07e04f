"""Everything that a log puts in OUT."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.errors import UsageError
from lithoscope.reports.core.holes import holes_of
from lithoscope.reports.core.report import PAGES, REPORT, report_pages
from lithoscope.reports.core.statements import is_draft
from lithoscope.reports.core.tables import core_tables, hole_tables, photos_csv
from lithoscope.reports.csv_files import problems_csv
from lithoscope.reports.exports.ags import ags_text
from lithoscope.reports.exports.ascii_names import ascii_names, file_stems
from lithoscope.reports.exports.las import las_text
from lithoscope.reports.exports.strips import INDEX, STRIPS, strip_files

ALWAYS = ("intervals.csv", "photos.csv", "pieces.csv", "fractures.csv", "markers.csv", "problems.csv", REPORT)
# A user's own table may well have one of these names, and then it stays in the place of the log's.
GIVE_WAY = ("domains.csv", "sets.csv", "collars.csv", "survey.csv")
EXPORTS = {"ags": ("log.ags",), "las": (), "pdf": ("log.pdf",), "strips": (INDEX,)}
# What else rests on the tables, and so goes out of date with them.
SOMETIMES = re.compile(
    rf"log\.(ags|pdf)|comparison\.(csv|html)|[^/]+\.las|{PAGES}/\d+\.html|{INDEX}|{STRIPS}/.+"
)


def file_names(exports: Collection[str] = ()) -> tuple[str, ...]:
    """The names that `log_files` will use, as far as they are known before the holes are."""
    if unknown := sorted(set(exports) - set(EXPORTS)):
        raise UsageError(f"Cannot export {', '.join(unknown)}. Choose from {', '.join(EXPORTS)}.")
    return (*ALWAYS, *(name for export in exports for name in EXPORTS[export]))


def is_result(name: str) -> bool:
    """Whether a log may have written a file of this name."""
    return name in (*ALWAYS, *GIVE_WAY) or bool(SOMETIMES.fullmatch(name))


def log_files(
    log: CoreLog, exports: Collection[str] = (), notice: str | None = None, reference: Sequence[Interval] = ()
) -> Iterator[tuple[str, bytes | str]]:
    """`notice` is a line for the top of the report; `reference`, known values to show beside the measured."""
    # A client is not shown domains that no one has accepted.
    shown = tuple(domain for domain in log.domains if domain.basis != "suggested")
    holes = holes_of(log if is_draft(log) else replace(log, domains=shown), reference)
    names = ascii_names(hole.name for hole in holes if "ags" in exports or "las" in exports)
    yield from core_tables(log).items()
    yield from hole_tables(log, holes)
    yield "photos.csv", photos_csv(log)
    yield "problems.csv", problems_csv(log.problems)
    yield from report_pages(log, holes, notice, {name: new for name, new in names.items() if new != name})
    if "ags" in exports:
        yield "log.ags", ags_text(log, holes, notice)
    if "las" in exports:
        stems = file_stems(names)
        yield from ((f"{stems[h.name]}.las", las_text(log, h, names[h.name], notice)) for h in holes)
    if "strips" in exports:
        yield from strip_files(holes, log.unit)
    if "pdf" in exports:
        from lithoscope.reports.exports.pdf.document import pdf_bytes  # ReportLab is slow to import

        yield "log.pdf", pdf_bytes(log, holes, notice)
