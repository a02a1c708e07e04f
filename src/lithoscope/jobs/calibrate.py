"""Learning a site's habits from its hand log, or from the origins that a reviewer has set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.calibrating import Gain, calibrate
from lithoscope.drillcore.evaluation.comparison import INDICES, cut_as
from lithoscope.drillcore.evaluation.verdicts import reviewed_in, without_verdicts
from lithoscope.drillcore.indices.conventions import calibration_of
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.files import PathLike
from lithoscope.jobs.calibration_file import NAME, calibration_json
from lithoscope.jobs.compare import hand_log_for
from lithoscope.jobs.log_store import held, photos_of, read_job
from lithoscope.reports.page import counted
from lithoscope.tables import TableSource, TableSummary


@dataclass(frozen=True)
class Calibrated:
    """`gains` has the errors of RQD and TCR, before and after, on intervals that were not fitted."""

    calibration: Calibration
    gains: tuple[Gain, ...]
    path: Path
    tables: tuple[TableSummary, ...] = ()

    def summary(self) -> str:
        lines = [
            f"{INDICES[gain.before.index]}: the mean absolute error goes from {gain.before.error:.1f} to "
            f"{gain.after.error:.1f} points, and the bias from {gain.before.bias:+z.1f} to "
            f"{gain.after.bias:+z.1f}, on {counted(gain.after.count, 'interval')} that were not fitted."
            + " That is no gain."
            * (not gain.is_real)
            for gain in self.gains
        ]
        if said := calibration_of(self.calibration):
            return "\n".join([*lines, said, f'To apply it, log again with --calibration "{self.path}".'])
        return "\n".join([*lines, f"Calibrating brings no gain here, so {self.path} changes nothing."])


def calibrate_log(out: PathLike, hand_log: TableSource | None = None) -> Calibrated:
    """Fit the log in `out` to `hand_log` and to its reviewed trays, and write calibration.json there."""
    job, corrections = read_job(out := Path(out)), read_corrections(Path(out))
    photos = photos_of(out, job)
    log = job.log(photos, corrections)
    hand, tables = (None, ()) if hand_log is None else hand_log_for(log, hand_log)
    reviewed, verdicts = reviewed_in(log)
    intervals = _together(hand.intervals if hand else (), reviewed)
    drilling, options = cut_as(intervals, log.photos, job.drilling, job.options)
    bare = without_verdicts(corrections)

    @lru_cache(maxsize=2)
    def log_with(calibration: Calibration) -> CoreLog:
        return work_out(photos, bare, drilling, replace(options, calibration=calibration))

    calibration, gains = calibrate(intervals, verdicts, log_with)
    sources = [*([hand.name] if hand else []), *(["reviewed trays"] if reviewed else [])]
    fitted_to = f"{counted(max(gain.before.count for gain in gains), 'interval')} of {' and '.join(sources)}"
    calibration = replace(calibration, fitted_to=fitted_to)
    tested = {gain.before.index: (round(gain.before.error, 1), round(gain.after.error, 1)) for gain in gains}
    with held(out, brief=True) as folder:
        return Calibrated(
            calibration, tuple(gains), folder.write(NAME, calibration_json(calibration, tested)), tables
        )


def _together(hand: Sequence[Interval], reviewed: Sequence[Interval]) -> list[Interval]:
    """In order of depth. A reviewed interval gives way to the hand log's where they overlap."""
    ordered = sorted([*hand, *reviewed], key=lambda line: (hole_key(line.hole), line.from_m))
    by_hand, kept = set(map(id, hand)), list[Interval]()
    for line in ordered:
        while kept and _overlap(kept[-1], line) and id(kept[-1]) not in by_hand:
            kept.pop()
        if id(line) in by_hand or not (kept and _overlap(kept[-1], line)):
            kept.append(line)
    return kept


def _overlap(above: Interval, below: Interval) -> bool:
    return hole_key(above.hole) == hole_key(below.hole) and (above.to_m or 0) > (below.from_m or 0) + 1e-6
