"""Time `log` on real trays, as ratios to Pillow's full decoding of the same files.

python benchmarks/log.py [--trays 12] [--many 200 2000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from PIL import Image, ImageDraw

from lithoscope import log_core
from lithoscope.batch import usable_cores
from lithoscope.drillcore.reading.reader import DEFAULT_MODEL
from lithoscope.jobs.log.store import held
from lithoscope.reports.core.files import log_files

DATA = Path(os.environ["LITHOSCOPE_DATA"])
HOLE = DATA / "trays/wood3/K-DD-53"
GRADES = ("fast", "accurate")
Line = tuple[str, float, str]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def decoding_s(photos: list[Path]) -> float:
    return seconds(lambda: [Image.open(photo).load() and None for photo in photos], 2) / len(photos)


def command(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes of the command in a process of its own."""
    start = time.perf_counter()
    program = Path(sys.executable).with_name("lithoscope")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([program, *map(str, arguments)], **quiet).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"lithoscope {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def commands(folder: Path) -> Iterator[Line]:
    """These come first, since a child's peak memory is never less than its parent's."""
    trays = sorted(HOLE.iterdir())
    yield "`--help`", min(command("--help")[0] for _ in range(3)), ""
    for grade in GRADES:
        options = ("--row-length", "1m", "--model", grade, "-o")
        command("log", trays[1], *options, folder / f"first-{grade}")  # may fetch the backbone
        yield (
            f"One tray from a cold start, `{grade}`",
            command("log", trays[0], *options, folder / grade)[0],
            "",
        )
    arguments = ("log", *trays, "--row-length", "1m", "-o", folder / "hole")
    (first_s, megabytes), (again_s, _) = command(*arguments), command(*arguments)
    yield f"The command on {len(trays)} trays, `{DEFAULT_MODEL}`", first_s, f"{megabytes:.0f} MB"
    yield "The same again, unchanged", again_s, f"{first_s / again_s:.1f} x as fast"


def many(counts: list[int], folder: Path) -> Iterator[Line]:
    """Small real trays, each with its number painted in a corner so that no two are one picture."""
    sources = cycle(sorted((DATA / "trays/wood3-small/S-DD-201").iterdir()))
    for count in counts:
        (photos := folder / f"many-{count}").mkdir()
        for number, source in zip(range(count), sources, strict=False):
            paint = ImageDraw.Draw(image := Image.open(source))
            for bit in range(14):
                paint.rectangle((24 * bit, 0, 24 * bit + 23, 40), "white" if number >> bit & 1 else "black")
            image.save(photos / f"BH{number // 400} {3 * (number % 400)}-{3 * (number % 400) + 3}.jpg")
        arguments = ("log", photos, "--row-length", "1m", "--model", "fast", "-o", folder / f"out-{count}")
        for title in (f"{count:,} trays of 1024 px, `fast`", "The same again, unchanged"):
            total_s, megabytes = command(*arguments)
            yield title, total_s, f"{1000 * total_s / count:.0f} ms a tray, {megabytes:.0f} MB"


def warm(trays: list[Path], folder: Path) -> Iterator[Line]:
    image = Image.open(trays[0])
    stretch = (50e6 / image.width / image.height) ** 0.5
    image.resize((round(image.width * stretch), round(image.height * stretch))).save(folder / "50mp.jpg")
    row = Image.open(DATA / "rows/field/esempio_fila_3.jpg")
    row.resize((20_000, 20_000 * row.height // row.width)).save(folder / "row.jpg")
    cases = {
        f"Per 9-megapixel tray, of {len(trays)}": trays,
        "A 50-megapixel tray": [folder / "50mp.jpg"],
        "A 20,000 px row": [folder / "row.jpg"],
    }
    for grade in GRADES:
        log = partial(log_core, row_length="1m", model=grade)
        log(trays[:2])
        for title, photos in cases.items():
            each_s = seconds(partial(log, photos)) / len(photos)
            yield f"{title}, `{grade}`", each_s, f"{each_s / decoding_s(photos):.1f} x decoding"
    out = log_core(trays, folder / "hole", row_length="1m").out
    again_s = seconds(partial(log_core, trays, out, row_length="1m"), 2) / len(trays)
    yield "Per tray, logged again", again_s, f"{again_s / decoding_s(trays):.2f} x decoding"


def exports(trays: list[Path], folder: Path) -> Iterator[Line]:
    log, decode_s = log_core(trays, folder / "hole", row_length="1m"), decoding_s(trays)
    with held(log.out) as out:
        for export in ((), ("ags",), ("las",), ("pdf",)):
            each_s = seconds(lambda e=export: out.write_set(log_files(log, e), ()), 3) / len(trays)
            title = "Per tray, writing the tables and the report" + "".join(f" and `{e}`" for e in export)
            yield title, each_s, f"{each_s / decode_s:.2f} x decoding"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trays", type=int, default=12, help="How many to time warm, up to 40.")
    parser.add_argument("--many", type=int, nargs="+", default=[], help="Time only jobs of these sizes.")
    options = parser.parse_args()
    trays = sorted(HOLE.iterdir())[: options.trays]
    print(f"| Job, on {usable_cores()} cores | Seconds | |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        parts = [commands, partial(warm, trays), partial(exports, trays)]
        for part in [partial(many, options.many)] if options.many else parts:
            for title, time_s, note in part(Path(folder)):
                print(f"| {title} | {time_s:.3f} | {note} |", flush=True)


if __name__ == "__main__":
    main()
