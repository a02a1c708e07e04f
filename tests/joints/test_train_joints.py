import csv
import itertools
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from joints.cracked import cracked, read, save, write_pairs

pytest.importorskip("torch")

import torch

from lithoscope import segment_joints
from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.jobs.evaluate import evaluate_joints
from lithoscope.joints.examples import check_examples, find_examples
from lithoscope.training.joints import train as job
from lithoscope.training.joints.augmentation import Augmentation, Scene
from lithoscope.training.joints.fitting import Views, shrunk_mask
from lithoscope.training.joints.methods import CLUTTERED, choose_method
from lithoscope.training.joints.split import split_examples
from lithoscope.training.joints.train import train_joints

NAMES = [f"BH{hole}_{number:03}" for hole in range(7) for number in range(2)]
CPU = torch.device("cpu")


@pytest.fixture
def small_views(monkeypatch):
    monkeypatch.setattr(job, "choose_method", lambda *given: replace(choose_method(*given), view_px=64))


def split_of(folder):
    return split_examples(check_examples(folder, Batch())[0], folder)


@pytest.mark.parametrize(
    "name",
    [
        "BH{}_00{}",
        "K-DD-5{0}_BOX ({1}) 1{1}.0-2{1}.0",
        "hole {}/IMG_00{}",
        "site/BH{}_{}",
        "dry/BH{}/box {}/1",
    ],
)
def test_holes_stay_whole(tmp_path, name):
    names = [name.format(hole, number) for hole in range(7) for number in range(3)]
    split = split_of(write_pairs(tmp_path, names))
    holes = [
        {names.index(example.name[7:-4]) // 3 for example in split.examples(part)} for part in split.parts
    ]
    assert [len(part) for part in holes] == [5, 1, 1]


def test_a_table_names_the_holes(tmp_path):
    write_pairs(tmp_path, "abcdef")
    (tmp_path / "holes.csv").write_text("File;Borehole\n" + "".join(f"{n}.png;H{n > 'c'}\n" for n in "abcde"))
    with pytest.raises(UsageError, match=r"no hole for images/f\.png"):
        split_of(tmp_path)
    (tmp_path / "masks/f.png").unlink()
    assert [example.image.stem for example in split_of(tmp_path).examples("test")] == ["d", "e"]


def test_copies_of_test_images_are_not_trained_on(tmp_path):
    write_pairs(tmp_path / "train", "abcdefgh"), write_pairs(tmp_path / "test", ["copy of a"])
    split = split_of(tmp_path)
    assert "a" not in [example.image.stem for example in split.examples("train")]
    assert len(split.examples("validation")) == 1


def test_labels_follow_the_pixels_through_every_view():
    dim = dict.fromkeys(["brightness", "contrast", "gamma"], 0)
    augmentation = Augmentation(scales=(0.7, 2), stretch=0.2, mirror_padding=True, on_joint_share=1, **dim)
    scene = Scene.of(*cracked(height=200, width=300))
    images, targets = augmentation.views([scene] * 16, 64, np.random.default_rng(0))
    dark, mask, skeleton = images.mean(1) < 0.43, targets[:, 0] > 0, targets[:, 1] > 0
    assert (dark & mask).sum() / (dark | mask).sum() > 0.95
    assert dark[skeleton].float().mean() > 0.99
    assert skeleton.any(-1).any(-1).sum() >= 14


def test_a_hairline_survives_shrinking():
    mask = np.zeros((80, 800), bool)
    mask[43] = True
    assert shrunk_mask(mask, 100).sum(axis=1).tolist() == [0] * 5 + [100] + [0] * 4


def test_a_set_too_large_for_memory_is_streamed(tmp_path, monkeypatch):
    examples, decoded, real = find_examples(write_pairs(tmp_path, NAMES))[0], [], Views._decode
    monkeypatch.setattr(
        Views, "_decode", lambda self, example: decoded.append(example.name) or real(self, example)
    )
    views = Views(examples, CLUTTERED, 2, 32, CPU, pool_bytes=3 * 5 * 64 * 96)
    assert max(map(len, itertools.islice(views._pools(np.random.default_rng(0)), 60))) == 3
    assert all(decoded.count(example.name) >= 2 for example in examples)


def test_a_trained_model_segments_and_is_scored_on_unseen_images_only(tmp_path, small_views):
    data, told = write_pairs(tmp_path / "data", NAMES), []
    (
        save(data / "images/alone.png", cracked(77)[0]),
        save(data / "masks/BH0_000.png", np.zeros((64, 96), bool)),
    )
    result = train_joints(data, tmp_path / "model", steps=30, batch_size=4, tell=told.append)
    assert "alone.png: The image has no label" in told[0]
    assert "no joint: images/BH0_000.png" in told[0]
    with (tmp_path / "model/curves.csv").open() as file:
        curves = list(csv.DictReader(file))
    assert float(curves[-1]["validation_loss"]) < float(curves[0]["validation_loss"])
    assert not list((tmp_path / "model").rglob("*.safetensors"))

    pixels, mask = cracked(99, 70, 131)
    found = segment_joints(save(tmp_path / "new.png", pixels), tmp_path / "out", model=tmp_path / "model")
    assert ((read(found.images[0].mask) > 0) == mask).mean() > 0.97 > 1 - mask.mean()
    scored = evaluate_joints(result.model, data, None, Batch())
    assert (len(scored.images), scored.learned_from) == (2, 12)
    assert scored.scores["dice"] == pytest.approx(result.model.card.scores["dice"], abs=1e-4)


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_seed_repeats_a_run(tmp_path, small_views, recipe):
    data = write_pairs(tmp_path / "data", NAMES)
    runs = [train_joints(data, tmp_path / "model", steps=2, recipe=recipe, seed=seed) for seed in (1, 2, 1)]
    graphs = [run.model.card.files["joints.onnx"] for run in runs]
    assert graphs[0] == graphs[2] != graphs[1]
    assert runs[0].model.card.settings["long_edge_px"] == {"default": None, "paper": 512}[recipe]


TWO_PROCESSES = """
import os, torch
from lithoscope.training.joints import train as job

def fit(network, *given, real=job.fit):
    history = real(network, *given)
    weights = torch.cat([parameter.flatten() for parameter in network.parameters()])
    with open(f"rank{os.environ['RANK']}", "w") as file:
        print(history.step, weights.double().sum().item(), history.checks[0].training["mask"], file=file)
    return history

job.fit = fit
job.train_joints("data", "model", steps=3, minutes=5, batch_size=2)
"""


@pytest.mark.skipif(
    torch.cuda.is_available() or not shutil.which("sh"), reason="needs a POSIX machine, no GPU"
)
def test_two_processes_train_one_model_on_different_views(tmp_path):
    write_pairs(tmp_path / "data", NAMES)
    (tmp_path / "script.py").write_text(TWO_PROCESSES)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port} script.py"
    )
    done = subprocess.run([sys.executable, *launch.split()], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    first, second = ((tmp_path / f"rank{rank}").read_text().split() for rank in (0, 1))
    assert first[:2] == second[:2] == ["3", first[1]]
    assert first[2] != second[2]
    assert (tmp_path / "model/card.json").exists()
