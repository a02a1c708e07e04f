"""`lithoscope compare`."""

from pathlib import Path
from typing import Annotated

import typer


def compare(
    out: Annotated[Path, typer.Argument(help="The folder that `lithoscope log` wrote.")],
    hand_log: Annotated[Path, typer.Argument(help="CSV, xlsx or AGS4: hole, from, to, and RQD, TCR or SCR.")],
) -> None:
    """Compare a log with your own hand log of the same core, run by run."""
    from lithoscope.drillcore.evaluation.comparison import INDICES
    from lithoscope.jobs.compare import compare_logs
    from lithoscope.reports.core.comparison import PAGE

    result = compare_logs(out, hand_log)
    for found in result.agreements:
        typer.echo(
            f"{INDICES[found.index]}: mean absolute error {found.error:.1f}, "
            f"bias {found.bias:+z.1f} (photo less hand), intervals {found.count}"
        )
    if uncovered := sum(pair.photo is None for pair in result.pairs):
        typer.echo(f"Left out, not wholly photographed: {uncovered}")
    typer.echo(f"Plots: {out / PAGE}")
