"""Rebuilds the bundled model: python -m recipes.sections DATA WORK."""

from dataclasses import replace
from pathlib import Path

import typer

from lithoscope.batch import Batch
from lithoscope.files import OutputFolder, write_atomically
from lithoscope.inference.model import BUNDLED, CARD, Source, save_model
from lithoscope.jobs.section_model import card_for, files_of
from lithoscope.thinsection.head import HEAD_FILE
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.scores import Scores
from lithoscope.training.sections.cross_validate import by_class, by_fold, try_splits
from lithoscope.training.sections.learn import learn
from lithoscope.training.sections.plan import Plan

NAME = "sections"
ABOUT = (
    "This model knows 15 sedimentary rocks from two collections: 11 carbonate, chemical and iron-rich rocks, "
    "each from only three teaching slides, and four facies of the Sycamore Formation in plane light. Their "
    "codes appear to mean argillaceous mudstone (AMdst), bioturbated mudstone (BMdst), massive calcareous "
    "siltstone (MCSt) and massive calcite-cemented siltstone (MCcSt). It knows no sandstone and no igneous "
    "or metamorphic rock, and is untested on other microscopes. A rock that it never learned is usually "
    "unknown, but one that resembles a class is often given its name. For your own rocks, train a model."
)
SETS = {
    "nanjing": Source(
        "Nanjing University's teaching set",
        "Lai et al. 2020, doi:10.11922/sciencedb.j00001.00097; copy in TongZhang-zt/rock_identification",
        "the copy says MIT; the original's is unconfirmed",
    ),
    "sycamore": Source(
        "the Sycamore Formation set",
        "Pires de Lima and Duarte 2021, doi:10.3390/geosciences11080336; "
        "copy in ieferreira/DigitalPetrography",
        "none stated",
    ),
}
METHOD = (
    "Cross-validated by the sets' folds, which keep slides whole. Limits and confidence were set within each "
    "fold's training slides. The design was chosen by scores on these same folds, so they are a little high."
)


def rebuild(data: Path, work: Path) -> None:
    """DATA holds the folders nanjing and sycamore. WORK keeps what a second run can use again."""
    images, plan, batch = read_labelled(data).images, Plan(), Batch(progress=True)
    folds = [image.fold for image in images]
    with OutputFolder(work, "train sections") as folder:
        splits = [*by_fold(images, folds), *by_class(images, folds)]
        by_image, by_slide, _ = try_splits(splits, plan, folder.state, batch)
        scores = {
            name: {"images": _figures(by_image, name), "slides": _figures(by_slide, name)} for name in SETS
        }
        learned = learn(images, plan, folder.state, batch)
        card = card_for(learned.fitted, NAME, [*SETS.values(), plan.source])
        card = replace(card, about=ABOUT, scores={"method": METHOD, **scores})
        save_model(folder, card, files_of(learned.fitted, examples=False))
    for name in (HEAD_FILE, CARD):
        write_atomically(BUNDLED / NAME / name, (work / name).read_bytes())


def _figures(scores: Scores, name: str) -> dict[str, float]:
    own = Scores(tuple(trial for trial in scores.trials if trial.slide.startswith(f"{name}/")))
    shares = ("top1", "answered", "right_when_answered", "calibration_error", "foreign_unknown")
    return {"count": len(own.known), "right": own.right} | {
        key: round(getattr(own, key), 3) for key in shares
    }


if __name__ == "__main__":
    typer.run(rebuild)
