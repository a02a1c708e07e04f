"""A classification as it is kept in OUT, and the labels that a user has given its slides."""

from dataclasses import dataclass, replace
from datetime import datetime
from operator import itemgetter
from pathlib import Path

from lithoscope.errors import UsageError
from lithoscope.files import STATE_FOLDER, settle
from lithoscope.store import Store
from lithoscope.thinsection.answers import Classification, Slide

RESULT = f"{STATE_FOLDER}/sections.json"
REVIEWED = "corrections/slides/labels.json"


@dataclass(frozen=True)
class Review:
    label: str
    who: str
    when: str


@dataclass(frozen=True)
class _Labels:
    images: dict[str, Review]


def _results(out: Path) -> Store[Classification]:
    return Store(
        (out / RESULT).parent, Classification, [itemgetter("content")], "Run lithoscope classify again."
    )


def _labels(out: Path) -> Store[_Labels]:
    migrations = [lambda first: {"images": first["content"]}]
    return Store((out / REVIEWED).parent, _Labels, migrations, "Repair it, or move it away.", indented=True)


def classification_file(result: Classification) -> tuple[str, bytes]:
    """Its name in OUT and its content, to be written together with the tables."""
    return RESULT, _results(Path()).encode(result)


def load_classification(out: Path) -> Classification:
    """The last result in OUT, with the user's labels as they stand now."""
    settle(out)
    if (result := _results(out).get(Path(RESULT).stem)) is None:
        raise UsageError(f"{out} holds no finished classification. Run `lithoscope classify` with it as -o.")
    return with_reviews(result, read_reviews(out))


def read_reviews(out: Path) -> dict[str, Review]:
    """The user's labels by image digest, so that they outlast renaming, regrouping and other models."""
    labels = _labels(out).get(Path(REVIEWED).stem)
    return labels.images if labels else {}


def review_slide(out: Path, slide: Slide, label: str | None, who: str = "") -> None:
    """Keep the user's label for a slide. None goes back to the model's answer."""
    review = Review(label or "", who, datetime.now().astimezone().isoformat(timespec="seconds"))
    reviews = read_reviews(out) | {image.digest: review for image in slide.images}
    labelled = {digest: review for digest, review in reviews.items() if review.label}
    _labels(out).put(Path(REVIEWED).stem, _Labels(labelled))


def with_reviews(result: Classification, reviews: dict[str, Review]) -> Classification:
    return replace(result, slides=tuple(_reviewed(slide, reviews) for slide in result.slides))


def _reviewed(slide: Slide, reviews: dict[str, Review]) -> Slide:
    """A slide takes the label of its reviewed images, unless they were given different ones."""
    found = [reviews[image.digest] for image in slide.images if image.digest in reviews]
    if len({review.label for review in found}) != 1:
        return replace(slide, reviewed_label=None, reviewed_by=None, reviewed_at=None)
    return replace(slide, reviewed_label=found[0].label, reviewed_by=found[0].who, reviewed_at=found[0].when)
