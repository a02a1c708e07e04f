"""`lithoscope calibrate`."""

from pathlib import Path
from typing import Annotated

import typer


def calibrate(
    out: Annotated[Path, typer.Argument(help="The folder that `lithoscope log` wrote.")],
    hand_log: Annotated[
        Path | None, typer.Argument(help="Your own log of some of that core, as for compare.")
    ] = None,
) -> None:
    """Learn which breaks your site logs as mechanical, from a hand log or from reviewed trays."""
    from lithoscope.jobs.calibrate import calibrate_log

    typer.echo(calibrate_log(out, hand_log).summary())
