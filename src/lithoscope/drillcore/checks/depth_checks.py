"""Depths that the rock, the box numbers or the other photos of the hole contradict."""

from collections import defaultdict
from itertools import pairwise

from lithoscope.drillcore.checks.hole import Faults, Hole
from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.photo import Photo, overfills
from lithoscope.errors import listed

MOST_RIVALS = 20
# Depths may span so many times a photo's channels; at a hole's end, so many times the boxes beside it.
MOST_OVER_CHANNELS, MOST_OVER_NEIGHBOURS = 10, 2
CONFIRM = "Correct them, or confirm them by setting them in review."
TOO_LONG = "are far too long for one tray. Check them and --units, or place the lost core in review."


def unfit_depths(hole: Hole) -> Faults:
    yield from ((p, p.place.doubt) for p in hole.photos if p.place.doubt and not p.has_depths)
    for photo in (photo for photo in hole.photos if photo.has_depths):
        if photo.top_m < 0 or photo.length_m <= 0:
            yield hole.blame(photo, "do not run down the hole.")
        elif overfills(photo.solid_m, photo.length_m):
            solid = hole.options.show(photo.solid_m)
            yield hole.blame(photo, f"cannot hold its {solid} of solid core. Check them, and the scale.")
        elif photo.length_m > MOST_OVER_CHANNELS * max(photo.channels_m, 1) and not hole.has_loss(photo):
            yield hole.blame(photo, TOO_LONG)


def strays(hole: Hole) -> Faults:
    """Boxes whose depths meet no other's, and lie far from where their numbers put them."""
    boxes = sorted((p for p in hole.placed if p.place.box is not None), key=lambda p: p.place.box or 0)
    loose = {photo for photo in boxes if not hole.ends_met(photo) and photo.place.source != "review"}
    for before, photo, after in list(zip(boxes, boxes[1:], boxes[2:], strict=False)):
        if photo in loose and _in_order(before, after) and not _in_order(before, photo, after):
            boxes.remove(photo)
            yield hole.blame(photo, f"do not lie between those of {before.name} and {after.name}.")
    for (end, other), pair in ((boxes[:2], boxes[:2]), (boxes[:-3:-1], boxes[-2:])) if len(boxes) > 1 else ():
        # A box that the next by number bears out is trusted. If neither is, only their order can be wrong.
        is_trusted = hole.ends_met(other, by_number=True)
        is_wrong = (is_trusted or not hole.ends_met(other)) and not _in_order(*pair)
        is_far = is_trusted and _are_far_apart(*pair) and not hole.is_confirmed(end)
        if end in loose and (is_wrong or is_far):
            yield hole.blame(end, f"are too far from those of {other.name}. {CONFIRM}")


def _in_order(*boxes: Photo) -> bool:
    return all(a.place.box == b.place.box or a.top_m < b.base_m for a, b in pairwise(boxes))


def _are_far_apart(above: Photo, below: Photo) -> bool:
    """By more than one box, and two for each that is missing between them."""
    missing = abs((below.place.box or 0) - (above.place.box or 0) - 1)
    return below.top_m - above.base_m > (1 + 2 * missing) * max(above.length_m, below.length_m) + ROUNDING_M


def long_ends(hole: Hole) -> Faults:
    """No other box bears out the first one's top, or the last one's base."""
    for photo, *others in (hole.placed[:4], hole.placed[:-5:-1]) if len(hole.placed) > 2 else ():
        longest_m = max(photo.channels_m, *(other.length_m for other in others))
        is_open = hole.ends_met(photo) < 2 and not hole.is_confirmed(photo) and not hole.has_loss(photo)
        if is_open and photo.length_m > MOST_OVER_NEIGHBOURS * longest_m:
            yield hole.blame(photo, f"span far more than those of the boxes beside it. {CONFIRM}")


def overlaps(hole: Hole) -> Faults:
    """Of two photos that overlap, the one that the evidence blames, or else both."""
    rivals: dict[Photo, list[Photo]] = defaultdict(list)
    for at, photo in enumerate(hole.placed, 1):
        for below in hole.placed[at : at + MOST_RIVALS]:
            if below.top_m >= photo.base_m - ROUNDING_M:
                break
            rivals[photo].append(below)
            rivals[below].append(photo)

    def signs(photo: Photo, rival: Photo) -> int:
        return (len(rivals[photo]) > len(rivals[rival])) + _signs(photo, rival, hole)

    blamed = {photo for photo in rivals if photo in hole.faults or len(rivals[photo]) >= MOST_RIVALS}
    blamed |= {p for p in rivals if any(r not in blamed and signs(p, r) > signs(r, p) for r in rivals[p])}
    for photo, others in rivals.items():
        if photo in blamed or not blamed.issuperset(others):
            names = listed([other.name for other in others], 3)
            yield hole.blame(photo, f"overlap those of {names}. Correct or remove the wrong photo.")


def _signs(photo: Photo, rival: Photo, hole: Hole) -> int:
    """How many things say that the mistake is the photo's and not its rival's."""
    overlap_m = min(photo.base_m, rival.base_m) - max(photo.top_m, rival.top_m)
    spare_m, rivals_spare_m = (each.length_m - each.rock_m for each in (photo, rival))
    if overlap_m < 0.9 * max(photo.length_m, rival.length_m):
        # One end is mistyped: that of the photo which could give up the overlap and still hold its rock.
        has_room = spare_m > 0.75 * overlap_m and spare_m - rivals_spare_m > max(0.5 * overlap_m, 0.3)
        return has_room + (hole.ends_met(rival) == 2 > hole.ends_met(photo))
    # Both ends are another box's: those of the photo whose number does not fit there.
    return 2 * (hole.ends_met(rival, by_number=True) > hole.ends_met(photo, by_number=True))
