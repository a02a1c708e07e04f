"""The training loop of every trainer: on a CPU, a GPU, or several of either under `torchrun`."""

import copy
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import recursively_apply, set_seed
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

from lithoscope.errors import LithoscopeError
from lithoscope.training.checkpoint import Check, Checkpoint, History

__all__ = ["Checkpoint", "History", "Recipe", "processes", "train"]

# (module, batch, progress from 0 to 1) to named terms, already weighted: their sum is minimised.
Loss = Callable[[Any, Any, float], Mapping[str, Tensor]]
# From the module, in eval mode, to scores. "loss" picks the best check; lower is better.
Validate = Callable[[Any], Mapping[str, float]]


def processes() -> PartialState:
    """This process among its peers: `.device`, `.process_index`, `.is_main_process`."""
    return PartialState(cpu=not (torch.cuda.is_available() or torch.backends.mps.is_available()))


def train(
    module: nn.Module,
    batches: Iterable[Any],
    loss: Loss,
    recipe: Recipe,
    *,
    validate: Validate | None = None,
    checkpoint: Checkpoint | None = None,
    rate_scales: dict[str, float] | None = None,
    title: str | None = None,
) -> History:
    """Train `module` in place, and leave it in eval mode on its device. A `title` shows a progress bar.

    `batches` is begun again whenever it runs out, and its tensors are moved to the device. The global
    random generators are seeded first, differently in each process and after each resumption.
    """
    run = _Run(module, loss, recipe, rate_scales or {})
    if checkpoint:
        run.history = checkpoint.restore(run.modules, run.optimiser)
    history, main = run.history, run.accelerator.is_main_process
    set_seed((recipe.seed + 1_000_003 * history.step) % 2**31, device_specific=True)
    stream = run.stream(batches)
    saved_s, seconds_before, progress_before = history.seconds, history.seconds, history.progress
    started = time.monotonic()
    with Progress(console=Console(stderr=True), disable=not (title and main)) as bar:
        task = bar.add_task(title or "", total=1.0)
        while history.progress < 1 and not history.stopped_early:
            run.step(next(stream))
            elapsed_s, before = time.monotonic() - started, history.progress
            by_time = progress_before + elapsed_s / 60 / (recipe.minutes or math.inf)
            history.seconds = seconds_before + elapsed_s
            history.progress = run.agreed(min(1.0, max(by_time, history.step / (recipe.steps or math.inf))))
            if int(history.progress * recipe.checks) > int(before * recipe.checks):
                bar.update(task, description=f"{title}, loss {run.check(validate):.3f}")
            if checkpoint and main and history.seconds - saved_s >= checkpoint.every_s:
                checkpoint.save(run.modules, run.optimiser, history)
                saved_s = history.seconds
            bar.update(task, completed=history.progress)
    module.load_state_dict(run.modules.get("best", run.judged).state_dict())
    module.eval()
    return history


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself computes in bfloat16; emulation is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class _WithLoss(nn.Module):
    """Puts the loss inside DDP's wrapper, so that it may call any method of the module."""

    def __init__(self, module: nn.Module, loss: Loss) -> None:
        super().__init__()
        self.network, self.loss = module, loss

    def forward(self, batch: Any, progress: float) -> dict[str, Tensor]:
        return dict(self.loss(self.network, batch, progress))


