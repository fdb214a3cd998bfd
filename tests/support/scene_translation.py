"""Translates scenarios, and compares the results of a scene with those of its translations."""

import math
import random

import yaml
from harness import ROOT

DISTANCE_M = 100_000
OFFSETS_M = [(DISTANCE_M, 0), (0, -DISTANCE_M), (-0.6 * DISTANCE_M, 0.8 * DISTANCE_M)]
AXIS_BY_KEY = {"north_m": 0, "south_m": 0, "east_m": 1, "west_m": 1}

# A translation changes the rounding of the coordinates, by about 1e-11 m. That changes the digest.
# Unstable manoeuvres amplify it to metres, and then one packet's fate can move a percentile a whole
# traffic period.
IGNORED_COLUMNS = {"digest", "wall_time_s", "latency_p95_s"}
RELATIVE_TOLERANCE = 0.05


def list_builtin_scenes():
    """Returns the built-in scenarios that have no ocean file, by name."""
    texts = {path.stem: path.read_text() for path in sorted((ROOT / "configs").glob("*.yaml"))}
    return {name: yaml.safe_load(text) for name, text in texts.items() if "file:" not in text}


def translate_node(node, offset_m):
    if isinstance(node, list):
        return [translate_node(item, offset_m) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: value + offset_m[AXIS_BY_KEY[key]]
        if key in AXIS_BY_KEY
        else translate_node(value, offset_m)
        for key, value in node.items()
    }


def translate_scene(scene, offset_m):
    """Returns `scene` moved by `offset_m`, including the starts that it leaves at their default."""
    vehicles = [
        group | {"start": {"north_m": 0, "east_m": 0} | group.get("start", {})}
        for group in scene["vehicles"]
    ]
    return translate_node(scene | {"vehicles": vehicles}, offset_m)


def make_square(half_side_m):
    sides = {"south_m": -1, "north_m": 1, "west_m": -1, "east_m": 1}
    return {key: sign * half_side_m for key, sign in sides.items()}


def remove_keys(scene, *keys):
    return {key: value for key, value in scene.items() if key not in keys}


def make_random_scene(seed):
    """Returns a mission, a survey or a route, with currents, a jammer and an obstacle."""
    rng = random.Random(seed)

    def draw_position(radius_m, bearing_rad=None):
        bearing_rad = rng.uniform(0, math.tau) if bearing_rad is None else bearing_rad
        distance_m = radius_m * rng.uniform(0.6, 1)
        return {
            "north_m": distance_m * math.cos(bearing_rad),
            "east_m": distance_m * math.sin(bearing_rad),
        }

    start = draw_position(50) | {"heading_deg": rng.uniform(0, 360), "speed_mps": 1.5}
    fleet = {"count": rng.randint(3, 5), "start": start}
    scene = {
        "duration_s": 3000,
        "ocean": {"current": {"eddies": [draw_position(500) | {"speed_mps": 0.2}]}},
        "faults": [draw_position(2000) | {"kind": "jam", "at_s": 100}],
        "obstacles": {"list": [draw_position(3000) | {"radius_m": 100}]},
    }
    if seed % 3 == 0:
        scene["area"] = make_square(rng.choice([500, 1500, 20000]))
        scene["target"] = draw_position(1000) | {"speed_kn": rng.uniform(2, 8)}
        scene["mission"] = {"first_stage": "capture"}
        fleet |= {"behaviour": "mission", "model": "interceptor", "sonar": {"sector_deg": 360}}
    elif seed % 3 == 1:
        polygon = [draw_position(400, math.tau * i / 5) for i in range(5)]
        scene["survey"] = {"polygon": polygon, "swath_m": 80}
        scene["traffic"] = [{"to": "auv-1", "bytes": 32, "every_s": 60}]
        fleet["behaviour"] = "survey"
    else:
        fleet |= {"behaviour": "waypoints", "waypoints": [draw_position(600) for _ in range(3)]}
        fleet["navigation"] = {"grade": "dvl"}
    return scene | {"vehicles": [fleet]}


def check_translations(shoal, scene, seeds, offsets_m=OFFSETS_M):
    """Asserts that `scene` has the same outcomes and metrics at each of `offsets_m`."""
    cases = [translate_scene(scene, offset_m) for offset_m in [(0, 0), *offsets_m]]
    expected_rows, *translations = (
        shoal.batch(shoal.write_scenario(case), seeds) for case in cases
    )
    for rows in translations:
        for row, expected in zip(rows, expected_rows, strict=True):
            differences = {
                column: (text, expected[column])
                for column, text in row.items()
                if column not in IGNORED_COLUMNS and not are_values_close(text, expected[column])
            }
            assert not differences, f"seed {row['seed']} differs in {differences}"
    return expected_rows


def are_values_close(text, expected_text):
    try:
        return math.isclose(
            float(text), float(expected_text), rel_tol=RELATIVE_TOLERANCE, abs_tol=2e-3
        )
    except ValueError:
        return text == expected_text
