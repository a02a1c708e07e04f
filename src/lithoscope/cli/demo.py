"""`lithoscope demo`."""

from pathlib import Path

import typer

from lithoscope.cli.common import Out, finish

COLUMNS = {"tcr": "TCR %", "scr": "SCR %", "rqd": "RQD %", "fractures_per_m": "Fractures/m"}


def demo(out: Out = Path("lithoscope-demo")) -> None:
    """Render a short hole, log it, and compare the log with the truth."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from lithoscope.jobs.demo import HAND_LOG, run_demo

    result = run_demo(out, progress=True)
    logged = {interval.from_m: interval for interval in result.log.intervals}
    table = Table("Run, m", title="A rendered hole: as logged (and as drawn)", box=box.SIMPLE_HEAD)
    for heading in COLUMNS.values():
        table.add_column(heading, justify="right")
    for true in result.truth:
        cells = ((getattr(logged.get(true.from_m), index, None), getattr(true, index)) for index in COLUMNS)
        table.add_row(
            f"{true.from_m:5.2f} - {true.to_m:5.2f}",
            *(f"{_number(a)} [dim]({_number(b)})[/]" for a, b in cells),
        )
    Console().print(table)
    typer.echo(
        "The hole, its depths and the scale were read from the boards, blocks and ruler in the photos."
    )
    typer.echo(f"Report: {out / 'report.html'}")
    typer.echo(f'To check and correct it: lithoscope review "{out}"')
    typer.echo(f'To fit it to a hand log: lithoscope calibrate "{out}" "{out / HAND_LOG}"')
    typer.echo("On your own photos: lithoscope log PHOTOS -o OUT")
    finish(result.log.problems, out)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
