"""A core model's scores on the public photos that no bundled model learns from."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import labelled_photos
from lithoscope.drillcore.records.tray import Point, Row
from lithoscope.images import read_image
from lithoscope.inference.model import Model
from lithoscope.inference.thinning import Mask, thin
from lithoscope.jobs.evaluate import evaluate_trays
from lithoscope.jobs.segment import trace_joints
from lithoscope.joints.examples import find_examples
from lithoscope.joints.scores import LineOverlap
from lithoscope.training.trays.targets import solid_stretches

CHECK, TRACES, FACES = "tray-labels/check", "tray-labels/traces", "cracks/outcrop/test"
NEAR_DIAMETERS, NEAR_PX = 0.1, 8


@dataclass(frozen=True)
class TracedRow:
    """A labelled row with all its joints. Those that are `through` part two pieces."""

    row: Row
    traces: list[list[Point]]
    through: list[bool]

    def shallow(self) -> list[list[Point]]:
        """Those at under 45 degrees to the axis."""
        chords = ((trace, np.subtract(trace[-1], trace[0])) for trace in self.traces)
        return [
            trace
            for trace, chord in chords
            if abs(chord @ self.row.direction) > abs(chord @ self.row.sideways)
        ]


def scores_of(model: Model, data: Path) -> dict[str, Any]:
    """By the folder of `data` that each was measured on, for those that are there."""
    measures = {CHECK: piece_scores, TRACES: core_trace_scores, FACES: face_trace_scores}
    return {folder: measure(model, data) for folder, measure in measures.items() if (data / folder).is_dir()}


def piece_scores(model: Model, data: Path) -> dict[str, float]:
    return asdict(evaluate_trays(model, data / CHECK, data / "trays", None, Batch()).scores)


def core_trace_scores(model: Model, data: Path) -> dict[str, float]:
    """By length in diameters, in solid core that is half a diameter from anything else."""
    overlap = shallow = LineOverlap()
    for path, rows in traced_photos(data):
        skeleton = trace_joints(read_image(path), model).skeleton
        for each in rows:
            unit_px, inside = each.row.diameter_px, _solid_core(skeleton, each.row)
            of_all, of_shallow = (
                LineOverlap.of(skeleton, _drawn(skeleton, lines), NEAR_DIAMETERS * unit_px, inside, unit_px)
                for lines in (each.traces, each.shallow())
            )
            overlap, shallow = overlap + of_all, shallow + of_shallow
    return overlap.scores() | {"shallow_recall": shallow.scores()["recall"]}


def face_trace_scores(model: Model, data: Path, folder: str = FACES) -> dict[str, float]:
    overlap, as_core = LineOverlap(), 0
    for example in find_examples(data / folder, ())[0]:
        traced = trace_joints(read_image(example.image), model)
        overlap += LineOverlap.of(traced.skeleton, thin(example.mask()), NEAR_PX)
        as_core += traced.as_core
    return overlap.scores() | {"read_as_core": as_core}


def traced_photos(data: Path) -> Iterator[tuple[Path, list[TracedRow]]]:
    photos = {label.photo: (label, path) for label, path in labelled_photos(data / CHECK, data / "trays")}
    for file in sorted((data / TRACES).glob("*.json")):
        drawn = json.loads(file.read_bytes())
        (label, path), rows = photos[drawn["photo"]], []
        for number in drawn["rows"]:
            own = [trace for trace in drawn["traces"] if trace["row"] == number]
            row = label.rows[number - 1].as_row()
            rows.append(TracedRow(row, [each["points"] for each in own], [each["through"] for each in own]))
        yield path, rows


def _drawn(like: Mask, lines: list[list[Point]]) -> Mask:
    points = [np.rint(line).astype(np.int32) for line in lines]
    return cv2.polylines(np.zeros(like.shape, np.uint8), points, False, (1,)) > 0


def _solid_core(like: Mask, row: Row) -> Mask:
    canvas, side = np.zeros(like.shape, np.uint8), 0.45 * row.diameter_px * row.sideways
    margin = row.diameter_px / 2 / row.length_px
    for start, end in solid_stretches(row):
        if end - start > 2 * margin:
            top, base = np.array(row.point_at(start + margin)), np.array(row.point_at(end - margin))
            cv2.fillConvexPoly(
                canvas, np.rint([top - side, base - side, base + side, top + side]).astype(int), (1,)
            )
    return canvas > 0
