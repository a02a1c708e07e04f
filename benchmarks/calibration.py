"""How near a calibrated log comes to loggers with made-up habits, on rendered holes.

python benchmarks/calibration.py [--model accurate] [--seed 0] [--keep FOLDER]

Each logger logs the true pieces by a rule of their own. The fit is to 15 runs or to 5, and is
scored on the others. A rough logger's values are off by 5 points or so, and are rounded to fives.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from lithoscope import calibrate_log, log_core
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.log import Contact
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import ROCK
from lithoscope.images import encode
from lithoscope.jobs.log.store import photos_of, read_job
from lithoscope.synthetic.boxes import Framing
from lithoscope.synthetic.hole import BOX, SECTION
from lithoscope.synthetic.tray import render_tray

BOXES, RUN_M = 24, 1.5
# The runs of each fit, and whether the logger is rough. A column's error is the mean over its fits.
FIVES = [range(first, first + 5) for first in (0, 15, 30)]
COLUMNS = {
    "Fitted to 15 runs": ([range(15)], False),
    "To 5": (FIVES, False),
    "To 5 rough ones": (FIVES, True),
}
OPTIONS = LogOptions(1, per="length", every_m=RUN_M)
# Whether each logger takes a contact for mechanical.
HABITS: dict[str, Callable[[Contact], bool]] = {
    "Only the box's breaks": lambda contact: contact.origin_from == "box",
    "No break at all": lambda contact: False,
    "Breaks under 3 mm wide": lambda contact: contact.origin_from == "box" or is_under(contact, 3),
    "Breaks under 6 mm wide": lambda contact: contact.origin_from == "box" or is_under(contact, 6),
    "Square breaks": lambda contact: contact.origin_from == "box" or (contact.alpha_deg or 0) > 70,
    "Every contact": lambda contact: True,
}


def is_under(contact: Contact, width_mm: float) -> bool:
    """A rendered break has no gap only if it is too tight to measure."""
    return contact.kind == "break" and (contact.gap_mm or 0) < width_mm


def rendered_hole(folder: Path, seed: int) -> list[Photo]:
    rng, photos, top_m = np.random.default_rng(seed), [], 0.0
    folder.mkdir(parents=True, exist_ok=True)
    for box in range(BOXES):
        style = replace(SECTION[box % len(SECTION)][0], crosses=0, piece_length=rng.uniform(1, 2.5))
        shot = render_tray(rng, 1800, boxes=BOX, framing=Framing((0.5,) * 4), styles=[style])
        rock_m = sum(s.end - s.start for row in shot.tray.rows for s in row.spans if s.kind in ROCK)
        place = Place("BH1", top_m, top_m := round(top_m + rock_m + 0.02, 2))
        (path := folder / f"BH1 {place.from_m:.2f}-{place.to_m:.2f}m.jpg").write_bytes(encode(shot.pixels))
        photos.append(Photo(path.name, path, path.name, path.name, path, place, shot.tray))
    return photos


def logged_by(photos: list[Photo], is_mechanical: Callable[[Contact], bool]) -> list[tuple[float, ...]]:
    contacts = {(p.photo, p.row, p.span): p.contact for p in work_out(photos, {}, Drilling(), OPTIONS).pieces}

    def judged(photo: Photo) -> Photo:
        rows = []
        for number, row in enumerate(photo.tray.rows, 1):
            found = (contacts.get((photo.name, number, span)) for span in row.spans)
            origins = (
                contact and ("mechanical" if is_mechanical(contact) else "natural") for contact in found
            )
            spans = (replace(span, origin=origin) for span, origin in zip(row.spans, origins, strict=True))
            rows.append(replace(row, spans=tuple(spans)))
        return replace(photo, tray=replace(photo.tray, rows=tuple(rows)))

    log = work_out(list(map(judged, photos)), {}, Drilling(), OPTIONS)
    return [(line.from_m, line.to_m, line.rqd) for line in log.intervals if not line.partial]


def error_of(out: Path, true: list[tuple[float, ...]], fitted: range, is_rough: bool = False) -> float:
    """Against the logger's exact values, on the runs that were not fitted."""
    rng, job, calibration = np.random.default_rng(fitted.start), read_job(out), Calibration()
    if lines := [true[number] for number in fitted]:
        rough = [(*ends, min(100, 5 * round(abs(rng.normal(rqd, 5)) / 5))) for *ends, rqd in lines]
        with (hand := out.with_name("hand.csv")).open("w", newline="") as file:
            csv.writer(file).writerows([("from", "to", "RQD (%)"), *(rough if is_rough else lines)])
        calibration = calibrate_log(out, hand).calibration
    log = work_out(photos_of(out, job), {}, job.drilling, replace(job.options, calibration=calibration))
    rqds = {interval.from_m: interval.rqd for interval in log.intervals}
    return fmean(abs(rqds[line[0]] - line[2]) for line in true if line[0] in rqds and line not in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="accurate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="Keep the photos and their readings here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.keep or Path(temporary)
        photos, out = rendered_hole(folder / "photos", given.seed), folder / "out"
        log_core(folder / "photos", out, row_length=1, per=RUN_M, model=given.model)
        print(f"| Mechanical, to this logger | RQD error before | {' | '.join(COLUMNS)} |\n{'|---' * 5}|")
        for name, habit in HABITS.items():
            true = logged_by(photos, habit)
            errors = [error_of(out, true, range(0))]
            errors += (fmean(error_of(out, true, f, rough) for f in fits) for fits, rough in COLUMNS.values())
            print(f"| {name} | {' | '.join(f'{error:.1f}' for error in errors)} |", flush=True)


if __name__ == "__main__":
    main()
