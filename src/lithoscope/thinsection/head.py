"""From an image's features to a rock's name, or to the reason why none is given."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from lithoscope.errors import UsageError
from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats, sigmoid
from lithoscope.thinsection.answers import Answer, Guess

HEAD_FILE = "head.safetensors"
MOST_GUESSES = 3
LEAST_CONFIDENCE = 0.5
SURE = 0.85
# In lifts. A copy that was saved again lies about half as far from its picture, and a new photo twice.
SAME_PICTURE = 0.65


@dataclass(frozen=True)
class Space:
    """Features restated so that what varies within a class counts little, and each class's direction."""

    centre: Floats
    spread: Floats
    basis: Floats
    whitening: Floats
    lift: Floats
    prototypes: Floats

    def place(self, features: Floats) -> Floats:
        return lifted(self._standard(features) @ self.basis @ self.whitening, self.lift)

    def match(self, features: Floats) -> Floats:
        """The cosine to each class."""
        return unit(self.place(features)) @ self.prototypes.T

    def strangeness(self, features: Floats) -> Floats:
        """Two distances: out of the directions that training images vary in, and off the best class's.

        The second matters with few classes, when many rocks lean towards one of them.
        """
        standard, best = self._standard(features), self.match(features).max(-1)
        outside = np.linalg.norm(standard - standard @ self.basis @ self.basis.T, axis=-1)
        aside = np.linalg.norm(self.place(features), axis=-1) * np.sqrt(np.maximum(1 - best**2, 0))
        return np.stack([outside, aside], axis=-1)

    def _standard(self, features: Floats) -> Floats:
        return (features - self.centre) / self.spread


@dataclass(frozen=True)
class Calibration:
    """Measured on slides that were held out of the fit."""

    least_matches: tuple[float, ...]
    most_strangeness: tuple[float, float]
    sharpness: float
    known_slope: float
    known_offset: float
    most_confidence: float
    usual_outside: float | None = None

    def discounted(self, matches: Floats, strangeness: Floats) -> Floats:
        return matches if self.usual_outside is None else discounted(matches, strangeness, self.usual_outside)

    def probabilities(self, matches: Floats) -> Floats:
        """Of each class. What is short of 1 is the chance of a rock that was never learned."""
        known = self.known_slope * margins(matches, self.least_matches) + self.known_offset
        return np.minimum(shares(matches, self.sharpness) * sigmoid(known)[..., None], self.most_confidence)


@dataclass(frozen=True)
class Taught:
    """The place and the class of each picture that a head learned from."""

    places: Floats
    labels: NDArray[np.intp]


