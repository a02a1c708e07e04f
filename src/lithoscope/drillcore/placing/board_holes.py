"""Each photo's hole from its board, where its name gives none. A camera's folder may hold several holes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from lithoscope.drillcore.placing.board_names import UNLABELLED, names_on
from lithoscope.drillcore.placing.claims import claims_of
from lithoscope.drillcore.placing.depths_table import MOST_FOLDERS
from lithoscope.drillcore.placing.hole_names import hole_from_folders
from lithoscope.drillcore.placing.hole_series import Read, holes_in_series
from lithoscope.drillcore.placing.neighbours import SURE, Neighbours, shares
from lithoscope.drillcore.placing.written_numbers import AS_FIGURES
from lithoscope.drillcore.records.photo import Photo, grouped
from lithoscope.files import as_text

# Below LEGIBLE, a name is only what other boards make it.
LEGIBLE, CLEAR = 0.3, 0.5


def with_board_holes(photos: Sequence[Photo], known: Collection[str], unit: str) -> list[Photo]:
    """A hole that is `known` from a table, or that names other photos or the folder, is spelled so."""
    found = {}
    spellings = {_key(hole): hole for hole in (*known, *(photo.hole for photo in photos))}
    for folder in grouped(filter(_lacks_hole, photos), lambda photo: photo.path.parent):
        beside = hole_from_folders([as_text(part) for part in folder[0].path.parts[1:-1][-MOST_FOLDERS:]])
        read = _read_folder(folder, {_key(beside): beside} | spellings, unit)
        if any(each.depths and each.depths.odds >= SURE for each in read) or any(map(_is_labelled, folder)):
            for photo, each, hole in zip(folder, read, holes_in_series(read), strict=True):
                is_read = bool(hole) and _key(hole) not in (*spellings, _key(beside))
                place = replace(
                    photo.place, hole=hole or photo.hole or beside or "unnamed", hole_from_board=is_read
                )
                found[photo.name] = _held_against(replace(photo, place=place), each)
    return [found.get(photo.name, photo) for photo in photos]


def _lacks_hole(photo: Photo) -> bool:
    """A photo whose path names no hole may have been given a table's only one, for want of another."""
    is_lent = not photo.has_depths and _key(photo.hole) not in _key(as_text(str(photo.path)))
    return bool(photo.tray.rows) and (photo.hole in ("", "unnamed") or is_lent)


def _is_labelled(photo: Photo) -> bool:
    return any(weight > UNLABELLED for _, weight in names_on(photo, None))


def _held_against(photo: Photo, read: Read) -> Photo:
    if read.is_clear and photo.hole != read.hole:
        return photo.remarked(
            f"Its board says {read.hole}, but its depths continue {photo.hole}, and it is logged so."
        )
    return photo


def _read_folder(folder: Sequence[Photo], spellings: dict[str, str], unit: str) -> list[Read]:
    """Of the names on a board, the hole's is the one that looks most like one and is on other boards too."""
    claims = claims_of(folder, unit)
    neighbours = Neighbours(claims)
    borne = [
        shares([replace(c, odds=c.odds * neighbours.meet(i, c)) for c in own]) for i, own in enumerate(claims)
    ]
    depths = [own[0] if own and own[0].odds > 0.5 else None for own in borne]
    offered = [dict(names_on(photo, claim)) for photo, claim in zip(folder, depths, strict=True)]
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    for name in (name for names in offered for name in names):
        spelled[_key(name)][name] += 1
    read = []
    for names, claim in zip(offered, depths, strict=True):
        keys = {_key(name): weight for name, weight in sorted(names.items(), key=lambda each: each[1])}
        weights = {k: w * (2 if k in spellings or spelled[k].total() > 1 else 1) for k, w in keys.items()}
        key = max(weights, key=lambda key: (keys[key] > UNLABELLED, weights[key]), default="")
        hole = spellings.get(key) or _usual(spelled[key]) if key and weights[key] >= LEGIBLE else ""
        read.append(Read(hole, keys.get(key, 0) > CLEAR, claim))
    return read


def _key(name: str) -> str:
    """The same for names that differ only as letters look like figures."""
    return re.sub(r"[\W_]", "", name.upper().translate(AS_FIGURES))


def _usual(spellings: Counter[str]) -> str:
    return max(spellings, key=lambda name: (spellings[name], sum(map(str.isdigit, name[-3:]))))
