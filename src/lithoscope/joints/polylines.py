"""Traces: a joint's branches, joined where one runs on into another, as lines that can be measured."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import cv2
import numpy as np

from lithoscope.inference.thinning import Mask
from lithoscope.joints.centre_lines import Branch, Pixel, centre_lines

# A line keeps this close to its pixels, which takes out their steps: those would add up to 8 % to its length.
TOLERANCE_PX = 1.0
# At a fork a trace runs on into the branch that turns least, over HEADING_PX, unless that is a corner.
HEADING_PX, CORNER_DEG = 20, 50


@dataclass(frozen=True)
class Trace:
    """`points` are pixels' columns and rows."""

    points: tuple[Pixel, ...]

    @property
    def length_px(self) -> float:
        return sum(math.dist(*pair) for pair in pairwise(self.points))

    @property
    def angle_deg(self) -> float:
        """Of the line from end to end, anticlockwise from the image's horizontal: 0 to under 180.

        >>> Trace(((0, 10), (10, 0))).angle_deg
        45.0
        """
        (x0, y0), (x1, y1) = self.points[0], self.points[-1]
        return round(math.degrees(math.atan2(y0 - y1, x1 - x0)), 1) % 180


def traces_of(mask: Mask, shortest_px: float) -> tuple[Mask, list[Trace]]:
    """A mask's skeleton, and its traces with the longest first. The mask is tidied to match."""
    skeleton, traces = np.zeros_like(mask), list[Trace]()
    for branches in centre_lines(mask, shortest_px):
        for branch in branches:
            skeleton[*np.array(branch).T[::-1]] = True
        traces += map(_simplified, _chains([half for branch in branches for half in _opened(branch)]))
    return skeleton, sorted(traces, key=lambda trace: -trace.length_px)


def _opened(branch: Branch) -> list[Branch]:
    """A ring round a block is two traces."""
    half = len(branch) // 2
    return [branch[: half + 1], branch[half:]] if branch[0] == branch[-1] else [branch]


def _chains(branches: list[Branch]) -> list[list[Branch]]:
    """Straightest joins first. Two chains that meet twice stay apart, so none closes or crosses itself."""
    chains = {number: [branch] for number, branch in enumerate(branches)}
    owners = list(chains)
    for _, fork, *pair in sorted(_joins(branches)):
        kept, gone = (owners[number] for number in pair)
        first, second = _ending_at(chains[kept], fork), _ending_at(chains[gone], fork)
        if first and second and _forks(first) & _forks(second) == {fork}:
            chains[kept] = first + _reversed(second)
            owners = [kept if owner == gone else owner for owner in owners]
            del chains[gone]
    return list(chains.values())


def _joins(branches: list[Branch]) -> Iterator[tuple[float, Pixel, int, int]]:
    """The turn, the fork and the two branches of each way to run on."""
    leaving = defaultdict(list)
    for number, branch in enumerate(branches):
        for (x0, y0), *_, (x1, y1) in (branch[:HEADING_PX], branch[::-1][:HEADING_PX]):
            leaving[x0, y0].append((number, math.degrees(math.atan2(y1 - y0, x1 - x0))))
    for fork, ways in leaving.items():
        for (first, heading), (second, other) in combinations(ways, 2):
            if (turn_deg := abs((heading - other) % 360 - 180)) < CORNER_DEG:
                yield turn_deg, fork, first, second


def _ending_at(chain: list[Branch], fork: Pixel) -> list[Branch]:
    """The chain, turned so as to end at the fork. Empty if it runs through it."""
    return chain if chain[-1][-1] == fork else _reversed(chain) if chain[0][0] == fork else []


def _reversed(chain: list[Branch]) -> list[Branch]:
    return [branch[::-1] for branch in reversed(chain)]


def _forks(chain: list[Branch]) -> set[Pixel]:
    return {end for branch in chain for end in (branch[0], branch[-1])}


def _simplified(chain: list[Branch]) -> Trace:
    """Every fork stays a point of each trace through it, so that traces meet exactly."""
    parts = (cv2.approxPolyDP(np.array(branch, np.int32), TOLERANCE_PX, False)[1:, 0] for branch in chain)
    return Trace((chain[0][0], *((x, y) for part in parts for x, y in part.tolist())))
