"""`segment`: the joint mask, skeleton and overlay of any rock image."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from lithoscope.batch import Batch
from lithoscope.drillcore.reading.masks import trace_photo
from lithoscope.drillcore.reading.reader import READER_VERSION
from lithoscope.errors import InputError, Problem
from lithoscope.files import InputFile, Inputs, OutputFolder, PathLike, as_text, sha256_of
from lithoscope.images import Pixels, encode, find_images, image_size, read_image, shrunk
from lithoscope.inference.model import Model, open_model
from lithoscope.inference.thinning import Mask, thin
from lithoscope.jobs.segment_store import Record, claim_stems, picture_names, save_result
from lithoscope.joints.pictures import overlay
from lithoscope.joints.tracing import joint_mask
from lithoscope.reports.csv_files import csv_text, problems_csv
from lithoscope.reports.page import counted, render

DEFAULT_MODEL = "fast"
TABLES = ("joints.csv", "problems.csv")
COLUMNS = ("file", "mask", "width_px", "height_px", "joint_share", "trace_px", "read_as_core")
MOST_THUMBNAILS, THUMBNAIL_PX = 12, 640


@dataclass(frozen=True)
class SegmentedImage:
    """`joint_share` is the mask's part of the image, in per cent; `trace_px` counts the skeleton's pixels."""

    file: str
    mask: Path
    skeleton: Path
    overlay: Path
    size_px: tuple[int, int]
    joint_share: float
    trace_px: int
    read_as_core: bool

    def _repr_jpeg_(self) -> bytes:
        return encode(shrunk(read_image(self.overlay, THUMBNAIL_PX / max(self.size_px)), THUMBNAIL_PX))


@dataclass(frozen=True)
class SegmentedImages:
    out: Path
    images: tuple[SegmentedImage, ...]
    problems: tuple[Problem, ...]

    def summary(self) -> str:
        with_joints = sum(image.trace_px > 0 for image in self.images)
        core = sum(image.read_as_core for image in self.images)
        found = f"Segmented {counted(len(self.images), 'image')}; joints were found in {with_joints:,}."
        return found + f" {core:,} showed rows of core, and only those rows were traced." * (core > 0)

    def _repr_html_(self) -> str:
        shown = [(image, image._repr_jpeg_()) for image in self.images[:MOST_THUMBNAILS]]
        return render("notebook_segments.html", result=self, shown=shown)


def segment_joints(
    images: Inputs,
    out: PathLike,
    *,
    model: PathLike = DEFAULT_MODEL,
    whole: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> SegmentedImages:
    """Write each image's mask, skeleton and overlay to `out`. Those that are up to date are kept.

    Where a core model finds rows of core it traces only those, unless `whole` is set.
    """
    batch, opened = Batch(workers, cluster, progress), open_model(model, "joints", "trays")
    files = find_images(images)
    done, problems, stale = [], [], list[str]()
    with OutputFolder(out, "segment") as folder:
        folder.check_free(*TABLES)
        tasks = [(file, *claimed) for file, claimed in zip(files, claim_stems(folder, files), strict=True)]
        for (file, stem, stored), result in batch.run(partial(_segment, opened, whole), tasks, "Segmenting"):
            if isinstance(result, InputError):
                problems.append(Problem(file.name, str(result)))
                stale += picture_names(stem)
                continue
            record, pictures = result
            if pictures or record != stored:
                save_result(folder, stem, record, pictures)
            mask, skeleton, picture = (folder.path / name for name in picture_names(stem))
            figures = record.size_px, record.joint_share, record.trace_px, record.read_as_core
            done.append(SegmentedImage(file.name, mask, skeleton, picture, *figures))
        tables = zip(TABLES, (csv_text(COLUMNS, map(_row, done)), problems_csv(problems)), strict=True)
        folder.write_set(tables, old=[*TABLES, *stale])
    return SegmentedImages(folder.path, tuple(done), tuple(problems))


def _row(image: SegmentedImage) -> tuple[object, ...]:
    figures = *image.size_px, image.joint_share, image.trace_px, image.read_as_core
    return image.file, f"masks/{image.mask.name}", *figures


def trace_joints(pixels: Pixels, model: Model, whole: bool = False) -> tuple[Mask, Mask, bool]:
    """The mask, its skeleton, and whether they come from rows of core rather than from tiles."""
    if model.card.task == "trays" and not whole and (traced := trace_photo(pixels, model)):
        return traced[0] > 0, traced[1] > 0, True
    mask = joint_mask(pixels, model)
    return mask, thin(mask), False


def _segment(
    model: Model, whole: bool, task: tuple[InputFile, str, Record | None]
) -> tuple[Record, list[bytes]]:
    """No pictures come back when the stored ones stand."""
    file, _, stored = task
    size_px, checksum = image_size(file.path), sha256_of(file.path)
    source, method = as_text(str(file.path)), f"{model.fingerprint} {'whole' if whole else READER_VERSION}"
    if stored and (stored.checksum, stored.model) == (checksum, method):
        return replace(stored, source=source), []
    pixels = read_image(file.path)
    mask, skeleton, as_core = trace_joints(pixels, model, whole)
    share, trace_px = round(100 * int(np.count_nonzero(mask)) / mask.size, 3), int(np.count_nonzero(skeleton))
    pixels = overlay(pixels, mask, skeleton)
    pictures = [*(encode(plane * np.uint8(255), ".png") for plane in (mask, skeleton)), encode(pixels)]
    return Record(source, checksum, method, size_px, share, trace_px, as_core), pictures
