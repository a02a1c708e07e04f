"""What BATNet-Lite learns from: rows of core, and rock faces beside them so that it does not forget those."""

from collections.abc import Iterator

from torch import Tensor

from lithoscope.training.networks.profile import Tracer
from lithoscope.training.trays.faces import FaceSamples
from lithoscope.training.trays.losses import profile_losses, trace_losses
from lithoscope.training.trays.replay import Batch, replayed
from lithoscope.training.trays.strip_samples import StripSamples

FACE_WEIGHT = 0.5


def with_faces(
    strips: StripSamples, size: int, fresh: int, faces: int, workers: int = 0
) -> Iterator[tuple[Batch, Batch]]:
    """Batches of `size` strips, of which `fresh` are new, each with a batch of rock faces."""
    rock_faces = replayed(FaceSamples(strips.texture), faces, -(-faces // 4), min(workers, 1))
    return zip(replayed(strips, size, fresh, workers), rock_faces, strict=True)


def tracer_losses(tracer: Tracer, strips: Batch, faces: Batch) -> tuple[dict[str, Tensor], Tensor]:
    """The losses on core and on faces, and the strips' profile."""
    mask, skeleton, profile = tracer(strips["images"])
    face_mask, face_skeleton = tracer.batnet(faces["images"])
    on_faces = trace_losses(face_mask, face_skeleton, faces)
    terms = trace_losses(mask, skeleton, strips) | profile_losses(profile, strips)
    return terms | {f"face {name}": FACE_WEIGHT * term for name, term in on_faces.items()}, profile
