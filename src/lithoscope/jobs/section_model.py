"""A head that was fitted to thin sections, as a model's card and files and as words for its user."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import msgspec

from lithoscope.errors import listed
from lithoscope.inference.model import SECTIONS_FORMAT, Card, Source
from lithoscope.reports.page import counted
from lithoscope.thinsection.backbone import DINOV2
from lithoscope.thinsection.examples import EXAMPLES_FILE, Example
from lithoscope.thinsection.fit import Fitted
from lithoscope.thinsection.head import HEAD_FILE, unit
from lithoscope.thinsection.views import pooled

MOST_EXAMPLES = 2000
FEW_SLIDES = 3


def own_images(name: str) -> Source:
    return Source(name, "the user's own images", "not stated")


def card_for(
    fitted: Fitted, name: str, sources: Sequence[Source], network: str = DINOV2, epochs: int = 0
) -> Card:
    right = fitted.held_out.right
    return Card(
        task="sections",
        name=name,
        network=network,
        about=f"Knows {_extent(fitted)}, and no other rock.",
        classes=fitted.head.classes,
        settings={
            "calibration": asdict(fitted.head.calibration),
            "epochs": epochs,
            "evened": network == DINOV2,
        },
        sources=tuple(sources),
        scores={"held_out_images": len(right), "held_out_top1": round(float(right.mean()), 3)}
        | ({"promise": asdict(fitted.promise)} if fitted.promise else {}),
        format=SECTIONS_FORMAT,
    )


def files_of(fitted: Fitted, examples: bool = True, network: str = DINOV2) -> dict[str, bytes]:
    files = {HEAD_FILE: fitted.head.arrays()}
    return files | {EXAMPLES_FILE: _examples(fitted, network == DINOV2)} if examples else files


def notes_on(fitted: Fitted) -> list[str]:
    slides = {image.slide: image.label for image, _ in fitted.samples}
    notes = [f"Learned {_extent(fitted)}.", promised(fitted)]
    if few := sorted(label for label, count in Counter(slides.values()).items() if count < FEW_SLIDES):
        notes.append(f"Classes of under {FEW_SLIDES} slides are often missed: {listed(few, 3)}.")
    return notes


def promised(fitted: Fitted) -> str:
    """All that is said of how well the model will do, wherever that is said."""
    if (promise := fitted.promise) is None:
        return "Each rock's images look like views of one slide, so nothing shows how new slides will fare."
    answered, right = (
        f"{math.floor(round(100 * low, 6))} to {math.ceil(round(100 * high, 6))} %"
        for low, high in (promise.answered, promise.right)
    )
    return (
        f"On new slides of these rocks, expect {answered} to be answered, and {right} of the answers to be "
        f"right. This rests on {counted(promise.trials, 'held-out slide')}, with look-alikes counted as one."
    )


def _extent(fitted: Fitted) -> str:
    images, slides = len(fitted.samples), len({image.slide for image, _ in fitted.samples})
    return (
        f"{len(fitted.head.classes)} classes, from {counted(images, 'image')} of {counted(slides, 'slide')}"
    )


def _examples(fitted: Fitted, teachable: bool) -> bytes:
    examples = []
    for image, look in fitted.samples[:MOST_EXAMPLES]:
        direction = unit(fitted.head.space.place(pooled(look.features))).astype("<f2").tobytes()
        features = look.packed if teachable else b""
        examples.append(
            Example(image.file, image.label, image.slide, look.digest, direction, look.thumbnail, features)
        )
    return msgspec.msgpack.encode(examples)
