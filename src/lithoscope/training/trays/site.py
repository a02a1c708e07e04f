"""Fitting a core model to one site's accepted trays."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from torch import Tensor

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.labels import TrayLabel
from lithoscope.drillcore.evaluation.scoring import Scores
from lithoscope.drillcore.reading.networks import HEAD, networks_of, tray_tokens
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder, file_of, sha256_of
from lithoscope.inference.model import CARD, Model, Source, open_model, save_model
from lithoscope.jobs.evaluate import score_photo
from lithoscope.jobs.log.store import photos_of, read_job
from lithoscope.training.loop import Checkpoint, Recipe, train
from lithoscope.training.networks.trays import BackboneHead, RowFinder, Tracer
from lithoscope.training.trays.bundle import finder_files, material_files, restored
from lithoscope.training.trays.losses import finder_losses, head_losses, tracer_losses, with_faces
from lithoscope.training.trays.photos import LabelledPhoto
from lithoscope.training.trays.replay import Batch, replayed
from lithoscope.training.trays.scene_samples import SceneSamples
from lithoscope.training.trays.strip_samples import StripSamples

Labelled = tuple[TrayLabel, Path]

DEFAULT_MINUTES = 4.0
EXPORT_S = 5
BATCH = 6
MOST_TRAYS = 200
# Few and gentle steps: a handful of trays is soon learned by heart.
RECIPE = Recipe(steps=400, learning_rate=4e-4, average_decay=0.98, freeze_batch_norm=True, keep_best=False)


@dataclass(frozen=True)
class SiteFit:
    """`before` and `after` are measured on trays that the model was not fitted to."""

    model: Model
    fitted_to: int
    before: Scores
    after: Scores

    def summary(self) -> str:
        better = self.after.sound_error < self.before.sound_error
        advice = "" if better else "\nIt is no better on these trays: accept more, or keep the earlier model."
        return (
            f"Fitted to {self.fitted_to} trays, and scored on {self.after.photos} others.\n"
            f"Before: {self.before}\nAfter:  {self.after}{advice}"
        )


def set_aside(trays: Sequence[Labelled], holes: Sequence[str]) -> tuple[list[Labelled], list[Labelled]]:
    """Trays to fit to, and about a quarter to score on: a whole hole, if there is one of that size."""
    if len(trays) < 2:
        raise UsageError(
            "Accept at least two trays in `lithoscope review`: one to fit to, and one to score on."
        )
    suitable = [hole for hole in sorted(set(holes)) if 0.15 <= holes.count(hole) / len(holes) <= 0.4]
    aside = [hole == suitable[-1] if suitable else index % 4 == 1 for index, hole in enumerate(holes)]
    fitted, scored = (
        [t for t, out in zip(trays, aside, strict=True) if out == side] for side in (False, True)
    )
    return fitted[:: -(-len(fitted) // MOST_TRAYS)], scored[:: -(-len(scored) * 10 // MOST_TRAYS)]


def fit_site(
    base: Model,
    fitted: Sequence[Labelled],
    scored: Sequence[Labelled],
    out: Path,
    minutes: float | None,
    seed: int,
) -> SiteFit:
    """The row finder is fitted too, if it is wrong on any of the trays."""
    started = time.monotonic()
    if out.resolve() == base.folder.resolve():
        raise UsageError(f"{out} is the model to start from. Choose another folder for the new one.")
    with OutputFolder(out, "train trays") as folder:
        folder.check_free(CARD, *base.card.files)
        before = _scores(base, scored)
        spare_s = time.monotonic() - started + EXPORT_S  # scoring is done again at the end
        rows_wrong = not all(score_photo(base, tray).rows_right for tray in fitted[:20])
        photos = [LabelledPhoto.load(*tray) for tray in fitted]
        left = max(0.02, (minutes or DEFAULT_MINUTES) - (time.monotonic() - started + spare_s) / 60)
        recipe = replace(RECIPE, minutes=left / (1 + rows_wrong), seed=seed)
        key = hashlib.sha256(repr((base.fingerprint, fitted, seed)).encode()).hexdigest()
        checkpoints = [
            Checkpoint(folder.state / f"{part}.safetensors", key) for part in ("material", "finder")
        ]
        files = {name: (base.folder / name).read_bytes() for name in base.card.files}
        files |= _fit_material(base, photos, recipe, checkpoints[0])
        if rows_wrong:
            files |= _fit_finder(base, photos, recipe, checkpoints[1])
        own = Source(f"{len(fitted)} accepted trays", "the user who fitted this model", "the user's own")
        card = replace(base.card, name=out.name, sources=(*base.card.sources, own), training={}, scores={})
        card = replace(
            card, about=f"{base.card.name}, fitted to {len(fitted)} trays of one site. {card.about}"
        )
        with TemporaryDirectory() as trial, OutputFolder(trial, "train trays") as trial_folder:
            after = _scores(save_model(trial_folder, card, files), scored)
        scores = {"trays set aside, before": asdict(before), "trays set aside, after": asdict(after)}
        model = save_model(folder, replace(card, scores=scores), files)
        for checkpoint in checkpoints:
            checkpoint.path.unlink(missing_ok=True)
    return SiteFit(model, len(fitted), before, after)


def _scores(model: Model, trays: Sequence[Labelled]) -> Scores:
    return Scores.over([score_photo(model, tray) for tray in trays])


def _fit_material(
    base: Model, photos: list[LabelledPhoto], recipe: Recipe, checkpoint: Checkpoint
) -> dict[str, bytes]:
    def tracer_loss(tracer: Tracer, batches: tuple[Batch, Batch], _: float) -> dict[str, Tensor]:
        return tracer_losses(tracer, *batches)[0]

    has_head = HEAD in base.card.files
    network = restored(BackboneHead(), base.folder) if has_head else restored(Tracer(), base.folder)
    strips = StripSamples(photos, rendered=1)
    batches = replayed(strips, BATCH, BATCH, workers=0) if has_head else with_faces(strips, BATCH, BATCH, 1)
    train(
        network,
        batches,
        partial(head_losses, networks_of(base)) if has_head else tracer_loss,
        recipe,
        checkpoint=checkpoint,
        title="Pieces",
    )
    return material_files(network)


def _fit_finder(
    base: Model, photos: list[LabelledPhoto], recipe: Recipe, checkpoint: Checkpoint
) -> dict[str, bytes]:
    """A finder that marks no rock is not worth fitting further: the bundled one takes its place."""
    settings = base.card.settings
    finder = restored(RowFinder(), (base if "tray_tokens" in settings else open_model("fast")).folder)
    backbone = networks_of(base).tray_backbone

    def tokens(images: Tensor) -> Tensor:
        assert backbone
        pictures = (255 * images).byte().permute(0, 2, 3, 1).cpu().numpy()
        return images.new_tensor(np.stack([tray_tokens(backbone, picture) for picture in pictures]))

    batches = replayed(SceneSamples(photos, ()), BATCH, BATCH, 0)
    train(
        finder,
        batches,
        partial(finder_losses, tokens if backbone else None),
        recipe,
        checkpoint=checkpoint,
        title="Rows",
    )
    return finder_files(finder, backbone is not None)


# The trays that a user accepted in a log, as labels.


def train_trays(log: Path, out: Path, start: str | None, minutes: float | None, seed: int) -> SiteFit:
    """Fit `start`, or else the model that made the log, to the log's accepted trays."""
    job = read_job(log)
    photos = job.log(photos_of(log, job), read_corrections(log)).photos
    accepted = list({photo.digest: photo for photo in photos if photo.accepted and photo.tray.rows}.values())
    for photo in accepted:
        if not file_of(photo.path).is_file() or not sha256_of(photo.path).startswith(photo.digest):
            raise UsageError(
                f"{photo.path} has moved or changed. Run `lithoscope log` again where it is now."
            )
    trays = [(as_label(photo), photo.path) for photo in accepted]
    fitted, scored = set_aside(trays, [photo.hole for photo in accepted])
    return fit_site(open_model(start or job.model, "trays"), fitted, scored, out, minutes, seed)


def as_label(photo: Photo) -> TrayLabel:
    scaled = zip(photo.tray.rows, photo.mm_per_px, strict=True)
    return TrayLabel.of(
        photo.name, photo.tray, (row.length_px * mm_per_px / 1000 for row, mm_per_px in scaled)
    )
