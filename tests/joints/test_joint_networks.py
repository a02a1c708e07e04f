from dataclasses import replace

import pytest

pytest.importorskip("torch")

import torch
from torch.utils.flop_counter import FlopCounterMode

from lithoscope.errors import LithoscopeError, UsageError
from lithoscope.inference.model import open_model
from lithoscope.inference.session import Session
from lithoscope.training.export import check_agreement, to_onnx
from lithoscope.training.joints.losses import Objective
from lithoscope.training.joints.methods import build_network
from lithoscope.training.joints.train import export
from lithoscope.training.loop import Recipe, train
from lithoscope.training.networks.batnet import BATM, SMALL, BATNetLite, DeformableDepthwise

PAPER_MILLIONS = {
    "batnet": 3.9,
    "segnet": 30,
    "unet": 31,
    "deeplabv3plus": 44.6,
    "swinunet": 35,
    "mobileunet": 9.5,
}
SMALL_ONES = ["batnet-small", "batnet-small,deformable,no-skeleton", "batnet-small,no-batm,no-mle"]


@pytest.mark.parametrize("name", [*SMALL_ONES, *PAPER_MILLIONS])
def test_every_network_trains_exports_and_takes_odd_sizes(name):
    torch.manual_seed(0)
    network = build_network(name, pretrained=False)
    millions = sum(parameter.numel() for parameter in network.parameters()) / 1e6
    assert (
        millions == pytest.approx(PAPER_MILLIONS[name], rel=0.05)
        if name in PAPER_MILLIONS
        else millions < 1.2
    )

    before = next(network.parameters()).detach().clone()
    batch = torch.rand(2, 3, 64, 64), torch.eye(64).expand(2, 2, 64, 64)
    train(network, [batch], Objective("tversky", curriculum=True), Recipe(steps=1, keep_best=False))
    assert not torch.equal(before, next(network.parameters()).cpu())

    graph = export(network)  # which compares it with PyTorch at three sizes
    assert b"site-packages" not in graph
    mask, skeleton = Session(graph)(torch.rand(1, 3, 33, 1).numpy())
    assert mask.shape == skeleton.shape == (1, 1, 33, 1)


@pytest.mark.parametrize("source", [8, 24])
def test_batm_carries_information_both_ways_along_its_row_only(source):
    torch.manual_seed(0)
    maps = torch.randn(1, 8, 3, 61, requires_grad=True)
    BATM(8, stripe=4, reach=2, head_channels=4)(maps)[0, 0, 1, 16].backward()
    influence = maps.grad.abs().sum(1)[0]
    assert influence[1, source] > 0
    assert influence[1, :8].sum() == influence[1, 28:].sum() == influence[::2].sum() == 0


def test_cost_is_linear_in_strip_length():
    def flops(width):
        with FlopCounterMode(display=False) as counter:
            BATNetLite(replace(SMALL, depths=(1, 1, 1), batm_stages=3))(torch.rand(1, 3, 32, width))
        return counter.get_total_flops()

    assert flops(2048) == 8 * flops(256)


def test_the_small_network_starts_as_the_bundled_tracer():
    images = torch.rand(1, 3, 96, 128)
    bundled = Session(open_model("fast").folder / "joints.onnx")(images.numpy())[0]
    with torch.no_grad():
        assert build_network("batnet-small").eval()(images)[0].numpy() == pytest.approx(bundled, abs=0.1)


def test_infonce_contrasts_two_embeddings_unless_it_is_switched_off():
    batch = torch.rand(1, 3, 32, 32), torch.eye(32).expand(1, 2, 32, 32)
    network = build_network("batnet-small", pretrained=False)
    Objective("tversky")(network, batch, 0)["contrast"].backward()
    first, second = (embedder.weight.grad for embedder in network.embedders)
    assert min(first.abs().sum(), second.abs().sum(), (first - second).abs().sum()) > 0
    assert "contrast" not in Objective("tversky")(build_network("batnet-small,no-infonce"), batch, 0)


def test_a_deformable_kernel_is_a_plain_one_moved_by_its_offsets():
    layer, maps = DeformableDepthwise(4), torch.randn(1, 4, 6, 7)
    plain = torch.conv2d(maps, layer.weight.view(3, 3, 4, 1).permute(2, 3, 0, 1), padding=1, groups=4)
    torch.testing.assert_close(layer(maps), plain)
    layer.offsets.bias.data[1::2] = 1
    torch.testing.assert_close(layer(maps)[..., :-1], plain[..., 1:])


def test_export_keeps_no_paths_and_notices_disagreement():
    layer, images = torch.nn.Conv2d(3, 16, 3), torch.rand(2, 3, 8, 9)
    graph = to_onnx(layer, [images, torch.rand(1, 3, 5, 20)], ["out"], half=True)
    assert b".py" not in graph
    check_agreement(graph, layer, [(images,)])
    layer.bias.data += 0.1
    with pytest.raises(LithoscopeError, match="disagrees"):
        check_agreement(graph, layer, [(images,)])


def test_a_pretrained_encoder_is_loaded_and_keeps_its_statistics(tmp_path, monkeypatch):
    import timm
    from safetensors.torch import save_file

    monkeypatch.setenv("LITHOSCOPE_WEIGHTS", str(tmp_path))
    with pytest.raises(UsageError, match="--from-scratch"):
        build_network("mobileunet")
    weights = timm.create_model("mobilenetv3_large_100").state_dict()
    (folder := tmp_path / "timm/mobilenetv3_large_100.ra_in1k").mkdir(parents=True)
    save_file(weights, folder / "model.safetensors")
    network = build_network("mobileunet").train()
    network(torch.rand(2, 3, 32, 32))
    loaded = network.body.encoder.model.state_dict()
    torch.testing.assert_close(loaded, {name: weights[name] for name in loaded})
