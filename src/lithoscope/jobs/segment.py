"""`segment`: the joints in any rock images, as masks, as lines and in a report."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from lithoscope.batch import Batch
from lithoscope.drillcore.reading.masks import core_mask
from lithoscope.drillcore.reading.reader import READER_VERSION
from lithoscope.drillcore.records.options import length_m
from lithoscope.errors import InputError, Problem
from lithoscope.files import InputFile, Inputs, OutputFolder, PathLike, as_text, sha256_of
from lithoscope.images import Pixels, encode, find_images, image_size, read_image
from lithoscope.inference.model import Model, open_model
from lithoscope.inference.thinning import Mask
from lithoscope.joints.measures import Jointing, Scanline, SegmentedImage
from lithoscope.joints.polylines import Trace, traces_of
from lithoscope.joints.tracing import joint_mask, overlay
from lithoscope.reports.csv_files import problems_csv
from lithoscope.reports.joints import joints_csv, joints_page, sets_csv, traces_csv, traces_geojson
from lithoscope.reports.page import counted, render
from lithoscope.store import Store

DEFAULT_MODEL = "fast"
SUMMARIES = ("joints.csv", "traces.csv", "trace_sets.csv", "report.html", "problems.csv")
MOST_THUMBNAILS = 12
FINEST_PIXEL_M, COARSEST_PIXEL_M = 1e-6, 100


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
        shown = [(image, image.thumbnail()) for image in self.images[:MOST_THUMBNAILS]]
        return render("notebook_segments.html", result=self, shown=shown)


def segment_joints(
    images: Inputs,
    out: PathLike,
    *,
    model: PathLike = DEFAULT_MODEL,
    whole: bool = False,
    pixel_size: str | float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> SegmentedImages:
    """Write each image's mask, skeleton, overlay and traces to `out`. Those that are up to date are kept.

    Where a core model finds rows of core it traces only those, unless `whole` is set.
    A `pixel_size` has its unit, as in "2mm", or is a number of millimetres.
    """
    batch, opened = Batch(workers, cluster, progress), open_model(model, "joints", "trays")
    mm_per_px, files = _mm_per_px(pixel_size), find_images(images)
    done, problems, stale = [], [], list[str]()
    with OutputFolder(out, "segment") as folder:
        folder.check_free(*SUMMARIES)
        tasks = [(file, *claimed) for file, claimed in zip(files, claim_stems(folder, files), strict=True)]
        results = batch.run(partial(segment_image, opened, whole), tasks, "Segmenting")
        for (file, stem, stored), result in results:
            if isinstance(result, InputError):
                problems.append(Problem(file.name, str(result)))
                stale += [*picture_names(stem), geojson_name(stem)]
                continue
            record, pictures = result
            if pictures or record != stored:
                save_result(folder, stem, record, pictures)
            done.append(_measured(folder, file.name, stem, record, mm_per_px))
        page = joints_page(done, problems, opened.card.name)
        summaries = joints_csv(done), traces_csv(done), sets_csv(done), page, problems_csv(problems)
        folder.write_set(zip(SUMMARIES, summaries, strict=True), old=[*SUMMARIES, *stale])
    return SegmentedImages(folder.path, tuple(done), tuple(problems))


def _mm_per_px(pixel_size: str | float | None) -> float | None:
    if pixel_size is None:
        return None
    return 1000 * length_m(pixel_size, "--pixel-size", FINEST_PIXEL_M, COARSEST_PIXEL_M, "mm")


def _measured(
    out: OutputFolder, file: str, stem: str, record: Record, mm_per_px: float | None
) -> SegmentedImage:
    """The traces are written on every run, since the pixel's size may have changed."""
    jointing = Jointing.of(record.traces, record.area_px, mm_per_px, record.axes)
    geojson = out.write(geojson_name(stem), traces_geojson(file, record.traces, jointing))
    mask, skeleton, overlay = (out.path / name for name in picture_names(stem))
    figures = record.size_px, record.joint_share, record.trace_px, record.read_as_core
    return SegmentedImage(file, mask, skeleton, overlay, geojson, *figures, jointing)


# The joints of one image, be it of core or of a rock face.

# A shorter mark on a face is a pit or a grain.
SHORTEST_JOINT_PX = 64


@dataclass(frozen=True)
class Traced:
    """Joints were sought in `area_px`: the solid core if the image was read `as_core`, or else all of it."""

    mask: Mask
    skeleton: Mask
    traces: list[Trace]
    area_px: float
    as_core: bool
    axes: tuple[Scanline, ...] = ()


def trace_joints(pixels: Pixels, model: Model, whole: bool = False) -> Traced:
    if model.card.task == "trays" and not whole and (core := core_mask(pixels, model)):
        return Traced(core.mask, *traces_of(core.mask, core.shortest_px), core.area_px, True, core.axes)
    mask = joint_mask(pixels, model)
    shortest_px = SHORTEST_JOINT_PX if model.card.task == "trays" else 0  # a user's model has its own idea
    return Traced(mask, *traces_of(mask, shortest_px), mask.size, False)


