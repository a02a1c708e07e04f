"""Run markers and loggers' Xs on real photos that no network learned from.

python benchmarks/markings.py WORK [MODEL]

Markers count from a confidence of 0.5. Their positions are model-labelled, and the Xs are a logger's.
"""

import csv
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from lithoscope import log_core
from lithoscope.drillcore.evaluation.labels import labelled_photos
from lithoscope.drillcore.reading.markings import SURE
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Point

DATA, WORK = Path(os.environ["LITHOSCOPE_DATA"]), Path(sys.argv[1])
MODEL = sys.argv[2] if sys.argv[2:] else None


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / "runs" / name).read_text("utf-8-sig").splitlines()))


def point(line: dict[str, str]) -> Point:
    return float(line["x_px"]), float(line["y_px"])


def run_markers(photo: Photo) -> list[Point]:
    markers = ((row, marker) for row in photo.tray.rows for marker in row.markers)
    return [row.point_at(each.at) for row, each in markers if each.kind == "run" and each.confidence >= SURE]


def paired(photo: Photo, ours: list[Point], theirs: list[Point]) -> int:
    """How many of `theirs` have one of `ours` to themselves, within a diameter."""
    free = list(ours)
    for place in theirs:
        nearest = min(free, key=lambda each: math.dist(each, place), default=None)
        if nearest and math.dist(nearest, place) <= photo.tray.rows[0].diameter_px:
            free.remove(nearest)
    return len(ours) - len(free)


def tags() -> Iterator[tuple[str, int, int]]:
    labels = [line for line in table("K-DD-53/markers.csv") if line["kind"] == "run"]
    photos = log_core(DATA / "trays/wood3/K-DD-53", WORK / "tags", row_length="1m", model=MODEL).photos
    places = {photo.name: [point(line) for line in labels if line["photo"] == photo.name] for photo in photos}
    right = sum(paired(photo, run_markers(photo), places[photo.name]) for photo in photos)
    yield "K-DD-53: run markers found", right, len(labels)
    yield "K-DD-53: those reported that are true", right, sum(len(run_markers(photo)) for photo in photos)


def blocks() -> Iterator[tuple[str, int, int]]:
    """The table counts no block at a box's very end."""
    counts, right = {line["photo"]: int(line["run_ends"]) for line in table("sirjan/depths.csv")}, 0
    for photo in log_core(DATA / "runs/sirjan", WORK / "blocks", row_length="1.05m", model=MODEL).photos:
        rows = photo.tray.rows
        rock = [
            row.point_at(at)
            for row in rows
            for s in row.spans
            if s.kind != "empty"
            for at in (s.start, s.end)
        ]
        inner = [
            at
            for at in run_markers(photo)
            if min(math.dist(at, rock[end]) for end in (0, -1)) > rows[0].diameter_px
        ]
        right += len(inner) == counts[photo.name]
    yield "sirjan: boxes with the right number of run blocks", right, len(counts)


def crosses() -> Iterator[tuple[str, int, int]]:
    log, labels = (
        log_core(DATA / "runs/RC671", WORK / "crosses", diameter="NQ", model=MODEL),
        table("RC671/origins.csv"),
    )
    natural = [joint.sides[0][2] for joint in log.fractures if joint.origin == "natural"]
    crossed = [joint.sides[0][2] for joint in log.fractures if joint.origin_from == "x mark"]
    for name, origin, ours in (
        ("Xs, found so", "mechanical", crossed),
        ("natural, logged so", "natural", natural),
    ):
        theirs = [point(line) for line in labels if line["origin"] == origin]
        yield f"RC671: breaks marked {name}", paired(log.photos[0], ours, theirs), len(theirs)
    invented = len(natural) - paired(log.photos[0], natural, list(map(point, labels)))
    yield "RC671: natural fractures where there is no break", invented, len(natural)


def false_crosses() -> Iterator[tuple[str, int, int]]:
    paths = [path for _, path in labelled_photos(DATA / "tray-labels/check", DATA / "trays")]
    fractures = log_core(paths, WORK / "check", row_length="1m", model=MODEL).fractures
    crossed = sum(joint.origin_from == "x mark" for joint in fractures)
    yield "Check photos, which have no Xs: contacts given Xs", crossed, len(fractures)


if __name__ == "__main__":
    print("| Real photos | Result |\n|---|---|")
    for figures in (tags, blocks, crosses, false_crosses):
        for line in figures():
            print("| {} | {} of {} |".format(*line), flush=True)
