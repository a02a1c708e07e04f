"""Reading points that were named elsewhere, or in an edited copy of points.csv."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lithoscope.errors import listed
from lithoscope.files import path_key
from lithoscope.tables import Record, Table, TableSource, TableSummary, read_table
from lithoscope.thinsection.counting.fields import Field, Slide, View
from lithoscope.thinsection.counting.tally import Pixel, Point, Tallies, group_named, in_first_view

COLUMNS = {
    "slide": ["slide id", "thin section", "section", "sample", "sample id"],
    "file": ["image", "file name", "path", "photo", "image file", "image name"],
    "x_px": ["x", "x pixel", "x pixels"],
    "y_px": ["y", "y pixel", "y pixels"],
    "label": ["constituent", "mineral", "class", "category", "component"],
    "group": [],
    "grain_px": [],
}


def import_points(source: TableSource, slides: Sequence[Slide], tallies: Tallies) -> TableSummary:
    """Add a table's points to the tallies. It may change an earlier table's labels, but not the page's."""
    table = read_table(source, COLUMNS, required=["x_px", "y_px", "label"])
    finder = _Finder(slides)
    held = {field: tallies.points_in(field) for slide in slides for field in slide.fields}
    taken: dict[Field, dict[Pixel, Point]] = {field: {} for field in held}

    def take(record: Record) -> None:
        if not record.text("label"):
            table.skip(record, "no label")
            return
        field, pixel = finder.locate(record)
        label = _constituent_on(record, table, tallies)
        if earlier := taken[field].get(pixel):
            if earlier.tabled != label:
                raise record.error(f'this point is "{label}" here, and "{earlier.tabled}" further up.')
            table.skip(record, "a point that is given twice")
            return
        taken[field][pixel] = _merged(held[field].get(pixel, Point(*pixel)), label, record)

    table.each(take, table)
    pairs = [(held[field].get(pixel), now) for field, found in taken.items() for pixel, now in found.items()]
    if replaced := sum(bool(was and was.label and was.label != now.label) for was, now in pairs):
        table.note(f"Points that an earlier table had named otherwise: {replaced:,}.")
    if standing := sum(now.label != now.tabled for _, now in pairs):
        table.note(f"Points that stand as they were changed in the review page: {standing:,}.")
    if loose := [each.name for each in tallies.constituents if not each.group]:
        table.note(f"These labels are in no group, such as Q or pore: {listed(loose)}.")
    summary = table.summary()
    for field, found in taken.items():
        if found:
            tallies.set_points(field, list(found.values()))
    return summary


def _merged(point: Point, label: str, record: Record) -> Point:
    grain_px = _pixels(record, "grain_px") if record.text("grain_px") else None
    if grain_px is not None and grain_px <= 0:
        raise record.error("grain_px must be over 0.")
    if not point.who or not (point.label or label == point.tabled):
        return replace(point, label=label, tabled=label, grain_px=grain_px or point.grain_px, who="")
    if label not in (point.label, point.tabled):
        raise record.error(f'{point.who} named this point "{point.label}" in the page. Change it there.')
    return replace(point, tabled=label, grain_px=point.grain_px or grain_px)


def _constituent_on(record: Record, table: Table, tallies: Tallies) -> str:
    """A line's group counts only for a constituent that has none, since an edit may leave it stale."""
    try:
        name, group = tallies.constituent(_unguarded(record, "label")), record.text("group")
        held = tallies.constituents[tallies.names.index(name)].group
        if not held:
            return tallies.constituent(name, group)
    except ValueError as error:
        raise record.error(f"{error}.") from error
    if group and group_named(group) != held:
        table.note(f"{name} stays in the group {held}, though a line says {group}.")
    return name


def _pixels(record: Record, column: str) -> float:
    if (unit := record.unit_of(column)) not in ("", "px", "pixel", "pixels"):
        raise record.error(f"{column} must be in pixels, and not in {unit}.")
    return record.number(column)


def _unguarded(record: Record, column: str) -> str:
    """Our own tables put an apostrophe before what a spreadsheet would take for a formula."""
    return unicodedata.normalize("NFC", re.sub(r"^'(?=[=+@-])", "", record.text(column)))


class _Finder:
    """Finds a line's photo by any end of its path, or by its slide if that has one field."""

    def __init__(self, slides: Sequence[Slide]) -> None:
        self._slides = {slide.name.casefold(): slide for slide in slides}
        self._views: dict[tuple[str, ...], list[tuple[Slide, Field, View]]] = {}
        for slide, field, view in ((s, f, v) for s in slides for f in s.fields for v in f.views):
            whole = path_key(unicodedata.normalize("NFC", view.path))
            for end in {(Path(whole[-1]).stem,), *(whole[at:] for at in range(len(whole)))}:
                self._views.setdefault(end, []).append((slide, field, view))

    def locate(self, record: Record) -> tuple[Field, Pixel]:
        field, view = self._photo(record)
        if not view.shift:
            raise record.error(f"{view.file} is not aligned with {field.first.file}, on which points lie.")
        x_px, y_px = _pixels(record, "x_px"), _pixels(record, "y_px")
        if not (pixel := in_first_view(field, view, x_px, y_px)):
            width, height = field.first.size_px
            raise record.error(f"the point lies outside {field.first.file}, of {width} by {height} pixels.")
        return field, pixel

    def _photo(self, record: Record) -> tuple[Field, View]:
        file, name = _unguarded(record, "file"), _unguarded(record, "slide")
        slide = self._slides.get(name.casefold())
        if file:
            key = path_key(file)
            found = next((self._views[key[at:]] for at in range(len(key)) if key[at:] in self._views), [])
            found = [each for each in found if each[0] is slide] or found
            if len(found) == 1:
                return found[0][1:]
            raise record.error(f"{file} is {'the name of several' if found else 'not one'} of the photos.")
        if name and not slide:
            raise record.error(f"there is no slide {name}.")
        fields = [field for each in ([slide] if slide else self._slides.values()) for field in each.fields]
        if len(fields) != 1:
            raise record.error("file is empty, and there is more than one photo that the point may be on.")
        return fields[0], fields[0].first
