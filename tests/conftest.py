import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real photos and labels."""
    if "LITHOSCOPE_DATA" not in os.environ:
        pytest.skip("needs real photos: set LITHOSCOPE_DATA")
    return Path(os.environ["LITHOSCOPE_DATA"])


@pytest.fixture(scope="session")
def rendered_trays(tmp_path_factory):
    """Three photos of one hole, each with three rows of 1 m: {path: its true Tray}. Do not change them."""
    from lithoscope.images import encode
    from lithoscope.synthetic.hole import render_hole

    folder, trays = tmp_path_factory.mktemp("rendered"), {}
    for photo in render_hole(seed=1, side_px=1100)[1:4]:
        (folder / photo.name).write_bytes(encode(photo.pixels))
        trays[folder / photo.name] = photo.tray
    return trays
