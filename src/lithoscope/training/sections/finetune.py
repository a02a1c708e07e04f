"""The paper's recipe: cross-entropy, batches of 32, AdamW, and a rate that halves when accuracy stalls."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import safetensors.torch
import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, IterableDataset

from lithoscope.batch import usable_cores
from lithoscope.images import Pixels
from lithoscope.inference.session import Floats, as_batch
from lithoscope.thinsection.backbone import NETWORK_FILE
from lithoscope.thinsection.labels import LabelledImage
from lithoscope.thinsection.samples import classes_of
from lithoscope.thinsection.views import VIEW_PX, fixed_views, random_view, read_field
from lithoscope.training.export import to_onnx
from lithoscope.training.loop import Checkpoint, History, Recipe, processes, train
from lithoscope.training.networks.layers import timm_options
from lithoscope.training.networks.routed import RoutedSwin
from lithoscope.training.sections.plan import ROUTED, TIMM_NAMES, WEIGHTS_FILE, Plan

BATCH = 32
# The paper gives no rate. The new output layer learns ten times as fast as the pretrained layers.
RATE = 1e-4
MOST_VALIDATED = 256
FIELDS_KEPT = 700


class BalancedViews(IterableDataset[tuple[Tensor, int]]):
    """Random views without end. Every class is drawn as often, so rare ones are augmented more."""

    def __init__(self, images: Sequence[LabelledImage], classes: Sequence[str]) -> None:
        self.paths = defaultdict(list)
        for image in images:
            self.paths[classes.index(image.label)].append(image.path)

    def __iter__(self) -> Iterator[tuple[Tensor, int]]:
        random = np.random.default_rng(int(torch.randint(2**31, ())))
        field_of = lru_cache(FIELDS_KEPT)(read_field)
        while True:
            for label in random.permutation(list(self.paths)).tolist():
                field = field_of(self.paths[label][random.integers(len(self.paths[label]))])
                yield torch.from_numpy(random_view(field, random).copy()), label


class Classifier(nn.Module):
    def __init__(self, network: SectionNetwork, classes: int) -> None:
        super().__init__()
        self.network = network
        self.output = nn.Linear(
            network.describe([np.zeros((VIEW_PX, VIEW_PX, 3), np.uint8)]).shape[1], classes
        )

    def forward(self, views: Tensor) -> Tensor:
        """From N x height x width x RGB bytes to logits."""
        return self.output(self.network(views.permute(0, 3, 1, 2) / 255)[0])


def fine_tune(
    network: SectionNetwork,
    training: Sequence[LabelledImage],
    validation: Sequence[LabelledImage],
    plan: Plan,
    minutes: float | None = None,
    checkpoint: Checkpoint | None = None,
    progress: bool = False,
) -> History:
    """Train `network` in place, on random views of the images."""
    classes = classes_of([*training, *validation])
    checked = validation[:MOST_VALIDATED]
    views = torch.from_numpy(np.stack([fixed_views(read_field(image.path))[0] for image in checked]))
    labels = torch.tensor([classes.index(image.label) for image in checked])
    loaders = 0 if processes().device.type == "cpu" else min(4, usable_cores() - 1)
    batches = DataLoader(BalancedViews(training, classes), BATCH, num_workers=loaders)
    torch.manual_seed(plan.seed)
    classifier, recipe = Classifier(network, len(classes)), recipe_for(plan, len(training), minutes)
    return tune(classifier, batches, recipe, views, labels, checkpoint, progress)


def recipe_for(plan: Plan, images: int, minutes: float | None = None) -> Recipe:
    """An epoch draws as many views as there are training images."""
    return Recipe(
        steps=plan.epochs * math.ceil(images / BATCH),
        minutes=minutes,
        learning_rate=RATE,
        schedule="plateau",
        plateau_factor=0.5,
        plateau_patience=10,
        checks=plan.epochs,
        seed=plan.seed,
    )


def tune(
    classifier: nn.Module,
    batches: Iterable[Sequence[Tensor]],
    recipe: Recipe,
    views: Tensor,
    labels: Tensor,
    checkpoint: Checkpoint | None = None,
    progress: bool = False,
) -> History:
    """Keeps the weights that name `views` best. The classifier's new layer is its `output`."""
    device = processes().device

    def validate(classifier: nn.Module) -> dict[str, float]:
        logits = torch.cat([classifier(part.to(device)).float().cpu() for part in views.split(BATCH)])
        error = float((logits.argmax(1) != labels).float().mean())
        # Accuracy decides, as in the paper; cross-entropy only breaks its many ties.
        return {"loss": error + 1e-4 * float(cross_entropy(logits, labels)), "accuracy": 1 - error}

    return train(
        classifier,
        batches,
        lambda classifier, batch, _: {"cross-entropy": cross_entropy(classifier(batch[0]), batch[1])},
        recipe,
        validate=validate,
        checkpoint=checkpoint,
        rate_scales={"output": 10},
        title="Fine-tuning" if progress else None,
    )


# The published network and its baselines, behind one interface.


class SectionNetwork(nn.Module):
    """From views in 0..1 to their features and, for a routed network, its routes."""

    mean: Tensor
    spread: Tensor

    def __init__(self, body: nn.Module, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.body = body
        self.register_buffer("mean", torch.tensor(mean).view(3, 1, 1), persistent=False)
        self.register_buffer("spread", torch.tensor(spread).view(3, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        outputs = self.body((images - self.mean) / self.spread)
        return outputs if isinstance(outputs, tuple) else (outputs,)

    @torch.no_grad()
    def describe(self, views: Sequence[Pixels]) -> Floats:
        return self(torch.from_numpy(as_batch(views)).to(self.mean.device))[0].cpu().numpy()

    def files(self) -> dict[str, bytes]:
        """The graph that runs without PyTorch, and the weights that a later run can start from."""
        random = torch.Generator().manual_seed(0)
        examples = [torch.rand(count, 3, VIEW_PX, VIEW_PX, generator=random) for count in (2, 1)]
        outputs = ["features", "routes"] if isinstance(self.body, RoutedSwin) else ["features"]
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        return {
            NETWORK_FILE: to_onnx(self, examples, outputs, {0: "n"}, quick=True),
            WEIGHTS_FILE: safetensors.torch.save(weights),
        }


def build_network(name: str, pretrained: bool = True) -> SectionNetwork:
    body: Any = timm.create_model(
        TIMM_NAMES[name], num_classes=0, **timm_options(TIMM_NAMES[name], pretrained)
    )
    config = timm.get_pretrained_cfg(TIMM_NAMES[name])
    assert config is not None
    return SectionNetwork(RoutedSwin(body) if name == ROUTED else body, config.mean, config.std).eval()


def starting_network(plan: Plan) -> SectionNetwork:
    network = build_network(plan.network, pretrained=plan.start is None)
    if plan.start:
        # A routed network that was saved without position biases is the same with biases of zero.
        unbiased = {
            name: 0 * bias for name, bias in network.state_dict().items() if name.endswith(".position")
        }
        network.load_state_dict(unbiased | safetensors.torch.load_file(plan.start / WEIGHTS_FILE))
    return network
