"""The chance of each hole and depth for a series of boxes, by the forward-backward algorithm.

This is a hidden Markov model. Its state is the hole, the ground's recovery, and the depth on a fine grid.
Within a box the depth advances as `fit` says, and each landmark weighs it. From one photo to the next, the
step is to the next box, past missing boxes, to a twin, to a new hole, or to a photo that belongs elsewhere.
Two photos may also be swapped.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise, product
from typing import NamedTuple

import numpy as np

from lithoscope.drillcore.placing.evidence import ON_A_MARKER, ONE_END, Box, Landmark, Order
from lithoscope.drillcore.placing.fit import GROUND_SHARES, Values, fit, ground_changes
from lithoscope.drillcore.placing.grid import CELL_M, Grid
from lithoscope.drillcore.records.drilling import Run


class Verdict(NamedTuple):
    """A box's likeliest place. It has the chance `exact` of just these depths, `near` of being within a
    metre of them, and `about` of being within most of a box.

    `range` is the number of the box's range that has these depths, if one has.
    """

    hole: str
    top_m: float
    base_m: float
    exact: float
    near: float
    about: float
    hole_chance: float
    twin_chance: float
    range: int | None


class Steps(NamedTuple):
    """The chance of each step between two photos, against that of the next box."""

    missing: float
    far_below: float
    far_above: float
    new_hole: float
    elsewhere: float
    swapped: float
    twin: float


STEPS: dict[Order, Steps] = {
    # Box numbers that follow on.
    "number": Steps(2e-3, 1e-7, 1e-8, 1e-3, 1e-4, 0, 0),
    # Photos in the order of the depths in their names, which may be any few of a hole's.
    "depth": Steps(0.2, 1.0, 1e-6, 0.03, 1e-3, 0, 0),
    "camera": Steps(0.1, 0.1, 3e-3, 0.03, 5e-3, 0.02, 0.03),
    # A photo whose neighbours are not those that it was taken between.
    "none": Steps(0.2, 0.2, 0.1, 0.03, 1.0, 0.02, 0),
}
# Before any landmark is read, a box is as likely to start in one cell as in any of so many others.
CELLS, MARGIN_M = 3000, 15
# Written depths may leave out a little core that was lost between two boxes.
SMALL_GAP, SMALL_GAP_CELLS = 0.05, 5
# Where box numbers skip, they may just be mistyped.
MISNUMBERED, MOST_SKIPPED = 0.02, 8
# The odds that a series starts where its hole does, with box 1 and with no numbers; and ends with the runs.
FIRST_BOX, AT_COLLAR, AT_END = 50.0, 0.5, 150.0
# The odds of a depth that the runs do not reach, and of a new hole whose name is not read.
BEYOND_RUNS, NAMELESS = 0.2, 0.05
# Cells to either side, within which depths are near, and within which they are at least of the right box.
NEAR_CELLS, ABOUT_CELLS = 9, 20

# An operator carries a belief down the hole or, transposed, up it. A belief is holes x ground x cells.
Operator = Callable[[Values, bool], Values]
# The box above or below a series, whose place is settled: its hole, the depth of its nearer end, and itself.
Anchor = tuple[str, float, Box] | None


@lru_cache(maxsize=2048)
def verdicts(
    boxes: tuple[Box, ...],
    above: Anchor,
    below: Anchor,
    runs: tuple[tuple[str, tuple[Run, ...]], ...],
    bulking: float,
) -> list[Verdict]:
    """`runs` has each hole that the boxes may be of. The last may stand for several that have no name."""
    model, count = _Model(boxes, above, below, dict(runs), bulking), len(boxes)
    # Each belief is that below a photo. It is scaled to sum to 1, and kept with the log of its scale.
    down = [_scaled(model.start())]
    for end in range(1, count + 1):
        routes = model.routes(end)
        down.append(_summed([(_carried(down[at][0], ops, False)[-1], down[at][1]) for at, ops, _ in routes]))
    last, scale = _scaled(model.end())
    total = math.log((down[count][0] * last).sum()) + down[count][1] + scale
    ups: list[list[tuple[Values, float]]] = [[] for _ in range(count)] + [[(last, scale)]]
    found, tallies = [], dict[int, _Tally]()
    for end in range(count, 0, -1):
        up, up_scale = _summed(ups.pop())
        for at, operators, shown in model.routes(end):
            before, after = _carried(down[at][0], operators, False), _carried(up, operators, True)[::-1]
            ups[at].append((after[0], up_scale))
            weight = math.exp(min(600, down[at][1] + up_scale - total))
            for number, (box, role) in enumerate(shown):
                ends = [weight * (before[i] * after[i]).sum(axis=1) for i in (2 * number + 1, 2 * number + 2)]
                tallies.setdefault(box, _Tally()).add(role, *ends)
        found.append(tallies.pop(end - 1).verdict(boxes[end - 1], model.grid))
    return found[::-1]


def _carried(belief: Values, operators: Sequence[Operator], upwards: bool) -> list[Values]:
    """The belief, and what it becomes after each operator."""
    beliefs = [belief]
    for operator in operators[:: -1 if upwards else 1]:
        beliefs.append(operator(beliefs[-1], upwards))
    return beliefs


def _scaled(belief: Values) -> tuple[Values, float]:
    return belief / belief.sum(), math.log(belief.sum())


def _summed(beliefs: Sequence[tuple[Values, float]]) -> tuple[Values, float]:
    most = max(scale for _, scale in beliefs)
    belief, scale = _scaled(sum((each * math.exp(scale - most) for each, scale in beliefs), np.zeros(1)))
    return belief, most + scale


class _Tally:
    """The chance of each hole and cell for one box's top and base, summed over the routes that pass it."""

    def __init__(self) -> None:
        self.ends, self.holes, self.twin = np.zeros(1), np.zeros(1), 0.0

    def add(self, role: str, top: Values, base: Values) -> None:
        self.holes = self.holes + base.sum(axis=1)
        self.ends = self.ends + np.array([top, base]) * (role == "box")
        self.twin += float(base.sum()) * (role == "twin")

    def verdict(self, box: Box, grid: Grid) -> Verdict:
        hole, cells, chances_by_end = int(self.holes.argmax()), [], []
        reach = max(NEAR_CELLS, min(ABOUT_CELLS, round(0.7 * box.length_m / CELL_M)))
        for chances in self.ends[:, hole]:
            around = np.convolve(chances, np.ones(2 * NEAR_CELLS + 1), "same")
            first = max(0, int(around.argmax()) - NEAR_CELLS)
            sums = chances[first : first + 2 * NEAR_CELLS + 1].cumsum()
            cells.append(median := first + int(sums.searchsorted(sums[-1] / 2)))
            about = chances[max(0, median - reach) : median + reach + 1].sum()
            chances_by_end.append((chances[median], around[median], about))
        top_m, base_m = grid.depth_m(hole, cells[0], max), grid.depth_m(hole, cells[1], min)
        fitting = [at for at, own in enumerate(box.ranges) if grid.index(hole, own[:2]).tolist() == cells]
        written = min(fitting, key=lambda at: math.dist(box.ranges[at][:2], (top_m, base_m)), default=None)
        exact, near, about = np.min(chances_by_end, axis=0).tolist()
        hole_chance = float(self.holes[hole])
        return Verdict(grid.holes[hole], top_m, base_m, exact, near, about, hole_chance, self.twin, written)


