"""Requirements, goals and reasons: a run is a `success` only if nothing went wrong."""

import re

import pytest
import yaml
from harness import ROOT

CASES = ROOT / "tests/fixtures/cases"
HEAD_ON = CASES / "head-on.yaml"
ROUTE = {"id": "a", "behaviour": "waypoints", "waypoints": [{"north_m": 200, "east_m": 0}]}
SQUARE = [{"north_m": n, "east_m": e} for n, e in ((0, 0), (0, 100), (100, 100), (100, 0))]
SURVEY = {"duration_s": 3000, "survey": {"polygon": SQUARE}}


def run_scenario(shoal, scenario, **settings):
    if isinstance(scenario, dict):
        scenario = shoal.write_scenario(scenario)
    return shoal.run(scenario, "--in-process", settings=settings)


def get_verdict(summary):
    return summary["outcome"], summary["goal_met"], summary.get("reason_category")


def make_kill(vehicle_id, at_s):
    return [{"kind": "kill", "vehicles": [vehicle_id], "at_s": at_s}]


def test_collision_fails_a_run_that_meets_its_goal(shoal):
    run = run_scenario(shoal, HEAD_ON)
    summary = run.summary
    assert get_verdict(summary) == ("failed", True, "collisions")
    events = run.read_table("events")
    (collision,) = (event for event in events if event["kind"] == "collision")
    assert summary["reason"] == (
        f"a collided with b at {collision['t_s']} s: collisions is 1, above the required max of 0"
    )
    assert summary["reason"] in shoal.jobs[0].stdout
    assert summary["sim_time_s"] == 600
    assert (events[-1]["kind"], events[-1]["detail"]) == ("end", "failed")
    assert [metrics["collisions"] for metrics in summary["vehicles"].values()] == [1, 1]


@pytest.mark.parametrize("bounds", [None, {"max": 1}, {"max": None}, {"min": 1}])
def test_replaced_default_survives_the_stored_scenario(shoal, bounds):
    run = run_scenario(shoal, HEAD_ON, require={"collisions": bounds})
    assert get_verdict(run.summary) == ("success", True, None) and "reason" not in run.summary
    assert run_scenario(shoal, run.directory / "scenario.yaml").summary["outcome"] == "success"


def test_default_survives_the_stored_scenario(shoal):
    stored_scenario = run_scenario(shoal, HEAD_ON).directory / "scenario.yaml"
    assert run_scenario(shoal, stored_scenario).summary["outcome"] == "failed"


def test_empty_battery_fails_a_run_without_a_goal(shoal):
    vehicles = [{"id": "a"}, {"id": "b", "start": {"east_m": 99}, "battery": {"capacity_wh": 0.1}}]
    summary = run_scenario(shoal, {"duration_s": 100, "vehicles": vehicles}).summary
    assert get_verdict(summary) == ("failed", True, "empty_batteries")
    assert re.match(r"b had an empty battery at \d+ s", summary["reason"])
    assert [metrics["empty_batteries"] for metrics in summary["vehicles"].values()] == [0, 1]
    total_wh = sum(metrics["energy_wh"] for metrics in summary["vehicles"].values())
    assert total_wh == pytest.approx(summary["metrics"]["energy_wh"])


def test_grounding_fails_unless_the_vehicle_was_killed(shoal):
    coastal = yaml.safe_load((ROOT / "configs/coastal.yaml").read_text())
    ocean = {
        "origin": coastal["ocean"]["origin"],
        "bathymetry": {"file": str(ROOT / "configs/coastal.nc")},
        "current": {"east_mps": 2},
    }
    vehicle = {"id": "a", "model": "buoy", "start": {"north_m": -1000, "east_m": -1500}}
    scenario = {"duration_s": 2500, "step_s": 1, "ocean": ocean, "area": coastal["area"]}
    scenario["vehicles"] = [vehicle | {"model": "drifter"}]
    summary = run_scenario(shoal, scenario).summary
    assert get_verdict(summary) == ("failed", True, "groundings")
    assert summary["reason"].startswith("a ran aground at ")
    killed = run_scenario(shoal, scenario, faults=make_kill("a", 1))
    assert killed.summary["outcome"] == "success"


