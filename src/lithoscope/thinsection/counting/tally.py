"""What users have counted: its files in OUT, and the table that brings in points from elsewhere."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lithoscope.files import as_text, path_key
from lithoscope.store import Store
from lithoscope.tables import Record, TableSource, TableSummary, read_table
from lithoscope.thinsection.counting.fields import Field, Slide, View
from lithoscope.thinsection.counting.names import GROUPS, USUAL, Constituent

FOLDER = "corrections"
CONSTITUENTS = "constituents"
REMEDY = "Repair it, or move it away."
LONGEST_NAME = 60
MOST_CONSTITUENTS = 60
COLUMNS = {
    "slide": ["slide id", "thin section", "section", "sample", "sample id"],
    "file": ["image", "file name", "path", "photo", "image file", "image name"],
    "x_px": ["x", "x pixel", "x pixels", "column", "col"],
    "y_px": ["y", "y pixel", "y pixels", "row"],
    "label": ["constituent", "mineral", "class", "category", "component"],
    "group": [],
    "grain_px": [],
}

Pixel = tuple[int, int]


@dataclass(frozen=True)
class Point:
    """`who` named it in the page, and is empty if a table did. `tabled` is what a table last called it."""

    x_px: int
    y_px: int
    label: str = ""
    grain_px: float | None = None
    who: str = ""
    tabled: str = ""


@dataclass(frozen=True)
class Tally:
    """The work on one photo. `um_per_px` is from clicks on a scale bar."""

    file: str
    points: tuple[Point, ...] = ()
    um_per_px: float | None = None


@dataclass(frozen=True)
class _Constituents:
    added: tuple[Constituent, ...]


@dataclass
class Tallies:
    """A project's work, by each photo's digest, so that it outlasts renaming and regrouping."""

    out: Path | None
    photos: dict[str, Tally] = field(default_factory=dict)
    constituents: tuple[Constituent, ...] = USUAL

    @classmethod
    def load(cls, out: Path | None) -> Tallies:
        if out is None:
            return cls(None)
        store, listed = _tally_store(out), _constituent_store(out).get(CONSTITUENTS)
        photos = {key: store.get(key) for key in store.keys() if key != CONSTITUENTS}  # noqa: SIM118
        tallies = cls(out, {key: tally for key, tally in photos.items() if tally})
        tallies.constituents += listed.added if listed else ()
        known = {"", *tallies.names}
        labels = {point.label for tally in tallies.photos.values() for point in tally.points}
        tallies.constituents += tuple(Constituent(label, "") for label in sorted(labels - known))
        return tallies

    @property
    def names(self) -> list[str]:
        return [constituent.name for constituent in self.constituents]

    def points_in(self, field: Field) -> dict[Pixel, Point]:
        """With those that were named on its other views, in a run in which one of them came first."""
        points = {}
        for view in reversed(field.aligned):
            for point in self.photos.get(view.digest, Tally("")).points:
                if pixel := in_first_view(field, view, point.x_px, point.y_px):
                    grain_px = point.grain_px and point.grain_px * field.first.size_px[0] / view.size_px[0]
                    points[pixel] = replace(point, x_px=pixel[0], y_px=pixel[1], grain_px=grain_px)
        return points

    def um_per_px(self, field: Field) -> float | None:
        return self.photos.get(field.first.digest, Tally("")).um_per_px

    def set_points(self, field: Field, points: Sequence[Point]) -> None:
        tally = self._tally(field)
        kept = {(point.x_px, point.y_px): point for point in (*tally.points, *points)}
        self._put(field, replace(tally, points=tuple(kept.values())))

    def set_scale(self, field: Field, um_per_px: float | None) -> None:
        self._put(field, replace(self._tally(field), um_per_px=um_per_px))

    def constituent(self, typed: str, group: str = "") -> str:
        """The name in the spelling that it already has. A new one is added, and a given group is kept."""
        name = " ".join(typed.split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise ValueError(f"A constituent's name has 1 to {LONGEST_NAME} characters")
        if group and not _group_named(group):
            raise ValueError(f'"{group}" is no group. The groups are {", ".join(GROUPS)}')
        known = {each.name.casefold(): each for each in self.constituents}
        before = known.get(name.casefold())
        now = before or Constituent(name, _group_named(name))
        now = replace(now, group=_group_named(group) or now.group)
        if now != before:
            if before in USUAL:
                raise ValueError(f"{now.name} is always in its own group")
            if not before and len(known) >= MOST_CONSTITUENTS:
                raise ValueError(f"A project has at most {MOST_CONSTITUENTS} constituents")
            self.constituents = tuple((known | {name.casefold(): now}).values())
            if self.out:
                _constituent_store(self.out).put(CONSTITUENTS, _Constituents(self.constituents[len(USUAL) :]))
        return now.name

    def _tally(self, field: Field) -> Tally:
        return replace(self.photos.get(field.first.digest, Tally("")), file=field.first.file)

    def _put(self, field: Field, tally: Tally) -> None:
        if self.out:
            _tally_store(self.out).put(field.first.digest, tally)
        self.photos[field.first.digest] = tally


def _tally_store(out: Path) -> Store[Tally]:
    return Store(out / FOLDER, Tally, remedy=REMEDY, indented=True)


def _constituent_store(out: Path) -> Store[_Constituents]:
    return Store(out / FOLDER, _Constituents, remedy=REMEDY, indented=True)


def _group_named(word: str) -> str:
    """By its own name, or by that of its usual constituent."""
    groups = {group.casefold(): group for group in GROUPS} | {each.name: each.group for each in USUAL}
    return groups.get(word.strip().casefold().removesuffix("s"), "")


def in_first_view(field: Field, view: View, x_px: float, y_px: float) -> Pixel | None:
    """None for a pixel that the first view does not show."""
    x, y = (
        math.floor(((math.floor(at) + 0.5) / own - shift) * side)
        for at, own, shift, side in zip(
            (x_px, y_px), view.size_px, view.shift or (0, 0), field.first.size_px, strict=True
        )
    )
    width, height = field.first.size_px
    return (x, y) if 0 <= x < width and 0 <= y < height else None


def import_points(source: TableSource, slides: Sequence[Slide], tallies: Tallies) -> TableSummary:
    """Add a table's points to the tallies. It may change an earlier table's labels, but not the page's."""
    table = read_table(source, COLUMNS, required=["x_px", "y_px", "label"])
    finder = _Finder(slides)
    held = {field: tallies.points_in(field) for slide in slides for field in slide.fields}
    lines: dict[Field, dict[Pixel, tuple[int, Point]]] = {field: {} for field in held}
    changes = Counter[str]()

    def take(record: Record) -> None:
        if not record.text("label"):
            return table.skip(record, "no label")
        field, pixel = finder.locate(record)
        grain_px = record.number("grain_px") if record.text("grain_px") else None
        if grain_px is not None and grain_px <= 0:
            raise record.error("grain_px must be over 0.")
        try:
            label = tallies.constituent(record.text("label"), record.text("group"))
        except ValueError as error:
            raise record.error(f"{error}.") from error
        if earlier := lines[field].get(pixel):
            if earlier[1].tabled != label:
                raise record.error(
                    f'this point is "{label}" here and "{earlier[1].tabled}" on line {earlier[0]}.'
                )
            return table.skip(record, "a point that is given twice")
        point = held[field].get(pixel, Point(*pixel))
        if point.who and label not in (point.label, point.tabled):
            raise record.error(
                f'{point.who} made this point "{point.label}" in the review page, which stands. Change it there.'
            )
        if point.who:
            changes["stand as the review page changed them"] += label != point.label
            point = replace(point, grain_px=point.grain_px or grain_px)
        else:
            changes["had another label from an earlier table"] += point.label not in ("", label)
            point = replace(point, label=label, grain_px=grain_px or point.grain_px)
        lines[field][pixel] = record.line, replace(point, tabled=label)
        return None

    table.each(take, table)
    for what, count in (+changes).items():
        table.note(f"Points that {what}: {count:,}.")
    summary = table.summary()
    for field, found in lines.items():
        if found:
            tallies.set_points(field, [point for _, point in found.values()])
    return summary


