"""Labelled tray photos, held in memory no larger than training needs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from lithoscope.drillcore.evaluation.labels import TrayLabel
from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.drillcore.records.tray import Point
from lithoscope.images import Raster, resized


@dataclass(frozen=True)
class LabelledPhoto:
    label: TrayLabel
    photo: Raster
    site: str = ""
    traced: Sequence[TracedStretch] = ()

    @classmethod
    def load(
        cls, label: TrayLabel, path: Path, site: str = "", traced: Sequence[TracedStretch] = ()
    ) -> LabelledPhoto:
        scale = 1.3 * CORE_PX / min(row.diameter_px for row in label.rows)
        decoded = Raster.decode(path, scale)
        pixels = resized(decoded.pixels, min(1, scale * max(label.size) / max(decoded.pixels.shape)))
        return cls(label, Raster(pixels, label.size), site, traced)


def balanced(sites: Sequence[str]) -> NDArray[np.float64]:
    """Chances of drawing each item, such that a site counts as the square root of its size."""
    sizes = Counter(sites)
    weights = np.array([sizes[site] ** -0.5 for site in sites])
    return weights / weights.sum()


# Joints drawn on stretches of the training photos' solid core.


@dataclass(frozen=True)
class TracedStretch:
    """Every joint in `span` of a labelled row is among `traces`. Rows count from 1."""

    row: int
    span: tuple[float, float]
    traces: tuple[tuple[Point, ...], ...]


@dataclass(frozen=True)
class _TracedPhoto:
    photo: str
    stretches: tuple[TracedStretch, ...]


def read_stretches(folder: Path) -> dict[str, tuple[TracedStretch, ...]]:
    """By the name that a photo's tray label gives it."""
    photos = (msgspec.json.decode(path.read_bytes(), type=_TracedPhoto) for path in folder.glob("*.json"))
    return {each.photo: each.stretches for each in photos}
