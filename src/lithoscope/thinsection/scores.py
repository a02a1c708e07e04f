"""How well answers agree with labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithoscope.thinsection.answers import UNKNOWN, Answer
from lithoscope.thinsection.head import Head
from lithoscope.thinsection.labels import LabelledImage
from lithoscope.thinsection.looks import Look
from lithoscope.thinsection.views import pooled

CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Trial:
    """An image or a slide, with its true label. It is `foreign` if the model never learned that class."""

    name: str
    slide: str
    truth: str
    answer: Answer
    foreign: bool = False


@dataclass(frozen=True)
class ClassScore:
    """`precision` is None for a class that was never guessed; averages count that as 0."""

    label: str
    precision: float | None
    recall: float
    f1: float
    count: int


@dataclass(frozen=True)
class Scores:
    """Top-1 and the class scores judge the best guess, whether or not the model abstained."""

    trials: tuple[Trial, ...]

    @property
    def known(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.foreign]

    @property
    def right(self) -> int:
        return sum(trial.answer.best_guess == trial.truth for trial in self.known)

    @property
    def top1(self) -> float | None:
        return self.right / len(self.known) if self.known else None

    @property
    def answered(self) -> float | None:
        return _share([trial.answer.label != UNKNOWN for trial in self.known])

    @property
    def right_when_answered(self) -> float | None:
        return _share([trial.answer.label == trial.truth for trial in self.known if not trial.answer.doubt])

    @property
    def foreign_unknown(self) -> float | None:
        return _share([trial.answer.label == UNKNOWN for trial in self.trials if trial.foreign])

    @property
    def calibration_error(self) -> float | None:
        """The mean gap between confidence and accuracy, over bins of confidence."""
        gaps: dict[int, float] = defaultdict(float)
        for trial in (known := self.known):
            answer = trial.answer
            at = min(int(answer.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)
            gaps[at] += answer.confidence - (answer.best_guess == trial.truth)
        return sum(map(abs, gaps.values())) / len(known) if known else None

    def confusion(self) -> tuple[list[str], list[list[int]]]:
        """The classes, and counts with a line for each true class and a column for each best guess."""
        pairs = [(trial.truth, trial.answer.best_guess) for trial in self.known]
        places = {label: at for at, label in enumerate(sorted({label for pair in pairs for label in pair}))}
        counts = [[0] * len(places) for _ in places]
        for truth, guess in pairs:
            counts[places[truth]][places[guess]] += 1
        return list(places), counts

    def by_class(self) -> list[ClassScore]:
        """The classes that were tried, then their macro and weighted averages."""
        labels, counts = self.confusion()
        scores = []
        for at, (label, line) in enumerate(zip(labels, counts, strict=True)):
            right, true, guessed = line[at], sum(line), sum(other[at] for other in counts)
            if true:
                precision = right / guessed if guessed else None
                scores.append(ClassScore(label, precision, right / true, 2 * right / (true + guessed), true))
        if not scores:
            return []
        sizes = [score.count for score in scores]
        return [*scores, _average("macro average", scores, None), _average("weighted average", scores, sizes)]


def try_head(head: Head, looked: Sequence[tuple[LabelledImage, Look]]) -> tuple[list[Trial], list[Trial]]:
    """The trials by image and by slide."""
    slides = defaultdict(list)
    for image, look in looked:
        slides[image.slide].append((image, pooled(look.features)))
    by_image, by_slide = [], []
    for slide, views in slides.items():
        answer, answers = head.answer(np.stack([features for _, features in views]))
        truth = views[0][0].label
        foreign = truth not in head.classes
        by_slide.append(Trial(slide, slide, truth, answer, foreign))
        by_image += [
            Trial(image.file, slide, truth, own, foreign)
            for (image, _), own in zip(views, answers, strict=True)
        ]
    return by_image, by_slide


def _average(name: str, scores: Sequence[ClassScore], weights: Sequence[int] | None) -> ClassScore:
    table = [(score.precision or 0.0, score.recall, score.f1) for score in scores]
    precision, recall, f1 = np.average(table, axis=0, weights=weights).tolist()
    return ClassScore(name, precision, recall, f1, sum(score.count for score in scores))


def _share(outcomes: Sequence[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