def test_requirement_names_the_vehicle_value_and_bound(shoal):
    scenario = {"duration_s": 300, "vehicles": [{"id": "idle", "start": {"east_m": 99}}, ROUTE]}
    summary = run_scenario(shoal, scenario, require={"battery_used": {"max": 1e-6}}).summary
    assert get_verdict(summary) == ("failed", True, "battery_used")
    assert summary["reason"].startswith("a had the highest value")
    used_fraction = summary["metrics"]["battery_used"]
    assert summary["reason"].endswith(f"is {used_fraction:.6g}, above the required max of 1e-06")


def test_earliest_violation_gives_the_category(shoal):
    require = {"energy_wh": {"max": 0}, "min_separation_m": {"min": 50}}
    summary = run_scenario(shoal, HEAD_ON, require=require).summary
    assert summary["reason_category"] == "collisions"
    assert re.findall(r"(\w+) is ", summary["reason"]) == [
        "collisions",
        "min_separation_m",
        "energy_wh",
    ]


def test_requirement_on_an_absent_metric_fails(shoal):
    summary = run_scenario(shoal, {"duration_s": 1}, require={"coverage": {"min": 0}}).summary
    assert get_verdict(summary) == ("failed", True, "coverage")


@pytest.mark.parametrize(
    "setting, message",
    [
        ("require.min_altitud_m.min=2", "`min_altitude_m`"),
        ("require.colisions=null", "`collisions`"),
        ("require.coverage.minimum=1", "`min`"),
        ("require.coverage={min: 1, max: 0}", "require.coverage.max: expected at least min"),
        ("require.coverage=1", "expected a map"),
        ("require=[coverage]", "expected a map"),
    ],
)
def test_invalid_requirement_is_rejected(shoal, setting, message):
    assert message in shoal("check", HEAD_ON, "--set", setting, status=2).stderr


def test_unfinished_route_is_a_timeout(shoal):
    summary = run_scenario(shoal, CASES / "unfinished-route.yaml").summary
    assert get_verdict(summary) == ("timeout", False, "unfinished_route")
    assert summary["vehicles"]["a"]["route_completion"] == 0


def test_route_is_unfinished_just_before_its_last_waypoint(shoal):
    summary = run_scenario(shoal, {"duration_s": 300, "vehicles": [ROUTE]}).summary
    assert get_verdict(summary) == ("success", True, None)
    duration_s = summary["metrics"]["time_to_route_end_s"] - 5
    summary = run_scenario(shoal, {"duration_s": duration_s, "vehicles": [ROUTE]}).summary
    assert summary["outcome"] == "timeout"


def test_route_is_evaluated_on_the_true_track(shoal):
    vehicle = ROUTE | {"navigation": {"grade": "compass"}}
    scenario = {"duration_s": 300, "ocean": {"current": {"east_mps": 0.7}}, "vehicles": [vehicle]}
    run = run_scenario(shoal, scenario)
    assert "route_end" in {event["kind"] for event in run.read_table("events")}
    assert get_verdict(run.summary) == ("failed", False, "missed_waypoint")
    summary = run_scenario(shoal, scenario, goal={"waypoint_radius_m": 150}).summary
    assert summary["outcome"] == "success"


@pytest.mark.parametrize("laps, outcome", [(0, "success"), (2, "success"), (20, "timeout")])
def test_laps_of_a_group(shoal, laps, outcome):
    group = ROUTE | {"count": 2, "layout": "line", "spacing_m": 400, "waypoints": SQUARE[::-1]}
    scenario = {"duration_s": 900, "vehicles": [group | {"route": {"laps": laps}}]}
    assert run_scenario(shoal, scenario).summary["outcome"] == outcome


def test_kill_leaves_a_route_unfinished_only_before_its_end(shoal):
    scenario = {"duration_s": 300, "vehicles": [ROUTE]}
    summary = run_scenario(shoal, scenario, faults=make_kill("a", 20)).summary
    assert get_verdict(summary) == ("failed", False, "unfinished_route")
    assert summary["reason"].startswith("a was killed at 20 s")
    assert run_scenario(shoal, scenario, faults=make_kill("a", 280)).summary["outcome"] == "success"


