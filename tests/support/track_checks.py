"""Checks a run of a scenario from random_scenarios.py against its exported tracks.

The checks use only the scenario, the ocean file and tracks.csv, and none of Shoal's own verdicts.
"""

import collections
import functools
import itertools
import shutil
from dataclasses import dataclass

import netCDF4
import numpy as np
import shapely
from harness import TIMEOUT_S
from random_scenarios import COAST_PATH, generate_scenario, parse_position

COLLISION_M = 10
NORTH_M_PER_DEG, EAST_M_PER_DEG = 111_171.0, 76_056.0

# The documented acceptance distances of a waypoint, plus the navigation noise and the distance
# travelled between two samples of a track.
WAYPOINT_TOLERANCES_M = {"remus100": 15, "usimmarine": 9, "interceptor": 62}
DEPTH_TOLERANCE_M = 2.5


@dataclass
class Track:
    group: dict
    times_s: np.ndarray
    positions: np.ndarray  # north + east * 1j
    depths_m: np.ndarray


def read_tracks(run, scenario):
    """Returns each vehicle's Track by id, in the order of the scenario."""
    samples = collections.defaultdict(list)
    for row in run.read_table("tracks"):
        samples[row["id"]].append([row[key] for key in ("t_s", "north_m", "east_m", "depth_m")])
    groups = {group["id"]: group for group in scenario["vehicles"]}
    tracks = {}
    for name, rows in samples.items():
        times_s, north_m, east_m, depths_m = np.array(rows, dtype=float).T
        tracks[name] = Track(groups[name.split("-")[0]], times_s, north_m + 1j * east_m, depths_m)
    return tracks


@functools.cache
def read_coast():
    with netCDF4.Dataset(COAST_PATH) as file:
        north_m = (np.array(file["lat"][:]) - 47) * NORTH_M_PER_DEG
        east_m = (np.array(file["lon"][:]) + 30) * EAST_M_PER_DEG
        return north_m, east_m, -np.array(file["elevation"][:])


def find_nearest_nodes(axis, coordinates):
    return np.searchsorted((axis[1:] + axis[:-1]) / 2, coordinates)


def get_water_depths_m(scenario, positions):
    """Returns the depth at the nearest node; within the projection's error, the deepest one."""
    if "bathymetry" not in scenario["ocean"]:
        return np.full(len(positions), scenario["ocean"]["depth_m"])
    north_m, east_m, depths_m = read_coast()
    shifted = positions + np.array([[2 + 2j], [2 - 2j], [-2 + 2j], [-2 - 2j]])
    rows = find_nearest_nodes(north_m, shifted.real)
    return depths_m[rows, find_nearest_nodes(east_m, shifted.imag)].max(axis=0)


def find_chart_contacts(scenario, name, track):
    contacts = [
        f"{name} is inside obstacle {index}"
        for index, obstacle in enumerate(scenario["obstacles"]["list"])
        if np.abs(track.positions - parse_position(obstacle)).min() < obstacle["radius_m"]
    ]
    if np.any(track.depths_m >= get_water_depths_m(scenario, track.positions)):
        contacts.append(f"{name} is on the seabed")
    return contacts


def find_collisions(tracks):
    return [
        f"{first_name} collides with {second_name}"
        for (first_name, first), (second_name, second) in itertools.combinations(tracks.items(), 2)
        if np.any(
            (np.abs(first.positions - second.positions) < COLLISION_M)
            & (np.abs(first.depths_m - second.depths_m) < COLLISION_M)
        )
    ]


def find_route_errors(name, track):
    """Checks that the track passes each waypoint in order, and ends at the last one's depth."""
    group = track.group
    launch_offset = track.positions[0] - parse_position(group["start"])
    depth_m, earliest_s = group["start"]["depth_m"], 0
    for index, waypoint in enumerate(group["waypoints"] * group["route"].get("laps", 1)):
        depth_m = waypoint.get("depth_m", depth_m)
        distances_m = np.abs(track.positions - launch_offset - parse_position(waypoint))
        passing_times_s = track.times_s[
            (track.times_s >= earliest_s)
            & (distances_m <= WAYPOINT_TOLERANCES_M[group["model"]])
            & (np.abs(track.depths_m - depth_m) <= DEPTH_TOLERANCE_M)
        ]
        if not len(passing_times_s):
            return [f"{name} does not pass waypoint {index}"]
        earliest_s = passing_times_s[0] + waypoint.get("wait_s", 0)
    if abs(track.depths_m[-1] - depth_m) > DEPTH_TOLERANCE_M:
        return [f"{name} ends at a depth of {track.depths_m[-1]} m, not {depth_m} m"]
    return []


