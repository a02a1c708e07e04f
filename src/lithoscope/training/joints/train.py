"""`train joints`: from a folder of labelled images to a model that `segment` runs."""

import hashlib
import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from lithoscope.batch import Batch
from lithoscope.errors import Problem, listed
from lithoscope.files import OutputFolder, PathLike, as_text
from lithoscope.images import read_image
from lithoscope.inference.model import CARD, Card, Model, Source, open_model, save_model
from lithoscope.inference.session import Session
from lithoscope.joints.examples import SPLIT_FILE, Checked, Example, check_examples
from lithoscope.joints.scores import Overlap, described, summarise
from lithoscope.joints.tracing import GRAPH, mask_from, run_on
from lithoscope.reports.csv_files import problems_csv
from lithoscope.reports.page import counted
from lithoscope.training.export import to_onnx
from lithoscope.training.joints.fitting import VALIDATION_PX, fit
from lithoscope.training.joints.losses import Objective
from lithoscope.training.joints.methods import (
    BASELINES,
    BUNDLED,
    Method,
    build_network,
    choose_method,
    config_of,
    tile_px_of,
)
from lithoscope.training.joints.split import HELD_OUT_SHARE, Split, split_examples
from lithoscope.training.loop import Checkpoint, History, processes

CHECKPOINT = "joints.safetensors"
MOST_PROBLEMS_TOLD = 20


@dataclass(frozen=True)
class TrainedJoints:
    model: Model
    problems: tuple[Problem, ...]

    def summary(self) -> str:
        card = self.model.card
        if not card.scores:
            return card.about
        return (
            f"{card.about}\nOn {counted(card.scores['test_images'], 'test image')}:\n{described(card.scores)}"
        )


def train_joints(
    data: PathLike,
    out: PathLike,
    *,
    network: str = "batnet-small",
    classes: Sequence[str] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    recipe: str = "default",
    objective: str | None = None,
    batch_size: int | None = None,
    validation_share: float = HELD_OUT_SHARE,
    from_scratch: bool = False,
    seed: int = 0,
    tell: Callable[[str], object] = lambda _: None,
    progress: bool = False,
    started_s: float | None = None,
) -> TrainedJoints | None:
    """Train, export and score. Under `torchrun`, only the first process writes the model and returns it.

    `tell` hears what is wrong with the labels before training starts. `minutes` covers the whole job,
    from `started_s` on the monotonic clock or from now.
    """
    deadline_s = (started_s or time.monotonic()) + 60 * minutes if minutes else None
    data, state = Path(data), processes()
    first, shown = state.is_main_process, progress and state.is_main_process
    torch.manual_seed(seed)
    module = build_network(network, pretrained=not from_scratch)
    checked, problems = check_examples(data, Batch(progress=shown), classes or ())
    split = split_examples(checked, data, validation_share)
    on_gpu, images = state.device.type != "cpu", len(split.parts["train"]) // state.num_processes
    method = choose_method(recipe, network, max(1, images), on_gpu, batch_size).lasting(steps, minutes)
    if network == BUNDLED and not from_scratch:
        method = method.fine_tuning()
    method = replace(
        method,
        recipe=replace(method.recipe, seed=seed),
        objective=Objective(objective, method.objective.curriculum) if objective else method.objective,
    )
    key = _key(network, from_scratch, method, split)
    folder = OutputFolder(out, "train joints")
    with folder if first else nullcontext():
        if first:
            folder.check_free(CARD, GRAPH, SPLIT_FILE, "curves.csv", "curves.png", "problems.csv")
            folder.write("problems.csv", problems_csv(problems))
            tell("\n".join(_briefing(checked, problems, split)))
        allowance = allowance_for(module, split, method, deadline_s) if deadline_s else Allowance()
        if first and minutes and (allowance.training_minutes or 0) < minutes / 4:
            tell("Checking the labels and exporting leave little time to train. Give more --minutes.")
        timed = replace(method, recipe=replace(method.recipe, minutes=allowance.training_minutes))
        checkpoint = Checkpoint(folder.state / CHECKPOINT, key)
        history = fit(
            module, split, timed, checkpoint, "Training" if shown else None, allowance.validation_px
        )
        if not first:
            return None
        files = {GRAPH: export(module), SPLIT_FILE: split.table().encode(), **history.curves()}
        card = _card(as_text(folder.path.resolve().name), network, method, split, history, data)
        card = replace(
            card, sources=(*card.sources, *(() if from_scratch else _started_from(network, module)))
        )
        scores = score_graph(files[GRAPH], split.examples("test"), card.settings, deadline_s)
        model = save_model(folder, replace(card, scores=scores), files)
        checkpoint.path.unlink(missing_ok=True)
    return TrainedJoints(model, tuple(problems))


