"""A classification under review: its slides as the page shows them, and the labels that the user gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lithoscope.files import STATE_FOLDER, owner_of
from lithoscope.review.saving import Conflict, Edit, NotInJob, file_stamp, sole_editor, stamp_of
from lithoscope.thinsection.answers import UNKNOWN, Classification, SectionImage, Slide
from lithoscope.thinsection.looks import look_store
from lithoscope.thinsection.store import (
    RESULT,
    REVIEWED,
    Review,
    change_reviews,
    load_classification,
    read_labels,
)

LONGEST_LABEL = 200


@dataclass(frozen=True)
class SetLabel:
    """None goes back to the model's answer.

    Where that answer is "unknown", the same label only accepts it, unless the slide is to be left out.
    """

    label: str | None
    leave_out: bool = False


@dataclass(frozen=True)
class Rename:
    """If `name` is another rock's, the two merge."""

    who: str
    old: str
    name: str


@dataclass(frozen=True)
class Step:
    """An edit that can be undone: its images' reviews by digest, and its slide unless it renamed a rock."""

    what: str
    slide_id: str | None
    before: dict[str, Review | None]
    after: dict[str, Review | None]


class SlideReview:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._loaded: object = None
        self._steps: list[Step] = []
        self._refresh()

    def _refresh(self) -> None:
        if (stamps := [file_stamp(self.out / name) for name in (RESULT, REVIEWED)]) != self._loaded:
            self._result = load_classification(self.out)
            self._reviews = read_labels(self.out).images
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
            "undoable": self.undoable,
        }

    def edit(self, slide_id: str, edit: Edit[SetLabel], inherited: Mapping[str, str]) -> dict[str, Any]:
        """`inherited` has the rock of each image that teaching takes over from the model, by digest."""
        with sole_editor(self.out):
            slide, warnings = self._slide(slide_id), []
            edit.check_stamp(_stamp(slide), "slide")
            typed = edit.action.label if edit.action.label is None else _tidied(edit.action.label)
            if typed and slide.rock and typed != slide.rock and typed.casefold() == slide.rock.casefold():
                self._rename(slide.rock, typed, edit.reviewer, inherited)
            else:
                label = typed and self._spelled(typed)
                self._label(slide, label, edit)
                if label not in (typed, UNKNOWN):
                    warnings.append(
                        f"It is saved as “{label}”, as that rock is spelled. Rename it to change that."
                    )
        return self.view(slide_id) | {"warnings": warnings}

    def rename(self, action: Rename, inherited: Mapping[str, str]) -> None:
        with sole_editor(self.out):
            self._refresh()
            old, name = _tidied(action.old), _tidied(action.name)
            if UNKNOWN in (old.casefold(), name.casefold()):
                raise ValueError(f"“{UNKNOWN}” is no rock")
            if name.casefold() != old.casefold():
                name = self._spelled(name)
            self._rename(old, name, Edit("", action.who, action).reviewer, inherited)

    @property
    def undoable(self) -> str | None:
        return f"Undo {self._steps[-1].what}" if self._steps else None

    def undo(self) -> str | None:
        """Take back the last edit made through this server, and say which slide's it was."""
        with sole_editor(self.out):
            if not self._steps:
                raise ValueError("There is nothing to undo")
            self._refresh()
            step = self._steps[-1]
            if any(self._reviews.get(digest) != review for digest, review in step.after.items()):
                self._steps.clear()
                raise Conflict(
                    "Those labels have been changed elsewhere since, so the edit cannot be undone."
                )
            change_reviews(self.out, step.before)
            self._steps.pop()
        return step.slide_id if step.slide_id in self._slides else None

    def _label(self, slide: Slide, label: str | None, edit: Edit[SetLabel]) -> None:
        agrees = label == slide.answer.label == UNKNOWN and not edit.action.leave_out
        if label == slide.reviewed_label and slide.reviewed == bool(label):
            return
        if not (agrees and slide.reviewed and slide.reviewed_label is None):
            review = Review.now(None if agrees else label, edit.reviewer) if label else None
            changes = {image.digest: review for image in slide.images}
            self._change(f"the label of {slide.name}", _id_of(slide), changes)

    def _rename(self, old: str, name: str, who: str, inherited: Mapping[str, str]) -> None:
        rocks = {**inherited, **{digest: own.label for digest, own in self._reviews.items() if own.label}}
        if not (digests := [digest for digest, rock in rocks.items() if rock.casefold() == old.casefold()]):
            raise ValueError(f"No slide is named “{old}”")
        self._change(f"the renaming of {old}", None, dict.fromkeys(digests, Review.now(name, who)))

    def _change(self, what: str, slide_id: str | None, changes: dict[str, Review | None]) -> None:
        before = {digest: self._reviews.get(digest) for digest in changes}
        change_reviews(self.out, changes)
        self._steps.append(Step(what, slide_id, before, changes))

    def image(self, digest: str) -> SectionImage:
        if digest not in self._images:
            raise NotInJob("This result has no such image.")
        return self._images[digest]

    def thumbnail(self, digest: str) -> bytes | None:
        """The one that was stored when the image was read."""
        look = look_store(self.out / STATE_FOLDER / self._result.backbone).recall(digest)
        return look.thumbnail if look else None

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
        """The user's spelling of a rock comes before the model's."""
        given = (review.label for review in self._reviews.values() if review.label)
        known = {label.casefold(): label for label in (*self._result.classes, *given) if label != UNKNOWN}
        return sorted(known.values(), key=str.casefold)

    def _spelled(self, label: str) -> str:
        """A label in the spelling that it already has, so that one rock does not become two classes."""
        known = [UNKNOWN, *self._known_labels()]
        return next((name for name in known if name.casefold() == label.casefold()), label)


def _tidied(typed: str) -> str:
    if not (label := " ".join(typed.split())):
        raise ValueError("Type a label")
    if len(label) > LONGEST_LABEL:
        raise ValueError(f"A label has at most {LONGEST_LABEL} characters")
    return label


def is_classification(out: Path) -> bool:
    return owner_of(out) == "classify"


def _id_of(slide: Slide) -> str:
    return stamp_of(slide.name)


def _stamp(slide: Slide) -> str:
    return stamp_of(slide.reviewed_label, slide.reviewed, [image.digest for image in slide.images])


def summary_of(slide: Slide) -> dict[str, Any]:
    return {
        "id": _id_of(slide),
        "name": slide.name,
        "label": slide.label,
        "best_guess": slide.answer.best_guess,
        "confidence": slide.answer.confidence,
        "given": slide.reviewed_label,
        "accepted": slide.reviewed,
        "earlier": slide.earlier,
        "doubt": 1 - slide.answer.confidence + bool(slide.answer.doubt),
        "cover": slide.images[0].digest,
        "views": len(slide.images),
    }
