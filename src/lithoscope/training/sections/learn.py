"""From labelled images to a backbone and its head."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem
from lithoscope.files import sha256_of
from lithoscope.thinsection.backbone import DINOV2
from lithoscope.thinsection.fit import Fitted, fit_head
from lithoscope.thinsection.labels import LabelledImage, in_turn
from lithoscope.thinsection.looks import Looker, look_store
from lithoscope.thinsection.samples import classes_of, deal, look_at
from lithoscope.thinsection.views import read_field
from lithoscope.training.sections.plan import ROUTED, Plan

CHECKPOINT = "checkpoint.safetensors"
# Of the time allowed, the shares by which fine-tuning and looking at the images must end.
TUNED_BY = 0.5
LOOKED_BY = 0.85
EXPORT_S = 30


@dataclass(frozen=True)
class Learned:
    """`files` makes what the model's folder needs besides the head. `left` counts images with no time."""

    fitted: Fitted
    looker: Looker
    problems: Sequence[Problem]
    left: int
    files: Callable[[], dict[str, bytes]] = field(default=dict)


def learn(
    images: Sequence[LabelledImage], plan: Plan, work: Path, batch: Batch, minutes: float | None = None
) -> Learned:
    """What is slow is kept in the folder `work`, and taken up again by the next call."""
    images, deadline = in_turn(images), minutes and time.monotonic() + 60 * minutes * LOOKED_BY
    classes_of(images)
    if plan.network != DINOV2:
        return _with_pytorch(
            images, plan, work, Batch(batch.workers, None, batch.progress), minutes, deadline
        )
    deal(images)  # refuse at once what could not be calibrated
    looker = Looker.of(None, work)
    samples, problems = look_at(images, looker, batch, deadline)
    classes_of([sample.image for sample in samples], problems)
    return Learned(fit_head(samples), looker, problems, len(images) - len(samples) - len(problems))


def _with_pytorch(
    images: list[LabelledImage],
    plan: Plan,
    work: Path,
    batch: Batch,
    minutes: float | None,
    deadline: float | None,
) -> Learned:
    from lithoscope.training.loop import Checkpoint, processes
    from lithoscope.training.sections.finetune import fine_tune, starting_network

    digests, problems = _readable(images, batch)
    classes_of(list(digests), problems)
    images, network = list(digests), starting_network(plan)
    parts, unseen, history = deal(images), None, None
    if plan.epochs:
        validation = [image for image, part in zip(images, parts, strict=True) if part == 0]
        unseen = {image.slide for image in validation}
        training = [image for image in images if image.slide not in unseen]
        layout = " with position biases" if plan.network == ROUTED else ""
        key = hashlib.sha256(f"{(plan, digests)!r}{layout}".encode()).hexdigest()
        checkpoint = Checkpoint(work / CHECKPOINT, key)
        history = fine_tune(
            network, training, validation, plan, minutes and minutes * TUNED_BY, checkpoint, batch.progress
        )
    network.to(processes().device)
    store = None if plan.epochs or plan.start else look_store(work / plan.network)
    looker = Looker(lambda: network.describe, store, evened=False, teaching=True)
    samples, copies = look_at(images, looker, batch, deadline and deadline - EXPORT_S)

    def files() -> dict[str, bytes]:
        return network.files() | (history.curves() if history else {})

    left = len(images) - len(samples) - len(copies)
    return Learned(fit_head(samples, unseen), looker, problems + copies, left, files)


def _readable(images: list[LabelledImage], batch: Batch) -> tuple[dict[LabelledImage, str], list[Problem]]:
    """The images that can be decoded, with their digests."""

    def check(image: LabelledImage) -> str:
        read_field(image.path)
        return sha256_of(image.path)

    results = dict(batch.run(check, images, "Checking images"))
    return (
        {image: result for image, result in results.items() if isinstance(result, str)},
        [
            Problem(image.file, str(error))
            for image, error in results.items()
            if isinstance(error, InputError)
        ],
    )
