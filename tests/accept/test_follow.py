"""The studies reported in docs/follow.md. With `-s` they print its tables."""

import math
import os
import resource
import statistics
import time

import pytest
import yaml
from harness import IS_SAMPLE_RUN

SEEDS = "1-20" if IS_SAMPLE_RUN else "1-100"
TRAINING_SEEDS = [1, 2, 3]

ERROR_METRICS = ["straight_range_error_m", "straight_bearing_error_deg"]
ERROR_METRICS += ["turn_range_error_m", "turn_bearing_error_deg"]
TARGETS = {"follow": (0.5, 8, 2.5, 25), "follow-improved": (0.3, 4, 1, 12)}

PID = {"follow.policy": "pid"}
RANDOM_ROUTES = {"follow.random_route.legs": 5}
CAMERAS_KEY = "vehicles.1.cameras"
ALL_ROUND_CAMERAS = [{"mount_deg": angle} for angle in (-60, 60, 180)]

skip_in_sample_run = pytest.mark.skipif(IS_SAMPLE_RUN, reason="trains several models")


class BatchResults:
    """The formation errors of one condition over SEEDS."""

    def __init__(self, shoal, scenario, settings=None):
        self.rows = shoal.batch(scenario, SEEDS, settings=settings)
        self.means = [statistics.mean(self.get_column(metric)) for metric in ERROR_METRICS]
        self.collision_count = sum(count > 0 for count in self.get_column("collisions"))

    def get_column(self, name):
        return [float(row[name]) for row in self.rows if row[name]]

    def format_interval(self, name):
        values = self.get_column(name)
        decimals = 2 if name.endswith("_m") else 1
        half_width = 1.96 * statistics.stdev(values) / math.sqrt(len(values))
        return f"{statistics.mean(values):.{decimals}f} ± {half_width:.{decimals}f}"

    def is_within(self, limits, tolerance=1):
        return all(
            mean <= tolerance * limit for mean, limit in zip(self.means, limits, strict=True)
        )

    def print_row(self, *labels):
        in_view = statistics.mean(self.get_column("leader_in_view"))
        cells = [
            *labels,
            *map(self.format_interval, ERROR_METRICS),
            f"{in_view:.0%}",
            self.collision_count,
        ]
        print("\n|", " | ".join(map(str, cells)), end=" |")
        return self


def evolve_model(shoal, scenario, *flags, settings=None):
    """Trains a model with AEEO and returns the settings that select it."""
    model_name = f"model-{len(shoal.jobs)}"
    shoal("train", "aeeo", scenario, "--out", model_name, *flags, *shoal.format_set_flags(settings))
    return (settings or {}) | {"follow.model": model_name}


@pytest.mark.parametrize("scenario", TARGETS)
def test_builtin_models_meet_their_targets(shoal, scenario):
    test_route = BatchResults(shoal, scenario).print_row(scenario, "testing")
    random_routes = BatchResults(shoal, scenario, RANDOM_ROUTES).print_row(scenario, "random")
    assert test_route.is_within(TARGETS[scenario]) and not test_route.collision_count
    assert random_routes.is_within(TARGETS[scenario], tolerance=1.5)


@skip_in_sample_run
def test_ablation_of_each_improvement(shoal):
    def compare_with_pid(name, scenario, settings, pid_settings=None):
        evolved = BatchResults(shoal, scenario, settings).print_row(name, "aeeo")
        BatchResults(shoal, scenario, settings | PID | (pid_settings or {})).print_row("", "pid")
        return evolved

    ekf = {"follow.estimator": "ekf"}
    cameras = {CAMERAS_KEY: ALL_ROUND_CAMERAS}
    ekf_gains = yaml.safe_load(shoal("check", "follow").stdout)["follow"]["pid"]
    paper = compare_with_pid("The paper's set-up", "follow-paper", {})
    model = evolve_model(shoal, "follow-paper", "--recipe=paper", settings=ekf)
    filtered = compare_with_pid("+ EKF", "follow-paper", model, {"follow.pid": ekf_gains})
    baseline = compare_with_pid("+ random routes", "follow", {})
    compare_with_pid("+ cameras", "follow", evolve_model(shoal, "follow", settings=cameras))
    model = evolve_model(shoal, "follow-improved", settings={"follow.network.recurrent": False})
    compare_with_pid("+ inputs", "follow-improved", model)
    improved = compare_with_pid("+ recurrence", "follow-improved", {})
    compare_with_pid(
        "lasers",
        "follow-improved",
        {CAMERAS_KEY: [camera | {"kind": "laser"} for camera in ALL_ROUND_CAMERAS]},
    )
    ring = [{"kind": "echo_sounder", "mount_deg": angle} for angle in range(-180, 180, 30)]
    compare_with_pid("echo sounders", "follow-improved", {CAMERAS_KEY: ring})
    gentle = compare_with_pid("gentle leader", "follow-improved", {"follow.turn_dps": 5})
    assert filtered.is_within(paper.means) and improved.is_within(baseline.means, tolerance=1.1)
    assert gentle.means[2] < improved.means[2] / 2


