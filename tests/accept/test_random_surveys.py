"""Surveys of random polygons by fleets that start in or near them. `-s` prints the results."""

import math
import random

import pytest
from harness import IS_SAMPLE_RUN

CASE_COUNT = 30 if IS_SAMPLE_RUN else 300


def make_position(distance_m, bearing_rad):
    return {
        "north_m": distance_m * math.cos(bearing_rad),
        "east_m": distance_m * math.sin(bearing_rad),
    }


def make_random_case(seed, formation):
    rng = random.Random(seed)
    vertex_count = rng.randint(3, 12)
    radius_m = rng.uniform(300, 1100)
    rotation_rad = rng.uniform(0, math.tau)
    bearings = [
        rotation_rad + math.tau * (i + rng.uniform(-0.2, 0.2)) / vertex_count
        for i in range(vertex_count)
    ]
    current = make_position(rng.choice([0, 0.2, 0.5]), rng.uniform(0, math.tau))
    start = make_position(rng.choice([0, 1, 2]) * radius_m, rng.uniform(0, math.tau))
    fleet = {
        "behaviour": "survey",
        "count": rng.choice([2, 3, 4, 6, 8, 12]),
        "layout": rng.choice(["grid", "line"]),
        "spacing_m": rng.choice([50, 100, 200]),
        "start": start | {"heading_deg": rng.uniform(0, 360), "speed_mps": rng.choice([0, 1.5])},
    }
    return {
        "case": f"draw {seed}",
        "survey.polygon": [
            make_position(radius_m * rng.uniform(0.35, 1), bearing) for bearing in bearings
        ],
        "survey.swath_m": rng.choice([30, 60, 100]),
        "survey.formation": formation,
        "ocean.current": {"north_mps": current["north_m"], "east_mps": current["east_m"]},
        "vehicles": [fleet],
    }


@pytest.mark.parametrize("formation", ["none", "abreast"])
def test_random_polygons_are_covered_with_few_collisions(shoal, formation):
    cases = shoal.write_scenario(
        [make_random_case(seed, formation) for seed in range(1, CASE_COUNT + 1)], "cases.yaml"
    )
    rows = shoal.batch(shoal.write_scenario({"duration_s": 60000}), "1", "--cases", cases)
    min_coverage = min(float(row["coverage"]) for row in rows)
    collided = [row["case"] for row in rows if row["collisions"] != "0"]
    print(
        f"{formation}: minimum coverage {min_coverage:.4f}; collisions in {collided} of {len(rows)}"
    )
    assert [row["outcome"] for row in rows] == ["success"] * CASE_COUNT
    assert min_coverage >= 0.99
    assert len(collided) <= math.ceil(0.02 * CASE_COUNT)
