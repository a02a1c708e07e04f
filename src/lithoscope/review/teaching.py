"""Teaching a model in the review page: from the slides named there, and all that the model in use learned."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, as_text
from lithoscope.inference.model import CARD, Model, open_model, save_model
from lithoscope.jobs.section_model import card_for, files_of, notes_on, own_images, promised
from lithoscope.reports.page import counted
from lithoscope.review.saving import Conflict, file_stamp, sole_editor
from lithoscope.review.slides import summary_of
from lithoscope.thinsection.answers import UNKNOWN, Classification
from lithoscope.thinsection.backbone import DINOV2_SOURCE, backbone_key
from lithoscope.thinsection.examples import Example, Examples
from lithoscope.thinsection.fit import Fitted, fit_head
from lithoscope.thinsection.labels import LabelledImage, in_turn
from lithoscope.thinsection.looks import TAUGHT_VIEWS, Look, Looker, look_store
from lithoscope.thinsection.samples import Sample, can_hold_out
from lithoscope.thinsection.slides import claim_name
from lithoscope.thinsection.store import MODELS_EXAMPLES, TAUGHT_MODEL, note_taught, read_labels
from lithoscope.thinsection.teaching import Lesson

TOO_FEW = "Name two rocks, and two slides of one, to see what the model would do."


@dataclass(frozen=True)
class Syllabus:
    """What a model would learn now, by image digest: the `named` images, and the `inherited` ones.

    `looks` has those that came with the model. The others are in OUT's store, or are taken from the photos.
    """

    named: dict[str, LabelledImage]
    inherited: dict[str, LabelledImage]
    looks: dict[str, Look]

    @property
    def images(self) -> dict[str, LabelledImage]:
        return self.named | self.inherited


class Teacher:
    def __init__(self, out: Path) -> None:
        self._out, self._state = out, out / STATE_FOLDER
        self._examples: tuple[object, list[Example]] = None, []
        self._prepared: object = None
        self._fitting = Lock()
        self._last_fit: tuple[object, Fitted] | None = None

    def syllabus(self, result: Classification) -> Syllabus:
        named = {
            image.digest: LabelledImage(Path(image.path), image.file, slide.rock, slide.name)
            for slide in result.slides
            if slide.rock
            for image in slide.images
        }
        labels, paths = read_labels(self._out), {image.digest: Path(image.path) for image in result.images}
        own, taken = set(labels.taught), {image.slide for image in named.values()}
        inherited, looks, slides = {}, {}, dict[tuple[str, str], str]()
        for example in self._models_examples():
            digest, review = example.digest, labels.images.get(example.digest)
            label = (review and review.label) or (UNKNOWN if digest in own else example.label)
            if digest in named or label == UNKNOWN or not (example.features or digest in paths):
                continue
            path = paths.get(digest, Path(example.file))
            if (key := (example.slide, label)) not in slides:
                slides[key] = claim_name(example.slide, "earlier", taken)
            inherited[digest] = LabelledImage(path, example.file, label, slides[key])
            if example.features:
                looks[digest] = Look(digest, TAUGHT_VIEWS, example.features, example.thumbnail)
        return Syllabus(named, inherited, looks)

    def view(self, result: Classification) -> dict[str, Any]:
        """The model's own slides guide the suggestions too, unless their looks are of another kind."""
        syllabus, shown, hidden = self.syllabus(result), {i.digest for i in result.images}, defaultdict(list)
        for digest in syllabus.looks if result.backbone == backbone_key(None) else ():
            if digest not in shown:
                hidden[syllabus.inherited[digest].slide].append(digest)
        self._prepare(result, [[syllabus.looks[digest] for digest in own] for own in hidden.values()])
        rocks = {digest: image.label for digest, image in syllabus.inherited.items()}
        names = [slide.reviewed_label or rocks.get(slide.images[0].digest) for slide in result.slides]
        advice = self._lesson.advise(
            [names[at] for at in self._places] + [rocks[d[0]] for d in hidden.values()]
        )
        slides = [summary_of(slide) | {"suggestion": None, "group": 0} for slide in result.slides]
        for at, suggestion, group in zip(self._places, advice.suggestions, self._groups, strict=False):
            slides[at] |= {"suggestion": suggestion, "group": group}
        images = list(syllabus.images.values())
        return {
            "slides": slides,
            "order": [slides[self._places[at]]["id"] for at in advice.order],
            "rocks": list(dict.fromkeys(image.label for image in images)),
            "inherited": len({image.slide for image in syllabus.inherited.values()}),
            "can_save": can_hold_out(images),
            "grouping": result.grouping,
        }

    def preview(self, result: Classification, syllabus: Syllabus) -> dict[str, Any]:
        """What the model would promise if it were saved now, and which rocks it would lose."""
        if not can_hold_out(list(syllabus.images.values())):
            return {"promise": TOO_FEW, "lost": []}
        fitted = self._fit(syllabus)
        lost = self._lost(result, fitted)
        return {"promise": promised(fitted), "lost": lost, "question": _question(lost)}

    def save(self, result: Classification, syllabus: Syllabus, losing: Collection[str]) -> dict[str, Any]:
        """Fit a model as `train sections` does. The user has agreed to the rocks that it is `losing`."""
        fitted, name = self._fit(syllabus), as_text(self._out.resolve().name)
        card, files = card_for(fitted, name, [own_images(name), DINOV2_SOURCE]), files_of(fitted)
        notes = notes_on(fitted)
        if missed := len(syllabus.images) - len(fitted.samples):
            notes.append(f"It could not learn from {counted(missed, 'image')} that had moved or changed.")
        with OutputFolder(self._out / TAUGHT_MODEL, "train sections") as folder:
            if not set(lost := self._lost(result, fitted)) <= set(losing):
                raise Conflict(_question(lost))
            if (folder.path / CARD).is_file() and not _holds(folder.path, files):
                notes.append(f"The model before it is kept as {_keep(folder.path).name}.")
            with sole_editor(self._out):
                note_taught(self._out, syllabus.named)
            save_model(folder, card, files)
        return {"folder": as_text(str(folder.path)), "notes": [*notes, *folder.notes]}

    def _fit(self, syllabus: Syllabus) -> Fitted:
        """Suggestions are never learned from."""
        with self._fitting:
            images = syllabus.images
            if not self._last_fit or self._last_fit[0] != images:
                paths = {
                    digest: image.path for digest, image in images.items() if digest not in syllabus.looks
                }
                looks = syllabus.looks | Looker.of(None, self._state).look_again(paths, Batch())
                found = {images[digest]: look.filled() for digest, look in looks.items()}
                if len(found) < len(images) and not can_hold_out(list(found)):
                    raise UsageError("The named photos have moved. Run lithoscope classify on them again.")
                fitted = fit_head([Sample(image, found[image]) for image in in_turn(list(found))])
                self._last_fit = images if len(found) == len(images) else None, fitted
            return self._last_fit[1]

    def _lost(self, result: Classification, fitted: Fitted) -> list[str]:
        """The rocks that a model of the user's knows now, and the fitted one does not, under any name."""
        saved = self._saved()
        known = {*(saved.card.classes if saved else ())}
        if result.classes != open_model("sections").card.classes:
            known |= {*result.classes}
        learned, became = {look.digest: image.label for image, look in fitted.samples}, defaultdict(set)
        for example in (*self._models_examples(), *(Examples.of(saved).all if saved else ())):
            became[example.label].add(learned.get(example.digest))
        new = {*fitted.head.classes} - known
        renamed = {rock for rock, names in became.items() if len(names) == 1 and names <= new}
        return sorted(known - renamed - {*fitted.head.classes})

    def _saved(self) -> Model | None:
        """A damaged model counts as none, so that saving again repairs it."""
        try:
            return open_model(self._out / TAUGHT_MODEL)
        except UsageError:
            return None

    def _models_examples(self) -> list[Example]:
        """Those of the model that gave the result or, if it has none, of the one that was last saved here."""
        copy = self._out / MODELS_EXAMPLES
        if (stamps := [file_stamp(copy), file_stamp(self._out / TAUGHT_MODEL / CARD)]) != self._examples[0]:
            examples = Examples(copy.read_bytes() if copy.is_file() else b"")
            if not examples.all and (saved := self._saved()):
                examples = Examples.of(saved)
            self._examples = stamps, examples.all
        return self._examples[1]

    def _prepare(self, result: Classification, hidden: Sequence[Sequence[Look]]) -> None:
        """The lesson has the result's slides that are at `_places`, and then the `hidden` ones."""
        if not result.slides:
            raise UsageError("This result has no slides to learn from.")
        shown = [(slide.name, slide.images) for slide in result.slides]
        if (content := (result.backbone, shown, hidden)) == self._prepared:
            return
        store, looks = look_store(self._state / result.backbone), {}
        for at, slide in enumerate(result.slides):
            if own := [look for image in slide.images if (look := store.recall(image.digest))]:
                looks[at] = own
            elif not slide.earlier:
                raise UsageError(f"What was read of {slide.name} is missing. Run lithoscope classify again.")
        self._lesson, self._places = Lesson([*looks.values(), *hidden]), list(looks)
        self._groups, self._prepared = self._lesson.groups(), content


def _question(lost: Sequence[str]) -> str:
    return (
        f"The new model would not know {', '.join(lost)}, which your model knows now. To keep a rock, "
        "classify some photos of it into this folder, and name them. The present model is kept either way."
    )


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == own for name, own in files.items()
    )


def _keep(folder: Path) -> Path:
    """Copy a model to the first free numbered folder beside it."""
    kept = next(path for n in count(1) if not (path := folder.with_name(f"{folder.name}-{n}")).exists())
    try:
        return shutil.copytree(folder, kept, ignore=shutil.ignore_patterns("lock*"))
    except OSError as error:
        raise UsageError(f"The present model cannot be kept in {kept}, so none was saved: {error}") from error
