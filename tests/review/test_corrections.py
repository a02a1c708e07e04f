import json

import pytest

from lithoscope.drillcore.corrections.stored import corrections_in, read_corrections
from lithoscope.drillcore.records.correction import Change, CoreLoss, Correction, Depths
from lithoscope.drillcore.records.tray import Break, Row, Span, Tray
from lithoscope.errors import UsageError

ROW = Row((0, 50), (1000, 50), 60, (Span(0, 0.4, "solid"), Span(0.4, 1, "solid")), (Break(0.4),))
TRAY = Tray((1000, 300), (ROW, Row((1000, 200), (0, 200), 60)))
CORRECTION = Correction(
    digest="ab12",
    photo="Скв. 1.jpg",
    revision=3,
    accepted_by="Inés",
    depths=Depths("BH1", 0, 2),
    losses=(CoreLoss((400, 50), 0.2),),
    tray=TRAY,
    changes=(Change("Inés", "2026-03-01T10:00:00+01:00", "Accepted the tray"),),
)


@pytest.fixture
def stored(tmp_path):
    corrections_in(tmp_path).put("ab12", CORRECTION)
    return tmp_path / "corrections/ab12.json"


def test_a_correction_is_readable_json_and_comes_back_whole(stored):
    assert '"photo": "Скв. 1.jpg"' in stored.read_text("utf-8")
    assert read_corrections(stored.parents[1]) == {"ab12": CORRECTION}


def test_a_file_saved_by_a_windows_editor_and_copied_by_a_mac_reads_the_same(stored):
    stored.write_bytes(b"\xef\xbb\xbf" + stored.read_bytes().replace(b"\n", b"\r\n"))
    stored.with_name("._ab12.json").write_bytes(b"\0\5")
    assert read_corrections(stored.parents[1]) == {"ab12": CORRECTION}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c: c.update(version=9), "version 9"),
        (lambda c: c.update(tray=None), "holds its tray"),
        (lambda c: c["depths"].update(to_m=0), "base is below the top"),
        (lambda c: c["tray"]["rows"][0].update(breaks=[]), "one break"),
        (lambda c: c["tray"]["rows"][0]["spans"][1].update(start=0.1), "overlap"),
    ],
)
def test_a_spoilt_file_is_named(stored, spoil, message):
    content = json.loads(stored.read_bytes())
    spoil(content)
    stored.write_text(json.dumps(content))
    with pytest.raises(UsageError, match=f"ab12.json.*{message}"):
        read_corrections(stored.parents[1])


def test_a_conflicted_copy_is_not_chosen_silently(stored):
    stored.with_name("ab12 (conflicted copy).json").write_bytes(stored.read_bytes())
    with pytest.raises(UsageError, match="conflicted copy"):
        read_corrections(stored.parents[1])


def test_core_loss_lies_on_the_nearest_row():
    assert CoreLoss((250, 190)).place_in(TRAY) == (1, 0.75)
