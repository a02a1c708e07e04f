"""`lithoscope evaluate`: the model's task decides what is scored."""

from pathlib import Path
from typing import Annotated

import typer

from lithoscope.cli.common import Cluster, Workers, finish


def evaluate(
    model: Annotated[str, typer.Argument(help="A bundled model's name, or a model's folder.")],
    data: Annotated[Path, typer.Argument(help="Tray labels, images with masks, or labelled thin sections.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="A folder for tables and pictures.")] = None,
    photos: Annotated[Path | None, typer.Option(help="Trays: the photos' folder, if not DATA.")] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="Joints: a labelled class that is one."),
    ] = None,
    folds: Annotated[
        bool, typer.Option("--folds", help="Thin sections: cross-validate the model's way of training.")
    ] = False,
    leave_classes_out: Annotated[
        bool,
        typer.Option("--leave-classes-out", help="As --folds, and see if an unlearned class is unknown."),
    ] = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Score a model on labelled data."""
    from lithoscope.batch import Batch
    from lithoscope.jobs.evaluate import Evaluation, evaluate_model

    batch = Batch(workers, cluster, progress=True)
    if folds or leave_classes_out:
        from lithoscope.training.sections.cross_validate import cross_validate

        result: Evaluation = cross_validate(model, data, out, batch, leave_classes_out)
    else:
        result = evaluate_model(model, data, photos, out, batch, classes or ())
    typer.echo(result.summary())
    finish(result.problems, out)
