"""The options and the ending that subcommands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from lithoscope.errors import Problem

MOST_PROBLEMS_SHOWN = 5

Images = Annotated[list[Path], typer.Argument(help="Images, or folders of them.", show_default=False)]
Out = Annotated[Path, typer.Option("--out", "-o", help="The folder for the results.")]
Workers = Annotated[int | None, typer.Option(help="Images worked on at once. Default: one a core, up to 4.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
ModelOut = Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The folder for the model.")]
Minutes = Annotated[float | None, typer.Option(min=0.01, help="Finish within this time.")]
Seed = Annotated[int, typer.Option(help="Makes a run repeatable.")]


def finish(problems: Sequence[Problem], out: Path | None) -> None:
    """Show the first problems, and exit with status 1 if there are any."""
    for problem in problems[:MOST_PROBLEMS_SHOWN]:
        typer.echo(f"{problem.file}: {problem.problem}", err=True)
    if problems:
        where = f", listed in {out / 'problems.csv'}" if out else ""
        typer.echo(f"Problems: {len(problems)}{where}", err=True)
        raise typer.Exit(1)
