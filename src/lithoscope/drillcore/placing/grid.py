"""The depths that a series of boxes may lie at, as cells, with what the runs say of each cell.

Cells count only core that may have come up: a loss that the runs table gives takes up none. They cover the
stretches around the collar, around each written depth, and around the runs.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lithoscope.drillcore.placing.evidence import Landmark
from lithoscope.drillcore.placing.fit import Values
from lithoscope.drillcore.placing.markers import MISSED_ENDS
from lithoscope.drillcore.records.drilling import Run, ends_of

CELL_M = 0.1


class Grid:
    """Its arrays are holes x cells. `written_m` are the depths that landmarks give, the likeliest last."""

    def __init__(
        self, runs: Mapping[str, Sequence[Run]], written_m: Sequence[float], reach_m: float, least_cells: int
    ) -> None:
        self.holes, self._scales = list(runs), [_recovered_by_depth(own) for own in runs.values()]
        # Each cell's depths that are known to the centimetre.
        self._known: list[dict[int, list[float]]] = [defaultdict(list) for _ in runs]
        for hole, own in enumerate(runs.values()):
            known_m = [0.0, *(end_m for run in own for end_m in (run.from_m, run.to_m)), *written_m]
            for cell, depth_m in zip(self._cells(hole, known_m).tolist(), known_m, strict=True):
                self._known[hole][cell].append(float(depth_m))
        self.cells = _around({cell for own in self._known for cell in own}, reach_m, least_cells)

        shape = len(runs), len(self.cells)
        self.collar, self.last_run, self.beyond_runs, self._ends, self._ends_per_m = np.zeros((5, *shape))
        for hole, own in enumerate(runs.values()):
            self._add_runs(hole, own)
        # The log-odds of reaching each cell with no marker seen. Their trend is kept apart, or they overflow.
        passed = self._ends * math.log(MISSED_ENDS) + (1 - MISSED_ENDS) * self._ends_per_m * CELL_M
        self.slope = float(passed.mean())
        self.potential = np.exp((passed - self.slope).cumsum(axis=1).clip(-250, 250))

    def _add_runs(self, hole: int, runs: Sequence[Run]) -> None:
        cored = self.index(hole, [(run.from_m, run.to_m) for run in runs if not run.lost_whole])
        self.collar[hole, cored[0, 0] if len(cored) else 0] = 1
        if len(cored):
            self.last_run[hole, cored[-1, 1]] = self.beyond_runs[hole, cored[-1, 1] + 3 :] = 1
            self._ends[hole, self.index(hole, ends_of(runs))] = 1
            ends_per_m = len(cored) / max(1, int(np.diff(cored).sum())) / CELL_M
            for first, last in cored:
                self._ends_per_m[hole, first : last + 1] = ends_per_m

    def _cells(self, hole: int, depths_m: ArrayLike) -> NDArray[np.int64]:
        recovered_m = np.interp(np.asarray(depths_m, float), *self._scales[hole])
        return np.asarray(np.rint(recovered_m / CELL_M + 1e-6), np.int64)

    def index(self, hole: int, depths_m: ArrayLike) -> NDArray[np.intp]:
        return self.cells.searchsorted(self._cells(hole, depths_m))

    def depth_m(self, hole: int, index: int, end: Callable[[list[float]], float]) -> float:
        """A run that was lost whole lies in one cell, and `end` chooses its top or its base."""
        cell, (depths_m, recovered_m) = int(self.cells[index]), self._scales[hole]
        if not (known_m := self._known[hole].get(cell)):
            return round(float(np.interp(cell * CELL_M, recovered_m, depths_m)), 2)
        return end(known_m) if max(known_m) - min(known_m) > CELL_M else known_m[-1]

    def at(self, hole: str, depth_m: float) -> Values:
        """1 for this hole and depth, and 0 for all others."""
        cells, at = np.zeros_like(self.collar), self.holes.index(hole)
        cells[at, self.index(at, depth_m)] = 1
        return cells

    def odds(self, landmark: Landmark) -> Values:
        """How likely it is in each cell. A run marker is likelier at a run's end than within the run."""
        odds = np.full_like(self.collar, landmark.otherwise)
        for hole in range(len(self.holes)) if landmark.depths else ():
            depths_m, each = np.array(landmark.depths).T
            at = self.index(hole, depths_m).clip(max=len(self.cells) - 1)
            np.add.at(odds[hole], at, each * (self.cells[at] == self._cells(hole, depths_m)))
        if landmark.false_per_m:
            found_per_m = self._ends * (1 - MISSED_ENDS) / MISSED_ENDS / CELL_M
            odds *= (landmark.false_per_m + found_per_m) / (
                landmark.false_per_m + (1 - MISSED_ENDS) * self._ends_per_m
            )
        return odds


def _recovered_by_depth(runs: Sequence[Run]) -> tuple[list[float], list[float]]:
    """Depths, and the core above each that is not known to be lost."""
    depths_m, recovered_m, lost_m = [0.0], [0.0], 0.0
    for run in (run for run in runs if run.loss_m):
        depths_m += [run.from_m, run.to_m]
        recovered_m += [run.from_m - lost_m, run.to_m - (lost_m := lost_m + run.loss_m)]
    return [*depths_m, 1e6], [*recovered_m, 1e6 - lost_m]


def _around(cells: set[int], reach_m: float, least_cells: int) -> NDArray[np.int64]:
    """All cells within reach of these, and enough more to stand for any other depth."""
    reach, stretches, end = round(reach_m / CELL_M), [], 0
    for cell in sorted(cells):
        stretches.append(np.arange(max(end, cell - reach), end := cell + reach))
    return np.concatenate([*stretches, np.arange(end, end + max(0, least_cells - sum(map(len, stretches))))])
