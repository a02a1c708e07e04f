"""`lithoscope count`."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import Images, Out, Workers, finish

MOST_SLIDES_SHOWN = 20


def count(
    images: Images,
    out: Out,
    points: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Points named elsewhere, as in points.csv.")
    ] = None,
    slides: Annotated[
        str,
        typer.Option(
            metavar="name|numbered|folder|image|TABLE", help="What tells which images show one slide."
        ),
    ] = "name",
    pixel_size: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="A pixel's width on the slide, such as 2um.")
    ] = None,
    workers: Workers = None,
) -> None:
    """Point-count thin sections: modes, porosity, grain size, and a sandstone's name."""
    from lithoscope.jobs.count import count_sections
    from lithoscope.reports.counts import headline

    result = count_sections(
        images, out, points=points, slides=slides, pixel_size=pixel_size, workers=workers, progress=True
    )
    for table in result.tables:
        typer.echo(table)
    if len(result.slides) <= MOST_SLIDES_SHOWN:
        for counted in result.slides:
            typer.echo("\n  ".join([f"{counted.slide.name}: {headline(counted)}", *counted.notes]))
    elif noted := sum(bool(counted.notes) for counted in result.slides):
        typer.echo(f"Slides with notes in slides.csv: {noted}.")
    typer.echo(f"{result.summary()}.\nImages were grouped into slides {result.grouping}.")
    typer.echo(f"To name points, run: lithoscope review {out}\nReport: {out / 'report.html'}")
    finish(result.problems, out)
