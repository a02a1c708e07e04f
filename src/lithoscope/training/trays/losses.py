"""What the core networks minimise."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lithoscope.drillcore.reading.networks import CoreNetworks
from lithoscope.drillcore.reading.profile import CLASSES
from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.training.joints.losses import bce_dice
from lithoscope.training.networks.trays import Tracer
from lithoscope.training.trays.faces import FaceSamples
from lithoscope.training.trays.replay import Batch, replayed
from lithoscope.training.trays.strip_samples import StripSamples
from lithoscope.training.trays.targets import ANY_CLASS, JOINT, SKELETON, UNKNOWN

END_WEIGHT = 4.0
# A false row is dropped when its strip shows no rock, but a missed row is lost.
MISS_WEIGHT = 4.0
UNHEEDED = 0.35


def profile_losses(logits: Tensor, batch: Batch) -> dict[str, Tensor]:
    classes, logits = batch["classes"], logits.float()
    bits = 1 << torch.arange(len(CLASSES), device=logits.device)
    right = (classes[:, None] & bits[:, None]) > 0
    material = -logits[:, :-1].log_softmax(1).masked_fill(~right, -1e4).logsumexp(1)
    ends = F.binary_cross_entropy_with_logits(logits[:, -1], batch["ends"], reduction="none")
    return {"material": material.mean(), "ends": END_WEIGHT * (ends * (classes != ANY_CLASS)).mean()}


def two_view_losses(read: Callable[[Tensor], Tensor], batch: Batch, weight: float) -> dict[str, Tensor]:
    """Consistency training: each strip is read again, moved and in other light, and the two must agree.

    `read` gives profile logits. Their symmetric Kullback-Leibler divergence needs no label.
    """
    again = batch["again"]
    stretch, shift = torch.randn(2, len(again), 2, device=again.device)
    scale = (0.07 * stretch).exp() * torch.randn_like(stretch).sign()
    shift = shift * shift.new_tensor([0.05, 0.06])
    first, second = read(torch.cat([batch["images"], _warped(again, scale, shift)])).float().chunk(2)
    # The second reading is carried back to the first's columns, and counts where it saw them.
    along = scale.new_tensor([1, 0])
    back = _warped(F.pad(second, (0, 0, 0, 1), value=1)[:, :, None], scale**-along, -along * shift / scale)
    second = torch.where(back[:, -1:, 0] > 0.999, back[:, :-1, 0], first)
    (kinds, ends), (other_kinds, other_ends) = ((each[:, :-1], each[:, -1]) for each in (first, second))
    apart = ((kinds.softmax(1) - other_kinds.softmax(1)) * (kinds - other_kinds)).sum(1)
    apart = apart + END_WEIGHT * (ends.sigmoid() - other_ends.sigmoid()) * (ends - other_ends)
    labels = {name: batch[name].repeat(2, 1) for name in ("classes", "ends")}
    return profile_losses(torch.cat([first, second]), labels) | {"agreement": weight * apart.mean()}


def _warped(maps: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    """Each takes its values from `scale` * (x, y) + `shift`, where both run from -1 to 1."""
    with torch.autocast(maps.device.type, enabled=False):
        affine = torch.cat([scale.diag_embed(), shift[..., None]], 2)
        return F.grid_sample(maps, F.affine_grid(affine, list(maps.shape), False), align_corners=False)


def head_losses(networks: CoreNetworks, head: nn.Module, batch: Batch, _: float) -> dict[str, Tensor]:
    """On the backbone's features as they will really run, in int8 and in bands."""
    strips = batch["images"]
    tokens = torch.from_numpy(networks.tokens(strips.cpu().numpy())).to(strips.device)
    return profile_losses(head(strips, tokens), batch)


def lesson_loss(logits: Tensor, lesson: Tensor) -> Tensor:
    """How far a profile is from a teacher's."""
    logits, lesson = logits.float(), lesson.float()
    ends = F.binary_cross_entropy_with_logits(logits[:, -1], lesson[:, -1].sigmoid())
    return F.cross_entropy(logits[:, :-1], lesson[:, :-1].softmax(1)) + END_WEIGHT * ends


def trace_losses(mask: Tensor, skeleton: Tensor, batch: Batch) -> dict[str, Tensor]:
    """The paper's BCE and Dice on both heads, over the pixels that are known.

    Those go by area, so a third term makes a hairline count as much as an open joint of its length.
    """
    joints = batch["joints"][:, None]
    known, on_skeleton = (joints != UNKNOWN).float(), joints == SKELETON
    return {
        "mask": bce_dice(mask, on_skeleton | (joints == JOINT), known),
        "skeleton": 0.3 * bce_dice(skeleton, on_skeleton, known),
        "length": -0.07 * (F.logsigmoid(mask.float()) * on_skeleton).sum() / (on_skeleton.sum() + CORE_PX),
    }


def finder_losses(
    backbone: Callable[[Tensor], Tensor] | None, finder: nn.Module, batch: Batch, _: float
) -> dict[str, Tensor]:
    """One network serves with the backbone's features and without, so some of each batch is read without."""
    axis, rock, tokens = batch["axis"], batch["rock"], backbone and backbone(batch["images"])
    heeded = torch.rand(len(axis), 1, 1, 1, device=axis.device) > UNHEEDED
    maps = finder(batch["images"], tokens, heeded).float()
    wrong = F.smooth_l1_loss(maps[:, 1], batch["log_diameter"], reduction="none", beta=0.05)
    off_axis = F.binary_cross_entropy_with_logits(maps[:, 0], axis, weight=1 + (MISS_WEIGHT - 1) * (axis > 0))
    # Rock is judged on the axes, so it counts most there. Where it is not known, its target is negative.
    weight = ((rock >= 0) * (0.3 + 2 * axis))[:, None]
    rocks = F.binary_cross_entropy_with_logits(maps[:, 2:], rock[:, None].expand_as(maps[:, 2:]), weight)
    return {"axis": 2 * off_axis, "diameter": (wrong * axis).sum() / (axis.sum() + 1), "rock": 2 * rocks}


# What BATNet-Lite learns from: rows of core, and rock faces beside them so that it does not forget those.

FACE_WEIGHT = 0.5


def with_faces(
    strips: StripSamples, size: int, fresh: int, faces: int, workers: int = 0
) -> Iterator[tuple[Batch, Batch]]:
    """Batches of `size` strips, of which `fresh` are new, each with a batch of rock faces."""
    rock_faces = replayed(FaceSamples(strips.texture), faces, 1, min(workers, 1))
    return zip(replayed(strips, size, fresh, workers), rock_faces, strict=True)


def tracer_losses(tracer: Tracer, strips: Batch, faces: Batch) -> tuple[dict[str, Tensor], Tensor]:
    """The losses on core and on faces, and the strips' profile."""
    mask, skeleton, profile = tracer(strips["images"])
    face_mask, face_skeleton = tracer.batnet(faces["images"])
    on_faces = trace_losses(face_mask, face_skeleton, faces)
    terms = trace_losses(mask, skeleton, strips) | profile_losses(profile, strips)
    return terms | {f"face {name}": FACE_WEIGHT * term for name, term in on_faces.items()}, profile
