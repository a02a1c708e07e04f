"""Teaching a trained BATNet-Lite more about joints, while it keeps what it knows of pieces."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from lithoscope.drillcore.reading.networks import WINDOW_PX
from lithoscope.training.loop import Checkpoint, processes, train
from lithoscope.training.networks.profile import Tracer
from lithoscope.training.trays.faces import FaceSamples
from lithoscope.training.trays.losses import lesson_loss, profile_losses, trace_losses
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.replay import Batch, replayed
from lithoscope.training.trays.stages import Effort
from lithoscope.training.trays.strip_samples import StripSamples

STRIPS, FACES = 8, 4
LESSON_WEIGHT, FACE_WEIGHT = 2.0, 0.5


def refine_tracer(
    tracer: Tracer,
    photos: Sequence[LabelledPhoto],
    steps: int,
    effort: Effort,
    checkpoint: Checkpoint | None = None,
) -> Tracer:
    """Its earlier self teaches it the profile of the strips that were not retouched."""
    earlier = copy.deepcopy(tracer).to(processes().device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]

    def loss(tracer: Tracer, batches: tuple[Batch, Batch], _: float) -> dict[str, Tensor]:
        (terms, profile), strips = tracer_losses(tracer, *batches), batches[0]
        if (plain := strips["plain"][:, 0]).any():
            with torch.no_grad():
                lesson = earlier(strips["images"][plain])[2]
            terms["lesson"] = LESSON_WEIGHT * lesson_loss(profile[plain], lesson)
        return terms

    batches = with_faces(StripSamples(photos, 2, 7, 2 * WINDOW_PX[1]), STRIPS, STRIPS // 2, FACES)
    recipe = replace(effort.recipe(steps, 8e-4), weight_decay=0.01, freeze_batch_norm=True)
    train(tracer, batches, loss, recipe, checkpoint=checkpoint, title="Joints")
    return tracer


def with_faces(strips: StripSamples, size: int, fresh: int, faces: int) -> Iterator[tuple[Batch, Batch]]:
    return zip(
        replayed(strips, size, fresh, 0), replayed(FaceSamples(strips.texture), faces, 1, 0), strict=True
    )


def tracer_losses(tracer: Tracer, strips: Batch, faces: Batch) -> tuple[dict[str, Tensor], Tensor]:
    """The losses on core and on faces, and the strips' profile."""
    mask, skeleton, profile = tracer(strips["images"])
    face_mask, face_skeleton = tracer.batnet(faces["images"])
    on_faces = trace_losses(face_mask, face_skeleton, faces)
    terms = trace_losses(mask, skeleton, strips) | profile_losses(profile, strips)
    return terms | {f"face {name}": FACE_WEIGHT * term for name, term in on_faces.items()}, profile
