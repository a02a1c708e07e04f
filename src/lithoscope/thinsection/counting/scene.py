"""What each place on a slide looks like, as features to learn from."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.inference.session import Floats
from lithoscope.thinsection.counting.fields import (
    CROSSED,
    TOKEN_CHANNELS,
    Appearance,
    Field,
    Slide,
    View,
    with_area,
)
from lithoscope.thinsection.counting.lattice import Places, fibonacci_lattice
from lithoscope.thinsection.counting.resin import transmitted

Indices = NDArray[np.int_]
Features = dict[str, Floats]  # of each kind, places x channels
Appearances = Callable[[View], Appearance]

COLOUR_AREA_PX = 400**2
MAP_PLACES = 10_000
# Smoothing within a grain reaches this far, or over this much change in colour.
GRAIN_REACH_PX, GRAIN_CONTRAST = 30, 2.0
LEAST_MAP_PLACES = 900  # in each of many fields


class Scene:
    """`everywhere` has the features of an even `sample` of places, in one field after another."""

    def __init__(self, slide: Slide, appearances: Appearances) -> None:
        fields = slide.fields
        self._maps = [_feature_maps(field, appearances) for field in fields]
        self._shapes = [np.array(field.first.size_px) for field in fields]
        self.sample = fibonacci_lattice(max(LEAST_MAP_PLACES, MAP_PLACES // len(fields)))
        self.sample_fields = np.arange(len(fields)).repeat(len(self.sample))
        raw = self._raw(self.sample_fields, np.tile(self.sample, (len(fields), 1)))
        self._norms = {
            kind: (values.mean(0), np.sqrt(values.var(0).sum()) + np.float32(1e-3))
            for kind, values in raw.items()
            if kind not in ("resin", "place", "field")
        }
        self.everywhere = self._standard(raw)

    def at(self, fields: Indices, places: Places) -> Features:
        return self._standard(self._raw(fields, places))

    def _standard(self, raw: Features) -> Features:
        """Each kind varies alike over any slide, which takes out the lamp and the exposure."""
        return raw | {kind: (raw[kind] - mean) / spread for kind, (mean, spread) in self._norms.items()}

    def _raw(self, fields: Indices, places: Places) -> Features:
        raw = {
            kind: np.zeros((len(places), map.shape[-1]), np.float32) for kind, map in self._maps[0].items()
        }
        raw["field"] = fields[:, None].astype(np.float32)
        raw["place"] = np.zeros((len(places), 2), np.float32)
        for number, (maps, shape) in enumerate(zip(self._maps, self._shapes, strict=True)):
            here = fields == number
            for kind, values in maps.items():
                raw[kind][here] = _bilinear(values, places[here])
            raw["place"][here] = places[here] * shape / np.sqrt(shape.prod())
        return raw


def _feature_maps(field: Field, appearances: Appearances) -> Features:
    """Of one view in plane light and one between crossed polars. Those of a missing view are zero."""
    first = appearances(field.first)
    width, height = size = with_area(first.pixels, COLOUR_AREA_PX).shape[1::-1]
    views = [None, field.first] if field.first.light == CROSSED else [*field.aligned, None][:2]
    colours, roughness, tokens = [], [], []
    for view in views:
        lab = np.zeros((height, width, 3), np.float32)
        tokens.append(np.zeros((*first.patches, TOKEN_CHANNELS), np.float32))
        if view:
            light = _laid_on(transmitted(appearances(view).pixels), size, view)
            lab = np.asarray(cv2.cvtColor(light, cv2.COLOR_RGB2Lab))
            tokens[-1] = _laid_on(appearances(view).tokens, first.patches[::-1], view)
        colours.append(lab / (np.sqrt(lab.var((0, 1)).sum()) + 1))
        roughness.append(np.log(_blurred(np.abs(lab[..., 0] - _blurred(lab[..., 0], 1)), 1.5) + 0.2))
    resin = np.zeros((height, width), np.float32)
    if first.resin and field.first.light != CROSSED:
        resin = _laid_on(np.asarray(first.pores, np.float32), size, field.first)
    colour = np.dstack(colours)
    outlines = np.dstack([_blurred(colour, 1), 2 * resin])
    grain = _within_grains(np.dstack([colour, *roughness]), outlines)
    return {
        "colour": _blurred(colour, 0.8),
        "grain colour": grain[..., :6],
        "grain texture": grain[..., 6:],
        "tokens": np.dstack(tokens),
        "resin": np.dstack([resin, _blurred(resin, 2.5)]),
    }


def _within_grains(values: Floats, outlines: Floats) -> Floats:
    """Smoothed up to the edges in `outlines`, so that a grain's rim looks like its middle.

    This is the recursive domain transform of Gastal and Oliveira (2011).
    """
    changes = [
        np.linalg.norm(np.diff(lines, axis=0), axis=-1) for lines in (outlines.swapaxes(0, 1), outlines)
    ]
    for reach_px in (0.9 * GRAIN_REACH_PX, 0.45 * GRAIN_REACH_PX):
        for change in changes:  # along the rows, and then down the columns
            carried = np.exp(-(2**0.5) * (1 + GRAIN_REACH_PX / GRAIN_CONTRAST * change) / reach_px)[..., None]
            values = values.swapaxes(0, 1).copy()
            for at in range(1, len(values)):
                values[at] += carried[at - 1] * (values[at - 1] - values[at])
            for at in reversed(range(len(values) - 1)):
                values[at] += carried[at] * (values[at + 1] - values[at])
    return values


def _laid_on(values: Floats, size: tuple[int, ...], view: View) -> Floats:
    """A view's values at the places of its field's first view."""
    x, y = np.multiply(view.shift or 0, size)
    fitted = cv2.resize(values, size, interpolation=cv2.INTER_LINEAR)
    moving = np.array([[1, 0, -x], [0, 1, -y]], float)
    channels = [
        cv2.warpAffine(one, moving, size, borderMode=cv2.BORDER_REPLICATE) for one in cv2.split(fitted)
    ]
    return np.asarray(cv2.merge(channels))


def _blurred(values: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma_px))


def _bilinear(values: Floats, places: Places) -> Floats:
    last = np.array(values.shape[1::-1]) - 1
    exact = np.clip(places * (last + 1) - 0.5, 0, last - 1e-6)
    (x, y), (right, down) = exact.astype(int).T, (exact % 1).astype(np.float32).T[..., None]
    above = values[y, x] * (1 - right) + values[y, x + 1] * right
    below = values[y + 1, x] * (1 - right) + values[y + 1, x + 1] * right
    return above * (1 - down) + below * down
