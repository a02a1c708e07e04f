"""A real Dask scheduler on loopback, with worker processes that the tests kill."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from sections.rocks import Filters, write_rocks

import lithoscope
from lithoscope import batch
from lithoscope.batch import Batch
from lithoscope.errors import InputError, LithoscopeError, UsageError
from lithoscope.files import STATE_FOLDER
from lithoscope.images import encode, read_image
from lithoscope.thinsection import backbone
from lithoscope.training.sections.train import train_sections

distributed = pytest.importorskip("distributed", reason='needs the "cluster" extra')

# A few filters take DINOv2's place on the workers too, so that nothing is downloaded.
WITH_FILTERS = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from lithoscope.thinsection import backbone
from sections.rocks import Filters
backbone.Texture = Filters
"""


class Cluster(distributed.SchedulerPlugin):
    """Two workers, of which the first is killed when `kill_after` tasks have finished."""

    def __init__(self, folder):
        self.finished, self.kill_after = 0, None
        self.local = distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
        )
        self.local.scheduler.add_plugin(self)
        self.address = self.local.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", self.address, "--host", "127.0.0.1", "--no-nanny"]
        command += ["--nthreads", "1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command += ["--local-directory", folder, "--preload", WITH_FILTERS]
        self.workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]

    def transition(self, key, start, finish, *args, **kwargs):
        self.finished += finish == "memory"
        if self.finished == self.kill_after:
            self.workers[0].kill()


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    try:
        cluster.local.wait_for_workers(2, timeout=120)
        yield cluster
    finally:
        for worker in cluster.workers:
            worker.kill()
            worker.wait()
        cluster.local.close()


@pytest.fixture
def trays(rendered_trays, tmp_path):
    """Six boxes, no two alike, and a damaged photo."""
    (folder := tmp_path / "trays").mkdir()
    pictures = [read_image(path)[:, ::way] for way in (1, -1) for path in rendered_trays]
    for box, pixels in enumerate(pictures):
        (folder / f"BH1 {3 * box}-{3 * box + 3}.jpg").write_bytes(encode(pixels.copy()))
    (folder / "BH1 30-33.jpg").write_bytes(encode(pictures[0])[:5000])
    return folder


def assert_same_with_a_worker_killed(job, cluster, folder, **options):
    job(out=folder / "here", workers=2, **options)
    cluster.kill_after = 3
    job(out=folder / "there", cluster=cluster.address, **options)
    assert cluster.workers[0].wait(10) != 0 and cluster.workers[1].poll() is None
    here, there = (
        {
            path.relative_to(out): path.read_bytes()
            for path in out.rglob("*.*")
            if STATE_FOLDER not in path.parts
        }
        for out in (folder / "here", folder / "there")
    )
    assert len(here) > 3 and here.keys() == there.keys()
    assert [name for name in here if here[name] != there[name]] == []


def test_log_survives_a_killed_worker(cluster, trays, tmp_path):
    options = {"photos": trays, "row_length": "1m", "model": "fast"}
    assert_same_with_a_worker_killed(lithoscope.log_core, cluster, tmp_path, **options)


def test_segment_survives_a_killed_worker(cluster, trays, tmp_path):
    assert_same_with_a_worker_killed(lithoscope.segment_joints, cluster, tmp_path, images=trays)


def test_classify_survives_a_killed_worker(cluster, tmp_path, monkeypatch, request):
    monkeypatch.setattr(backbone, "Texture", Filters)
    backbone._opened.cache_clear()
    request.addfinalizer(backbone._opened.cache_clear)
    (rocks := tmp_path / "rocks").mkdir()
    model = train_sections(write_rocks(rocks, slides=range(5)), tmp_path / "model").model.folder
    assert_same_with_a_worker_killed(
        lithoscope.classify_sections, cluster, tmp_path, images=rocks, model=model
    )


def test_a_file_that_kills_every_worker_is_a_problem(cluster):
    ((_, result),) = Batch(cluster=cluster.address).run(os._exit, [1], "")
    assert isinstance(result, InputError) and "died" in str(result)


def test_a_job_whose_last_worker_has_died_says_that_it_waits(cluster, monkeypatch):
    said = []

    def start_another(words):
        said.append(words)
        cluster.workers.append(subprocess.Popen(cluster.workers[0].args, stderr=subprocess.DEVNULL))

    monkeypatch.setattr(batch.logger, "warning", start_another)
    results = Batch(cluster=cluster.address).run(abs, range(20), "")
    assert next(results) == (0, 0)
    for worker in cluster.workers:
        worker.kill()
    assert list(results)[-1] == (19, 19)
    assert said == ["The cluster has no workers. Waiting for one to start."]


def test_a_lost_scheduler_stops_the_job(cluster, monkeypatch):
    monkeypatch.setattr(batch, "CONNECT_S", 2)
    results = Batch(cluster=cluster.address).run(abs, range(100), "")
    assert next(results) == (0, 0)
    cluster.local.close()
    with pytest.raises(LithoscopeError, match="was lost"):
        list(results)


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(batch, "CONNECT_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="No Dask scheduler"):
            list(Batch(cluster=f"127.0.0.1:{silent.getsockname()[1]}").run(abs, [1], ""))
