"""Generates random scenarios from a seed, with routes that often pass close to a hazard."""

import cmath
import math
import random

from harness import ROOT

COAST_PATH = ROOT / "configs" / "coastal.nc"

# Positions are complex numbers, north + east * 1j. These are beside the coast's headland, island,
# bank and shore.
COAST_CENTRES = [-1600 + 800j, 2200 + 250j, 1550 + 900j, -100 - 1500j, 400 + 2000j]


def format_position(position, unit="m"):
    return {f"north_{unit}": round(position.real, 2), f"east_{unit}": round(position.imag, 2)}


def parse_position(mapping):
    return complex(mapping["north_m"], mapping["east_m"])


def draw_vector(rng, min_length, max_length):
    return cmath.rect(rng.uniform(min_length, max_length), rng.uniform(0, math.tau))


def draw_current(rng, centre):
    max_speed_mps = rng.choice([0, 0.2, 0.5, 0.5, 1.0, 3.0 if rng.random() < 0.2 else 0.3])
    velocity = draw_vector(rng, max_speed_mps / 2, max_speed_mps)
    kind = rng.choice(["uniform", "uniform", "layers", "tide", "eddy"])
    if kind == "uniform" or not max_speed_mps:
        return format_position(velocity, "mps")
    if kind == "layers":
        layers = [(0, velocity), (40, draw_vector(rng, 0, max_speed_mps))]
        return {"layers": [{"depth_m": z} | format_position(v, "mps") for z, v in layers]}
    if kind == "tide":
        tide = {"heading_deg": rng.randrange(360), "period_s": rng.choice([3000, 44714])}
        return {"tides": [tide | {"speed_mps": abs(velocity)}]}
    eddy = format_position(centre + draw_vector(rng, 0, 400))
    return {"eddies": [eddy | {"radius_m": 400, "speed_mps": abs(velocity)}]}


def draw_waypoints(rng, start, max_depth_m, scale):
    """Returns a route's keys. `max_depth_m` is None for a model without depth control."""
    waypoints, position = [], start
    for _ in range(rng.randint(1, 4)):
        position += scale * draw_vector(rng, 20, rng.choice([80, 400, 400]))
        waypoint = format_position(position)
        if max_depth_m and rng.random() < 0.5:
            waypoint["depth_m"] = rng.choice([0, *[round(rng.uniform(0, max_depth_m), 1)] * 4])
        if rng.random() < 0.25:
            waypoint["wait_s"] = rng.choice([10, 100, 300])
        if rng.random() < 0.15:
            waypoint["speed_mps"] = rng.choice([0.4, 1.0, 2.0])
        waypoints.append(waypoint)
    route = {}
    if len(waypoints) > 1 and rng.random() < 0.15:
        route["laps"] = 2
    if rng.random() < 0.2:
        route["berth_m"] = rng.choice([5, 30])
    return {"behaviour": "waypoints", "waypoints": waypoints, "route": route}


def draw_script(rng, max_depth_m):
    step = {"at_s": 0, "heading_deg": rng.randrange(360), "speed_mps": rng.choice([0.5, 1.0])}
    if max_depth_m:
        step["depth_m"] = round(rng.uniform(0, 1.3 * max_depth_m), 1)
    return {"script": [step, {"at_s": 400, "speed_mps": 0}]}


