from statistics import fmean

import pytest
from typer.testing import CliRunner

from lithoscope import calibrate_log
from lithoscope.cli.main import app
from lithoscope.errors import UsageError
from lithoscope.jobs.demo import HAND_LOG, NOTICE, run_demo


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return run_demo(tmp_path_factory.mktemp("demo"))


def test_the_log_is_close_to_the_truth(demo):
    assert not demo.log.problems
    assert [len(photo.tray.rows) for photo in demo.log.photos] == [3] * 5
    pairs = list(zip(demo.log.intervals, demo.truth, strict=True))
    assert all((logged.from_m, logged.to_m) == (true.from_m, true.to_m) for logged, true in pairs)
    assert fmean(abs(logged.tcr - true.tcr) for logged, true in pairs) < 3
    assert fmean(abs(logged.rqd - true.rqd) for logged, true in pairs) < 5
    report = (demo.log.out / "report.html").read_text("utf-8")
    assert NOTICE in report
    assert "known truth" in report


def test_hole_depths_and_scale_are_read_from_the_photos(demo):
    read = [(p.hole, str(p.place.box), p.place.source, p.scale_from) for p in demo.log.photos]
    assert read == [("DEMO-01", box, "board", "ruler") for box in "12345"]
    written = {marker.depth_m for marker in demo.log.markers if marker.depth_from == "writing"}
    assert len(written & {run.to_m for run in demo.truth}) >= 8


def test_its_hand_log_is_worth_calibrating_to(demo):
    rqd = next(
        g for g in calibrate_log(demo.log.out, demo.log.out / HAND_LOG).gains if g.before.index == "rqd"
    )
    assert rqd.after.error < rqd.before.error - 3


def test_the_command_shows_both_and_can_be_run_again(demo):
    again = CliRunner().invoke(app, ["demo", "-o", str(demo.log.out)])
    assert again.exit_code == 0
    assert f"{demo.log.intervals[0].rqd:.1f} ({demo.truth[0].rqd:.1f})" in again.stdout


@pytest.mark.parametrize("name", ["photos/IMG_2043.JPG", HAND_LOG])
def test_a_users_file_is_not_overwritten(tmp_path, name):
    theirs = tmp_path / name
    theirs.parent.mkdir(exist_ok=True)
    theirs.write_text("mine")
    with pytest.raises(UsageError, match="not made by Lithoscope"):
        run_demo(tmp_path)
    assert [path for path in tmp_path.rglob("*.*") if ".lithoscope" not in path.parts] == [theirs]
    assert theirs.read_text() == "mine"
