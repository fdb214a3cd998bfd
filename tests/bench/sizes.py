"""Measures the time and peak memory of commands at a typical input size and at ten times that."""

import tempfile
from statistics import median

import netCDF4
import numpy as np
from measurement import format_number, measure_command


def measure_median_cost(*arguments):
    rounds = [measure_command(*arguments)]
    if rounds[0][0] < 8:
        rounds += [measure_command(*arguments) for _ in range(4)]
    return [median(column) for column in zip(*rounds, strict=True)]


def report_costs(label, *commands):
    costs = [measure_median_cost(*command) for command in commands]
    text = "   ".join(
        f"{format_number(seconds):>7} s {megabytes:>5.0f} MB" for seconds, megabytes in costs
    )
    growth = f"   {costs[1][0] / costs[0][0]:.1f} x the time" if len(costs) == 2 else ""
    print(f"{label:<56}{text}{growth}", flush=True)


def make_run_arguments(scenario, output_name, *settings):
    flags = [f"--set={setting}" for setting in settings]
    return "run", scenario, "--in-process", "--force", f"--out={directory}/{output_name}", *flags


def write_global_bathymetry(row_count):
    """Writes a global bathymetry file with a uniform depth of 50 m, and returns its path."""
    with netCDF4.Dataset(path := f"{directory}/{row_count}.nc", "w") as file:
        for name, count, span, units in (
            ("lat", row_count, 90, "north"),
            ("lon", 2 * row_count, 180, "east"),
        ):
            file.createDimension(name, count)
            file.createVariable(name, "f8", (name,)).units = f"degrees_{units}"
            file[name][:] = ((np.arange(count) + 0.5) * 2 / count - 1) * span
        file.createVariable("elevation", "i2", ("lat", "lon"), fill_value=False)
        for row in range(row_count):
            file["elevation"][row] = -50
    return path


with tempfile.TemporaryDirectory() as directory:
    report_costs("shoal --version", ["--version"])
    report_costs("check mission", ["check", "mission"])
    report_costs(
        "start a mission's processes",
        ["run", "mission", "--force", f"--out={directory}/a", "--set=duration_s=0"],
    )
    obstacle_template = "obstacles.random={{count: {}, min_radius_m: {}, max_radius_m: {}}}"
    obstacle_settings = [
        obstacle_template.format(200, 150, 600),
        obstacle_template.format(2000, 50, 200),
    ]
    report_costs(
        "plan among 200, 2,000 obstacles",
        *(
            make_run_arguments("mission", "a", setting, "duration_s=0")
            for setting in obstacle_settings
        ),
    )
    report_costs(
        "mission of 64 vehicles", make_run_arguments("mission", "a", "vehicles.0.count=64")
    )
    fleet_settings = [f"vehicles.0.count={count}" for count in (1000, 10000)]
    report_costs(
        "patrol, 120 s: 1,000, 10,000 vehicles",
        *(
            make_run_arguments("patrol", "a", setting, "duration_s=120")
            for setting in fleet_settings
        ),
    )
    broadcast_settings = (
        "duration_s=120",
        "mac={kind: aloha, backoff_s: 60}",
        "patrol.report_every_s=60",
        "vehicles.0.spacing_m=1000",
    )
    report_costs(
        "the same with one broadcast per vehicle per minute",
        *(
            make_run_arguments("patrol", "a", setting, *broadcast_settings)
            for setting in fleet_settings
        ),
    )
    duration_settings = {"short": "duration_s=60480", "week": "duration_s=604800"}
    report_costs(
        "patrol: 17 hours, a week",
        *(
            make_run_arguments("patrol", output_name, setting, "vehicles.0.battery.capacity_wh=0")
            for output_name, setting in duration_settings.items()
        ),
    )
    for subcommand in ["export"], ["report"], ["replay"], ["run", "--in-process", "--resume"]:
        report_costs(
            f"{subcommand[-1]} of those recordings",
            *([*subcommand, f"{directory}/{output_name}"] for output_name in duration_settings),
        )
    ocean_settings = [
        f"ocean={{origin: {{lat_deg: 0, lon_deg: 0}}, bathymetry: {{file: {path}}}}}"
        for path in map(write_global_bathymetry, (5000, 16000))
    ]
    report_costs(
        "a 0.1 GB, a 1 GB ocean file",
        *(
            make_run_arguments("patrol", "a", setting, "duration_s=60")
            for setting in ocean_settings
        ),
    )
