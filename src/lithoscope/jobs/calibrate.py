"""Learning a site's habits from its hand log, or from the origins that a reviewer has set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.calibrating import (
    Gain,
    LogWith,
    calibrate,
    follows_photos,
    reviewed_in,
    sample_of,
    without_verdicts,
)
from lithoscope.drillcore.evaluation.comparison import INDICES, cut_as, cuts_of
from lithoscope.drillcore.indices.summing import calibration_of
from lithoscope.drillcore.pipeline import log_of, prepare, settle
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.options import LogOptions, Units
from lithoscope.drillcore.records.photo import Photo
from lithoscope.files import PathLike
from lithoscope.jobs.compare import hand_log_for
from lithoscope.jobs.log.store import NAME, calibration_json, held, photos_of, read_job
from lithoscope.reports.page import counted
from lithoscope.tables import TableSource, TableSummary

# Core that is further than this from an interval does not bear on its numbers.
NEAR_M = 15
OTHER_CORE = (
    "These values follow the photos no better than their mean does, so they may be of other core. "
    "Check the holes, the depths and the units. There is no gain, and {} changes nothing."
)


@dataclass(frozen=True)
class Calibrated:
    """`gains` has the errors of RQD and TCR, before and after, on intervals that were not fitted.

    A long hand log has `spare` intervals, beyond those that were used.
    """

    calibration: Calibration
    gains: tuple[Gain, ...]
    path: Path
    unit: Units
    tables: tuple[TableSummary, ...] = ()
    spare: int = 0

    def summary(self) -> str:
        if not follows_photos(self.gains):
            return "\n".join([*map(_against_mean, self.gains), OTHER_CORE.format(self.path)])
        lines = [
            f"{INDICES[gain.before.index]}: the mean absolute error goes from {gain.before.error:.1f} to "
            f"{gain.after.error:.1f} points, and the bias from {gain.before.bias:+z.1f} to "
            f"{gain.after.bias:+z.1f}, on {counted(gain.after.count, 'interval')} that were not fitted."
            + ("" if gain.is_real else " That is no gain.")
            for gain in self.gains
        ]
        if self.spare:
            lines.append(f"Those are spread along the core. The other {self.spare:,} were not needed.")
        if said := calibration_of(self.calibration, self.unit):
            how = f'To apply it, log again with --calibration "{self.path}". The report will then say:'
            return "\n".join([*lines, how, said])
        return "\n".join([*lines, f"Calibrating brings no gain here, so {self.path} changes nothing."])


def _against_mean(gain: Gain) -> str:
    return (
        f"{INDICES[gain.after.index]}: even calibrated, the photos are {gain.after.error:.1f} points from "
        f"the intervals that were not fitted. The intervals' own mean is {gain.mean_error:.1f} from them."
    )


def calibrate_log(out: PathLike, hand_log: TableSource | None = None) -> Calibrated:
    """Fit the log in `out` to `hand_log` and to its reviewed trays, and write calibration.json there."""
    job, corrections = read_job(out := Path(out)), read_corrections(Path(out))
    photos = photos_of(out, job)
    settled, _, options = settle(photos, corrections, job.drilling, job.options)
    hand, tables = (None, ()) if hand_log is None else hand_log_for(settled, options.units, hand_log)
    corrected = _near(settled, _boxes(photo for photo in settled if photo.correction))
    reviewed, verdicts = reviewed_in(log_of(corrected, job.drilling, options))
    by_hand = hand.intervals if hand else ()
    # A reviewed interval gives way to the hand log's where they overlap.
    taken = cuts_of(by_hand)
    reviewed = [line for line in reviewed if not _meets(taken, line)]
    intervals = sorted([*by_hand, *reviewed], key=lambda line: (hole_key(line.hole), line.from_m))
    log_with = _logger(photos, corrections, *cut_as(intervals, settled, job.drilling, job.options))
    boxes = cuts_of(_boxes(settled))
    photographed = [line for line in intervals if _meets(boxes, line) and {line.rqd, line.tcr} != {None}]
    calibration, gains = calibrate(sample := sample_of(photographed), verdicts, log_with)
    sources = [*([hand.name] if hand else []), *(["reviewed trays"] if reviewed else [])]
    fitted_to = f"{counted(max(gain.before.count for gain in gains), 'interval')} of {' and '.join(sources)}"
    calibration = replace(calibration, fitted_to=fitted_to)
    tested = {gain.before.index: (round(gain.before.error, 1), round(gain.after.error, 1)) for gain in gains}
    with held(out, brief=True) as folder:
        path = folder.write(NAME, calibration_json(calibration, tested))
    return Calibrated(calibration, tuple(gains), path, options.units, tables, len(photographed) - len(sample))


def _logger(
    photos: Sequence[Photo], corrections: Mapping[str, Correction], drilling: Drilling, options: LogOptions
) -> LogWith:
    """Only the photos near the intervals are logged again for each calibration. None moves a photo."""
    settled, _, options = settle(photos, corrections, drilling, options)
    read, bare = {photo.name: photo for photo in photos}, without_verdicts(corrections)

    @lru_cache(maxsize=1)
    def log_with(calibration: Calibration, intervals: tuple[Interval, ...]) -> CoreLog:
        own, near = replace(options, calibration=calibration), _near(settled, intervals)
        placed = [replace(prepare(read[p.name], bare.get(p.digest), own), place=p.place) for p in near]
        return log_of(placed, drilling, own)

    return log_with


def _boxes(photos: Iterable[Photo]) -> list[Interval]:
    return [Interval(p.hole, p.from_m, p.to_m, ()) for p in photos if p.has_depths and p.counted]


def _near(photos: Sequence[Photo], intervals: Sequence[Interval]) -> list[Photo]:
    cuts = cuts_of(intervals)
    return [photo for photo in photos if photo.has_depths and photo.counted and _meets(cuts, photo, NEAR_M)]


def _meets(cuts: Mapping[str, Sequence[Run]], core: Interval | Photo, reach_m: float = 0) -> bool:
    from_m, to_m = (core.from_m or 0) - reach_m, (core.to_m or 0) + reach_m
    return bool(runs_between(cuts.get(hole_key(core.hole), ()), from_m, to_m))
