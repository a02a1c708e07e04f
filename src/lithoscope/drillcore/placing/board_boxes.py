"""Box numbers from boards. One that follows no known word for "box" must be borne out by the depths."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.placing import board_words as words
from lithoscope.drillcore.placing.board_layout import is_below, is_beside, label_of
from lithoscope.drillcore.placing.claims import board_lines, written_on
from lithoscope.drillcore.placing.written_numbers import numbers_in
from lithoscope.drillcore.records.photo import Photo

LAST_NUMBER = re.compile(r"(?<![0-9])([0-9]{1,3})\W*$")
# Boxes that were not photographed may hold this many times more, or less, than those beside them.
UNEVEN = 1.3


def with_box_numbers(hole: Sequence[Photo]) -> list[Photo]:
    placed = sorted(
        (photo for photo in hole if photo.has_depths and photo.length_m > 0), key=lambda p: p.top_m
    )
    offered = [_offered(photo) for photo in placed]
    # Once to choose among the numbers on each board, and again among those that were chosen.
    for _ in range(2):
        offered = [_borne_out(at, placed, offered) for at in range(len(placed))]
    chosen = [(photo, own.pop()) for photo, own in zip(placed, offered, strict=True) if len(own) == 1]
    boxes = {photo.name: box for at, (photo, box) in enumerate(chosen) if _is_in_order(at, chosen)}
    return [replace(p, place=replace(p.place, box=boxes[p.name])) if p.name in boxes else p for p in hole]


def _is_in_order(at: int, chosen: Sequence[tuple[Photo, int]]) -> bool:
    photo, box = chosen[at]
    near = chosen[max(0, at - 3) : at + 4]
    return all(
        (box - each) * (photo.top_m - other.top_m) > 0 for other, each in near if other.top_m != photo.top_m
    )


def _borne_out(at: int, placed: Sequence[Photo], offered: Sequence[set[int]]) -> set[int]:
    photo, near = placed[at], range(max(0, at - 2), min(len(placed), at + 3))
    if photo.place.box is not None or _labelled(photo):
        return offered[at]
    votes = {box: sum(_counts_on(photo, box, placed[i], offered[i]) for i in near) for box in offered[at]}
    return {box for box, count in votes.items() if count and count == max(votes.values())}


def _offered(photo: Photo) -> set[int]:
    if photo.place.box is not None:
        return {photo.place.box}
    lines = board_lines(photo)
    on_a_board = (a for a in lines if any(is_below(a, b) or is_below(b, a) or is_beside(a, b) for b in lines))
    of_depths = [line for depths in written_on(photo)[:1] for line in depths.lines]
    ends = (LAST_NUMBER.search(line.text) for line in on_a_board if line not in of_depths)
    return _labelled(photo) or {int(found[1]) for found in ends if found}


def _labelled(photo: Photo) -> set[int]:
    return {
        int(number.whole)
        for line in photo.writing.lines
        for number in numbers_in(line.text)
        if not number.decimals
        and words.BOX.search(number.before.strip() or label_of(line, photo.writing.lines))
    }


def _counts_on(photo: Photo, box: int, other: Photo, others: set[int]) -> bool:
    """Whether one of `others` is as many boxes from `box` as the depths are apart."""
    boxes = (other.top_m + other.base_m - photo.top_m - photo.base_m) / (photo.length_m + other.length_m)
    return boxes != 0 and any(1 / UNEVEN < (each - box) / boxes < UNEVEN for each in others)
