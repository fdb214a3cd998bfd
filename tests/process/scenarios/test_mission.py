"""The four-stage mission, checked against its summary and tracks."""

import itertools
import math
from collections import defaultdict

import pytest

STAGES = ["ferry", "search", "track", "capture"]


def list_stages_entered(summary):
    return list(dict.fromkeys(stage["name"] for stage in summary["stages"]))


def assert_capture(run):
    summary = run.summary
    assert (summary["outcome"], summary["collisions"]) == ("success", 0)
    assert list_stages_entered(summary) == STAGES


def run_variant(shoal, short_mission, settings):
    return shoal.run(short_mission.directory / "scenario.yaml", "--in-process", settings=settings)


@pytest.fixture(scope="module")
def frames(mission):
    """The (north_m, east_m) position of each body, keyed by time and then by id."""
    positions = defaultdict(dict)
    for row in mission.read_table("tracks"):
        positions[float(row["t_s"])][row["id"]] = float(row["north_m"]), float(row["east_m"])
    return positions


def test_mission_ends_with_three_vehicles_at_the_target(mission, frames):
    assert_capture(mission)
    last_frame = frames[max(frames)]
    arrived_count = sum(
        math.dist(last_frame[f"auv-{n}"], last_frame["target"]) <= 200 for n in range(1, 5)
    )
    assert arrived_count >= 3


def test_fleet_transits_in_line_and_searches_in_a_diamond(mission, frames):
    def compute_median_distances(stage):
        """Returns the median over `stage` of each of the six sorted inter-vehicle distances."""
        distances = [
            sorted(
                math.dist(frame[f"auv-{a}"], frame[f"auv-{b}"])
                for a, b in itertools.combinations(range(1, 5), 2)
            )
            for time_s, frame in frames.items()
            if stage["start_s"] <= time_s <= stage["end_s"]
        ]
        return [sorted(column)[len(column) // 2] for column in zip(*distances, strict=True)]

    transit, search = mission.summary["stages"][:2]
    assert compute_median_distances(transit) == pytest.approx(
        [100, 100, 100, 200, 200, 300], rel=0.1
    )
    assert compute_median_distances(search) == pytest.approx(
        [1200] * 5 + [1200 * math.sqrt(3)], rel=0.15
    )


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_mission_succeeds_with_other_seeds(shoal, seed):
    assert_capture(
        shoal.run("mission", "--in-process", "--seed", seed, settings={"record.enabled": False})
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"search.formation": "pso"},
        {"search.formation": "ga"},
        {"search.planner": "entropy"},
        {"capture.predictor": "hold"},
        {"vehicles.0.count": 3},
        {"vehicles.0.count": 12},
        {"mac.kind": "aloha", "mac.backoff_s": 20},
        {"ocean.current.east_mps": 0.5},
        {"faults": [{"kind": "dropout", "stage": "search", "for_s": 600}]},
        {"faults": [{"kind": "kill", "stage": "search", "at_s": 10, "vehicles": ["auv-1"]}]},
    ],
    ids=str,
)
def test_mission_succeeds_with_other_settings(shoal, short_mission, settings):
    run = run_variant(shoal, short_mission, settings)
    assert_capture(run)
    assert run.digest != short_mission.digest


def test_zero_predictor_is_slower_than_kalman_filter(shoal):
    def measure_mean_time_s(predictor):
        settings = {"capture.predictor": predictor, "capture.policy": "guidance"}
        rows = shoal.batch("capture", "1-8", settings=settings)
        return sum(float(row["sim_time_s"]) for row in rows) / 8

    assert measure_mean_time_s("zero") > measure_mean_time_s("kalman")


def test_maximum_fleet_succeeds_without_collision(shoal):
    settings = {
        "vehicles.0.count": 64,
        "search_area": {"south_m": 5000, "north_m": 15000, "west_m": 5000, "east_m": 15000},
        "obstacles.random.across_route": 0,
        "record.enabled": False,
    }
    summary = shoal.run("mission", "--in-process", settings=settings).summary
    assert (summary["outcome"], summary["collisions"]) == ("success", 0)


@pytest.mark.parametrize("scenario", ["capture", "surround", "patrol"])
def test_other_builtin_scenarios_succeed(shoal, scenario):
    rows = shoal.batch(scenario, "1-3")
    assert [(row["outcome"], row["collisions"]) for row in rows] == [("success", "0")] * 3
