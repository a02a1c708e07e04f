"""The routed network against Swin-T, trained alike on every fold: frozen, fine-tuned, and moved to presalt.

To fit a CPU, it takes three images of each slide and two views of each image, and fine-tunes the last block
alone, on stored outputs of those before it. `lithoscope evaluate MODEL DATA --folds` fine-tunes everything.
`routed-matched` first learns to give Swin-T's tokens on presalt, and so is not scored there. WORK keeps every
step's result for the next run.
"""

import argparse
import copy
import os
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from sections_networks import exported
from torch import Tensor, nn
from torch.nn.functional import layer_norm, mse_loss
from torch.utils.data import DataLoader

from lithoscope.inference.session import Session, as_batch
from lithoscope.thinsection.fit import fit_spaces
from lithoscope.thinsection.labels import LabelledImage, read_labelled
from lithoscope.thinsection.samples import deal
from lithoscope.thinsection.views import FIXED_VIEWS, VIEW_PX, fixed_views, read_field
from lithoscope.training.loop import Recipe, train
from lithoscope.training.networks.routed import RoutedSwin
from lithoscope.training.sections.cross_validate import folds_of
from lithoscope.training.sections.finetune import (
    BATCH,
    BalancedViews,
    SectionNetwork,
    build_network,
    recipe_for,
    tune,
)
from lithoscope.training.sections.plan import TRANSFER_EPOCHS, Plan

DATA = Path(os.environ["LITHOSCOPE_DATA"])
NANJING, SYCAMORE, PRESALT = "thin-sections/nanjing", "thin-sections/sycamore", "presalt"
NETWORKS = ("swin-t", "routed", "routed-matched", "routed-without-bias")
EPOCHS = 5
MATCHING, MATCHED_AT_ONCE = Recipe(steps=60, learning_rate=1e-3, checks=6, keep_best=False), 4


