"""The options and the ending that subcommands share."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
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
    """Show the first causes, each once, and exit with status 1 if there are any."""
    files = defaultdict(list)
    for problem in problems:
        files[problem.problem].append(problem.file)
    for cause, (first, *others) in islice(files.items(), MOST_PROBLEMS_SHOWN):
        more = f" and {others[0]}" if len(others) == 1 else f" and {len(others)} more" if others else ""
        typer.echo(f"{first}{more}: {cause}", err=True)
    if problems:
        where = f", listed in {out / 'problems.csv'}" if out else ""
        typer.echo(f"Problems: {len(problems)}{where}", err=True)
        raise typer.Exit(1)
