"""How soon the review page opens, and shows an edit, on one hole of 400 trays.

Ten real photos are logged with the `fast` model, and their readings are repeated down the hole.
Times are the browser's own, up to the frame that shows the result; those called CPU count only work done,
and so hold on a busy machine. Needs `chromium` and playwright.
"""

import argparse
import gc
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.tray import KINDS
from lithoscope.files import sha256_of
from lithoscope.jobs.log.job import log_core
from lithoscope.jobs.log.store import JobFile, jobs_in, preview_of, read_job, read_reading, readings_in
from lithoscope.review.actions import SetKind
from lithoscope.review.routes import as_json
from lithoscope.review.saving import Edit
from lithoscope.review.trays import TrayReview

TRAY_M = 3
PHOTOS = sorted(Path(os.environ["LITHOSCOPE_DATA"], "trays/wood3/K-DD-52").iterdir())[:10]
COMMAND = [sys.executable, "-c", "from lithoscope.cli.main import main; main()"]

# A task queued from an animation frame runs once that frame has been painted.
WATCH = """
window.painted = (holds) => new Promise((done) => {
  const look = () => holds() ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
});
window.opened = painted(() => document.querySelector(".tracks") && document.querySelector(".card"));
"""
OPEN_TRAY = """async (place) => {
  const start = performance.now();
  document.querySelectorAll(".card")[place].click();
  const pictures = () => [...document.querySelectorAll(".strip img")];
  return await painted(() => pictures().length && pictures().every((img) => img.naturalWidth)) - start;
}"""
AWAIT_EDIT = """() => {
  const edits = () => document.querySelectorAll(".history li").length, before = edits();
  window.shown = new Promise((done) => addEventListener("keydown", async ({ timeStamp }) =>
    done(await painted(() => edits() > before) - timeStamp), { once: true, capture: true }));
}"""


def long_hole(photos: list[Path], folder: Path, trays: int) -> Path:
    log_core(photos, folder / "out", row_length="1m", model="fast")
    job, files = read_job(out := folder / "out"), []
    for box in range(trays):
        real = job.files[box % len(job.files)]
        path = folder / f"box {box}.jpg"
        # The same picture, with another digest.
        path.write_bytes(Path(os.fsdecode(real.path_bytes)).read_bytes() + str(box).encode())
        digest, place = sha256_of(path), Place("LONG", TRAY_M * box, TRAY_M * (box + 1), unit_named=True)
        readings_in(out).put(f"{digest}-{job.reader}", read_reading(out, real.digest, job.reader))
        shutil.copyfile(preview_of(out, real.digest), preview_of(out, digest))
        files.append(JobFile(path.name, digest, place, digest, bytes(path)))
    jobs_in(out).put("log", replace(job, files=tuple(files)))
    return out


def edit_times(page: Page, count: int, pause_ms: int) -> list[float]:
    """Make one stretch empty, and solid again."""
    page.locator(".strip svg").first.hover()
    times = []
    for turn in range(count):
        page.wait_for_timeout(pause_ms)
        page.evaluate(AWAIT_EDIT)
        page.keyboard.press("es"[turn % 2])
        times.append(page.evaluate("shown"))
    return times


def page_cpu_times(page: Page, count: int) -> list[float]:
    """The page's own work for each edit: its scripts, layout and painting."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def worked_ms() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    marks = [worked_ms()]
    for _ in range(count // 2):
        edit_times(page, 2, 0)
        marks.append(worked_ms())
    return [(after - before) / 2 for before, after in pairwise(marks)]


def server_cpu_times(out: Path, count: int) -> list[float]:
    """The server's work for each edit, from the request to the reply's JSON."""
    review, times = TrayReview(out), []
    view = review.view(review.hole(None)["trays"][20]["id"])
    gc.freeze()  # as the server does
    for turn in range(count):
        started = time.process_time()
        view = review.edit(view["id"], Edit(view["stamp"], "me", SetKind(0, 0.4, 0.6, KINDS[turn % 2])))
        as_json(view)
        times.append(1000 * (time.process_time() - started))
    gc.unfreeze()
    return times


def measure(page: Page, address: str) -> dict[str, list[float]]:
    page.add_init_script(WATCH)
    page.goto(address)
    first, again, trays = [page.evaluate("opened")], [], []
    for place in range(5):
        page.goto("about:blank")
        page.goto(address)
        again.append(page.evaluate("opened"))
        page.wait_for_timeout(500)
        trays.append(page.evaluate(OPEN_TRAY, 40 * place))
    times = {
        "The page opens, first time": first,
        "The page opens again": again,
        "A tray opens, with its pictures": trays,
    }
    times["An edit shows"] = edit_times(page, 30, 100)
    times["An edit's CPU time in the page"] = page_cpu_times(page, 20)
    page.wait_for_timeout(2500)
    times["An edit shows while the tables are being rewritten"] = edit_times(page, 20, 100)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trays", type=int, default=400)
    trays = parser.parse_args().trays
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        out = long_hole(PHOTOS, Path(folder), trays)
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1366, "height": 700}
        )
        started = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, "review", out, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = re.findall(r"http\S+", server.stdout.readline())[0]
                times = {"The command gives its address": [1000 * (time.perf_counter() - started)]}
                times |= measure(page, address)
                started = time.perf_counter()
                page.wait_for_selector("#status.current", timeout=600_000)
                times["The tables and report follow the last edit"] = [1000 * (time.perf_counter() - started)]
            finally:
                server.terminate()
        times["An edit's CPU time in the server"] = server_cpu_times(out, 30)
    print(f"| One hole of {trays} trays | Times | Median, ms | Slowest, ms |\n|---|---|---|---|")
    for name, values in times.items():
        print(f"| {name} | {len(values)} | {statistics.median(values):.0f} | {max(values):.0f} |")


if __name__ == "__main__":
    main()