def _key(network: str, from_scratch: bool, method: Method, split: Split) -> str:
    """Names a run in its checkpoint. The wording is a stored format: change it, and no run resumes."""
    layout = f"{network} {config_of(network)}" if network.startswith(BUNDLED) else network
    return hashlib.sha256(f"{layout} {from_scratch} {method} {split.table()}".encode()).hexdigest()


def _briefing(checked: Sequence[Checked], problems: Sequence[Problem], split: Split) -> list[str]:
    lines = [f"Left out {problem.file}: {problem.problem}" for problem in problems[:MOST_PROBLEMS_TOLD]]
    if len(problems) > MOST_PROBLEMS_TOLD:
        lines.append(f"{len(problems) - MOST_PROBLEMS_TOLD:,} more are left out. All are in problems.csv.")
    if empty := [item.example.name for item in checked if item.empty]:
        lines.append(f"Empty labels, taken to mean that there is no joint: {listed(empty)}.")
    lines += checked[0].example.classes.notes()
    sizes = ", ".join(f"{len(items):,} {part}" for part, items in split.parts.items())
    return [*lines, *split.notes, f"Images: {sizes}."]


def _started_from(network: str, module: torch.nn.Module) -> tuple[Source, ...]:
    if network == BUNDLED:
        return Source("the tracer of the model fast", "Lithoscope", "Apache-2.0"), *open_model(
            "fast"
        ).card.sources
    return (Source(str(module.weights), "timm", "see its model card"),) if network in BASELINES else ()


def _card(name: str, network: str, method: Method, split: Split, history: History, data: Path) -> Card:
    images = counted(len(split.parts["train"]), "image")
    return Card(
        task="joints",
        name=name,
        network=network,
        about=f"Learned joints from {images}, in {counted(history.step, 'step')} of {method.objective.name}.",
        classes=split.examples("train")[0].classes.asked,
        settings={"long_edge_px": method.long_edge_px, "tile_px": tile_px_of(network)},
        sources=(Source(as_text(data.resolve().name), "the user's own labels", "not stated"),),
    )


# What follows training, export and scoring, and how much of a time limit to keep for it.

# The most of the time that goes to scoring the test images, and to all of the validation.
SCORING_SHARE, VALIDATION_SHARE = 0.15, 0.05
SAVING_S = 6.0


@dataclass(frozen=True)
class Allowance:
    training_minutes: float | None = None
    validation_px: float = VALIDATION_PX


def export(network: nn.Module) -> bytes:
    generator = torch.Generator().manual_seed(0)
    examples = [
        torch.rand(size, generator=generator) for size in ((2, 3, 64, 96), (1, 3, 235, 45), (1, 3, 5, 261))
    ]
    return to_onnx(network, examples, ["mask", "skeleton"], quick=True)


def allowance_for(network: nn.Module, split: Split, method: Method, deadline_s: float) -> Allowance:
    """Rehearse the ending on the untrained network, to learn how long it takes on this machine."""
    started_s = time.monotonic()
    session = Session(export(network))
    exported_s = time.monotonic()
    pixels = read_image((split.examples("test") or split.examples("train"))[0].image)
    mask_from(pixels, partial(run_on, session), method.long_edge_px)
    now_s = time.monotonic()
    image_s, left_s = 2 * (now_s - exported_s), max(0, deadline_s - now_s)  # scores double the work
    scoring_s = min(image_s * len(split.parts["test"]), SCORING_SHARE * left_s)
    check_s = VALIDATION_SHARE * left_s / method.recipe.checks
    training_s = left_s - (exported_s - started_s) - scoring_s - check_s - SAVING_S
    validation_px = min(VALIDATION_PX, check_s / image_s * pixels.size / 3)
    return Allowance(max(training_s, 1) / 60, validation_px)


def score_graph(
    graph: bytes, examples: Sequence[Example], settings: Mapping[str, Any], deadline_s: float | None
) -> dict[str, float]:
    """On all of the examples, or on as many, taken at random, as there is time for."""
    network, overlaps = partial(run_on, Session(graph)), []
    for example in random.Random(0).sample(list(examples), len(examples)):
        overlaps.append(Overlap.of(mask_from(read_image(example.image), network, **settings), example.mask()))
        if deadline_s and time.monotonic() > deadline_s - SAVING_S / 2:
            break
    scores = summarise(overlaps) | {"test_images": len(overlaps)} if overlaps else {}
    return {name: round(score, 4) for name, score in scores.items()}
