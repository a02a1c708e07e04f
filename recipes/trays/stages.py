"""The trainings that make the core networks from nothing. The backbone's head teaches BATNet-Lite."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.drillcore.reading.networks import (
    ADAPTERS,
    LAYERS,
    TRAY_LAYERS,
    TRAY_PATCH_PX,
    WINDOW_PX,
    as_grid,
    as_windows,
    networks_of,
)
from lithoscope.inference.dinov2 import CHANNELS, PATCH_PX
from lithoscope.inference.model import Model
from lithoscope.training.loop import Checkpoint, Recipe, processes, train
from lithoscope.training.networks.trays import BackboneHead, RowFinder, Tracer
from lithoscope.training.trays.bundle import restored
from lithoscope.training.trays.losses import (
    finder_losses,
    head_losses,
    lesson_loss,
    profile_losses,
    trace_losses,
    tracer_losses,
    two_view_losses,
    with_faces,
)
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.replay import Batch, replayed
from lithoscope.training.trays.scene_samples import SceneSamples
from lithoscope.training.trays.strip_samples import StripSamples
from recipes.trays.cards import BANDS

ADAPTER_RANK, AGREEMENT_WEIGHT = 16, 0.5
# In refining BATNet-Lite: the rows and the rock faces of a batch, and the weight of what it knew before.
STRIPS, FACES, LESSON_WEIGHT = 8, 4, 2.0


@dataclass(frozen=True)
class Effort:
    """A stage's time limit, and the processes that make its samples."""

    minutes: float | None = None
    workers: int = 0
    seed: int = 0

    def recipe(self, steps: int, learning_rate: float) -> Recipe:
        return Recipe(
            steps,
            self.minutes,
            learning_rate=learning_rate,
            weight_decay=0.05,
            average_decay=0.997,
            keep_best=False,
            seed=self.seed,
        )


class Teacher(nn.Module):
    """The `accurate` grade's own part: the adapted backbone under its head."""

    def __init__(self) -> None:
        from recipes.trays.adapted_dinov2 import AdaptedDinov2  # slow to import

        super().__init__()
        self.backbone = AdaptedDinov2(LAYERS, ADAPTER_RANK, BANDS)
        self.head = BackboneHead()

    @classmethod
    def of(cls, model: Model) -> Teacher:
        teacher, stored = cls(), load_file(model.folder / ADAPTERS)
        restored(teacher.head, model.folder)
        for name, matrix in teacher.backbone.adapters().items():
            matrix.copy_(stored[name])
        return teacher

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        """Profile logits, and the features under them."""
        tokens = as_grid(torch.cat(self.backbone(as_windows(strips)), 2), len(strips))
        return self.head(strips, tokens), tokens


