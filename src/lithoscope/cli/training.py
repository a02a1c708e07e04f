"""The commands under `lithoscope train`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from lithoscope.cli.common import Minutes, ModelOut, Seed, finish
from lithoscope.errors import require_extra

NETWORKS = "batnet-small, batnet, segnet, unet, deeplabv3plus, swinunet or mobileunet."


def joints(
    data: Annotated[Path, typer.Argument(help="images/ with masks/, or LabelMe, COCO or YOLO labels.")],
    out: ModelOut,
    network: Annotated[str, typer.Option(metavar="NAME", help=NETWORKS)] = "batnet-small",
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="A labelled class that is a joint."),
    ] = None,
    minutes: Minutes = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many batches.")] = None,
    recipe: Annotated[Literal["default", "plain", "paper"], typer.Option(help="How to train.")] = "default",
    objective: Annotated[
        Literal["bce-dice", "tversky", "dice-edge"] | None, typer.Option(help="Default: the recipe's.")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(min=2, help="Default: the recipe's.")] = None,
    validation_share: Annotated[
        float, typer.Option(min=0, max=0.5, help="Of the images, where DATA has no val/.")
    ] = 0.15,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    seed: Seed = 0,
) -> None:
    """Learn to trace joints from your own labelled images. Run it again to resume."""
    given, started_s = dict(locals()), time.monotonic()
    require_extra("train", "accelerate")
    from lithoscope.training.joints.train import train_joints

    result = train_joints(**given, tell=partial(typer.echo, err=True), progress=True, started_s=started_s)
    if result:
        typer.echo(f"{result.summary()}\nUse it with: lithoscope segment IMAGES -o OUT --model {out}")
        finish(result.problems, out)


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


def trays(
    log: Annotated[Path, typer.Argument(metavar="OUT", help="A log with trays accepted in review.")],
    out: ModelOut,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="The model to start from. Default: the log's."),
    ] = None,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Fit the core model to the trays that you have accepted."""
    require_extra("train", "accelerate")
    from lithoscope.training.trays.site import train_trays

    typer.echo(train_trays(log, out, start, minutes, seed).summary())
    typer.echo(f"Use it with: lithoscope log PHOTOS --model {out}")
