"""What tying, calibrating and an edit in review cost in one hole of 200 trays, and in one of 2,000.

python benchmarks/large_job.py [--trays 200 2000] [--keep FOLDER]

Ten real photos are repeated down the hole, which has a run every 1.5 m and a hand log of every run.
"""

import argparse
import resource
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from reports import cpu_ms
from review import PHOTOS, TRAY_M, long_hole, server_cpu_times

from lithoscope import calibrate_log
from lithoscope.drillcore.depth.columns import columns_of
from lithoscope.drillcore.depth.ties import tie
from lithoscope.drillcore.records.drilling import Drilling, Run
from lithoscope.jobs.log.store import jobs_in, photos_of, read_job

RUN_M = 1.5


def drilled_hole(folder: Path, trays: int) -> Path:
    if not (folder / "hand.csv").exists():
        job = read_job(out := long_hole(PHOTOS, folder, trays))
        runs = tuple(Run(n * RUN_M, (n + 1) * RUN_M) for n in range(round(trays * TRAY_M / RUN_M)))
        jobs_in(out).put("log", replace(job, tables=Drilling({"long": runs})))
        lines = (f"{run.from_m},{run.to_m},{50 + n % 7 * 5},{80 + n % 5 * 5}\n" for n, run in enumerate(runs))
        (folder / "hand.csv").write_text("".join(["from,to,RQD (%),TCR (%)\n", *lines]))
    return folder / "out"


def tying_and_logging_ms(out: Path) -> tuple[float, float]:
    job = read_job(out)
    photos = photos_of(out, job)
    columns = list(columns_of(job.log(photos, {}).photos, job.drilling, job.options))
    return sum(cpu_ms(tie, column, job.options) for column in columns), cpu_ms(job.log, photos, {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trays", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--keep", type=Path, help="Keep the holes here.")
    given = parser.parse_args()
    print(
        "| Trays | Tying, s | All the log's steps, s | Calibrating, s | An edit: median, most, ms | Peak GB |"
    )
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        for trays in given.trays:
            out = drilled_hole(Path(given.keep or temporary, str(trays)), trays)
            times_ms = *tying_and_logging_ms(out), cpu_ms(calibrate_log, out, out.with_name("hand.csv"))
            edits_ms = server_cpu_times(out, 30)
            print(
                f"| {trays:,} | {' | '.join(f'{ms / 1000:.2f}' for ms in times_ms)} "
                f"| {median(edits_ms):.0f}, {max(edits_ms):.0f} "
                f"| {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} |"
            )


if __name__ == "__main__":
    main()