class _Model:
    def __init__(
        self,
        boxes: Sequence[Box],
        above: Anchor,
        below: Anchor,
        runs: dict[str, tuple[Run, ...]],
        bulking: float,
    ) -> None:
        self.boxes, self.above, self.below, self.bulking = boxes, above, below, bulking
        # The depth can stray from all that is written for as long as no box has a plain name or board.
        unwritten = (own for is_plain, own in groupby(boxes, lambda box: box.is_plain) if not is_plain)
        stray_m = max((sum(box.length_m for box in own) for own in unwritten), default=0)
        reach_m = 1.5 * (stray_m + max(box.length_m for box in boxes)) + MARGIN_M
        self.grid = Grid(runs, self._written_m(), reach_m, 0 if above or below else CELLS)
        # A hole may give way to any other. One whose name is not read is rare, but may follow its like.
        self.other_holes = 1 - np.eye(len(runs))
        if any(box.holes[-1][1] == 1 for box in boxes):
            self.other_holes[:, -1] = NAMELESS

    def _written_m(self) -> list[float]:
        """A marker's depth that is far from all others has no second witness, and needs no cells."""
        landmarks = (landmark for box in self.boxes for reading in box.readings for landmark in reading)
        written = [depth for landmark in landmarks for depth in landmark.depths]
        written += [
            (end_m, max(own[2], ONE_END)) for box in self.boxes for own in box.ranges for end_m in own[:2]
        ]
        written += [(anchor[1], math.inf) for anchor in (self.above, self.below) if anchor]
        pairs = pairwise(sorted({depth_m for depth_m, _ in written}))
        near_m = {depth_m for pair in pairs if pair[1] - pair[0] < 2 * MARGIN_M for depth_m in pair}
        written.sort(key=lambda each: each[1])
        return [depth_m for depth_m, odds in written if depth_m in near_m or odds > max(ON_A_MARKER)]

    def start(self) -> Values:
        if self.above:
            return self.grid.at(*self.above[:2])[:, None] * GROUND_SHARES[:, None]
        return self._entry(self.boxes[0])

    def end(self) -> Values:
        if self.below:
            belief = self.grid.at(*self.below[:2])[:, None] * np.ones((2, 1))
            return self._step(self.boxes[-1], self.below[2], self.below[2], belief, True)
        odds = BEYOND_RUNS**self.grid.beyond_runs + AT_END * self.grid.last_run
        return np.asarray((odds**0 if self.boxes[-1].is_plain else odds)[:, None] * np.ones((2, 1)))

    def _entry(self, box: Box) -> Values:
        """Where a hole's first photo may start."""
        at_collar = AT_COLLAR if box.number is None else FIRST_BOX if box.number <= 1 else MISNUMBERED
        cells = (
            BEYOND_RUNS ** (self.grid.beyond_runs * (not box.is_plain)) / CELLS + at_collar * self.grid.collar
        )
        return np.asarray(cells[:, None] * GROUND_SHARES[:, None] / (1 + at_collar))

    def routes(self, end: int) -> Iterator[tuple[int, list[Operator], list[tuple[int, str]]]]:
        """The ways to have passed `end` photos: how many came before, the operators, and the photos' roles.

        Each photo has two operators, which lead to its top and then to its base.
        """
        box, last = self.boxes[end - 1], self._before(end - 1)
        steps, through = self._steps(last, box)[0], partial(self._through, box)
        yield end - 1, [partial(self._step, last, box, box), through], [(end - 1, "box")]
        holes = self._hole_odds(box)
        for role, odds in {"elsewhere": steps.elsewhere, "twin": steps.twin * box.likeness}.items():
            if odds:
                yield end - 1, [_times(odds), _times(holes)], [(end - 1, role)]
        if last and end > 1 and steps.swapped:
            into, back = partial(self._step, self._before(end - 2), last, box), partial(self._through, last)
            yield end - 2, [into, through, _times(steps.swapped), back], [(end - 1, "box"), (end - 2, "box")]

    def _before(self, at: int) -> Box | None:
        return self.boxes[at - 1] if at else self.above[2] if self.above else None

    def _steps(self, last: Box | None, box: Box) -> tuple[Steps, int]:
        """With the count of boxes that their numbers skip."""
        if last is None or last.number is None or box.number is None or box.order == "none":
            return STEPS[box.order], 0
        skipped = box.number - last.number - 1
        if skipped == -1:
            return STEPS["none"]._replace(twin=1), 0
        return (STEPS["number"], skipped) if 0 <= skipped <= MOST_SKIPPED else (STEPS["none"], 0)

    def _step(self, last: Box | None, box: Box, entering: Box, belief: Values, upwards: bool) -> Values:
        """From the base of `last` to the top of the photo after it, where `entering` is taken to lie."""
        if last is None:
            return belief
        steps, skipped = self._steps(last, box)
        gaps = _gaps(max(last.length_m, box.length_m, 1), skipped) * (1 if skipped else steps.missing)
        gaps[0] = MISNUMBERED if skipped else 1
        if last.is_plain and box.is_plain:
            gaps[1 : 1 + SMALL_GAP_CELLS] += gaps[0] * SMALL_GAP / SMALL_GAP_CELLS
        stepped = _convolved(belief, np.array([gaps, gaps]), upwards)
        # What lies further on, and what lies further back.
        flipped = belief[..., ::-1] if upwards else belief
        sums, rest = flipped.cumsum(axis=-1), flipped[..., ::-1].cumsum(axis=-1)[..., ::-1]
        far = (steps.far_below * sums + steps.far_above * rest) / CELLS
        stepped += far[..., ::-1] if upwards else far
        entry, others = steps.new_hole * self._entry(entering), self.other_holes
        if upwards:
            return np.asarray(stepped + (others @ (belief * entry).sum(axis=(1, 2)))[:, None, None])
        return np.asarray(stepped + entry * (belief.sum(axis=(1, 2)) @ others)[:, None, None])

    def _hole_odds(self, box: Box) -> Values:
        odds = dict(box.holes)
        return np.array([odds.get(hole, 1.0) / max(odds.values()) for hole in self.grid.holes])[:, None, None]

    def _through(self, box: Box, belief: Values, upwards: bool) -> Values:
        """From the box's top to its base."""
        read = (_carried(belief, self._operators(box, reading), upwards)[-1] for reading in box.readings)
        return (sum(read, np.zeros(1)) + self._spanned(box, belief, upwards)) * self._hole_odds(box)

    def _spanned(self, box: Box, belief: Values, upwards: bool) -> Values:
        """From the top of each of its ranges to that range's base."""
        spanned, changes = np.zeros_like(belief), ground_changes(sum(box.rock[:2]))
        for hole, (*ends_m, odds) in product(range(len(belief)), box.ranges):
            top, base = self.grid.index(hole, ends_m)
            drilled_m = CELL_M * (self.grid.cells[base] - self.grid.cells[top])
            step = odds * changes * fit(*box.rock[:2], drilled_m, self.bulking) * CELL_M * (drilled_m >= 0)
            if upwards:
                spanned[hole, :, top] += step @ belief[hole, :, base]
            else:
                spanned[hole, :, base] += belief[hole, :, top] @ step
        return spanned

    def _operators(self, box: Box, reading: Sequence[Landmark]) -> list[Operator]:
        operators: list[Operator] = []
        for last, landmark in zip([None, *reading], reading, strict=False):
            if last:
                operators.append(partial(self._advance, box, last, landmark))
            operators.append(_times(self.grid.odds(landmark)[:, None]))
        return operators

    def _advance(self, box: Box, last: Landmark, landmark: Landmark, belief: Values, upwards: bool) -> Values:
        """Over the rock between two landmarks."""
        rock_m = landmark.solid_m + landmark.rubble_m
        cells = round((3 * rock_m + 5) / CELL_M)
        kernels = _lengths(landmark.solid_m, landmark.rubble_m, cells, self.bulking).copy()
        if last.false_per_m and landmark.false_per_m:
            kernels[:, 0] = 0  # two markers do not end one run
        changes = ground_changes(rock_m)
        belief = belief if upwards else changes.T @ belief
        if not box.is_plain:
            # Each run's end that is passed has its cost, which the cells' potentials add up.
            slope, potential = self.grid.slope, self.grid.potential[:, None] ** (-1 if upwards else 1)
            kernels *= np.exp(slope * np.arange(cells))
            belief = _convolved(belief / potential, kernels, upwards) * potential
        else:
            belief = _convolved(belief, kernels, upwards)
        return changes @ belief if upwards else belief


