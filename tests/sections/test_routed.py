import numpy as np
import pytest

torch = pytest.importorskip("torch", reason='needs the "train" extra')
timm = pytest.importorskip("timm", reason='needs the "train" extra')

import safetensors.torch

from lithoscope.training.networks.routed import RoutedAttention, RoutedSwin
from lithoscope.training.sections import finetune
from lithoscope.training.sections.finetune import build_network
from lithoscope.training.sections.plan import SWIN, TIMM_NAMES, WEIGHTS_FILE, Plan

CHANNELS, HEADS, SIDE, WINDOW = 8, 2, 4, 3


def attention(routes):
    torch.manual_seed(routes)
    qkv, proj = torch.nn.Linear(CHANNELS, 3 * CHANNELS), torch.nn.Linear(CHANNELS, CHANNELS)
    layer = RoutedAttention(qkv, proj, torch.randn(WINDOW**2 + 1, HEADS), SIDE, routes).double()
    torch.nn.init.normal_(layer.local.weight)
    return layer.requires_grad_(False)


def bias(layer, query_at, key_at):
    y, x = np.subtract(query_at, key_at) + WINDOW // 2
    return layer.position[y * WINDOW + x if 0 <= y < WINDOW and 0 <= x < WINDOW else -1].numpy()


def by_the_equations(layer, image):
    height, width, _ = image.shape
    q, k, v = np.split(layer.qkv(image).numpy(), 3, axis=-1)  # 1 to 3
    regions = [[] for _ in range(SIDE**2)]
    for y, x in np.ndindex(height, width):
        regions[y // (height // SIDE) * SIDE + x // (width // SIDE)].append((y, x))
    q_r, k_r = (np.array([np.mean([part[at] for at in tokens], 0) for tokens in regions]) for part in (q, k))
    near = [
        [np.mean([bias(layer, a, b) for a in one for b in other]) for other in regions] for one in regions
    ]
    routes = np.argsort(-(q_r @ k_r.T / (HEADS * CHANNELS) ** 0.5 + near))[:, : layer.routes]  # 4 and 5
    out, padded = np.zeros_like(v), np.pad(v, ((2, 2), (2, 2), (0, 0)))
    for tokens, chosen in zip(regions, routes, strict=True):
        k_g, v_g = (np.array([part[at] for other in chosen for at in regions[other]]) for part in (k, v))  # 6
        for y, x in tokens:
            biases = np.array([bias(layer, (y, x), at) for other in chosen for at in regions[other]]).T
            for head, own in zip(np.split(np.arange(CHANNELS), HEADS), biases, strict=True):
                weights = np.exp(k_g[:, head] @ q[y, x, head] / len(head) ** 0.5 + own)
                out[y, x, head] = weights / weights.sum() @ v_g[:, head]
            out[y, x] += np.einsum(
                "yxc,cyx->c", padded[y : y + 5, x : x + 5], layer.local.weight[:, 0].numpy()
            )
    return layer.proj(torch.from_numpy(out)), routes


@pytest.mark.parametrize("routes", [1, 3, 4, 16])
def test_routing_follows_the_papers_equations_with_position_biases(routes):
    layer, images = attention(routes), torch.randn(2, 4, 8, CHANNELS).double()
    for image, ours, chosen in zip(images, *layer(images), strict=True):
        expected, expected_routes = by_the_equations(layer, image)
        torch.testing.assert_close(ours, expected)
        assert chosen.tolist() == expected_routes.tolist()


def test_routing_to_every_region_is_full_attention():
    layer, images = attention(SIDE**2), torch.randn(2, 8, 8, CHANNELS).double()
    layer.local.weight.zero_()
    layer.position.zero_()
    full = torch.nn.MultiheadAttention(CHANNELS, HEADS, batch_first=True)
    full.in_proj_weight, full.in_proj_bias, full.out_proj = layer.qkv.weight, layer.qkv.bias, layer.proj
    tokens = images.flatten(1, 2)
    torch.testing.assert_close(layer(images)[0].flatten(1, 2), full(tokens, tokens, tokens)[0])


def test_where_swin_has_one_window_the_routed_network_is_the_same():
    swin = timm.models.SwinTransformer(patch_size=32, embed_dim=8, depths=(2,), num_heads=(2,), num_classes=0)
    for block in swin.layers[0].blocks:
        torch.nn.init.normal_(block.attn.relative_position_bias_table, std=3)
        torch.nn.init.normal_(block.attn.proj.weight)
    images = torch.randn(2, 3, 224, 224)
    torch.testing.assert_close(RoutedSwin(swin, routes=[49]).eval()(images)[0], swin.eval()(images))


def test_the_published_layout_takes_all_of_swins_weights():
    swin = timm.create_model(SWIN, num_classes=0)
    routed = RoutedSwin(swin)
    assert [[block.attention.routes for block in stage] for stage in routed.stages] == [
        [1] * 2,
        [4] * 2,
        [16] * 6,
        [49] * 2,
    ]
    assert sum(parameter.numel() for parameter in routed.parameters()) == pytest.approx(27.6e6, rel=0.003)
    kept = {id(parameter) for parameter in swin.parameters() if parameter.shape[0] != 13**2}
    new = [(name, parameter) for name, parameter in routed.named_parameters() if id(parameter) not in kept]
    assert kept <= set(map(id, routed.parameters()))
    assert all(".local." in name and not parameter.any() for name, parameter in new if "position" not in name)


def test_weights_without_position_biases_start_as_the_papers_network(tmp_path, monkeypatch):
    def tiny(*_, **__):
        swin = timm.models.SwinTransformer(patch_size=32, embed_dim=8, depths=(1,), num_heads=(2,))
        return finetune.SectionNetwork(RoutedSwin(swin, routes=[4]), [0.5] * 3, [0.25] * 3)

    monkeypatch.setattr(finetune, "build_network", tiny)
    saved = {name: tensor for name, tensor in tiny().state_dict().items() if "position" not in name}
    safetensors.torch.save_file(saved, tmp_path / WEIGHTS_FILE)
    started = finetune.starting_network(Plan("routed", start=tmp_path)).state_dict()
    assert all(torch.equal(tensor, saved.get(name, 0 * tensor)) for name, tensor in started.items())


@pytest.mark.parametrize("name", TIMM_NAMES)
def test_every_named_network_gives_one_vector_for_each_view(name):
    with torch.device("meta"):
        features = build_network(name, pretrained=False)(torch.empty(2, 3, 224, 224))[0]
    assert features.shape in {(2, 768), (2, 2048)}
