"""From a joint mask to its centre lines: a network of branches, one pixel wide, with no spurs."""

import math
from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from lithoscope.inference.session import Floats
from lithoscope.inference.thinning import Mask, thin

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
