"""The time and memory of the commands on thin sections, each from a cold start.

`--images 1000 --train` gives the full figures, with training on 500 images, in about six minutes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from lithoscope.reports.csv_files import csv_text
from lithoscope.thinsection.backbone import open_backbone
from lithoscope.thinsection.labels import in_turn, read_labelled

COMMAND = [sys.executable, "-c", "from lithoscope.cli.main import main; main()"]
TRAINING_IMAGES = 500


def run(title: str, images: int, *arguments: object) -> None:
    started = time.perf_counter()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{title} failed.")
    each_ms, memory_mb = 1000 * seconds / images, usage.ru_maxrss / 1024
    print(f"| {title} | {images:,} | {seconds:.1f} | {each_ms:.0f} | {memory_mb:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=250)
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()
    images = in_turn(read_labelled(Path(os.environ["LITHOSCOPE_DATA"], "thin-sections")).images)
    open_backbone(None)  # the one-off download is not timed
    print("| Job | Images | Seconds | An image, ms | Memory, MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (photos := folder / "photos").mkdir()
        for number, image in enumerate(islice(cycle(images), arguments.images)):
            # Bytes after a JPEG's end make each copy a new file to Lithoscope.
            (photos / f"TS{number}.jpg").write_bytes(image.path.read_bytes() + b"%d" % number)
        run("classify", 1, "classify", photos / "TS0.jpg", "-o", folder / "one")
        run("classify --explain", 1, "classify", photos / "TS0.jpg", "-o", folder / "why", "--explain")
        for title in ("classify", "classify again"):
            run(title, arguments.images, "classify", photos, "-o", folder / "all")
        if arguments.train:
            lines = ((str(image.path), image.label, image.slide) for image in images[:TRAINING_IMAGES])
            (table := folder / "labels.csv").write_text(csv_text(("file", "label", "slide"), lines), "utf-8")
            run("train sections", TRAINING_IMAGES, "train", "sections", table, "-o", folder / "model")


if __name__ == "__main__":
    main()
