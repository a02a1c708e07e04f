"""`lithoscope train sections`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lithoscope.cli.common import Minutes, ModelOut, Seed, finish


def sections(
    data: Annotated[Path, typer.Argument(help="A folder for each class, or a table of file and label.")],
    out: ModelOut,
    network: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="dinov2 (default), routed, swin-t, resnet-152, resnet-50, vit-b16."
        ),
    ] = None,
    minutes: Minutes = None,
    epochs: Annotated[
        int | None,
        typer.Option(min=0, help="Of fine-tuning: 30, or 5 with --from. 0 keeps the network frozen."),
    ] = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="MODEL", help="Fine-tune this model.")
    ] = None,
    slides: Annotated[
        Literal["name", "numbered", "folder", "image"] | None,
        typer.Option(help="What tells which images show one slide."),
    ] = None,
    examples: Annotated[bool, typer.Option(help="Keep thumbnails in the model, to show in reports.")] = True,
    seed: Seed = 0,
) -> None:
    """Learn your own classes of thin sections. The default takes minutes on a laptop."""
    given = dict(locals())

    from lithoscope.training.sections.train import train_sections

    result = train_sections(**given, progress=True)
    typer.echo(result.summary())
    finish(result.problems, out)
