import errno
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx
import msgspec
import pytest
from fastapi.testclient import TestClient
from review.known_jobs import (
    BARE,
    COMMAND,
    FIRST,
    IN_A_ROW,
    SECOND,
    SOLID,
    blotches,
    eventually,
    known_log,
    table,
)

from lithoscope.drillcore.corrections.stored import read_corrections
from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder, sha256_of
from lithoscope.jobs.log.results import rewrite_results
from lithoscope.jobs.log.store import calibration_json
from lithoscope.review.app import review_app
from lithoscope.review.server import serve as serve_here

BREAK = {"type": "AddBreak", "row": 0, "at": 0.06, "origin": "natural"}


def client_of(out):
    return TestClient(review_app(out, 8765, "me"), base_url="http://127.0.0.1:8765")


class Tab:
    """One tray, as a page would ask for it and edit it."""

    def __init__(self, out, name=FIRST, client=None):
        self.client = client or client_of(out)
        self.digest = sha256_of(out.parent / "photos" / name)
        self.file = out / "corrections" / f"{self.digest}.json"
        self.view = self.client.get(f"/api/trays/{self.digest}").json()

    def send(self, type, who="Inés", **fields):
        edit = {"stamp": self.view["stamp"], "who": who, "action": {"type": type, **fields}}
        reply = self.client.post(f"/api/trays/{self.digest}", json=edit)
        self.view = reply.json() if reply.is_success else self.view
        return reply

    def rqd_after(self, type, **fields):
        self.send(type, **fields).raise_for_status()
        return self.view["intervals"][0]["rqd"]


@pytest.mark.parametrize(
    ("action", "rqd"),
    [
        (BREAK, 77),
        (BREAK | {"origin": "mechanical"}, 84.5),
        ({"type": "DeleteBreak", "row": 1, "index": 0}, 87.5),
        ({"type": "SetOrigin", "tops": [[1, 2]], "origin": "mechanical"}, 87.5),
        ({"type": "MoveEdge", "row": 0, "index": 1, "to": 0.05}, 82),
        ({"type": "SetKind", "row": 0, "start": 0.5, "end": 0.6, "kind": "solid"}, 89.5),
        ({"type": "SetSound", "row": 0, "start": 0.2, "end": 0.3, "sound": False}, 67),
        ({"type": "SetDepths", "depths": {"hole": "BH2", "from_m": 0, "to_m": 2.5}}, 67.6),
    ],
)
def test_an_edit_changes_rqd_and_can_be_undone_and_redone(log, action, rqd):
    tab = Tab(log)
    assert tab.rqd_after(**action) == pytest.approx(rqd)
    assert tab.rqd_after("Undo") == pytest.approx(84.5)
    assert tab.rqd_after("Redo") == pytest.approx(rqd)
    stored = read_corrections(log)[tab.digest]
    assert (stored.revision, [change.who for change in stored.changes]) == (3, ["Inés"] * 3)


def test_placed_loss_moves_the_core_below_it_and_goes_with_its_row(log):
    tab = Tab(log)
    assert tab.send("AddLoss", row=0, at=0.2).json()["losses"][0]["at"] == pytest.approx(0.15)
    assert tab.view["pieces"][1]["from_m"] == pytest.approx(10.2)
    tab.send("SetLossLength", index=0, length_m=0.02)
    assert tab.view["pieces"][1]["from_m"] == pytest.approx(10.17)
    assert tab.send("DeleteRow", row=0).json()["losses"] == []


def test_a_blocks_depth_places_the_core_below_it(log):
    tab = Tab(log)
    tab.send("TieDepth", row=0, at=0.97, depth_m=11)
    assert next(piece for piece in tab.view["pieces"] if piece["row"] == 1)["from_m"] == pytest.approx(11)


def test_an_accepted_tray_is_stored_whole_and_an_edit_ends_its_acceptance(log):
    tab = Tab(log)
    tab.send("Accept", accepted=True)
    stored = read_corrections(log)[tab.digest]
    assert (stored.accepted_by, len(stored.tray.rows)) == ("Inés", 2)
    assert tab.view["intervals"][0]["reviewed"]
    assert not tab.send(**BREAK).json()["accepted"]


