"""Corrections on the disk: in a log's `corrections` folder, a file for each photo and one for the holes."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import ReviewedTables
from lithoscope.drillcore.records.tray import Break, Marker, Point, Row, Tray
from lithoscope.errors import UsageError
from lithoscope.store import Store, unchanged

FOLDER = "corrections"
TABLES = f"{FOLDER}/holes/tables.json"
REMEDY = "Repair it, or move it out of its folder."
# Version 1 only suggested that a break bears Xs.
SUGGESTED = 0.4


def corrections_in(out: Path) -> Store[Correction]:
    """By their photos' digests."""
    return Store(out / FOLDER, Correction, [tray_from_version_1, unchanged], REMEDY, indented=True)


def tables_in(out: Path) -> Store[ReviewedTables]:
    """Its one key is "tables"."""
    return Store((out / TABLES).parent, ReviewedTables, remedy=REMEDY, indented=True)


def read_tables(out: Path) -> ReviewedTables:
    return tables_in(out).get("tables") or ReviewedTables()


def read_corrections(out: Path) -> dict[str, Correction]:
    keys = corrections_in(out).keys()
    return {key: found for key in keys if (found := read_correction(out, key))}


def read_correction(out: Path, digest: str) -> Correction | None:
    store = corrections_in(out)
    if (found := store.get(digest)) and found.digest != digest:
        advice = f"Rename it to {store.path(found.digest).name}, or move it away."
        raise UsageError(f"{store.path(digest)} is a copy of a correction. {advice}")
    return found


def tray_from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """A break held its origin and its Xs, and a block its depth."""
    for row in (fields.get("tray") or {}).get("rows", ()):
        spans = row.get("spans", ())
        beside = 0.1 * row["diameter_px"] / math.dist(row["start"], row["end"])
        row["markers"], row["crosses"] = [], []
        for span in (span for span in spans if span.get("depth_m") is not None):
            row["markers"].append({"at": (span["start"] + span["end"]) / 2, "depth_m": span["depth_m"]})
        for joint in row.get("breaks", ()):
            if joint.get("origin") == "mechanical":
                below = min(spans, key=lambda span: abs(span["start"] - joint["at"]))
                below["origin"] = "mechanical"
            if joint.get("marked"):
                row["crosses"] += [
                    {"at": joint["at"] + x, "confidence": SUGGESTED} for x in (-beside, beside)
                ]
    return fields


# A correction follows its picture into a file that was tagged, compressed or shrunk.

Size = tuple[int, int]


def carried_over(correction: Correction, digest: str, old_px: Size, size_px: Size) -> Correction:
    """The correction, for another file of the same picture."""
    if old_px == size_px:
        return replace(correction, digest=digest)
    scale = max(size_px) / max(old_px)
    tray = correction.tray and Tray(size_px, tuple(_row(row, scale) for row in correction.tray.rows))
    losses = tuple(replace(loss, at_px=_point(loss.at_px, scale)) for loss in correction.losses)
    return replace(correction, digest=digest, tray=tray, losses=losses)


def _point(point: Point, scale: float) -> Point:
    return point[0] * scale, point[1] * scale


def _row(row: Row, scale: float) -> Row:
    return replace(
        row,
        start=_point(row.start, scale),
        end=_point(row.end, scale),
        diameter_px=row.diameter_px * scale,
        breaks=tuple(_break(joint, scale) for joint in row.breaks),
        doubts=tuple(_break(joint, scale) for joint in row.doubts),
        markers=tuple(_marker(marker, scale) for marker in row.markers),
    )


def _break(joint: Break, scale: float) -> Break:
    """A wall's profile has a value for each pixel of the old file, so it is lost."""
    gap_px, mismatch_px = (each and each * scale for each in (joint.shape.gap_px, joint.shape.mismatch_px))
    shape = replace(joint.shape, gap_px=gap_px, mismatch_px=mismatch_px, roughness_px=())
    shape = replace(shape, pixel_px=shape.pixel_px * scale)
    return replace(joint, trace=tuple(_point(point, scale) for point in joint.trace), shape=shape)


def _marker(marker: Marker, scale: float) -> Marker:
    box = marker.box_px
    return replace(marker, box_px=box and (*_point(box[:2], scale), *_point(box[2:], scale)))