def _times(factor: Values | float) -> Operator:
    return lambda belief, _: belief * factor


@lru_cache(maxsize=4096)
def _lengths(solid_m: float, rubble_m: float, cells: int, bulking: float) -> Values:
    """The chance that this rock came from each number of cells, in each state of the ground."""
    return fit(solid_m, rubble_m, CELL_M * np.arange(cells), bulking) * CELL_M


@lru_cache(maxsize=256)
def _gaps(box_m: float, skipped: int) -> Values:
    """The chance of each gap that so many missing boxes leave, or one or two if their count is not known."""
    gaps_m = CELL_M * np.arange(round((3 * skipped + 3) * box_m / CELL_M))
    counts = {skipped: 1.0} if skipped else {0.3: 0.1, 1: 0.7, 2: 0.2}
    # Log-normal: a box holds about as much as its neighbours, and its depths may span far more.
    spreads = ((share, np.log(gaps_m[1:] / (count * box_m)) / 0.3) for count, share in counts.items())
    chances = sum(share * np.exp(-(z**2) / 2) / gaps_m[1:] for share, z in spreads) * CELL_M / 0.75
    return np.concatenate([[0], chances])


def _convolved(belief: Values, kernels: Values, upwards: bool) -> Values:
    """Each state's belief, spread down or up the hole by that state's kernel."""
    spread = np.zeros_like(belief)
    way = slice(None, None, -1 if upwards else 1)
    for hole, ground in np.ndindex(belief.shape[:2]):
        cells = belief[hole, ground, way]
        if len(held := np.flatnonzero(cells)):
            moved = np.convolve(cells[held[0] : held[-1] + 1], kernels[ground])[: len(cells) - held[0]]
            spread[hole, ground, way][held[0] : held[0] + len(moved)] = moved
    return spread
