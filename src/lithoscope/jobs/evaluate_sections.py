"""Scoring a thin-section model on labelled images."""

from dataclasses import dataclass
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import OutputFolder
from lithoscope.inference.model import Model
from lithoscope.reports.sections import score_files, score_text
from lithoscope.tables import TableSummary
from lithoscope.thinsection.examples import Examples
from lithoscope.thinsection.head import load_head
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.looks import Looker
from lithoscope.thinsection.scores import Scores, try_head


@dataclass(frozen=True)
class SectionEvaluation:
    """`method` says what was scored, and how."""

    method: str
    by_image: Scores
    by_slide: Scores
    problems: tuple[Problem, ...]
    tables: tuple[TableSummary, ...] = ()

    def summary(self) -> str:
        return "\n".join([*map(str, self.tables), score_text(self.method, self.by_image, self.by_slide)])


def evaluate_sections(model: Model, data: Path, out: Path | None, batch: Batch) -> SectionEvaluation:
    """Score the model as it is. Images of classes that it never learned ought to be unknown."""
    head, labelled = load_head(model), read_labelled(data)
    looks = Looker.of(model).look_at([image.path for image in labelled.images], batch)
    looked, problems = [], list(labelled.problems)
    for image, look in zip(labelled.images, looks, strict=True):
        if isinstance(look, InputError):
            problems.append(Problem(image.file, str(look)))
        else:
            looked.append((image, look))
    if not looked:
        raise UsageError(f"No labelled image could be read. {problems[-1].file}: {problems[-1].problem}")
    method = f"Model {model.card.name}. Images were grouped into slides {labelled.grouping}. "
    by_image, by_slide = (Scores(tuple(trials)) for trials in try_head(head, looked))
    caution = _caution(model, {look.digest for _, look in looked})
    evaluation = SectionEvaluation(
        (method + caution).strip(), by_image, by_slide, tuple(problems), labelled.tables
    )
    if out:
        with OutputFolder(out, "evaluate sections") as folder:
            save_evaluation(folder, evaluation)
    return evaluation


def save_evaluation(out: OutputFolder, result: SectionEvaluation) -> None:
    files = score_files(result.method, result.by_image, result.by_slide, result.problems)
    out.write_set(files.items(), old=files)


def _caution(model: Model, digests: set[str]) -> str:
    learned = {example.digest for example in Examples.of(model).all}
    if not learned:
        sources = ", ".join(source.name for source in model.card.sources)
        return f"It learned from {sources}; on those, only --folds gives a fair score."
    if both := len(learned & digests):
        return f"It learned from {both} of these images, so the scores are too high. Use --folds."
    return ""
