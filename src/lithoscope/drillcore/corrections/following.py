"""A correction follows its picture into a file that was tagged, compressed or shrunk."""

from dataclasses import replace

from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.tray import Break, Marker, Point, Row, Tray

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
