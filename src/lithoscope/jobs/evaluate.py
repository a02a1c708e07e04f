"""Scoring any model: its task, and the kind of labels, decide how."""

from collections.abc import Sequence
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.drillcore.evaluation.labels import holds_tray_labels
from lithoscope.files import PathLike, check_owner
from lithoscope.inference.model import open_model
from lithoscope.jobs.evaluate_joints import JointEvaluation, evaluate_joints
from lithoscope.jobs.evaluate_sections import SectionEvaluation, evaluate_sections
from lithoscope.jobs.evaluate_trays import TrayEvaluation, evaluate_trays

Evaluation = TrayEvaluation | JointEvaluation | SectionEvaluation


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