def test_an_edit_next_door_says_that_it_undoes_an_acceptance_which_can_be_given_again(tmp_path):
    out = known_log(tmp_path, names=IN_A_ROW, tray=SOLID)
    upper = Tab(out)
    upper.send("Accept", accepted=True)
    lower = Tab(out, IN_A_ROW[1], upper.client)
    reply = lower.send("SetOrigin", tops=[[0, 0]], origin="mechanical").json()
    assert f"{FIRST}: The RQD of 10-12 m has gone from 78 to 80" in reply["warnings"][1]
    assert upper.send("Accept", accepted=True).status_code == 409
    upper = Tab(out, client=upper.client)
    assert not upper.view["accepted"]
    assert upper.send("Accept", accepted=True).json()["accepted"]
    assert len(upper.send("Accept", accepted=True).json()["changes"]) == 2


def test_one_acceptance_confirms_a_tray_that_was_only_unlikely(log):
    tab = Tab(log)
    assert tab.rqd_after("DeleteRow", row=1) is None
    assert tab.rqd_after("Accept", accepted=True) == pytest.approx(42.5)
    assert (tab.view["accepted"], tab.view["warnings"]) == (True, [])


@pytest.mark.parametrize("sound_from_mm", [100, 500])
def test_accepting_a_calibrated_tray_keeps_its_origins_and_holds(tmp_path, sound_from_mm):
    calibration = Calibration(mechanical_above=0.8, sound_from_mm=sound_from_mm)
    (tmp_path / "site.json").write_bytes(calibration_json(calibration, {}))
    tab = Tab(known_log(tmp_path, names=[FIRST], tray=SOLID, calibration=tmp_path / "site.json"))
    origins = [contact["origin"] for contact in tab.view["contacts"]]
    assert "mechanical" in origins
    reply = tab.send("Accept", accepted=True).json()
    assert [contact["origin"] for contact in reply["contacts"]] == origins
    assert reply["accepted"]
    assert bool(reply["warnings"]) == (sound_from_mm > 100)


def test_the_page_shows_the_tables_numbers_in_a_long_hole_with_runs(tmp_path):
    names = [f"BH1 {depth}-{depth + 2}.jpg" for depth in range(0, 24, 2)]
    runs = "".join(f"BH1,{top},{top + 3}\n" for top in range(0, 24, 3))
    (tmp_path / "runs.csv").write_text(f"hole,from,to\n{runs}")
    out = known_log(tmp_path, names=names, tray=SOLID, runs=tmp_path / "runs.csv")
    client = client_of(out)
    Tab(out, names[5], client).send("SetKind", row=1, start=0, end=0.9, kind="empty").raise_for_status()
    whole = msgspec.json.decode(msgspec.json.encode(rewrite_results(out).intervals))
    for name in names:
        shown = [{key: run[key] for key in whole[0]} for run in Tab(out, name, client).view["intervals"]]
        assert shown == [run for run in whole if name in run["photos"]]


def test_a_measured_scale_outlives_a_new_log_unless_that_gives_its_own(log, caplog):
    Tab(log, SECOND).send("Accept", accepted=True)
    tab = Tab(log)
    assert tab.send("SetScale", start=[50, 90], end=[550, 90], length_m=45).status_code == 422
    assert tab.rqd_after("SetScale", start=[50, 90], end=[550, 90], length_m=0.45) == pytest.approx(76.05)
    assert SECOND in tab.view["warnings"][1]
    known_log(log.parent, row_length=None)
    assert table(log / "photos.csv")[0]["scale_from"] == "review"
    assert Tab(log).view["intervals"][0]["rqd"] == pytest.approx(76.05)
    assert "set in review, rows of 0.9 m, is used" in caplog.text
    known_log(log.parent, row_length=1)
    assert table(log / "intervals.csv")[0]["rqd"] == "84.5"
    assert "is not used, since this command gives a scale" in caplog.text
    assert Tab(log).rqd_after("SetScale", start=[50, 90], end=[550, 90], length_m=0.45) < 80


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (BREAK | {"at": 0.55}, "solid piece"),
        (BREAK | {"row": 7}, "no such row"),
        (BREAK | {"row": -1}, ">= 0"),
        (BREAK | {"who": " "}, "reviewer's name"),
        ({"type": "SetOrigin", "tops": [None], "origin": "natural"}, "meets no solid core"),
        ({"type": "SetOrigin", "tops": [[0, 2]], "origin": "natural"}, "top of a solid piece"),
        ({"type": "Undo"}, "nothing to undo"),
        ({"type": "SetDepths", "depths": {"hole": "BH1", "from_m": 3, "to_m": 2}}, "below the top"),
    ],
)
def test_a_wrong_edit_is_explained_and_saves_nothing(log, action, message):
    reply = (tab := Tab(log)).send(**action)
    assert (reply.status_code, tab.file.exists()) == (422, False)
    assert message in reply.json()["detail"]


