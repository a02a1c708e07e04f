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
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Trace the joints in rock images: a mask, a skeleton and an overlay at each one's own size."""
    from lithoscope.jobs.segment import segment_joints

    result = segment_joints(
        images, out, model=model, whole=whole, workers=workers, cluster=cluster, progress=True
    )
    typer.echo(f"{result.summary()}\nOverlays: {out / 'overlays'}")
    finish(result.problems, out)
