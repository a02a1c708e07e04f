"""`lithoscope compare`."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import finish


def compare(
    out: Annotated[Path, typer.Argument(help="The folder that `lithoscope log` wrote.")],
    hand_log: Annotated[Path, typer.Argument(help="CSV, xlsx or AGS4: hole, from, to, and RQD, TCR or SCR.")],
) -> None:
    """Compare a log with your own hand log of the same core, run by run."""
    from lithoscope.errors import listed
    from lithoscope.jobs.compare import compare_logs
    from lithoscope.reports.core.comparison import PAGE, TABLE, agreement_lines
    from lithoscope.reports.core.units import Unit

    result = compare_logs(out, hand_log)
    for table in result.tables:
        typer.echo(table)
    for line in agreement_lines(result.pairs, Unit(result.unit)):
        typer.echo(line)
    if result.left_out:
        typer.echo(f"Left out, not wholly photographed: {listed(result.left_out)}. See {out / TABLE}.")
    typer.echo(f"Plots: {out / PAGE}")
    finish(result.problems, None)
