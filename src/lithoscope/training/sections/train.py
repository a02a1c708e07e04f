"""`train sections`: from a folder or a table of labelled images to a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec

from lithoscope.batch import Batch
from lithoscope.errors import Problem
from lithoscope.files import OutputFolder, PathLike, as_text
from lithoscope.inference.card import Card, Source
from lithoscope.inference.model import CARD, Model, open_model, save_model
from lithoscope.reports.csv_files import problems_csv
from lithoscope.reports.page import counted
from lithoscope.thinsection.examples import EXAMPLES_FILE, Example
from lithoscope.thinsection.head import HEAD_FILE, unit
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.slides import Grouping
from lithoscope.thinsection.views import pooled
from lithoscope.training.sections.learn import CHECKPOINT, Learned, learn
from lithoscope.training.sections.plan import Plan, make_plan

MOST_EXAMPLES = 2000
FEW_SLIDES = 3


@dataclass(frozen=True)
class TrainedSections:
    model: Model
    notes: tuple[str, ...]
    problems: tuple[Problem, ...]

    def summary(self) -> str:
        return "\n".join([*self.notes, f"Model: {self.model.folder}"])


def train_sections(
    data: PathLike,
    out: PathLike,
    *,
    network: str | None = None,
    minutes: float | None = None,
    epochs: int | None = None,
    start: Path | None = None,
    slides: Grouping | None = None,
    examples: bool = True,
    seed: int = 0,
    progress: bool = False,
) -> TrainedSections:
    """Learn the classes in `data`. With `examples`, the model keeps thumbnails to show in reports."""
    plan, labelled = make_plan(network, epochs, start, seed), read_labelled(data, slides)
    with OutputFolder(out, "train sections") as folder:
        folder.check_free(CARD, HEAD_FILE, EXAMPLES_FILE, "problems.csv")
        before = folder.made()
        learned = learn(labelled.images, plan, folder.state, Batch(progress=progress), minutes)
        files = {HEAD_FILE: learned.head.arrays(), **learned.files()}
        if examples:
            files[EXAMPLES_FILE] = _examples(learned)
        sources = [Source(as_text(Path(data).resolve().name), "the user's own images", "not stated")]
        sources += open_model(plan.start).card.sources if plan.start else [plan.source]
        model = save_model(
            folder, card_for(learned, plan, as_text(folder.path.resolve().name), sources), files
        )
        problems = (*labelled.problems, *learned.problems)
        folder.write("problems.csv", problems_csv(problems))
        folder.remove(*before - {CARD, "problems.csv", *files})
        (folder.state / CHECKPOINT).unlink(missing_ok=True)
    return TrainedSections(model, (*map(str, labelled.tables), *_notes(learned, labelled.grouping)), problems)


def card_for(learned: Learned, plan: Plan, name: str, sources: Sequence[Source]) -> Card:
    classes, held = learned.head.classes, learned.held_out
    return Card(
        task="sections",
        name=name,
        network=plan.network,
        about=f"Knows {_extent(learned)}, and no other rock.",
        classes=classes,
        settings={"calibration": asdict(learned.head.calibration), "epochs": plan.epochs},
        sources=tuple(sources),
        scores={"held_out_images": len(held.right), "held_out_top1": round(float(held.right.mean()), 3)},
    )


def _extent(learned: Learned) -> str:
    images, slides = len(learned.samples), len({sample.image.slide for sample in learned.samples})
    return (
        f"{len(learned.head.classes)} classes, from {counted(images, 'image')} of {counted(slides, 'slide')}"
    )


def _examples(learned: Learned) -> bytes:
    examples = []
    for image, look in learned.samples[:MOST_EXAMPLES]:
        direction = unit(learned.head.space.place(pooled(look.features))).astype("<f2").tobytes()
        examples.append(Example(image.file, image.label, image.slide, look.digest, direction, look.thumbnail))
    return msgspec.msgpack.encode(examples)


def _notes(learned: Learned, grouping: str) -> tuple[str, ...]:
    images, held = [sample.image for sample in learned.samples], learned.held_out
    slides = {image.slide: image.label for image in images}
    first = [image.file for image in images if image.slide == images[0].slide]
    notes = [
        f"Learned {_extent(learned)}.",
        f"Images were grouped into slides {grouping}.",
        f"For example, slide {images[0].slide} is {_first_few(first)}",
        f"On held-out slides, the best guess was right for {held.right.sum()} of {len(held.right)} images.",
    ]
    if len(slides) == len(images):
        notes.append("No two images share a slide. If some do, that score is too high: give a slide column.")
    if few := sorted(label for label, count in Counter(slides.values()).items() if count < FEW_SLIDES):
        notes.append(f"Classes of under {FEW_SLIDES} slides are often unknown: {_first_few(few)}")
    if learned.left:
        notes.append(f"Time ran out before {counted(learned.left, 'image')}. Run it again, or for longer.")
    return tuple(notes)


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more." if len(names) > 3 else ".")
