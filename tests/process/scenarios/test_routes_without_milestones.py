"""A user's controller that reports no milestone meets its goal only by following its route."""

import json

import pytest
from controllers import make_python_command

# Steers through the [north_m, east_m, wait_s] entries of its first argument, and then stops. Its
# second argument is the speed during a wait, at which it circles the waypoint.
CONTROLLER = """
import json, math, sys
import shoal

class Controller(shoal.Behaviour):
    waypoints, hold_speed_mps, departure_s = json.loads(sys.argv[1]), float(sys.argv[2]), None

    def decide(self, observation, command):
        command.wake_s = observation.time_s + 1
        command.speed_mps = 0
        if not self.waypoints:
            return
        north_m, east_m, wait_s = self.waypoints[0]
        north_m -= observation.navigation.north_m
        east_m -= observation.navigation.east_m
        if self.departure_s is None and math.hypot(north_m, east_m) < 3:
            self.departure_s = observation.time_s + wait_s
        command.speed_mps = 1.5 if self.departure_s is None else self.hold_speed_mps
        command.heading_deg = math.degrees(math.atan2(east_m, north_m)) % 360
        command.depth_m = 10
        if self.departure_s is not None and observation.time_s >= self.departure_s:
            self.waypoints, self.departure_s = self.waypoints[1:], None

shoal.main(Controller, [])
"""
LONG_ROUTE = [[200, 0, 90], [400, 0, 0]]
SHORT_ROUTE = [[40, 0, 200], [90, 0, 0]]


def run_controller(shoal, route, steered_route, hold_speed_mps=0, **settings):
    script = shoal.directory / shoal.write_scenario(CONTROLLER, "controller.py")
    vehicle = {
        "id": "a",
        "behaviour": "waypoints",
        "start": {"depth_m": 10, "heading_deg": 0},
        "navigation": {"grade": "accurate"},
        "waypoints": [dict(zip(("north_m", "east_m", "wait_s"), w, strict=True)) for w in route],
        "command": make_python_command(script, json.dumps(steered_route), str(hold_speed_mps)),
    }
    scenario = {"duration_s": 600, "goal": {"waypoint_depth_error_m": 50}, "vehicles": [vehicle]}
    path = shoal.write_scenario(scenario)
    return shoal.run(path, "--allow-code", "--in-process", settings=settings).summary


@pytest.mark.parametrize("distance_m, current_mps", [(5, 0), (40, 0), (40, 0.2)])
def test_vehicle_that_never_moves_does_not_meet_its_goal(shoal, distance_m, current_mps):
    ocean = {"current": {"east_mps": current_mps}}
    summary = run_controller(shoal, [[distance_m, 0, 0]], [], ocean=ocean)
    assert (summary["outcome"], summary["goal_met"]) == ("timeout", False)


def test_vehicle_that_moves_away_does_not_meet_its_goal(shoal):
    assert not run_controller(shoal, [[-40, 0, 0]], [[100, 0, 0]])["goal_met"]


@pytest.mark.parametrize("route", [LONG_ROUTE, SHORT_ROUTE])
def test_vehicle_that_skips_a_wait_does_not_meet_its_goal(shoal, route):
    summary = run_controller(shoal, route, [[north_m, east_m, 0] for north_m, east_m, _ in route])
    assert not summary["goal_met"]
    assert f"at waypoint 1 of 2, whose wait_s is {route[0][2]}" in summary["reason"]


@pytest.mark.parametrize("hold_speed_mps", [0, 1.5])
@pytest.mark.parametrize("route", [LONG_ROUTE, SHORT_ROUTE, [[40, 0, 0]], [[100, 0, 120]]])
def test_vehicle_that_follows_its_route_meets_its_goal(shoal, route, hold_speed_mps):
    assert run_controller(shoal, route, route, hold_speed_mps)["outcome"] == "success"
