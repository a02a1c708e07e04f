"""`lithoscope train joints`."""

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
