from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

from lithoscope.drillcore.reading.marking_maps import MARKER_KINDS, markings_model
from lithoscope.files import OutputFolder
from recipes.markings import rebuild
from recipes.markings.labels import MarkerLabel, PhotoLabel
from recipes.markings.samples import MarkingSamples
from recipes.markings.strips import rendered_strip

BOXES = (
    MarkerLabel("run", (300, 50, 380, 130)),
    MarkerLabel("run", (500, 50, 520, 130), stands=True),
    MarkerLabel("sample", (600, 20, 680, 90)),
)


def test_samples_teach_every_kind_and_xs_and_ink():
    rng = np.random.default_rng(0)
    strips = [replace(rendered_strip(rng, None), markers=BOXES) for _ in range(4)]
    draw = MarkingSamples([*strips, replace(strips[0], markers=(), solid=np.array([[100, 860]]))], 2, rng)
    samples = [next(draw(rng)) for _ in range(700)]  # a spacer is rare
    assert {sample["images"].shape for sample in samples} == {(144, 256, 3)}
    assert set(np.unique([sample["kinds"] for sample in samples])) == set(range(len(MARKER_KINDS) + 1))
    assert sum(sample["crosses"].max() > 0.8 for sample in samples) > 70
    assert sum(sample["ink"].any() for sample in samples) > 70
    assert not any((sample["ink"] & sample["cracks"]).any() for sample in samples)


def test_the_rebuild_writes_a_model_whose_card_tells_how(rendered_trays, tmp_path, monkeypatch):
    monkeypatch.setattr(rebuild, "RENDERED_ROWS", 2)
    labels = []
    for path, tray in rendered_trays.items():
        (x, y), scale = tray.rows[0].start, tray.rows[0].diameter_px / 80
        boxes = [np.subtract(each.box, (0, 92, 0, 92)) * scale + np.array([x, y, x, y]) for each in BOXES]
        labels.append(
            PhotoLabel(
                str(path),
                tuple(replace(each, box=tuple(box)) for each, box in zip(BOXES, boxes, strict=True)),
            )
        )
    with OutputFolder(tmp_path, "train trays") as out:
        card = rebuild.rebuild(
            tmp_path, labels, out, steps=2, kept_back=labels[0].photo, start=markings_model()
        ).card
    assert (card.training["steps"], card.training["photos"]) == (2, 2)
    assert card.training["started_from"]["fingerprint"] == markings_model().fingerprint
    assert next(iter(card.scores.values()))["run"]["labelled"] == 2
