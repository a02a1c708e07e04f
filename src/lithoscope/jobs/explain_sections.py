"""The pictures of `classify --explain`. Each is written as it is made, so a stopped job resumes."""

import hashlib
from dataclasses import replace
from functools import partial
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.errors import InputError, Problem
from lithoscope.files import OutputFolder
from lithoscope.images import encode
from lithoscope.inference.model import Model
from lithoscope.thinsection.answers import Classification, Explanation, SectionImage
from lithoscope.thinsection.backbone import open_backbone
from lithoscope.thinsection.explain import attribute, routes_picture
from lithoscope.thinsection.head import load_head
from lithoscope.thinsection.regions import evidence_picture
from lithoscope.thinsection.views import read_field

FOLDER = "explanations"
STYLE = 2  # in each picture's name, so that those of an earlier style are drawn again


def explained(result: Classification, model: Model, out: OutputFolder, batch: Batch) -> Classification:
    """The result, with every image explained for its slide's best guess."""
    wanted = {
        image: _names(image, slide.answer.best_guess, model)
        for slide in result.slides
        for image in slide.images
    }
    made, problems = out.made(), []
    missing = {
        (Path(image.path), names.label): image for image, names in wanted.items() if names.shap not in made
    }
    # One image at a time already fills this machine's cores.
    batch = batch if batch.cluster else replace(batch, workers=1)
    for task, pictures in batch.run(partial(_draw, model), list(missing), "Explaining"):
        if isinstance(pictures, InputError):
            problems.append(Problem(missing[task].file, f"It has no explanation. {pictures}"))
            continue
        names, (shap, routes) = wanted[missing[task]], pictures
        if routes and names.routes:
            out.write(names.routes, routes)
        out.write(names.shap, shap)
    made = out.made()

    def with_pictures(image: SectionImage) -> SectionImage:
        names = wanted[image]
        found = replace(names, routes=names.routes if names.routes in made else None)
        return replace(image, explanation=found if names.shap in made else None)

    slides = tuple(replace(slide, images=tuple(map(with_pictures, slide.images))) for slide in result.slides)
    return replace(result, slides=slides, problems=(*result.problems, *problems))


def _names(image: SectionImage, label: str, model: Model) -> Explanation:
    key = hashlib.sha256(f"{image.digest} {model.fingerprint} {label} {STYLE}".encode()).hexdigest()[:10]
    stem = f"{FOLDER}/{Path(image.file).stem[:50]}-{key}"
    return Explanation(label, f"{stem}-shap.jpg", f"{stem}-routes.jpg")


def _draw(model: Model, task: tuple[Path, str]) -> tuple[bytes, bytes | None]:
    field, backbone, head = read_field(task[0]), open_backbone(model), load_head(model)
    why = attribute(field, backbone, head.space, head.classes.index(task[1]))
    evidence, routes = evidence_picture(field, why.regions, why.values), routes_picture(field, backbone)
    return encode(evidence, quality=80), None if routes is None else encode(routes, quality=75)