def train_finder(
    finder: RowFinder, scenes: SceneSamples, steps: int, effort: Effort, checkpoint: Checkpoint
) -> RowFinder:
    from recipes.trays.adapted_dinov2 import AdaptedDinov2  # slow to import

    backbone = AdaptedDinov2(TRAY_LAYERS, rank=1).to(processes().device).eval()  # new adapters change nothing

    @torch.no_grad()
    def tokens(images: Tensor) -> Tensor:
        rows, columns = (side // TRAY_PATCH_PX for side in images.shape[2:])
        seen = F.interpolate(images, (rows * PATCH_PX, columns * PATCH_PX), mode="bilinear", antialias=True)
        return torch.cat(backbone(seen), 2)[:, 1:].mT.unflatten(2, (rows, columns))

    batches, recipe = replayed(scenes, 14, 3, effort.workers), effort.recipe(steps, 2e-3)
    train(finder, batches, partial(finder_losses, tokens), recipe, checkpoint=checkpoint, title="Tray")
    return finder


def train_teacher(
    teacher: Teacher, photos: Sequence[LabelledPhoto], steps: int, effort: Effort, checkpoint: Checkpoint
) -> Teacher:
    def loss(teacher: Teacher, batch: Batch, _: float) -> dict[str, Tensor]:
        return two_view_losses(lambda strips: teacher(strips)[0], batch, AGREEMENT_WEIGHT)

    batches = replayed(StripSamples(photos), 6, 6, effort.workers, twice=True)
    recipe, scales = effort.recipe(steps, 4e-4), {"backbone": 0.25}
    train(teacher, batches, loss, recipe, checkpoint=checkpoint, rate_scales=scales, title="Backbone")
    return teacher


def refit_head(
    model: Model, photos: Sequence[LabelledPhoto], steps: int, effort: Effort, checkpoint: Checkpoint
) -> BackboneHead:
    """The model's head learned from exact features. This fits it to the cheaper ones that it runs on."""
    head, batches = (
        restored(BackboneHead(), model.folder),
        replayed(StripSamples(photos), 8, 8, effort.workers),
    )
    loss = partial(head_losses, networks_of(model))
    train(head, batches, loss, effort.recipe(steps, 4e-4), checkpoint=checkpoint, title="Head")
    return head


def train_tracer(
    photos: Sequence[LabelledPhoto], teacher: Teacher, steps: int, effort: Effort, checkpoint: Checkpoint
) -> Tracer:
    """It learns the labels, the teacher's profile and, through a layer that is then dropped, its features."""
    teacher, tracer = teacher.to(processes().device).eval(), Tracer()
    imitate = nn.Conv2d(tracer.batnet.channels[-1], len(LAYERS) * CHANNELS, 1)

    def loss(_: nn.Module, batch: Batch, __: float) -> dict[str, Tensor]:
        levels = tracer.batnet.encode(batch["images"])
        mask, skeleton, profile = tracer.read(levels)
        taught = slice(len(profile) // 2)
        with torch.no_grad():
            lesson, tokens = teacher(batch["images"][taught])
            tokens = tokens - tokens.mean((0, 2, 3), keepdim=True)
        imitated = imitate(F.interpolate(levels[-1][taught], tokens.shape[2:], mode="bilinear"))
        return {
            **trace_losses(mask, skeleton, batch),
            **profile_losses(profile, batch),
            "lesson": lesson_loss(profile[taught], lesson),
            "features": 2 * (1 - F.cosine_similarity(imitated.float(), tokens.float()).mean()),
        }

    batches = replayed(StripSamples(photos), 48, 10, effort.workers)
    recipe = effort.recipe(steps, 3e-3)
    train(nn.ModuleList([tracer, imitate]), batches, loss, recipe, checkpoint=checkpoint, title="BATNet-Lite")
    return tracer


def refine_tracer(
    tracer: Tracer,
    photos: Sequence[LabelledPhoto],
    steps: int,
    effort: Effort,
    checkpoint: Checkpoint | None = None,
) -> Tracer:
    """Teaches it more about joints. Its earlier self keeps it to the profile of the unretouched strips."""
    earlier = copy.deepcopy(tracer).to(processes().device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]

    def loss(tracer: Tracer, batches: tuple[Batch, Batch], _: float) -> dict[str, Tensor]:
        (terms, profile), strips = tracer_losses(tracer, *batches), batches[0]
        if (plain := strips["plain"][:, 0]).any():
            with torch.no_grad():
                lesson = earlier(strips["images"][plain])[2]
            terms["lesson"] = LESSON_WEIGHT * lesson_loss(profile[plain], lesson)
        return terms

    strips = StripSamples(photos, 2, 7, 2 * WINDOW_PX[1])
    batches = with_faces(strips, STRIPS, STRIPS // 2, FACES, effort.workers)
    recipe = replace(effort.recipe(steps, 8e-4), weight_decay=0.01, freeze_batch_norm=True)
    train(tracer, batches, loss, recipe, checkpoint=checkpoint, title="Joints")
    return tracer
