"""From a few named points to a map of the slide, and to each constituent's share of it.

The map is a Gaussian-process regression (ordinary kriging) on each place's colour, texture and DINOv2 tokens.
A share is the map's mean, plus the mean of its leave-one-out errors at the named points. That is survey
sampling's difference estimator: a poor map widens the limits, but does not bias the share.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats
from lithoscope.thinsection.counting.scene import Features, Indices

Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Kernel:
    """How alike two places are, from `weights` on the kinds of feature.

    It is Gaussian, or exponential if `rough`. One that is `of_grains` says little about resin.
    """

    weights: dict[str, float]
    rough: bool = False
    of_grains: bool = False

    def __call__(self, here: Features, there: Features) -> Floats:
        a, b = (np.hstack([side[kind] * by for kind, by in self.weights.items()]) for side in (here, there))
        squared = np.maximum((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T, 0)
        alike = np.exp(-np.sqrt(squared) if self.rough else -squared / 2)
        if "place" in self.weights:
            alike *= here["field"] == there["field"].T
        if self.of_grains:
            alike *= np.outer(*(1 - 0.9 * side["resin"][:, -1] for side in (here, there)))
        return alike


# The process is a sum of these, and the named points say how far to trust each.
GRAIN = {"colour": 0.3, "grain colour": 0.35, "grain texture": 0.35, "tokens": 0.5, "resin": 0.35}
KERNELS = (
    Kernel({"resin": 0.7, "colour": 0.3}),
    Kernel(GRAIN, rough=True, of_grains=True),
    Kernel(GRAIN | {"resin": 0.5, "place": 10}, of_grains=True),
)
BETWEEN_SLIDES = Kernel(GRAIN | {"resin": 0.7}, rough=True)
LEAST_TO_LEARN = 10
MOST_TO_LEARN = 800  # further points only correct the map
NOISE_ELSEWHERE = 0.3
FITTING_STEPS = 12
Z_95 = 1.96


def _part(features: Features, rows: slice | Indices) -> Features:
    return {kind: values[rows] for kind, values in features.items()}


def _as_shares(rows: Numbers) -> Numbers:
    kept = np.maximum(rows, 0)
    return kept / kept.sum(1, keepdims=True)


class Experience:
    """What the points named on other slides say of a place, by kernel ridge regression on its looks."""

    def __init__(self, lessons: Sequence[tuple[Features, Indices]], constituents: int) -> None:
        labels = np.concatenate([labels for _, labels in lessons])
        taken = slice(None, None, -(-len(labels) // MOST_TO_LEARN))
        self._known = {kind: np.vstack([seen[kind] for seen, _ in lessons])[taken] for kind in GRAIN}
        named = np.eye(constituents)[labels[taken]]
        self._mean = named.mean(0)
        alike = BETWEEN_SLIDES(self._known, self._known) + NOISE_ELSEWHERE * np.eye(len(named))
        self._weights = np.linalg.solve(alike, named - self._mean).astype(np.float32)

    def added_to(self, features: Features) -> Features:
        guess = self._mean + BETWEEN_SLIDES(features, self._known) @ self._weights
        return features | {"elsewhere": guess.astype(np.float32)}


class Kriging:
    """A map that is fitted to named points. `left_out` has its guess at each, made without that one."""

    def __init__(self, known: Features, named: Numbers) -> None:
        self._known = known
        kernels = np.array([*(kernel(known, known) for kernel in KERNELS), np.eye(len(named))])
        present = named.any(0).sum()
        # Each kernel's variance, and last the noise's, by restricted maximum likelihood (the MM algorithm).
        variances = np.full(len(kernels), 0.05)
        for _ in range(FITTING_STEPS):
            precision, _ = self._solved(kernels, variances)
            weights = precision @ named
            explained = np.maximum(np.tensordot(kernels, weights @ weights.T), 0)
            expected = np.maximum(present * np.tensordot(kernels, precision), 1e-3)  # nil on a blank photo
            variances *= np.sqrt(explained / expected)
        self._precision, self._mean_weights = self._solved(kernels, variances)
        self._variances, self._covariance = variances[:-1], np.tensordot(variances, kernels, 1)
        # The other slides' guess is the trend, as far as these points bear it out.
        guess = known.get("elsewhere", np.zeros_like(named))
        agreement, spread = ((guess * (self._precision @ other)).sum() for other in (named, guess))
        self._trust = float(np.clip(agreement / max(spread, 1e-6), 0, 1))
        rest = named - self._trust * guess
        self._mean, self._weights = self._mean_weights @ rest, self._precision @ rest
        self.left_out = _as_shares(named - self._weights / np.diag(self._precision)[:, None])

    @staticmethod
    def _solved(kernels: Numbers, variances: Numbers) -> tuple[Numbers, Numbers]:
        """The precision matrix once an unknown mean is allowed for, and each point's weight in that mean."""
        inverse = np.linalg.inv(np.tensordot(variances, kernels, 1) + 1e-3 * kernels[-1])
        mean_weights = inverse.sum(0) / inverse.sum()
        return inverse - np.outer(inverse.sum(0), mean_weights), mean_weights

    def __call__(self, features: Features) -> Numbers:
        """Places x constituents. Each row sums to 1."""
        trend = self._mean + self._trust * features.get("elsewhere", 0)
        return _as_shares(trend + self._covariance_with(features) @ self._weights.astype(np.float32))

    def design_effect(self, sample: Features, within_sample: Numbers, weights: Numbers) -> float:
        """The estimate's variance under the process, over that of as many independent errors.

        It is under 1 for evenly spread points, and over 1 for clumped ones. `within_sample` has each kernel's
        mean over all pairs of places in an even `sample`.
        """
        with_sample = self._covariance_with(sample).mean(0, dtype=float)
        left_out_variance = 1 / np.diag(self._precision)
        influence = self._mean_weights + self._precision @ (with_sample + weights * left_out_variance)
        variance = (
            influence @ (self._covariance @ influence - 2 * with_sample) + self._variances @ within_sample
        )
        return float(max(variance, 0) / (weights**2 @ left_out_variance))

    def _covariance_with(self, features: Features) -> Floats:
        pairs = zip(KERNELS, self._variances.tolist(), strict=True)
        return np.asarray(sum(variance * kernel(features, self._known) for kernel, variance in pairs))


