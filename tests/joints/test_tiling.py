import tracemalloc

import cv2
import numpy as np
import pytest

from lithoscope.inference.thinning import thin
from lithoscope.inference.tiling import blended_bands


def tiled(pixels, network, tile_px=256):
    bands = list(blended_bands(pixels, network, tile_px))
    assert [rows.start for rows, _ in bands] == [0, *(rows.stop for rows, _ in bands[:-1])]
    return np.concatenate([band for _, band in bands])


@pytest.mark.parametrize("shape", [(1, 1), (128, 129), (256, 257), (385, 384), (700, 31), (513, 900)])
def test_tiles_give_what_the_whole_image_would(shape):
    def blur(tile):
        return cv2.blur(tile[..., 0].astype(np.float32), (31, 31), borderType=cv2.BORDER_CONSTANT)

    pixels = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    np.testing.assert_allclose(tiled(pixels, blur), blur(pixels), atol=1e-3)


def test_tiles_that_disagree_fade_into_each_other():
    answers = iter([0, 1, 1, 0])
    blend = tiled(np.zeros((384, 384, 3), np.uint8), lambda tile: np.full(tile.shape[:2], next(answers), "f"))
    assert max(np.abs(np.diff(blend, axis=axis)).max() for axis in (0, 1)) < 0.02


def test_memory_does_not_grow_with_height():
    pixels = np.broadcast_to(np.uint8(0), (20_000, 1000, 3))
    tracemalloc.start()
    rows = sum(len(band) for _, band in blended_bands(pixels, lambda tile: np.zeros(tile.shape[:2], "f")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 20_000
    assert peak < 25e6


@pytest.mark.parametrize("seed", range(4))
def test_thinning_matches_scikit_image(seed):
    reference = pytest.importorskip("skimage.morphology").thin
    noise = np.random.default_rng(seed).normal(size=(90, 120))
    mask = cv2.GaussianBlur(noise, (0, 0), 0.5 + 2 * seed).T > 0
    np.testing.assert_array_equal(thin(mask), reference(mask))
