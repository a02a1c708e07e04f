"""The ImageNet weights that networks start from, by their names in timm."""

from typing import Any

from lithoscope.inference.hub import Pretrained

# Each one's checksum and revision. Any other is taken as the hub has it on the day.
PINNED: dict[str, tuple[str | None, str]] = {
    "swin_tiny_patch4_window7_224.ms_in1k": (
        "fb01861f793143135fa0d6cd97b1631e4b33eaa3ee162bbea9e62de1c76ebac1",
        "4cc3a7275b50b53a7bec45f32c236ebe64227cff",
    ),
    "mobilenetv4_conv_small.e2400_r224_in1k": (
        "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4",
        "331fb803779522b685cf942e15f914fb6741c1eb",
    ),
    "resnet50.a1_in1k": (
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
    ),
    "vit_base_patch16_224.augreg2_in21k_ft_in1k": (
        "32aa17d6e17b43500f531d5f6dc9bc93e56ed8841b8a75682e1bb295d722405b",
        "063c6c38a5d8510b2e57df480445e94b231dad2c",
    ),
    "mobilenetv3_large_100.ra_in1k": (None, "96f46a1c52932f27492dff66c72378eb99b443a7"),
}


def timm_options(name: str, pretrained: bool, instead: str = "") -> dict[str, Any]:
    """What makes timm load the weights from the user's folder or from the hub, or start without them."""
    if not pretrained:
        return {"pretrained": False}
    sha256, revision = PINNED.get(name, (None, "main"))
    path = Pretrained(f"timm/{name}", sha256, revision, instead).fetch()
    return {"pretrained": True, "pretrained_cfg_overlay": {"file": str(path)}}
