"""Testing a log against a person's log of the same core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lithoscope.drillcore.evaluation.comparison import Agreement, Pair, agreements_of
from lithoscope.drillcore.evaluation.hand_log import read_hand_log
from lithoscope.drillcore.records.drilling import Drilling, Run, runs_between
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.log import Interval
from lithoscope.errors import UsageError
from lithoscope.files import PathLike, as_text
from lithoscope.jobs.log_store import LogStore
from lithoscope.reports.core.comparison import PAGE, TABLE, comparison_csv, comparison_html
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
    store, path = LogStore(out), Path(hand_log)
    job = store.read_job()
    book, corrections = store.logbook(job), store.read_corrections()
    logged = [interval for interval in book.log(corrections).intervals if interval.from_m is not None]
    if not logged:
        raise UsageError(f"The log in {out} has no depths to compare at.")
    hand = _hand_log(path, {interval.hole for interval in logged}, job.options.units)
    book.options, book.drilling = replace(job.options, per="table"), _cut_as(hand, job.drilling, logged)
    whole = [
        found for found in book.log(corrections).intervals if found.basis == "table" and not found.partial
    ]
    # One end may have been trimmed by rounding, so an interval is found by either.
    tops, bases = ({(i.hole, getattr(i, end)): i for i in whole} for end in ("from_m", "to_m"))
    pairs = tuple(
        Pair(replace(line, hole=hole), tops.get((hole, line.from_m)) or bases.get((hole, line.to_m)))
        for hole, lines in hand.items()
        for line in lines
    )
    if not (agreements := agreements_of(pairs)):
        raise UsageError(f"No interval of {path} has a value and lies wholly in the photos. Check its units.")
    with store.held(brief=True) as folder:
        folder.check_free(TABLE, PAGE)
        folder.write(TABLE, comparison_csv(pairs))
        folder.write(PAGE, comparison_html(pairs, as_text(path.name), job.model_text))
    return Comparison(agreements, pairs)


def _hand_log(path: Path, holes: Collection[str], unit: str) -> dict[str, list[Interval]]:
    """By each hole's name in the log. An AGS file can only hold that name in ASCII."""
    in_ascii = ascii_names(sorted(holes)) if path.suffix.lower() == ".ags" else {}
    spellings = {new: hole for hole, new in in_ascii.items()} | {hole: hole for hole in holes}
    keys = {hole_key(spelling): hole for spelling, hole in spellings.items()}
    return {keys[key]: lines for key, lines in read_hand_log(path, spellings, unit).items() if lines}


def _cut_as(hand: dict[str, list[Interval]], drilling: Drilling, logged: Sequence[Interval]) -> Drilling:
    """Where the log has neither runs nor these intervals, they are its runs, so blocks place the loss."""
    cuts = {
        hole_key(hole): tuple(Run(line.from_m or 0, line.to_m or 0) for line in lines)
        for hole, lines in hand.items()
    }
    listed = {hole: {(run.from_m, run.to_m) for run in runs} for hole, runs in cuts.items()}
    others = {
        hole
        for line in logged
        if (hole := hole_key(line.hole)) in cuts and not line.partial
        if (line.from_m, line.to_m) not in listed[hole]
        and runs_between(cuts[hole], line.from_m or 0, line.to_m or 0)
    }
    runs = {hole: cuts[hole] for hole in others if not drilling.runs.get(hole)}
    return replace(drilling, runs=drilling.runs | runs, intervals=cuts)
