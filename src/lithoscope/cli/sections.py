"""The commands for thin sections."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import Cluster, Images, Out, Workers, finish

MOST_SLIDES_SHOWN = 20
Slides = Annotated[
    str,
    typer.Option(metavar="name|numbered|folder|image|TABLE", help="What tells which images show one slide."),
]


def classify(
    images: Images,
    out: Out,
    model: Annotated[str, typer.Option(help="The bundled model, or a model's folder.")] = "sections",
    slides: Slides = "name",
    explain: Annotated[bool, typer.Option("--explain", help="Draw what speaks for each answer.")] = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Name the rock in photomicrographs of thin sections: one answer for each slide, or "unknown"."""
    from lithoscope.inference.model import CARD
    from lithoscope.jobs.classify import DEFAULT_MODEL, classify_sections
    from lithoscope.thinsection.answers import UNKNOWN
    from lithoscope.thinsection.store import TAUGHT_MODEL

    result = classify_sections(
        images,
        out,
        model=model,
        slides=slides,
        explain=explain,
        workers=workers,
        cluster=cluster,
        progress=True,
    )
    for table in result.tables:
        typer.echo(table)
    new = [slide for slide in result.slides if not slide.earlier]
    if len(new) <= MOST_SLIDES_SHOWN:
        for slide in new:
            detail = (
                "reviewed" if slide.reviewed_label else slide.answer.doubt or f"{slide.answer.confidence:.2f}"
            )
            typer.echo(f"{slide.name}: {slide.label} ({detail})")
    typer.echo(f"{result.summary()}.\nImages were grouped into slides {result.grouping}.")
    if model == DEFAULT_MODEL and (out / TAUGHT_MODEL / CARD).is_file():
        typer.echo(f"These answers are the bundled model's. For your own, give --model {out / TAUGHT_MODEL}")
    elif 2 * sum(slide.label == UNKNOWN for slide in new) > len(new):
        typer.echo('To name more, run lithoscope review on the result and click "Teach it your rocks".')
    typer.echo(f"Report: {out / 'report.html'}")
    finish(result.problems, out)


def count(
    images: Images,
    out: Out,
    points: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Points named elsewhere, as in points.csv.")
    ] = None,
    slides: Slides = "name",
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
