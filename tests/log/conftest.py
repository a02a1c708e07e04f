import zlib

import numpy as np
import pytest
from log.log_kit import FULL, tray
from PIL import Image

from lithoscope import log_core
from lithoscope.drillcore.reading import reader
from lithoscope.drillcore.reading.likeness import thumbnail_of
from lithoscope.drillcore.records.reading import NO_WRITING, Reading
from lithoscope.files import OutputFolder
from lithoscope.images import read_image
from lithoscope.inference.model import Card, save_model


class Site:
    """A folder of photos, and a reader that sees in each the rows that it was given."""

    def __init__(self, root):
        self.photos, self.out, self.model = root / "photos", root / "out", root / "model"
        self.trays, self.writing, self.read = {}, {}, []
        with OutputFolder(self.model, "train trays") as folder:
            save_model(folder, Card("trays", "written", "none", "Trays written as text."), {})

    def add(self, name, rows=FULL, writing=NO_WRITING):
        (path := self.photos / name).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(zlib.crc32(f"{name}{rows}".encode())).integers(
            0, 255, (8, 22, 3), np.uint8
        )
        Image.fromarray(noise).resize((110, 40)).save(path, "PNG")
        self.trays[path.read_bytes()] = tray(*rows)
        self.writing[path.read_bytes()] = writing
        return path

    def read_photo(self, path, model):
        self.read.append(path.name)
        pixels = read_image(path)
        writing = self.writing.get(path.read_bytes(), NO_WRITING)
        return Reading(self.trays[path.read_bytes()], thumbnail_of(pixels), writing), pixels

    def log(self, **options):
        return log_core(self.photos, self.out, **{"row_length": "1m", "model": self.model} | options)


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path)
    monkeypatch.setattr(reader, "read_photo", site.read_photo)
    monkeypatch.setattr(reader, "prepare", lambda model: None)
    return site