def segment_image(
    model: Model, whole: bool, task: tuple[InputFile, str, Record | None]
) -> tuple[Record, list[bytes]]:
    """No pictures come back when the stored ones stand."""
    file, _, stored = task
    size_px, checksum = image_size(file.path), sha256_of(file.path)
    source, method = as_text(str(file.path)), f"{model.fingerprint} {'whole' if whole else READER_VERSION}"
    if stored and (stored.checksum, stored.model) == (checksum, method):
        return replace(stored, source=source), []
    pixels = read_image(file.path)
    traced = trace_joints(pixels, model, whole)
    mask, skeleton = traced.mask, traced.skeleton
    share, trace_px = round(100 * int(np.count_nonzero(mask)) / mask.size, 3), int(np.count_nonzero(skeleton))
    pixels = overlay(pixels, mask, skeleton)
    pictures = [*(encode(plane * np.uint8(255), ".png") for plane in (mask, skeleton)), encode(pixels)]
    figures = share, trace_px, traced.as_core, traced.area_px, tuple(traced.traces), traced.axes
    return Record(source, checksum, method, size_px, *figures), pictures


# Which input each of `segment`'s results belongs to, and whether it is up to date.

LONGEST_STEM_BYTES = 230


@dataclass(frozen=True)
class Record:
    """An empty `model` means that the pictures are not all written. Traces were sought in `area_px`.

    `axes` run along the solid core, if there is any.
    """

    source: str
    checksum: str
    model: str
    size_px: tuple[int, int]
    joint_share: float
    trace_px: int
    read_as_core: bool
    area_px: float
    traces: tuple[Trace, ...]
    axes: tuple[Scanline, ...]


def picture_names(stem: str) -> tuple[str, str, str]:
    return f"masks/{stem}.png", f"skeletons/{stem}.png", f"overlays/{stem}.jpg"


def geojson_name(stem: str) -> str:
    return f"traces/{stem}.geojson"


def result_stems(files: Sequence[InputFile]) -> list[str]:
    """Each file's stem; where that is shared, with its folder or its extension too."""
    plain = [as_text(file.path.stem) for file in files]
    fuller = [str(PurePosixPath(file.name).with_suffix("")).replace("/", "_") for file in files]
    fullest = [file.name.replace("/", "_") for file in files]
    stems = plain
    for longer in (
        fuller,
        fullest,
        [_marked(stem, file.path) for stem, file in zip(plain, files, strict=True)],
    ):
        stems = [_shortened(stem) for stem in stems]
        uses = Counter(stem.casefold() for stem in stems)
        stems = [
            stem if uses[stem.casefold()] == 1 else other for stem, other in zip(stems, longer, strict=True)
        ]
    return stems


def _shortened(stem: str) -> str:
    return stem.replace("\\", "_").encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")


def _marked(stem: str, path: Path) -> str:
    return f"{_shortened(stem)}_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"


def claim_stems(out: OutputFolder, files: Sequence[InputFile]) -> Iterator[tuple[str, Record | None]]:
    """Each file's stem and last record. A stem that an earlier job gave to another image stays its."""
    for file, stem in zip(files, result_stems(files), strict=True):
        record = _records(out).get(stem.casefold())
        if record and not _is_of(record, file.path):
            stem = _marked(stem, file.path)
            record = _records(out).get(stem.casefold())
        out.check_free(*picture_names(stem), geojson_name(stem))
        whole = all((out.path / name).is_file() for name in picture_names(stem))
        yield stem, record if whole else None


def save_result(out: OutputFolder, stem: str, record: Record, pictures: Sequence[bytes]) -> None:
    """With no `pictures`, those on the disk stand."""
    if pictures:
        _records(out).put(stem.casefold(), replace(record, model=""))
        for name, picture in zip(picture_names(stem), pictures, strict=True):
            out.write(name, picture)
    _records(out).put(stem.casefold(), record)


def _records(out: OutputFolder) -> Store[Record]:
    remedy = "Delete it, and its image will be segmented again."
    return Store(out.state / "segments", Record, [_without_traces, _without_axes], remedy)


def _without_traces(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has no traces, so its image keeps its stem and is segmented again."""
    return fields | {"model": "", "area_px": 0, "traces": []}


def _without_axes(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 2 does not say where the core lay, so an image of core is segmented again."""
    return fields | {"axes": [], "model": "" if fields["read_as_core"] else fields["model"]}


def _is_of(record: Record, path: Path) -> bool:
    """The same file, perhaps edited; or the same picture, perhaps moved."""
    with suppress(OSError):
        return record.source == as_text(str(path)) or record.checksum == sha256_of(path)
    return False
