import math
import os
from pathlib import Path

import pytest

import lithoscope  # noqa: F401  It turns off ONNX Runtime's telemetry, before any test imports that.


@pytest.fixture(scope="session")
def data():
    """The folder of real photos and labels."""
    if "LITHOSCOPE_DATA" not in os.environ:
        pytest.skip("needs real photos: set LITHOSCOPE_DATA")
    return Path(os.environ["LITHOSCOPE_DATA"])


@pytest.fixture(scope="session")
def rendered_trays(tmp_path_factory):
    """Three photos of one hole, each with three rows of 1 m: {path: its true Tray}. Do not change them."""
    import numpy as np

    from lithoscope.drillcore.records.tray import ROCK
    from lithoscope.images import encode
    from lithoscope.synthetic.boxes import Framing
    from lithoscope.synthetic.hole import BOX, COLLAR_M, HOLE, SECTION
    from lithoscope.synthetic.tray import render_tray

    folder, trays = tmp_path_factory.mktemp("rendered"), {}
    rng, from_m = np.random.default_rng(1), COLLAR_M
    for number, (style, loss_m) in enumerate(SECTION[:4], 1):
        framing = Framing((0.45, 2.35, 0.45, 0.7), tilt_deg=rng.uniform(-0.5, 0.5), keystone=(0, 0.01))
        box = render_tray(
            rng, 1100, boxes=BOX, framing=framing, styles=[style], title=[HOLE, f"BOX {number}"]
        )
        rock_m = sum(s.end - s.start for row in box.tray.rows for s in row.spans if s.kind in ROCK)
        to_m = from_m + math.ceil((rock_m + loss_m) * 10) / 10
        if number > 1:
            (path := folder / f"{HOLE}_BOX({number}) {from_m:.2f}-{to_m:.2f}.jpg").write_bytes(
                encode(box.pixels)
            )
            trays[path] = box.tray
        from_m = to_m
    return trays