def test_a_second_server_cannot_overwrite_the_first(log):
    first, second = Tab(log), Tab(log)
    first.send(**BREAK)
    saved = first.file.read_bytes()
    assert second.send("DeleteRow", row=0).status_code == 409
    assert first.file.read_bytes() == saved


def test_an_edit_made_on_an_earlier_runs_reading_is_refused(log):
    tab = Tab(log)
    known_log(log.parent, start="top-right")
    assert tab.send(**BREAK).status_code == 409


def test_a_damaged_correction_is_named_and_left_alone(log):
    tab = Tab(log)
    tab.send(**BREAK)
    tab.file.write_text('{"version": 1, "dig')
    assert tab.file.name in tab.send("Undo").json()["detail"]
    assert tab.file.read_text() == '{"version": 1, "dig'
    with pytest.raises(UsageError, match=tab.file.name):
        client_of(log)


def test_a_full_disk_is_reported_and_the_edit_is_not_kept(log):
    tab = Tab(log)
    with patch.object(Path, "write_bytes", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "No space left" in tab.send(**BREAK).json()["detail"]
    assert Tab(log, client=tab.client).view == tab.view
    assert tab.rqd_after(**BREAK) == pytest.approx(77)


def test_edits_are_saved_while_another_job_holds_the_folder_and_the_tables_follow(log):
    with client_of(log) as client:
        with OutputFolder(log, "log"):
            Tab(log, client=client).send(**BREAK).raise_for_status()
            eventually(lambda: client.get("/api/results").json()["state"] == "waiting")
        eventually(lambda: client.get("/api/results").json()["state"] == "current")
        assert table(log / "intervals.csv")[0]["rqd"] == "77"


def test_a_photo_without_core_heads_the_queue(log):
    trays = client_of(log).get("/api/hole").json()["trays"]
    assert max(trays, key=lambda tray: tray["doubt"])["name"] == BARE


def test_a_replaced_photo_is_not_shown_under_the_old_ones_joints(log):
    tab = Tab(log)
    preview = tab.client.get(f"/images/{tab.digest}/preview").content
    blotches(log.parent / "photos" / FIRST, seed=99)
    assert tab.client.get(f"/images/{tab.digest}/full").content == preview
    assert "moved or changed" in tab.send(**BREAK).json()["problems"][0]
    assert "moved or changed" in tab.send("ReadRow", row=0).json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org:8765"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(log, headers):
    tab = Tab(log)
    tab.client.headers.update(headers)
    assert tab.client.get("/api/hole").status_code == tab.send(**BREAK).status_code == 403
    assert not tab.file.exists()


def test_only_the_jobs_own_files_are_served(log):
    (log / "notes.txt").write_text("private")
    client = client_of(log)
    assert client.get("/report.html").status_code == 200
    for path in (
        "/notes.txt",
        "/.lithoscope/log.json",
        "/static/%2e%2e/app.py",
        "/images/notes/full",
        "/docs",
    ):
        assert client.get(path).status_code == 404


def test_stopping_the_command_first_brings_the_tables_up_to_date(log, serve):
    server, address = serve(log)
    assert urlsplit(address).hostname == "127.0.0.1"
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        Tab(log, client=client).send(**BREAK).raise_for_status()
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0
    assert table(log / "intervals.csv")[0]["rqd"] == "77"


def test_a_taken_port_and_a_wrong_folder_are_usage_errors(log):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="is taken"):
        serve_here(log, taken.getsockname()[1], browser=False)
    shutil.rmtree(log)
    done = subprocess.run([*COMMAND, "review", log, "--port", "0"], capture_output=True, text=True)
    assert (done.returncode, log.exists()) == (2, False)
    assert "no finished result" in done.stderr


def test_a_slides_label_keeps_its_known_spelling_and_two_tabs_do_not_collide(classification):
    client = client_of(classification)
    path = f"/api/slides/{client.get('/api/slides').json()['slides'][0]['id']}"
    edit = {"stamp": client.get(path).json()["stamp"], "who": "me", "action": {"label": " Granite "}}
    assert client.post(path, json=edit).json()["label"] == "granite"
    assert client.post(path, json=edit | {"action": {"label": "gabbro"}}).status_code == 409
