"""What users have counted, as it is kept in OUT: their points, constituents and clicked scales."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lithoscope.store import Store
from lithoscope.thinsection.counting.fields import Field, View
from lithoscope.thinsection.counting.names import GROUPS, USUAL, Constituent

FOLDER = "corrections"
CONSTITUENTS = "constituents"
REMEDY = "Repair it, or move it away."
LONGEST_NAME = 60
MOST_CONSTITUENTS = 60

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
    photos: dict[str, Tally]
    constituents: tuple[Constituent, ...] = USUAL

    @classmethod
    def load(cls, out: Path | None) -> Tallies:
        if out is None:
            return cls(None, {})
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
        name = " ".join(unicodedata.normalize("NFKC", typed).split()).rstrip(".")
        if not 0 < len(name) <= LONGEST_NAME:
            raise ValueError(f"A constituent's name has 1 to {LONGEST_NAME} characters")
        if group and not group_named(group):
            raise ValueError(f'"{group}" is no group. The groups are {", ".join(GROUPS)}')
        known = {each.name.casefold(): each for each in self.constituents}
        before = known.get(name.casefold())
        now = before or Constituent(name, group_named(name))
        now = replace(now, group=group_named(group) or now.group)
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


def group_named(word: str) -> str:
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
