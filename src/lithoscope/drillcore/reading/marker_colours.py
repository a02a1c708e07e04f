"""A hole's run markers look alike, so one of a colour that the others do not share is doubted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.photo import Photo, grouped
from lithoscope.drillcore.records.tray import Marker

# The confidence of the markers that show the hole's colours, and how many of them are compared.
SUREST, FEWEST, MOST = 0.95, 10, 200
# Tints that are this near in CIELAB are alike. A colour is the hole's if this share of the surest has it.
ALIKE, COMMON = 12, 0.1
# The odds of a marker of an odd colour fall this many times.
ODD_COLOUR = 10


def with_odd_colours_doubted(photos: Sequence[Photo]) -> list[Photo]:
    """Hole by hole, since each rig has its own markers. Photos with no hole go by their folders."""

    def hole_of(photo: Photo) -> object:
        is_named = photo.hole and (not photo.place.holes or photo.place.holes[0][1] > 1)
        return hole_key(photo.hole) if is_named else photo.path.parent

    doubted = {photo.name: photo for hole in grouped(photos, hole_of) for photo in _doubted(hole)}
    return [doubted[photo.name] for photo in photos]


def _doubted(photos: Sequence[Photo]) -> list[Photo]:
    markers = (marker for photo in photos for row in photo.tray.rows for marker in row.markers)
    tints = sorted(m.tint for m in markers if m.kind == "run" and m.tint and m.confidence >= SUREST)
    if len(tints) < FEWEST:
        return list(photos)
    usual = np.array(tints[:: 1 + len(tints) // MOST]) @ (1, 1j)

    def weighed(marker: Marker) -> Marker:
        if (
            marker.kind != "run"
            or not marker.tint
            or np.mean(abs(usual - complex(*marker.tint)) < ALIKE) >= COMMON
        ):
            return marker
        sure = marker.confidence
        return replace(marker, confidence=round(sure / (sure + ODD_COLOUR * (1 - sure)), 3))

    def doubted(photo: Photo) -> Photo:
        rows = tuple(replace(row, markers=tuple(map(weighed, row.markers))) for row in photo.tray.rows)
        return replace(photo, tray=replace(photo.tray, rows=rows))

    return list(map(doubted, photos))
