"""Rebuilds the bundled core models: `python -m lithoscope.training.trays.rebuild DATA -o FOLDER`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import torch
import typer

from lithoscope.batch import usable_cores
from lithoscope.drillcore.evaluation.labels import TrayLabel, labelled_photos
from lithoscope.drillcore.reading.networks import ADAPTERS, TRACER
from lithoscope.drillcore.reading.profile import CLASSES
from lithoscope.drillcore.reading.strips import CORE_PX, HEIGHT_PX
from lithoscope.files import OutputFolder, write_atomically
from lithoscope.images import find_images, read_image
from lithoscope.inference.card import Card
from lithoscope.inference.model import save_model
from lithoscope.training.networks.finder import RowFinder
from lithoscope.training.networks.profile import Tracer
from lithoscope.training.trays.bundle import (
    Network,
    finder_files,
    halved,
    material_files,
    restored,
    weights_name,
)
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.sources import SCENERY, folder_of, site_of, sources_of
from lithoscope.training.trays.stages import Effort, Teacher, train_finder, train_teacher, train_tracer

FINDER_STEPS, TEACHER_STEPS, TRACER_STEPS = 10000, 2500, 8000
HEAD_VOTE = 0.6
LIMITS = (
    "It learned from {photos} photos of {sites} sites, labelled by a model and checked by no geologist, "
    "and from rendered core. It cannot tell a natural break from a mechanical one, or sound rock from weak."
)


@dataclass(frozen=True)
class Rebuild:
    """Each stage's weights are kept in `out`, and a stage that is there already is not trained again."""

    data: Path
    labels: Path
    out: Path
    effort: Effort
    leave_out: Sequence[str] = ()

    @cached_property
    def labelled(self) -> list[tuple[TrayLabel, Path]]:
        folders = self.data / "tray-labels/train", self.labels
        pairs = (pair for folder in folders for pair in labelled_photos(folder, self.data))
        return [(label, path) for label, path in pairs if site_of(label.photo) not in self.leave_out]

    @cached_property
    def photos(self) -> list[LabelledPhoto]:
        return [LabelledPhoto.load(label, path, folder_of(label.photo)) for label, path in self.labelled]

    def finder(self) -> RowFinder:
        scenery = [read_image(file.path, 0.5) for file in find_images(self.data / SCENERY)[::10]]
        return self._stage(RowFinder, lambda: train_finder(self.photos, scenery, FINDER_STEPS, self.effort))

    def teacher(self) -> Teacher:
        return self._stage(Teacher, lambda: train_teacher(self.photos, TEACHER_STEPS, self.effort))

    def tracer(self) -> Tracer:
        return self._stage(
            Tracer, lambda: train_tracer(self.photos, self.teacher(), TRACER_STEPS, self.effort)
        )

    def save(self) -> None:
        sites = {site_of(label.photo) for label, _ in self.labelled}
        limits = LIMITS.format(photos=len(self.labelled), sites=len(sites))
        fast = Card(
            task="trays",
            name="fast",
            network="a U-Net row finder, and BATNet-Lite with a head for material",
            about=f"Finds rows, pieces and joints in core photos, with nothing to download. {limits}",
            classes=CLASSES,
            settings={"core_px": CORE_PX, "strip_height_px": HEIGHT_PX},
            sources=sources_of(sites),
        )
        accurate = replace(
            fast,
            name="accurate",
            network="a U-Net row finder, BATNet-Lite, and a head on DINOv2-small with low-rank adapters",
            about=f"Finds rows, pieces and joints in core photos. DINOv2 is fetched on first use. {limits}",
            settings=fast.settings | {"head_vote": HEAD_VOTE},
        )
        teacher = self.teacher()
        finder, tracer = finder_files(self.finder()), material_files(self.tracer())
        backbone = {ADAPTERS: halved(teacher.backbone.adapters()), **material_files(teacher.head)}
        for card, content in (
            (fast, finder | tracer),
            (accurate, finder | backbone | {TRACER: tracer[TRACER]}),
        ):
            with OutputFolder(self.out / card.name, "train trays") as folder:
                save_model(folder, card, content)

    def _stage(self, kind: type[Network], train: Callable[[], Network]) -> Network:
        path = self.out / weights_name(kind)
        if not path.exists():
            torch.manual_seed(self.effort.seed)
            write_atomically(path, halved(train().state_dict()))
        return restored(kind(), self.out)


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public photos and labels.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Gets the folders fast and accurate.")],
    labels: Annotated[Path, typer.Option(help="More labels of those photos.")] = Path("labels/trays"),
    leave_out: Annotated[list[str] | None, typer.Option(help="A site to keep unseen; repeatable.")] = None,
    minutes: Annotated[float | None, typer.Option(help="The most for each of the three stages.")] = None,
) -> None:
    workers = usable_cores() - 1 if torch.cuda.is_available() else 0
    Rebuild(data, labels, out, Effort(minutes, workers), leave_out or ()).save()


if __name__ == "__main__":
    typer.run(main)
