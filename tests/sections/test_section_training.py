import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from sections.rocks import draw, read_csv
from typer.testing import CliRunner

from lithoscope.batch import Batch
from lithoscope.cli.main import app
from lithoscope.errors import UsageError
from lithoscope.images import encode
from lithoscope.jobs.evaluate_sections import evaluate_sections
from lithoscope.thinsection.answers import Answer, Guess
from lithoscope.thinsection.calibrate import STRANGENESS_ALLOWANCE, HeldOut, calibrate
from lithoscope.thinsection.head import Calibration, Head, shares
from lithoscope.thinsection.scores import Scores, Trial
from lithoscope.training.sections import cross_validate as folds
from lithoscope.training.sections.train import train_sections

pytestmark = pytest.mark.usefixtures("filters")


def test_training_out_of_time_gives_a_model_and_the_next_run_goes_on(rocks, own_model, tmp_path, filters):
    hurried = train_sections(rocks, tmp_path, minutes=1e-9)
    assert "Time ran out before 24 images" in hurried.summary() and len(hurried.model.card.classes) == 3
    filters.calls = 0
    whole = train_sections(rocks, tmp_path, examples=False)
    assert filters.calls == 2 * 24 and "from 30 images of 15 slides" in whole.summary()
    assert (
        "by file name" in whole.summary()
        and "slide G0 is Grit/G0_ppl.jpg, Grit/G0_xpl.jpg" in whole.summary()
    )
    assert re.search(r"expect [6-9]\d to 100 % to be answered.* rests on 15 held-out slides", whole.summary())
    assert whole.model.card.files == {"head.safetensors": own_model.card.files["head.safetensors"]}
    assert not (tmp_path / "examples.msgpack").exists()


def test_copies_and_damaged_images_are_left_out(rocks, tmp_path):
    data = shutil.copytree(rocks, tmp_path / "data")
    shutil.copy(data / "Grit/G0_ppl.jpg", data / "Mud/M9_ppl.jpg")
    (data / "Silt/S9_ppl.jpg").write_text("no picture")
    trained = train_sections(data, tmp_path / "model")
    assert [problem.file for problem in trained.problems] == ["Mud/M9_ppl.jpg", "Silt/S9_ppl.jpg"]
    assert "from 30 images" in trained.summary()


def test_what_cannot_be_trained_is_refused_before_any_work(rocks, new_rocks, own_model, tmp_path, filters):
    for data, options, cause in [
        (new_rocks, {}, "Every class has one slide"),
        (rocks / "Mud", {}, "a folder of images for each class"),
        (rocks, {"network": "vgg"}, "Choose from dinov2, routed"),
        (rocks, {"epochs": 3}, "stays frozen"),
        (rocks, {"start": own_model.folder}, "no trained network"),
    ]:
        with pytest.raises(UsageError, match=cause):
            train_sections(data, tmp_path, **options)
    assert filters.calls == 0


def test_evaluation_scores_known_and_foreign_classes_apart(own_model, new_rocks, tmp_path):
    data = shutil.copytree(new_rocks, tmp_path / "data")
    (data / "Tuff").mkdir()
    (data / "Tuff/T1.jpg").write_bytes(encode(draw((250, 10, 250), 60, 0)))
    result = evaluate_sections(own_model, data, tmp_path / "out", Batch())
    assert (result.by_image.right, result.by_slide.right, result.by_slide.foreign_unknown) == (6, 3, 1)
    assert "too high" not in result.summary() and "weighted average" in result.summary()
    assert read_csv(tmp_path / "out/confusion.csv")[1] == {
        "truth": "Mud",
        "Grit": "0",
        "Mud": "2",
        "Silt": "0",
    }
    assert list(ElementTree.parse(tmp_path / "out/confusion.svg").getroot().itertext()).count("2") == 3


def test_scoring_on_training_images_says_so(own_model, rocks):
    assert "learned from 30 of these images" in evaluate_sections(own_model, rocks, None, Batch()).summary()


def test_cross_validation_never_learns_from_the_fold_it_scores(own_model, rocks, tmp_path, monkeypatch):
    lines = [f"{path},{path.parent.name},{int(path.name[1]) % 2}" for path in rocks.rglob("*.jpg")]
    (table := tmp_path / "table.csv").write_text("\n".join(["file,label,fold", *lines]))
    learn, taught = folds.learn, []
    monkeypatch.setattr(folds, "learn", lambda images, *rest: taught.append(images) or learn(images, *rest))
    result = folds.cross_validate(own_model.folder, table, None, Batch(), leave_classes_out=True)
    assert [{image.fold for image in images} for images in taught[:2]] == [{"1"}, {"0"}]
    assert {image.label for image in taught[2]} == {"Mud", "Silt"}
    assert (len(result.by_image.known), len(result.by_image.trials), result.by_slide.right) == (30, 60, 15)


def test_the_commands_train_and_cross_validate(rocks, tmp_path):
    assert CliRunner().invoke(app, ["train", "sections", str(rocks), "-o", str(tmp_path)]).exit_code == 0
    run = CliRunner().invoke(app, ["evaluate", str(tmp_path), str(rocks), "--folds"])
    assert run.exit_code == 0 and "folds of whole slides" in run.output and "(15 of 15)" in run.output


def test_scores_agree_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics", reason='needs the "train" extra')
    truths, guesses = list("aaaabbbcc"), list("aabbbbaab")
    scores = Scores(
        tuple(Trial("", "", t, Answer((Guess(g, 0.9),))) for t, g in zip(truths, guesses, strict=True))
    )
    for ours, average in zip(scores.by_class()[-2:], ("macro", "weighted"), strict=True):
        theirs = metrics.precision_recall_fscore_support(truths, guesses, average=average, zero_division=0)
        assert (ours.precision, ours.recall, ours.f1) == pytest.approx(theirs[:3])
    assert scores.calibration_error == pytest.approx(0.9 - 4 / 9)


def head_of():
    return Head(("a", "b"), None, Calibration((0.6, 0.6), (1, 1), 8, 5, 2, 0.95))


@pytest.mark.parametrize(("odd_match", "odd_strangeness"), [((0.1, 0.0), 0), ((0.9, 0.0), 9)])
def test_one_odd_view_does_not_sink_a_slide_but_two_of_three_do(odd_match, odd_strangeness):
    def label(odd):
        matches = np.float32([(0.85, 0.1)] + [odd_match] * odd)
        return head_of().judge(matches, np.float32([[0, 0]] + [[odd_strangeness, 0]] * odd))[0].label

    assert (label(1), label(2)) == ("a", "unknown")


def test_one_odd_slide_among_few_does_not_set_the_limit_of_strangeness():
    labels, strangeness = np.arange(16) % 4, np.ones((16, 2), np.float32)
    strangeness[0, 0] = 9
    held = HeldOut(0.8 * np.eye(4, dtype=np.float32)[labels], strangeness, labels, np.arange(16).astype(str))
    assert calibrate(held).most_strangeness[0] == pytest.approx(STRANGENESS_ALLOWANCE)


def test_calibration_recovers_the_true_odds():
    random = np.random.default_rng(0)
    matches = random.uniform(0, 0.8, (2000, 3)).astype(np.float32)
    labels = np.array([random.choice(3, p=row / row.sum()) for row in shares(matches, 4).astype(float)])
    held = HeldOut(matches, np.ones((2000, 2), np.float32), labels, np.arange(2000).astype(str))
    assert calibrate(held).sharpness == pytest.approx(4, rel=0.15)
