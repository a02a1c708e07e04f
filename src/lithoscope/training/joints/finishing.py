"""What follows training, export and scoring, and how much of a time limit to keep for it."""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import nn

from lithoscope.images import read_image
from lithoscope.inference.session import Session
from lithoscope.joints.examples import Example
from lithoscope.joints.scores import Overlap, summarise
from lithoscope.joints.tracing import mask_from, run_on
from lithoscope.training.export import to_onnx
from lithoscope.training.joints.fitting import VALIDATION_PX
from lithoscope.training.joints.methods import Method
from lithoscope.training.joints.split import Split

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
