"""A small log and a small classification whose every figure can be worked out by hand."""

import csv
import re
import shutil
import subprocess
import sys
import time
from unittest.mock import patch

import cv2
import numpy as np

from lithoscope.drillcore.reading import reader
from lithoscope.drillcore.reading.likeness import thumbnail_of
from lithoscope.drillcore.records.reading import Reading
from lithoscope.drillcore.records.tray import Break, Cross, JointShape, Marker, Row, Span, Tray
from lithoscope.files import OutputFolder, sha256_of
from lithoscope.images import encode, image_size, read_image
from lithoscope.jobs.log.job import log_core
from lithoscope.thinsection.answers import Answer, Classification, Explanation, Guess, SectionImage, Slide
from lithoscope.thinsection.store import classification_file

COMMAND = [sys.executable, "-c", "from lithoscope.cli.main import main; main()"]


def row_of(y, edges_mm, kinds, **more):
    spans = [
        Span(a / 1000, b / 1000, kind) for a, b, kind in zip(edges_mm, edges_mm[1:], kinds, strict=False)
    ]
    return Row((50, y), (1050, y), 60, tuple(spans), **more)


# Over 2 m, pieces of 150, 350, 350, 400 and 440 mm are sound: RQD 84.5.
UPPER = row_of(
    100,
    (0, 150, 500, 600, 950, 1000),
    ("solid", "solid", "rubble", "solid", "block"),
    breaks=(Break(0.15, trace=((160, 70), (240, 130))),),
)
LOWER = row_of(
    250,
    (0, 400, 460, 900, 1000),
    ("solid", "solid", "solid", "rubble"),
    breaks=(Break(0.4), Break(0.46)),
    crosses=(Cross(0.45, 0.3), Cross(0.47, 0.3)),
    doubts=(Break(0.82, 0.4),),
)
TRAY = Tray((1100, 400), (UPPER, LOWER))
FIRST, SECOND, BARE = "BH1 10-12.jpg", "BH1 20-22.jpg", "BH1 30-31.jpg"

# Solid core with a contact of each kind, and a tag. Over 2 m, 400, 320, 400 and 440 mm are sound: RQD 78.
GAPPED = row_of(
    100,
    (0, 60, 460, 500, 560, 600, 920, 1000),
    ("solid", "solid", "empty", "solid", "block", "solid", "empty"),
    breaks=(Break(0.06, shape=JointShape(alpha_deg=90, gap_px=1)),),
)
TAGGED = row_of(
    250,
    (0, 400, 460, 900, 940, 1000),
    ("solid", "solid", "solid", "solid", "empty"),
    breaks=(Break(0.4, shape=JointShape(alpha_deg=40, gap_px=9)), Break(0.46), Break(0.9)),
    markers=(Marker(0.7, box_px=(740, 200, 760, 230)),),
)
SOLID = Tray((1100, 400), (GAPPED, TAGGED))
IN_A_ROW = ("BH1 10-12.jpg", "BH1 12-14.jpg", "BH1 14-16.jpg")


def blotches(path, seed):
    coarse = np.random.default_rng(seed).integers(0, 255, (4, 11, 3), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(cv2.resize(coarse, TRAY.size_px)))
    return path


def known_log(folder, bare=None, names=(FIRST, SECOND, BARE), tray=TRAY, **options):
    """Log `folder/photos` into `folder/out`, as if the model had read `tray` in each photo.

    In the one named `BARE`, a copy of `bare` if that is given, it found no core.
    """

    def read_photo(path, model):
        pixels = read_image(path)
        return Reading(
            Tray(image_size(path), ()) if path.name == BARE else tray, thumbnail_of(pixels)
        ), pixels

    for seed, name in enumerate(names):
        blotches(folder / "photos" / name, seed)
    if bare:
        shutil.copyfile(bare, folder / "photos" / BARE)
    with patch.object(reader, "read_photo", read_photo), patch.object(reader, "prepare"):
        log_core(
            folder / "photos", folder / "out", **{"row_length": 1, "model": "fast", "export": "ags"} | options
        )
    return folder / "out"


def known_classification(folder):
    """Slide A is surely basalt, and has an explanation; the model gives no name to slide B."""
    sure = Answer((Guess("basalt", 0.9), Guess("granite", 0.1)))
    unsure = Answer((Guess("granite", 0.5), Guess("basalt", 0.5)), "The model is not sure.")

    def image(name, seed, answer, explanation=None):
        path = blotches(folder / "slides" / name, seed)
        return SectionImage(name, str(path), sha256_of(path), answer, explanation)

    why = Explanation("basalt", "explanations/a.jpg")
    slides = (
        Slide("A", sure, (image("A_1.jpg", 1, sure, why), image("A_2.jpg", 2, sure))),
        Slide("B", unsure, (image("B_1.jpg", 3, unsure),)),
    )
    with OutputFolder(folder / "out", "classify") as out:
        out.write(why.shap, (folder / "slides/B_1.jpg").read_bytes())
        result = Classification("tiny", "", ("basalt", "granite"), "by name", slides)
        out.write_set([classification_file(result)], old=())
    return out.path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def eventually(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def start_server(out, *more):
    """The running command, and its page's address."""
    options = ["--port", "0", "--no-browser", "--reviewer", "Inés", *more]
    server = subprocess.Popen([*COMMAND, "review", out, *options], stdout=subprocess.PIPE)
    return server, re.search(rb"http\S+", server.stdout.readline())[0].decode()
