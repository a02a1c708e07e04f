"""Labelled images as a backbone sees them, and splits that keep slides whole."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.thinsection.labels import LabelledImage
from lithoscope.thinsection.looks import Look, Looker
from lithoscope.thinsection.slides import group_slides

PARTS = 5


class Sample(NamedTuple):
    image: LabelledImage
    look: Look


def look_at(
    images: Sequence[LabelledImage],
    looker: Looker,
    batch: Batch,
    deadline: float | None = None,
    seen: Sequence[Sample] = (),
) -> tuple[list[Sample], list[Problem]]:
    """The images that can be learned from, as far as time allows. A copy must not cross a split."""
    samples, problems, first = [], [], {look.digest: image for image, look in seen}
    fewest = 2 * len({image.label for image in images})
    with closing(looker.look_at([image.path for image in images], batch)) as looks:
        for image, look in zip(images, looks, strict=True):
            if isinstance(look, InputError):
                problems.append(Problem(image.file, str(look)))
            elif (twin := first.setdefault(look.digest, image)).slide != image.slide:
                where = f"{twin.file}, of slide {twin.slide} and class {twin.label}"
                problems.append(Problem(image.file, f"It is the same picture as {where}, and is left out."))
            else:
                samples.append(Sample(image, look))
            if deadline and time.monotonic() > deadline and len(samples) >= fewest:
                break
    return samples, problems


def classes_of(images: Sequence[LabelledImage], unread: Sequence[Problem] = ()) -> tuple[str, ...]:
    classes = tuple(sorted({image.label for image in images}))
    if len(classes) < 2:
        cause = f" Left out: {len(unread)}, such as {unread[0].file}. {unread[0].problem}" if unread else ""
        raise UsageError(
            f"Training needs readable images of two classes or more, and has {len(classes)}.{cause}"
        )
    return classes


def kin_of(images: Sequence[LabelledImage]) -> list[str]:
    """Each image's slide, with any that may be more views of it: those are held out together.

    S1_1 and S1_2 are kin, unless their labels show that the numbers count samples, or no class has others.
    """
    series_of: dict[str, str] = {}
    labels = defaultdict(set)
    for image, series in zip(images, group_slides([image.path for image in images], "numbered"), strict=True):
        labels[series_of.setdefault(image.slide, series)].add(image.label)
    views = {slide: series for slide, series in series_of.items() if len(labels[series]) == 1}
    first = {series: slide for slide, series in views.items()}
    kin = [first[views[image.slide]] if image.slide in views else image.slide for image in images]
    return (
        kin if len(set(kin)) > len({image.label for image in images}) else [image.slide for image in images]
    )


def can_hold_out(images: Sequence[LabelledImage]) -> bool:
    return len({image.slide for image in images}) > len({image.label for image in images}) > 1


def deal(images: Sequence[LabelledImage], kin: Sequence[str] = ()) -> NDArray[np.int64]:
    """Each image's part. A class's slides go to different parts; its only slide goes to none, -1."""
    slides: dict[str, set[str]] = {}
    for image, slide in zip(images, kin := kin or kin_of(images), strict=True):
        slides.setdefault(image.label, set()).add(slide)
    spare = [slide for label in sorted(slides) if len(slides[label]) > 1 for slide in sorted(slides[label])]
    if not spare:
        raise UsageError(
            "Every class has one slide, so nothing shows how slides of a class differ. Add slides. "
            "If the file names mislead, give a table with a slide column, or train with --slides image."
        )
    part_of = {slide: index % PARTS for index, slide in enumerate(spare)}
    return np.array([part_of.get(slide, -1) for slide in kin])
