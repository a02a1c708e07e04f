"""Fitting a head to features: linear discriminant analysis, compared by angle."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats
from lithoscope.thinsection.calibrate import HeldOut, Promise, calibrate, effective_count, promise_of
from lithoscope.thinsection.head import Head, Space, Taught, lifted, unit
from lithoscope.thinsection.look_alikes import look_alikes
from lithoscope.thinsection.samples import PARTS, Sample, classes_of, deal, kin_of
from lithoscope.thinsection.views import pooled

DIMENSIONS = 384
# Held-out slides choose one. Noisy labels want more.
SHRINKAGES = (0.2, 1.0)
LIFT = 0.7  # times the usual distance from an image to its class
# The first images, which are balanced, suffice to learn how views vary. All of them place the classes.
MOST_FOR_COVARIANCE = 1500

Views = NDArray[np.floating]  # images x views x features


@dataclass(frozen=True)
class Fitted:
    """A head, the held-out trials that calibrated it, and all that it learned from.

    It has no `promise` if each class's images look like one slide, so that no new slide could be tried.
    """

    head: Head
    held_out: HeldOut
    samples: Sequence[Sample]
    promise: Promise | None


def fit_head(samples: Sequence[Sample], unseen: Collection[str] | None = None) -> Fitted:
    """Each part of the slides is held out in turn. After fine-tuning, only the slides `unseen` by it are."""
    images = [sample.image for sample in samples]
    classes = classes_of(images)
    labels = np.searchsorted(classes, [image.label for image in images])
    features = np.stack([sample.look.features for sample in samples])
    slides = np.array([image.slide for image in images])
    kin, wider_kin = look_alikes(samples)
    if not (testable := len(set(kin)) > len(classes)):
        kin = kin_of(images)
    if unseen is None:
        parts = deal(images, kin)
        trials = [held for part in range(PARTS) if (held := parts == part).any()]
    else:
        trials = [np.isin(slides, list(unseen))]
    order = np.concatenate([np.flatnonzero(held) for held in trials])
    tried = [_try(features, labels, np.array(kin), held) for held in trials]
    by_shrinkage = zip(*(np.concatenate(part, axis=1) for part in zip(*tried, strict=True)), strict=True)
    results = [
        HeldOut(matches, strange, labels[order], np.array(kin)[order]) for matches, strange in by_shrinkage
    ]
    best = int(np.argmax([result.right.mean() for result in results]))
    held_out, space = results[best], fit_spaces(features, labels)[best]
    head = Head(classes, space, calibrate(held_out))
    promise = promise_of(head, held_out, slides[order], np.array(wider_kin)[order]) if testable else None
    taught = Taught(space.place(pooled(features)).astype(np.float16).astype(np.float32), labels)
    return Fitted(replace(head, taught=taught), held_out, samples, promise)


def _try(
    features: Views, labels: NDArray[np.intp], kin: NDArray[np.str_], held: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """For each shrinkage, the matches and strangeness of the `held` images in a fit to the others.

    They are restated for the final fit, which has more slides: the squared distance from a new slide to the
    mean of n others goes as 1 + 1 / n.
    """
    spaces, tried = fit_spaces(features[~held], labels[~held]), pooled(features[held])
    members = labels == np.arange(labels.max() + 1)[:, None]
    whole, part = (np.array([effective_count(kin[own]) for own in m]) for m in (members, members & ~held))
    nearer = ((1 + 1 / whole) / (1 + 1 / part)).astype(np.float32)
    return (
        np.stack([1 - (1 - space.match(tried)) * nearer for space in spaces]),
        np.stack([space.strangeness(tried) * np.sqrt(nearer[labels[held], None]) for space in spaces]),
    )


def fit_spaces(features: Views, labels: NDArray[np.intp]) -> list[Space]:
    """One for each shrinkage."""
    return spaces_on(
        *main_axes(features, _class_means(features, labels).mean(0)), features, labels, SHRINKAGES
    )


def main_axes(features: Views, centre: Floats) -> tuple[Floats, Floats]:
    """Each feature's spread, and the directions in which the views vary most once it is divided out."""
    spread = features.mean(1, dtype=np.float32).std(0)
    spread = spread + 0.01 * spread.mean() + 1e-6
    views = features[:MOST_FOR_COVARIANCE] - centre
    views /= spread
    return spread, _main_directions(views.reshape(-1, views.shape[2]))


def spaces_on(
    spread: Floats, basis: Floats, features: Views, labels: NDArray[np.intp], shrinkages: Sequence[float]
) -> list[Space]:
    """Discount what varies within classes, along the given axes. Every class counts the same."""
    means = _class_means(features, labels)
    centre, labels = means.mean(0), labels[:MOST_FOR_COVARIANCE]
    means = (means - centre) / spread @ basis
    views = np.tensordot(features[:MOST_FOR_COVARIANCE] - centre, basis / spread[:, None], 1)
    weights = np.bincount(labels)[labels].astype(np.float32) ** -0.5
    deviations = views - means[labels, None]
    within = (deviations * weights[:, None, None]).reshape(-1, basis.shape[1])
    variances, axes = np.linalg.eigh(within.T @ within / (len(means) * views.shape[1]))

    def shrunk(shrinkage: float) -> Space:
        whitening = axes / np.sqrt(variances.clip(0) + shrinkage * variances.mean() + 1e-6)
        lift = LIFT * np.median(np.linalg.norm(deviations.mean(1) @ whitening, axis=1), keepdims=True)
        return Space(centre, spread, basis, whitening, lift, unit(lifted(means @ whitening, lift)))

    return [shrunk(shrinkage) for shrinkage in shrinkages]


def _class_means(features: Views, labels: NDArray[np.intp]) -> Floats:
    return np.stack([features[labels == at].mean((0, 1), dtype=np.float32) for at in range(labels.max() + 1)])


def _main_directions(rows: NDArray[np.floating]) -> Floats:
    """The leading principal axes, by a few rounds of subspace iteration."""
    count = max(1, min(DIMENSIONS, min(rows.shape) // 2))
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], count), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    return basis.astype(np.float16).astype(np.float32)  # as it is stored
