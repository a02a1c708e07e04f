"""Which images may be views of one slide, where their names do not say.

Under a camera's names each image counts as a slide. If one view is held out while another is learned, they
vouch for each other, and the model seems better on new slides than it is.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats
from lithoscope.thinsection.samples import Sample, kin_of
from lithoscope.thinsection.views import FIXED_VIEWS, OVERVIEWS, decoded, pooled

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
    grey = cv2.cvtColor(decoded(thumbnail), cv2.COLOR_RGB2GRAY)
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
