"""`lithoscope train trays`."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import Minutes, ModelOut, Seed
from lithoscope.errors import require_extra


def trays(
    log: Annotated[Path, typer.Argument(metavar="OUT", help="A log with trays accepted in review.")],
    out: ModelOut,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="The model to start from. Default: the log's."),
    ] = None,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Fit the core model to the trays that you have accepted."""
    require_extra("train", "accelerate")
    from lithoscope.training.trays.site import train_trays

    typer.echo(train_trays(log, out, start, minutes, seed).summary())
    typer.echo(f"Use it with: lithoscope log PHOTOS --model {out}")
