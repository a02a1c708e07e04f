"""Fitting a head to features: linear discriminant analysis, compared by angle."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.images import decode
from lithoscope.inference.session import Floats
from lithoscope.thinsection.calibrate import HeldOut, Promise, calibrate, effective_count, promise_of
from lithoscope.thinsection.head import Head, Space, Taught, lifted, unit
from lithoscope.thinsection.samples import PARTS, Sample, classes_of, deal, kin_of
from lithoscope.thinsection.views import FIXED_VIEWS, OVERVIEWS, pooled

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


# Which images may be views of one slide, where their names do not say.
# Under a camera's names each image counts as a slide. If one view is held out while another is learned, they
# vouch for each other, and the model seems better on new slides than it is.

# Variance ratios. Two photos of one field have about 1. Up to the first limit, images are seldom of different
# slides. Up to the second, they are too often of one slide to count as separate evidence.
ALIKE = 2.0
PERHAPS_ALIKE = 4.0
# The correlation of two images' edges. Unrelated fields reach half of this.
SAME_FIELD = 0.2
EDGES_PX = (128, 80)
# A larger class is compared in runs of so many, in the order of their names.
MOST_COMPARED = 500


def look_alikes(samples: Sequence[Sample]) -> tuple[list[str], list[str]]:
    """Each image's `kin_of`, where lone images of a class are kin too if they look alike.

    The first list joins those that surely do, and the second those that perhaps do.
    """
    kin = np.array(kin_of([sample.image for sample in samples]), object)
    sizes, lone = Counter(kin), defaultdict(list)
    for at, sample in enumerate(samples):
        if sizes[kin[at]] == 1:
            lone[sample.image.label].append(at)
    sure, perhaps = kin.copy(), kin.copy()
    by_name = (sorted(own, key=lambda at: samples[at].image.file) for own in lone.values())
    for members in (np.array(run) for own in by_name for run in batched(own, MOST_COMPARED, strict=False)):
        ratios = _variance_ratios(np.stack([samples[at].look.features[:FIXED_VIEWS] for at in members]))
        edges = np.stack([_edges(samples[at].look.thumbnail) for at in members])
        same_field = np.argwhere(np.triu(edges @ edges.T > SAME_FIELD, 1))
        for groups, limit in ((sure, ALIKE), (perhaps, PERHAPS_ALIKE)):
            first = _average_linkage(ratios, limit)
            for one, other in same_field:
                first[first == first[other]] = first[one]
            groups[members] = kin[members[first]]
    return sure.tolist(), perhaps.tolist()


def _edges(thumbnail: bytes) -> Floats:
    """Where the grains' edges lie, as a unit vector. A field keeps them when the polars are crossed."""
    grey = cv2.cvtColor(decode(thumbnail), cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, EDGES_PX, interpolation=cv2.INTER_AREA)
    edges = np.sqrt(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), dtype=np.float32)
    local = (edges - cv2.GaussianBlur(edges, (0, 0), 6)).ravel()
    return (local - local.mean()) / (local.std() * len(local) ** 0.5 + 1e-6)


def _variance_ratios(views: NDArray[np.floating]) -> Floats:
    """For each pair of images, how much they differ over how much the parts of one do: Fisher's F."""
    whole = pooled(views)
    within = np.stack([_variance_within(own.astype(np.float32)) for own in views])
    scale = within.mean(0) + 1e-6
    whole, noise = (whole - whole.mean(0)) / np.sqrt(scale), (within / scale).sum(1) / FIXED_VIEWS
    lengths = (whole**2).sum(1)
    return (lengths[:, None] + lengths - 2 * whole @ whole.T) / (noise[:, None] + noise + 1e-6)


def _variance_within(views: Floats) -> Floats:
    """Of each feature, among an image's overviews and among its details."""
    overviews, details = views[:OVERVIEWS], views[OVERVIEWS:]
    return (len(overviews) * overviews.var(0) + len(details) * details.var(0)) / (len(views) - 2)


def _average_linkage(distances: Floats, limit: float) -> NDArray[np.intp]:
    """For each item, the first of its cluster. Clusters merge while their mean distance is under `limit`."""
    first, sizes = np.arange(len(distances)), np.ones(len(distances))
    between = np.where(np.eye(len(distances), dtype=bool), np.inf, distances)
    while between.flat[nearest := between.argmin()] < limit:
        kept, merged = sorted(divmod(int(nearest), len(between)))
        between[kept] = between[:, kept] = np.average(between[[kept, merged]], 0, sizes[[kept, merged]])
        between[merged] = between[:, merged] = np.inf
        first[first == merged] = kept
        sizes[kept] += sizes[merged]
    return first
