"""A classification as it is kept in OUT, and the labels that a user has given its slides."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec

from lithoscope.errors import UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, write_atomically
from lithoscope.thinsection.answers import Classification, Slide

RESULT = f"{STATE_FOLDER}/sections.json"
REVIEWED = "corrections/slides/labels.json"

Content = TypeVar("Content")


@dataclass(frozen=True)
class Review:
    label: str
    who: str
    when: str


@dataclass(frozen=True)
class _Stored(Generic[Content]):
    format: Literal[1]
    content: Content


def save_classification(out: OutputFolder, result: Classification) -> None:
    write_atomically(out.path / RESULT, msgspec.json.encode(_Stored(1, result)))


def load_classification(out: Path) -> Classification:
    """The last result in OUT, with the user's labels as they stand now."""
    result = _read(out / RESULT, _Stored[Classification], "Run lithoscope classify again.")
    return with_reviews(result, read_reviews(out))


def read_reviews(out: Path) -> dict[str, Review]:
    """The user's labels by image digest, so that they outlast renaming, regrouping and other models."""
    path = out / REVIEWED
    return _read(path, _Stored[dict[str, Review]], "Repair it, or move it away.") if path.exists() else {}


def review_slide(out: OutputFolder, slide: Slide, label: str | None, who: str = "") -> None:
    """Keep the user's label for a slide. None goes back to the model's answer."""
    review = Review(label or "", who, datetime.now().astimezone().isoformat(timespec="seconds"))
    reviews = read_reviews(out.path) | {image.digest: review for image in slide.images}
    stored = _Stored(1, {digest: review for digest, review in reviews.items() if review.label})
    write_atomically(out.path / REVIEWED, msgspec.json.format(msgspec.json.encode(stored)) + b"\n")


def with_reviews(result: Classification, reviews: dict[str, Review]) -> Classification:
    return replace(result, slides=tuple(_reviewed(slide, reviews) for slide in result.slides))


def _reviewed(slide: Slide, reviews: dict[str, Review]) -> Slide:
    """A slide takes the label of its reviewed images, unless they were given different ones."""
    found = [reviews[image.digest] for image in slide.images if image.digest in reviews]
    if len({review.label for review in found}) != 1:
        return replace(slide, reviewed_label=None, reviewed_by=None, reviewed_at=None)
    return replace(slide, reviewed_label=found[0].label, reviewed_by=found[0].who, reviewed_at=found[0].when)


def _read(path: Path, kind: type[_Stored[Content]], remedy: str) -> Content:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=kind).content
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {error}. {remedy}") from error
