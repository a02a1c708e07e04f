import contextlib
import hashlib
import os
import pickle
import re
import threading
from unittest.mock import MagicMock

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper

from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder
from lithoscope.inference import dinov2, dinov2_graph, hub, session
from lithoscope.inference.hub import Pretrained
from lithoscope.inference.model import Card, bundled_names, open_model, save_model

WEIGHTS = hub.Pretrained(
    "someone/network", hashlib.sha256(b"weights").hexdigest(), "abc123", "Or do without."
)


def negating_graph():
    given, made = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph = helper.make_graph([helper.make_node("Neg", ["x"], ["y"])], "negate", [given], [made])
    return helper.make_model(
        graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]
    ).SerializeToString()


def saved(folder, **settings):
    with OutputFolder(folder, "train joints") as out:
        return save_model(
            out, Card("joints", "test", "none", "", settings=settings), {"a.onnx": negating_graph()}
        )


def test_a_saved_model_runs_wherever_it_is_sent(tmp_path):
    model = pickle.loads(pickle.dumps(saved(tmp_path)))
    pixels = np.full((2, 4, 3), (255, 0, 51), np.uint8)
    (result,) = session.Session(model.folder / "a.onnx")(session.as_batch([pixels]))
    assert result.shape == (1, 3, 2, 4)
    assert result[0, :, 0, 0] == pytest.approx([-1, 0, -0.2])


def test_the_fingerprint_follows_behaviour_not_place(tmp_path):
    first, moved, changed = saved(tmp_path / "a"), saved(tmp_path / "b"), saved(tmp_path / "c", threshold=1)
    assert first.fingerprint == moved.fingerprint != changed.fingerprint


@pytest.mark.parametrize("name", ["a.onnx", "card.json"])
@pytest.mark.parametrize("damage", ["truncated", "missing", "not UTF-8"])
def test_a_damaged_model_is_named(tmp_path, name, damage):
    whole = (path := saved(tmp_path).folder / name).read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(whole[:20] if damage == "truncated" else re.sub(b"none|negate", b"\xff", whole))
    with pytest.raises(UsageError, match=name):
        open_model(tmp_path)


def test_a_newer_model_asks_for_an_upgrade(tmp_path):
    card = saved(tmp_path).folder / "card.json"
    card.write_text(card.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(UsageError, match="newer Lithoscope"):
        open_model(tmp_path)


def test_a_model_of_another_task_is_refused(tmp_path):
    with pytest.raises(UsageError, match="model of joints"):
        open_model(saved(tmp_path).folder, "sections")


def test_bundled_models_are_whole_and_credit_their_sources():
    assert "fast" in bundled_names()
    assert all(open_model(name).card.sources for name in bundled_names())


def test_a_gpu_is_asked_for_first(monkeypatch):
    asked, real = [], onnxruntime.InferenceSession

    def opener(graph, options, providers, enable_fallback):
        asked.extend(providers)
        return real(graph, options, providers=["CPUExecutionProvider"])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", opener)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: asked.append("libraries"))
    session._load_cuda.cache_clear()
    session.Session(negating_graph())
    assert asked == ["libraries", "CUDAExecutionProvider", "CPUExecutionProvider"]


@pytest.mark.parametrize(("provider", "together"), [("DmlExecutionProvider", False), ("CPU", True)])
def test_threads_take_turns_only_on_directml(monkeypatch, provider, together):
    meeting = threading.Barrier(2, timeout=30 if together else 0.2)

    def run(*_):
        with contextlib.suppress(threading.BrokenBarrierError):
            meeting.wait()

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [provider])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: MagicMock(run=run))
    shared = session.Session(b"")
    list(Batch(workers=2).run(lambda _: shared(), [1, 2], ""))
    assert meeting.broken != together


@pytest.fixture
def offline(monkeypatch):
    def unreachable(*_, revision):
        raise OSError("Something happened.") from ConnectionError(f"no route to {revision}\nat all")

    monkeypatch.delenv(hub.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)


def test_a_failed_download_names_its_cause_and_a_way_out(offline):
    with pytest.raises(UsageError, match=r"\(no route to abc123\).*LITHOSCOPE_WEIGHTS.*Or do without"):
        WEIGHTS.fetch()


def test_weights_from_a_folder_are_checked(offline, tmp_path, monkeypatch):
    monkeypatch.setenv(hub.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(UsageError, match="does not exist"):
        WEIGHTS.fetch()
    (path := tmp_path / WEIGHTS.repository / hub.FILE).parent.mkdir(parents=True)
    path.write_bytes(b"weight")
    with pytest.raises(UsageError, match="is not the expected"):
        WEIGHTS.fetch()
    path.write_bytes(b"weights")
    assert WEIGHTS.fetch() == path


def test_a_new_graph_clears_those_that_were_not_used_for_a_month(tmp_path, monkeypatch):
    monkeypatch.setenv("LITHOSCOPE_CACHE", str(tmp_path))
    monkeypatch.setattr(Pretrained, "fetch", lambda _: None)
    monkeypatch.setattr(dinov2, "Session", lambda graph: graph)
    monkeypatch.setattr(dinov2_graph, "build_graph", lambda _, __, layers, *___: bytes(layers))
    for layer in (1, 2):
        dinov2.open_dinov2(None, (layer,))
    (tmp_path / "notes.onnx").write_bytes(b"mine")
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    for layer in (2, 3):
        dinov2.open_dinov2(None, (layer,))
    assert {path.read_bytes() for path in tmp_path.glob("*.onnx")} == {b"\x02", b"\x03", b"mine"}
