"""Testing a log against a person's log of the same core."""

from dataclasses import dataclass, replace
from pathlib import Path

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.comparison import Agreement, HandLog, Pair, agreements_of, pairs_of
from lithoscope.drillcore.evaluation.hand_log import read_hand_log
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.errors import UsageError
from lithoscope.files import PathLike, as_text
from lithoscope.jobs.log_store import JOB, held, jobs_in, photos_of, read_job
from lithoscope.reports.core.comparison import comparison_files, comparison_html
from lithoscope.reports.exports.ascii_names import ascii_names


@dataclass(frozen=True)
class Comparison:
    """`agreements` has the error and bias of each index; `pairs`, each interval of the hand log."""

    agreements: tuple[Agreement, ...]
    pairs: tuple[Pair, ...]

    def __repr__(self) -> str:
        return f"<Comparison: {', '.join(f'{a.index} error {a.error:.1f}' for a in self.agreements)}>"

    def _repr_html_(self) -> str:
        return comparison_html(self.pairs, "", "", "comparison_summary.html")


def compare_logs(out: PathLike, hand_log: PathLike) -> Comparison:
    """Measure the log in `out` over the intervals of `hand_log`, and write comparison.csv and .html there."""
    read_job(out := Path(out))  # before the lock makes a folder of a mistyped OUT
    with held(out, brief=True) as folder:
        job, corrections = read_job(out), read_corrections(out)
        photos = photos_of(out, job)
        hand = hand_log_for(job.log(photos, corrections), Path(hand_log))
        pairs = pairs_of(hand, photos, corrections, job.drilling, job.options)
        if not (agreements := agreements_of(pairs)):
            raise UsageError(
                f"No interval of {hand_log} has a value and lies wholly in the photos. Check its units."
            )
        record = jobs_in(out).encode(replace(job, hand_log=hand))
        folder.write_set([*comparison_files(pairs, hand.name, job.model_text), (JOB, record)], old=())
    return Comparison(agreements, pairs)


def hand_log_for(log: CoreLog, path: Path) -> HandLog:
    """Its lines for the log's holes, under their names there. An AGS file can only hold those in ASCII."""
    if not (holes := {interval.hole for interval in log.intervals if interval.from_m is not None}):
        raise UsageError("The log has no depths to compare at.")
    in_ascii = ascii_names(sorted(holes)) if path.suffix.lower() == ".ags" else {}
    spellings = {new: hole for hole, new in in_ascii.items()} | {hole: hole for hole in holes}
    keys = {hole_key(spelling): hole for spelling, hole in spellings.items()}
    by_hole = read_hand_log(path, spellings, log.unit).items()
    lines = (replace(line, hole=keys[key]) for key, own in by_hole for line in own)
    return HandLog(as_text(path.name), tuple(lines))
