import json
import shutil
from dataclasses import asdict, replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from lithoscope.batch import Batch
from lithoscope.cli.main import app
from lithoscope.drillcore.evaluation.labels import RowLabel, TrayLabel, labelled_photos
from lithoscope.drillcore.evaluation.scoring import score_tray
from lithoscope.drillcore.reading.reader import DEFAULT_MODEL, read_photo
from lithoscope.drillcore.records.tray import Row, Span, Tray
from lithoscope.errors import UsageError
from lithoscope.images import read_image
from lithoscope.inference.model import open_model
from lithoscope.jobs.evaluate import evaluate_model

SPANS = ((0, 300, "solid"), (300, 380, "solid"), (380, 600, "rubble"), (600, 1000, "solid"))
LABEL = TrayLabel("a.jpg", (1000, 400), tuple(RowLabel((0, y), (1000, y), 60, 1, SPANS) for y in (100, 200)))


def test_a_label_scores_perfectly_against_itself():
    score = score_tray(LABEL.as_tray(), LABEL)
    assert (score.rows_right, score.ends.f1) == (True, 1)
    assert (score.labelled_share, score.sound_error, score.rock_error) == pytest.approx((70, 0, 0))


def test_a_missed_break_makes_a_short_piece_sound():
    first, second = LABEL.as_tray().rows
    joined = replace(first, spans=(Span(0, 0.38, "solid"), *first.spans[2:]), breaks=())
    score = score_tray(Tray(LABEL.size, (joined, second)), LABEL)
    assert score.sound_bias == pytest.approx(4)
    assert score.ends.f1 == pytest.approx(2 * 9 / 19)


def test_both_sides_are_logged_so_pieces_join_across_rows_and_what_is_unseen_is_left_out():
    upper, lower = ((0, 940, "rubble"), (940, 1000, "solid")), ((0, 60, "solid"), (60, 1000, "unsure"))
    label = replace(LABEL, rows=(replace(LABEL.rows[0], spans=upper), replace(LABEL.rows[1], spans=lower)))
    first, second = label.as_tray().rows
    score = score_tray(Tray(LABEL.size, (first, replace(second, spans=(Span(0, 1, "solid"),)))), label)
    assert (score.labelled_share, score.sound_bias) == pytest.approx((100 * 120 / 1060, 0), abs=1e-3)


def test_a_false_row_and_a_wrong_order_are_wrong_rows():
    rows = LABEL.as_tray().rows
    false = Row((0, 330), (1000, 330), 60, (Span(0, 0.5, "solid"),))
    score = score_tray(Tray(LABEL.size, (*rows, false)), LABEL)
    assert (score.rows_right, score.rock_error) == (False, pytest.approx(25))
    assert not score_tray(Tray(LABEL.size, rows[::-1]), LABEL).rows_right


def test_finding_nothing_is_wholly_wrong():
    assert score_tray(Tray(LABEL.size, ()), LABEL).sound_error == 100


@pytest.fixture
def labelled(rendered_trays, tmp_path):
    path, tray = next(iter(rendered_trays.items()))
    label = TrayLabel.of(f"site/{path.name}", tray, [1, 1, 1])
    (tmp_path / "one.json").write_text(json.dumps(asdict(label)))
    return tmp_path, path


def test_the_command_scores_labels_that_lie_beside_their_photos(labelled):
    folder, photo = labelled
    shutil.copy(photo, folder)
    result = CliRunner().invoke(app, ["evaluate", "fast", str(folder), "-o", str(folder / "out")])
    assert "rows right on 1 of 1 photos" in result.output
    assert (folder / "out/scores.csv").read_text().startswith("photo,rows_right")


def test_a_label_without_its_photo_names_the_option(labelled):
    with pytest.raises(UsageError, match="--photos"):
        labelled_photos(labelled[0], labelled[0])


def test_the_default_model_holds_its_scores_on_the_check_photos(data):
    scores = evaluate_model(DEFAULT_MODEL, data / "tray-labels/check", data / "trays", None, Batch()).scores
    assert scores.photos == 17
    assert scores.rows_right >= 16
    assert scores.sound_error <= 3.5
    assert scores.rock_error <= 3
    assert scores.f1 >= 0.86


def test_fast_keeps_the_rows_of_pale_rock(data, tmp_path):
    (path,) = (data / "trays").rglob("S-DD-202_BOX(15)39.3-42.3.JPG")
    Image.fromarray((0.55 * read_image(path) + 100).astype("uint8")).save(tmp_path / "pale.png")
    plain, pale = (read_photo(each, open_model("fast"))[0].tray for each in (path, tmp_path / "pale.png"))
    assert len(pale.rows) == len(plain.rows) == 3
