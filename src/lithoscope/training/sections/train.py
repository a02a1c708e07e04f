"""`train sections`: from a folder or a table of labelled images to a model."""

from dataclasses import dataclass
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import Problem, listed
from lithoscope.files import OutputFolder, PathLike, as_text
from lithoscope.inference.model import CARD, Model, open_model, save_model
from lithoscope.jobs.section_model import card_for, files_of, notes_on, own_images
from lithoscope.reports.csv_files import problems_csv
from lithoscope.reports.page import counted
from lithoscope.thinsection.examples import EXAMPLES_FILE
from lithoscope.thinsection.head import HEAD_FILE
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.samples import kin_of
from lithoscope.thinsection.slides import Grouping
from lithoscope.training.sections.learn import CHECKPOINT, Learned, learn
from lithoscope.training.sections.plan import make_plan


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
        files = files_of(learned.fitted, examples, plan.network) | learned.files()
        sources = [own_images(as_text(Path(data).resolve().name))]
        sources += open_model(plan.start).card.sources if plan.start else [plan.source]
        name = as_text(folder.path.resolve().name)
        model = save_model(folder, card_for(learned.fitted, name, sources, plan.network, plan.epochs), files)
        problems = (*labelled.problems, *learned.problems)
        folder.write("problems.csv", problems_csv(problems))
        folder.remove(*before - {CARD, "problems.csv", *files})
        (folder.state / CHECKPOINT).unlink(missing_ok=True)
    return TrainedSections(model, (*map(str, labelled.tables), *_notes(learned, labelled.grouping)), problems)


def _notes(learned: Learned, grouping: str) -> list[str]:
    images = [image for image, _ in learned.fitted.samples]
    first = [image.file for image in images if image.slide == images[0].slide]
    notes = [
        f"Images were grouped into slides {grouping}.",
        f"For example, slide {images[0].slide} is {listed(first, 3)}.",
        *notes_on(learned.fitted),
    ]
    if len(set(kin_of(images))) == len(images):
        notes.append(
            "No two images share a slide. If some do, give a slide column, for a surer and narrower promise."
        )
    if learned.left:
        notes.append(f"Time ran out before {counted(learned.left, 'image')}. Run it again, or for longer.")
    return notes
