"""What a thin-section model learns from few slides: how many others it answers, and how many must be named.

WORK keeps the images' features for the next run. The figures in the docs are of the default seeds.

Each draw trains on four slides of each class, or on all but one where there are no more, which is two on
Nanjing. For the review page, the labels stand in for the user. A third of each class is never named, and the
score is the number of names at which its suggestions come within 0.03 of those with all the others named.
The limits for `unknown` and the page's order were chosen on other draws of the same slides, from seed 100.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lithoscope.batch import Batch
from lithoscope.thinsection.backbone import DINOV2, open_backbone
from lithoscope.thinsection.fit import fit_head
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.looks import Looker, look_store
from lithoscope.thinsection.samples import RANDOM_VIEWS, Sample, look_at
from lithoscope.thinsection.scores import Scores, try_head
from lithoscope.thinsection.teaching import Lesson
from lithoscope.thinsection.views import FIXED_VIEWS

DATA = Path(os.environ["LITHOSCOPE_DATA"])
SETS = ("thin-sections/nanjing", "thin-sections/sycamore", "presalt")
TAUGHT_SLIDES = 4
# The aim for the worst draw is set for so many. The names needed are less steady, and take all the seeds.
ANSWERING_DRAWS = 10
WITHIN = 0.03

Slide = list[Sample]


def slides_of(name: str, work: Path) -> list[Slide]:
    looker = Looker(partial(open_backbone, None), look_store(work / DINOV2), RANDOM_VIEWS)
    slides = defaultdict(list)
    for sample in look_at(read_labelled(DATA / name).images, looker, Batch())[0]:
        slides[sample.image.slide].append(sample)
    return list(slides.values())


def flat(slides: Sequence[Slide]) -> list[Sample]:
    return [sample for slide in slides for sample in slide]


def shuffled(items: list, random: np.random.Generator) -> list:
    return [items[at] for at in random.permutation(len(items))]


def few_slides(slides: list[Slide], others: list[Sample], views: int | None, seed: int) -> list[float]:
    """Four slides of each class are taught, or all but one of a class that has no more."""
    random, classes, taught, rest = np.random.default_rng(seed), defaultdict(list), [], []
    for slide in shuffled(slides, random):
        classes[slide[0].image.label].append(shuffled(slide, random)[:views])
    for own in classes.values():
        count = max(1, min(TAUGHT_SLIDES, len(own) - 1))
        taught, rest = taught + own[:count], rest + own[count:]
    fitted = fit_head(flat(taught))
    scores = Scores(tuple(try_head(fitted.head, flat(rest))[1]))
    unknown = np.mean([bool(trial.answer.doubt) for trial in try_head(fitted.head, others)[0]])
    printed = np.mean([not answer.doubt for answer, _ in fitted.held_out_answers()])
    return [scores.answered, scores.right_when_answered, unknown, printed]


def answering(sets: dict[str, list[Slide]], seeds: range) -> None:
    print(
        "| Set | Views | Answered | Worst draw | Right, of those | Others unknown | Worst draw | Foretold |"
    )
    for name, slides in sets.items():
        others = [sample for other in sets if other != name for sample in flat(sets[other])]
        for views in (None, 3):
            draws = np.array([few_slides(slides, others, views, seed) for seed in seeds], float)
            mean, worst = np.nanmean(draws, 0), draws.min(0)
            cells = " | ".join(f"{x:.2f}" for x in (mean[0], worst[0], *mean[1:3], worst[2], mean[3]))
            print(f"| {name} | {views or 'all'} | {cells} |", flush=True)


def as_classified(slide: Slide) -> Slide:
    """Without the random views, which only `train sections` takes."""
    return [
        Sample(image, replace(look, views=FIXED_VIEWS, packed=look.features[:FIXED_VIEWS].tobytes()))
        for image, look in slide
    ]


def withheld(truths: np.ndarray, seed: int) -> list[int]:
    """A third of each class, which is never named."""
    random = np.random.default_rng(seed)
    classes = (random.permutation(np.flatnonzero(truths == label)) for label in np.unique(truths))
    return [at for own in classes for at in own[: len(own) // 3]]


def naming(lesson: Lesson, truths: np.ndarray, seed: int, by_page: bool) -> Iterator[tuple[list, float]]:
    """After each name: the names so far, and the share of withheld slides that are suggested rightly."""
    scored, names = withheld(truths, seed), [None] * len(truths)
    advice, at_random = lesson.advise(names), np.random.default_rng([seed, 1]).permutation(len(truths))
    for _ in range(len(truths) - len(scored)):
        at = next(at for at in (advice.order if by_page else at_random) if not names[at] and at not in scored)
        names[at] = str(truths[at])
        advice = lesson.advise(names)
        yield list(names), np.mean([advice.suggestions[at] == truths[at] for at in scored])


def saved(slides: list[Slide], lesson: Lesson, names: list, scored: list[int]) -> list[float]:
    """The accuracy that the page shows, and what the model that it saves makes of the withheld slides."""
    head = fit_head(flat([slide for slide, name in zip(slides, names, strict=True) if name])).head
    scores = Scores(tuple(try_head(head, flat([slides[at] for at in scored]))[1]))
    return [np.mean(lesson.held_out(names)), scores.top1, scores.answered, scores.right_when_answered]


def asking(sets: dict[str, list[Slide]], seeds: range) -> None:
    print("| Set | To name | Right with all | Needed, by the page | At random |", end="")
    print(" After half as many again: shown, right, answered, right of those |")
    for name, slides in sets.items():
        slides = [as_classified(slide) for slide in slides]
        lesson, truths = Lesson(slides), np.array([slide[0].image.label for slide in slides])
        runs = [[list(naming(lesson, truths, seed, by_page)) for seed in seeds] for by_page in (True, False)]
        curves = np.array([[[right for _, right in run] for run in order] for order in runs]).mean(1)
        page, random = (curves >= curves[:, -1:] - WITHIN).argmax(1) + 1
        later = [run[min(round(1.5 * page), len(run)) - 1][0] for run in runs[0]]
        then = [
            saved(slides, lesson, names, withheld(truths, s)) for names, s in zip(later, seeds, strict=True)
        ]
        cells = np.nanmean(np.array(then, float), 0).round(2)
        print(
            f"| {name} | {curves.shape[1]} | {curves[0, -1]:.2f} | {page} | {random} | {cells} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 50), metavar=("FIRST", "BEYOND"))
    arguments = parser.parse_args()
    sets = {name: slides_of(name, arguments.work) for name in SETS}
    seeds = range(*arguments.seeds)
    answering(sets, seeds[:ANSWERING_DRAWS])
    asking(sets, seeds)


if __name__ == "__main__":
    main()
