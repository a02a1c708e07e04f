"""What the tables, the report and each export cost a photo, in a usual job and in one ten times as large.

A real hole is logged once, or its log is read from the folder that is given, and is repeated down one hole.
"""

import os
import resource
import sys
import tempfile
import time
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image

from lithoscope import log_core
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.files import OutputFolder
from lithoscope.images import encode, read_image
from lithoscope.jobs.log.store import photos_of, read_job
from lithoscope.reports.core.files import is_result, log_files
from lithoscope.reports.core.holes import holes_of
from lithoscope.reports.exports.ags import ags_text
from lithoscope.reports.exports.las import las_text
from lithoscope.reports.exports.pdf.document import pdf_bytes

HOLE, HOLE_M = Path(os.environ["LITHOSCOPE_DATA"], "trays/wood3/K-DD-53"), 150


def lowered(record, copy: int):
    """The record in the hole's nth repeat, under that repeat's names for the photos."""
    fields = {name: value for name in record.__dataclass_fields__ if (value := getattr(record, name))}
    depths = {name: fields[name] + copy * HOLE_M for name in ("from_m", "to_m", "depth_m") if name in fields}
    names = {name: f"{copy} {fields[name]}" for name in ("name", "photo", "above_photo") if name in fields}
    photos = {"photos": tuple(f"{copy} {name}" for name in record.photos)} if "photos" in fields else {}
    return replace(record, **depths, **names, **photos)


def lowered_photo(photo, copy: int, folder: Path):
    """With a picture of its own, since a PDF holds like pictures once."""
    if not (preview := folder / f"{copy}-{photo.preview.name}").exists():
        preview.write_bytes(encode(np.roll(read_image(photo.preview), copy, axis=1), quality=75))
    return replace(lowered(photo, copy), place=lowered(photo.place, copy), preview=preview)


def repeated(log: CoreLog, photos: int, folder: Path) -> CoreLog:
    copies = range(ceil(photos / len(log.photos)))
    tables = {
        table: tuple(lowered(record, copy) for copy in copies for record in getattr(log, table))
        for table in ("intervals", "pieces", "fractures", "zones", "markers")
    }
    return replace(
        log, photos=tuple(lowered_photo(p, n, folder) for n in copies for p in log.photos), **tables
    )


def cpu_ms(work, *arguments) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def tables_and_report(log: CoreLog, folder: Path) -> None:
    with OutputFolder(folder, "log") as out:
        out.write_set(log_files(log), old=list(filter(is_result, out.made())))


def main(folder: Path, logged: Path) -> None:
    job = read_job(logged)
    hole = job.log(photos_of(logged, job), {})
    decode_ms = sum(cpu_ms(Image.open(photo.path).load) for photo in hole.photos) / len(hole.photos)
    steps = {
        "Tables and report": tables_and_report,
        "AGS4": lambda log, _: ags_text(log, holes_of(log)),
        "LAS": lambda log, _: [len(las_text(log, each, each.name)) for each in holes_of(log)],
        "PDF": lambda log, out: (out / "log.pdf").write_bytes(pdf_bytes(log, holes_of(log))),
    }
    logs = [repeated(hole, photos, folder) for photos in (200, 2000)]
    print("| Output | Photos | CPU ms a photo | Times Pillow's decoding |\n|---|---|---|---|")
    for name, step in steps.items():
        for log in logs:
            photo_ms = cpu_ms(step, log, folder / "out") / len(log.photos)
            print(f"| {name} | {len(log.photos):,} | {photo_ms:.1f} | {photo_ms / decode_ms:.2f} |")
    for pattern in ("report.html", "*/*.html", "log.pdf"):
        print(
            f"Largest {pattern}: {max(f.stat().st_size for f in folder.glob(f'out/{pattern}')) / 1e6:.0f} MB"
        )
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        given = sys.argv[1:] or [log_core(HOLE, Path(scratch, "hole"), row_length="1m", model="fast").out]
        main(Path(scratch), Path(given[0]))
