"""What the tables, the report and each export cost a photo, in a usual job and in one ten times as large.

A real hole is logged once, and its log is repeated under other hole names.
"""

import os
import tempfile
import time
from dataclasses import replace
from math import ceil
from pathlib import Path

from PIL import Image

from lithoscope import log_core
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.files import OutputFolder
from lithoscope.reports.core.files import is_result, log_files
from lithoscope.reports.core.holes import holes_of
from lithoscope.reports.exports.ags.file import ags_text
from lithoscope.reports.exports.las import las_text
from lithoscope.reports.exports.pdf.document import pdf_bytes

HOLE = Path(os.environ["LITHOSCOPE_DATA"], "trays/wood3/K-DD-53")


def repeated(log: CoreLog, photos: int) -> CoreLog:
    copies = [f"H{copy}" for copy in range(ceil(photos / len(log.photos)))]

    def each(records, renamed=lambda hole, record: {}):
        return tuple(
            replace(record, hole=hole, **renamed(hole, record)) for hole in copies for record in records
        )

    return replace(
        log,
        photos=each(log.photos, lambda hole, photo: {"name": hole + photo.name}),
        intervals=each(log.intervals, lambda hole, part: {"photos": tuple(hole + p for p in part.photos)}),
        pieces=each(log.pieces, lambda hole, piece: {"photo": hole + piece.photo}),
        fractures=each(log.fractures, lambda hole, joint: {"photo": hole + joint.photo}),
        zones=each(log.zones),
    )


def cpu_ms(work, *arguments) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def tables_and_report(log: CoreLog, folder: Path) -> None:
    with OutputFolder(folder, "log") as out:
        out.write_set(log_files(log), old=list(filter(is_result, out.made())))


def main(folder: Path) -> None:
    hole = log_core(HOLE, folder / "hole", row_length="1m", model="fast")
    decode_ms = sum(cpu_ms(Image.open(photo.path).load) for photo in hole.photos) / len(hole.photos)
    steps = {
        "Tables and report": tables_and_report,
        "AGS4": lambda log, _: ags_text(log, holes_of(log)),
        "LAS": lambda log, _: [len(las_text(log, each, each.name)) for each in holes_of(log)],
        "PDF": lambda log, _: pdf_bytes(log, holes_of(log)),
    }
    print("| Output | Photos | CPU ms a photo | Times Pillow's decoding |\n|---|---|---|---|")
    for name, step in steps.items():
        for log in (repeated(hole, 180), repeated(hole, 2000)):
            photo_ms = cpu_ms(step, log, folder / "out") / len(log.photos)
            print(f"| {name} | {len(log.photos):,} | {photo_ms:.1f} | {photo_ms / decode_ms:.2f} |")
    report_mb = (folder / "out/report.html").stat().st_size / 1e6
    page_mb = max(page.stat().st_size for page in folder.glob("out/*/*.html")) / 1e6
    print(
        f"\nThe large job's report.html is {report_mb:.0f} MB; its largest page of photos, {page_mb:.0f} MB."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
