"""Segmented images and their traces: as tables, for a GIS, and as a page."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from lithoscope.errors import Problem
from lithoscope.joints.measures import PETALS, Jointing, SegmentedImage
from lithoscope.joints.polylines import Trace
from lithoscope.reports.csv_files import csv_text
from lithoscope.reports.page import render

# Segmented images, and their traces, as tables.

IMAGE_COLUMNS = ("file", "mask", "width_px", "height_px", "joint_share", "trace_px", "read_as_core")
JOINTING_COLUMNS = ("traces", "length_mm", "p21_per_m", "spacing_mm")
TRACE_COLUMNS = ("file", "trace", "length_px", "length_mm", "angle_deg", "set")
SET_COLUMNS = ("file", "set", "traces", "angle_deg", "spacing_mm")


def joints_csv(images: Sequence[SegmentedImage]) -> str:
    return csv_text((*IMAGE_COLUMNS, *JOINTING_COLUMNS), map(_image_row, images))


def traces_csv(images: Sequence[SegmentedImage]) -> str:
    return csv_text(
        TRACE_COLUMNS, (row for image in images for row in trace_rows(image.file, image.jointing))
    )


def sets_csv(images: Sequence[SegmentedImage]) -> str:
    rows = (
        (image.file, number, each.traces, each.angle_deg, image.jointing.mm(each.spacing_px))
        for image in images
        for number, each in enumerate(image.jointing.sets, 1)
    )
    return csv_text(SET_COLUMNS, rows)


def trace_rows(file: str, jointing: Jointing) -> Iterator[tuple[object, ...]]:
    for number, (length_px, angle_deg, own) in enumerate(
        zip(jointing.lengths_px, jointing.angles_deg, jointing.set_numbers, strict=True), 1
    ):
        yield file, number, round(length_px, 1), jointing.mm(length_px), round(angle_deg, 1), own


def _image_row(image: SegmentedImage) -> tuple[object, ...]:
    jointing = image.jointing
    pixels = *image.size_px, image.joint_share, image.trace_px, image.read_as_core
    measures = len(jointing.lengths_px), jointing.length_mm, jointing.p21_per_m, jointing.spacing_mm
    return image.file, f"masks/{image.mask.name}", *pixels, *measures


# An image's traces for a GIS.

# Without this, readers take the coordinates for degrees of longitude and latitude.
IMAGE_CRS = 'LOCAL_CS["Image pixels",UNIT["pixel",1],AXIS["x",EAST],AXIS["y",NORTH]]'


def traces_geojson(file: str, traces: Sequence[Trace], jointing: Jointing) -> bytes:
    """In pixels from the top left corner, with y negative downwards: where QGIS lays a plain image."""
    features = [
        {
            "type": "Feature",
            "properties": dict(zip(TRACE_COLUMNS, row, strict=True)),
            "geometry": {"type": "LineString", "coordinates": [(x + 0.5, -y - 0.5) for x, y in trace.points]},
        }
        for trace, row in zip(traces, trace_rows(file, jointing), strict=True)
    ]
    crs = {"type": "name", "properties": {"name": IMAGE_CRS}}
    return msgspec.json.encode({"type": "FeatureCollection", "crs": crs, "features": features}) + b"\n"


# Segmented images as a page: their overlays, their figures and rose diagrams.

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
