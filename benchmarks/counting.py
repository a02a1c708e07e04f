"""Score `count` on sandstones whose authors' masks stand in for the user, and time it.

python benchmarks/counting.py estimate|porosity|speed [DRAWS]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from lithoscope import count_sections
from lithoscope.images import find_images, read_image
from lithoscope.jobs.count import Photos
from lithoscope.thinsection.counting.counts import Project
from lithoscope.thinsection.counting.fields import PICTURE_AREA_PX, with_area
from lithoscope.thinsection.counting.lattice import spread_points
from lithoscope.thinsection.counting.names import garzanti_name
from lithoscope.thinsection.counting.resin import resin_mask
from lithoscope.thinsection.counting.tally import Point, Tallies

DATA = Path(os.environ.get("LITHOSCOPE_DATA", "data"))
LABELS = ("other", "quartz", "feldspar", "lithic", "pore")  # by their values in the masks
POINTS = 100
TRIALS = {  # whether the other slides are counted, the points are even, and the model is wrong
    "100 points": (False, True, False),
    "100 points, other slides counted too": (True, True, False),
    "100 random points": (False, False, False),
    "100 points, wrong model": (False, True, True),
}


def mask_of(slide):
    return np.asarray(Image.open(DATA / "counts/masks" / f"{slide.name}.png"))


def shares(values):
    return 100 * np.bincount(values.ravel(), minlength=len(LABELS)) / values.size


def draw_points(mask, count, even, random):
    size = mask.shape[::-1]
    return np.array(
        spread_points(size, random.integers(2**62))[:count]
        if even
        else random.integers(size, size=(count, 2))
    )


def rms(errors):
    return f"{np.sqrt(np.mean(np.square(errors))):.2f}"


def plain_counts(masks, random):
    for count, even in ((100, False), (300, False), (100, True), (300, True)):
        drawn = ((mask, draw_points(mask, count, even, random)) for mask in masks for _ in range(400))
        truths = {id(mask): shares(mask) for mask in masks}
        errors = [shares(mask[at[:, 1], at[:, 0]]) - truths[id(mask)] for mask, at in drawn]
        print(f"  {count} {'even' if even else 'random'} points, no model: error {rms(errors)}")


def trial(slides, photos, draws, together, even, wrong):
    """The wrong model sees the next slide's photos in place of this one's."""
    masks = {slide: mask_of(slide) for slide in slides}
    own, others = np.random.default_rng(0).spawn(2)  # so that every trial names the same points
    views = [view for slide in slides for view in slide.fields[0].views]
    swapped = dict(zip(views, np.roll(np.array(views, object), len(views) // len(slides)), strict=True))
    project = Project(slides, (lambda view: photos(swapped[view])) if wrong else photos, Tallies(None, {}))
    errors, held, chances = defaultdict(list), [], []

    def name_points(slide, random):
        at = draw_points(masks[slide], POINTS, even, random).tolist()
        project.tallies.photos.pop(slide.fields[0].first.digest, None)
        project.tallies.set_points(slide.fields[0], [Point(x, y, LABELS[masks[slide][y, x]]) for x, y in at])

    for slide in slides:
        truth = shares(masks[slide])
        for draw in range(draws):
            if draw % 10 == 0:
                project.tallies.photos.clear()
                for other in slides if together else ():
                    name_points(other, others)
            name_points(slide, own)
            count = project.count(slide)
            modes = sorted(count.modes, key=lambda mode: LABELS.index(mode.constituent))
            errors[slide].append([mode.percent for mode in modes] - truth)
            held += [mode.low <= true <= mode.high for mode, true in zip(modes, truth, strict=True) if true]
            if count.naming:
                right = count.name == garzanti_name(*100 * truth[1:4] / truth[1:4].sum())
                chances.append((count.naming.garzanti.chance, right))
    errors = np.array(list(errors.values()))
    noise = np.sqrt(errors.var(1, ddof=1).mean() / draws)
    return (
        f"error {rms(errors)}, limits hold {np.mean(held):.1%}, bias {rms(errors.mean(1))} "
        f"(chance alone gives {noise:.2f}), names said {np.mean(chances, 0)[0]:.0%} likely "
        f"and right {np.mean(chances, 0)[1]:.0%}"
    )


def estimate(draws=100):
    """Errors are root mean squares over the five labels. Limits are scored on those that a slide has."""
    for name in ("saxena", "bardelli"):
        with tempfile.TemporaryDirectory() as out:
            slides = [count.slide for count in count_sections(DATA / "counts" / name, out).slides]
            print(name)
            plain_counts([mask_of(slide) for slide in slides], np.random.default_rng(0))
            for title, conditions in TRIALS.items():
                print(f"  {title}: {trial(slides, Photos(Path(out)), draws, *conditions)}", flush=True)


def porosity():
    errors = []
    for count in count_sections(DATA / "counts/saxena").slides:
        true = shares(mask_of(count.slide))[LABELS.index("pore")]
        errors.append(count.porosity.percent - true)
        print(f"{count.slide.name}: {count.porosity.percent:.1f} against {true:.1f}")
    print(f"saxena: mean error {np.abs(errors).mean():.2f}, root mean square {rms(errors)}")
    photos = find_images(DATA / "thin-sections/nanjing")
    pictures = ((photo.name, read_image(photo.path)) for photo in photos)
    found = [
        name
        for name, pixels in pictures
        if resin_mask(with_area(pixels, min(PICTURE_AREA_PX, pixels[..., 0].size))) is not None
    ]
    print(f"nanjing: resin in {len(found)} of {len(photos)} photos", *found)


def speed():
    command = [sys.executable, "-c", "from lithoscope.cli.main import main; main()", "count"]
    jobs = {
        "One pair": sorted(DATA.glob("counts/bardelli/2a_*")),
        "One photo": [DATA / "counts/saxena/113.jpg"],
        "Five pairs": [DATA / "counts/bardelli"],
    }
    for title, photos in jobs.items():
        times = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as out:
                start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                subprocess.run([*command, *photos, "-o", out], check=True, capture_output=True)
                cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
                times.append((time.perf_counter() - start, cpu_s))
        print("{}: {:.1f} s, and {:.1f} s of CPU".format(title, *np.median(times, axis=0)))


if __name__ == "__main__":
    {"estimate": estimate, "porosity": porosity, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))
