"""`report.html`, and for a large job the pages that hold its photos."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Any

from markupsafe import Markup

from lithoscope.drillcore.records.log import Contact, CoreLog, Interval, LoggedMarker, Piece
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import LithoscopeError
from lithoscope.reports.core import palette, rock_mass, statements
from lithoscope.reports.core.depth_log import SheetDrawing
from lithoscope.reports.core.holes import Hole, totals_of
from lithoscope.reports.core.overlay import overlay
from lithoscope.reports.core.rock_mass import stereonet
from lithoscope.reports.core.sheets import PT_PER_M, Sheet, sheets_of, trimmed
from lithoscope.reports.core.strata import cut_strata, described
from lithoscope.reports.core.units import Unit
from lithoscope.reports.page import data_url, render

REPORT = "report.html"
PAGES = "report-photos"
MOST_PHOTOS_IN_REPORT = 200
PHOTOS_PER_PAGE = 50
MOST_DOUBTFUL = 12

# A sheet and its heading fill a page of A4.
SHEET_WIDTH_PT, SHEET_HEIGHT_PT = 560, 600
SCALES = (1000, 500, 200, 100, 50, 25)
USUAL_INTERVAL_PT, SHORTEST_HOLE_PT = 15, 250


@dataclass(frozen=True)
class Plate:
    """A photo as the report shows it. `page` is empty when that is the report itself.

    `twins` are the other photos of the same core, which are not shown.
    """

    number: int
    page: str
    photo: Photo
    pieces: Sequence[Piece]
    contacts: Sequence[Contact]
    markers: Sequence[LoggedMarker]
    intervals: Sequence[Interval]
    twins: Sequence[str]

    @property
    def link(self) -> str:
        return f"{self.page}#photo-{self.number}"

    def picture(self) -> Markup:
        try:
            return data_url(self.photo.preview.read_bytes())
        except OSError as error:
            raise LithoscopeError(f"Cannot read {self.photo.preview}: {error.strerror}.") from error

    def overlay(self, unit: Unit) -> Markup:
        return overlay(self.photo, self.pieces, self.contacts, self.markers, unit).svg()


def report_pages(
    log: CoreLog, holes: Sequence[Hole], notice: str | None, renamed: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Each page's name and text, made only when asked for. `renamed` is holes' names in the exports."""
    plates = _plates(log)
    pages: dict[str, list[Plate]] = defaultdict(list)
    for plate in plates:
        if plate.page:
            pages[plate.page].append(plate)
    shared: dict[str, Any] = {
        "title": statements.title_of(holes),
        "say": statements,
        "notice": notice,
        "draft": statements.is_draft(log),
        "palette": palette,
        "unit": Unit(log.unit),
    }
    report = render(
        "core.html",
        **shared,
        **_for_the_operator(log, plates),
        log=log,
        today=date.today(),
        holes=holes,
        totals=totals_of(holes),
        class_lengths_m=_class_lengths_m(holes),
        depth_log=_depth_log,
        cut_strata=_cut_strata,
        stereonet=stereonet,
        rock_mass=rock_mass,
        compared=_compared(holes),
        plates={plate.photo.name: plate for plate in plates},
        pages=pages,
        undepthed=[plate for plate in plates if any(part.from_m is None for part in plate.intervals)],
        renamed=renamed,
    )
    yield REPORT, report
    links = [name.removeprefix(f"{PAGES}/") for name in pages]
    for index, (name, shown) in enumerate(pages.items()):
        yield name, render("core_photos.html", **shared, plates=shown, links=links, index=index)


def _for_the_operator(log: CoreLog, plates: Sequence[Plate]) -> dict[str, Any]:
    """What is left to mend or check. Only a draft shows it: a client is given the log's limits instead."""
    doubtful = [plate for plate in plates if plate.photo.doubts and not plate.photo.reviewed_by]
    to_do = {
        "problems": log.problems,
        "doubtful": sorted(doubtful, key=lambda plate: -plate.photo.doubt)[:MOST_DOUBTFUL],
        "suggested": [joint for joint in log.fractures if joint.marked and joint.origin == "natural"],
    }
    return to_do if statements.is_draft(log) else dict.fromkeys(to_do, ())


def _plates(log: CoreLog) -> list[Plate]:
    pieces: dict[str, list[Piece]] = defaultdict(list)
    intervals: dict[str, list[Interval]] = defaultdict(list)
    for piece in log.pieces:
        pieces[piece.photo].append(piece)
    contacts: dict[str, list[Contact]] = defaultdict(list)
    for contact in log.fractures:
        for name in {contact.photo, contact.above_photo}:
            contacts[name].append(contact)
    markers: dict[str, list[LoggedMarker]] = defaultdict(list)
    for marker in log.markers:
        markers[marker.photo].append(marker)
    for interval in log.intervals:
        for name in interval.photos:
            intervals[name].append(interval)
    twins: dict[str | None, list[str]] = defaultdict(list)
    for photo in log.photos:
        twins[photo.same_as].append(photo.name)
    shown = [photo for photo in log.photos if photo.same_as is None]
    return [
        Plate(
            index + 1,
            f"{PAGES}/{index // PHOTOS_PER_PAGE + 1}.html" if len(shown) > MOST_PHOTOS_IN_REPORT else "",
            photo,
            pieces[photo.name],
            contacts[photo.name],
            markers[photo.name],
            intervals[photo.name],
            twins[photo.name],
        )
        for index, photo in enumerate(shown)
    ]


def _sheets(hole: Hole) -> list[Sheet]:
    """At a scale that leaves a usual interval room for its numbers, and draws a short hole large."""
    lengths_m = [max(base_m - top_m, 0.01) for (top_m, base_m), _ in hole.intervals]
    pt_per_m = max(USUAL_INTERVAL_PT / median(lengths_m), SHORTEST_HOLE_PT / sum(lengths_m))
    scale = next((scale for scale in SCALES if PT_PER_M / scale >= pt_per_m), SCALES[-1])
    return [trimmed(sheet, hole) for sheet in sheets_of(hole, scale, SHEET_HEIGHT_PT)]


def _depth_log(hole: Hole) -> Iterator[SheetDrawing]:
    return (SheetDrawing(hole, sheet, SHEET_WIDTH_PT) for sheet in _sheets(hole))


def _cut_strata(hole: Hole) -> list[tuple[str, str]]:
    strata = cut_strata(hole, _sheets(hole), SHEET_WIDTH_PT)
    return [(hole.unit.show(stratum.from_m, stratum.to_m), described(stratum)) for stratum in strata]


def _class_lengths_m(holes: Sequence[Hole]) -> dict[str, float]:
    lengths_m: dict[str | None, float] = defaultdict(float)
    for hole in holes:
        for (top_m, base_m), interval in hole.intervals:
            lengths_m[interval.rqd_class] += base_m - top_m
    return {name: lengths_m[name] for name in palette.RQD_CLASSES if lengths_m[name]}


def _compared(holes: Sequence[Hole]) -> list[tuple[Interval, Interval]]:
    """Measured and known intervals that have the same depths, to the centimetre."""
    pairs = []
    for hole in holes:
        known = {(round(top_m, 2), round(base_m, 2)): interval for (top_m, base_m), interval in hole.known}
        for (top_m, base_m), interval in hole.intervals:
            if twin := known.get((round(top_m, 2), round(base_m, 2))):
                pairs.append((interval, twin))
    return pairs
