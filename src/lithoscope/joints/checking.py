"""Reading every example once, so that what is wrong is known before the long work starts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import sha256_of
from lithoscope.images import read_image
from lithoscope.inference.thinning import Mask
from lithoscope.joints.examples import Example, find_examples

MOST_JOINT_SHARE = 0.75


@dataclass(frozen=True)
class Checked:
    """A usable example, with checksums of its image and of its mask."""

    example: Example
    checksum: str
    mask_checksum: str
    empty: bool


def usable_mask(example: Example) -> Mask:
    mask = example.mask()
    if (share := np.count_nonzero(mask) / mask.size) > MOST_JOINT_SHARE:
        raise InputError(f"The label marks {share:.0%} of the image. Joints must be white, and rock black.")
    return mask


def check_examples(
    folder: Path, batch: Batch, classes: Sequence[str] = ()
) -> tuple[list[Checked], list[Problem]]:
    examples, problems = find_examples(folder, classes)
    checked = []
    for example, result in batch.run(_check, examples, "Checking labels"):
        if isinstance(result, InputError):
            problems.append(Problem(example.name, str(result)))
        else:
            checked.append(result)
    if classes and not examples[0].classes.joints:
        raise UsageError(f"The labels have no class {classes[0]}. Masks without a legend have no classes.")
    if all(item.empty for item in checked):
        cause = f"{problems[-1].file}: {problems[-1].problem}" if not checked else "Every label is empty."
        raise UsageError(f"No label in {folder} shows a joint. {cause}")
    return checked, problems


def _check(example: Example) -> Checked:
    read_image(example.image, min_scale=1 / 8)
    mask = usable_mask(example)
    mask_checksum = hashlib.sha256(np.packbits(mask).tobytes()).hexdigest()[:16]
    return Checked(example, checksum_of(example), mask_checksum, not mask.any())


def checksum_of(example: Example) -> str:
    return sha256_of(example.image)[:16]
