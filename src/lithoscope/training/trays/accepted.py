"""The trays that a user accepted in a log, as labels."""

from pathlib import Path

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.evaluation.labels import TrayLabel
from lithoscope.drillcore.records.photo import Photo
from lithoscope.errors import UsageError
from lithoscope.files import file_of, sha256_of
from lithoscope.inference.model import open_model
from lithoscope.jobs.log_store import photos_of, read_job
from lithoscope.training.trays.site import SiteFit, fit_site, set_aside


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
