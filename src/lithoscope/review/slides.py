"""A classification under review: its slides as the page shows them, and the labels that the user gives."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lithoscope.files import owner_of
from lithoscope.review.saving import Edit, NotInJob, file_stamp, sole_editor, stamp_of
from lithoscope.thinsection.answers import UNKNOWN, Classification, SectionImage, Slide
from lithoscope.thinsection.store import RESULT, REVIEWED, load_classification, review_slide

LONGEST_LABEL = 200


@dataclass(frozen=True)
class SetLabel:
    """None goes back to the model's answer."""

    label: str | None


class SlideReview:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._loaded: object = None
        self._refresh()

    def _refresh(self) -> None:
        if (stamps := [file_stamp(self.out / name) for name in (RESULT, REVIEWED)]) != self._loaded:
            self._result = load_classification(self.out)
            self._slides = {_id_of(slide): slide for slide in self._result.slides}
            self._images = {image.digest: image for slide in self._result.slides for image in slide.images}
            self._loaded = stamps

    def result(self) -> Classification:
        self._refresh()
        return self._result

    def overview(self) -> dict[str, Any]:
        self._refresh()
        slides = [summary_of(slide) for slide in self._result.slides]
        return {"slides": slides, "model": self._result.model, "problems": self._result.problems}

    def view(self, slide_id: str) -> dict[str, Any]:
        slide = self._slide(slide_id)
        return summary_of(slide) | {
            "stamp": _stamp(slide),
            "reviewed_by": slide.reviewed_by,
            "reviewed_at": slide.reviewed_at,
            "guesses": slide.answer.guesses,
            "why_unknown": slide.answer.doubt,
            "images": slide.images,
            "similar": slide.similar,
            "labels": self._known_labels(),
        }

    def edit(self, slide_id: str, edit: Edit[SetLabel]) -> dict[str, Any]:
        with sole_editor(self.out):
            slide = self._slide(slide_id)
            edit.check_stamp(_stamp(slide), "slide")
            if (label := self._spelled(edit.action.label)) != slide.reviewed_label:
                review_slide(self.out, slide, label, edit.reviewer)
        return self.view(slide_id)

    def image(self, digest: str) -> SectionImage:
        if digest not in self._images:
            raise NotInJob("This result has no such image.")
        return self._images[digest]

    def example(self, number: int) -> bytes:
        """A training image's thumbnail."""
        if number not in self._result.examples:
            raise NotInJob("This result has no such training image.")
        return self._result.examples[number]

    def _slide(self, slide_id: str) -> Slide:
        self._refresh()
        if slide_id not in self._slides:
            raise NotInJob("This result has no such slide.")
        return self._slides[slide_id]

    def _known_labels(self) -> list[str]:
        given = {slide.reviewed_label for slide in self._result.slides if slide.reviewed_label}
        return sorted(given.union(self._result.classes), key=str.casefold)

    def _spelled(self, typed: str | None) -> str | None:
        """A label in the spelling that it already has, so that one rock does not become two classes."""
        if typed is None:
            return None
        if not (label := " ".join(typed.split())):
            raise ValueError("Type a label")
        if len(label) > LONGEST_LABEL:
            raise ValueError(f"A label has at most {LONGEST_LABEL} characters")
        known = [*self._known_labels(), UNKNOWN]
        return next((name for name in known if name.casefold() == label.casefold()), label)


def is_classification(out: Path) -> bool:
    return owner_of(out) == "classify"


def _id_of(slide: Slide) -> str:
    return stamp_of(slide.name)


def _stamp(slide: Slide) -> str:
    return stamp_of(slide.reviewed_label, [image.digest for image in slide.images])


def summary_of(slide: Slide) -> dict[str, Any]:
    return {
        "id": _id_of(slide),
        "name": slide.name,
        "label": slide.label,
        "best_guess": slide.answer.best_guess,
        "confidence": slide.answer.confidence,
        "accepted": slide.reviewed_label is not None,
        "doubt": 1 - slide.answer.confidence + bool(slide.answer.doubt),
        "cover": slide.images[0].digest,
        "views": len(slide.images),
    }
