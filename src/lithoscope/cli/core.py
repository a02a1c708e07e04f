"""The commands for drill core."""

from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

from lithoscope.cli.common import Cluster, Out, Workers, finish
from lithoscope.errors import UsageError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _was_typed(context: typer.Context, name: str) -> bool:
    """A default must not override the project's option."""
    source = context.get_parameter_source(name)
    return source is not None and source.name != "DEFAULT"


def log(
    context: typer.Context,
    photos: Annotated[list[Path] | None, typer.Argument(help="Photos of core, or folders of them.")] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The folder for the results.")] = None,
    project: Annotated[Path | None, _option("FILE", "Client, project and options, as TOML or AGS4.")] = None,
    row_length: Annotated[str | None, _option("LENGTH", "Inner length of a tray's channel: 1m, 2ft.")] = None,
    diameter: Annotated[str | None, _option("SIZE", "The core's diameter: HQ, NQ, 63.5mm.")] = None,
    ruler: Annotated[bool, typer.Option(help="Take or check the scale from a ruler in the photos.")] = True,
    unwrapped: Annotated[bool | None, typer.Option(help="The photos are 360-degree scans.")] = None,
    start: Annotated[str, _option("CORNER", "Where a tray starts, such as bottom-right.")] = "top-left",
    snake: Annotated[bool, typer.Option(help="Every second row runs backwards.")] = False,
    hole: Annotated[str | None, _option("NAME", "The hole's name, whatever the files say.")] = None,
    depths: Annotated[Path | None, _option("TABLE", "photo, from, to: overrides names and boards.")] = None,
    runs: Annotated[Path | None, _option("TABLE", "hole, from, to, and any known loss, of each run.")] = None,
    per: Annotated[str, _option("WHAT", "Give indices per run, photo, or length such as 1m.")] = "run",
    intervals: Annotated[Path | None, _option("TABLE", "hole, from, to of your own intervals.")] = None,
    units: Annotated[str, _option("m|cm|ft", "Of depths that name no unit; cm is for file names.")] = "m",
    loss_at: Annotated[str, _option("base|top", "Where in a run unplaced core loss goes.")] = "base",
    calibration: Annotated[Path | None, _option("FILE", "What `lithoscope calibrate` wrote.")] = None,
    betas: Annotated[Path | None, _option("TABLE", "hole, depth, beta of oriented joints.")] = None,
    survey: Annotated[Path | None, _option("TABLE", "hole, depth, azimuth, plunge.")] = None,
    reference_line: Annotated[str | None, _option("bottom|top", "The side that beta starts from.")] = None,
    collars: Annotated[Path | None, _option("TABLE", "hole, easting, northing, level, dip, azimuth.")] = None,
    strata: Annotated[Path | None, _option("TABLE", "hole, from, to, description, soil.")] = None,
    domains: Annotated[Path | None, _option("TABLE", "hole, from, to, and inputs to RMR and Q.")] = None,
    sets: Annotated[int | None, _option("N", "The number of joint sets, if you know it.")] = None,
    export: Annotated[list[str] | None, _option("FORMATS", "Also write any of ags,las,pdf,strips.")] = None,
    pdf_scale: Annotated[str, _option("1:N", "The scale of the PDF's log sheets.")] = "1:50",
    model: Annotated[str | None, _option("NAME", "accurate, fast, or a model's folder.")] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Log core from photos of trays: pieces, fractures, TCR, SCR and RQD.

    Hole and depths come from boards in the photos, file names such as "BH1 12.0-15.0.jpg", or --depths.
    The scale comes from a ruler in the photos, --row-length or --diameter.
    """
    given = {name: value for name, value in locals().items() if _was_typed(context, name)}

    from lithoscope.jobs.log.job import log_core
    from lithoscope.jobs.log.project import tables_in
    from lithoscope.reports.core.tables import hole_summaries, on_unplaced
    from lithoscope.reports.core.units import Unit
    from lithoscope.reports.page import counted

    for name, wanted in {"photos": "the photos", "out": "a folder for the results with -o"}.items():
        if name not in given and not (project and name in tables_in(project).get("log", {})):
            raise UsageError(f"Give {wanted}. See lithoscope log --help.")
    result = log_core(**given, progress=True)
    out = out or result.out
    for table in result.tables:
        typer.echo(table)
    with_depths = sum(interval.from_m is not None for interval in result.intervals)
    typer.echo(f"Logged {counted(len(result.photos), 'photo')} in {counted(with_depths, 'interval')}.")
    for line in hole_summaries(result):
        typer.echo(f"  {line}")
    for line in (*result.news, *on_unplaced(result)):
        typer.echo(line)
    if rows := [
        (row, scale) for p in result.photos for row, scale in zip(p.tray.rows, p.mm_per_px, strict=True)
    ]:
        length_m = median(row.length_px * scale for row, scale in rows) / 1000
        width_mm = median(row.diameter_px * scale for row, scale in rows)
        by = "By the ruler" if any(p.scale_from == "ruler" for p in result.photos) else "At this scale"
        unit = Unit(result.unit)
        width = f"{unit.small(width_mm)} {unit.small_name}"
        typer.echo(f"{by}, a row is {unit.named(length_m)} long and its core {width} wide.")
    typer.echo(f"Report: {out / 'report.html'}")
    finish(result.problems, out)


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
