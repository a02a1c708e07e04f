"""The joint paper's tables: size and speed (1), and with --steps, the ablation (5) and the baselines (6).

python benchmarks/joint_paper.py
python benchmarks/joint_paper.py --steps 1000 --seeds 42 77 123 314 999 --results runs.jsonl

Every network gets the same steps, and is scored at a threshold of 0.5. Of DeepCrack's 300 training images,
47 served to choose the recipes and 253 train. By their names, three source photos have crops both among
those and among the 237 test images. No bundled model learned from DeepCrack.
"""

import argparse
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median, stdev

import numpy as np
import torch

from lithoscope.batch import Batch
from lithoscope.errors import UsageError
from lithoscope.inference.session import Session
from lithoscope.joints.examples import check_examples
from lithoscope.joints.scores import TITLES
from lithoscope.training.joints.fitting import fit
from lithoscope.training.joints.methods import BASELINES, BUNDLED, SIZES, build_network, choose_method
from lithoscope.training.joints.split import Split, split_examples
from lithoscope.training.joints.train import export, score_graph

COMPARED = (*SIZES, *BASELINES)
ABLATION = (",no-batm,no-mle", ",no-mle", "", ",no-skeleton", ",no-infonce", ",deformable")


def size_and_speed(rounds: int = 3) -> None:
    tile = np.random.default_rng(0).random((1, 3, 512, 512), np.float32)
    networks = {name: build_network(name, pretrained=False) for name in COMPARED}
    sessions = {name: Session(export(net)) for name, net in networks.items()}
    seconds: dict[str, list[float]] = {name: [] for name in COMPARED}
    for _ in range(rounds):
        for name, session in sessions.items():
            turn_ends = time.perf_counter() + 1  # quick networks are timed many times
            while (started := time.perf_counter()) < turn_ends:
                session(tile)
                seconds[name].append(time.perf_counter() - started)
    typical = {name: median(times) for name, times in seconds.items()}
    fastest = min(typical[name] for name in BASELINES)
    print(
        "| Network | Parameters | 512 x 512 tile, ms | Speed over the fastest baseline |\n|---|---|---|---|"
    )
    for name, network in networks.items():
        millions = sum(parameter.numel() for parameter in network.parameters()) / 1e6
        print(f"| {name} | {millions:.1f} M | {1000 * typical[name]:.0f} | {fastest / typical[name]:.2f} |")


def started(name: str, from_scratch: bool) -> tuple[torch.nn.Module, str]:
    if not from_scratch and name in (BUNDLED, *BASELINES):
        with suppress(UsageError):  # its ImageNet weights cannot be had; the table says so
            return build_network(name), "bundled" if name == BUNDLED else "ImageNet"
    return build_network(name, pretrained=False), "scratch"


def train_and_score(name: str, seed: int, split: Split, options: argparse.Namespace) -> dict:
    torch.manual_seed(seed)
    network, start = started(name, options.from_scratch)
    method = choose_method(options.recipe, name, len(split.parts["train"]), on_gpu=True)
    method = method.fine_tuning() if start == "bundled" else method
    recipe = replace(method.recipe, steps=options.steps, seed=seed, checks=1, patience=None)
    method = replace(method, recipe=recipe, batch_size=options.batch, view_px=options.view_px)
    history = fit(network, split, method, validation_px=0)
    test = split.examples("test")[:: options.every]
    return {
        "start": start,
        "seconds": round(history.seconds),
        "test": score_graph(export(network), test, {"long_edge_px": method.long_edge_px}, None),
    }


def runs_of(names: Sequence[str], options: argparse.Namespace) -> list[dict]:
    """Those already in the results file are not run again."""
    shared = {
        "data": options.data.name,
        "recipe": options.recipe,
        "steps": options.steps,
        "batch": options.batch,
        "view_px": options.view_px,
        "every": options.every,
        "from_scratch": options.from_scratch,
    }
    saved = options.results.read_text().splitlines() if options.results and options.results.exists() else []
    runs = [
        run
        for run in map(json.loads, saved)
        if shared.items() <= run.items() and run["seed"] in options.seeds
    ]
    split = split_examples(check_examples(options.data, Batch())[0], options.data)
    done = {(run["network"], run["seed"]) for run in runs}
    for name, seed in ((name, seed) for seed in options.seeds for name in names if (name, seed) not in done):
        runs.append(shared | {"network": name, "seed": seed} | train_and_score(name, seed, split, options))
        if options.results:
            with options.results.open("a") as file:
                print(json.dumps(runs[-1]), file=file)
    return runs


def print_scores(names: Sequence[str], runs: list[dict]) -> None:
    print(f"\n| Network | Start | Seeds | {' | '.join(TITLES.values())} |\n|{'---|' * (3 + len(TITLES))}")
    for name in names:
        own = [run for run in runs if run["network"] == name]
        scores = ([run["test"][key] for run in own] for key in TITLES)
        cells = (f"{fmean(all_):.3f}" + (f" ± {stdev(all_):.3f}" if len(own) > 1 else "") for all_ in scores)
        print(f"| {name} | {own[0]['start']} | {len(own)} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--data", type=Path, default=Path(os.getenv("LITHOSCOPE_DATA", ""), "cracks/deepcrack")
    )
    parser.add_argument("--steps", type=int, help="train every network for this many steps")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--view-px", type=int, default=256)
    parser.add_argument("--every", type=int, default=1, help="score on every nth test image")
    parser.add_argument("--seeds", type=int, nargs="+", default=[42])
    parser.add_argument("--recipe", choices=["plain", "default", "paper"], default="plain")
    parser.add_argument("--ablate", choices=list(SIZES), default=BUNDLED)
    parser.add_argument("--networks", nargs="+", help="only these, in one table")
    parser.add_argument("--from-scratch", action="store_true", help="as the ablation always is")
    parser.add_argument("--results", type=Path, help="keep each run here, and resume from it")
    options = parser.parse_args()
    if not options.networks:
        size_and_speed()
    if options.steps:
        ablation = [options.ablate + switches for switches in ABLATION]
        scratch = argparse.Namespace(**vars(options) | {"from_scratch": True})
        tables = (
            [(options.networks, options)] if options.networks else [(ablation, scratch), (COMPARED, options)]
        )
        budget = f"{options.steps} steps of {options.batch} views of {options.view_px} px"
        print(f"\n{options.data.name}, 1 in {options.every} of the test images, after {budget}.")
        for names, settings in tables:
            print_scores(names, runs_of(names, settings))


if __name__ == "__main__":
    main()
