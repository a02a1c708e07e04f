"""Rebuilds the bundled core models: `python -m recipes.trays.rebuild DATA -o FOLDER`."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from lithoscope.batch import usable_cores
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos, read_labels
from lithoscope.drillcore.reading.networks import ADAPTERS, HEAD, TRACER
from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder, sha256_of, write_atomically
from lithoscope.images import find_images, read_image
from lithoscope.inference.model import Model, open_model, save_model
from lithoscope.training.loop import Checkpoint
from lithoscope.training.networks.trays import BackboneHead, RowFinder, Tracer
from lithoscope.training.trays.bundle import (
    finder_files,
    halved,
    material_files,
    restored,
    weights_name,
)
from lithoscope.training.trays.photos import LabelledPhoto, TracedStretch, read_stretches
from lithoscope.training.trays.scene_samples import SceneSamples
from recipes.trays.cards import GRADES, card_of, start_of
from recipes.trays.scores import scores_of
from recipes.trays.sources import SCENERY, SITES, folder_of, site_of, sites_among
from recipes.trays.stages import (
    Effort,
    Teacher,
    refine_tracer,
    refit_head,
    train_finder,
    train_teacher,
    train_tracer,
)

STEPS = {"tray": 5000, "backbone": 5000, "tracer": 8000, "joints": 3000, "head": 300}
# The stages that can go on from finished models.
LAST_STAGES = ("tray", "backbone", "joints", "head")


@dataclass(frozen=True)
class Rebuild:
    """With a `start`, a folder that holds both grades, only the last stages are run: those in `only`, if any.

    Each stage's weights are kept in `out` under a key of all that went into them, and are not trained again.
    """

    data: Path
    labels: Path
    traces: Path
    out: Path
    effort: Effort
    leave_out: Sequence[str] = ()
    start: Path | None = None
    only: Sequence[str] = ()
    empty: Path | None = None

    def __post_init__(self) -> None:
        if not set(self.only) <= set(LAST_STAGES if self.start else ()):
            raise UsageError(f"--only needs --start, and takes {', '.join(LAST_STAGES)}.")
        if unknown := sorted(set(self.leave_out) - set(SITES)):
            raise UsageError(f"There is no site {unknown[0]}. The sites are {', '.join(SITES)}.")
        for model in self.started.values():
            if seen := sorted(sites_among(model.card.sources) & set(self.leave_out)):
                raise UsageError(
                    f"{model.folder} has learned from {seen[0]}. To leave that out, give no --start."
                )

    @cached_property
    def started(self) -> dict[str, Model]:
        return (
            {grade: open_model(self.start.absolute() / grade, "trays") for grade in GRADES}
            if self.start
            else {}
        )

    @property
    def steps(self) -> dict[str, int]:
        return {stage: STEPS[stage] for stage in (self.only or LAST_STAGES if self.start else STEPS)}

    @cached_property
    def labelled(self) -> list[tuple[TrayLabel, Path, tuple[TracedStretch, ...]]]:
        folders, traced = (self.data / "tray-labels/train", self.labels), read_stretches(self.traces)
        # A photo's label in the later folder corrects that in the earlier.
        pairs = {pair[1]: pair for folder in folders for pair in labelled_photos(folder, self.data)}
        kept = (pair for pair in pairs.values() if site_of(pair[0].photo) not in self.leave_out)
        empty = {label.photo: label.rows for label in (read_labels(self.empty) if self.empty else ())}
        return [
            (replace(label, rows=label.rows + empty.get(label.photo, ())), path, traced.get(label.photo, ()))
            for label, path in kept
        ]

    @cached_property
    def photos(self) -> list[LabelledPhoto]:
        return [
            LabelledPhoto.load(label, path, folder_of(label.photo), traced)
            for label, path, traced in self.labelled
        ]

    @cached_property
    def key(self) -> str:
        photos = [(label, sha256_of(path), traced) for label, path, traced in self.labelled]
        starts = [model.fingerprint for model in self.started.values()]
        return hashlib.sha256(
            repr((photos, starts, STEPS, self.effort.minutes, self.effort.seed)).encode()
        ).hexdigest()[:16]

    def finder(self) -> RowFinder:
        def learn(steps: int, checkpoint: Checkpoint) -> RowFinder:
            scenery = [read_image(file.path, 0.5) for file in find_images(self.data / SCENERY)[::10]]
            finder = restored(RowFinder(), self.started["accurate"].folder) if self.start else RowFinder()
            scenes = SceneSamples(self.photos, scenery)
            return train_finder(finder, scenes, steps, self.effort, checkpoint)

        return self._stage("tray", RowFinder, learn)

    def teacher(self) -> Teacher:
        def learn(steps: int, checkpoint: Checkpoint) -> Teacher:
            teacher = Teacher.of(self.started["accurate"]) if self.start else Teacher()
            return train_teacher(teacher, self.photos, steps, self.effort, checkpoint)

        return self._stage("backbone", Teacher, learn)

    def tracer(self) -> Tracer:
        if self.start:
            return restored(Tracer(), self.started["fast"].folder)
        return self._stage(
            "tracer",
            Tracer,
            lambda steps, checkpoint: train_tracer(
                self.photos, self.teacher(), steps, self.effort, checkpoint
            ),
        )

    def refined(self) -> Tracer:
        def refine(steps: int, checkpoint: Checkpoint) -> Tracer:
            return refine_tracer(self.tracer(), self.photos, steps, self.effort, checkpoint)

        return self._stage("joints", Tracer, refine)

    def refitted(self, model: Model) -> BackboneHead:
        def refit(steps: int, checkpoint: Checkpoint) -> BackboneHead:
            return refit_head(model, self.photos, steps, self.effort, checkpoint)

        return self._stage("head", BackboneHead, refit)

    def save(self) -> None:
        sites = [site_of(label.photo) for label, *_ in self.labelled]
        for grade in GRADES:
            files = self._files(grade)
            card = card_of(grade, sites, self._training(grade), self.started.get(grade))
            with OutputFolder(self.out / grade, "train trays") as folder:
                if HEAD in files and "head" in self.steps:
                    files |= material_files(self.refitted(save_model(folder, card, files)))
                scores = scores_of(save_model(folder, card, files), self.data)
                save_model(folder, replace(card, scores=scores), files)

    def _files(self, grade: str) -> dict[str, bytes]:
        """Those of the start, if there is one, and over them those of each stage that is run."""
        start, is_accurate = self.started.get(grade), grade == "accurate"
        files = {name: (start.folder / name).read_bytes() for name in start.card.files} if start else {}
        if "tray" in self.steps:
            files |= finder_files(self.finder(), with_backbone=is_accurate)
        if "backbone" in self.steps and is_accurate:
            teacher = self.teacher()
            files |= material_files(teacher.head) | {ADAPTERS: halved(teacher.backbone.adapters())}
        if "joints" in self.steps:
            tracer = material_files(self.refined())
            files |= {TRACER: tracer[TRACER]} if is_accurate else tracer
        return files

    def _training(self, grade: str) -> dict[str, Any]:
        return {
            "started_from": start_of(self.started[grade]) if self.start else None,
            "steps": {
                stage: steps
                for stage, steps in self.steps.items()
                if grade == "accurate" or stage not in ("backbone", "head")
            },
            "most_minutes_a_stage": self.effort.minutes,
            "seed": self.effort.seed,
            "photos": len(self.labelled),
            "channels": sum(len(label.rows) for label, *_ in self.labelled),
            "drawn_traces": sum(len(each.traces) for *_, traced in self.labelled for each in traced),
            "sites_left_out": sorted(self.leave_out),
        }

    def _stage[Network: torch.nn.Module](
        self, name: str, kind: type[Network], train: Callable[[int, Checkpoint], Network]
    ) -> Network:
        folder = self.out / "stages" / self.key / name
        if not (path := folder / weights_name(kind)).exists():
            torch.manual_seed(self.effort.seed)
            checkpoint = Checkpoint(folder / "checkpoint.safetensors")
            write_atomically(path, halved(train(STEPS[name], checkpoint).state_dict()))
            checkpoint.path.unlink(missing_ok=True)
        return restored(kind(), folder)


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public photos and labels.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Gets the folders fast and accurate.")],
    start: Annotated[
        Path | None, typer.Option(help="A folder with the fast and accurate to start from.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="With --start, a stage to run; repeatable.")] = None,
    labels: Annotated[Path, typer.Option(help="More labels of those photos.")] = Path("labels/trays"),
    traces: Annotated[Path, typer.Option(help="Joints drawn on them.")] = Path("labels/traces"),
    empty: Annotated[Path, typer.Option(help="Their empty channels.")] = Path("labels/empty"),
    leave_out: Annotated[list[str] | None, typer.Option(help="A site to keep unseen; repeatable.")] = None,
    minutes: Annotated[float | None, typer.Option(help="The most for each stage.")] = None,
) -> None:
    workers = usable_cores() - 1 if torch.cuda.is_available() else 0
    try:
        Rebuild(
            data, labels, traces, out, Effort(minutes, workers), leave_out or (), start, only or (), empty
        ).save()
    except UsageError as error:
        raise typer.BadParameter(str(error)) from error


if __name__ == "__main__":
    typer.run(main)
