"""Sensors, goals and the seabed are three-dimensional."""

import math

import numpy as np
import pytest
from harness import ROOT
from netcdf_files import EAST, LAT, LON, NORTH, write_bathymetry, write_netcdf

CASES = ROOT / "tests/fixtures/cases"
ORIGIN = {"lat_deg": 50, "lon_deg": -5}


def run_scenario(shoal, scenario):
    return shoal.run(shoal.write_scenario(scenario), "--in-process")


def read_track(run, body_id, column):
    return [float(row[column]) for row in run.read_table("tracks") if row["id"] == body_id]


def read_events(run, kind):
    return [row for row in run.read_table("events") if row["kind"] == kind]


def test_a_vehicle_grounds_on_a_flat_seabed(shoal):
    run = shoal.run(CASES / "flat-seabed-contact.yaml", "--in-process")
    metrics = run.summary["metrics"]
    assert (metrics["groundings"], metrics["min_altitude_m"]) == (1, 0)
    assert [row["id"] for row in read_events(run, "grounded")] == ["a"]
    assert max(read_track(run, "a", "depth_m")) == 30
    assert max(read_track(run, "a", "north_m")) < 100


def test_altitude_is_measured_above_a_flat_seabed(shoal):
    vehicles = [{"model": "buoy", "start": {"depth_m": 12}}]
    run = run_scenario(shoal, {"duration_s": 5, "ocean": {"depth_m": 30}, "vehicles": vehicles})
    metrics = run.summary["metrics"]
    assert (metrics["groundings"], metrics["min_altitude_m"]) == (0, 18)


def test_a_node_moored_on_the_seabed_is_not_grounded(shoal):
    node = {"id": "node", "model": "buoy", "start": {"depth_m": 30}, "script": [{"send_bytes": 8}]}
    vehicles = [node, {"id": "receiver", "model": "buoy", "start": {"east_m": 100}}]
    run = run_scenario(shoal, {"duration_s": 5, "ocean": {"depth_m": 30}, "vehicles": vehicles})
    assert run.summary["metrics"]["groundings"] == 0
    assert [row["outcome"] for row in run.read_table("packets")] == ["delivered"]


def test_a_killed_vehicle_that_reaches_the_seabed_is_not_scored(shoal):
    diver = {"start": {"depth_m": 20, "speed_mps": 2.5}, "script": [{"rpm": 1525, "stern_deg": 15}]}
    scenario = {"duration_s": 60, "ocean": {"depth_m": 30}, "vehicles": [diver]}
    (grounding,) = read_events(run_scenario(shoal, scenario), "grounded")
    kill = {"kind": "kill", "at_s": float(grounding["t_s"]) - 0.3, "vehicles": ["auv"]}
    run = run_scenario(shoal, scenario | {"faults": [kill]})
    assert max(read_track(run, "auv", "depth_m")) == 30
    assert run.summary["metrics"]["groundings"] == 0


def test_a_target_far_above_a_pursuer_is_not_captured(shoal):
    run = shoal.run(CASES / "target-3000-m-above.yaml", "--in-process")
    assert run.summary["outcome"] != "success"
    assert not read_events(run, "capture")


@pytest.mark.parametrize(("target_depth_m", "is_in_range"), [(350, True), (450, False)])
def test_a_sonar_uses_slant_range(shoal, target_depth_m, is_in_range):
    scenario = make_pursuit_scenario(0, target_depth_m) | {"duration_s": 16}
    scenario["ocean"]["depth_m"] = 1000
    scenario["vehicles"][0]["sonar"] = {"range_m": 500, "detection_probability": 1}
    assert bool(read_events(run_scenario(shoal, scenario), "detect")) == is_in_range


@pytest.mark.parametrize(("target_depth_m", "is_in_range"), [(399, True), (401, False)])
def test_the_goal_and_closest_approach_use_slant_range(shoal, target_depth_m, is_in_range):
    scenario = {
        "duration_s": 1,
        "ocean": {"depth_m": 1000},
        "target": {"speed_kn": 0, "north_m": 300, "east_m": 0, "depth_m": target_depth_m},
        "goal": {"kind": "near", "vehicles": 1, "radius_m": 500},
        "vehicles": [{"model": "buoy", "start": {"depth_m": 0}}],
    }
    run = run_scenario(shoal, scenario)
    assert bool(read_events(run, "capture")) == is_in_range
    expected_m = math.hypot(300, target_depth_m)
    assert run.summary["metrics"]["closest_approach_m"] == pytest.approx(expected_m)


