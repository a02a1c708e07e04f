"""Finding the blue or green resin that fills a slide's pores, under any colour cast.

Both dyes absorb red. So a pixel's colour is divided by the lamp's, and what it then lacks of red is its dye.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from lithoscope.images import Pixels
from lithoscope.inference.session import Floats

# Brightnesses are shares of the lamp's, and areas are shares of the photo.
DARK = 0.35
VIVID = 0.25  # red is this far below the mean of green and blue
TINTED = 0.1
THRESHOLD_STEPS = 8
LEAST_AREA = 0.002
# Resin stands apart from the rock, whereas the bluest of many grey-blue grains are only their tail.
LEAST_VIVID_OF_TINTED = 0.15
MOST_EXTINCT_AREA = 0.3
DIM_RESIN = 0.6
MOST_HUE_RANGE_DEG = 15
MOST_PURPLE_OF_BLUE = 0.1


def transmitted(pixels: Pixels) -> Floats:
    """The share of the lamp's light in each channel. The clearest grains show the lamp (white patch)."""
    margin = len(pixels) // 9  # scale bars and captions are whiter than any grain
    lamp = np.quantile(pixels[margin : len(pixels) - margin : 2, ::2].reshape(-1, 3), 0.99, axis=0)
    return np.minimum(pixels / np.maximum(lamp, 1).astype(np.float32), 1)


def resin_mask(pixels: Pixels) -> NDArray[np.bool_] | None:
    """Which pixels are pores. None if the photo shows no resin, or shows it between crossed polars."""
    light = transmitted(pixels)
    smooth = np.asarray(cv2.blur(light, (3, 3)), np.float32)
    vivid = _red_lack(smooth) > VIVID
    tinted = _red_lack(smooth) > TINTED
    if _spread_area(vivid) < LEAST_AREA or vivid.sum() < LEAST_VIVID_OF_TINTED * tinted.sum():
        return None
    if _is_between_polars(smooth, vivid):
        return None
    dye = _red_lack(light) / np.maximum(light[..., 1:].mean(-1), DARK)
    # Brown grains and clear ones are alike to the threshold, or it would part those in a tight rock.
    dye = np.maximum(dye, np.median(dye[~tinted]) if not tinted.all() else 0)
    # The two classes' means, as in Otsu's method but found from a first guess (Ridler and Calvard).
    pores = vivid
    for _ in range(THRESHOLD_STEPS):
        rock, resin = dye[~pores].mean(), dye[pores].mean()
        pores = dye > (rock + resin) / 2
    # A sloping wall is parted where resin fills half the section's thickness. By the Beer-Lambert law,
    # the red that passes there is the geometric mean of the rock's and the resin's.
    return 1 - dye < np.sqrt((1 - rock) * (1 - resin))


def _red_lack(light: Floats) -> Floats:
    return (light[..., 1] + light[..., 2]) / 2 - light[..., 0]


def _spread_area(mask: NDArray[np.bool_]) -> float:
    """Without the ninth of the photo that has most, since one blue grain is no sign of resin."""
    ninths = cv2.resize(mask.astype(np.float32), (3, 3), interpolation=cv2.INTER_AREA)
    return float(ninths.sum() - ninths.max()) / 9


def _is_between_polars(light: Floats, blue_area: NDArray[np.bool_]) -> bool:
    """There, much is extinct and resin is dim, or else blue is one of a series of interference colours."""
    red, green, blue = np.moveaxis(light, -1, 0)
    brightest = np.maximum(np.maximum(red, green), blue)
    if (brightest < DARK).mean() > MOST_EXTINCT_AREA and np.median(brightest[blue_area]) < DIM_RESIN:
        return True
    hues = np.degrees(np.arctan2((blue - red)[blue_area], (green - red)[blue_area]))
    purple_area = np.minimum(red, blue) - green > TINTED
    return bool(
        np.ptp(np.quantile(hues, [0.1, 0.9])) > MOST_HUE_RANGE_DEG
        and purple_area.sum() > MOST_PURPLE_OF_BLUE * blue_area.sum()
    )
