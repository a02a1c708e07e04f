"""Scoring a model's joint masks against labelled images."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import InputFile, OutputFolder
from lithoscope.images import encode, read_image
from lithoscope.inference.model import Model
from lithoscope.jobs.segment import result_stems, trace_joints
from lithoscope.joints.drawings import Drawing
from lithoscope.joints.examples import Example, checksum_of, find_examples, learned_checksums, usable_mask
from lithoscope.joints.scores import PER_IMAGE, Overlap, described, summarise
from lithoscope.joints.tracing import error_picture
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import counted

TABLES = ("scores.csv", "problems.csv")


@dataclass(frozen=True)
class JointEvaluation:
    """`learned_from` counts the images that were left out because the model has seen them."""

    images: tuple[tuple[str, Overlap], ...]
    learned_from: int
    problems: tuple[Problem, ...]
    notes: tuple[str, ...] = ()

    @property
    def scores(self) -> dict[str, float]:
        return summarise([overlap for _, overlap in self.images])

    def summary(self) -> str:
        seen = f", leaving out {self.learned_from:,} that the model learned from" * (self.learned_from > 0)
        return "\n".join(
            [*self.notes, f"On {counted(len(self.images), 'image')}{seen}:", described(self.scores)]
        )


def evaluate_joints(
    model: Model, data: Path, out: Path | None, batch: Batch, classes: Sequence[str] = ()
) -> JointEvaluation:
    """Score on the images under `data`'s test/, or else on all. With `out`, draw each one's errors."""
    examples, problems = find_examples(
        data, classes or (model.card.classes if model.card.task == "joints" else ())
    )
    examples = [example for example in examples if example.part == "test"] or examples
    learned = learned_checksums(model)
    unseen = [example for example in examples if not _is_among(example, learned)]
    if not unseen:
        raise UsageError(f"The model learned from every image in {data}. Score it on others.")
    stems = result_stems([InputFile(example.image, example.name) for example in unseen])
    pictures, scored = [f"errors/{stem}.jpg" for stem in stems], []
    with OutputFolder(out, "evaluate joints") if out else nullcontext() as folder:
        if folder:
            folder.check_free(*TABLES, *pictures)
            folder.remove(*TABLES, *(name for name in folder.made() if name.startswith("errors/")))
        results = batch.run(partial(_score, model, out is not None), unseen, "Scoring")
        for (example, result), name in zip(results, pictures, strict=True):
            if isinstance(result, InputError):
                problems.append(Problem(example.name, str(result)))
                continue
            scored.append((example.name, result[0]))
            if folder:
                folder.write(name, result[1])
        if not scored:
            raise UsageError(f"No labelled image could be read. {problems[-1].file}: {problems[-1].problem}")
        if folder:
            rows = ((name, *(round(getattr(o, score), 4) for score in PER_IMAGE)) for name, o in scored)
            folder.write("scores.csv", csv_text(("file", *PER_IMAGE), rows))
            folder.write("problems.csv", problems_csv(problems))
    notes = examples[0].classes.notes()
    if blank := sum(isinstance(example.label, Drawing) and not example.label.shapes for example in unseen):
        notes.append(f"Taken to have no joint, since nothing is drawn: {counted(blank, 'image')}.")
    return JointEvaluation(tuple(scored), len(examples) - len(unseen), tuple(problems), tuple(notes))


def _is_among(example: Example, checksums: set[str]) -> bool:
    try:
        return bool(checksums) and checksum_of(example) in checksums
    except OSError:  # scoring will report it
        return False


def _score(model: Model, draw: bool, example: Example) -> tuple[Overlap, bytes]:
    pixels, drawn = read_image(example.image), usable_mask(example)
    predicted = trace_joints(pixels, model).mask
    return Overlap.of(predicted, drawn), encode(error_picture(pixels, drawn, predicted)) if draw else b""
