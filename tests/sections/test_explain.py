import cv2
import numpy as np
import pytest
from sections.rocks import ROCKS, draw

from lithoscope import classify_sections
from lithoscope.inference.model import open_model
from lithoscope.thinsection import explain
from lithoscope.thinsection.backbone import open_backbone
from lithoscope.thinsection.explain import evidence_picture, regions_of
from lithoscope.thinsection.head import load_head
from lithoscope.thinsection.views import evened, fixed_views, read_field

pytest.importorskip("shap", reason='needs the "explain" extra')


def check_explanation(field, model, label):
    head, backbone = load_head(model), open_backbone(model)
    label = head.classes.index(label)

    def match(hide):
        shown = np.where(hide[..., None], explain.hidden(field), field)
        return head.space.match(backbone(fixed_views(shown)).mean(0))[label]

    why = explain.attribute(field, backbone, head.space, label)
    assert why.hidden_match + why.values.sum() == pytest.approx(match(np.array([[False]])), abs=1e-4)

    density = (why.values / np.bincount(why.regions.ravel()))[why.regions]
    reddest = density > np.quantile(density, 0.75)
    shifts = np.random.default_rng(0).integers(56, 392, (4, 2))  # the same shapes, in random places
    assert match(reddest) < np.mean([match(np.roll(reddest, shift, (0, 1))) for shift in shifts])
    return why, density


def test_values_add_up_and_point_at_the_grains_that_matter(filters, own_model):
    field = draw(*ROCKS["Mud"], seed=0, size=(720, 448))
    field[:, 360:] = ROCKS["Mud"][0]
    why, density = check_explanation(field, own_model, "Mud")
    assert density[:, :360].sum() > 5 * abs(density[:, 400:].sum())
    picture = evidence_picture(field, why.regions, why.values)
    red, _, blue = picture[:, -720:-360].mean((0, 1))
    assert red > blue + 10 and np.array_equal(picture[:, :720], field)


def test_regions_keep_to_the_grains():
    grains = np.zeros((448, 720), np.uint8)
    for x, y in np.ndindex(4, 3):
        cv2.circle(grains, (100 + 170 * x + 20 * y, 80 + 145 * y), 45 + 4 * x, 1, cv2.FILLED)
    regions = regions_of(draw((90, 90, 90), 1, 0, (720, 448)) // 2 + 120 * grains[..., None], 60).ravel()
    inside = np.bincount(regions, grains.ravel())
    assert np.minimum(inside, np.bincount(regions) - inside).sum() < 0.03 * grains.size


def test_on_a_real_oolite(data):
    label = "Sparry oolitic limestone"
    check_explanation(
        evened(read_field(data / "thin-sections/nanjing" / label / "18_2_1.jpg")),
        open_model("sections"),
        label,
    )


def test_pictures_are_drawn_once_and_stay_while_they_hold(filters, own_model, new_rocks, tmp_path):
    def classify(photo="Mud/M7_ppl.jpg", **options):
        return classify_sections(new_rocks / photo, tmp_path, model=own_model.folder, **options)

    explanation = classify(explain=True).images[0].explanation
    assert (explanation.label, explanation.routes) == ("Mud", None) and (tmp_path / explanation.shap).exists()
    assert 'alt="SHAP values"' in (tmp_path / "report.html").read_text("utf-8")
    filters.calls = 0
    assert classify(explain=True).images[0].explanation == explanation and filters.calls == 0
    assert classify().images[0].explanation == explanation and (tmp_path / explanation.shap).exists()
    assert classify("Mud/M7_xpl.jpg").images[0].explanation is None
    assert not (tmp_path / explanation.shap).exists()
