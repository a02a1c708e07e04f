"""A thin-section model's scores, as text, as tables and as a page."""

from collections.abc import Sequence

from lithoscope.errors import Problem
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import number, render
from lithoscope.thinsection.scores import Scores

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
