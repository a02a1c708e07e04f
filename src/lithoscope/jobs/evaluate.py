"""Scoring any model: its task, and the kind of labels, decide how."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import TrayLabel, holds_tray_labels, labelled_photos
from lithoscope.drillcore.evaluation.scoring import Scores, TrayScore, score_tray
from lithoscope.drillcore.reading.reader import prepare, read_photo
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import InputFile, OutputFolder, PathLike, check_owner
from lithoscope.images import encode, read_image
from lithoscope.inference.model import Model, open_model
from lithoscope.jobs.evaluate_sections import SectionEvaluation, evaluate_sections
from lithoscope.jobs.segment import result_stems, trace_joints
from lithoscope.joints.drawings import Drawing
from lithoscope.joints.examples import Example, checksum_of, find_examples, learned_checksums, usable_mask
from lithoscope.joints.scores import PER_IMAGE, Overlap, described, summarise
from lithoscope.joints.tracing import error_picture
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import counted

type Evaluation = TrayEvaluation | JointEvaluation | SectionEvaluation


def evaluate_model(
    name: PathLike,
    data: Path,
    photos: Path | None,
    out: Path | None,
    batch: Batch,
    classes: Sequence[str] = (),
) -> Evaluation:
    """A core model is scored on tray labels or, since it traces joints too, on masks."""
    model = open_model(name)
    if model.card.task == "sections":
        check_owner(out, "evaluate sections")
        return evaluate_sections(model, data, out, batch)
    if model.card.task == "trays" and holds_tray_labels(data):
        check_owner(out, "evaluate trays")
        return evaluate_trays(model, data, photos, out, batch)
    return evaluate_joints(model, data, out, batch, classes)


# Scoring a core model on photos with centre-line labels.

COLUMNS = ("photo", "rows_right", "labelled_sound_share", "sound_error", "rock_error", "f1", "sound_bias")


@dataclass(frozen=True)
class TrayEvaluation:
    trays: tuple[TrayScore, ...]
    problems: tuple[Problem, ...]

    @property
    def scores(self) -> Scores:
        return Scores.over(self.trays)

    def summary(self) -> str:
        lines = [
            f"{tray.photo[-44:]:44}  rows {'right' if tray.rows_right else 'WRONG'}  sound share "
            f"{tray.labelled_share:3.0f}, error {tray.sound_bias:+z5.1f}  F1 {tray.ends.f1:.2f}"
            for tray in self.trays
        ]
        return "\n".join([*lines, f"In all: {self.scores}"])


def evaluate_trays(
    model: Model, labels: Path, photos: Path | None, out: Path | None, batch: Batch
) -> TrayEvaluation:
    """Score against the JSON files in `labels`, whose photos are under `photos`, or beside them."""
    pairs = labelled_photos(labels, photos or labels)
    prepare(model)
    trays, problems = [], []
    for (label, _), score in batch.run(partial(score_photo, model), pairs, "Scoring"):
        if isinstance(score, InputError):
            problems.append(Problem(label.photo, str(score)))
        else:
            trays.append(score)
    if not trays:
        raise UsageError(f"No labelled photo could be read. {problems[0].file}: {problems[0].problem}")
    if out:
        lines = (
            (
                t.photo,
                t.rows_right,
                *(
                    round(v, 2)
                    for v in (t.labelled_share, t.sound_error, t.rock_error, t.ends.f1, t.sound_bias)
                ),
            )
            for t in trays
        )
        with OutputFolder(out, "evaluate trays") as folder:
            tables = {"scores.csv": csv_text(COLUMNS, lines), "problems.csv": problems_csv(problems)}
            folder.write_set(tables.items(), old=tables)
    return TrayEvaluation(tuple(trays), tuple(problems))


def score_photo(model: Model, labelled: tuple[TrayLabel, Path]) -> TrayScore:
    label, path = labelled
    tray = read_photo(path, model)[0].tray
    if tray.size_px != label.size:
        raise InputError(
            "The photo is {} x {} pixels, and its label is for {} x {}.".format(*tray.size_px, *label.size)
        )
    return score_tray(tray, label)


# Scoring a model's joint masks against labelled images.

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