@dataclass(frozen=True)
class Head:
    classes: tuple[str, ...]
    space: Space
    calibration: Calibration
    taught: Taught | None = None

    def answer(self, features: Floats) -> tuple[Answer, list[Answer]]:
        """For a slide, from images x features, and for each of its images by itself."""
        matches, strangeness = self.space.match(features), self.space.strangeness(features)
        for at, label in self._recognised(features):
            # The limits refuse a share of every class, but the user has said what this picture shows.
            if self.judge(matches[[at]], strangeness[[at]])[0].label != self.classes[label]:
                matches[at] = self.space.prototypes @ self.space.prototypes[label]
                strangeness[at] = self.calibration.usual_outside or 0, 0
        return self.judge(matches, strangeness)

    def _recognised(self, features: Floats) -> Iterator[tuple[int, int]]:
        """The images that the head learned from, or copies of them, each with the class that it was given."""
        if self.taught:
            for at, place in enumerate(self.space.place(features)):
                distances = np.linalg.norm(self.taught.places - place, axis=1)
                if distances.min() <= SAME_PICTURE * self.space.lift.item():
                    yield at, int(self.taught.labels[distances.argmin()])

    def judge(self, matches: Floats, strangeness: Floats) -> tuple[Answer, list[Answer]]:
        matches = self.calibration.discounted(matches, strangeness)
        usual = np.ravel((strangeness <= self.calibration.most_strangeness).all(-1))
        images = [self._answer(*image) for image in zip(matches, usual.tolist(), strict=True)]
        # Neither a photo of the slide's label nor an odd view spoils what half of its images show.
        enough = bool(usual.mean() >= 0.5)
        slide = self._answer(matches[usual if enough else slice(None)].mean(0), enough)
        agreeing = np.array([image.label == slide.best_guess for image in images])
        if slide.doubt and agreeing.mean() >= 0.5:
            slide = self._answer(matches[agreeing].mean(0), usual=True)
        return _unless_disputed(slide, images), images

    def _answer(self, matches: Floats, usual: bool) -> Answer:
        probabilities = self.calibration.probabilities(matches) * usual
        best = np.argsort(-matches, kind="stable")[:MOST_GUESSES]
        guesses = tuple(Guess(self.classes[at], round(float(probabilities[at]), 3)) for at in best)
        if not usual:
            return Answer(guesses, "It is unlike the pictures that the model learned from.")
        if matches[best[0]] < self.calibration.least_matches[best[0]]:
            return Answer(guesses, "It matches none of the model's classes well enough.")
        if guesses[0].probability < LEAST_CONFIDENCE:
            return Answer(guesses, "No class is more likely than not.")
        return Answer(guesses)

    def arrays(self) -> bytes:
        compact = asdict(self.space) | {"basis": self.space.basis.astype(np.float16)}
        if self.taught:
            compact |= {"places": self.taught.places.astype(np.float16), "labels": self.taught.labels}
        return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in compact.items()})


def _unless_disputed(slide: Answer, images: Sequence[Answer]) -> Answer:
    """Images of different rocks that were taken for one slide must not share one name."""
    sure = Counter(image.label for image in images if not image.doubt and image.confidence >= SURE)
    rivals = [label for label in sure if label != slide.best_guess]
    if not slide.doubt and rivals and 3 * sum(sure[label] for label in rivals) >= len(images):
        return Answer(slide.guesses, f"Its images disagree: some show {' or '.join(rivals)}.")
    return slide


def load_head(model: Model) -> Head:
    try:
        arrays = safetensors.numpy.load_file(model.folder / HEAD_FILE)
        space = Space(**{field.name: arrays[field.name].astype(np.float32) for field in fields(Space)})
        calibration = msgspec.convert(model.card.settings["calibration"], Calibration)
        taught = Taught(arrays["places"].astype(np.float32), arrays["labels"]) if "places" in arrays else None
        if not len(model.card.classes) == len(space.prototypes) == len(calibration.least_matches):
            raise ValueError("its classes are not those that it learned")
    except (OSError, KeyError, ValueError) as error:
        raise UsageError(f"The card of {model.folder} is damaged: {error}.") from error
    return Head(model.card.classes, space, calibration, taught)


def lifted(places: Floats, lift: Floats) -> Floats:
    """With one more, constant, coordinate. Without it, a class amid the others would have no direction."""
    return np.concatenate([places, np.broadcast_to(lift, (*places.shape[:-1], 1))], axis=-1)


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def discounted(matches: Floats, strangeness: Floats, usual_outside: float) -> Floats:
    """The further an image lies outside what was learned, the less its matches count.

    Another rock is mostly both a poor match and strange, while an odd slide of a known one is seldom both.
    """
    return 1 - (1 - matches) * strangeness[..., :1] / usual_outside


def closeness(matches: Floats) -> Floats:
    """On this scale, one sharpness suits classes that lie close together and classes far apart."""
    return -np.log(np.maximum(1 - matches, 1e-4))


def shares(matches: Floats, sharpness: float) -> Floats:
    """Each class's probability, given that the rock is one of them."""
    logits = sharpness * closeness(matches)
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def margins(matches: Floats, least_matches: Sequence[float]) -> Floats:
    """How far the best match clears the least that its class accepts."""
    return closeness(matches.max(-1)) - closeness(np.array(least_matches, np.float32)[matches.argmax(-1)])
