"""A run's whole state in one safetensors file, so that a killed run goes on."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from lithoscope.errors import UsageError
from lithoscope.files import write_atomically
from lithoscope.training.history import History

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
