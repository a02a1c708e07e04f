"""A classification as it is kept in OUT, and the labels that a user has given its slides."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from operator import itemgetter
from pathlib import Path

from lithoscope.errors import UsageError
from lithoscope.files import STATE_FOLDER, settle
from lithoscope.store import Migration, Store, unchanged
from lithoscope.thinsection.answers import UNKNOWN, Classification, Slide

RESULT = f"{STATE_FOLDER}/sections.json"
REVIEWED = "corrections/slides/labels.json"
# A copy of the examples of the model that gave the result, for teaching to build on.
MODELS_EXAMPLES = f"{STATE_FOLDER}/examples.msgpack"
TAUGHT_MODEL = "taught-model"


@dataclass(frozen=True)
class Review:
    """With no `label`, the user accepted the model's "unknown". That lapses once a model names the slide."""

    label: str | None
    who: str
    when: str

    @classmethod
    def now(cls, label: str | None, who: str) -> Review:
        return cls(label, who, datetime.now().astimezone().isoformat(timespec="seconds"))


@dataclass(frozen=True)
class Labels:
    """The user's reviews by image digest, so that they outlast renaming, regrouping and other models.

    `taught` lists the images that a saved model learned from them. These follow the reviews alone: a name
    that is removed here must not come back from that model.
    """

    images: dict[str, Review]
    taught: tuple[str, ...] = ()


def _results(out: Path) -> Store[Classification]:
    migrations: list[Migration] = [itemgetter("content"), unchanged]
    return Store((out / RESULT).parent, Classification, migrations, "Run lithoscope classify again.")


def _labels(out: Path) -> Store[Labels]:
    migrations = [lambda first: {"images": first["content"]}, unchanged]
    return Store((out / REVIEWED).parent, Labels, migrations, "Repair it, or move it away.", indented=True)


def classification_file(result: Classification) -> tuple[str, bytes]:
    """Its name in OUT and its content, to be written together with the tables."""
    return RESULT, _results(Path()).encode(result)


def load_classification(out: Path) -> Classification:
    """The last result in OUT, with the user's labels as they stand now."""
    settle(out)
    if (result := _results(out).get(Path(RESULT).stem)) is None:
        raise UsageError(f"{out} holds no finished classification. Run `lithoscope classify` with it as -o.")
    return with_reviews(result, read_labels(out).images)


def named_slides(out: Path, reviews: Mapping[str, Review]) -> list[Slide]:
    """The slides of the last result in OUT, if there is one, that have the name of a rock from the user."""
    last = _results(out).recall(Path(RESULT).stem)
    return [slide for slide in with_reviews(last, reviews).slides if slide.rock] if last else []


def read_labels(out: Path) -> Labels:
    return _labels(out).get(Path(REVIEWED).stem) or Labels({})


def change_reviews(out: Path, changes: Mapping[str, Review | None]) -> None:
    """None takes an image's review away."""
    labels = read_labels(out)
    images = {digest: review for digest, review in {**labels.images, **changes}.items() if review}
    _labels(out).put(Path(REVIEWED).stem, replace(labels, images=images))


def note_taught(out: Path, digests: Iterable[str]) -> None:
    labels = read_labels(out)
    if new := sorted(set(digests) - set(labels.taught)):
        _labels(out).put(Path(REVIEWED).stem, replace(labels, taught=(*labels.taught, *new)))


def review_slide(out: Path, slide: Slide, label: str | None, who: str = "") -> None:
    """Keep the user's label for a slide. None goes back to the model's answer."""
    change_reviews(out, {image.digest: Review.now(label, who) if label else None for image in slide.images})


def with_reviews(result: Classification, reviews: Mapping[str, Review]) -> Classification:
    return replace(result, slides=tuple(_reviewed(slide, reviews) for slide in result.slides))


def _reviewed(slide: Slide, reviews: Mapping[str, Review]) -> Slide:
    """A slide takes the label of its reviewed images, unless they were given different ones."""
    found = [reviews[image.digest] for image in slide.images if image.digest in reviews]
    if any(review.label for review in found) or slide.answer.label != UNKNOWN:
        found = [review for review in found if review.label]
    if len({review.label for review in found}) != 1:
        return replace(slide, reviewed_label=None, reviewed_by=None, reviewed_at=None)
    return replace(slide, reviewed_label=found[0].label, reviewed_by=found[0].who, reviewed_at=found[0].when)
