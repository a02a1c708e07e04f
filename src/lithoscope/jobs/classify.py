"""Naming thin sections: from photomicrographs to one answer for each slide."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError, require_extra
from lithoscope.files import InputFile, Inputs, OutputFolder, PathLike
from lithoscope.images import find_images
from lithoscope.inference.model import Model, open_model
from lithoscope.inference.session import Floats
from lithoscope.jobs.explain_sections import FOLDER, explained
from lithoscope.reports.page import counted, render
from lithoscope.reports.sections.report import LABELS_TABLE, NAMES, section_files
from lithoscope.tables import TableSummary, problems_of
from lithoscope.thinsection.answers import UNKNOWN, Classification, SectionImage, Slide
from lithoscope.thinsection.backbone import backbone_key, open_backbone
from lithoscope.thinsection.examples import Examples
from lithoscope.thinsection.head import load_head
from lithoscope.thinsection.labels import slides_from_table
from lithoscope.thinsection.looks import Looker, look_store
from lithoscope.thinsection.slides import DESCRIPTIONS, Grouping, group_slides, how_grouped
from lithoscope.thinsection.store import classification_file, read_reviews, with_reviews
from lithoscope.thinsection.views import pooled

DEFAULT_MODEL = "sections"


@dataclass(frozen=True, repr=False)
class ClassifiedSections(Classification):
    tables: tuple[TableSummary, ...] = ()

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def _repr_html_(self) -> str:
        return render("section_table.html", slides=self.slides, linked=False)

    def summary(self) -> str:
        unknown = sum(slide.label == UNKNOWN for slide in self.slides)
        extent = f"{counted(len(self.slides), 'slide')} in {counted(len(self.images), 'image')}"
        return f"{extent}: {len(self.slides) - unknown:,} named, {unknown:,} unknown"


def classify_sections(
    images: Inputs,
    out: PathLike | None = None,
    *,
    model: PathLike = DEFAULT_MODEL,
    slides: Grouping | PathLike = "name",
    explain: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> ClassifiedSections:
    """Name the rock of each slide, or answer "unknown". With `out`, write the tables and the report.

    `slides` says which images belong together: "name", "numbered", "folder", "image", or a table of
    file and slide.
    """
    batch, opened, files = (
        Batch(workers, cluster, progress),
        open_model(model, "sections"),
        find_images(images),
    )
    names, grouping, tables = _slide_names(files, slides)
    if explain:
        require_extra("explain", "shap")
        if out is None:
            raise UsageError("Explanations are pictures, and need a folder: give out.")
    with OutputFolder(out, "classify") if out is not None else nullcontext() as folder:
        reviews = read_reviews(folder.path) if folder else {}
        if folder:
            folder.check_free(*NAMES, *([LABELS_TABLE] if reviews else []))
        result = with_reviews(_classify(files, names, grouping, opened, folder, batch), reviews)
        result = replace(result, problems=(*problems_of(tables), *result.problems))
        if folder:
            result = explained(result, opened, folder, batch) if explain else result
            write_results(folder, result, classification_file(result))
    return ClassifiedSections(
        **{field.name: getattr(result, field.name) for field in fields(result)}, tables=tables
    )


def write_results(out: OutputFolder, result: Classification, *more: tuple[str, bytes | str]) -> None:
    """Put the tables, the report and `more` in the place of the last ones, and drop stale explanations."""
    pictures = [image.explanation for image in result.images if image.explanation]
    current = {name for picture in pictures for name in (picture.shap, picture.routes)}
    stale = [name for name in out.made() if name.startswith(f"{FOLDER}/") and name not in current]
    looks = look_store(out.state / result.backbone)
    out.write_set([*section_files(result, looks, out.path), *more], old=[*NAMES, LABELS_TABLE, *stale])


def _classify(
    files: Sequence[InputFile],
    names: Sequence[str],
    grouping: str,
    model: Model,
    out: OutputFolder | None,
    batch: Batch,
) -> Classification:
    head, examples = load_head(model), Examples(model)
    store = look_store(out.state / backbone_key(model)) if out else None
    looks = Looker(partial(open_backbone, model), store).look_at([file.path for file in files], batch)
    views: dict[str, list[tuple[InputFile, str, Floats]]] = defaultdict(list)
    problems, first = [], dict[str, tuple[str, str]]()
    for file, name, look in zip(files, names, looks, strict=True):
        if isinstance(look, InputError) or not name:
            problems.append(Problem(file.name, str(look) if name else "The table gives it no slide."))
            continue
        views[name].append((file, look.digest, pooled(look.features)))
        twin, twins_slide = first.setdefault(look.digest, (file.name, name))
        if twins_slide != name:
            problems.append(Problem(file.name, f"It is the same picture as {twin}, of slide {twins_slide}."))
    answered = []
    for name, seen in views.items():
        features = np.stack([features for _, _, features in seen])
        answer, answers = head.answer(features)
        shown = (
            SectionImage(file.name, os.fsencode(file.path).decode(errors="replace"), digest, own)
            for (file, digest, _), own in zip(seen, answers, strict=True)
        )
        answered.append(Slide(name, answer, tuple(shown), examples.nearest(head.space.place(features))))
    used = {like.number: examples.all[like.number].thumbnail for slide in answered for like in slide.similar}
    card = model.card
    return Classification(
        card.name,
        card.about,
        card.classes,
        grouping,
        tuple(answered),
        tuple(problems),
        backbone_key(model),
        used,
    )


def _slide_names(
    files: Sequence[InputFile], slides: Grouping | PathLike
) -> tuple[list[str], str, tuple[TableSummary, ...]]:
    paths = [file.path for file in files]
    if slides in DESCRIPTIONS:
        grouping = cast(Grouping, slides)
        return group_slides(paths, grouping), how_grouped(paths, grouping), ()
    if not Path(slides).is_file():
        raise UsageError(
            f"--slides takes {', '.join(DESCRIPTIONS)} or a table, and {slides} is none of them."
        )
    names, table = slides_from_table(Path(slides), paths)
    return names, "by a table", (table,)
