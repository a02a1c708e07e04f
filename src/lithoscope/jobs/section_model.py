"""A head that was fitted to thin sections, as a model's card and files and as words for its user."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import msgspec

from lithoscope.errors import listed
from lithoscope.inference.model import Card, Source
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
        settings={"calibration": asdict(fitted.head.calibration), "epochs": epochs},
        sources=tuple(sources),
        scores={"held_out_images": len(right), "held_out_top1": round(float(right.mean()), 3)},
    )


def files_of(fitted: Fitted, examples: bool = True) -> dict[str, bytes]:
    return {HEAD_FILE: fitted.head.arrays()} | ({EXAMPLES_FILE: _examples(fitted)} if examples else {})


def notes_on(fitted: Fitted) -> list[str]:
    slides = {image.slide: image.label for image, _ in fitted.samples}
    right, answers = fitted.held_out.right, fitted.held_out_answers()
    answered = [answer.label == label for answer, label in answers if not answer.doubt]
    notes = [
        f"Learned {_extent(fitted)}.",
        f"On held-out slides, the best guess was right for {right.sum()} of {len(right)} images.",
        f"It would answer for {len(answered)} of those {counted(len(answers), 'slide')} "
        f"({len(answered) / len(answers):.0%}), and be right for {sum(answered)}. The rest would be unknown.",
    ]
    if few := sorted(label for label, count in Counter(slides.values()).items() if count < FEW_SLIDES):
        notes.append(f"Classes of under {FEW_SLIDES} slides are often missed: {listed(few, 3)}.")
    return notes


def _extent(fitted: Fitted) -> str:
    images, slides = len(fitted.samples), len({image.slide for image, _ in fitted.samples})
    return (
        f"{len(fitted.head.classes)} classes, from {counted(images, 'image')} of {counted(slides, 'slide')}"
    )


def _examples(fitted: Fitted) -> bytes:
    examples = []
    for image, look in fitted.samples[:MOST_EXAMPLES]:
        direction = unit(fitted.head.space.place(pooled(look.features))).astype("<f2").tobytes()
        examples.append(Example(image.file, image.label, image.slide, look.digest, direction, look.thumbnail))
    return msgspec.msgpack.encode(examples)