@cache
def images_of(data: str) -> list[LabelledImage]:
    """The first, the middle and the last of each slide, each with its fold."""
    slides = defaultdict(list)
    for image in read_labelled(DATA / data).images:
        slides[image.slide].append(image)
    images = [own[at] for own in slides.values() for at in sorted({0, len(own) // 2, len(own) - 1})]
    return [replace(image, fold=fold) for image, fold in zip(images, folds_of(images)[0], strict=True)]


def last_block(network: SectionNetwork) -> nn.Module:
    body = network.body
    return body.stages[-1][-1] if isinstance(body, RoutedSwin) else body.layers[-1].blocks[-1]


def early_tokens(network: SectionNetwork, views: Tensor) -> Tensor:
    """What the last block is given."""
    given = []
    with last_block(network).register_forward_pre_hook(lambda _, inputs: given.extend(inputs)):
        network(views)
    return given[0]


class Ending(nn.Module):
    """A network from its last block on."""

    def __init__(self, network: SectionNetwork) -> None:
        super().__init__()
        self.block, self.norm = last_block(network), network.body.norm

    def forward(self, tokens: Tensor) -> Tensor:
        mixed = self.block(tokens)
        return self.norm(mixed[0] if isinstance(mixed, tuple) else mixed).mean((1, 2))


def match_swin(network: SectionNetwork) -> dict[str, Tensor]:
    """Train the layers that Swin-T lacks, and the norms and biases, to give its tokens. No label is used."""
    swin, images = build_network("swin-t").requires_grad_(False), read_labelled(DATA / PRESALT).images
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(parameter.ndim == 1 or ".local." in name or name.endswith(".position"))

    def loss(student: SectionNetwork, batch: Sequence[Tensor], _: float) -> dict[str, Tensor]:
        views = batch[0].permute(0, 3, 1, 2) / 255
        tokens = (early_tokens(one, views) for one in (student.eval(), swin))
        return {"difference": mse_loss(*(layer_norm(own, own.shape[-1:]) for own in tokens))}

    views = BalancedViews([replace(image, label="") for image in images], [""])
    train(network, DataLoader(views, MATCHED_AT_ONCE), loss, MATCHING)
    return {name: parameter.data for name, parameter in network.named_parameters() if parameter.requires_grad}


def fine_tuned(start: Ending, tokens: Tensor, images: Sequence[LabelledImage], epochs: int) -> Ending:
    """By the recipe and the validation slides of `train sections`."""
    classes, labels = np.unique([image.label for image in images], return_inverse=True)
    labels, held = torch.from_numpy(labels), torch.from_numpy(deal(images) == 0)
    chances = ~held / labels[~held].bincount()[labels]

    def batches() -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            drawn = chances.multinomial(BATCH, replacement=True)
            yield tokens[drawn, torch.randint(tokens.shape[1], (BATCH,))], labels[drawn]

    torch.manual_seed(0)
    ending, classifier = copy.deepcopy(start).requires_grad_(), nn.Sequential()
    classifier.ending, classifier.output = ending, nn.Linear(tokens.shape[-1], len(classes))
    recipe = recipe_for(Plan(epochs=epochs), int((~held).sum()))
    tune(classifier, batches(), recipe, tokens[held, 0], labels[held])
    return ending


class Trial:
    """One network's way through the experiments."""

    def __init__(self, name: str, work: Path) -> None:
        self.name, self.work = name, work
        self.network = build_network("routed" if name.startswith("routed") else name)
        if name == "routed-matched":
            self.network.load_state_dict(self.kept("weights", lambda: match_swin(self.network)), strict=False)
        if name == "routed-without-bias":
            zeros = {key: 0 * bias for key, bias in self.network.state_dict().items() if "position" in key}
            self.network.load_state_dict(zeros, strict=False)

    def kept(self, step: str, make: Callable[[], object]):
        if not (path := self.work / f"{self.name}-{Path(step).name}.pt").exists():
            torch.save(make(), path)
        return torch.load(path)

    @torch.no_grad()
    def tokens(self, data: str) -> Tensor:
        """Images x views x what the last block is given, for an overview and a detail."""
        views = (as_batch(fixed_views(read_field(image.path))[1:4:2]) for image in images_of(data))
        return self.kept(
            data, lambda: torch.stack([early_tokens(self.network, torch.from_numpy(two)) for two in views])
        )

    def trained(self, step: str, start: Ending, sets: Sequence[str], fold: str, epochs: int) -> Ending:
        def weights() -> dict[str, Tensor]:
            images = [image for data in sets for image in images_of(data)]
            tokens = torch.cat([self.tokens(data) for data in sets])[[image.fold != fold for image in images]]
            return fine_tuned(start, tokens, [i for i in images if i.fold != fold], epochs).state_dict()

        ending = copy.deepcopy(start)
        ending.load_state_dict(self.kept(f"{step}-{fold}", weights))
        return ending.eval()

    def tuned(self, fold: str) -> Ending:
        """On both sets at once, without that fold of either."""
        return self.trained("tuned", Ending(self.network), (NANJING, SYCAMORE), fold, EPOCHS)

    def transferred(self, fold: str) -> Ending:
        """The paper's transfer experiment, from the model that saw all of Nanjing."""
        return self.trained("transferred", self.tuned("3"), (PRESALT,), fold, TRANSFER_EPOCHS)

    @torch.no_grad()
    def features(self, ending: Ending, data: str) -> Tensor:
        parts = [ending(part) for part in self.tokens(data).flatten(0, 1).split(BATCH)]
        return torch.cat(parts).unflatten(0, (-1, 2))

    def features_by(self, how: str, data: str, fold: str) -> np.ndarray:
        if how == "frozen":
            return self.kept(f"{data}-frozen", lambda: self.features(Ending(self.network), data)).numpy()
        return self.kept(
            f"{data}-{how}-{fold}", lambda: self.features(getattr(self, how)(fold), data)
        ).numpy()

    def right(self, how: str, data: str) -> np.ndarray:
        """For each image that is in a fold, under a head for its set alone, with the larger shrinkage."""
        folds = np.array([image.fold for image in images_of(data)])
        labels = np.unique([image.label for image in images_of(data)], return_inverse=True)[1]
        guesses = np.zeros_like(labels)
        for fold in sorted(set(folds) - {""}):
            features, held = self.features_by(how, data, fold), folds == fold
            space = fit_spaces(features[~held], labels[~held])[-1]
            guesses[held] = space.match(features[held].mean(1)).argmax(1)
        return (guesses == labels)[folds != ""]


def interval(gains: np.ndarray, data: str) -> np.ndarray:
    """Where the mean gain lies 95 times in 100, when the slides are drawn again."""
    slides = np.unique([image.slide for image in images_of(data) if image.fold], return_inverse=True)[1]
    drawn = np.random.default_rng(0).integers(slides.max() + 1, size=(2000, slides.max() + 1))
    means = np.bincount(slides, gains)[drawn].sum(1) / np.bincount(slides)[drawn].sum(1)
    return np.quantile(means, [0.025, 0.975])


def score(networks: Sequence[str], work: Path) -> None:
    print(
        "| Network | Training | Set | Top-1 | Less Swin-T's | 95 % interval | Cosine to Swin-T's features |"
    )
    swin = Trial("swin-t", work)
    for name in networks:
        trial = swin if name == swin.name else Trial(name, work)
        runs = [(how, data) for how in ("frozen", "tuned") for data in (NANJING, SYCAMORE)]
        runs += [] if name == "routed-matched" else [("frozen", PRESALT), ("transferred", PRESALT)]
        for how, data in runs:
            right = trial.right(how, data)
            gains = 1.0 * right - swin.right(how, data)
            both = (torch.from_numpy(one.features_by(how, data, "0")) for one in (trial, swin))
            cells = f"{right.mean():.3f} | {gains.mean():+.3f} | {interval(gains, data).round(2)}"
            cosine = torch.cosine_similarity(*both, dim=-1).mean()
            print(f"| {name} | {how} | {data} | {cells} | {cosine:.2f} |", flush=True)


def time_graphs() -> None:
    """CPU time on ONNX Runtime, in float32 on one thread. The two take turns."""
    sessions = [Session(exported(name)[2], threads=1) for name in NETWORKS[:2]]
    for count in (1, FIXED_VIEWS):
        views = np.random.default_rng(0).random((count, 3, VIEW_PX, VIEW_PX), np.float32)
        calls = [partial(session, views) for session in sessions]
        seconds = [
            [timeit.timeit(call, timer=time.process_time, number=1) for call in calls]
            for _ in range(30 // count)
        ]
        swin, routed = 1000 * np.median(seconds, 0) / count
        print(f"{count} at once: swin-t {swin:.0f} ms a view, routed {routed:.0f}, {routed / swin:.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("networks", nargs="*", default=NETWORKS[:3], help=f"Of {', '.join(NETWORKS)}.")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    score(arguments.networks, arguments.work)
    time_graphs()


if __name__ == "__main__":
    main()
