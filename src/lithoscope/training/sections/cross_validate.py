"""Scoring a way of training: each fold is named by a model that never saw it."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from lithoscope.batch import Batch
from lithoscope.errors import Problem, UsageError
from lithoscope.files import OutputFolder, PathLike
from lithoscope.inference.model import open_model
from lithoscope.jobs.evaluate_sections import SectionEvaluation, save_evaluation
from lithoscope.thinsection.labels import LabelledImage, read_labelled
from lithoscope.thinsection.samples import deal, look_at
from lithoscope.thinsection.scores import Scores, Trial, try_head
from lithoscope.training.sections.learn import CHECKPOINT, learn
from lithoscope.training.sections.plan import Plan, make_plan

Split = tuple[list[LabelledImage], list[LabelledImage]]


def cross_validate(
    model: PathLike, data: Path, out: Path | None, batch: Batch, leave_classes_out: bool = False
) -> SectionEvaluation:
    """Train as `model` was trained, once for each fold of `data`. Its own weights play no part."""
    card = open_model(model, "sections").card
    plan, labelled = make_plan(card.network, card.settings["epochs"], None), read_labelled(data)
    how = f"fine-tuned for {plan.epochs} epochs" if plan.epochs else "frozen"
    folds, source = folds_of(labelled.images)
    splits = [
        *by_fold(labelled.images, folds),
        *(by_class(labelled.images, folds) if leave_classes_out else ()),
    ]
    with (
        OutputFolder(out, "evaluate sections") if out else nullcontext() as folder,
        TemporaryDirectory() as spare,
    ):
        work = folder.state if folder else Path(spare)
        by_image, by_slide, problems = try_splits(splits, plan, work, batch)
        evaluation = SectionEvaluation(
            f"{plan.network}, {how}, cross-validated by {source}. "
            f"Images were grouped into slides {labelled.grouping}.",
            by_image,
            by_slide,
            (*labelled.problems, *problems),
            labelled.tables,
        )
        if folder:
            save_evaluation(folder, evaluation)
    return evaluation


def folds_of(images: Sequence[LabelledImage]) -> tuple[list[str], str]:
    """Each image's fold, and where the folds came from. An image with none is only trained on."""
    folds = [image.fold for image in images]
    if len(set(folds) - {""}) == 1:
        raise UsageError("The table has one fold. Give two or more, or no fold column.")
    first: dict[str, LabelledImage] = {}
    for image in images:
        if (other := first.setdefault(image.slide, image)).fold != image.fold:
            raise UsageError(
                f"By their names, {other.file} and {image.file} show one slide, yet their folds differ. "
                "Give the table a slide column."
            )
    if any(folds):
        return folds, "the table's folds"
    return ["" if part < 0 else str(part) for part in deal(images)], "folds of whole slides"


def by_fold(images: Sequence[LabelledImage], folds: Sequence[str]) -> Iterator[Split]:
    for fold in sorted(set(folds) - {""}):
        pairs = list(zip(images, folds, strict=True))
        yield [image for image, own in pairs if own != fold], [image for image, own in pairs if own == fold]


def by_class(images: Sequence[LabelledImage], folds: Sequence[str]) -> Iterator[Split]:
    """Each class in turn is never learned. A fold is left out too, so the model is as good as a fold's."""
    splits = list(by_fold(images, folds))
    for index, label in enumerate(sorted({image.label for image in images})):
        training = [image for image in splits[index % len(splits)][0] if image.label != label]
        yield training, [image for image in images if image.label == label]


def try_splits(
    splits: Sequence[Split], plan: Plan, work: Path, batch: Batch
) -> tuple[Scores, Scores, list[Problem]]:
    by_image: list[Trial] = []
    by_slide: list[Trial] = []
    problems: list[Problem] = []
    for training, scored in splits:
        learned = learn(training, plan, work, batch)
        (work / CHECKPOINT).unlink(missing_ok=True)
        samples, unread = look_at(scored, learned.looker, Batch(batch.workers), seen=learned.fitted.samples)
        images, slides = try_head(learned.fitted.head, samples)
        by_image += images
        by_slide += slides
        problems += unread
    return Scores(tuple(by_image)), Scores(tuple(by_slide)), list(dict.fromkeys(problems))
