"""Alpha, gap and JRC on rendered trays, from the saved JPEG through the whole reader.

Alpha and gap are from 30 trays with alpha from 20 to 90 degrees, at 0.7 mm a pixel. JRC is from close-ups
at 0.1 mm a pixel. Only the narrowest gap that is stated was set on these seeds. Rendered joints have no
parallax, and real ones do.
"""

import argparse
import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from lithoscope.drillcore.reading.joint_geometry import gap_mm
from lithoscope.drillcore.reading.reader import read_photo
from lithoscope.drillcore.reading.roughness import jrc
from lithoscope.drillcore.records.tray import Break, Row
from lithoscope.images import Pixels, encode
from lithoscope.inference.model import Model, open_model
from lithoscope.synthetic.boxes import Boxes, Framing
from lithoscope.synthetic.materials import Material
from lithoscope.synthetic.row import render_row
from lithoscope.synthetic.style import CoreStyle
from lithoscope.synthetic.tray import render_tray

FIRST_SEED = 2 * 10**6
MM_PER_PX, FINE_CORE_PX = 0.1, 635


@dataclass(frozen=True)
class Match:
    true: Break
    found: Break
    diameter_px: float
    true_jrc: float = math.nan


def read(pixels: Pixels, model: Model) -> tuple[Row, ...]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "tray.jpg")).write_bytes(encode(pixels, quality=92))
        return read_photo(path, model)[0].tray.rows


def nearest(row: Row, joint: Break, rows: tuple[Row, ...]) -> Break | None:
    """The break that was read within a quarter of a diameter of a true one."""
    apart = [(math.dist(row.point_at(joint.at), r.point_at(b.at)), b) for r in rows for b in r.breaks]
    distance, found = min(apart, key=lambda pair: pair[0], default=(math.inf, None))
    return found if distance < row.diameter_px / 4 else None


def in_trays(count: int, model: Model) -> Iterator[Match]:
    for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + count)):
        style = replace(CoreStyle.random(rng), cut="round", alpha_deg=(20, 90), crosses=0.25)
        framing = Framing(tilt_deg=rng.uniform(-1.5, 1.5), margins=(0.8, 0.8, 0.8, 0.8))
        shot = render_tray(
            rng, 1600, boxes=Boxes(Material.random(rng), 3, 15.7), framing=framing, styles=[style]
        )
        rows = read(shot.pixels, model)
        for row in shot.tray.rows:
            yield from (
                Match(b, found, row.diameter_px) for b in row.breaks if (found := nearest(row, b, rows))
            )


def in_close_ups(count: int, model: Model, roughness: tuple[float, float]) -> Iterator[Match]:
    for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + count)):
        whole = replace(CoreStyle.random(rng), rubble=0, blocks=0, spaces=0, unfilled=0)
        style = replace(whole, cut="round", jrc=roughness, piece_length=0.7)
        shot = render_row(rng, 3800, core_px=FINE_CORE_PX, style=style, camera=False)
        soft = cv2.GaussianBlur(shot.pixels, (0, 0), 0.8)
        rows = read(cv2.add(soft, rng.integers(-3, 4, soft.shape, np.int8), dtype=cv2.CV_8U), model)
        for joint, true_jrc in zip(shot.row.breaks, shot.jrc, strict=True):
            if found := nearest(shot.row, joint, rows):
                yield Match(joint, found, FINE_CORE_PX, true_jrc)


def figures(trays: int, close_ups: int, model: Model) -> Iterator[tuple[str, str]]:
    joints = list(in_trays(trays, model))
    shapes = [(m.true.shape, m.found.shape) for m in joints]
    error, sd = np.array(
        [(abs(t.alpha_deg - f.alpha_deg), f.alpha_sd_deg) for t, f in shapes if f.alpha_deg]
    ).T
    yield "Joints found that get an alpha", f"{len(error)} of {len(joints)}"
    yield "Alpha error: median, 90th percentile", f"{np.median(error):.1f}°, {np.quantile(error, 0.9):.1f}°"
    yield "Alpha within twice its uncertainty", f"{np.mean(error < 2 * sd):.0%}"
    gaps = [abs(t.gap_px - f.gap_px) for t, f in shapes if gap_mm(f, 1)]
    yield "Gap error at 0.7 mm a pixel: median", f"{np.median(gaps) * 63.5 / joints[0].diameter_px:.1f} mm"
    for name, roughness, limit in (("Smooth", (0, 0), 2), ("Rough", (4, 20), 3)):
        joints = list(in_close_ups(close_ups, model, roughness))
        values = [(m.true_jrc, jrc(m.found.shape, MM_PER_PX)) for m in joints]
        errors = [abs(value - true) for true, value in values if value is not None]
        yield f"{name} joints at 0.1 mm a pixel that get a JRC", f"{len(errors)} of {len(joints)}"
        yield f"{name} JRC error: median, largest", f"{np.median(errors):.1f}, {max(errors):.1f}"
        yield (
            f"{name} JRC more than {limit} off",
            f"{sum(error > limit for error in errors)} of {len(errors)}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--trays", type=int, default=30)
    parser.add_argument("--close-ups", type=int, default=40)
    given = parser.parse_args()
    print("| Rendered core | Result |\n|---|---|")
    for line in figures(given.trays, given.close_ups, open_model(given.model, "trays")):
        print("| {} | {} |".format(*line))
