"""Teaching a model in the review page, from the features that `classify` stored."""

from pathlib import Path
from typing import Any

from lithoscope.errors import UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, as_text
from lithoscope.inference.model import save_model
from lithoscope.jobs.section_model import card_for, files_of, notes_on, own_images
from lithoscope.reports.sections.report import LABELS_TABLE
from lithoscope.review.slides import summary_of
from lithoscope.thinsection.answers import UNKNOWN, Classification, Slide
from lithoscope.thinsection.backbone import DINOV2_SOURCE, backbone_key
from lithoscope.thinsection.fit import fit_head
from lithoscope.thinsection.labels import LabelledImage, in_turn
from lithoscope.thinsection.looks import look_store
from lithoscope.thinsection.samples import Sample
from lithoscope.thinsection.teaching import Lesson

MODEL_FOLDER = "taught-model"


class Teacher:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._prepared: object = None

    def view(self, result: Classification) -> dict[str, Any]:
        self._prepare(result)
        names = [slide.reviewed_label for slide in result.slides]
        advice, outcomes = self._lesson.advise(names), self._lesson.held_out(names)
        slides = [
            summary_of(slide) | {"suggestion": suggestion, "group": group}
            for slide, suggestion, group in zip(result.slides, advice.suggestions, self._groups, strict=True)
        ]
        return {
            "slides": slides,
            "order": [slides[at]["id"] for at in advice.order],
            "right": sum(outcomes),
            "tried": len(outcomes),
            "grouping": result.grouping,
        }

    def save(self, result: Classification) -> dict[str, Any]:
        """Fit a model to the named slides as `train sections` does. Suggestions are never learned from."""
        if result.backbone != backbone_key(None):
            raise UsageError(
                f"These slides were read by a fine-tuned network. Give {LABELS_TABLE} to lithoscope train "
                "sections, or run classify again without --model."
            )
        named = [slide for slide in result.slides if slide.reviewed_label not in (None, UNKNOWN)]
        once = {sample.look.digest: sample for slide in named for sample in self._samples(result, slide)}
        looks = dict(once.values())
        fitted, name = fit_head([Sample(i, looks[i]) for i in in_turn(list(looks))]), as_text(self._out.name)
        with OutputFolder(self._out / MODEL_FOLDER, "train sections") as folder:
            save_model(folder, card_for(fitted, name, [own_images(name), DINOV2_SOURCE]), files_of(fitted))
        return {"folder": as_text(str(folder.path)), "notes": [*notes_on(fitted), *folder.notes]}

    def _prepare(self, result: Classification) -> None:
        content = result.backbone, [(slide.name, slide.images) for slide in result.slides]
        if not result.slides:
            raise UsageError("This result has no slides to learn from.")
        if content != self._prepared:
            self._lesson = Lesson([self._samples(result, slide) for slide in result.slides])
            self._groups, self._prepared = self._lesson.groups(), content

    def _samples(self, result: Classification, slide: Slide) -> list[Sample]:
        store, samples = look_store(self._out / STATE_FOLDER / result.backbone), []
        for image in slide.images:
            if (look := store.recall(image.digest)) is None:
                raise UsageError(f"What was read of {image.file} is missing. Run lithoscope classify again.")
            samples.append(Sample(LabelledImage(Path(image.path), image.file, slide.label, slide.name), look))
        return samples
