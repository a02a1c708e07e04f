from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from safetensors.torch import load_file, save_file

from lithoscope import log_core
from lithoscope.drillcore.corrections.stored import corrections_in
from lithoscope.drillcore.reading.networks import LAYERS, WINDOW_PX, networks_of
from lithoscope.drillcore.reading.profile import EMPTY, RUBBLE, SOLID
from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.drillcore.records.correction import Correction
from lithoscope.errors import UsageError
from lithoscope.inference.dinov2 import WEIGHTS
from lithoscope.inference.dinov2_graph import build_graph
from lithoscope.inference.model import open_model
from lithoscope.inference.session import Session, as_batch
from lithoscope.synthetic.row import render_row
from lithoscope.training.loop import Checkpoint
from lithoscope.training.networks.trays import RowFinder, Tracer
from lithoscope.training.trays.bundle import halved, restored
from lithoscope.training.trays.losses import profile_losses, two_view_losses
from lithoscope.training.trays.photos import LabelledPhoto, TracedStretch
from lithoscope.training.trays.retouching import inked, jointed, shattered
from lithoscope.training.trays.scene_samples import SceneSamples, _emptied, _maps
from lithoscope.training.trays.site import as_label, set_aside, train_trays
from lithoscope.training.trays.targets import ANY_CLASS, ROCK, SKELETON, from_label
from recipes.trays import stages
from recipes.trays.adapted_dinov2 import AdaptedDinov2
from recipes.trays.cards import BANDS


@pytest.fixture
def log(rendered_trays, tmp_path):
    return log_core(list(rendered_trays), tmp_path / "out", row_length="1m", model="fast")


@pytest.fixture
def photos(log, rendered_trays):
    true = (replace(photo, tray=rendered_trays[photo.path]) for photo in log.photos)
    return [LabelledPhoto.load(as_label(photo), photo.path) for photo in true]


def test_masks_made_from_centre_line_labels_follow_the_true_joints(photos, rendered_trays):

    misses = []
    for labelled, tray in zip(photos, rendered_trays.values(), strict=True):
        for label, row in zip(labelled.label.rows, tray.rows, strict=True):
            joints = from_label(labelled.photo, label).joints
            drawn = StripFrame(row, 80, *joints.shape).to_photo(
                np.argwhere(joints == SKELETON)[:, ::-1] + 0.5
            )
            true = np.array([point for joint in row.breaks for point in joint.trace]).reshape(-1, 2)
            misses += [np.hypot(*(true - point).T).min() for point in drawn]
    assert len(misses) > 500
    assert np.mean(np.array(misses) < 3) > 0.8


def test_a_drawn_trace_is_a_joint_and_the_rest_of_its_stretch_is_rock(photos):
    raster, label = photos[0].photo, photos[0].label.rows[0]
    trace = label.as_row().point_at(0.4), label.as_row().point_at(0.6)
    joints = from_label(raster, label, [TracedStretch(1, (200, 800), (trace,))]).joints
    middle = joints.shape[1] // 2
    assert (joints[66:70, middle - 90 : middle + 90] == SKELETON).any(axis=0).all()
    assert (joints[30:55, middle - 200 : middle + 200] == ROCK).all()


def test_added_joints_are_dark_where_they_are_labelled_and_ink_is_no_joint(photos):
    plain, rng = from_label(photos[0].photo, photos[0].label.rows[0]), np.random.default_rng(0)
    cracked, written = jointed(rng, plain), inked(rng, plain)
    added = (cracked.joints == SKELETON) & (plain.joints != SKELETON)
    assert added.sum() > 80
    assert cracked.pixels[added].mean() < 0.8 * plain.pixels[added].mean()
    assert (written.pixels != plain.pixels).any()
    assert (written.joints == plain.joints).all()


def test_a_tracer_stored_with_no_embeddings_gives_its_heads_the_decoders_output(tmp_path):
    stored = {name: value for name, value in Tracer().state_dict().items() if "embedders" not in name}
    save_file(stored, tmp_path / "tracer.safetensors")
    fused = torch.rand(1, 16, 4, 4)
    torch.testing.assert_close(restored(Tracer(), tmp_path).batnet.embed(fused), [fused, fused])


def test_samples_have_one_shape(photos):
    rng, scenes = np.random.default_rng(0), SceneSamples(photos, ())
    for make, shape in ((scenes, (3, 256, 384)), (scenes.strips, (3, 96, 672))):
        samples = list(islice((sample for _ in range(40) for sample in make(rng)), 40))
        assert {sample["images"].shape for sample in samples} == {shape}
        assert all(np.isfinite(values).all() for sample in samples for values in sample.values())


def test_an_emptied_box_keeps_its_channels_and_loses_its_rock(photos):
    rng, scenes = np.random.default_rng(0), SceneSamples(photos, ())
    full = scenes.scenes[0]
    emptied = _emptied(rng, full, scenes.strips.fillers.floor(rng))
    x, y = np.indices(full.pixels.shape[:2], np.float32)[::-1] + 0.5
    before, after = (_maps(scene.rows, x, y) for scene in (full, emptied))
    bared = (before["rock"] == 1) & (after["rock"] == 0)
    assert (before["axis"] == after["axis"]).all() and bared.any()
    changed = (full.pixels != emptied.pixels).any(axis=2)
    assert changed[bared].mean() > 0.95 > 0.02 > changed[after["rock"] == 1].mean()


def test_a_shattered_piece_is_rubble(photos):
    plain = from_label(photos[0].photo, photos[0].label.rows[0])
    broken = shattered(np.random.default_rng(0), plain)
    changed = (broken.pixels != plain.pixels).any(axis=(0, 2))
    assert changed.sum() > 60 and (broken.classes[changed] == 1 << RUBBLE).all()


