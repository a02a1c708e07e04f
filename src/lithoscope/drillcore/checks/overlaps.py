"""Photos of one hole whose depths contradict each other, and which of them is to blame."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from lithoscope.drillcore.records.drilling import ROUNDING_M
from lithoscope.drillcore.records.photo import Photo

MOST_RIVALS = 20
MOST_LISTED = 3


def depths_text(photo: Photo) -> str:
    return f"{photo.top_m:.10g}-{photo.base_m:.10g} m"


def listed(photos: Sequence[Photo], count: int | None = None) -> str:
    names = [photo.name for photo in photos[:MOST_LISTED]]
    more = (count or len(photos)) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


def order_faults(hole: Sequence[Photo]) -> Iterator[tuple[Photo, str]]:
    """Boxes that lie outside their two neighbours by number, and whose depths no other box bears out."""
    boxes = sorted((p for p in hole if p.place.box is not None), key=lambda photo: photo.place.box or 0)
    strays = [
        (before, photo, after)
        for before, photo, after in zip(boxes, boxes[1:], boxes[2:], strict=False)
        if before.place.box != photo.place.box != after.place.box
        and before.top_m < after.top_m
        and (photo.base_m <= before.top_m or photo.top_m >= after.base_m)
    ]
    if not strays:
        return
    borne_out = _ends_borne_out(hole)
    for before, photo, after in strays:
        if not borne_out[photo] and not _fills_a_gap(photo, hole):
            yield photo, f"The depths {depths_text(photo)} do not lie between {before.name} and {after.name}."


def _fills_a_gap(photo: Photo, hole: Sequence[Photo]) -> bool:
    """Then it is the box's number that was mistyped."""
    at = bisect_left(hole, photo.top_m, key=lambda other: other.top_m)
    if not 0 < at < len(hole) - 1:
        return False
    return max(abs(hole[at - 1].base_m - photo.top_m), abs(hole[at + 1].top_m - photo.base_m)) <= ROUNDING_M


def overlap_faults(hole: Sequence[Photo], suspect: Collection[Photo]) -> Iterator[tuple[Photo, str]]:
    """Of two photos that overlap, the one that the evidence blames, or else both. `hole` is in order."""
    rivals: dict[Photo, list[Photo]] = defaultdict(list)
    for index, photo in enumerate(hole):
        for below in hole[index + 1 : index + 1 + MOST_RIVALS]:
            if below.top_m >= photo.base_m - ROUNDING_M:
                break
            rivals[photo].append(below)
            rivals[below].append(photo)
    if not rivals:
        return
    borne_out = _ends_borne_out(hole)

    def evidence_against(photo: Photo, rival: Photo) -> int:
        overlap_m = min(photo.base_m, rival.base_m) - max(photo.top_m, rival.top_m)
        spare_m, rivals_spare_m = (each.length_m - each.rock_m for each in (photo, rival))
        numbered = photo.place.box is not None and rival.place.box is not None
        # Could the photo give up the overlap and still hold its rock? Of equal depths, that tells nothing.
        could_shorten = spare_m > 0.75 * overlap_m and spare_m - rivals_spare_m > max(0.5 * overlap_m, 0.3)
        return (
            (len(rivals[photo]) > max(1, len(rivals[rival])))
            + (could_shorten and not _same_depths(photo, rival))
            + (borne_out[rival] == 2 > borne_out[photo]) * (2 if numbered else 1)
            + (numbered and borne_out[rival] > 0 == borne_out[photo])
        )

    def balance(photo: Photo, rival: Photo) -> int:
        return evidence_against(photo, rival) - evidence_against(rival, photo)

    blamed = {*suspect, *(photo for photo, others in rivals.items() if len(others) >= MOST_RIVALS)}
    blamed |= {
        p for p, others in rivals.items() if any(o not in blamed and balance(p, o) > 0 for o in others)
    }
    for photo, others in rivals.items():
        if photo in blamed or not blamed.issuperset(others):
            same = all(_same_depths(photo, other) for other in others)
            hint = " If these show one box, name them wet and dry, or leave one out." if same else ""
            yield photo, f"The depths {depths_text(photo)} overlap those of {listed(others)}.{hint}"


def _same_depths(one: Photo, other: Photo) -> bool:
    return (one.top_m, one.base_m) == (other.top_m, other.base_m)


def _ends_borne_out(hole: Sequence[Photo]) -> dict[Photo, int]:
    """How many of each photo's ends meet the box before or after it, or the collar."""

    def end(depth_m: float, box: int | None, step: int = 0) -> tuple[float, int | None]:
        return round(depth_m, 2), None if box is None else box + step

    tops = {end(photo.top_m, photo.place.box) for photo in hole}
    bases = {end(photo.base_m, photo.place.box) for photo in hole} | {(0, None), (0, 0), (0, -1)}
    return {
        p: (end(p.top_m, p.place.box, -1) in bases) + (end(p.base_m, p.place.box, 1) in tops) for p in hole
    }
