"""Each photo's hole and depths: from the depths table, or else from its name and folder."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from lithoscope.drillcore.placing.hole_names import MOST_FOLDERS, hole_from_folders
from lithoscope.drillcore.placing.name_ranges import EXTENSIONS
from lithoscope.drillcore.placing.names import read_names
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import table_unit
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.tables.cells import (
    BOX,
    STRETCH,
    depth_unit,
    depths_of,
    has_depths,
    named_lines,
    note_unit,
)
from lithoscope.errors import UsageError
from lithoscope.files import InputFile, as_text, path_key
from lithoscope.tables import Record, Table, TableSource, TableSummary, read_table


def find_places(
    files: Sequence[InputFile],
    table: TableSource | None = None,
    hole: str | None = None,
    unit: str = "m",
    known_holes: Collection[str] = (),
) -> tuple[list[Place], list[TableSummary]]:
    """A place for each file, and the summary of the table, if there is one.

    `hole` overrides the names. `known_holes`, from another table, help where nothing else names a hole.
    """
    paths = [_parts(file) for file in files]
    places, folder_holes = read_names(paths, unit)
    if hole:
        places = [replace(place, hole=hole.strip(), full_hole="") for place in places]
    if table is None:
        return _with_holes(paths, places, folder_holes, known_holes), []
    places, summary = placed_by_table(table, paths, places, folder_holes, table_unit(unit))
    return _with_holes(paths, places, folder_holes, known_holes), [summary]


def _with_holes(
    paths: Sequence[Sequence[str]], places: list[Place], folder_holes: list[str], known: Collection[str]
) -> list[Place]:
    by_key = {hole_key(hole): hole for hole in sorted(known)}
    folders = {tuple(path[:-1]) for path in paths}
    unnamed = len(folders) == 1 and not may_be_a_hole(folders.pop()[-1:])
    sole = min(known) if len(by_key) == 1 and unnamed and not any(p.hole for p in places) else ""

    def with_hole(path: Sequence[str], place: Place, folder_hole: str) -> Place:
        names = [
            name for name in (place.full_hole, *(() if place.hole else path[-2::-1])) if name != place.hole
        ]
        if listed := next(filter(None, (by_key.get(hole_key(name)) for name in names)), sole):
            return replace(place, hole=listed, full_hole="")
        is_placed = place.from_m is not None or place.box is not None or place.offers
        return replace(place, hole=place.hole or folder_hole or "unnamed") if is_placed else place

    return list(map(with_hole, paths, places, folder_holes, strict=True))


def _parts(file: InputFile) -> list[str]:
    return [as_text(part) for part in file.path.parts[1:][-MOST_FOLDERS - 1 :]]


# The user's table of each photo's hole and depths.

PHOTO = (
    *("photo name", "photo file", "file", "file name", "image", "image name", "image file", "picture"),
    *("path", "name", "фото", "файл"),
)


def placed_by_table(
    source: TableSource,
    paths: Sequence[Sequence[str]],
    places: Sequence[Place],
    folder_holes: Sequence[str],
    unit: str,
) -> tuple[list[Place], TableSummary]:
    """`places` are what the photos' names give, and `folder_holes` the holes that their folders may be."""
    columns = {"photo": PHOTO, "box": BOX, **STRETCH}
    table = read_table(source, columns, ("from", "to", "photo|box"), ("photo", "box", "depth"))
    register = _Register(table, {place.hole for place in places})
    listed = list(map(register.lines_of, paths, places, strict=True))
    if not any(listed) and register.records:
        raise UsageError(
            f"{table.source} names none of the photos: it has {_named(register.records[0])}, "
            f'they are like "{paths[0][-1]}".'
        )
    placed = [register.placed(*photo, unit) for photo in zip(places, listed, strict=True)]
    _check_one_hole_a_line(
        [place.hole or hole for place, hole in zip(placed, folder_holes, strict=True)], listed
    )
    used = {record.line for records in listed for record in records}
    for record in (record for record in register.records if record.line not in used):
        if all(listed):  # a project's table may well list more photos than this job has
            table.skip(record, "of photos that this job lacks")
        else:
            table.reject(record, f"no photo is {_named(record)}.")
    return placed, table.summary()


