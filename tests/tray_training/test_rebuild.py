from dataclasses import replace

import msgspec
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from lithoscope.drillcore.evaluation.labels import TrayLabel
from lithoscope.errors import UsageError
from lithoscope.inference.model import BUNDLED, open_model
from lithoscope.training.trays import bundle
from recipes.trays import rebuild
from recipes.trays.rebuild import Rebuild
from recipes.trays.stages import Effort


@pytest.fixture
def job(rendered_trays, tmp_path):
    """One photo each of the sites `dark` and `field`."""
    for (path, tray), site, labels in zip(
        rendered_trays.items(), ("dark", "field"), ("tray-labels/train", "more"), strict=False
    ):
        for folder in (tmp_path / "trays" / site, tmp_path / labels):
            folder.mkdir(parents=True)
        (tmp_path / "trays" / site / path.name).write_bytes(path.read_bytes())
        label = TrayLabel.of(f"{site}/{path.name}", tray, [1, 1, 1])
        (tmp_path / labels / "label.json").write_bytes(msgspec.json.encode(label))
    return Rebuild(tmp_path, tmp_path / "more", tmp_path / "traces", tmp_path / "out", Effort())


def test_stages_are_kept_only_for_the_same_arguments(job, monkeypatch):
    seen = []
    monkeypatch.setattr(
        rebuild, "train_finder", lambda finder, scenes, *_: seen.append(len(scenes.scenes)) or finder
    )
    monkeypatch.setattr(rebuild, "find_images", lambda _: [])
    for changes in ({}, {}, {"leave_out": ["dark"]}, {"effort": Effort(minutes=1)}, {}):
        replace(job, **changes).finder()
    assert seen == [2, 1, 2]


def test_the_projects_label_of_a_photo_replaces_the_public_one(job):
    public = msgspec.json.decode((job.data / "tray-labels/train/label.json").read_bytes(), type=TrayLabel)
    (job.labels / "copy.json").write_bytes(msgspec.json.encode(replace(public, rows=public.rows[:1])))
    assert [len(label.rows) for label, *_ in job.labelled] == [1, 3]


@pytest.mark.parametrize(("site", "reason"), [("dark", "has learned from dark"), ("drak", "no site drak")])
def test_a_site_that_cannot_be_left_out_is_refused(job, site, reason):
    with pytest.raises(UsageError, match=reason):
        replace(job, leave_out=[site], start=BUNDLED)


def test_a_rebuild_changes_only_the_tracer_of_its_start_and_says_so(job, monkeypatch):
    monkeypatch.setitem(rebuild.STEPS, "joints", 2)
    monkeypatch.setattr(bundle, "to_onnx", lambda *_, **__: b"a graph")
    replace(job, start=BUNDLED, only=["joints"]).save()
    for grade, changed in (("fast", {"joints.onnx", "tracer.safetensors"}), ("accurate", {"joints.onnx"})):
        start, card = open_model(grade), open_model(job.out / grade).card
        assert {name for name, _ in card.files.items() - start.card.files.items()} == changed
        assert card.training["started_from"]["fingerprint"] == start.fingerprint
        assert (card.training["steps"], card.sources) == ({"joints": 2}, start.card.sources)


def test_the_head_is_fitted_alone_to_the_features_that_it_runs_on(job, data, monkeypatch):
    monkeypatch.setitem(rebuild.STEPS, "head", 2)
    monkeypatch.setattr(bundle, "to_onnx", lambda *_, **__: b"a graph")
    replace(job, start=BUNDLED, only=["head"]).save()
    for grade, changed in (("fast", set()), ("accurate", {"head.onnx", "backbonehead.safetensors"})):
        card = open_model(job.out / grade).card
        assert {name for name, _ in card.files.items() - open_model(grade).card.files.items()} == changed
