"""How near the log's RQD is to that of the labels, how often its range holds it, and what doubts remove.

python benchmarks/rqd_range.py [--labels FOLDER] [--model fast accurate]

RQD is over the depths in a photo's name. A photo whose name has none is taken to have lost no core.
The labels stand in for a reviewer, who answers each tray's first four doubts and changes nothing else.
"""

import argparse
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median

from lithoscope.batch import Batch
from lithoscope.drillcore.corrections.row_edits import replace_row
from lithoscope.drillcore.corrections.span_edits import add_break, delete_break, is_close, set_kind
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos
from lithoscope.drillcore.evaluation.scoring import log_of, logged
from lithoscope.drillcore.indices.doubts import Doubt, doubts_of
from lithoscope.drillcore.placing.places import find_places
from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.drillcore.records.drilling import overlap
from lithoscope.drillcore.records.log import Interval
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import KINDS, ROCK, Row, Tray
from lithoscope.images import find_images
from lithoscope.inference.model import Model, open_model

DATA = Path(os.environ["LITHOSCOPE_DATA"])
# Values are reported in whole numbers.
ROUNDING = 0.5
ANSWERED = 4


def answered(row: Row, doubt: Doubt, label: TrayLabel) -> Row:
    """With the one key that the label would press, or as it was if the doubt were left."""
    truth = min(label.as_tray().rows, key=lambda each: each.distance_px(row.point_at(doubt.at)))
    spans = [
        (s.kind, *sorted(row.position_of(truth.point_at(at)) for at in (s.start, s.end))) for s in truth.spans
    ]
    if doubt.stretch:
        kind = max(
            KINDS, key=lambda kind: overlap((ends for own, *ends in spans if own == kind), *doubt.stretch)
        )
        return set_kind(row, *doubt.stretch, kind)
    parted = any(is_close(row, doubt.at, end) for kind, *ends in spans if kind == "solid" for end in ends)
    is_rubble = any(kind == "rubble" and start < doubt.at < end for kind, start, end in spans)
    if doubt.kind == "possible break":
        return add_break(row, doubt.at) if parted or is_rubble else row
    near = [index for index, joint in enumerate(row.breaks) if is_close(row, doubt.at, joint.at)]
    return row if parted or is_rubble or not near else delete_break(row, near[0])


def reviewed(tray: Tray, label: TrayLabel, place: Place) -> Tray:
    asked: set[tuple[int, float]] = set()
    for _ in range(ANSWERED):
        log = log_of(tray, label, place)
        doubts = (d for d in doubts_of(log.photos[0], log.pieces) if (d.row, round(d.at, 3)) not in asked)
        if doubt := next(doubts, None):
            asked.add((doubt.row, round(doubt.at, 3)))
            tray = replace_row(tray, doubt.row, answered(tray.rows[doubt.row], doubt, label))
    return tray


def three_logs(model: Model, labelled: tuple[TrayLabel, Path]) -> tuple[Interval, ...]:
    """As read, as reviewed, and as labelled."""
    label, path = labelled
    tray, place = read_photo(path, model)[0].tray, find_places(find_images(path))[0][0]
    if place.from_m is None:
        rock_m = (
            sum(s.end - s.start for s in row.as_row().spans if s.kind in ROCK) * row.length_m
            for row in label.rows
        )
        place = replace(Place("", 0, sum(rock_m)), unit_named=True)
    return tuple(logged(each, label, place) for each in (tray, reviewed(tray, label, place), label.as_tray()))


def line_of(name: str, labelled: list[tuple[TrayLabel, Path]]) -> str:
    found = Batch().run(partial(three_logs, open_model(name, "trays")), labelled, "")
    logs = [three for _, three in found if all(each and each.rqd is not None for each in three)]
    errors = [own.rqd - true.rqd for own, _, true in logs]
    held = sum(own.rqd_low - ROUNDING <= true.rqd <= own.rqd_high + ROUNDING for own, _, true in logs)
    return (
        f"| `{name}` | {len(logs)} of {len(labelled)} | {fmean(map(abs, errors)):.1f} | {fmean(errors):+.1f} "
        f"| {fmean(abs(after.rqd - true.rqd) for _, after, true in logs):.1f} | {held} of {len(logs)} "
        f"| {median(own.rqd_high - own.rqd_low for own, *_ in logs):.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, default=DATA / "tray-labels/check")
    parser.add_argument("--model", nargs="+", default=["fast", "accurate"])
    options = parser.parse_args()
    labelled = labelled_photos(options.labels, DATA)
    print("| Model | Logged | Mean error | Bias | After the doubts | Range holds the label | Median width |")
    print("|---|---|---|---|---|---|---|")
    for name in options.model:
        print(line_of(name, labelled))


if __name__ == "__main__":
    main()
