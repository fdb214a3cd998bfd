"""A formation leader's route is clear of the chart, or is rejected with the cause."""

import pytest
import yaml
from harness import ROOT

STRAIGHT = [{"north_m": 100, "east_m": 0}]
CORNER = [{"north_m": 60, "east_m": 0}, {"north_m": 60, "east_m": 100}]


def make_settings(route, north_m, east_m, radius_m=3):
    return {
        "follow.route": route,
        "vehicles.0.start.heading_deg": 0,
        "vehicles.1.start.heading_deg": 0,
        "obstacles.list": [{"north_m": north_m, "east_m": east_m, "radius_m": radius_m}],
    }


def get_rejection(shoal, settings):
    flags = shoal.format_set_flags(settings)
    return shoal("run", "follow", "--in-process", "--out=out", *flags, status=2).stderr


def test_route_through_an_obstacle_is_rejected(shoal):
    error = get_rejection(shoal, make_settings(STRAIGHT, 50, -2))
    assert "follow.route: expected a route that is clear" in error
    assert "but leader would reach an obstacle" in error


def test_station_through_an_obstacle_is_rejected(shoal):
    settings = make_settings(STRAIGHT, 60, 20)
    assert shoal.run("follow", "--in-process", settings=settings).summary["outcome"] == "success"
    settings["vehicles.1.station"] = {"range_m": 20, "bearing_deg": -80}
    error = get_rejection(shoal, settings)
    assert "the station of follower behind leader would reach an obstacle" in error


def test_wide_turn_into_an_obstacle_is_rejected(shoal):
    settings = make_settings(CORNER, 85, 25, radius_m=8)
    assert shoal.run("follow", "--in-process", settings=settings).summary["outcome"] == "success"
    assert "would reach an obstacle" in get_rejection(shoal, settings | {"follow.turn_dps": 2})


def test_current_that_sets_the_leader_onto_an_obstacle_is_rejected(shoal):
    settings = make_settings(STRAIGHT, -30, 75, radius_m=25)
    assert shoal.run("follow", "--in-process", settings=settings).summary["outcome"] == "success"
    error = get_rejection(shoal, settings | {"ocean.current.east_mps": 1.5})
    assert "would reach an obstacle" in error


def test_random_route_through_an_obstacle_is_rejected(shoal):
    error = get_rejection(shoal, make_settings(None, 25, 0) | {"follow.random_route.legs": 3})
    assert "follow.random_route: expected a route that is clear" in error


@pytest.mark.parametrize("east_m, status", [(-1450, 0), (6000, 2)])
def test_route_onto_land_is_rejected(shoal, east_m, status):
    coastal = yaml.safe_load((ROOT / "configs/coastal.yaml").read_text())
    bathymetry = {"file": str(ROOT / "configs/coastal.nc")}
    start = {"north_m": -1000, "east_m": -1500, "depth_m": 2, "heading_deg": 90}
    scenario = {
        "duration_s": 9000 if status else 100,
        "area": coastal["area"],
        "ocean": {"origin": coastal["ocean"]["origin"], "bathymetry": bathymetry},
        "vehicles": [{"id": "a", "model": "usimmarine", "behaviour": "waypoints", "start": start}],
        "follow": {"route": [{"north_m": -1000, "east_m": east_m}]},
    }
    job = shoal("run", shoal.write_scenario(scenario), "--in-process", "--out=out", status=status)
    assert ("a would reach land, shallows" in job.stderr) == bool(status)
