"""Routes are planned, followed and checked in three dimensions, and are clear of the chart."""

import itertools

import numpy as np
import pytest
import yaml
from harness import ROOT
from netcdf_files import write_bathymetry
from random_scenarios import format_position
from track_checks import find_chart_contacts, read_tracks

CASES = ROOT / "tests/fixtures/cases"


def run_scenario(shoal, scenario):
    """Returns the run of the mapping `scenario`, and its tracks by id."""
    for group in scenario["vehicles"]:
        group.setdefault("id", "a")
        group.setdefault("behaviour", "waypoints")
    run = shoal.run(shoal.write_scenario(scenario), "--in-process")
    return run, read_tracks(run, scenario)


def load_case(name):
    return yaml.safe_load((CASES / f"{name}.yaml").read_text())


def get_event_times_s(run, kind):
    return [float(row["t_s"]) for row in run.read_table("events") if row["kind"] == kind]


def get_waypoint_states(run, track):
    """Returns the position and the depth at each `waypoint` event."""
    indices = np.searchsorted(track.times_s, get_event_times_s(run, "waypoint"))
    return list(track.positions[indices]), list(track.depths_m[indices])


def test_a_leg_that_is_too_short_for_its_climb_gets_a_spiral(shoal):
    run, tracks = run_scenario(shoal, load_case("waypoint-depth-missed"))
    positions, depths_m = get_waypoint_states(run, tracks["a"])
    assert positions == pytest.approx([600, 650], abs=12)
    assert depths_m == pytest.approx([100, 0], abs=2.2)
    assert tracks["a"].depths_m[-1] < 0.5
    assert run.summary["outcome"] == "success"


@pytest.mark.parametrize("current_mps", [0, 0.2, 0.45, 0.68, 1.2])
def test_a_hold_keeps_its_depth_and_position_in_any_current(shoal, current_mps):
    scenario = load_case("station-loses-depth") | {"record": {"every_s": 10}}
    scenario["ocean"]["current"]["east_mps"] = current_mps
    run, tracks = run_scenario(shoal, scenario)
    track = tracks["a"]
    is_holding = track.times_s > get_event_times_s(run, "route_end")[0]
    assert track.times_s[-1] == 20000
    assert np.abs(track.depths_m[is_holding] - 50).max() < 2
    assert np.abs(track.positions[is_holding] - 600).max() < 60


def test_a_speed_too_low_for_the_fins_is_raised_to_keep_the_depth(shoal):
    waypoint = {"north_m": 900, "east_m": 0, "depth_m": 30, "speed_mps": 0.3}
    run, tracks = run_scenario(shoal, {"duration_s": 4000, "vehicles": [{"waypoints": [waypoint]}]})
    assert get_waypoint_states(run, tracks["a"])[1] == pytest.approx([30], abs=2.2)


def test_a_waypoint_inside_the_turning_circle_is_reached(shoal):
    waypoints = [200, 200 + 22j, 180 + 5j]
    vehicle = {"waypoints": [format_position(position) for position in waypoints]}
    run, tracks = run_scenario(shoal, {"duration_s": 1200, "vehicles": [vehicle]})
    assert get_waypoint_states(run, tracks["a"])[0] == pytest.approx(waypoints, abs=13)


def test_a_waypoint_that_the_current_prevents_is_not_passed(shoal):
    scenario = {
        "duration_s": 900,
        "ocean": {"current": {"north_mps": 1, "east_mps": 3}},
        "vehicles": [{"waypoints": [{"north_m": 300, "east_m": 0}]}],
    }
    run, _ = run_scenario(shoal, scenario)
    assert get_event_times_s(run, "waypoint") == []


def test_a_route_with_a_waypoint_beside_an_obstacle_is_clear(shoal):
    scenario = load_case("waypoint-near-obstacle")
    run, tracks = run_scenario(shoal, scenario)
    scenario["ocean"]["depth_m"] = 200
    assert find_chart_contacts(scenario, "a", tracks["a"]) == []
    assert len(get_event_times_s(run, "waypoint")) == 3
    assert run.summary["outcome"] == "success"


