"""A log in a deep folder, under Windows' limit on the length of a path."""

import subprocess
import sys
from pathlib import Path

import pytest

FOLDER_CHARACTERS = 140
LOGS_AND_REVIEWS = """
import os, sys
from pathlib import Path
from fastapi.testclient import TestClient
from review.known_jobs import FIRST, known_log
from lithoscope.files import sha256_of
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.review.app import review_app

def as_on_windows(event, arguments):
    for path in arguments[: {"open": 1, "os.mkdir": 1, "os.rename": 2}.get(event, 0)]:
        if isinstance(path, str | Path) and len(os.path.abspath(path)) > 259:
            raise FileNotFoundError(2, "The path is too long", path)
sys.addaudithook(as_on_windows)

out = known_log(folder := Path(sys.argv[1]), export="ags,las,pdf,strips")
client = TestClient(review_app(out, 8765, "me"), base_url="http://127.0.0.1:8765")
tray = f"/api/trays/{sha256_of(folder / 'photos' / FIRST)}"
action = {"type": "AddBreak", "row": 0, "at": 0.06, "origin": "natural"}
edit = {"stamp": client.get(tray).json()["stamp"], "who": "me", "action": action}
client.post(tray, json=edit).raise_for_status()
(out / "pieces.csv").write_text("edited")
rewrite_results(out, wait_s=120)
known_log(folder)
"""


def test_a_log_and_its_review_fit_in_a_folder_of_140_characters(tmp_path):
    if (room := FOLDER_CHARACTERS - len(str(tmp_path / "x" / "out")) + 1) < 1:
        pytest.skip("the temporary folder is too deep already")
    out = tmp_path / ("x" * room) / "out"
    subprocess.run(
        [sys.executable, "-c", LOGS_AND_REVIEWS, out.parent], cwd=Path(__file__).parents[1], check=True
    )
    assert len(list(out.glob("corrections/*.json"))) == len(list(out.glob("kept-*/pieces.csv"))) == 1
    assert max(len(str(path)) for path in out.rglob("*")) <= 259
