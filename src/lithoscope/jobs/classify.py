"""Naming thin sections: from photomicrographs to one answer for each slide."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem, UsageError, require_extra
from lithoscope.files import InputFile, Inputs, OutputFolder, PathLike
from lithoscope.images import find_images
from lithoscope.inference.model import open_model
from lithoscope.inference.session import Floats
from lithoscope.jobs.explain_sections import FOLDER, draw_explanations, with_explanations
from lithoscope.reports.page import counted, render
from lithoscope.reports.sections import LABELS_TABLE, NAMES, section_files
from lithoscope.tables import TableSummary, problems_of
from lithoscope.thinsection.answers import (
    UNKNOWN,
    UNSEEN,
    Classification,
    Likeness,
    SectionImage,
    Slide,
)
from lithoscope.thinsection.backbone import backbone_key
from lithoscope.thinsection.examples import Examples
from lithoscope.thinsection.head import Head, load_head
from lithoscope.thinsection.labels import slide_names
from lithoscope.thinsection.looks import Looker, look_store
from lithoscope.thinsection.slides import Grouping, claim_name
from lithoscope.thinsection.store import (
    MODELS_EXAMPLES,
    classification_file,
    named_slides,
    read_labels,
    with_reviews,
)
from lithoscope.thinsection.views import pooled

DEFAULT_MODEL = "sections"


class Seen(NamedTuple):
    """An image before it is answered. It has no `features` if it is an earlier run's, and has gone."""

    file: str
    path: str
    digest: str
    features: Floats | None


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
        earlier = sum(slide.earlier for slide in self.slides)
        kept = (
            f", including the {counted(earlier, 'slide')} that you named in earlier runs" if earlier else ""
        )
        return f"{extent}: {len(self.slides) - unknown:,} named, {unknown:,} unknown{kept}"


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
    file and slide. Slides that the user has named in `out` stay in the result, and are marked `earlier`.
    """
    batch, opened, files = (
        Batch(workers, cluster, progress),
        open_model(model, "sections"),
        find_images(images),
    )
    names, grouping, tables = slide_names([file.path for file in files], slides)
    if explain:
        require_extra("explain", "shap")
        if out is None:
            raise UsageError("Explanations are pictures, and need a folder: give out.")
    head, examples, card = load_head(opened), Examples.of(opened), opened.card
    with OutputFolder(out, "classify") if out is not None else nullcontext() as folder:
        reviews = read_labels(folder.path).images if folder else {}
        if folder:
            folder.check_free(*NAMES, *([LABELS_TABLE] if reviews else []))
        looker = Looker.of(opened, folder.state if folder else None)
        seen, problems = _look(files, names, looker, batch)
        whole = _with_named(seen, named_slides(folder.path, reviews) if folder else [], looker, batch)
        answered = tuple(
            replace(_answered(name, own, head, examples), earlier=name not in seen)
            for name, own in whole.items()
        )
        result = Classification(
            card.name,
            card.about,
            card.classes,
            grouping,
            answered,
            (*problems_of(tables), *problems),
            backbone_key(opened),
            {
                like.number: examples.all[like.number].thumbnail
                for slide in answered
                for like in slide.similar
            },
        )
        if folder:
            unexplained = draw_explanations(result, opened, folder, batch) if explain else []
            result = replace(with_reviews(result, reviews), problems=(*result.problems, *unexplained))
            result = with_explanations(result, opened, folder)
            write_results(folder, result, classification_file(result), (MODELS_EXAMPLES, examples.stored))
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


def _look(
    files: Sequence[InputFile], names: Sequence[str], looker: Looker, batch: Batch
) -> tuple[dict[str, list[Seen]], list[Problem]]:
    """Each slide's images."""
    slides: dict[str, list[Seen]] = defaultdict(list)
    problems, first = [], dict[str, tuple[str, str]]()
    for file, name, look in zip(files, names, looker.look_at([f.path for f in files], batch), strict=True):
        if isinstance(look, InputError) or not name:
            problems.append(Problem(file.name, str(look) if name else "The table gives it no slide."))
            continue
        path = os.fsencode(file.path).decode(errors="replace")
        slides[name].append(Seen(file.name, path, look.digest, pooled(look.features)))
        twin, twins_slide = first.setdefault(look.digest, (file.name, name))
        if twins_slide != name:
            problems.append(Problem(file.name, f"It is the same picture as {twin}, of slide {twins_slide}."))
    return dict(slides), problems


def _with_named(
    slides: dict[str, list[Seen]], named: Sequence[Slide], looker: Looker, batch: Batch
) -> dict[str, list[Seen]]:
    """The run's slides, and the images that it lacks of those that the user has `named` before.

    Such an image rejoins its slide's others, if the run has any.
    """
    slide_of = {image.digest: name for name, images in slides.items() for image in images}
    absent = {i.digest: Path(i.path) for slide in named for i in slide.images if i.digest not in slide_of}
    looks, whole = looker.look_again(absent, batch), {name: list(images) for name, images in slides.items()}
    files, names = {image.file for images in slides.values() for image in images}, set(slides)
    for slide in named:
        name = next((slide_of[image.digest] for image in slide.images if image.digest in slide_of), None)
        name = name or claim_name(slide.name, Path(slide.images[0].path).parent.name, names)
        for image in (image for image in slide.images if image.digest in absent):
            features = pooled(looks[image.digest].features) if image.digest in looks else None
            file = claim_name(image.file, Path(image.path).parent.name, files)
            whole.setdefault(name, []).append(Seen(file, image.path, image.digest, features))
    return whole


def _answered(name: str, images: Sequence[Seen], head: Head, examples: Examples) -> Slide:
    answers = dict.fromkeys((image.digest for image in images), UNSEEN)
    answer, similar = UNSEEN, tuple[Likeness, ...]()
    if seen := [(image.digest, image.features) for image in images if image.features is not None]:
        features = np.stack([features for _, features in seen])
        (answer, own), similar = head.answer(features), examples.nearest(head.space.place(features))
        answers |= zip((digest for digest, _ in seen), own, strict=True)
    shown = (SectionImage(image.file, image.path, image.digest, answers[image.digest]) for image in images)
    return Slide(name, answer, tuple(shown), similar)
