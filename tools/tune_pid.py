#!/usr/bin/env python3
"""Searches for the gains of the follower's `pid`, and prints them as a value for `follow.pid`.

usage: tools/tune_pid.py SCENARIO [KEY=VALUE ...]

It minimises the cost of `shoal train aeeo` on the same kind of random routes, using an evolution
strategy with covariance adaptation.
"""

import csv
import functools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHOAL = ROOT / os.environ.get("SHOAL_BUILD", "build") / "bin" / "shoal"
ROUTE_SETTING = "follow.random_route={legs: 4, shortest_m: 30, longest_m: 45}"
GENERATION_COUNT = 60
CHILD_COUNT = 24
PARENT_COUNT = 6
EPISODE_COUNT = 10
LEARNING_RATE = 0.2
STRAIGHT_WEIGHT = 2

# The initial mean and standard deviation of each gain.
INITIAL_DISTRIBUTIONS: dict[str, dict[str, tuple[float, float]]] = {
    "speed": {
        "p": (0.5, 0.4),
        "i": (0, 0.03),
        "d": (0.3, 0.5),
        "cross": (0, 1),
        "match": (0, 0.5),
        "turn": (0, 0.5),
    },
    "heading": {
        "p": (3, 2),
        "i": (0, 0.1),
        "d": (2, 2),
        "cross": (0, 0.3),
        "match": (0, 0.7),
        "turn": (0, 0.7),
    },
}


def format_gains(vector: list[float]) -> str:
    values = iter(vector)
    gains = {
        loop: {name: round(next(values), 3) for name in INITIAL_DISTRIBUTIONS[loop]}
        for loop in INITIAL_DISTRIBUTIONS
    }
    return json.dumps(gains)


def run_shoal(subcommand: str, *flags: str) -> str:
    settings = [*sys.argv[2:], ROUTE_SETTING, "follow.policy=pid"]
    command = [str(SHOAL), subcommand, sys.argv[1], *(f"--set={s}" for s in settings), *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout


@functools.cache
def get_max_error_m() -> float:
    return float(run_shoal("check").partition("max_error_m:")[2].split()[0])


def compute_run_cost(row: dict[str, str]) -> float:
    straight_error = float(row["straight_range_error_m"] or 0) / get_max_error_m()
    straight_error += float(row["straight_bearing_error_deg"] or 0) / 180
    return 1 / float(row["formation_fitness"]) - 1 + STRAIGHT_WEIGHT * straight_error


def evaluate_gains(vector: list[float], generation: int) -> float:
    first_seed = 3_000_000 + generation * EPISODE_COUNT
    flags = [
        f"--seeds={first_seed}-{first_seed + EPISODE_COUNT - 1}",
        f"--set=follow.pid={format_gains(vector)}",
    ]
    with tempfile.TemporaryDirectory() as directory:
        run_shoal("batch", *flags, "--jobs=1", f"--out={directory}/batch")
        with open(f"{directory}/batch/runs.csv", encoding="utf-8") as file:
            return sum(map(compute_run_cost, csv.DictReader(file))) / EPISODE_COUNT


def tune_gains() -> list[float]:
    rng = random.Random(1)
    distributions = [pair for loop in INITIAL_DISTRIBUTIONS.values() for pair in loop.values()]
    mean = [initial_mean for initial_mean, _ in distributions]
    deviations = [deviation for _, deviation in distributions]
    indices = range(len(mean))

    # The covariance is the sum of these vectors' outer products.
    axes = [[deviations[i] * (i == j) for i in indices] for j in indices]
    for generation in range(GENERATION_COUNT):
        children = []
        for _ in range(CHILD_COUNT):
            samples = [(rng.gauss(0, 1), axis) for axis in axes]
            children.append([mean[i] + sum(z * axis[i] for z, axis in samples) for i in indices])
        children.sort(key=lambda child: evaluate_gains(child, generation))
        parents = children[:PARENT_COUNT]
        decay_factor = math.sqrt(1 - LEARNING_RATE)
        update_factor = math.sqrt(LEARNING_RATE / PARENT_COUNT)
        axes = [[decay_factor * x for x in axis] for axis in axes]
        axes += [[update_factor * (parent[i] - mean[i]) for i in indices] for parent in parents]
        mean = [sum(parent[i] for parent in parents) / PARENT_COUNT for i in indices]
    return mean


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    print(format_gains(tune_gains()))
