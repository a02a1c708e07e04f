import math

import pytest

pytest.importorskip("torch")

import torch

from lithoscope.training.joints import losses
from lithoscope.training.joints.losses import Objective
from lithoscope.training.joints.methods import build_network


def row(*values):
    return torch.tensor(values, dtype=torch.float32).view(1, 1, 1, -1)


def test_bce_dice():
    # Chances of 0.5 and 0.75: Dice is (2 x 0.75 + 1) / (1.25 + 1 + 1).
    expected = (math.log(2) + math.log(4 / 3)) / 2 + 1 - 2.5 / 3.25
    assert losses.bce_dice(row(0, math.log(3)), row(0, 1)) == pytest.approx(expected)


def test_an_unknown_pixel_costs_nothing():
    logits = row(0, 1, 5).requires_grad_()
    losses.bce_dice(logits, row(0, 1, 0), known=row(1, 1, 0)).backward()
    assert (logits.grad != 0).flatten().tolist() == [True, True, False]


def test_focal_tversky():
    # 1.5 hit, 0.5 missed and 0.2 false: errors of 0.35 + 0.06.
    expected = (1 - 2.5 / 2.91) ** 0.75
    assert losses.focal_tversky(row(1, 0.5, 0.2), row(1, 1, 0)) == pytest.approx(expected, rel=1e-5)


def test_a_perfect_answer_has_a_finite_gradient():
    chance = row(1, 0).requires_grad_()
    losses.focal_tversky(chance, row(1, 0)).backward()
    assert chance.grad.isfinite().all()


def test_edge_iou():
    # The gradients are 0 1 1 0 0 0 and 0 0 1 1 0 0: one pixel shared, of three.
    assert losses.edge_iou(row(1, 1, 0, 0, 0, 0), row(1, 1, 1, 0, 0, 0)) == pytest.approx(1 - 2 / 4)


def test_info_nce_contrasts_skeleton_points_only():
    embedding = torch.cat([row(2, 0, 1), row(0, 3, 1)], 1)
    agreeing = losses.info_nce(embedding, embedding, row(1, 1, 0), temperature=0.5)
    swapped = losses.info_nce(embedding, embedding.flip(1), row(1, 1, 0), temperature=0.5)
    assert agreeing == pytest.approx(math.log(1 + math.exp(-2)), rel=1e-5)
    assert swapped == pytest.approx(math.log(1 + math.exp(2)), rel=1e-5)
    assert losses.info_nce(embedding, embedding, row(0, 0, 0)) == 0


@pytest.mark.parametrize(("progress", "flank"), [(0, 1), (0.1, 0.5), (0.2, 0), (0.9, 0)])
def test_curriculum_thins_three_pixels_to_one(progress, flank):
    assert losses.thickened(row(0, 0, 1, 0, 0), progress).flatten().tolist() == [0, flank, 1, flank, 0]


def test_objectives_weigh_their_terms_as_the_paper_does():
    network, images = build_network("batnet-small").eval(), torch.rand(1, 3, 32, 32)
    targets = torch.eye(32).expand(1, 2, 32, 32)
    mask, skeleton = network(images)
    line, edge = losses.bce_dice(skeleton, targets[:, 1:]), losses.edge_iou(mask.sigmoid(), targets[:, :1])
    plain = Objective("bce-dice")(network, (images, targets), 0.75)
    torch.testing.assert_close(plain, {"mask": losses.bce_dice(mask, targets[:, :1]), "skeleton": 0.3 * line})
    early, late = (Objective("tversky")(network, (images, targets), progress) for progress in (0, 0.75))
    torch.testing.assert_close([early["edge"], early["skeleton"]], [edge, 0.5 * line])
    halved = {name: term if name == "mask" else term / 2 for name, term in early.items()}
    torch.testing.assert_close(late, halved)
