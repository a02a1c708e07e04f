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
from lithoscope.thinsection.backbone import open_backbone, sees_evened
from lithoscope.thinsection.explain import attribute, evidence_picture, routes_picture
from lithoscope.thinsection.head import load_head
from lithoscope.thinsection.views import evened, read_field

FOLDER = "explanations"
STYLE = 2  # in each picture's name, so that those of an earlier style are drawn again


def draw_explanations(result: Classification, model: Model, out: OutputFolder, batch: Batch) -> list[Problem]:
    """Explain each of the run's images that has no explanation yet, for its slide's best guess."""
    missing = {
        (Path(image.path), slide.answer.best_guess): image
        for slide in with_explanations(result, model, out).slides
        for image in slide.images
        if not (slide.earlier or image.explanation)
    }
    problems = []
    # One image at a time already fills this machine's cores.
    batch = batch if batch.cluster else replace(batch, workers=1)
    for task, pictures in batch.run(partial(_draw, model), list(missing), "Explaining"):
        if isinstance(pictures, InputError):
            problems.append(Problem(missing[task].file, f"It has no explanation. {pictures}"))
            continue
        image, (shap, routes) = missing[task], pictures
        stem = f"{FOLDER}/{Path(image.file).stem[:50]}-{_key(image, task[1], model)}"
        if routes:
            out.write(f"{stem}-routes.jpg", routes)
        out.write(f"{stem}-shap.jpg", shap)
    return problems


def with_explanations(result: Classification, model: Model, out: OutputFolder) -> Classification:
    """The result with the pictures in OUT that hold: those of the same image, model and best guess."""
    made = {tuple(name.split("-")[-2:]): name for name in out.made() if name.startswith(f"{FOLDER}/")}

    def with_pictures(image: SectionImage, label: str) -> SectionImage:
        key = _key(image, label, model)
        shap, routes = made.get((key, "shap.jpg")), made.get((key, "routes.jpg"))
        return replace(image, explanation=Explanation(label, shap, routes) if shap else None)

    slides = (
        replace(slide, images=tuple(with_pictures(image, slide.answer.best_guess) for image in slide.images))
        for slide in result.slides
    )
    return replace(result, slides=tuple(slides))


def _key(image: SectionImage, label: str, model: Model) -> str:
    return hashlib.sha256(f"{image.digest} {model.fingerprint} {label} {STYLE}".encode()).hexdigest()[:10]


def _draw(model: Model, task: tuple[Path, str]) -> tuple[bytes, bytes | None]:
    field, backbone, head = read_field(task[0]), open_backbone(model), load_head(model)
    seen = evened(field) if sees_evened(model) else field
    why = attribute(seen, backbone, head.space, head.classes.index(task[1]))
    evidence, routes = evidence_picture(field, why.regions, why.values), routes_picture(seen, backbone)
    return encode(evidence, quality=80), None if routes is None else encode(routes, quality=75)