@dataclass(frozen=True)
class Shares:
    """Of each constituent, from 0 to 1. `points` is how many equally weighted points they rest on."""

    mean: Numbers
    covariance: Numbers
    points: float

    def limits(self, members: Sequence[int]) -> tuple[float, float, float]:
        """The share of some constituents together, and its 95 % limits.

        They are Wilson's, for as many random points as would be this precise (Korn and Graubard).
        """
        share = min(1.0, float(self.mean[members].sum()))
        variance = float(self.covariance[np.ix_(members, members)].sum())
        worth = max(share * (1 - share), 1 / self.points) / max(variance, 1 / self.points**2)
        pull = Z_95**2 / worth
        half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low, high = np.clip((share + pull / 2 + np.array([-half, half])) / (1 + pull), 0, 1).tolist()
        return share, min(low, share), max(high, share)

    def draws(self, members: NDArray[np.bool_]) -> Numbers:
        """Equally likely shares of some groups. `members` is constituents x groups.

        A group that no point has met may yet be there, by about one point's worth.
        """
        mean, covariance = self.mean @ members, members.T @ self.covariance @ members
        np.fill_diagonal(covariance, np.maximum(np.diag(covariance), 1 / self.points**2))
        centre, random = np.maximum(mean, 0.5 / self.points), np.random.default_rng(0)
        return np.maximum(random.multivariate_normal(centre, covariance, 4000, method="eigh"), 0)


class Estimator:
    """For one slide. `everywhere` is an even sample of it, and `sample_fields` has each place's field."""

    def __init__(self, everywhere: Features, sample_fields: Indices) -> None:
        self.everywhere, self._sample_fields = everywhere, sample_fields
        self._within: dict[bytes, Numbers] = {}

    def __call__(
        self, known: Features, fields: Indices, named: Numbers
    ) -> tuple[Shares, Kriging | None, Numbers]:
        """The shares, the map, and the guess at each named point that was made without it.

        `named` is points x constituents, with one 1 in each row. Each field that has a point counts equally.
        """
        in_field = np.bincount(fields, minlength=self._sample_fields.max() + 1)
        weights = 1 / in_field[fields] / np.count_nonzero(in_field)
        counted = np.flatnonzero(in_field[self._sample_fields])
        kriging, mapped, effect = None, weights @ named, 1.0
        guesses = np.tile(mapped, (len(named), 1))
        if len(named) >= LEAST_TO_LEARN:
            kriging = Kriging(_part(known, np.s_[:MOST_TO_LEARN]), named[:MOST_TO_LEARN])
            guesses = np.vstack([kriging.left_out, kriging(_part(known, np.s_[MOST_TO_LEARN:]))])
            mapped = kriging(self.everywhere)[counted].mean(0)
        if kriging and len(named) <= MOST_TO_LEARN:
            effect = kriging.design_effect(*self._thinned(counted), weights)
        errors = named - guesses
        mean, points = np.maximum(mapped + weights @ errors, 0), 1 / (weights @ weights)
        covariance = effect * errors.T @ errors / len(named) / points
        return Shares(mean / mean.sum(), covariance, points), kriging, guesses

    def _thinned(self, counted: Indices) -> tuple[Features, Numbers]:
        sample = _part(self.everywhere, counted[::4])
        if (key := counted.tobytes()) not in self._within:
            means = [kernel(sample, sample).mean(dtype=float) for kernel in KERNELS]
            self._within[key] = np.array(means)
        return sample, self._within[key]
