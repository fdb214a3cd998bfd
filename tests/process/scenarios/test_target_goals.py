"""The boundaries of the surround goal, and the mission's response to losing its target."""

import math

import pytest


@pytest.mark.parametrize(("widest_gap_deg", "expected"), [(178, "success"), (182, "timeout")])
def test_surround_needs_every_bearing_gap_below_180_degrees(shoal, widest_gap_deg, expected):
    vehicles = []
    for index in range(3):
        bearing_rad = math.radians(index * (360 - widest_gap_deg) / 2)
        start = {"north_m": 100 * math.cos(bearing_rad), "east_m": 100 * math.sin(bearing_rad)}
        vehicles.append({"id": f"buoy{index}", "model": "buoy", "start": start})
    scenario = {
        "duration_s": 20,
        "goal": {"kind": "surround", "vehicles": 3, "radius_m": 200, "hold_s": 10},
        "target": {"speed_kn": 0, "north_m": 0, "east_m": 0},
        "vehicles": vehicles,
    }
    assert shoal.run(shoal.write_scenario(scenario), "--in-process").summary["outcome"] == expected


@pytest.mark.parametrize("target_timeout_s", [60, 120])
def test_the_search_resumes_when_the_target_is_lost(shoal, target_timeout_s):
    sonar_failure_s = 50
    settings = {
        "duration_s": 400,
        "track.lost_s": target_timeout_s,
        "faults": [{"kind": "sensor", "sensor": "sonar", "at_s": sonar_failure_s}],
    }
    stages = shoal.run("capture", "--in-process", settings=settings).summary["stages"]
    assert [stage["name"] for stage in stages] == ["capture", "search"]

    # The last fix is from one of the last few pings before the failure.
    assert stages[1]["start_s"] - target_timeout_s == pytest.approx(sonar_failure_s, abs=15)
