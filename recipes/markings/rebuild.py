"""Rebuilds the bundled markings model: `python -m recipes.markings.rebuild DATA -o FOLDER`."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

from lithoscope import __version__
from lithoscope.drillcore.reading.marking_maps import HEIGHT_PX, MARKER_KINDS, NETWORK
from lithoscope.drillcore.reading.markings import each_marker_once
from lithoscope.drillcore.reading.strips import CORE_PX
from lithoscope.drillcore.records.tray import Row
from lithoscope.files import OutputFolder
from lithoscope.inference.model import Card, Model, Source, open_model, save_model
from lithoscope.inference.session import Session
from lithoscope.training.export import to_onnx
from lithoscope.training.loop import Checkpoint
from lithoscope.training.trays.bundle import halved, restored, weights_name
from recipes.markings.fitting import BATCH, fit
from recipes.markings.labels import PhotoLabel, read_marker_labels
from recipes.markings.network import ENCODER, MarkingsNet
from recipes.markings.samples import MarkingSamples
from recipes.markings.scoring import marker_scores
from recipes.markings.strips import read_labelled, real_strips
from recipes.trays.cards import start_of
from recipes.trays.sources import site_of, sources_of

STEPS, RENDERED_ROWS, KEPT_BACK = 9000, 800, "S-DD-201"
ENCODER_SOURCE = Source(
    f"timm/{ENCODER}, first stages, fine-tuned", "Qin et al. 2024; Ross Wightman", "Apache-2.0"
)
ABOUT = (
    "Finds run blocks and tags, sample tickets, spacers, written depths, loggers' Xs and ink along a row "
    "of core. It learned from {photos} photos of {sites} sites, "
    "labelled by a model and checked by no geologist, and from rendered rows. Most of the real markers are "
    "of one site, and every X was rendered."
)


def rebuild(
    data: Path,
    labels: Sequence[PhotoLabel],
    out: OutputFolder,
    steps: int,
    kept_back: str,
    start: Model | None = None,
) -> Model:
    """From `start`, or from ImageNet's weights. A stopped run with the same arguments goes on."""
    taught, core_model = [label for label in labels if kept_back not in label.photo], open_model("fast")
    torch.manual_seed(0)
    strips = [strip for label in taught for strip in real_strips(label, data, core_model)]
    samples = MarkingSamples(strips, RENDERED_ROWS, np.random.default_rng(0))
    network = restored(MarkingsNet(pretrained=False), start.folder) if start else MarkingsNet()
    training: dict[str, Any] = {
        "version": __version__,
        "started_from": start_of(start) if start else None,
        "steps": steps,
        "samples_a_step": BATCH,
        "photos": len(taught),
        "rendered_rows": RENDERED_ROWS,
    }
    key = hashlib.sha256(repr((taught, training, core_model.fingerprint)).encode()).hexdigest()
    fit(network, samples, steps, Checkpoint(out.state / "checkpoint.safetensors", key))

    examples = [torch.rand(2, 3, HEIGHT_PX, 256), torch.rand(1, 3, HEIGHT_PX, 400)]
    graph = to_onnx(network, examples, ["maps"], {0: "n", 3: "width"}, half=True, quick=True)
    unseen = [label for label in labels if label not in taught]
    scores = marker_scores([(_read(label, data, core_model, Session(graph)), label) for label in unseen])
    files = {NETWORK: graph, weights_name(MarkingsNet): halved(network.state_dict())}
    return save_model(out, _card(taught, training, {f"{kept_back}, kept back": scores}), files)


def _read(label: PhotoLabel, data: Path, core_model: Model, network: Session) -> tuple[Row, ...]:
    return each_marker_once([each.row for each in read_labelled(label, data, core_model, network)[1]])


def _card(taught: Sequence[PhotoLabel], training: dict[str, Any], scores: dict[str, object]) -> Card:
    sites = {site_of(label.photo) for label in taught}
    photos = (source for source in sources_of(sites) if source.name.endswith("model-labelled"))
    return Card(
        task="markings",
        name="markings",
        network="the first stages of MobileNetV4, and a decoder",
        about=ABOUT.format(photos=len(taught), sites=len(sites)),
        classes=(*MARKER_KINDS, "no marker", "stands", "cross", "ink"),
        settings={"core_px": CORE_PX, "strip_height_px": HEIGHT_PX},
        sources=(*photos, ENCODER_SOURCE),
        training=training,
        scores=scores,
    )


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public photos.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model's folder.")],
    labels: Annotated[Path, typer.Option(help="Marker labels of those photos.")] = Path("labels/markers"),
    keep_back: Annotated[str, typer.Option(help="Score on the photos whose paths hold this.")] = KEPT_BACK,
    start: Annotated[Path | None, typer.Option(help="A markings model to start from.")] = None,
    steps: int = STEPS,
) -> None:
    started = open_model(start.absolute(), "markings") if start else None
    with OutputFolder(out, "train trays") as folder:
        print(rebuild(data, read_marker_labels(labels), folder, steps, keep_back, started).card.scores)


if __name__ == "__main__":
    typer.run(main)
