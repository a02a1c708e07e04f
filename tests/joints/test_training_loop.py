import itertools
from dataclasses import replace

import pytest

pytest.importorskip("torch")

import torch

from lithoscope.errors import LithoscopeError, UsageError
from lithoscope.training import loop
from lithoscope.training.loop import Checkpoint, Recipe, train

RECIPE = Recipe(steps=20, learning_rate=0.1, average_decay=0.5, mixed_precision=False)
BATCHES = [(torch.eye(3), torch.tensor([[0.3], [-0.2], [0.1]]))]


def line():
    torch.manual_seed(0)
    return torch.nn.Linear(3, 1)


def squares(module, batch, progress):
    return {"squares": (module(batch[0]) - batch[1]).square().mean()}


def killed_after(steps):
    yield from BATCHES * steps
    raise KeyboardInterrupt


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    whole, resumed, checkpoint = line(), line(), Checkpoint(tmp_path / "run", every_s=0)
    train(whole, BATCHES, squares, RECIPE)
    with pytest.raises(KeyboardInterrupt):
        train(line(), killed_after(12), squares, RECIPE, checkpoint=checkpoint)
    history = train(resumed, killed_after(8), squares, RECIPE, checkpoint=checkpoint)
    assert (history.step, len(history.checks)) == (20, 10)
    assert history.checks[-1].training["squares"] < history.checks[0].training["squares"] / 10
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_another_runs_checkpoint_is_not_resumed_and_a_damaged_one_is_named(tmp_path):
    checkpoint = Checkpoint(tmp_path / "run", "one", every_s=0)
    train(line(), BATCHES, squares, RECIPE, checkpoint=checkpoint)
    with pytest.raises(KeyboardInterrupt):
        train(line(), killed_after(1), squares, RECIPE, checkpoint=replace(checkpoint, key="other"))
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:-9])
    with pytest.raises(UsageError, match="run is damaged"):
        train(line(), BATCHES, squares, RECIPE, checkpoint=checkpoint)


def test_minutes_end_a_run(monkeypatch):
    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": itertools.count(0, 6).__next__}))
    assert train(line(), BATCHES, squares, replace(RECIPE, steps=None, minutes=1.5)).step == 15


def test_a_stalled_run_slows_then_stops_with_its_best_weights():
    losses, seen, module = iter([3, 1, 2, 2, 2]), [], line()

    def validate(judged):
        seen.append(judged.weight.clone())
        return {"loss": next(losses)}

    recipe = replace(RECIPE, patience=3, schedule="plateau", plateau_patience=1)
    history = train(module, BATCHES, squares, recipe, validate=validate)
    assert (history.step, history.stopped_early, history.plateau_share) == (10, True, 0.1)
    assert torch.equal(module.weight, seen[1])


def test_one_cycle_rises_to_its_peak_and_falls_to_the_final_rate():
    recipe = Recipe(steps=1, learning_rate=3e-4, warmup_share=0.3)
    rates = [3e-4 * recipe.rate_share(progress) for progress in (0, 0.3, 0.65, 1)]
    assert rates == pytest.approx([3e-4 / 25, 3e-4, 1.505e-4, 1e-6])


def test_a_diverged_run_says_so():
    with pytest.raises(LithoscopeError, match="diverged"):
        train(line(), [(torch.eye(3), torch.full((3, 1), torch.nan))], squares, RECIPE)
