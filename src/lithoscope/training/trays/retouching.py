"""Changes to a strip's core: joints, shattering, and ink and tags, which might pass for joints."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.drillcore.reading.profile import RUBBLE, SOLID
from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.images import Pixels
from lithoscope.synthetic.markers import tag_face
from lithoscope.synthetic.markings import branch_of, paint_joint, roughened, stroke, wandering
from lithoscope.synthetic.paint import (
    INKS,
    Field,
    Layer,
    blurred,
    chance,
    colour,
    noise,
    pick,
    shifted,
    spread,
    to_pixels,
    to_planes,
)
from lithoscope.synthetic.rubble import voronoi_cells
from lithoscope.training.trays.targets import ANY_CLASS, JOINT, ROCK, SKELETON, TALL_PX, UNKNOWN, Target

AXIS_PX, RADIUS_PX = TALL_PX // 2, CORE_PX // 2


def jointed(rng: Generator, target: Target) -> Target:
    """Whether an added joint parts two pieces is left open, so it teaches tracing alone."""
    planes, joints, classes = to_planes(target.pixels), target.joints.copy(), target.classes.copy()
    solid = target.classes == 1 << SOLID
    for x in _places(rng, solid, 0.22):
        courses, width_px = [_course(rng, x, target.joints)], spread(rng, 0.7, 6)
        courses += [
            branch_of(rng, courses[0], CORE_PX * spread(rng, 0.4, 2)) for _ in range(rng.poisson(0.4))
        ]
        for course in (_on_core(course, solid) for course in courses):
            if len(course) > 8:
                mask, line = paint_joint(rng, planes, course, width_px)
                joints[(mask > 0) & (joints != SKELETON)], joints[line > 0] = JOINT, SKELETON
                crossing = mask[AXIS_PX - 4 : AXIS_PX + 4].max(axis=0)
                classes[cv2.dilate(crossing, np.ones(CORE_PX // 2)).ravel() > 0] = ANY_CLASS
            width_px = max(0.7, width_px * rng.uniform(0.4, 1))
    return replace(target, pixels=to_pixels(planes), joints=joints, classes=classes)


def shattered(rng: Generator, target: Target) -> Target:
    """With one piece in fragments that lie in place, none of which has the full diameter. That is rubble."""
    ends = np.flatnonzero(target.ends > 0.99)
    pieces = [
        (left, right)
        for left, right in pairwise(ends)
        if 0.8 < (right - left) / CORE_PX < 4 and np.mean(target.classes[left:right] == 1 << SOLID) > 0.85
    ]
    if not pieces:
        return target
    left, right = pick(rng, pieces)
    pixels, joints, classes, near = (each.copy() for each in vars(target).values())
    piece = np.s_[AXIS_PX - RADIUS_PX : AXIS_PX + RADIUS_PX, left:right]
    y, x = np.indices(size := joints[piece].shape, np.float32)
    wavy = (each + spread(rng, 0.5, 2.5) * noise(rng, size, 12) for each in (x, y))
    cells = voronoi_cells(rng, size, CORE_PX * spread(rng, 0.17, 0.36))
    cells = cv2.remap(cells, *wavy, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    dx, dy, tone = rng.normal(0, spread(rng, 0.5, 2), (3, 256)).astype(np.float32)[:, cells]
    moved = cv2.remap(pixels[piece], x + 2 * dx, y + 3 * dy, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    whole = cv2.morphologyEx(cells, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) == 0
    from_crack_px = cv2.distanceTransform(whole.view(np.uint8), cv2.DIST_L2, 3)
    half_px = spread(rng, 0.5, 2) * np.exp(0.5 * noise(rng, size, 20))
    light = 1 - rng.uniform(0.6, 0.9) * blurred((half_px + 0.5 - from_crack_px).clip(0, 1), 0.6)
    pixels[piece] = to_pixels(to_planes(moved) * light * np.exp(0.12 * tone))
    joints[:, left:right], classes[left:right] = UNKNOWN, 1 << RUBBLE
    for end, step in ((left, -1), (right, 1)):  # only solid core has ends
        if classes[np.clip(end + step * CORE_PX // 6, 0, len(classes) - 1)] != 1 << SOLID:
            near[max(0, end - CORE_PX // 5) : end + CORE_PX // 5] = 0
    return Target(pixels, joints, classes, near)


def seen_from_low_down(rng: Generator, target: Target) -> Target:
    """The near divider hides the core's lower side. The strip is centred on what still shows."""
    hidden_px, side = round(CORE_PX * rng.uniform(0.05, 0.3)), AXIS_PX + RADIUS_PX
    lines = np.delete(np.arange(TALL_PX), slice(side - hidden_px, side))
    lines = np.pad(lines, (hidden_px // 2, hidden_px - hidden_px // 2), "edge")
    return replace(target, pixels=target.pixels[lines], joints=target.joints[lines])


def inked(rng: Generator, target: Target) -> Target:
    """With a logger's ticks, rings and orientation lines."""
    planes, ink = to_planes(target.pixels), colour(rng, pick(rng, (INKS[0], INKS[0], *INKS)))
    across = np.linspace(-1, 1, 12)
    for x in _places(rng, target.classes == 1 << SOLID, 0.25):
        reach, bow = RADIUS_PX * rng.uniform(0.4, 1), rng.normal(0, 0.1)
        heading = rng.normal(np.pi / 2, pick(rng, (0.05, 0.05, 0.6)))
        if chance(rng, 0.25):
            reach, bow, heading = CORE_PX * spread(rng, 1, 5), rng.normal(0, 0.01), rng.normal(0, 0.015)
        line = reach * (across + 1j * bow * across**2) * np.exp(1j * heading) + complex(
            x, rng.normal(AXIS_PX, 6)
        )
        stroke(rng, planes, np.column_stack([line.real, line.imag]), ink, spread(rng, 1.2, 4.5))
    return replace(target, pixels=to_pixels(planes))


def tagged(rng: Generator, target: Target) -> Target:
    """With tags on the core, clear of the pieces' ends."""
    layer, joints = (
        Layer(to_planes(target.pixels), np.ones(target.joints.shape, np.float32)),
        target.joints.copy(),
    )
    whole = ((target.classes == 1 << SOLID) & (target.ends < 0.1)).astype(np.uint8)
    for x in _places(rng, cv2.erode(whole, np.ones(CORE_PX)).ravel() > 0, 0.25):
        centre = x, AXIS_PX + rng.uniform(-0.8, 0.6) * RADIUS_PX
        cover = layer.drop(tag_face(rng, CORE_PX), centre, rng.normal(0, 10))
        layer.planes *= 1 - blurred(shifted(cover, *rng.normal(0, 3, 2)), 1.2) * (1 - cover) * rng.uniform(
            0, 0.8
        )
        joints[cover > 0.5] = ROCK
    return replace(target, pixels=to_pixels(layer.planes), joints=joints)


def _places(rng: Generator, columns: Field, per_diameter: float) -> Field:
    free = np.flatnonzero(columns)
    return rng.choice(free, rng.poisson(per_diameter * len(free) / CORE_PX))


def _course(rng: Generator, x: float, joints: Pixels) -> Field:
    """A slanting plane's ellipse, a splay off a joint, or a crack along the core or off its side."""
    kind, length_px = rng.random(), CORE_PX * spread(rng, 0.5, 4)
    if kind < 0.4:
        slope, apex = 1 / np.tan(np.radians(spread(rng, 12, 65))), rng.uniform(0, 2 * np.pi)
        round_core = np.linspace(-np.pi / 2, np.pi / 2, round(35 * np.hypot(1.5, slope)))
        along = slope * (np.cos(round_core - apex) - np.cos(apex))
        return roughened(rng, (x, AXIS_PX) + RADIUS_PX * np.column_stack([along, np.sin(round_core)]))
    heading = np.pi * chance(rng, 0.5)
    if kind < 0.7 and len(traced := np.argwhere(joints == SKELETON)):
        return wandering(rng, rng.choice(traced)[::-1], heading + rng.normal(0, 0.55), length_px)
    if kind < 0.82:
        start = np.array([x, AXIS_PX + RADIUS_PX * rng.uniform(-0.7, 0.7)])
        return wandering(rng, start, heading + rng.normal(0, 0.12), 1.5 * length_px)
    side = pick(rng, (-1, 1))
    inwards = -side * (np.pi / 2 + pick(rng, (-1, 1)) * rng.uniform(0, 1.35))
    return wandering(rng, np.array([x, AXIS_PX + side * (RADIUS_PX - 2)]), inwards, length_px)


def _on_core(course: Field, solid: Field) -> Field:
    """The longest part of a course that lies on solid core."""
    x, y = course.T
    inside = (abs(y - AXIS_PX) < RADIUS_PX - 1) & (np.interp(x, np.arange(len(solid)), solid, 0, 0) > 0.5)
    runs = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    return max((course[first:last] for first, last in runs), key=len, default=course[:0])
