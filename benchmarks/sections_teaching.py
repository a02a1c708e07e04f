"""What a thin-section model learns from few slides: python benchmarks/sections_teaching.py WORK [PART...].

WORK keeps the copies of the images, and their features, for the next run.

A draw teaches four slides of each class, or all but one where there are no more, which is two on Nanjing.
The other slides are tried, each image saved again at 0.6 to 1.5 times its size and a quality of 50 to 95.

answers   The shares answered and right, of other sets' images left unknown, and of answers that a copy keeps.
promises  The same images in a flat folder, shuffled under a camera's names: does the promised range hold?
bundled   The answers that a copy keeps, for the bundled model's way of training, fold by fold.
asking    The labels stand in for the user of the review page. A third of each class is never named, and the
          score is the number of names at which its suggestions come within 0.03 of those with all named.

The figures in the docs are of the default seeds. The views, limits and ranges were chosen on other draws and
copies of the same slides, from the seeds 0 and 100.
"""

import argparse
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from lithoscope.batch import Batch
from lithoscope.thinsection.answers import UNKNOWN
from lithoscope.thinsection.fit import fit_head
from lithoscope.thinsection.head import Head
from lithoscope.thinsection.labels import in_turn, read_labelled
from lithoscope.thinsection.looks import Looker
from lithoscope.thinsection.samples import Sample
from lithoscope.thinsection.scores import Scores, try_head
from lithoscope.thinsection.teaching import Lesson

DATA = Path(os.environ["LITHOSCOPE_DATA"])
SETS = ("thin-sections/nanjing", "thin-sections/sycamore", "presalt")
TAUGHT_SLIDES = 4
DRAWS = 10
ASKING_DRAWS = 50
WITHIN = 0.03
COPIES = {"quality": "Quality 60", "size": "Two thirds", "camera": "Other light and focus"}


def save_again(path: Path, kind: str, copy: Path) -> None:
    random = np.random.default_rng(zlib.crc32(f"{kind} {path.parent.name} {path.name}".encode()))
    image: Image.Image = Image.open(path)
    scale, quality = 2 / 3 if kind == "size" else 1.0, 60 if kind == "quality" else 90
    if kind == "camera":
        gains = np.exp(random.uniform(-0.35, 0.35) + random.uniform(-0.12, 0.12, 3))
        image = Image.fromarray((np.asarray(image) * gains).clip(0, 255).round().astype(np.uint8))
        if random.random() < 0.5:
            image = image.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1)))
        else:
            image = image.filter(ImageFilter.UnsharpMask(1.5, 80, 0))
    elif kind not in COPIES:
        scale, quality = random.uniform(0.6, 1.5), int(random.integers(50, 96))
    size = round(scale * image.width), round(scale * image.height)
    copy.parent.mkdir(parents=True, exist_ok=True)
    image.resize(size, Image.Resampling.LANCZOS).save(copy, "JPEG", quality=quality)


@dataclass(frozen=True)
class Bench:
    work: Path
    seed: int

    @cache  # noqa: B019 (there is one, and it lasts as long as the program)
    def samples(self, name: str, kind: str | None = None) -> list[Sample]:
        """A set's images as they are taught, or a `kind` of copy as it is classified."""
        images = in_turn(read_labelled(DATA / name).images)
        paths = [self.work / kind / name / image.file if kind else image.path for image in images]
        for image, path in zip(images, paths, strict=True):
            if kind and not path.exists():
                save_again(image.path, kind, path)
        looker = replace(Looker.of(None, self.work / ".lithoscope"), teaching=not kind)
        return [Sample(*pair) for pair in zip(images, looker.look_at(paths, Batch()), strict=True)]

    def saved_again(self, name: str) -> list[Sample]:
        return self.samples(name, f"saved-{self.seed}")

    def draws(self, name: str) -> Iterator[tuple[np.random.Generator, set[str]]]:
        """For each draw, the slides that are taught."""
        classes = defaultdict(list)
        for label, slide in sorted({(image.label, image.slide) for image, _ in self.samples(name)}):
            classes[label].append(slide)
        for random in map(np.random.default_rng, range(self.seed, self.seed + DRAWS)):
            mixed = [random.permutation(own) for own in classes.values()]
            yield (
                random,
                {slide for own in mixed for slide in own[: max(1, min(TAUGHT_SLIDES, len(own) - 1))]},
            )

    def unknown_of_others(self, head: Head, name: str) -> float:
        others = [sample for other in SETS if other != name for sample in self.saved_again(other)]
        return float(np.mean(labels_given(head, others)[0] == UNKNOWN))


def but(samples: Sequence[Sample], slides: set[str]) -> list[Sample]:
    return [sample for sample in samples if sample.image.slide not in slides]


def labels_given(head: Head, samples: Sequence[Sample]) -> list[np.ndarray]:
    """By image, and by slide."""
    return [np.array([trial.answer.label for trial in trials]) for trials in try_head(head, samples)]


def kept_by_copies(bench: Bench, head: Head, name: str, taught: set[str]) -> list[float]:
    """For each kind of copy, the share of slides that keep their answers, and then of images."""
    given = labels_given(head, but(bench.samples(name), taught))
    copies = [labels_given(head, but(bench.samples(name, kind), taught)) for kind in COPIES]
    return [np.mean(copy[by] == given[by]) for by in (1, 0) for copy in copies]


