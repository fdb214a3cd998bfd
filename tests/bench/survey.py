"""Measures survey speed, and how planning time scales with fleet and polygon size."""

import json
import tempfile

from measurement import make_run_benchmark, measure_command, report_benchmark

REPEAT_COUNT = 5


def make_planning_benchmark(vehicle_count, side_m):
    corners = [(0, 0), (side_m, 0), (side_m, side_m), (0, side_m)]
    polygon = json.dumps([{"north_m": north, "east_m": east} for north, east in corners])
    settings = [
        f"vehicles.0.count={vehicle_count}",
        "vehicles.0.start.north_m=-4000",
        f"survey.polygon={polygon}",
        "duration_s=0",
    ]

    def measure():
        with tempfile.TemporaryDirectory() as directory:
            flags = [f"--set={setting}" for setting in settings]
            return measure_command("run", "survey", "--in-process", f"--out={directory}", *flags)[0]

    return measure


unrecorded_flags = "--in-process", "--set=record.enabled=false"
report_benchmark(
    "survey.yaml in one process, x real time",
    make_run_benchmark("survey", "sim_time_s", *unrecorded_flags),
    REPEAT_COUNT,
)
report_benchmark(
    "survey.yaml across processes, x real time",
    make_run_benchmark("survey", "sim_time_s"),
    REPEAT_COUNT,
)
for vehicle_count, side_m in (10, 3000), (100, 10000), (1000, 100000):
    report_benchmark(
        f"plan {vehicle_count} vehicles over {side_m // 1000} km square, s",
        make_planning_benchmark(vehicle_count, side_m),
        1,
    )
