"""How near the logged RQD is to the labelled one, and how often its range holds that.

python benchmarks/rqd_range.py [--labels FOLDER] [--model fast accurate]

The labelled RQD counts labelled solid pieces of 100 mm or more, at the labels' scale, and joins none across
rows. It is over the named depths, or over the length of rock for a photo whose name has none.
"""

import argparse
import os
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from lithoscope.drillcore.depth.column import Column
from lithoscope.drillcore.measured import measure

from lithoscope import log_core
from lithoscope.drillcore.evaluation.labels import TrayLabel, read_labels
from lithoscope.drillcore.evaluation.scoring import sound_and_rock_m
from lithoscope.jobs.log_store import LogStore

DATA = Path(os.environ["LITHOSCOPE_DATA"])
# Values are reported in whole numbers.
ROUNDING = 0.5


def results(labels: list[TrayLabel], model: str) -> dict[str, tuple[float, float, float, float]]:
    """By photo: the labelled value, and the log's with its low and high. Row lengths go to 5 cm."""
    by_length = defaultdict(list)
    for label in labels:
        by_length[round(20 * median(row.length_m for row in label.rows)) / 20].append(label)
    found = {}
    for length_m, some in by_length.items():
        paths = {DATA / "trays" / label.photo: label for label in some}
        log = log_core(list(paths), row_length=length_m, model=model, per="photo")
        book = (store := LogStore(log.out)).logbook(store.read_job())
        intervals = {interval.photos[0]: interval for interval in log.intervals if interval.rqd is not None}
        for shot in book.shots:
            sound_m, rock_m = sound_and_rock_m(label := paths[shot.path])
            if line := intervals.get(shot.name):
                found[label.photo] = (
                    100 * sound_m / (line.to_m - line.from_m),
                    line.rqd,
                    line.rqd_low,
                    line.rqd_high,
                )
            elif photo := measure(shot, book.trays[shot.digest], None, book.options):
                tally = Column("", photo).tally_photo(0)
                shares = (100 * part / photo.rock_m for part in (tally.sound_m, tally.low_m, tally.high_m))
                found[f"{label.photo} (no RQD)"] = 100 * sound_m / rock_m, *shares
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=Path, default=DATA / "tray-labels/check")
    parser.add_argument("--model", nargs="+", default=["fast", "accurate"])
    options = parser.parse_args()
    labels = read_labels(options.labels)
    print("| Model | Photos | Logged | Mean error | Bias | Range holds the label | Median width |")
    print("|---|---|---|---|---|---|---|")
    for model in options.model:
        found = results(labels, model)
        sets = {
            "All": (list(found.values()), len(labels)),
            "K-DD-53, RQD in intervals.csv": (
                [v for name, v in found.items() if "K-DD-53" in name and not name.endswith("(no RQD)")],
                sum("K-DD-53" in label.photo for label in labels),
            ),
        }
        for title, (lines, count) in sets.items():
            if lines:
                errors = [value - truth for truth, value, _, _ in lines]
                held = sum(low - ROUNDING <= truth <= high + ROUNDING for truth, _, low, high in lines)
                width = median(high - low for _, _, low, high in lines)
                print(
                    f"| `{model}` | {title} | {len(lines)} of {count} | {fmean(map(abs, errors)):.1f} "
                    f"| {fmean(errors):+.1f} | {held} of {len(lines)} | {width:.1f} |"
                )


if __name__ == "__main__":
    main()
