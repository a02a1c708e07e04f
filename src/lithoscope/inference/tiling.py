"""Running a network over an image of any size, in bounded memory and without seams."""

from collections.abc import Callable, Iterator

import numpy as np

from lithoscope.images import Pixels
from lithoscope.inference.session import Floats

# Both are multiples of every network's stride, so overlapping tiles see a pixel on the same grid.
TILE_PX = 1024
OVERLAP_PX = 128


def blended_bands(
    pixels: Pixels, network: Callable[[Pixels], Floats], tile_px: int = TILE_PX
) -> Iterator[tuple[slice, Floats]]:
    """Rows of the image with the network's output over them, top to bottom.

    Where two tiles overlap, one fades into the other, so a tile's edge has no weight.
    """
    height, width = pixels.shape[:2]
    across = list(_tiles(width, tile_px))
    carried = np.zeros((0, width), np.float32)
    for rows, fade_down in _tiles(height, tile_px):
        band = np.zeros((len(fade_down), width), np.float32)
        for columns, fade_across in across:
            band[:, columns] += network(pixels[rows, columns]) * fade_across
        band *= fade_down[:, None]
        band[: len(carried)] += carried
        finished = len(band) if rows.stop == height else len(band) - OVERLAP_PX
        carried = band[finished:]
        yield slice(rows.start, rows.start + finished), band[:finished]


def _tiles(length_px: int, tile_px: int) -> Iterator[tuple[slice, Floats]]:
    """Each tile's extent along one axis, and its weights. Those of overlapping tiles sum to 1."""
    rise = np.sin(np.pi / 2 * np.linspace(-0.25, 1.25, OVERLAP_PX, dtype=np.float32).clip(0, 1)) ** 2
    for start in range(0, max(1, length_px - OVERLAP_PX), tile_px - OVERLAP_PX):
        stop = min(start + tile_px, length_px)
        weights = np.ones(stop - start, np.float32)
        if start > 0:
            weights[:OVERLAP_PX] = rise
        if stop < length_px:
            weights[-OVERLAP_PX:] = 1 - rise
        yield slice(start, stop), weights