class _Run:
    def __init__(self, module: nn.Module, loss: Loss, recipe: Recipe, rate_scales: dict[str, float]) -> None:
        self.device = processes().device
        self.accelerator = Accelerator(cpu=self.device.type == "cpu")
        self.recipe, self.history = recipe, History()
        self.module = module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.learning = [parameter for parameter in module.parameters() if parameter.requires_grad]
        self.optimiser = recipe.optimiser_for(module, rate_scales)
        self.wrapped = self.accelerator.prepare_model(_WithLoss(module, loss))
        self.judged = copy.deepcopy(module) if recipe.average_decay else module
        self.modules = {"module": module} | ({"average": self.judged} if recipe.average_decay else {})
        if recipe.keep_best:
            self.modules["best"] = copy.deepcopy(module)
        self.averaged = [_floats(self.judged), _floats(module)]
        self.bfloat16 = recipe.mixed_precision and has_bfloat16(self.device)
        self.sums: dict[str, Tensor] = {}
        self.summed = 0
        self._enter_training()

    def stream(self, batches: Iterable[Any]) -> Iterator[Any]:
        if isinstance(batches, DataLoader) and not isinstance(batches.dataset, IterableDataset):
            batches = self.accelerator.prepare_data_loader(batches)  # each process gets its share
        while True:
            batch = None
            for batch in batches:
                yield recursively_apply(lambda tensor: tensor.to(self.device, non_blocking=True), batch)
            if batch is None:
                raise ValueError("The batches ran out and cannot be begun again.")

    def step(self, batch: Any) -> None:
        recipe, history = self.recipe, self.history
        rate = recipe.learning_rate * recipe.rate_share(history.progress) * history.plateau_share
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["scale"]
        with torch.autocast(self.device.type, torch.bfloat16, self.bfloat16):
            terms = self.wrapped(batch, history.progress)
        torch.autograd.backward(list(terms.values()))
        if recipe.clip_norm:
            nn.utils.clip_grad_norm_(self.learning, recipe.clip_norm)
        self.optimiser.step()
        self.optimiser.zero_grad()
        history.step += 1
        if recipe.average_decay:
            decay = min(recipe.average_decay, history.step / (history.step + 9))
            get_ema_multi_avg_fn(decay)(*self.averaged, history.step)
        # Losses stay on the device until a check, so that a GPU never waits for Python.
        self.sums |= {name: self.sums.get(name, 0) + term.detach().float() for name, term in terms.items()}
        self.summed += 1

    def check(self, validate: Validate | None) -> float:
        """Record the losses, validate, and act on the result. Returns the training loss."""
        recipe, history = self.recipe, self.history
        training = {name: float(total) / self.summed for name, total in self.sums.items()}
        self.sums, self.summed = {}, 0
        if not math.isfinite(self.agreed(total := sum(training.values()))):
            raise LithoscopeError(f"Training diverged before step {history.step}: the loss is not finite.")
        with torch.no_grad():
            scores = validate(self.judged.eval()) if validate else {}
        scores = {name: self.agreed(float(score)) for name, score in scores.items()}
        history.checks.append(Check(history.step, history.seconds, training, scores))
        stalled = history.checks_since_best()
        if not stalled and recipe.keep_best:
            self.modules["best"].load_state_dict(self.judged.state_dict())
        if stalled and recipe.schedule == "plateau" and stalled % (recipe.plateau_patience + 1) == 0:
            history.plateau_share *= recipe.plateau_factor
        history.stopped_early = stalled >= (recipe.patience or math.inf)
        self._enter_training()
        return total

    def agreed(self, value: float) -> float:
        """The mean over the processes, which must all take the same decisions."""
        if self.accelerator.num_processes == 1:
            return value
        return float(
            self.accelerator.reduce(torch.tensor(value, dtype=torch.float64).to(self.device), "mean")
        )

    def _enter_training(self) -> None:
        self.module.train()
        for layer in self.module.modules():
            if self.recipe.freeze_batch_norm and isinstance(layer, nn.BatchNorm2d):
                layer.eval()


def _floats(module: nn.Module) -> list[Tensor]:
    return [tensor for tensor in module.state_dict().values() if tensor.is_floating_point()]


# How a network is optimised: for how long, and at what rate.


@dataclass(frozen=True)
class Recipe:
    """A run ends after `steps` or `minutes`, whichever comes first; the schedule stretches to fit."""

    steps: int | None = None
    minutes: float | None = None
    optimiser: Literal["adam", "adamw"] = "adamw"
    learning_rate: float = 1e-3
    final_rate: float = 1e-6
    weight_decay: float = 0.01
    # "one-cycle" rises, then falls as a cosine; "plateau" rises, then falls when validation stalls.
    schedule: Literal["one-cycle", "plateau"] = "one-cycle"
    warmup_share: float = 0.05
    plateau_factor: float = 0.1
    plateau_patience: int = 2
    clip_norm: float | None = 1.0
    average_decay: float | None = None  # validate and keep a moving average of the weights
    checks: int = 10  # validations and points of the curves, evenly spaced
    patience: int | None = None  # stop after this many checks without a better validation loss
    keep_best: bool = True  # end with the weights of the best check, not the last
    freeze_batch_norm: bool = False
    mixed_precision: bool = True  # bfloat16, where the hardware has it
    seed: int = 0

    def __post_init__(self) -> None:
        if self.steps is None and self.minutes is None:
            raise ValueError("A recipe needs steps or minutes.")

    def rate_share(self, progress: float) -> float:
        """The learning rate as a share of its peak."""
        if progress < self.warmup_share:
            return _cosine(1 / 25, 1, progress / self.warmup_share)
        if self.schedule == "plateau":
            return 1.0
        falling = (progress - self.warmup_share) / (1 - self.warmup_share)
        return _cosine(1, self.final_rate / self.learning_rate, falling)

    def optimiser_for(self, module: nn.Module, rate_scales: dict[str, float]) -> torch.optim.Optimizer:
        """Parameters whose names start with a key of `rate_scales` learn that much faster or slower."""
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in module.named_parameters():
            if parameter.requires_grad:
                scale = next((scale for start, scale in rate_scales.items() if name.startswith(start)), 1.0)
                groups.setdefault((scale, self.weight_decay * (parameter.ndim > 1)), []).append(parameter)
        kind = torch.optim.Adam if self.optimiser == "adam" else torch.optim.AdamW
        described = [
            {"params": them, "scale": key[0], "weight_decay": key[1]} for key, them in groups.items()
        ]
        return kind(described, self.learning_rate, foreach=True)


def _cosine(start: float, end: float, share: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * min(share, 1))) / 2