def show(title: str, headings: Sequence[str], rows: Sequence[Sequence[float | None]]) -> None:
    """Each column's mean over the draws, and its range."""
    print(f"\n{title}")
    for heading, own in zip(headings, np.array(rows, float).T, strict=True):
        print(f"  {heading:55} {np.nanmean(own):.3f}, from {np.nanmin(own):.2f} to {np.nanmax(own):.2f}")


KEPT = [
    f"{words}: {what} that keep their answers" for what in ("slides", "images") for words in COPIES.values()
]


def answers(bench: Bench) -> None:
    headings = ["Slides answered", "Right, of those", "Images answered", "Right, of those images"]
    headings += ["Other sets' images unknown", "Taught images, saved again, named as taught", *KEPT]
    for name in SETS:
        rows = []
        for _, taught in bench.draws(name):
            head = fit_head([sample for sample in bench.samples(name) if sample.image.slide in taught]).head
            images, slides = (Scores(tuple(t)) for t in try_head(head, but(bench.saved_again(name), taught)))
            own = try_head(
                head, [sample for sample in bench.saved_again(name) if sample.image.slide in taught]
            )
            row = [slides.answered, slides.right_when_answered, images.answered, images.right_when_answered]
            row += [bench.unknown_of_others(head, name), np.mean([t.answer.label == t.truth for t in own[0]])]
            rows.append(row + kept_by_copies(bench, head, name, taught))
        show(name, headings, rows)


def off_a_camera(samples: Sequence[Sample], random: np.random.Generator) -> list[Sample]:
    looks = {}
    for (image, look), number in zip(samples, random.permutation(len(samples)), strict=True):
        name = f"IMG_{number:04}"
        looks[replace(image, path=Path(f"/{name}.jpg"), file=f"{name}.jpg", slide=name)] = look
    return [Sample(image, looks[image]) for image in in_turn(list(looks))]


def promises(bench: Bench) -> None:
    headings = ["Answered", "Promised, at least", "Promised, at most", "Right, of those", "Right, at least"]
    headings += [
        "Right, at most",
        "Both ranges hold",
        "Held-out slides counted",
        "Other sets' images unknown",
    ]
    for name in SETS:
        rows = []
        for random, taught in bench.draws(name):
            own = [sample for sample in bench.samples(name) if sample.image.slide in taught]
            fitted = fit_head(off_a_camera(own, random))
            new = Scores(tuple(try_head(fitted.head, but(bench.saved_again(name), taught))[0]))
            answered, right, promise = new.answered, new.right_when_answered, fitted.promise
            holds = promise.answered[0] <= answered <= promise.answered[1]
            holds &= promise.right[0] <= right <= promise.right[1]
            unknown = bench.unknown_of_others(fitted.head, name)
            rows.append([answered, *promise.answered, right, *promise.right, holds, promise.trials, unknown])
        show(f"{name}, under a camera's names", headings, rows)


def bundled(bench: Bench) -> None:
    sets, rows = SETS[:2], defaultdict(list)
    for fold in sorted({image.fold for name in sets for image, _ in bench.samples(name)}):
        taught = {name: [s for s in bench.samples(name) if s.image.fold != fold] for name in sets}
        head = fit_head([sample for name in sets for sample in taught[name]]).head
        for name in sets:
            if len(taught[name]) < len(bench.samples(name)):
                rows[name].append(
                    kept_by_copies(bench, head, name, {image.slide for image, _ in taught[name]})
                )
    for name in sets:
        show(f"{name}, held out of the bundled model", KEPT, rows[name])


def withheld(truths: np.ndarray, seed: int) -> list[int]:
    """A third of each class, which is never named."""
    random = np.random.default_rng(seed)
    classes = (random.permutation(np.flatnonzero(truths == label)) for label in np.unique(truths))
    return [at for own in classes for at in own[: len(own) // 3]]


def naming(lesson: Lesson, truths: np.ndarray, seed: int, by_page: bool) -> Iterator[float]:
    """After each name, the share of withheld slides that are suggested rightly."""
    scored, names = withheld(truths, seed), [None] * len(truths)
    advice, at_random = lesson.advise(names), np.random.default_rng([seed, 1]).permutation(len(truths))
    for _ in range(len(truths) - len(scored)):
        at = next(at for at in (advice.order if by_page else at_random) if not names[at] and at not in scored)
        names[at] = str(truths[at])
        advice = lesson.advise(names)
        yield np.mean([advice.suggestions[at] == truths[at] for at in scored])


def asking(bench: Bench) -> None:
    seeds = range(bench.seed, bench.seed + ASKING_DRAWS)
    for name in SETS:
        slides = defaultdict(list)
        for image, look in sorted(bench.samples(name), key=lambda sample: sample.image.file):
            slides[image.label, image.slide].append(look)
        lesson, truths = Lesson(list(slides.values())), np.array([label for label, _ in slides])
        runs = [[list(naming(lesson, truths, seed, by_page)) for seed in seeds] for by_page in (True, False)]
        curves = np.array(runs).mean(1)
        page, random = (curves >= curves[:, -1:] - WITHIN).argmax(1) + 1
        print(
            f"{name}: {page} names in the page's order, and {random} at random, for {curves[0, -1]:.2f} right"
        )


def main() -> None:
    parts = {part.__name__: part for part in (answers, promises, bundled, asking)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--seed", type=int, default=200)
    arguments = parser.parse_args()
    bench = Bench(arguments.work, arguments.seed)
    for part in arguments.parts or parts:
        parts[part](bench)


if __name__ == "__main__":
    main()