def test_any_class_of_a_set_is_right_and_an_unknown_column_costs_nothing():
    classes = torch.tensor([[1 << SOLID, 1 << SOLID | 1 << EMPTY, ANY_CLASS]], dtype=torch.uint8)
    losses = profile_losses(torch.zeros(1, 6, 3), {"classes": classes, "ends": torch.zeros(1, 3)})
    assert float(losses["material"]) == pytest.approx((np.log(5) + np.log(5 / 2)) / 3, abs=1e-5)
    assert float(losses["ends"]) == pytest.approx(4 * np.log(2) * 2 / 3)


def test_the_bundled_weights_are_those_of_the_bundled_graph():
    model, strip = open_model("fast"), np.random.default_rng(0).integers(0, 255, (96, 448, 3), np.uint8)
    with torch.no_grad():
        profile = restored(Tracer(), model.folder)(torch.from_numpy(strip).permute(2, 0, 1)[None] / 255)[2]
    assert networks_of(model).read(strip)[2] == pytest.approx(profile[0].numpy(), abs=0.1)


@pytest.mark.parametrize(("size_px", "bands"), [(WINDOW_PX, BANDS), (None, None)])
def test_the_backbone_in_training_is_the_backbone_that_runs(data, tmp_path, size_px, bands):
    twin = AdaptedDinov2(LAYERS, 2, bands)
    for matrix in twin.adapters().values():
        matrix += 0.01 * torch.randn_like(matrix)
    (adapters := tmp_path / "adapters.safetensors").write_bytes(halved(twin.adapters()))
    images = torch.rand(2, 3, *WINDOW_PX)
    ours = Session(build_graph(WEIGHTS.fetch(), size_px, LAYERS, adapters, False, bands))(images.numpy())
    with torch.no_grad():
        assert np.stack(ours) == pytest.approx(torch.stack(twin(images)).numpy(), abs=0.05)


def test_bands_of_one_patch_change_nothing_and_taller_ones_little(data):
    strip = render_row(np.random.default_rng(0), WINDOW_PX[1], height_px=WINDOW_PX[0]).pixels
    exact, single, banded = (
        Session(build_graph(WEIGHTS.fetch(), WINDOW_PX, (3,), None, False, bands))(as_batch([strip]))[0]
        for bands in (None, {"1": [1] * 6}, {"0": [2, 1, 1, 2], "2": [3, 3]})
    )
    assert single == pytest.approx(exact, abs=1e-3)
    assert 0.8 < np.corrcoef(banded.ravel(), exact.ravel())[0, 1] < 0.999


def test_each_stage_of_the_rebuild_takes_a_step(data, photos, monkeypatch, tmp_path):
    replayed = stages.replayed
    monkeypatch.setattr(stages, "replayed", lambda make, *_, **twice: replayed(make, 2, 2, 0, **twice))
    effort, scenes = stages.Effort(), SceneSamples(photos, ())
    teacher = stages.train_teacher(stages.Teacher(), photos, 2, effort, Checkpoint(tmp_path / "teacher"))
    assert all(matrix.any() for matrix in teacher.backbone.adapters().values())
    assert teacher.backbone.body.layernorm.weight.equal(load_file(WEIGHTS.fetch())["layernorm.weight"])
    for network in (
        stages.train_tracer(photos, teacher, 1, effort, Checkpoint(tmp_path / "tracer")),
        stages.train_finder(RowFinder(), scenes, 1, effort, Checkpoint(tmp_path / "tray")),
    ):
        assert all(weights.isfinite().all() for weights in network.parameters())


def test_two_views_agree_for_a_reader_that_follows_the_strip_and_not_for_one_that_ignores_it():
    torch.manual_seed(0)
    waves = torch.sin(torch.linspace(0, 9, 672)).expand(8, 3, 96, -1)
    labels = {"classes": torch.ones(8, 336, dtype=torch.uint8), "ends": torch.zeros(8, 336)}

    def following(strips):
        return 4 * strips[:, :1, 48].unflatten(2, (-1, 2)).mean(3) * torch.eye(6)[0, :, None]

    def ignoring(strips):
        return following(waves[:1].expand_as(strips))

    batch = labels | {"images": waves, "again": waves}
    followed, ignored = (two_view_losses(read, batch, 1)["agreement"] for read in (following, ignoring))
    assert 0 <= followed < ignored / 100


def test_a_whole_hole_is_set_aside_when_one_fits():
    assert set_aside(list(range(8)), list("AAAAAABB")) == ([0, 1, 2, 3, 4, 5], [6, 7])
    assert set_aside(list(range(5)), list("AAAAA")) == ([0, 2, 3, 4], [1])


def test_fitting_needs_accepted_trays(log, tmp_path):
    with pytest.raises(UsageError, match="Accept at least two"):
        train_trays(log.out, tmp_path / "model", None, 0.1, 0)


def test_a_model_fitted_to_accepted_trays_logs_them(log, rendered_trays, tmp_path):
    for photo in log.photos:
        accepted = Correction(
            digest=photo.digest, photo=photo.name, accepted_by="Ana", tray=rendered_trays[photo.path]
        )
        corrections_in(log.out).put(photo.digest, accepted)
    fit = train_trays(log.out, tmp_path / "site", None, 0.1, 0)
    assert (fit.fitted_to, fit.before.photos, fit.after.rows_right) == (2, 1, 1)
    assert fit.model.card.files["joints.onnx"] != open_model("fast").card.files["joints.onnx"]
    again = log_core(list(rendered_trays), row_length="1m", model=tmp_path / "site")
    assert [len(photo.tray.rows) for photo in again.photos] == [3, 3, 3]
    assert "site" in again.model