@pytest.mark.parametrize(("southern_depth_m", "is_captured"), [(50, True), (250, False)])
def test_a_vehicle_out_of_slant_range_does_not_surround(shoal, southern_depth_m, is_captured):
    starts = [(100, 0, 50), (60, 90, 50), (100, -50, 50), (-100, 0, southern_depth_m)]
    vehicles = [
        {
            "id": f"v{index}",
            "model": "buoy",
            "start": {"north_m": north_m, "east_m": east_m, "depth_m": depth_m},
        }
        for index, (north_m, east_m, depth_m) in enumerate(starts)
    ]
    scenario = {
        "duration_s": 1,
        "ocean": {"depth_m": 500},
        "target": {"speed_kn": 0, "north_m": 0, "east_m": 0},
        "goal": {"kind": "surround", "radius_m": 200},
        "vehicles": vehicles,
    }
    assert bool(read_events(run_scenario(shoal, scenario), "capture")) == is_captured


@pytest.mark.parametrize(
    ("fleet", "expected_depth_m"),
    [
        ([("buoy", 0), ("remus100", 50)], 50),
        ([("remus100", 0), ("remus100", 50)], 50),
        ([("usimmarine", 1), ("buoy", 1), ("remus100", 50)], 50),
        ([("remus100", 2), ("remus100", 50), ("remus100", 50), ("remus100", 90)], 50),
        ([("remus100", 90), ("remus100", 50)], 50),
        ([("remus100", 0), ("remus100", 0)], 0),
    ],
)
def test_the_default_target_depth_is_independent_of_vehicle_order(shoal, fleet, expected_depth_m):
    vehicles = [
        {"id": f"v{index}", "model": model, "start": {"east_m": 100 * index, "depth_m": depth_m}}
        for index, (model, depth_m) in enumerate(fleet)
    ]
    for ordered in vehicles, vehicles[::-1]:
        scenario = {"duration_s": 0, "target": {"speed_kn": 1}, "vehicles": ordered}
        assert read_track(run_scenario(shoal, scenario), "target", "depth_m") == [expected_depth_m]


@pytest.mark.parametrize("key", ["target", "noise_sources"])
def test_an_object_below_the_seabed_is_rejected(shoal, key):
    scenario = {"target": {"speed_kn": 1}, "noise_sources": {"count": 1}}
    scenario[key]["depth_m"] = 201
    message = shoal("check", shoal.write_scenario(scenario), status=2).stderr
    assert f"{key}.depth_m" in message and "seabed at 200 m" in message


def make_pursuit_scenario(start_depth_m, target_depth_m):
    fleet = {
        "count": 3,
        "behaviour": "mission",
        "layout": "line",
        "spacing_m": 60,
        "start": {"depth_m": start_depth_m, "speed_mps": 1.5},
        "sonar": {"range_m": 600},
    }
    target = {"speed_kn": 1, "north_m": 300, "east_m": 0, "depth_m": target_depth_m}
    return {
        "duration_s": 1500,
        "record": {"every_s": 5},
        "ocean": {"depth_m": 400},
        "target": target | {"confined": False},
        "goal": {"kind": "near", "vehicles": 3, "radius_m": 60, "collision_m": 3},
        "mission": {"first_stage": "capture"},
        "search": {"target_depth_m": min(target_depth_m, 390)},
        "vehicles": [fleet],
    }


@pytest.mark.parametrize(("start_depth_m", "target_depth_m"), [(10, 250), (250, 0), (300, 400)])
def test_a_mission_changes_depth_to_capture_the_target(shoal, start_depth_m, target_depth_m):
    run = run_scenario(shoal, make_pursuit_scenario(start_depth_m, target_depth_m))
    assert run.summary["outcome"] == "success"
    for number in 1, 2, 3:
        assert abs(read_track(run, f"auv-{number}", "depth_m")[-1] - target_depth_m) < 60


