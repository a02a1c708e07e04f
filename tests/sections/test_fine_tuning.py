import numpy as np
import pytest
from sections.rocks import write_rocks

torch = pytest.importorskip("torch", reason='needs the "train" extra')
timm = pytest.importorskip("timm", reason='needs the "train" extra')

from lithoscope import classify_sections
from lithoscope.thinsection.backbone import open_backbone
from lithoscope.thinsection.explain import routes_picture
from lithoscope.thinsection.labels import read_labelled
from lithoscope.thinsection.views import fixed_views, read_field
from lithoscope.training.networks.routed import RoutedSwin
from lithoscope.training.sections import finetune
from lithoscope.training.sections.plan import make_plan
from lithoscope.training.sections.train import train_sections


def tiny(*_, **__):
    torch.manual_seed(0)
    swin = timm.models.SwinTransformer(patch_size=16, embed_dim=16, depths=(1, 1), num_heads=(1, 2))
    return finetune.SectionNetwork(RoutedSwin(swin, routes=(4, 49)), [0.5] * 3, [0.25] * 3).eval()


def test_a_routed_network_trains_exports_and_starts_the_next_model(tmp_path, monkeypatch, new_rocks):
    monkeypatch.setattr(finetune, "build_network", tiny)
    monkeypatch.setattr(finetune, "BATCH", 8)
    data = write_rocks(tmp_path, slides=range(3))
    model = train_sections(data, tmp_path / ".model", network="routed", epochs=2).model
    assert {"network.onnx", "curves.png"} <= set(model.card.files)

    result = classify_sections(new_rocks, model=model.folder)
    assert [slide.answer.best_guess for slide in result.slides] == ["Grit", "Mud", "Silt"]

    plan = make_plan(None, None, model.folder)
    assert (plan.network, plan.epochs) == ("routed", 5)
    field = read_field(next(new_rocks.rglob("*.jpg")))
    views, backbone = fixed_views(field), open_backbone(model)
    np.testing.assert_allclose(finetune.starting_network(plan).describe(views), backbone(views), atol=1e-3)
    assert np.abs(tiny().describe(views) - backbone(views)).max() > 1e-3
    assert routes_picture(field, backbone).shape == (448, 896, 3)


def test_rare_classes_are_drawn_as_often_as_common_ones(rocks):
    images = [image for image in read_labelled(rocks).images if image.label == "Mud" or "G0" in image.file]
    drawn = zip(range(20), finetune.BalancedViews(images, ["Grit", "Mud"]), strict=False)
    assert sum(label for _, (_, label) in drawn) == 10
