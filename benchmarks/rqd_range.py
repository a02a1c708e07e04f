"""How near the log's RQD is to that of the labels, under the same rules, and how often its range holds it.

python benchmarks/rqd_range.py [--labels FOLDER] [--model fast accurate]

RQD is over the depths in a photo's name. A photo whose name has none is taken to have lost no core.
"""

import argparse
import os
from functools import partial
from pathlib import Path
from statistics import fmean, median

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos
from lithoscope.drillcore.evaluation.logged_labels import logged
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.images import find_images
from lithoscope.inference.model import Model, open_model

DATA = Path(os.environ["LITHOSCOPE_DATA"])
# Values are reported in whole numbers.
ROUNDING = 0.5


def both_logs(model: Model, labelled: tuple[TrayLabel, Path]) -> tuple[Interval, Interval]:
    label, path = labelled
    trays, place = (read_photo(path, model)[0].tray, label.as_tray()), find_places(find_images(path))[0][0]
    if place.from_m is None:
        rock_m = (
            sum(s.end - s.start for s in row.as_row().spans if s.kind in ROCK) * row.length_m
            for row in label.rows
        )
        place = Place("", 0, sum(rock_m), unit_named=True)
    return tuple(logged(tray, label, place) for tray in trays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, default=DATA / "tray-labels/check")
    parser.add_argument("--model", nargs="+", default=["fast", "accurate"])
    options = parser.parse_args()
    labelled = labelled_photos(options.labels, DATA)
    print("| Model | Logged | Mean error | Bias | Range holds the label | Median width |")
    print("|---|---|---|---|---|---|")
    for name in options.model:
        logs = [both for _, both in Batch().run(partial(both_logs, open_model(name, "trays")), labelled, "")]
        logs = [(own, true.rqd) for own, true in logs if own and None not in (own.rqd, true.rqd)]
        errors = [own.rqd - true for own, true in logs]
        held = sum(own.rqd_low - ROUNDING <= true <= own.rqd_high + ROUNDING for own, true in logs)
        print(
            f"| `{name}` | {len(logs)} of {len(labelled)} | {fmean(map(abs, errors)):.1f} "
            f"| {fmean(errors):+.1f} | {held} of {len(logs)} "
            f"| {median(own.rqd_high - own.rqd_low for own, _ in logs):.1f} |"
        )


if __name__ == "__main__":
    main()
