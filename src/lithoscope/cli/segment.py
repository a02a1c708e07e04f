"""`lithoscope segment`."""

from typing import Annotated

import typer

from lithoscope.cli.common import Cluster, Images, Out, Workers, finish


def segment(
    images: Images,
    out: Out,
    model: Annotated[str, typer.Option(help="fast, accurate, or a model's folder.")] = "fast",
    whole: Annotated[
        bool, typer.Option("--whole", help="Trace the whole image, not its rows of core.")
    ] = False,
    pixel_size: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="The rock that a pixel covers, such as 2mm.")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Trace the joints in rock images: masks, lines that can be measured, and a report."""
    from lithoscope.jobs.segment import segment_joints

    result = segment_joints(
        images,
        out,
        model=model,
        whole=whole,
        pixel_size=pixel_size,
        workers=workers,
        cluster=cluster,
        progress=True,
    )
    typer.echo(f"{result.summary()}\nReport: {out / 'report.html'}")
    finish(result.problems, out)