def find_survey_errors(scenario, tracks):
    """Checks an upper bound on the coverage: the water within half a swath of a track."""
    survey = scenario["survey"]
    polygon = shapely.Polygon([(point["north_m"], point["east_m"]) for point in survey["polygon"]])
    south_m, west_m, north_m, east_m = polygon.bounds
    points = np.add.outer(np.arange(south_m, north_m, 8), 1j * np.arange(west_m, east_m, 8)).ravel()
    points = points[shapely.contains_xy(polygon, points.real, points.imag)]
    points = points[get_water_depths_m(scenario, points) > 0]
    for obstacle in scenario["obstacles"]["list"]:
        points = points[np.abs(points - parse_position(obstacle)) > obstacle["radius_m"]]
    is_covered = np.zeros(len(points), dtype=bool)
    for track in tracks.values():
        if track.group.get("behaviour") == "survey":
            distances_m = np.abs(np.subtract.outer(points, track.positions[::4])).min(axis=1)
            is_covered |= distances_m <= survey["swath_m"] / 2 + 1
    if is_covered.mean() < survey["min_coverage"] - 0.05:
        return [f"the survey covers at most {is_covered.mean():.2f}"]
    return []


def find_success_errors(scenario, tracks):
    errors = find_collisions(tracks)
    for name, track in tracks.items():
        errors += find_chart_contacts(scenario, name, track)
        if "waypoints" in track.group:
            errors += find_route_errors(name, track)
    return errors + (find_survey_errors(scenario, tracks) if "survey" in scenario else [])


def find_planning_errors(scenario, tracks, events):
    """Returns the contacts with the chart of the vehicles that have a route and a full battery.

    A grounded vehicle is stopped just short of the shallow cell, so its event counts too.
    """
    errors = []
    for name, track in tracks.items():
        if "behaviour" not in track.group or "battery" in track.group:
            continue
        errors += find_chart_contacts(scenario, name, track)
        errors += [
            f"{name} has the event {event['kind']} {event['detail']} at {event['t_s']} s"
            for event in events
            if event["id"] == name
            and (event["kind"] == "grounded" or event["detail"].startswith("obstacle"))
        ]
    return errors


def check_random_scenario(shoal, seed):
    """Runs the scenario of `seed`. Returns its outcome, or "rejected", and a list of errors."""
    scenario = generate_scenario(seed)
    run = shoal.open_run(f"seed-{seed}")
    path = shoal.write_scenario(scenario, f"seed-{seed}.yaml")
    job = shoal.start("run", path, "--in-process", "--out", run.directory)
    if job.process.wait(TIMEOUT_S) == 2:
        assert "expected" in job.stderr and "unknown key" not in job.stderr, job.stderr
        return "rejected", []
    outcome = run.summary["outcome"]
    job.wait(job.process.returncode if outcome == "failed" else 0)
    tracks = read_tracks(run, scenario)
    errors = find_planning_errors(scenario, tracks, run.read_table("events"))
    if outcome == "success":
        errors += [f"a success, but {error}" for error in find_success_errors(scenario, tracks)]
    if not errors:
        shutil.rmtree(run.directory)
    return outcome, [f"seed {seed}: {error}" for error in errors]


def assert_outcomes_match_tracks(shoal, seeds):
    """Checks every seed, and that each kind of outcome is frequent enough to be exercised."""
    results = [check_random_scenario(shoal, seed) for seed in seeds]
    counts = collections.Counter(outcome for outcome, _ in results)
    print(f"outcomes of {len(seeds)} scenarios: {dict(counts)}")
    assert [error for _, errors in results for error in errors] == []
    assert 0 < counts["rejected"] <= 0.35 * len(seeds)
    assert counts["success"] >= 0.25 * len(seeds)
    assert counts["failed"] >= 0.05 * len(seeds)
    assert counts["timeout"] >= 0.05 * len(seeds)
