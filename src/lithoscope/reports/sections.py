"""Thin sections as tables and pages: a classification, and a model's scores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lithoscope.errors import Problem
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import number, render
from lithoscope.store import Store
from lithoscope.thinsection.answers import UNSEEN, Answer, Classification, Slide
from lithoscope.thinsection.looks import Look
from lithoscope.thinsection.scores import Scores

# A classification as tables and as a page.

NAMES = ("images.csv", "slides.csv", "report.html", "problems.csv")
LABELS_TABLE = "reviewed_labels.csv"
COLUMNS = (
    "file",
    "slide",
    "label",
    "confidence",
    "best_guess",
    "alternatives",
    "why_unknown",
    "reviewed",
    "reviewed_by",
)
LEAST_ALTERNATIVE = 0.01
# A larger job's page shows fewer pictures of each slide, so that a browser still opens it.
MOST_THUMBNAILS = 1500
MOST_EXPLANATIONS = 150


def section_files(result: Classification, looks: Store[Look], out: Path) -> Iterator[tuple[str, str]]:
    images = (
        (image.file, slide.name, *_cells(image.answer, slide), slide.earlier)
        for slide in result.slides
        for image in slide.images
    )
    slides = (
        (slide.images[0].file, slide.name, *_cells(slide.answer, slide), len(slide.images), slide.earlier)
        for slide in result.slides
    )
    yield "images.csv", csv_text([*COLUMNS, "earlier_run"], images)
    yield "slides.csv", csv_text([*COLUMNS, "images", "earlier_run"], slides)
    yield "report.html", _page(result, looks, out)
    yield "problems.csv", problems_csv(result.problems)
    if any(slide.reviewed_label for slide in result.slides):
        yield LABELS_TABLE, labels_table(result)


def labels_table(result: Classification) -> str:
    """The images whose label a person gave or accepted, as `train sections` takes them."""
    lines = [
        (image.path, slide.rock, slide.name)
        for slide in result.slides
        if slide.rock
        for image in slide.images
    ]
    return csv_text(("file", "label", "slide"), lines)


def _cells(answer: Answer, slide: Slide) -> tuple[object, ...]:
    others = (guess for guess in answer.guesses[1:] if guess.probability >= LEAST_ALTERNATIVE)
    alternatives = "; ".join(f"{guess.label} ({guess.probability:.2f})" for guess in others)
    label, doubt = (slide.reviewed_label, "") if slide.reviewed_label else (answer.label, answer.doubt)
    review = slide.reviewed, slide.reviewed_by
    guess = (None, None) if answer == UNSEEN else (answer.confidence, answer.best_guess)
    return label, *guess, alternatives, doubt, *review


def _page(result: Classification, looks: Store[Look], out: Path) -> str:
    each = max(1, MOST_THUMBNAILS // max(1, len(result.slides)))
    shown = [image for slide in result.slides[:MOST_THUMBNAILS] for image in slide.images[:each]]
    explanations = [image.explanation for image in shown if image.explanation][:MOST_EXPLANATIONS]
    names = [name for explanation in explanations for name in (explanation.shap, explanation.routes) if name]
    return render(
        "section_report.html",
        result=result,
        slides=result.slides,
        linked=MOST_THUMBNAILS,
        counts=Counter(slide.label for slide in result.slides),
        thumbnails={image.file: look.thumbnail for image in shown if (look := looks.recall(image.digest))},
        pictures={name: (out / name).read_bytes() for name in names if (out / name).is_file()},
    )


# A thin-section model's scores, as text, as tables and as a page.

CLASS_COLUMNS = ("by", "class", "precision", "recall", "f1", "count")
TRIAL_COLUMNS = ("file", "slide", "truth", "label", "confidence", "best_guess", "class_learned")


def headlines(scores: Scores) -> dict[str, str]:
    foreign = len(scores.trials) - len(scores.known)
    return {
        "Top-1": f"{number(scores.top1, 3)} ({scores.right} of {len(scores.known)})",
        "Given an answer": number(scores.answered, 3),
        "Right, of those answered": number(scores.right_when_answered, 3),
        "Calibration error": number(scores.calibration_error, 3),
        "Unknown, of classes not learned": f"{number(scores.foreign_unknown, 3)} (of {foreign})",
    }


def score_text(method: str, by_image: Scores, by_slide: Scores) -> str:
    image_lines, slide_lines = headlines(by_image), headlines(by_slide)
    width = max(map(len, [*image_lines, *(score.label for score in by_image.by_class())])) + 2
    lines = [method, "", f"{'':{width}}{'By image':30}By slide"]
    lines += [f"{name:{width}}{value:30}{slide_lines[name]}" for name, value in image_lines.items()]
    lines += ["", " " * width + "precision recall    F1        " * 2]
    for pair in zip(by_image.by_class(), by_slide.by_class(), strict=True):
        cells = (number(value, 3) for score in pair for value in (score.precision, score.recall, score.f1))
        lines.append(f"{pair[0].label:{width}}" + "".join(f"{cell:10}" for cell in cells))
    return "\n".join(line.rstrip() for line in lines)


def score_files(
    method: str, by_image: Scores, by_slide: Scores, problems: Sequence[Problem]
) -> dict[str, str]:
    levels = {"image": by_image, "slide": by_slide}
    classes = (
        (level, s.label, s.precision and round(s.precision, 4), round(s.recall, 4), round(s.f1, 4), s.count)
        for level, scores in levels.items()
        for s in scores.by_class()
    )
    trials = (
        (t.name, t.slide, t.truth, t.answer.label, t.answer.confidence, t.answer.best_guess, not t.foreign)
        for t in by_image.trials
    )
    labels, counts = by_image.confusion()
    return {
        "scores.csv": csv_text(CLASS_COLUMNS, classes),
        "answers.csv": csv_text(TRIAL_COLUMNS, trials),
        "confusion.csv": csv_text(["truth", *labels], ([n, *c] for n, c in zip(labels, counts, strict=True))),
        "confusion.svg": render("confusion.svg", scores=by_image),
        "scores.html": render(
            "section_scores.html", method=method, levels=levels, headlines=headlines, problems=problems
        ),
        "problems.csv": problems_csv(problems),
    }
