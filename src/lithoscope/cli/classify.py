"""`lithoscope classify`."""

from typing import Annotated

import typer

from lithoscope.cli.common import Cluster, Images, Out, Workers, finish

MOST_SLIDES_SHOWN = 20


def classify(
    images: Images,
    out: Out,
    model: Annotated[str, typer.Option(help="The bundled model, or a model's folder.")] = "sections",
    slides: Annotated[
        str,
        typer.Option(
            metavar="name|numbered|folder|image|TABLE", help="What tells which images show one slide."
        ),
    ] = "name",
    explain: Annotated[bool, typer.Option("--explain", help="Draw what speaks for each answer.")] = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Name the rock in photomicrographs of thin sections: one answer for each slide, or "unknown"."""
    from lithoscope.jobs.classify import classify_sections
    from lithoscope.thinsection.answers import UNKNOWN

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
    if len(result.slides) <= MOST_SLIDES_SHOWN:
        for slide in result.slides:
            detail = (
                "reviewed" if slide.reviewed_label else slide.answer.doubt or f"{slide.answer.confidence:.2f}"
            )
            typer.echo(f"{slide.name}: {slide.label} ({detail})")
    typer.echo(f"{result.summary()}.\nImages were grouped into slides {result.grouping}.")
    if 2 * sum(slide.label == UNKNOWN for slide in result.slides) > len(result.slides):
        typer.echo('To name more, run lithoscope review on the result and click "Teach it your rocks".')
    typer.echo(f"Report: {out / 'report.html'}")
    finish(result.problems, out)
