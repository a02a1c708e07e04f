"""How well joint sets and domains are found in simulated holes.

python benchmarks/joint_sets.py [HOLES] [SEED]

Each hole has 60 joints of one to four sets, whose poles are at least 45 degrees apart. They scatter by 10
degrees in each direction, and the hole meets them in proportion to the sine of their alpha.
A "steep" set dips at 80 to 90 degrees. Spacings are known exactly, so their errors are the method's own.
"""

import math
import sys

import numpy as np

from lithoscope.drillcore.indices.domains import change_points
from lithoscope.drillcore.indices.joint_sets import mean_of, poles_of, set_numbers, weights_of
from lithoscope.drillcore.indices.ratings import Tally
from lithoscope.drillcore.records.log import Contact

JOINTS, SCATTER_DEG, APART_DEG, LEAST_ALPHA_DEG = 60, 10, 45, 20
AXIS = np.array([0.5, 0, -math.sqrt(0.75)])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def joint_of(pole):
    east, north, up = pole * np.sign(pole[2])
    dip, direction = math.degrees(math.acos(up)), math.degrees(math.atan2(east, north)) % 360
    alpha = math.degrees(math.asin(min(1, abs(pole @ AXIS))))
    return Contact(
        "", "", 1, 0, (0, 0), "natural", 1, alpha_deg=alpha, dip_deg=dip, dip_direction_deg=direction
    )


def met(rng, poles, count):
    """Those of the poles that the hole meets, and the share that it does."""
    chances = np.abs(poles @ AXIS)
    return poles[rng.choice(len(poles), count, p=chances / chances.sum())], chances.mean()


def means_of(rng, count, is_steep):
    while True:
        means = unit(rng.normal(size=(count, 3)))
        apart = np.abs(means @ means.T)[np.triu_indices(count, 1)] < math.cos(math.radians(APART_DEG))
        is_seen = np.abs(means @ AXIS) > math.sin(math.radians(LEAST_ALPHA_DEG))
        if apart.all() and is_seen.all() and (not is_steep or abs(means[0, 2]) < 0.17):
            return means


def trial(rng, count, is_steep):
    """Whether the count is right, and then each set's error of direction and of spacing."""
    means, joints, frequencies = means_of(rng, count, is_steep), [], []
    for mean in means:
        spread = rng.normal(0, math.radians(SCATTER_DEG), (2000, 3))
        poles, share = met(rng, unit(mean + spread - np.outer(spread @ mean, mean)), JOINTS // count)
        joints += map(joint_of, poles)
        frequencies.append(len(poles) / share)
    numbers = set_numbers(joints)
    errors = []
    for number in range(1, max(numbers) + 1):
        own = [joint for joint, its in zip(joints, numbers, strict=True) if its == number]
        dip, direction, _ = mean_of(own)
        near = np.abs(
            means
            @ poles_of([Contact("", "", 1, 0, (0, 0), None, 1, dip_deg=dip, dip_direction_deg=direction)])[0]
        )
        if not is_steep or near.argmax() == 0:
            errors.append(
                (
                    math.degrees(math.acos(min(1, near.max()))),
                    frequencies[near.argmax()] / weights_of(own).sum() - 1,
                )
            )
    return max(numbers) == count, errors


def cells_of(rng, stretches):
    """Metres of core with random joints. Each stretch has its length and its joints a metre."""
    cells = []
    for length_m, per_m in stretches:
        ends = np.sort(np.r_[0, rng.uniform(0, length_m, rng.poisson(length_m * per_m)), length_m])
        sound = np.r_[0, np.cumsum(np.diff(ends) * (np.diff(ends) >= 0.1))]
        sounds = np.diff(np.interp(range(length_m + 1), ends, sound))
        counts = np.histogram(ends[1:-1], range(length_m + 1))[0]
        cells += [(1, Tally(1, sound_m=a, fractures=b)) for a, b in zip(sounds, counts, strict=True)]
    return cells


def main(holes=200, seed=0):
    rng = np.random.default_rng(seed)
    print("| Sets | Right number | Means within 5° | Median error | Spacing within 20 % |")
    print("|---|--:|--:|--:|--:|")
    for count, is_steep in [(1, False), (2, False), (3, False), (4, False), (3, True)]:
        trials = [trial(rng, count, is_steep) for _ in range(holes)]
        angles, spacings = np.array([each for is_right, errors in trials if is_right for each in errors]).T
        print(
            f"| {count}{', for a steep one' * is_steep} | {np.mean([right for right, _ in trials]):.0%} "
            f"| {np.mean(angles < 5):.0%} | {np.median(angles):.1f}° | {np.mean(abs(spacings) < 0.2):.0%} |"
        )
    for count in (15, 60, 300):
        evenly = (unit(rng.normal(size=(2000, 3))) for _ in range(holes))
        found = [any(set_numbers(list(map(joint_of, met(rng, poles, count)[0])))) for poles in evenly]
        print(f"{count} random joints give a set in {np.mean(found):.1%} of holes.")
    false = [bool(change_points(cells_of(rng, [(60, rng.uniform(1, 25))]))) for _ in range(holes)]
    print(f"60 m of one ground gets a boundary in {np.mean(false):.1%} of holes.")
    for broken in (10, 16):
        found = [change_points(cells_of(rng, [(20, 4), (10, broken), (20, 4)])) for _ in range(holes)]
        right = [len(each) == 2 and max(abs(np.subtract(each, (20, 30)))) <= 1 for each in found]
        print(f"10 m at {broken} joints a metre, among 4, is bounded to a metre in {np.mean(right):.0%}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
