"""From what was read in the photos to a log. No step here runs a network, so all are redone after an edit.

The photos come with the scale and the offers of depths that `identifying` found for them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lithoscope.drillcore.corrections.applying import correct, with_reviewed_scale
from lithoscope.drillcore.depth.columns import columns_of
from lithoscope.drillcore.depth.laying import lay
from lithoscope.drillcore.depth.orientation import with_dips
from lithoscope.drillcore.depth.ties import tie
from lithoscope.drillcore.indices.acceptance import with_acceptances_checked
from lithoscope.drillcore.indices.domains import with_domains
from lithoscope.drillcore.indices.soundness import with_soundness
from lithoscope.drillcore.indices.summing import sum_up
from lithoscope.drillcore.measuring.lengths import measure
from lithoscope.drillcore.placing.choosing import place
from lithoscope.drillcore.placing.evidence import is_typed, proposed
from lithoscope.drillcore.records.column import Column
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.screening import check
from lithoscope.errors import Problem


class Settled(NamedTuple):
    """A job's photos, placed and checked, and its options with the scale that a reviewer set."""

    photos: list[Photo]
    problems: list[Problem]
    options: LogOptions


def work_out(
    photos: Sequence[Photo], corrections: Mapping[str, Correction], drilling: Drilling, options: LogOptions
) -> CoreLog:
    """`corrections` are by the photos' digests."""
    photos, problems, options = settle(photos, corrections, drilling, options)
    columns = _columns(photos, drilling, options)
    log = with_domains(sum_up(columns, drilling, options), columns, options)
    return replace(log, problems=(*problems, *log.problems))


def prepare(photo: Photo, correction: Correction | None, options: LogOptions) -> Photo:
    """The steps that need one photo alone."""
    photo = correct(photo, correction, options)
    return proposed(measure(photo, options), options)


def settle(
    photos: Sequence[Photo],
    corrections: Mapping[str, Correction],
    drilling: Drilling,
    options: LogOptions,
    prepare: Callable[[Photo, Correction | None, LogOptions], Photo] = prepare,
) -> Settled:
    """The steps that need a whole hole: where each photo lies, and whether an interval may rest on it."""
    options = with_reviewed_scale(options, corrections)
    photos = [
        prepare(_footed(photo, corrections), corrections.get(photo.digest), options) for photo in photos
    ]
    placed, problems = place(photos, drilling, options)
    return Settled(check(placed, filter(is_typed, photos), drilling, options), problems, options)


def _footed(photo: Photo, corrections: Mapping[str, Correction]) -> Photo:
    """Without its footing, once that no longer holds."""
    is_spent = photo.footing and not photo.footing.holds(corrections.get(photo.digest), corrections)
    return replace(photo, footing=None) if is_spent else photo


def log_of(photos: Sequence[Photo], drilling: Drilling, options: LogOptions) -> CoreLog:
    """Without domains, which need the whole hole."""
    return sum_up(_columns(photos, drilling, options), drilling, options)


def _columns(photos: Sequence[Photo], drilling: Drilling, options: LogOptions) -> list[Column]:
    """The steps that need a photo's neighbours."""
    columns = []
    for column in columns_of(photos, drilling, options):
        column = tie(column, options)
        column = lay(column, options)
        column = with_dips(column, drilling, options)
        column = with_soundness(column, options.calibration)
        columns.append(with_acceptances_checked(column, drilling, options))
    return columns