def test_survey_and_route_are_goals_together(shoal):
    surveyor = {"id": "s", "behaviour": "survey"}
    survey_end_s = run_scenario(shoal, SURVEY | {"vehicles": [surveyor]}).summary["sim_time_s"]
    route = ROUTE | {"start": {"east_m": -500}, "waypoints": [{"north_m": 2000, "east_m": -500}]}
    scenario = SURVEY | {"vehicles": [surveyor, route]}
    summary = run_scenario(shoal, scenario).summary
    assert summary["outcome"] == "success"
    assert survey_end_s < summary["metrics"]["time_to_route_end_s"] == summary["sim_time_s"]
    summary = run_scenario(shoal, scenario, duration_s=survey_end_s + 10).summary
    assert get_verdict(summary) == ("timeout", False, "unfinished_route")
    summary = run_scenario(shoal, scenario, faults=make_kill("s", 10)).summary
    assert get_verdict(summary) == ("failed", False, "insufficient_coverage")


def test_formation_with_a_killed_leader_fails(shoal):
    summary = run_scenario(shoal, "follow", duration_s=300, faults=make_kill("leader", 5)).summary
    assert get_verdict(summary) == ("failed", False, "unfinished_route")
    assert summary["metrics"]["formation_fitness"] == 0


def test_killed_follower_has_the_worst_fitness(shoal):
    summary = run_scenario(shoal, "follow", faults=make_kill("follower", 35)).summary
    assert summary["outcome"] == "success"
    assert summary["metrics"]["formation_fitness"] == 0
    assert summary["vehicles"]["follower"]["formation_fitness"] == 0


def test_random_route_of_a_formation_is_a_goal(shoal):
    settings = {"follow.route": None, "follow.random_route.legs": 4, "require.collisions": None}
    assert run_scenario(shoal, "follow", **settings).summary["outcome"] == "success"
    assert run_scenario(shoal, "follow", duration_s=60, **settings).summary["outcome"] == "timeout"


def test_capture_timeout_has_a_reason(shoal):
    summary = run_scenario(shoal, "capture", duration_s=60).summary
    assert get_verdict(summary) == ("timeout", False, "target_not_captured")
    closest_m = min(metrics["closest_approach_m"] for metrics in summary["vehicles"].values())
    assert closest_m == summary["metrics"]["closest_approach_m"]
    assert f"the closest approach was {closest_m:.1f} m" in summary["reason"]


@pytest.mark.parametrize(
    "scenario, settings, period_name",
    [
        ("follow", {"step_s": 0.5}, "follow.decide_every_s"),
        ("follow", {"step_s": 1, "follow.decide_every_s": 1}, "formation's leader"),
        ("patrol", {"patrol.decide_every_s": 0.05}, "patrol.decide_every_s"),
        ("capture", {"capture.decide_every_s": 0.05}, "capture.decide_every_s"),
        (HEAD_ON, {"vehicles.0.policy_every_s": 0.05}, "policy_every_s"),
    ],
)
def test_step_above_the_control_period_is_rejected(shoal, scenario, settings, period_name):
    error = shoal("check", scenario, *shoal.format_set_flags(settings), status=2).stderr
    assert "step_s: expected at most the control period" in error and period_name in error


def test_control_period_of_version_1_is_raised_to_the_step(shoal):
    stored = (ROOT / "tests/fixtures/releases/0.1.0/check/follow.yaml").read_text()
    scenario = shoal.write_scenario(stored.replace("\nstep_s: 0.1", "\nstep_s: 0.5"))
    job = shoal("check", scenario)
    assert yaml.safe_load(job.stdout)["follow"]["decide_every_s"] == 0.5
    notice = r"notice: scenario.yaml:\d+: step_s: .*\(follow.decide_every_s\).* raised .* to 0.5 s"
    assert len(re.findall(notice, job.stderr)) == 1
    assert "control period" not in shoal("check", shoal.write_scenario(stored)).stderr
