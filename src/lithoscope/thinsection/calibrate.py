"""When to answer, how surely, and what to promise, from slides that a fit did not see."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats, sigmoid
from lithoscope.thinsection.answers import UNKNOWN
from lithoscope.thinsection.head import Calibration, Head, discounted, margins, shares

# A class with this many held-out slides may ask for a closer match than the classes do together.
SLIDES_FOR_OWN_LIMIT = 10
REFUSED_BY_OWN_LIMIT = 0.04
REFUSED_BY_COMMON_LIMIT = 0.03
STRANGENESS_ALLOWANCE = 1.25
# About this many of the strangest slides are passed over. Among few, one odd slide would set the limit.
ODD_SLIDES = 3.5
# Few slides say little about confidence. The usual sharpness counts as much as this many of them.
USUAL_SHARPNESS = 8.0
USUAL_AS_SLIDES = 8
# Confidence is calibrated for a stream in which this share is of rocks that the model never learned.
FOREIGN_SHARE = 0.03
# The two promised ranges hold for a batch of so many new slides, both together with this probability.
PROMISED_SLIDES = 20
PROMISED_LEVEL = 0.95


@dataclass(frozen=True)
class HeldOut:
    """For each held-out image: its match to every class, its strangeness, its class and its slide."""

    matches: Floats
    strangeness: Floats
    labels: NDArray[np.intp]
    slides: NDArray[np.str_]

    @property
    def right(self) -> NDArray[np.bool_]:
        return self.matches.argmax(1) == self.labels

    @property
    def slide_count(self) -> int:
        return len(set(self.slides))

    @property
    def slip(self) -> float:
        """Laplace's chance of a mistake after no mistakes: a few slides cannot prove certainty."""
        return 1 / (self.slide_count + 2)


@dataclass(frozen=True)
class Promise:
    """The ranges of the share of new slides that get a name, and of the share of those names that are right.

    They rest on `trials` held-out slides, where look-alikes count as one.
    """

    answered: tuple[float, float]
    right: tuple[float, float]
    trials: int


def promise_of(head: Head, held: HeldOut, slides: NDArray[np.str_], kin: NDArray[np.str_]) -> Promise:
    """For each held-out image, `slides` has the user's slide, and `kin` what may be the true one."""
    members = [np.flatnonzero(slides == slide) for slide in np.unique(slides)]
    given = np.array([head.judge(held.matches[own], held.strangeness[own])[0].label for own in members])
    first = [own[0] for own in members]
    answered, right = given != UNKNOWN, given == np.array(head.classes)[held.labels[first]]
    kin, expected = kin[first], max(1, round(PROMISED_SLIDES * answered.mean()))
    return Promise(
        predicted_share(answered, kin, PROMISED_SLIDES),
        predicted_share(right[answered], kin[answered], expected),
        len(set(kin)),
    )


def predicted_share(outcomes: NDArray[np.bool_], kin: NDArray[np.str_], more: int) -> tuple[float, float]:
    """The share of successes in `more` trials: a beta-binomial prediction interval, from Jeffreys' prior.

    Outcomes of the same `kin` tell no more than one would.
    """
    trials = effective_count(kin)
    hits = trials * outcomes.sum() / max(1, len(outcomes))
    alpha, beta, counts = hits + 0.5, trials - hits + 0.5, np.arange(more)
    ratios = (more - counts) * (counts + alpha) / ((counts + 1) * (more - counts - 1 + beta))
    cumulative, tail = np.cumprod([1, *ratios]).cumsum(), (1 - PROMISED_LEVEL) / 4
    low, high = np.searchsorted(cumulative / cumulative[-1], [tail, 1 - tail]) / more
    return float(low), float(high)


def effective_count(kin: NDArray[np.str_]) -> float:
    """Kish's effective number of groups: it is less than their count if a few hold most of the members."""
    sizes = np.unique(kin, return_counts=True)[1]
    return len(kin) ** 2 / max(1, int(sizes @ sizes))


def calibrate(held: HeldOut) -> Calibration:
    usual_outside = float(np.median(held.strangeness[:, 0])) + 1e-6
    held = replace(held, matches=discounted(held.matches, held.strangeness, usual_outside))
    least_matches = _least_matches(held)
    return Calibration(
        least_matches,
        _most_strangeness(held),
        _sharpness(held),
        *_known(held, least_matches),
        1 - held.slip,
        usual_outside,
    )


def _most_strangeness(held: HeldOut) -> tuple[float, float]:
    outside, aside = STRANGENESS_ALLOWANCE * held.strangeness.T
    usual_share = np.clip(1 - ODD_SLIDES / held.slide_count, 0.75, 0.99)
    return float(np.quantile(outside, usual_share)), float(np.quantile(aside, 0.99))


def _least_matches(held: HeldOut) -> tuple[float, ...]:
    best, counted = held.matches.max(1), held.right if held.right.any() else ~held.right
    weights = 1 / np.bincount(held.labels)[held.labels]
    common = np.quantile(
        best[counted], REFUSED_BY_COMMON_LIMIT, weights=weights[counted], method="inverted_cdf"
    )
    limits = []
    for label in range(held.matches.shape[1]):
        own = held.labels == label
        enough = len(set(held.slides[own])) >= SLIDES_FOR_OWN_LIMIT
        limits.append(float(np.quantile(best[own], REFUSED_BY_OWN_LIMIT) if enough else common))
    # The fewer the slides, the likelier that a new one matches worse than any of them.
    return tuple(1 - (1 - limit) * (1 + held.slip) for limit in limits)


def _sharpness(held: HeldOut) -> float:
    classes = held.matches.shape[1]
    truth = np.eye(classes)[held.labels]
    rival = np.eye(classes)[np.where(truth, -2, held.matches).argmax(1)]
    wanted = (1 - held.slip) * truth + held.slip * rival
    best = max(
        np.geomspace(0.5, 200, 60), key=lambda s: np.sum(wanted * np.log(shares(held.matches, s) + 1e-9))
    )
    trust = held.slide_count / (held.slide_count + USUAL_AS_SLIDES)
    return float(best**trust * USUAL_SHARPNESS ** (1 - trust))


def _known(held: HeldOut, least_matches: tuple[float, ...]) -> tuple[float, float]:
    """An image stands in for a rock never learned when its own class is hidden from it."""
    hidden = np.where(np.eye(held.matches.shape[1])[held.labels], np.float32(-1), held.matches)
    own, foreign = margins(held.matches, least_matches), margins(hidden, least_matches)
    share = FOREIGN_SHARE

    def likelihood(line: tuple[float, float]) -> float:
        as_own, as_foreign = (sigmoid(line[0] * margin + line[1]) for margin in (own, foreign))
        return float(
            (1 - share) * np.log(as_own + 1e-9).mean() + share * np.log(1 - as_foreign + 1e-9).mean()
        )

    slope, offset = max(product(np.geomspace(1, 40, 25), np.linspace(-2, 3, 21)), key=likelihood)
    return float(slope), float(offset)
