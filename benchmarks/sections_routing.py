"""Why the paper's routed network falls behind Swin-T: their frozen features, under one head, on every fold.

To be quick on a CPU, it takes three images of each slide and two views of each image, in bfloat16 where the
processor has it. WORK keeps the features.
"""

import argparse
import os
import time
import timeit
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sections_networks import exported

from lithoscope.inference.session import Floats, Session
from lithoscope.thinsection.fit import fit_spaces
from lithoscope.thinsection.head import unit
from lithoscope.thinsection.labels import LabelledImage, read_labelled
from lithoscope.thinsection.views import VIEW_PX, fixed_views, read_field
from lithoscope.training.loop import has_bfloat16
from lithoscope.training.networks.routed import RoutedAttention
from lithoscope.training.sections.cross_validate import folds_of
from lithoscope.training.sections.networks import SectionNetwork, build_network

DATA = Path(os.environ["LITHOSCOPE_DATA"])
SETS = ("thin-sections/nanjing", "thin-sections/sycamore", "presalt")
NETWORKS = ("swin-t", "routed", "routed-without-bias")
IMAGES_AT_ONCE = 4


def images_of(data: str) -> list[LabelledImage]:
    """The first, the middle and the last of each slide."""
    slides = defaultdict(list)
    for image in read_labelled(DATA / data).images:
        slides[image.slide].append(image)
    return [own[at] for own in slides.values() for at in sorted({0, len(own) // 2, len(own) - 1})]


def network_of(name: str) -> SectionNetwork:
    network = build_network(name.removesuffix("-without-bias"))
    for layer in network.modules():
        if name.endswith("-without-bias") and isinstance(layer, RoutedAttention):
            layer.position.data.zero_()
    return network


@torch.no_grad()
def features_of(network: SectionNetwork, images: Sequence[LabelledImage]) -> Floats:
    """Images x views x features, of an overview and a detail."""
    parts = []
    for at in range(0, len(images), IMAGES_AT_ONCE):
        views = [fixed_views(read_field(image.path))[1::2][:2] for image in images[at : at + IMAGES_AT_ONCE]]
        batch = torch.from_numpy(np.concatenate(views)).permute(0, 3, 1, 2) / 255
        with torch.autocast("cpu", torch.bfloat16, has_bfloat16(batch.device)):
            parts.append(network(batch)[0].float().numpy())
    return np.concatenate(parts).reshape(len(images), 2, -1)


def kept_features(name: str, data: str, images: Sequence[LabelledImage], work: Path) -> Floats:
    if not (path := work / f"{name}-{Path(data).name}.npy").exists():
        np.save(path, features_of(network_of(name), images))
    return np.load(path)


def top1(features: Floats, images: Sequence[LabelledImage]) -> float:
    """By image, with the head's larger shrinkage."""
    folds, labels = (
        np.array(folds_of(images)[0]),
        np.unique([i.label for i in images], return_inverse=True)[1],
    )
    right = []
    for held in folds == np.unique(folds[folds != ""])[:, None]:
        space = fit_spaces(features[~held], labels[~held])[-1]
        right += list(space.match(features[held].mean(1)).argmax(1) == labels[held])
    return float(np.mean(right))


def score_features(networks: Sequence[str], work: Path) -> None:
    print("| Network | Set | Top-1 | Cosine to Swin-T's features |")
    for name in networks:
        for data in SETS:
            images = images_of(data)
            own, swins = (kept_features(one, data, images, work) for one in (name, "swin-t"))
            cosine = (unit(own) * unit(swins)).sum(-1).mean()
            print(f"| {name} | {data} | {top1(own, images):.3f} | {cosine:.2f} |", flush=True)


def time_graphs(work: Path) -> None:
    """CPU time for one view on ONNX Runtime, in float32 on one thread. The two take turns."""
    sessions, view = {}, np.random.default_rng(0).random((1, 3, VIEW_PX, VIEW_PX), np.float32)
    for name in NETWORKS[:2]:
        if not (path := work / f"{name}.onnx").exists():
            path.write_bytes(exported(name)[2])
        sessions[name] = Session(path, threads=1)
    seconds = [
        [
            timeit.timeit(partial(session, view), timer=time.process_time, number=1)
            for session in sessions.values()
        ]
        for _ in range(25)
    ]
    for name, median in zip(sessions, np.median(seconds, 0), strict=True):
        print(f"{name}: {1000 * median:.0f} ms of CPU time for a view")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("networks", nargs="*", default=NETWORKS)
    parser.add_argument("--time", action="store_true", help="Time the two on ONNX Runtime instead.")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.time:
        time_graphs(arguments.work)
    else:
        score_features(arguments.networks, arguments.work)


if __name__ == "__main__":
    main()
