"""Segmented images as a page: their overlays, their figures and rose diagrams."""

from collections.abc import Sequence

import numpy as np

from lithoscope.errors import Problem
from lithoscope.joints.measures import PETALS
from lithoscope.joints.segmented import SegmentedImage
from lithoscope.reports.page import render

# A larger job's page shows only its first images, so that a browser still opens it.
MOST_SHOWN, PICTURE_PX = 200, 1000


def joints_page(images: Sequence[SegmentedImage], problems: Sequence[Problem], model: str) -> str:
    roses_px = [image.jointing.rose_px for image in images]
    shown = zip(images[:MOST_SHOWN], roses_px, strict=False)
    return render(
        "joint_report.html",
        images=images,
        problems=problems,
        model=model,
        traces=sum(len(image.jointing.lengths_px) for image in images),
        mm_per_px=images[0].jointing.mm_per_px if images else None,
        petals=rose_petals(sum(roses_px, np.zeros(PETALS))),
        shown=[(image, image.thumbnail(PICTURE_PX), rose_petals(rose_px)) for image, rose_px in shown],
    )


def rose_petals(lengths: np.ndarray) -> list[tuple[float, float]]:
    """Each petal's angle and radius, up to 1. Its area goes with its length of trace.

    >>> rose_petals(np.array([4, 0, 1]))
    [(0.0, 1.0), (120.0, 0.5)]
    """
    radii = np.sqrt(lengths / (lengths.max() or 1)).round(3).tolist()
    return [(180 * petal / len(radii), radius) for petal, radius in enumerate(radii) if radius]
