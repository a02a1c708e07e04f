"""What a model keeps of its split, so that it is never scored on images that it learned from."""

import csv

from lithoscope.inference.model import Model

SPLIT_FILE = "split.csv"
COLUMNS = ("file", "hole", "part", "checksum", "mask_checksum")


def learned_checksums(model: Model) -> set[str]:
    if SPLIT_FILE not in model.card.files:
        return set()
    with (model.folder / SPLIT_FILE).open(encoding="utf-8-sig", newline="") as file:
        return {row["checksum"] for row in csv.DictReader(file) if row["part"] != "test"}
