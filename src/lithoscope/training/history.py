"""What happened during a run, and its curves."""

import io
from dataclasses import dataclass, field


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
