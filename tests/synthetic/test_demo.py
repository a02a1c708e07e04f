import pytest
from typer.testing import CliRunner

from lithoscope.cli.main import app
from lithoscope.errors import UsageError
from lithoscope.jobs.demo import NOTICE, run_demo
from lithoscope.synthetic.hole import render_hole


def test_the_log_is_close_to_the_truth(tmp_path):
    demo = run_demo(tmp_path)
    assert not demo.log.problems
    assert [len(photo.tray.rows) for photo in demo.log.photos] == [3] * 5
    errors = []
    for logged, true in zip(demo.log.intervals, demo.truth, strict=True):
        assert (logged.from_m, logged.to_m) == (true.from_m, true.to_m)
        assert logged.tcr == pytest.approx(true.tcr, abs=5)
        errors.append(abs(logged.rqd - true.rqd))
    assert sum(errors) / len(errors) < 8
    report = (tmp_path / "report.html").read_text("utf-8")
    assert NOTICE in report
    assert "known truth" in report


def test_the_command_shows_both_and_can_be_run_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (CliRunner().invoke(app, ["demo"]) for _ in range(2))
    assert (first.exit_code, second.exit_code) == (0, 0)
    assert first.stdout == second.stdout
    assert "RQD" in first.stdout
    assert "as drawn" in first.stdout
    assert (tmp_path / "lithoscope-demo" / "report.html").exists()


def test_a_users_photo_is_not_overwritten(tmp_path):
    theirs = tmp_path / "photos" / render_hole()[2].name
    theirs.parent.mkdir()
    theirs.write_text("mine")
    with pytest.raises(UsageError, match="not made by Lithoscope"):
        run_demo(tmp_path)
    assert list(theirs.parent.iterdir()) == [theirs]
    assert theirs.read_text() == "mine"