class _Finder:
    """Finds a line's photo by any end of its path, or by its slide if that has one field."""

    def __init__(self, slides: Sequence[Slide]) -> None:
        self._slides = {slide.name.casefold(): slide for slide in slides}
        self._views: dict[tuple[str, ...], list[tuple[Slide, Field, View]]] = {}
        for slide, field, view in ((s, f, v) for s in slides for f in s.fields for v in f.views):
            whole = path_key(as_text(view.path))
            for end in {(Path(whole[-1]).stem,), *(whole[at:] for at in range(len(whole)))}:
                self._views.setdefault(end, []).append((slide, field, view))

    def locate(self, record: Record) -> tuple[Field, Pixel]:
        field, view = self._photo(record)
        if not view.shift:
            raise record.error(f"{view.file} is not aligned with {field.first.file}, on which points lie.")
        x_px, y_px = record.number("x_px"), record.number("y_px")
        if not (pixel := in_first_view(field, view, x_px, y_px)):
            width, height = field.first.size_px
            raise record.error(f"the point lies outside {field.first.file}, of {width} by {height} pixels.")
        return field, pixel

    def _photo(self, record: Record) -> tuple[Field, View]:
        # `csv_text` guards a name that a spreadsheet would take for a formula.
        file, name = (as_text(record.text(column)).removeprefix("'") for column in ("file", "slide"))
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