def draw_group(rng, index, centre, water_depth_m, behaviour):
    model = rng.choice(["remus100"] * 7 + ["usimmarine"] * 2 + ["interceptor"])
    if behaviour == "survey" and model == "interceptor":
        model = "remus100"
    start = centre + draw_vector(rng, 0, 400)
    launch = {
        "depth_m": round(rng.uniform(1, min(water_depth_m / 2, 20)), 1),
        "heading_deg": rng.randrange(360),
        "speed_mps": rng.choice([0, 1.5]),
    }
    group = {"id": f"g{index}", "model": model, "start": format_position(start) | launch}
    if rng.random() < (0.7 if behaviour == "survey" else 0.25):
        group |= {"count": rng.randint(2, 3), "spacing_m": rng.choice([30, 60, 150])}
    if rng.random() < 0.08:
        group["battery"] = {"capacity_wh": rng.choice([2, 10])}
    max_depth_m = None if model == "usimmarine" else 1.02 * water_depth_m
    if behaviour == "waypoints":
        return group | draw_waypoints(rng, start, max_depth_m, 3 if model == "interceptor" else 1)
    return group | (
        draw_script(rng, max_depth_m) if behaviour == "script" else {"behaviour": "survey"}
    )


def draw_survey(rng, centre, water_depth_m, has_depth_control):
    corner_count = rng.randint(3, 6)
    polygon = [
        format_position(centre + cmath.rect(rng.uniform(120, 260), math.tau * i / corner_count))
        for i in range(corner_count)
    ]
    survey = {
        "polygon": polygon,
        "swath_m": rng.choice([60, 100]),
        "formation": rng.choice(["none", "none", "abreast"]),
        "min_coverage": rng.choice([0.5, 0.9]),
    }
    if has_depth_control and rng.random() < 0.5:
        survey["depth_m"] = round(rng.uniform(0, 0.7 * water_depth_m), 1)
    if rng.random() < 0.3:
        survey["berth_m"] = rng.choice([5, 30])
    return survey


def draw_obstacles(rng, centre, groups):
    """Returns obstacles, most of which are just beside a launch or a waypoint."""
    points = [parse_position(group["start"]) for group in groups]
    points += [parse_position(point) for group in groups for point in group.get("waypoints", [])]
    obstacles = []
    for _ in range(rng.choice([0, 1, 3, 6])):
        radius_m = rng.randint(10, 80)
        position = rng.choice(points) + draw_vector(rng, radius_m + 5, radius_m + 90)
        if rng.random() < 0.3:
            position = centre + draw_vector(rng, 0, 500)
        if all(abs(point - position) > radius_m + 5 for point in points):
            obstacles.append(format_position(position) | {"radius_m": radius_m})
    return obstacles


def generate_scenario(seed):
    rng = random.Random(seed)
    scenario = {"seed": seed, "duration_s": rng.choice([400, 1500, 2500, 2500])}
    if rng.random() < 0.3:
        centre, water_depth_m = rng.choice(COAST_CENTRES), 25
        files = {part: {"file": str(COAST_PATH)} for part in ("bathymetry", "current")}
        scenario["ocean"] = files | {
            "origin": {"lat_deg": 47, "lon_deg": -30},
            "start_time": f"2024-06-01T0{rng.randrange(10)}:00:00Z",
        }
        scenario["area"] = {"south_m": -4000, "north_m": 4000, "west_m": -4000, "east_m": 4000}
    else:
        centre, water_depth_m = 0j, rng.choice([15, 40, 120])
        scenario["ocean"] = {"depth_m": water_depth_m, "current": draw_current(rng, centre)}
    behaviours = [rng.choice(["waypoints"] * 3 + ["survey"])]
    behaviours += rng.choices(["waypoints", "waypoints", "script"], k=rng.choice([0, 0, 1, 2]))
    groups = [draw_group(rng, i, centre, water_depth_m, name) for i, name in enumerate(behaviours)]
    if behaviours[0] == "survey":
        has_depth_control = groups[0]["model"] != "usimmarine"
        scenario["survey"] = draw_survey(rng, centre, water_depth_m, has_depth_control)
    obstacles = draw_obstacles(rng, centre, groups)

    # A key that can have no effect would be rejected.
    if not obstacles and "bathymetry" not in scenario["ocean"]:
        for settings in [scenario.get("survey", {}), *(group.get("route", {}) for group in groups)]:
            settings.pop("berth_m", None)
    return scenario | {"vehicles": groups, "obstacles": {"list": obstacles}}
