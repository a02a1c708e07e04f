"""Joints drawn on stretches of the training photos' solid core."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from lithoscope.drillcore.records.tray import Point


@dataclass(frozen=True)
class TracedStretch:
    """Every joint in `span` of a labelled row is among `traces`. Rows count from 1."""

    row: int
    span: tuple[float, float]
    traces: tuple[tuple[Point, ...], ...]


@dataclass(frozen=True)
class _TracedPhoto:
    photo: str
    stretches: tuple[TracedStretch, ...]


def read_stretches(folder: Path) -> dict[str, tuple[TracedStretch, ...]]:
    """By the name that a photo's tray label gives it."""
    photos = (msgspec.json.decode(path.read_bytes(), type=_TracedPhoto) for path in folder.glob("*.json"))
    return {each.photo: each.stretches for each in photos}
