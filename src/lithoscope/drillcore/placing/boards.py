"""The step that takes depths from boards, and holds names against them. It decides over a whole hole."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lithoscope.drillcore.placing.board_boxes import with_box_numbers
from lithoscope.drillcore.placing.board_gaps import PLAIN, mended_depths
from lithoscope.drillcore.placing.board_twins import with_twins
from lithoscope.drillcore.placing.claims import Claim, claims_of, room_for, written_on
from lithoscope.drillcore.placing.neighbours import SURE, Neighbours, shares
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.records.place import Source

# In a hole that has boards, a reading with these odds is worth a mention.
POSSIBLE = 0.3
# A board overrules a name that the neighbours and the rock bear out this many times less.
OVERRULES = 5
ADVICE = "Set its depths in review, or in a copy of photos.csv given as --depths."


def place_by_boards(photos: Sequence[Photo], options: LogOptions) -> list[Photo]:
    """`photos` are in the order of their names, which for a camera's is the order they were taken in."""
    holes = (hole for hole in holes_of(photos) if any(photo.writing.lines for photo in hole))
    placed = {photo.name: photo for hole in holes for photo in _place_hole(hole, options)}
    return [placed.get(photo.name, photo) for photo in photos]


def with_remark(photo: Photo) -> Photo:
    """What was amiss with its board is a problem, unless the runs or the markers have placed it since."""
    remark = photo.place.remark
    return photo.with_problems(remark) if remark and photo.place.source not in ("runs", "markers") else photo


def _place_hole(hole: Sequence[Photo], options: LogOptions) -> list[Photo]:
    boards = claims_of(hole, options.units)
    neighbours = Neighbours([_all_claims(*each) for each in zip(hole, boards, strict=True)])
    hole = [_place(photo, boards[index], neighbours, index, options) for index, photo in enumerate(hole)]
    hole = list(_with_gaps_mended(hole, options.units))
    has_boards = any(photo.place.source == "board" for photo in hole)
    hole = [_with_reason(photo, has_boards) for photo in hole]
    return with_box_numbers(with_twins(hole))


def _all_claims(photo: Photo, board: list[Claim]) -> list[Claim]:
    if not photo.has_depths:
        return board
    if photo.place.source != "name":
        return [Claim(photo.top_m, photo.base_m)]
    named = Claim(photo.top_m, photo.base_m, room_for(photo, photo.length_m))
    return [named, *board]


def _place(
    photo: Photo, board: list[Claim], neighbours: Neighbours, index: int, options: LogOptions
) -> Photo:
    if photo.place.source != "name":
        return photo
    borne = shares([replace(claim, odds=claim.odds * neighbours.bearing(index, claim)) for claim in board])
    if not borne or borne[0].odds < SURE:
        return photo
    read = borne[0]
    if not photo.has_depths:
        return _at(photo, read, "board")
    named = Claim(photo.top_m, photo.base_m)
    if any(claim.ends == named.ends for claim in board):
        return photo
    for_board, for_name = (
        neighbours.bearing(index, c) * room_for(photo, c.to_m - c.from_m) for c in (read, named)
    )
    differ = f"Its name says {options.show(*named.ends)}, but its board says {options.show(*read.ends)}."
    if for_board > OVERRULES * for_name:
        return _at(photo, read, "board").remarked(f"{differ} The board fits better, and is used.")
    return photo.remarked(f"{differ} The name is used.")


def _with_gaps_mended(hole: Sequence[Photo], unit: str) -> Iterator[Photo]:
    tops_m, bases_m = [None, *(p.to_m for p in hole[:-1])], [*(p.from_m for p in hole[1:]), None]
    for photo, top_m, base_m in zip(hole, tops_m, bases_m, strict=True):
        is_open = not photo.has_depths and photo.place.source == "name"
        claim = mended_depths(photo, top_m, base_m, unit) if is_open else None
        yield _at(photo, claim, "neighbours") if claim else photo


def _with_reason(photo: Photo, has_boards: bool) -> Photo:
    if photo.has_depths or photo.place.doubt or photo.place.source != "name" or not photo.tray.rows:
        return photo
    written = written_on(photo)
    if written and written[0].odds > (POSSIBLE if has_boards else PLAIN):
        doubt = "but its rock and the other boxes do not confirm it"
        return photo.remarked(f'Its board seems to say "{written[0].text}", {doubt}. {ADVICE}')
    return photo.remarked(f"No depths could be read in this photo. {ADVICE}") if has_boards else photo


def _at(photo: Photo, claim: Claim, source: Source) -> Photo:
    place = replace(photo.place, from_m=claim.from_m, to_m=claim.to_m, doubt=None, unit_named=True)
    return replace(photo, place=replace(place, source=source))
