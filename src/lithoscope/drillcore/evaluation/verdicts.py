"""What a reviewer's origins tell of a site's habits."""

from collections.abc import Mapping
from dataclasses import replace

from lithoscope.drillcore.evaluation.habits import Verdicts
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.log import CoreLog, Interval


def reviewed_in(log: CoreLog) -> tuple[list[Interval], Verdicts]:
    """In a tray that was accepted, or in which an origin was set, every contact is as the reviewer wants."""
    photos = {contact.photo for contact in log.fractures if contact.origin_from == "review"}
    photos |= {photo.name for photo in log.photos if photo.accepted}
    intervals = [
        Interval(interval.hole, interval.from_m, interval.to_m, (), rqd=interval.rqd)
        for interval in log.intervals
        if interval.from_m is not None and interval.photos and photos.issuperset(interval.photos)
    ]
    return intervals, {(c.photo, c.at_px): c.origin for c in log.fractures if c.origin and c.photo in photos}


def without_verdicts(corrections: Mapping[str, Correction]) -> dict[str, Correction]:
    """The trays as they were corrected, with their origins left to the log."""
    return {digest: _bare(correction) for digest, correction in corrections.items()}


def _bare(correction: Correction) -> Correction:
    if tray := correction.tray:
        rows = (replace(row, spans=tuple(replace(s, origin=None) for s in row.spans)) for row in tray.rows)
        tray = replace(tray, rows=tuple(rows))
    return replace(correction, accepted_by=None, mechanical_from=None, tray=tray)
