"""The step that lays photos end to end, hole by hole."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lithoscope.drillcore.measuring.contacts import with_contacts
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.drilling import ROUNDING_M, Drilling, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.files import natural_order


def columns_of(photos: Sequence[Photo], drilling: Drilling, options: LogOptions) -> Iterator[Column]:
    """A missing box ends a column. A photo whose depths are not used is a column of its own."""
    for hole in sorted(holes_of(photos), key=lambda hole: (not hole[0].hole, natural_order(hole[0].hole))):
        runs = drilling.runs.get(hole_key(hole[0].hole), ())
        placed = sorted((p for p in hole if p.has_depths and p.counted), key=lambda photo: photo.top_m)
        gaps = (i for i, (a, b) in enumerate(pairwise(placed), 1) if b.top_m > a.base_m + ROUNDING_M)
        for first, last in pairwise([0, *gaps, len(placed)]) if placed else ():
            some = placed[first:last]
            drilled = runs_between(runs, some[0].top_m, some[-1].base_m)
            yield Column(tuple(some), tuple(with_contacts(some, options.calibration)), tuple(drilled))
        alone = (photo for photo in hole if not (photo.has_depths and photo.counted))
        yield from (Column((photo,), tuple(with_contacts([photo], options.calibration))) for photo in alone)
