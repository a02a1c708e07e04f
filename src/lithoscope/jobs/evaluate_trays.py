"""Scoring a core model on photos with centre-line labels."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos
from lithoscope.drillcore.evaluation.scoring import Scores, TrayScore, score_tray
from lithoscope.drillcore.reading.reader import prepare, read_photo
from lithoscope.errors import InputError, Problem, UsageError
from lithoscope.files import OutputFolder
from lithoscope.inference.model import Model
from lithoscope.reports.csv_files import csv_text, problems_csv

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