@pytest.mark.parametrize("search", [{"target_depth_m": 10}, {}], ids=["wrong", "default"])
def test_a_mission_that_is_not_told_the_targets_depth_does_not_capture(shoal, search):
    scenario = make_pursuit_scenario(10, 250) | {"search": search}
    summary = run_scenario(shoal, scenario).summary
    assert summary["outcome"] != "success"
    assert summary["metrics"]["closest_approach_m"] > 230


def test_a_mission_descends_only_beyond_a_shelf(shoal):
    elevation = np.full((61, 91), -300.0)
    elevation[:26] = -20
    bathymetry = {"file": write_bathymetry(shoal.directory / "shelf.nc", elevation)}
    scenario = make_pursuit_scenario(10, 150) | {
        "duration_s": 6000,
        "ocean": {"origin": ORIGIN, "bathymetry": bathymetry},
        "search_area": {"south_m": 500, "north_m": 2000, "west_m": -750, "east_m": 750},
        "target": {"speed_kn": 1, "depth_m": 150},
        "mission": {},
    }
    scenario["vehicles"][0]["start"]["north_m"] = -1500
    summary = run_scenario(shoal, scenario).summary
    assert (summary["outcome"], summary["metrics"]["groundings"]) == ("success", 0)


@pytest.mark.parametrize(("leader_depth_m", "expected_fraction"), [(13.9, 1), (14.1, 0)])
def test_a_camera_uses_slant_range(shoal, leader_depth_m, expected_fraction):
    leader = {"id": "leader", "model": "buoy", "start": {"north_m": 3, "depth_m": leader_depth_m}}
    follower = {
        "id": "follower",
        "model": "usimmarine",
        "behaviour": "follow",
        "start": {"depth_m": 10, "speed_mps": 0},
        "cameras": [{}],
    }
    scenario = {
        "duration_s": 0,
        "goal": {"collision_m": 1},
        "follow": {"settle_s": 0},
        "vehicles": [leader, follower],
    }
    metrics = run_scenario(shoal, scenario).summary["metrics"]
    assert metrics["leader_in_view"] == expected_fraction


@pytest.mark.parametrize(("source_depth_m", "expected_count"), [(100, 1), (130, 0)])
def test_a_vehicle_passes_above_a_deep_noise_source(shoal, source_depth_m, expected_count):
    script = [{"heading_deg": 0, "speed_mps": 2, "depth_m": 20}]
    scenario = {
        "duration_s": 400,
        "search_area": {"south_m": 600, "north_m": 601, "west_m": 0, "east_m": 1},
        "noise_sources": {"count": 1, "speed_kn": 0, "radius_m": 100, "depth_m": source_depth_m},
        "vehicles": [{"script": script}],
    }
    assert len(read_events(run_scenario(shoal, scenario), "collision")) == expected_count


def test_a_beached_drifter_is_stranded_and_the_other_goes_on(shoal):
    run = shoal.run(CASES / "one-beached-drifter-ends-all/case.yaml", "--in-process")
    assert (run.summary["sim_time_s"], run.summary["metrics"]["groundings"]) == (9000, 1)
    (grounding,) = read_events(run, "grounded")
    assert grounding["id"] == "near" and "in.nc" in grounding["detail"]
    near_m, far_m = read_track(run, "near", "east_m"), read_track(run, "far", "east_m")
    assert near_m[-1] == near_m[-100] and far_m[-1] > far_m[-100]


def test_a_temporary_gap_in_a_current_file_ends_the_run(shoal):
    axes = {
        "time": (np.array([0.0, 1, 2]), {"units": "hours since 2024-03-01"}),
        "lat": (np.array([49.0, 51]), LAT),
        "lon": (np.array([-6.0, -4]), LON),
    }
    values = np.full((3, 2, 2), 0.1)
    values[1] = np.nan
    fields = {"uo": (tuple(axes), values, EAST), "vo": (tuple(axes), values, NORTH)}
    ocean = {
        "origin": ORIGIN,
        "start_time": "2024-03-01",
        "current": {"file": write_netcdf(shoal.directory / "gap.nc", axes, fields)},
    }
    scenario = {"duration_s": 7000, "step_s": 1, "ocean": ocean, "vehicles": [{"model": "drifter"}]}
    job = shoal("run", shoal.write_scenario(scenario), "--in-process", "--out", "out", status=1)
    assert "left the known water" in job.stderr and "at this time" in job.stderr
    assert shoal.open_run("out").summary["metrics"]["groundings"] == 0
