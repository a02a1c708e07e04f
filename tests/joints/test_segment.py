import shutil
import subprocess
import sys

import numpy as np
import pytest
from joints.cracked import cracked, read, save, write_pairs
from PIL import Image

from lithoscope import segment_joints
from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.jobs import segment
from lithoscope.jobs.evaluate import evaluate_joints
from lithoscope.joints.scores import Overlap, cldice, summarise
from lithoscope.joints.tracing import BLUE, RED, YELLOW, error_picture

PIXELS, MASK = cracked()


@pytest.fixture
def traced(monkeypatch):
    """The images that a network was run on."""
    seen, real = [], segment.trace_joints
    monkeypatch.setattr(segment, "trace_joints", lambda *given: seen.append(1) or real(*given))
    return seen


def test_results_are_at_the_size_that_a_viewer_shows(tmp_path, darkness):
    pixels, mask = cracked(height=1100, width=2100)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = save(tmp_path / "<b>&.png", np.rot90(pixels), exif=exif, compress_level=0)
    result = segment_joints(photo, tmp_path / "out", model=darkness.folder)
    (image,) = result.images
    assert image.mask == tmp_path / "out/masks/<b>&.png"
    np.testing.assert_array_equal(read(image.mask), mask * 255)
    assert set(np.count_nonzero(read(image.skeleton)[:, 9:-9], axis=0)) == {1}
    assert read(image.overlay).shape == pixels.shape
    assert "&lt;b&gt;&amp;.png" in result._repr_html_()


def test_inputs_with_one_stem_all_keep_their_results(tmp_path, darkness):
    names = ["a/x.png", "b/x.png", "b/x.bmp", "A_x.png", "y.png"]
    for seed, name in enumerate(names):
        save(tmp_path / "in" / name, cracked(seed)[0])
    first = segment_joints(tmp_path / "in", tmp_path / "out", model=darkness.folder).images
    (later,) = segment_joints(
        save(tmp_path / "y.png", PIXELS), tmp_path / "out", model=darkness.folder
    ).images
    assert len({image.mask.name.casefold() for image in (*first, later)}) == 6
    for image in first:
        np.testing.assert_array_equal(
            read(image.mask) > 0,
            cracked(next(i for i, name in enumerate(names) if f"/{name}".endswith(f"/{image.file}")))[1],
        )


def test_only_what_changed_is_done_again(tmp_path, darkness, traced):
    folder, out = write_pairs(tmp_path, "abc") / "images", tmp_path / "out"
    first = segment_joints(folder, out, model=darkness.folder)
    folder = shutil.move(folder, tmp_path / "moved")
    assert (segment_joints(folder, out, model=darkness.folder), len(traced)) == (first, 3)
    save(folder / "a.png", cracked(9)[0])
    (out / "skeletons/b.png").unlink()
    again = segment_joints(folder, out, model=darkness.folder)
    assert (len(traced), [image.mask.stem for image in again.images]) == (5, ["a", "b", "c"])
    np.testing.assert_array_equal(read(out / "masks/a.png") > 0, cracked(9)[1])


def test_a_damaged_image_is_reported_and_loses_its_old_results(tmp_path, darkness):
    folder, out = write_pairs(tmp_path, "ab") / "images", tmp_path / "out"
    segment_joints(folder, out, model=darkness.folder)
    (folder / "a.png").write_text("torn")
    result = segment_joints(folder, out, model=darkness.folder)
    assert [path.name for path in (out / "masks").iterdir()] == [image.file for image in result.images]
    assert 'a.png,"The file is not an image' in (out / "problems.csv").read_text()


def test_a_cluster_gives_the_same_masks(tmp_path, darkness):
    distributed = pytest.importorskip("distributed")
    folder = write_pairs(tmp_path, "a") / "images"
    with distributed.LocalCluster(
        n_workers=1, host="127.0.0.1", protocol="tcp", processes=False, dashboard_address=None
    ) as cluster:
        result = segment_joints(
            folder, tmp_path / "out", model=darkness.folder, cluster=cluster.scheduler_address
        )
    np.testing.assert_array_equal(read(result.images[0].mask) > 0, MASK)


def test_a_users_own_masks_are_never_overwritten(tmp_path, darkness):
    write_pairs(tmp_path, "a")
    with pytest.raises(UsageError, match="not made by Lithoscope"):
        segment_joints(tmp_path / "images", tmp_path, model=darkness.folder)


def test_the_bundled_model_traces_trays_and_any_other_picture(tmp_path, rendered_trays):
    tray, others = next(iter(rendered_trays)), [save(tmp_path / "dot.png", PIXELS[:1, :1])]
    result = segment_joints([tray, *others, save(tmp_path / "odd.png", PIXELS[:37])], tmp_path / "out")
    assert result.problems == ()
    assert [read(image.mask).shape for image in result.images] == [read(tray).shape[:2], (1, 1), (37, 96)]
    assert 0 < result.images[0].joint_share < 10
    assert result.images[0].read_as_core
    assert not segment_joints(tray, tmp_path / "out", whole=True).images[0].read_as_core


def test_the_commands_need_no_training_library(tmp_path, darkness):
    write_pairs(tmp_path, "a")
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "skimage", "matplotlib"]))
from lithoscope.cli.main import app
app(["segment", "images", "-o", "out", "--model", {str(darkness.folder)!r}], standalone_mode=False)
app(["evaluate", {str(darkness.folder)!r}, "."])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Segmented 1 image" in done.stdout
    assert done.stdout.count("1.000") == 6


def test_evaluation_takes_the_test_part_and_draws_its_errors(tmp_path, darkness):
    write_pairs(tmp_path / "data/train", "ab"), write_pairs(tmp_path / "data/test", "cd")
    save(tmp_path / "data/test/masks/d.png", MASK & False)
    result = evaluate_joints(darkness, tmp_path / "data", tmp_path / "out", Batch())
    assert [(name[-5], overlap.dice) for name, overlap in result.images] == [("c", 1), ("d", 0)]
    assert sorted(path.name for path in (tmp_path / "out/errors").iterdir()) == ["c.jpg", "d.jpg"]


def test_scores_by_hand():
    scores = summarise([Overlap(3, 1, 1, 5), Overlap(0, 0, 0, 10)])
    assert scores["dice"] == (0.75 + 1) / 2
    assert scores["two_class_miou"] == pytest.approx(((3 / 5 + 5 / 7) / 2 + 1) / 2)
    assert scores["pooled_f1"] == 0.75
    assert scores["pooled_two_class_miou"] == pytest.approx((3 / 5 + 15 / 17) / 2)


def test_cldice_forgives_width_but_not_a_break():
    line, wide, half = np.zeros((3, 9, 40), bool)
    line[4], wide[3:6], half[4, :20] = True, True, True
    assert (cldice(wide, line), cldice(half, line)) == (1, pytest.approx(2 / 3))


def test_the_error_picture_has_the_papers_colours():
    drawn, predicted = np.array([[1, 1], [0, 0]], bool), np.array([[1, 0], [1, 0]], bool)
    panel = error_picture(PIXELS[:2, :2], drawn, predicted)[:, -2:]
    np.testing.assert_array_equal(panel, [[YELLOW, BLUE], [RED, (0, 0, 0)]])