@pytest.mark.parametrize(
    ("name", "settings", "max_error_m"),
    [
        ("current", {"ocean.current.east_mps": 0.3}, 3),
        ("heading bias", {"vehicles.1.navigation.heading_bias_deg": 10}, 3),
        ("link at 0.2 Hz", {"mac.slot_s": 5}, 10),
        ("30% loss", {"channel.loss": 0.3}, 3),
    ],
)
def test_formation_tolerates_a_disturbance(shoal, name, settings, max_error_m):
    for scenario in TARGETS:
        results = BatchResults(shoal, scenario, settings).print_row(name, scenario)
        assert results.means[2] < max_error_m
    BatchResults(shoal, "follow", settings | PID).print_row(name, "pid")


def get_children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_evolution(shoal, scenario, recipe, seed, *flags):
    """Trains a model, prints the training time, and returns the model's BatchResults."""
    started_s = time.monotonic()
    cpu_s = get_children_cpu_s()
    model = evolve_model(
        shoal, scenario, "--recipe", recipe, "--seed", seed, "--workers", 2, *flags
    )
    wall_s = time.monotonic() - started_s
    cpu_s = get_children_cpu_s() - cpu_s
    times = f"{wall_s:.0f}", f"{cpu_s:.0f}", f"{os.getloadavg()[0]:.1f}"
    return BatchResults(shoal, scenario, model).print_row(scenario, recipe, seed, *times)


@skip_in_sample_run
@pytest.mark.parametrize("recipe", ["best", "direct"])
@pytest.mark.parametrize("seed", TRAINING_SEEDS)
def test_evolving_from_scratch_meets_the_targets(shoal, recipe, seed):
    assert time_evolution(shoal, "follow", recipe, seed).is_within(TARGETS["follow"])


@skip_in_sample_run
@pytest.mark.parametrize(
    ("seed", "updates"),
    [
        (1, 400),
        (2, 400),
        pytest.param(
            3, 400, marks=pytest.mark.xfail(reason="fitness is still on a plateau at 400 updates")
        ),
        (3, 1000),
    ],
)
def test_evolving_the_improved_follower_meets_its_targets(shoal, seed, updates):
    results = time_evolution(shoal, "follow-improved", "best", seed, f"--updates={updates}")
    assert results.is_within(TARGETS["follow-improved"])


@skip_in_sample_run
def test_evolving_50_neurons_beats_the_paper_in_turns(shoal):
    results = time_evolution(shoal, "follow", "best", 1, "--set=follow.network.hidden=44")
    assert results.means[2] < 12 and results.means[3] < 50


def test_six_followers_in_separate_processes_never_collide(shoal):
    results = BatchResults(shoal, "follow-six").print_row("5°/s")
    print(f" nearest {min(results.get_column('min_separation_m')):.2f} m")
    for row in results.rows[: 3 if IS_SAMPLE_RUN else None]:
        summary = shoal.run("follow-six", "--seed", row["seed"]).summary
        assert (summary["collisions"], summary["digest"]) == (0, row["digest"])


@skip_in_sample_run
def test_clearance_prevents_most_collisions_behind_a_sharp_leader(shoal):
    sharp = {"follow.turn_dps": 360}
    with_avoidance = BatchResults(shoal, "follow-six", sharp).print_row("sharp")
    without_avoidance = BatchResults(
        shoal, "follow-six", sharp | {"follow.clearance_m": 0}
    ).print_row("no clearance")
    assert with_avoidance.collision_count < without_avoidance.collision_count / 2