@pytest.mark.parametrize("spacing_m", [30, 60])
def test_a_group_holds_clear_of_an_obstacle_and_of_each_other(shoal, spacing_m):
    scenario = {
        "duration_s": 6000,
        "ocean": {"depth_m": 200, "current": {"north_mps": 0.2}},
        "obstacles": {"list": [{"north_m": 600, "east_m": -70, "radius_m": 50}]},
        "vehicles": [
            {"count": 2, "spacing_m": spacing_m, "waypoints": [{"north_m": 600, "east_m": 0}]}
        ],
    }
    run, tracks = run_scenario(shoal, scenario)
    for name, track in tracks.items():
        assert find_chart_contacts(scenario, name, track) == []
        assert track.depths_m[-1] == pytest.approx(20, abs=1)
    for first, second in itertools.combinations(tracks.values(), 2):
        assert np.abs(first.positions - second.positions).min() > 10
    assert len(get_event_times_s(run, "route_end")) == 2


def test_a_change_of_depth_is_made_where_the_water_is_deep_enough(shoal):
    elevation = np.full((30, 30), -120.0)
    elevation[17:] = -15  # from about 220 m north of the origin
    ocean = {
        "origin": {"lat_deg": 50, "lon_deg": -5},
        "bathymetry": {"file": write_bathymetry(shoal.directory / "shelf.nc", elevation)},
    }
    waypoints = [
        {"north_m": 500, "east_m": 0, "depth_m": 5},
        {"north_m": 50, "east_m": 200, "depth_m": 100},
    ]
    vehicle = {"start": {"depth_m": 100}, "waypoints": waypoints}
    run, tracks = run_scenario(shoal, {"duration_s": 2000, "ocean": ocean, "vehicles": [vehicle]})
    assert get_event_times_s(run, "grounded") == []
    assert get_waypoint_states(run, tracks["a"])[1] == pytest.approx([5, 100], abs=2.2)


def test_a_survey_reaches_its_depth_before_its_first_lane(shoal):
    polygon = [format_position(corner) for corner in (100, 400, 400 + 100j, 100 + 100j)]
    scenario = {
        "duration_s": 3000,
        "survey": {"polygon": polygon, "depth_m": 120},
        "vehicles": [{"behaviour": "survey"}],
    }
    run, tracks = run_scenario(shoal, scenario)
    track = tracks["a"]
    assert np.abs(track.depths_m[track.positions.real > 100] - 120).max() < 2
    assert run.summary["outcome"] == "success"


@pytest.mark.parametrize(
    ("vehicle", "cause"),
    [
        ({"start": {"north_m": 892, "speed_mps": 2}}, "would reach an obstacle"),
        ({"model": "usimmarine"}, "cannot change depth"),
        ({"waypoints": [{"north_m": 500, "east_m": 0, "depth_m": 200}]}, "above the seabed"),
    ],
)
def test_a_route_that_cannot_be_followed_is_rejected_with_the_cause(shoal, vehicle, cause):
    route = {"behaviour": "waypoints", "waypoints": [{"north_m": 500, "east_m": 0, "depth_m": 80}]}
    scenario = {
        "obstacles": {"list": [{"north_m": 1000, "radius_m": 100}]},
        "vehicles": [route | vehicle],
    }
    assert cause in shoal("check", shoal.write_scenario(scenario), status=2).stderr


def test_a_short_route_is_unfinished_during_its_wait(shoal):
    waypoints = [
        {"north_m": -20, "east_m": 0, "wait_s": 300},
        {"north_m": 0, "east_m": 25},
    ]
    run, _ = run_scenario(shoal, {"duration_s": 300, "vehicles": [{"waypoints": waypoints}]})
    assert get_event_times_s(run, "route_end") == []
    assert run.summary["outcome"] == "timeout"
