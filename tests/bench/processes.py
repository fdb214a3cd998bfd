"""Multi-process benchmarks: barrier throughput, 1,000 agents, and the cost of network latency."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measurement import (
    BENCH_DIRECTORY,
    BUILD,
    SHOAL,
    make_command_benchmark,
    make_run_benchmark,
    report_benchmark,
)

QUIET = {"stdout": subprocess.DEVNULL}


def format_fleet_flags(vehicle_count, duration_s):
    return f"--set=vehicles.0.count={vehicle_count}", f"--set=duration_s={duration_s}"


def benchmark_barriers(directory):
    for vehicle_count, duration_s, every_s in (16, 600, 0.25), (100, 120, 0.25), (1000, 60, 1):
        flags = (
            *format_fleet_flags(vehicle_count, duration_s),
            f"--set=patrol.decide_every_s={every_s}",
        )
        bare_barrier = make_command_benchmark(
            BUILD / "bench/barrier", f"ipc://{directory}/bare", vehicle_count, duration_s / every_s
        )
        label = f"patrol, {vehicle_count} processes: decisions per second"
        report_benchmark(
            label,
            make_run_benchmark("patrol", "decisions", *flags),
            7 if vehicle_count < 1000 else 3,
            barrier=bare_barrier,
        )
    report_benchmark(
        "patrol, 1000 processes: times real time",
        make_run_benchmark("patrol", "sim_time_s", *flags),
        3,
    )
    report_benchmark(
        "patrol, 16 processes: times real time", make_run_benchmark("patrol", "sim_time_s"), 5
    )


def wait_until_paused(output_directory):
    while True:
        result = subprocess.run(
            [SHOAL, "ctl", "--run", output_directory, "status"], capture_output=True
        )
        if not result.returncode and json.loads(result.stdout)["state"] == "paused":
            return json.loads(result.stdout)
        time.sleep(0.05)


def read_private_memory_mb(pid):
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Private")) * 1024 / 1e6


def benchmark_1000_agents(directory):
    output_directory = f"{directory}/thousand"
    start = time.perf_counter()
    command = (
        SHOAL,
        "run",
        "patrol",
        *format_fleet_flags(1000, 10),
        "--paused",
        "--out",
        output_directory,
    )
    with subprocess.Popen(command, **QUIET):
        wait_until_paused(output_directory)
        joined_s = time.perf_counter() - start
        subprocess.run([SHOAL, "ctl", "--run", output_directory, "step", "50"], **QUIET)
        agents = [
            participant
            for participant in wait_until_paused(output_directory)["participants"]
            if participant["role"] == "agent"
        ]
        memory_mb = median(read_private_memory_mb(participant["pid"]) for participant in agents)
        subprocess.run([SHOAL, "ctl", "--run", output_directory, "resume"], **QUIET)
    report_benchmark("patrol, 1000 processes: seconds until all have joined", lambda: joined_s, 1)
    report_benchmark("patrol, 1000 processes: private MB per agent", lambda: memory_mb, 1)


def measure_with_latency(directory, round_trip_ms):
    """Returns the real-time factor of a 1000 s mission with `round_trip_ms` to each agent."""
    world_endpoint = "tcp://127.0.0.1:45550"
    proxy_endpoint = "tcp://127.0.0.1:45551"
    output_directory = f"{directory}/far"
    proxy_arguments = (
        BENCH_DIRECTORY.parent / "support/cluster/delay_proxy.py",
        "127.0.0.1",
        "45550",
        str(round_trip_ms),
        "45551",
    )
    commands = [
        (
            "world",
            "mission",
            *format_fleet_flags(4, 1000),
            "--listen",
            world_endpoint,
            "--out",
            output_directory,
            "--force",
        ),
        ("coordinator", "--connect", world_endpoint),
        ("agent", "--count=4", "--connect", proxy_endpoint if round_trip_ms else world_endpoint),
    ]
    with subprocess.Popen([sys.executable, *proxy_arguments]) as proxy:
        for job in [subprocess.Popen([SHOAL, *command], **QUIET) for command in commands]:
            job.wait()
        proxy.kill()
    return 1000 / json.loads(Path(output_directory, "summary.json").read_text())["wall_time_s"]


with tempfile.TemporaryDirectory(dir="/tmp") as directory:
    benchmark_barriers(directory)
    benchmark_1000_agents(directory)
    report_benchmark(
        "mission across processes: times real time", make_run_benchmark("mission", "sim_time_s"), 5
    )
    for round_trip_ms in 0, 1, 10, 50:
        label = f"mission over TCP, a round trip of {round_trip_ms} ms: times real time"
        report_benchmark(
            label,
            lambda round_trip_ms=round_trip_ms: measure_with_latency(directory, round_trip_ms),
            1,
        )
