"""How the other boxes of a hole bear on one box's depths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lithoscope.drillcore.placing.claims import NONE_RIGHT, Claim

# The odds grow by MEETS for an end that another box shares. They fall for a box that overlaps another, and
# for one that is out of order between two that were photographed in order.
MEETS, OVERLAPS, OUT_OF_ORDER = 20, 0.2, 0.1
# The chance that a reading needs to be kept.
SURE = 0.85
SAME_DEPTH_M, NEARBY = 0.02, 3


class Neighbours:
    """`claims` has each photo's, in the order of their names."""

    def __init__(self, claims: Sequence[Sequence[Claim]]) -> None:
        self._tops: dict[float, dict[int, float]] = defaultdict(dict)
        self._bases: dict[float, dict[int, float]] = defaultdict(dict)
        for index, own in enumerate(claims):
            for claim in shares(own):
                for ends, depth in zip((self._tops, self._bases), claim.ends, strict=True):
                    ends[depth][index] = ends[depth].get(index, 0) + claim.odds
        met = [
            shares([replace(c, odds=c.odds * self.meet(i, c)) for c in own]) for i, own in enumerate(claims)
        ]
        self._likely = {index: own[0] for index, own in enumerate(met) if own and own[0].odds > SURE}
        self._in_turn = sorted(self._likely)
        self._by_depth = sorted((claim.ends, index) for index, claim in self._likely.items())

    def bearing(self, index: int, claim: Claim) -> float:
        overlap = OVERLAPS if self._overlaps(index, claim) else 1
        return self.meet(index, claim) * overlap * (OUT_OF_ORDER if self._is_astray(index, claim) else 1)

    def meet(self, index: int, claim: Claim) -> float:
        odds = 1.0
        for ends, depth in zip((self._bases, self._tops), claim.ends, strict=True):
            odds *= 1 + MEETS * max(
                (p for other, p in ends.get(depth, {}).items() if other != index), default=0
            )
        return odds

    def _overlaps(self, index: int, claim: Claim) -> bool:
        at = bisect_left(self._by_depth, (claim.ends, index))
        return any(
            other != index
            and ends != claim.ends
            and min(ends[1], claim.to_m) - max(ends[0], claim.from_m) > SAME_DEPTH_M
            for ends, other in self._by_depth[max(0, at - NEARBY) : at + NEARBY]
        )

    def _is_astray(self, index: int, claim: Claim) -> bool:
        before, after = bisect_left(self._in_turn, index) - 1, bisect_left(self._in_turn, index + 1)
        if before < 0 or after == len(self._in_turn):
            return False
        above, below = (self._likely[self._in_turn[at]] for at in (before, after))
        return above.from_m < below.from_m and not above.from_m <= claim.from_m <= below.from_m


def shares(claims: Sequence[Claim]) -> list[Claim]:
    """Each with its chance for its odds, the likeliest first.

    A board gives its depths once. So beside a good reading, a poor one of other lines counts for still less.
    """
    ranked = sorted((claim for claim in claims if claim.odds > 0), key=lambda claim: -claim.odds)
    odds = [
        claim.odds * (1 if _of_one_text(claim, ranked[0]) else claim.odds / ranked[0].odds)
        for claim in ranked
    ]
    return [
        replace(claim, odds=each / (NONE_RIGHT + sum(odds))) for claim, each in zip(ranked, odds, strict=True)
    ]


def _of_one_text(one: Claim, other: Claim) -> bool:
    return not (one.written and other.written) or not set(one.written.lines).isdisjoint(other.written.lines)
