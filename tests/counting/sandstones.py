"""Drawn sandstones whose every pixel is known, and tables of their points."""

import csv

import cv2
import numpy as np

from lithoscope.images import encode
from lithoscope.thinsection.counting import fields

LABELS = ("quartz", "feldspar", "lithic", "pore")
COLOURS = np.array([(238, 236, 232), (205, 190, 175), (130, 105, 75), (50, 135, 215)])
SIZE = (320, 240)


def sandstone(seed, qfl=(0.62, 0.33, 0.05), resin=COLOURS[3]):
    """Its views in plane light and between crossed polars, and its mask of indices into LABELS."""
    random = np.random.default_rng(seed)
    centres = random.random((70, 2)) * SIZE
    pixels = np.stack(np.meshgrid(*map(np.arange, SIZE)), -1)
    distances = np.hypot(*np.moveaxis(pixels[:, :, None] - centres, -1, 0).astype(np.float32))
    grain, nearest = distances.argmin(-1), np.sort(distances, -1)
    kinds = np.searchsorted(np.cumsum(qfl), (np.arange(70) + 0.5) / 70)
    mask = np.where(nearest[..., 1] - nearest[..., 0] < 3.5, 3, kinds[grain])
    plane = np.array([*COLOURS[:3], resin])[mask]
    crossed = np.where(mask == 3, 8, random.uniform(30, 220, 70)[grain])[..., None]
    noise = random.normal(0, 4, plane.shape)
    return *(np.clip(view + noise, 0, 255).astype(np.uint8) for view in (plane, crossed)), mask


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(np.ascontiguousarray(pixels), path.suffix))
    return path


def write_pair(folder, name, seed, **options):
    plane, crossed, mask = sandstone(seed, **options)
    save(folder / f"{name}_ppl.png", plane)
    save(folder / f"{name}_xpl.png", crossed)
    return mask


def use_colours_for_tokens(patch):
    """So that the tests need no download. A coarser map makes them quick."""

    def tokens(pixels):
        return np.tile(cv2.resize(pixels, (20, 15), interpolation=cv2.INTER_AREA) / 255, 32)

    patch.setattr(fields, "patch_tokens", tokens)
    patch.setattr("lithoscope.thinsection.counting.scene.MAP_PLACES", 2500)
    patch.setattr("lithoscope.thinsection.counting.scene.COLOUR_AREA_PX", 200**2)


def lines_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_lines(path, lines):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)
    return path


def filled(out, masks, count=100):
    """The lines of points.csv, with the first points of each photo in `masks` named from its mask."""
    lines = lines_of(out / "points.csv")
    for file, mask in masks.items():
        for line in [line for line in lines if line["file"] == file][:count]:
            line["label"] = LABELS[mask[int(line["y_px"]), int(line["x_px"])]]
    return lines


def percents(mask):
    return dict(zip(LABELS, 100 * np.bincount(mask.ravel(), minlength=4) / mask.size, strict=True))
