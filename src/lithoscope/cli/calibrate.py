"""`lithoscope calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import finish


def calibrate(
    out: Annotated[Path, typer.Argument(help="The folder that `lithoscope log` wrote.")],
    hand_log: Annotated[
        Path | None, typer.Argument(help="Your own log of some of that core, as for compare.")
    ] = None,
) -> None:
    """Learn which breaks your site logs as mechanical, from a hand log or from reviewed trays."""
    from lithoscope.jobs.calibrate import calibrate_log
    from lithoscope.tables import problems_of

    result = calibrate_log(out, hand_log)
    for table in result.tables:
        typer.echo(table)
    typer.echo(result.summary())
    finish(problems_of(result.tables), None)
