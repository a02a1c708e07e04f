"""The whole job with the bundled `fast` model, whose exact readings these tests do not depend on."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from log.log_kit import blamed
from PIL import ExifTags, Image

from lithoscope import log_core

TABLES = ("intervals.csv", "pieces.csv", "fractures.csv", "problems.csv")


def log(photos, out=None, **options):
    return log_core(photos, out, row_length="1m", model="fast", **options)


def test_workers_do_not_change_the_log(rendered_trays):
    one, three = (log(list(rendered_trays), workers=workers) for workers in (1, 3))
    assert [len(photo.tray.rows) for photo in one.photos] == [3, 3, 3]
    assert all((one.out / name).read_bytes() == (three.out / name).read_bytes() for name in TABLES)


def test_an_untidy_folder_is_logged_around_its_faults(rendered_trays, tmp_path):
    photo = next(iter(rendered_trays))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.open(photo).rotate(90, expand=True).save(tmp_path / "turned.PNG", exif=exif)
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:5000])
    Image.new("RGB", (800, 600), "grey").save(tmp_path / "wall.jpg")
    (tmp_path / "Thumbs.db").write_text("x")
    (tmp_path / "._turned.PNG").write_text("x")
    found = log(tmp_path, tmp_path / "out")
    assert blamed(found) == ["cut.jpg", "wall.jpg"]
    assert [each.tray for each in found.photos if each.counted] == [log(photo).photos[0].tray]
    assert log(tmp_path, tmp_path / "out") == found


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_job_resumes_to_the_same_tables(rendered_trays, tmp_path):
    out, program = tmp_path / "out", shutil.which("lithoscope", path=Path(sys.executable).parent)
    options = ("-o", out, "--row-length", "1m", "--model", "fast", "--workers", "1")
    with subprocess.Popen([program, "log", *rendered_trays, *options], stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and not list(out.glob(".lithoscope/readings/*.json")):
            time.sleep(0.005)
        job.send_signal(signal.SIGKILL)
    resumed, fresh = log(list(rendered_trays), out), log(list(rendered_trays))
    assert all((resumed.out / name).read_bytes() == (fresh.out / name).read_bytes() for name in TABLES)


def test_real_mistyped_names_are_mended_from_their_boards(data):
    boxes = [
        *(data / "trays/wood3/K-DD-52").glob("*(4[02])*"),
        *(data / "trays/wood3-small/S-DD-51").glob("*(4[03])*"),
    ]
    found = log(boxes)
    assert blamed(found) == ["K-DD-52_BOX (42) 124.0-126.0.JPG.JPG"]
    assert [line.from_m for line in found.intervals if line.rqd is not None] == [118, 123, 117, 126]
