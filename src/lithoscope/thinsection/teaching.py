"""Teaching by naming a few slides: what the rest look like, and which to ask about next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats
from lithoscope.thinsection.answers import UNKNOWN
from lithoscope.thinsection.fit import MOST_FOR_COVARIANCE, main_axes, spaces_on
from lithoscope.thinsection.head import Space, shares
from lithoscope.thinsection.looks import Look
from lithoscope.thinsection.views import FIXED_VIEWS

MOST_GROUPS = 12
SHRINKAGE = 1.0
SHARPNESS = 3.0  # low, so that a slide whose suggestion is sure still counts for something
MOST_COMPARED = 1000  # slides that stand for a larger folder

# For each slide, the user's label or None. A slide that they call unknown teaches nothing.
Names = Sequence[str | None]


@dataclass(frozen=True)
class Advice:
    """A suggestion for each slide once two rocks have names, and the unnamed slides, most telling first."""

    suggestions: Sequence[str | None]
    order: Sequence[int]


class Lesson:
    """A folder's slides. Their features are shortened once, so that a fit to any of them takes a moment."""

    def __init__(self, slides: Sequence[Sequence[Look]]) -> None:
        random, images = np.random.default_rng(0), [look.features[:FIXED_VIEWS] for s in slides for look in s]
        mixed = random.permutation(len(images))  # a fit measures spreads on its first images
        self._slide_of = np.repeat(np.arange(len(slides)), [len(slide) for slide in slides])[mixed]
        first = np.stack([images[at] for at in mixed[:MOST_FOR_COVARIANCE]])
        centre = first.mean((0, 1), dtype=np.float32)
        spread, basis = main_axes(first, centre)
        self._views = np.stack([(images[at] - centre) / spread @ basis for at in mixed])
        # With each slide as a class of its own, light and magnification count little towards likeness.
        self._directions = _space(self._views, self._slide_of).prototypes
        self._compared = random.permutation(len(slides))[:MOST_COMPARED]
        self._likeness = self._directions[self._compared] @ self._directions.T

    def groups(self) -> list[int]:
        """For each slide, a number that it shares with those most like it."""
        centres: list[int] = []
        for _ in range(min(MOST_GROUPS, round((2 * len(self._directions)) ** 0.5))):
            centres.append(int(self._gains(centres, np.ones(len(self._directions), np.float32)).argmax()))
        return (self._directions @ self._directions[centres].T).argmax(1).tolist()

    def advise(self, names: Names) -> Advice:
        """The most telling slide is like many that are in doubt, and unlike those already named."""
        suggestions: Sequence[str | None] = [None] * len(names)
        doubts = np.ones(len(names), np.float32)
        if len(set(names) - {None, UNKNOWN}) > 1:
            classes, matches = self._matches(names)
            suggestions = classes[matches.argmax(1)].tolist()
            doubts = 1 - shares(matches, SHARPNESS).max(1)
        gains = self._gains([at for at, name in enumerate(names) if name], doubts)
        return Advice(suggestions, [at for at in np.argsort(-gains, kind="stable").tolist() if not names[at]])

    def _taught(self, names: Names) -> NDArray[np.intp]:
        return np.flatnonzero(np.array([name not in (None, UNKNOWN) for name in names])[self._slide_of])

    def _matches(self, names: Names) -> tuple[NDArray[np.str_], Floats]:
        """The rocks that have names, and each slide's match to each."""
        taught = self._taught(names)
        classes, labels = np.unique([str(names[at]) for at in self._slide_of[taught]], return_inverse=True)
        sums = np.zeros((len(names), len(classes)), np.float32)
        np.add.at(sums, self._slide_of, _space(self._views[taught], labels).match(self._views.mean(1)))
        return classes, sums / np.bincount(self._slide_of).astype(np.float32)[:, None]

    def _gains(self, chosen: Sequence[int], weights: Floats) -> Floats:
        """For each slide, how much closer it is to the others than the nearest of the `chosen` is."""
        covered = self._likeness[:, chosen].max(1, initial=0, keepdims=True)
        return weights[self._compared] @ np.maximum(self._likeness - covered, 0)


def _space(views: Floats, labels: NDArray[np.intp]) -> Space:
    size = views.shape[2]
    return spaces_on(np.ones(size, np.float32), np.eye(size, dtype=np.float32), views, labels, [SHRINKAGE])[0]
