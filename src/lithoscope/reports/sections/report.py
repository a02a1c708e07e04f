"""A classification as tables and as a page."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import render
from lithoscope.store import Store
from lithoscope.thinsection.answers import UNSEEN, Answer, Classification, Slide
from lithoscope.thinsection.looks import Look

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
