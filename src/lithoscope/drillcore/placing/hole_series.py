"""Which hole each of a camera's photos is of, where a board may be illegible, misread or miswritten."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lithoscope.drillcore.placing.claims import Claim


@dataclass(frozen=True)
class Read:
    """What one board seems to say. Its `hole` may be empty."""

    hole: str
    is_clear: bool
    depths: Claim | None


def holes_in_series(read: Sequence[Read]) -> list[str]:
    """`read` is in the order in which the photos were taken."""
    holes = list(_from_neighbours(read))
    boxes = defaultdict(set)
    for hole, each in zip(holes, read, strict=True):
        if each.depths:
            boxes[hole].add(each.depths.ends)
    # A name is left on the board from box to box, and so may be misread in many.
    renamed = {}
    for (hole, above), (other, below) in pairwise(zip(holes, read, strict=True)):
        meet = above.depths and below.depths and above.depths.ends[1] == below.depths.ends[0]
        if meet and len(boxes[hole]) != len(boxes[other]) and not _overlap(boxes[hole], boxes[other]):
            lesser, greater = sorted((hole, other), key=lambda name: len(boxes[name]))
            renamed[lesser] = greater or lesser
    return [renamed.get(hole, hole) for hole in holes]


def _overlap(some: set[tuple[float, float]], others: set[tuple[float, float]]) -> bool:
    return any(below[0] < above[1] for above, below in pairwise(sorted([*some, *others])))


def _from_neighbours(read: Sequence[Read]) -> Iterator[str]:
    """A board alone takes the hole of the boxes that it lies among."""
    counts = Counter(each.hole for each in read)
    firm = [each if each.hole and (counts[each.hole] > 1 or each.is_clear) else None for each in read]
    before, after = list(_last_before(firm)), list(_last_before(firm[::-1]))[::-1]
    for each, is_firm, above, below in zip(read, firm, before, after, strict=True):
        sides = (above, _follows(above, each)), (below, _follows(each, below))
        holes = {other.hole for other, is_next in sides if other and is_next}
        if above and below and above.hole == below.hole and (not is_firm or _fills_gap(each, above, below)):
            yield above.hole
        else:
            yield holes.pop() if not is_firm and len(holes) == 1 else each.hole


def _last_before(read: Sequence[Read | None]) -> Iterator[Read | None]:
    last = None
    for each in read:
        yield last
        last = each or last


def _follows(above: Read | None, below: Read | None) -> bool:
    """Whether both may be of one hole, in this order."""
    if not above or not below:
        return False
    return not (above.depths and below.depths) or above.depths.from_m <= below.depths.from_m


def _fills_gap(each: Read, above: Read, below: Read) -> bool:
    """Whether a box lies between two others and meets one of them."""
    if not (each.depths and above.depths and below.depths):
        return False
    gaps = each.depths.ends[0] - above.depths.ends[1], below.depths.ends[0] - each.depths.ends[1]
    return min(gaps) == 0
