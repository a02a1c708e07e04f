"""Traces: a joint's branches, joined where one runs on into another, as lines that can be measured."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import cv2
import numpy as np

from lithoscope.inference.session import Floats
from lithoscope.inference.thinning import Mask, thin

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


# From a joint mask to its centre lines: a network of branches, one pixel wide, with no spurs.

Pixel = tuple[int, int]  # x, y
Branch = list[Pixel]
Links = dict[Pixel, set[Pixel]]

# A dead end is a spur unless it reaches this far beyond the joint that it leaves, plus that joint's width.
SPUR_PX = 6
# A hole no larger than a square this many times the joint's width is a chip in it, and not a block.
CHIP_WIDTHS = 2.5


def centre_lines(mask: Mask, shortest_px: float) -> Iterator[list[Branch]]:
    """The branches of each connected joint. Specks are wiped from `mask`, and chips in a joint filled."""
    outlines, family = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for outline, (*_, parent) in zip(outlines, family[0] if outlines else (), strict=True):
        if parent < 0:
            left, top, width, height = cv2.boundingRect(outline)
            part = mask[top : top + height, left : left + width]
            joint = _joint_at(part, outline[0, 0] - (left, top))
            if math.hypot(width, height) < shortest_px:
                part[joint] = False
                continue
            part |= (joint := _without_chips(joint))
            yield [[(x + left, y + top) for x, y in branch] for branch in _pruned(joint)]


def _joint_at(part: Mask, seed: np.ndarray) -> Mask:
    return cv2.floodFill(part.astype(np.uint8), None, seed.tolist(), (2,), flags=8)[1] == 2


def _without_chips(joint: Mask) -> Mask:
    outlines, family = cv2.findContours(joint.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    width_px = 2 * joint.sum() / (1 + sum(cv2.arcLength(outline, True) for outline in outlines))
    holes = (outline for outline, (*_, parent) in zip(outlines, family[0], strict=True) if parent >= 0)
    chips = [hole for hole in holes if cv2.contourArea(hole) < (CHIP_WIDTHS * width_px) ** 2]
    return cv2.fillPoly(joint.astype(np.uint8), chips, (1,)) > 0


def _pruned(joint: Mask) -> list[Branch]:
    links, framed = _links(thin(joint)), np.pad(joint, 1).view(np.uint8)
    radii_px = np.asarray(cv2.distanceTransform(framed, cv2.DIST_L2, 3), np.float32)[1:-1, 1:-1]
    while _cut_spurs(links, branches := list(_branches(links)), radii_px):
        pass
    for branch in branches:
        for _ in range(2):
            branch.reverse()
            if len(links.get(branch[-1], ())) == 1:
                branch += _run_out(branch, joint, radii_px)
    return branches


def _links(skeleton: Mask) -> Links:
    """Each pixel's neighbours. A diagonal counts only where there is no way round its corner."""
    links: Links = {(x, y): set() for y, x in np.argwhere(skeleton).tolist()}
    for (x, y), near in links.items():
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1)):
            other = x + dx, y + dy
            if other in links and not (dx and dy and ((x + dx, y) in links or (x, y + dy) in links)):
                near.add(other)
                links[other].add((x, y))
    return links


def _branches(links: Links) -> Iterator[Branch]:
    """From each end or fork to the next. A ring with neither begins and ends at any one of its pixels."""
    walked: Links = defaultdict(set)
    for start in sorted(links, key=lambda pixel: len(links[pixel]) == 2):
        while onward := links[start] - walked[start]:
            branch = [start]
            while onward and (len(branch) == 1 or len(links[branch[-1]]) == 2):
                here, there = branch[-1], min(onward)
                walked[here].add(there)
                walked[there].add(here)
                branch.append(there)
                onward = links[there] - walked[there]
            yield branch


def _cut_spurs(links: Links, branches: list[Branch], radii_px: Floats) -> bool:
    """Shortest first, so that of the two prongs at a joint's blunt end, one stays."""
    cut = False
    for branch in sorted(branches, key=len):
        fork, *spur = branch if len(links[branch[0]]) > 2 else branch[::-1]
        if (
            len(links[fork]) > 2
            and len(links[spur[-1]]) == 1
            and len(spur) < SPUR_PX + 3 * radii_px[fork[::-1]]
        ):
            links[fork].remove(spur[0])
            for pixel in spur:
                del links[pixel]
            cut = True
    return cut


def _run_out(branch: Branch, joint: Mask, radii_px: Floats) -> Branch:
    """Thinning stops half a joint's width short of its end. These pixels make that up."""
    end, radius_px = np.array(branch[-1]), float(radii_px[branch[-1][::-1]])
    heading = end - branch[-min(len(branch), round(4 + 2 * radius_px))]
    pixels = []
    for step in range(1, round(radius_px)):
        x, y = np.rint(end + step * heading / abs(heading).max()).astype(int).tolist()
        if not (0 <= x < joint.shape[1] and 0 <= y < len(joint) and joint[y, x]):
            break
        pixels.append((x, y))
    return pixels
