"""A run's whole state in one safetensors file, so that a killed run goes on."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from lithoscope.errors import UsageError
from lithoscope.files import write_atomically

FORMAT = "1"


@dataclass(frozen=True)
class Checkpoint:
    """`key` names the data and settings: a file left by a run with another key is not resumed."""

    path: Path
    key: str = ""
    every_s: float = 30.0

    def save(self, modules: dict[str, nn.Module], optimiser: torch.optim.Optimizer, history: History) -> None:
        parts = {name: module.state_dict() for name, module in modules.items()}
        parts |= {str(index): state for index, state in optimiser.state_dict()["state"].items()}
        tensors = {
            f"{part}/{name}": tensor.to("cpu", copy=True).contiguous()
            for part, state in parts.items()
            for name, tensor in state.items()
        }
        notes = {"format": FORMAT, "key": self.key, "history": msgspec.json.encode(history).decode()}
        write_atomically(self.path, safetensors.torch.save(tensors, notes))

    def restore(self, modules: dict[str, nn.Module], optimiser: torch.optim.Optimizer) -> History:
        """Load what was saved, if anything was."""
        if not self.path.exists():
            return History()
        try:
            with safe_open(self.path, "pt") as file:
                notes = file.metadata()
                if (notes["format"], notes["key"]) != (FORMAT, self.key):
                    return History()
                parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
                for entry in file.keys():  # noqa: SIM118 (not a dict)
                    part, name = entry.split("/", 1)
                    parts[part][name] = file.get_tensor(entry).clone()
            for name, module in modules.items():
                module.load_state_dict(parts.pop(name))
            state = {int(index): values for index, values in parts.items()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            return msgspec.json.decode(notes["history"], type=History)
        except (SafetensorError, msgspec.DecodeError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise UsageError(f"{self.path} is damaged. Delete it to train from the start.") from error


# What happened during a run, and its curves.


@dataclass(frozen=True)
class Check:
    """Mean training losses since the last check, and the validation scores now."""

    step: int
    seconds: float
    training: dict[str, float]
    validation: dict[str, float]


@dataclass
class History:
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    checks: list[Check] = field(default_factory=list)
    plateau_share: float = 1.0
    stopped_early: bool = False

    def checks_since_best(self) -> int:
        """By the validation loss; 0 without one."""
        losses = [check.validation.get("loss", 0.0) for check in reversed(self.checks)]
        return losses.index(min(losses))

    def curves(self) -> dict[str, bytes]:
        """`curves.csv` and `curves.png`, to save with the model."""
        from matplotlib.figure import Figure

        from lithoscope.reports.csv_files import csv_text

        last, steps = self.checks[-1], [check.step for check in self.checks]
        figure = Figure(figsize=(10, 3.6), layout="constrained")
        columns: dict[str, list[float]] = {"seconds": [check.seconds for check in self.checks]}
        for axes, side in zip(figure.subplots(1, 2), ("training", "validation"), strict=True):
            for name in getattr(last, side):
                columns[f"{side}_{name}"] = [getattr(check, side).get(name, 0.0) for check in self.checks]
                axes.plot(steps, columns[f"{side}_{name}"], marker=".", label=name)
            axes.set(title=side.capitalize(), xlabel="Step")
            axes.grid(alpha=0.3)
            if axes.lines:
                axes.legend(frameon=False)
        figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
        rows = [[step, *(round(values[i], 5) for values in columns.values())] for i, step in enumerate(steps)]
        return {"curves.csv": csv_text(["step", *columns], rows).encode(), "curves.png": picture.getvalue()}
