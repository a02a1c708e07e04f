"""How right the core models are on the check photos: pieces, traces, and steadiness under a changed photo.

python benchmarks/tray_accuracy.py [MODEL...]
"""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from PIL import Image

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos
from lithoscope.drillcore.evaluation.scoring import SAME_END, Scores, Tally, sound_share
from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.images import Pixels, read_image, resized
from lithoscope.inference.model import Model, open_model
from lithoscope.jobs.evaluate import evaluate_trays
from lithoscope.jobs.segment import trace_joints

DATA = Path(os.environ["LITHOSCOPE_DATA"])
CHECK, PHOTOS = DATA / "tray-labels/check", DATA / "trays"
CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "turned": np.rot90,
    "mirrored": np.fliplr,
    "halved": lambda pixels: resized(pixels, 0.5),
    "a stop darker": lambda pixels: cv2.convertScaleAbs(pixels, alpha=0.5 ** (1 / 2.2)),
}


def crossings(model: Model, label: TrayLabel, path: Path) -> Tally:
    """Where `segment`'s skeleton crosses the centre lines in solid core, against the labelled breaks."""
    skeleton = cv2.dilate(trace_joints(read_image(path), model).skeleton.view(np.uint8), np.ones((2, 2)))
    tally = Tally()
    for row in label.as_tray().rows:
        near, places = SAME_END * row.diameter_px / row.length_px, np.linspace(0, 1, 2 * round(row.length_px))
        xs, ys = np.array(row.point_at(places)).astype(int)  # type: ignore[arg-type]
        hits = places[skeleton[ys.clip(0, len(skeleton) - 1), xs.clip(0, skeleton.shape[1] - 1)] > 0]
        found = [
            run.mean() for run in np.split(hits, np.flatnonzero(np.diff(hits) > near / 4) + 1) if len(run)
        ]
        breaks = [joint.at for joint in row.breaks]
        pieces = [(span.start + near, span.end - near) for span in row.spans if span.kind == "solid"]
        solid = [*pieces, *((at - near, at + near) for at in breaks)]
        tally += Tally.of((at for at in found if any(a <= at <= b for a, b in solid)), breaks, near)
    return tally


def steadiness(model: Model, label: TrayLabel, path: Path) -> list[float]:
    def share(photo: Path) -> float:
        return sound_share(read_photo(photo, model)[0].tray, replace(label, rows=(whole,))) or 0

    whole, pixels, moves = replace(label.rows[0], spans=()), read_image(path), []
    before = share(path)
    with tempfile.TemporaryDirectory() as folder:
        for change in CHANGES.values():
            Image.fromarray(change(pixels)).save(copy := Path(folder, "changed.jpg"), quality=92)
            moves.append(abs(share(copy) - before))
    return moves


def column(name: str) -> dict[str, str]:
    model, pairs = open_model(name, "trays"), labelled_photos(CHECK, PHOTOS)
    trays = evaluate_trays(model, CHECK, PHOTOS, None, Batch()).trays
    scores, unseen = (
        Scores.over(trays),
        Scores.over([tray for tray in trays if tray.photo.startswith("wood5")]),
    )
    traced = sum(
        (tally for _, tally in Batch().run(lambda pair: crossings(model, *pair), pairs, "")), Tally()
    )
    moves = [moved for _, moved in Batch().run(lambda pair: steadiness(model, *pair), pairs, "")]
    return {
        "Photos with their rows right": f"{scores.rows_right} of {scores.photos}",
        "Sound-share error, points": f"{scores.sound_error}",
        "Its bias": f"{scores.sound_bias:+}",
        "The same on the 4 photos of `wood5`": f"{unseen.sound_error}",
        "Rock error, points": f"{scores.rock_error}",
        "Piece-end F1": f"{scores.f1}",
        "Labelled breaks that the skeleton crosses": f"{traced.paired / traced.labelled:.1%}",
        "Crossings in solid core that are labelled breaks": f"{traced.paired / traced.found:.1%}",
        **{
            f"Change in sound share, photo {how}": f"{fmean(m[i] for m in moves):.1f}"
            for i, how in enumerate(CHANGES)
        },
    }


def main(names: list[str]) -> None:
    columns = [column(name) for name in names]
    print("| |", " | ".join(f"`{name}`" for name in names), "|\n|---|" + "---|" * len(names))
    for title in columns[0]:
        print(f"| {title} |", " | ".join(each[title] for each in columns), "|")


if __name__ == "__main__":
    main(sys.argv[1:] or ["accurate", "fast"])
