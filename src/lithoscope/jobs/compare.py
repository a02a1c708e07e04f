"""Testing a log against a person's log of the same core."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.comparison import Agreement, HandLog, Pair, agreements_of, pairs_of
from lithoscope.drillcore.records.options import LogOptions, Units
from lithoscope.drillcore.records.photo import Photo, holes_of
from lithoscope.drillcore.tables.hand_log import read_hand_log
from lithoscope.errors import Problem, UsageError
from lithoscope.files import PathLike
from lithoscope.jobs.log.store import JOB, held, photos_of, read_job
from lithoscope.reports.core.comparison import comparison_files, comparison_html
from lithoscope.reports.exports.ascii_names import ascii_names
from lithoscope.tables import TableSource, TableSummary, problems_of


@dataclass(frozen=True)
class Comparison:
    """`agreements` has the error and bias of each index; `pairs`, each interval of the hand log.

    `tables` says what was read of the hand log.
    """

    agreements: tuple[Agreement, ...]
    pairs: tuple[Pair, ...]
    tables: tuple[TableSummary, ...] = ()
    unit: Units = "m"

    @property
    def problems(self) -> tuple[Problem, ...]:
        return problems_of(self.tables)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The hand log's intervals that usable photos do not wholly cover, such as "BH1 2-4 m"."""
        show, lines = LogOptions(units=self.unit).show, (pair.hand for pair in self.pairs if not pair.photo)
        return tuple(f"{line.hole} {show(line.from_m or 0, line.to_m or 0)}" for line in lines)

    def __repr__(self) -> str:
        return f"<Comparison: {', '.join(f'{a.index} error {a.error:.1f}' for a in self.agreements)}>"

    def _repr_html_(self) -> str:
        return comparison_html(self.pairs, "", "", self.unit, "comparison_summary.html")


def compare_logs(out: PathLike, hand_log: TableSource) -> Comparison:
    """Measure the log in `out` over the intervals of `hand_log`, and write comparison.csv and .html there."""
    read_job(out := Path(out))  # before the lock makes a folder of a mistyped OUT
    with held(out, brief=True) as folder:
        job, corrections = read_job(out), read_corrections(out)
        photos = photos_of(out, job)
        log = job.log(photos, corrections)
        hand, tables = hand_log_for(log.photos, log.unit, hand_log)
        pairs = pairs_of(hand, log, photos, corrections, job.drilling, job.options)
        if not (agreements := agreements_of(pairs)):
            raise UsageError(
                f"No interval of {hand.name} has a value and lies wholly in the photos. Check its units."
                + "".join(f"\n{problem.problem}" for problem in problems_of(tables)[:1])
            )
        record = replace(job, hand_log=hand).record(out)
        folder.write_set(
            [*comparison_files(pairs, hand.name, job.model_text, job.options.units), (JOB, record)], old=()
        )
    return Comparison(agreements, pairs, tables, job.options.units)


def hand_log_for(
    photos: Sequence[Photo], unit: Units, source: TableSource
) -> tuple[HandLog, tuple[TableSummary, ...]]:
    """Its lines for the photos' holes, under their names there. An AGS file can only hold those in ASCII."""
    placed = sorted((p for p in photos if p.has_depths and p.counted), key=lambda photo: photo.top_m)
    if not (holes := {hole[0].hole for hole in holes_of(placed)}):
        raise UsageError("The log has no depths to compare at.")
    lines, tables = read_hand_log(source, holes, unit, ascii_names(sorted(holes)))
    return HandLog(tables[0].file, tuple(lines)), tuple(tables)
