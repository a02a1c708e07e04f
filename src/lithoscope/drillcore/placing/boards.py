"""The step that takes depths from boards, and holds names against them. It decides over a whole hole."""

from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.placing.board_boxes import with_box_numbers
from lithoscope.drillcore.placing.board_twins import with_twins
from lithoscope.drillcore.placing.claims import Claim, claims_of, fills, room_for, written_on
from lithoscope.drillcore.placing.neighbours import SURE, Neighbours, shares
from lithoscope.drillcore.placing.written_numbers import numbers_in, plain_text
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.records.place import Source
from lithoscope.tables import METRES_IN

# The odds from which a reading is worth a mention, and those of plain writing.
POSSIBLE, PLAIN = 0.3, 0.8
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
    hole = [_between(photo, hole[max(0, at - 1) : at + 2], options.units) for at, photo in enumerate(hole)]
    has_boards = any(photo.place.source == "board" for photo in hole)
    hole = [_with_reason(*each, has_boards) for each in zip(hole, boards, strict=True)]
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


def _between(photo: Photo, near: Sequence[Photo], unit: str) -> Photo:
    """A board that is only half legible, in a box that fills the gap between the photos before and after."""
    if photo.has_depths or len(near) < 3 or not (near[0].has_depths and near[2].has_depths):
        return photo
    gap = Claim(near[0].base_m, near[2].top_m)
    length_m = gap.to_m - gap.from_m
    if length_m <= 0 or room_for(photo, length_m) * fills(photo, length_m) < SURE:
        return photo
    numbers = (number for line in photo.writing.lines for number in numbers_in(plain_text(line.text)))
    seen = {round(value * METRES_IN[number.unit or unit], 2) for number in numbers for value in number.values}
    says_otherwise = any(depths.odds > PLAIN for depths in written_on(photo))
    return photo if says_otherwise or seen.isdisjoint(gap.ends) else _at(photo, gap, "neighbours")


def _with_reason(photo: Photo, board: list[Claim], has_boards: bool) -> Photo:
    if photo.has_depths or photo.place.doubt or photo.place.source != "name" or not photo.tray.rows:
        return photo
    if likely := [
        c.written for c in board if c.written and c.written.odds > (POSSIBLE if has_boards else PLAIN)
    ]:
        reason = (
            f'Its board seems to say "{likely[0].text}", but its rock and the other boxes do not confirm it.'
        )
        return photo.remarked(f"{reason} {ADVICE}")
    return photo.remarked(f"No depths could be read in this photo. {ADVICE}") if has_boards else photo


def _at(photo: Photo, claim: Claim, source: Source) -> Photo:
    place = replace(photo.place, from_m=claim.from_m, to_m=claim.to_m, doubt=None, unit_named=True)
    return replace(photo, place=replace(place, source=source))