class _Register:
    """A line is for the photo that it names, or else for those of its box."""

    def __init__(self, table: Table, holes: set[str]) -> None:
        self.table, self.records = table, list[Record]()
        named = named_lines(table, holes)
        self.holes = {record.line: hole for record, hole in named}
        self.lines: dict[str | int, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
        for record, keys in table.each(_keys, (record for record, _ in named)):
            self.records.append(record)
            for key in keys:
                self.lines[key][hole_key(self.holes[record.line])].append(record)
        self.of_one_hole = len(set(self.holes.values())) == 1

    def lines_of(self, path: Sequence[str], place: Place) -> list[Record]:
        """Those that spell out most of the path. Where several holes have such a photo, its own decides."""
        holes = {hole_key(name) for name in (place.hole, place.full_hole, *path[:-1]) if name}
        if by_hole := next((self.lines[key] for key in _spellings(path) if key in self.lines), None):
            # Two holes are enough to show that the photo's is in doubt.
            return [
                record for hole in holes & by_hole.keys() or islice(by_hole, 2) for record in by_hole[hole]
            ]
        stem = Path(path[-1]).stem
        box = int(stem) if stem.isdecimal() else place.box
        by_hole = {} if box is None else self.lines.get(box, {})
        if not place.hole and self.of_one_hole and not may_be_a_hole(path[-2:-1]):
            holes = set(by_hole)
        return [record for hole in {"", *holes} for record in by_hole.get(hole, ())]

    def placed(self, named: Place, records: Sequence[Record], unit: str) -> Place:
        read = self.table.each(lambda record: self._place(record, named, unit), records)
        given = {place for record, place in read if has_depths(record)} or {place for _, place in read}
        name = Path(self.table.source).name
        if len(read) < len(records):
            doubt = f"Its line in {name} is faulty."
        elif len(given) > 1:
            first, second = sorted(record.line for record in records)[:2]
            doubt = f"Lines {first} and {second} of {name} give this photo different depths."
        else:
            return given.pop() if given else named
        return replace(named, from_m=None, to_m=None, doubt=doubt, offers=())

    def _place(self, record: Record, named: Place, unit: str) -> Place:
        hole, box = record.text("hole") or named.hole, _box(record)
        full_hole = "" if self.holes[record.line] else named.full_hole
        if not has_depths(record):
            if not record.text("hole"):
                self.table.skip(record, "no depths")
            return replace(named, hole=hole, full_hole=full_hole)
        note_unit(self.table, own_unit := depth_unit(record), unit)
        hole, box = hole or self.holes[record.line], named.box if box is None else box
        place = Place(hole, *depths_of(record, unit), box, named.state, unit_named=bool(own_unit))
        return replace(place, source="table", full_hole=full_hole)


def may_be_a_hole(folders: Sequence[str]) -> bool:
    return any(letter.isdigit() for letter in hole_from_folders(folders))


def _check_one_hole_a_line(holes: Sequence[str], listed: Sequence[Sequence[Record]]) -> None:
    first: dict[int, str] = {}
    for hole, records in zip(holes, listed, strict=True):
        if len(records) == 1 and hole_key(other := first.setdefault(records[0].line, hole)) != hole_key(hole):
            raise records[0].error(f"it fits photos of both {other} and {hole}. Give each line's hole.")


def _keys(record: Record) -> set[str] | set[int]:
    if not record.text("photo"):
        return set() if (box := _box(record)) is None else {box}
    # A long path is matched by its end, since the photos may have moved.
    parts = path_key(record.text("photo"))
    return {"/".join(parts[-length:]) for length in range(2, MOST_FOLDERS + 1)}


def _box(record: Record) -> int | None:
    number = re.fullmatch(r"\D*(\d{1,9})(?:[.,]0+)?", record.text("box"))
    return int(number[1]) if number else None


def _named(record: Record) -> str:
    return f'"{record.text("photo")}"' if record.text("photo") else f'box "{record.text("box")}"'


def _spellings(parts: Sequence[str]) -> Iterator[str]:
    for start in range(len(parts)):
        for name in (parts[-1], Path(parts[-1]).stem, EXTENSIONS.sub("", parts[-1])):
            yield "/".join(path_key("/".join([*parts[start:-1], name]))[-MOST_FOLDERS:])
