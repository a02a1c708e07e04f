"""The user's table of each photo's hole and depths."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lithoscope.drillcore.placing.hole_names import hole_from_folders
from lithoscope.drillcore.placing.name_words import EXTENSIONS
from lithoscope.drillcore.placing.table_lines import STRETCH, depth_unit, depths_of, has_depths
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.place import Place
from lithoscope.errors import Problem, UsageError
from lithoscope.files import PathLike, as_text
from lithoscope.tables import Record, read_table

PHOTO = (
    *("photo name", "photo file", "file", "file name", "image", "image name", "image file", "picture"),
    *("path", "name", "фото", "файл"),
)
BOX = ("box no", "box number", "core box", "tray", "tray no", "tray number", "ящик")
MOST_FOLDERS = 4


class DepthsTable:
    """The depths table. A line is for the photo that it names, or else for those of its box."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.records = read_table(path, {"photo": PHOTO, "box": BOX, **STRETCH}, ("from", "to")).records
        if not self.records[0].cells.keys() & {"photo", "box"}:
            raise UsageError(f'{path} has no column for photo. Head one "photo", "file name" or "box".')
        # As in merged cells, a blank hole is the one above.
        self.holes: dict[int, str] = {}
        self.lines: dict[str | int, list[Record]] = defaultdict(list)
        hole = ""
        for record in self.records:
            self.holes[record.line] = hole = record.text("hole") or hole
            if record.text("photo"):
                # A long path is matched by its end, since the photos may have moved.
                parts = _path_key(record.text("photo")).split("/")
                for key in {"/".join(parts[-length:]) for length in range(2, MOST_FOLDERS + 1)}:
                    self.lines[key].append(record)
            elif number := re.fullmatch(r"\D*(\d{1,9})(?:[.,]0+)?", record.text("box")):
                self.lines[int(number[1])].append(record)
        self.of_one_hole = len(set(self.holes.values())) == 1

    def lines_of(self, path: Sequence[str], place: Place) -> list[Record]:
        """Those that spell out most of the path. Where several holes have such a photo, its own decides."""
        holes = {hole_key(place.hole)} if place.hole else set()
        holes |= set(map(hole_key, path[:-1]))
        if listed := next((self.lines[key] for key in _spellings(path) if key in self.lines), []):
            return [record for record in listed if hole_key(self.holes[record.line]) in holes] or listed
        stem = Path(path[-1]).stem
        box = int(stem) if stem.isdecimal() else place.box
        listed = [] if box is None else self.lines.get(box, [])
        if not place.hole and self.of_one_hole and not may_be_a_hole(path[-2:-1]):
            return listed
        return [record for record in listed if hole_key(self.holes[record.line]) in {"", *holes}]

    def strays(self, listed: Sequence[Sequence[Record]], example: str) -> list[Problem]:
        used = {record.line for records in listed for record in records}
        if not used:
            raise UsageError(
                f"{self.path} names none of the photos: it has {_named(self.records[0])}, "
                f'they are like "{example}".'
            )
        # A project's table may well list more photos than this job has.
        strays = [] if all(listed) else [record for record in self.records if record.line not in used]
        name = as_text(Path(self.path).name)
        return [Problem(name, f"Line {record.line}: no photo is {_named(record)}.") for record in strays]

    def placed(self, named: Place, records: Sequence[Record], unit: str) -> Place:
        if not (records := [record for record in records if has_depths(record)]):
            return named
        given = {(r.text("hole") or named.hole or self.holes[r.line], *depths_of(r, unit)) for r in records}
        if len(given) > 1:
            numbers = " and ".join(str(record.line) for record in records[:2])
            doubt = f"Lines {numbers} of {Path(records[0].source).name} give this photo different depths."
            return replace(named, from_m=None, to_m=None, doubt=doubt)
        unit_named = bool(depth_unit(records[0]))
        return Place(*given.pop(), named.box, named.state, unit_named=unit_named, source="table")


def check_one_hole_a_line(places: Sequence[Place], listed: Sequence[Sequence[Record]]) -> None:
    holes: dict[int, str] = {}
    for place, records in zip(places, listed, strict=True):
        for record in filter(has_depths, records):
            if hole_key(other := holes.setdefault(record.line, place.hole)) != hole_key(place.hole):
                raise record.error(f"it fits photos of both {other} and {place.hole}. Give each line's hole.")


def may_be_a_hole(folders: Sequence[str]) -> bool:
    return any(letter.isdigit() for letter in hole_from_folders(folders))


def _named(record: Record) -> str:
    return f'"{record.text("photo")}"' if record.text("photo") else f'box "{record.text("box")}"'


def _path_key(path: str) -> str:
    parts = [part for part in path.casefold().replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return " ".join("/".join(parts[-MOST_FOLDERS:]).split())


def _spellings(parts: Sequence[str]) -> Iterator[str]:
    for start in range(len(parts)):
        for name in (parts[-1], Path(parts[-1]).stem, EXTENSIONS.sub("", parts[-1])):
            yield _path_key("/".join([*parts[start:-1], name]))
