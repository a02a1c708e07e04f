"""Which pair of numbers gives a name's depths: the one that chains from photo to photo."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lithoscope.drillcore.placing.name_ranges import Range, ranges_in

# The points that a range needs to be taken for depths.
LIKELY = 2


def weighed_ranges(names: Sequence[str], unit: str) -> list[list[Range]]:
    """The ranges in each name, with the points that its neighbours give them. `names` are in order."""
    slots: dict[tuple[str, int], list[tuple[int, Range]]] = defaultdict(list)
    for index, name in enumerate(names):
        for found in ranges_in(name, unit):
            slots[found.slot].append((index, found))
    ranges: list[list[Range]] = [[] for _ in names]
    for slot in slots.values():
        for (index, _), found in zip(slot, _weighed([found for _, found in slot]), strict=True):
            ranges[index].append(found)
    return ranges


def _weighed(slot: list[Range]) -> Iterator[Range]:
    steps = [_step(one, other) for one, other in pairwise(slot) if one.depths != other.depths]
    counts = 2 * steps.count("counts") > len(steps) + steps.count("meets")
    chains = steps.count("meets") > steps.count("overlaps")
    rising = [found for found in slot if found.length_m > 0]
    tops, bases = {found.from_m for found in rising}, {found.to_m for found in rising}
    for found in slot:
        if counts and found.whole:
            yield replace(found, points=min(found.points, LIKELY - 1), counts=True)
        elif chains:
            ends_met = (found.from_m in bases) + (found.to_m in tops)
            yield replace(found, points=found.points + 4 + 2 * ends_met, chains=True)
        else:
            yield found


def _step(one: Range, other: Range) -> str:
    """After "1-4", depths go on from where they ended, "4-7". Boxes and samples go on to the next, "5-8"."""
    is_next = one.whole and other.whole and one.whole[0] > 0 and one.whole[1] + 1 == other.whole[0]
    if is_next and (one.labelled or one.may_count):
        return "counts"
    if one.meets(other) or other.meets(one):
        return "meets"
    return "overlaps" if one.overlaps(other) else "apart"


def likeliest(ranges: list[Range]) -> list[Range]:
    """One name's likeliest range, and then its rivals, which leave it in doubt."""
    likely = [found for found in ranges if found.points >= LIKELY and not _is_outdone(found, ranges)]
    if not likely:
        possible = [found for found in ranges if found.points > 0 and found.length_m > 0]
        return sorted(possible, key=lambda found: (found.points, found.start))[-1:]
    best = max(likely, key=lambda found: (found.chains, not found.labelled, found.points))
    alike = (r for r in likely if r.chains == best.chains and (r.labelled == best.labelled or not r.chains))
    return [best, *(rival for rival in alike if rival.depths != best.depths and rival.points >= best.points)]


def _is_outdone(found: Range, ranges: list[Range]) -> bool:
    """By a likelier range that has some of the same figures."""
    return any(
        other.points > found.points and other.start < found.end and found.start < other.end
        for other in ranges
    )
