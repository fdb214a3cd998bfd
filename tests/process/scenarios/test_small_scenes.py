"""The margins around random obstacles scale with the scene."""

import pytest
import yaml
from harness import ROOT

CASE = ROOT / "tests/fixtures/cases/small-area-obstacles.yaml"


def test_a_mission_among_random_obstacles_succeeds_in_a_small_area(shoal):
    assert [row["outcome"] for row in shoal.batch(CASE, "1-3")] == ["success"] * 3


@pytest.mark.parametrize("scale", [0.1, 0.5, 3])
@pytest.mark.parametrize("has_area", [True, False])
def test_random_obstacles_fit_a_scaled_scene(shoal, scale, has_area):
    case = yaml.safe_load(CASE.read_text())

    def scale_lengths(keys):
        return {key: value * scale if key.endswith("_m") else value for key, value in keys.items()}

    scenario = {
        "duration_s": 0,
        "search_area": scale_lengths(case["search_area"]),
        "obstacles": {"random": scale_lengths(case["obstacles"]["random"])},
        "vehicles": [{"start": scale_lengths({"north_m": 600, "east_m": 600})}],
    }
    if has_area:
        scenario["area"] = scale_lengths(case["area"])
    rows = shoal.batch(shoal.write_scenario(scenario), "1-20")
    assert [row["outcome"] for row in rows] == ["success"] * 20
