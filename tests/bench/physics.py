"""Single-core benchmarks: dynamics at each SIMD width, the channel against ns-3, and a mission."""

import subprocess
from pathlib import Path

from measurement import (
    BENCH_DIRECTORY,
    BUILD,
    make_command_benchmark,
    make_run_benchmark,
    report_benchmark,
)

cpu_flags = Path("/proc/cpuinfo").read_text().split()
for vehicle_count in 64, 1024:
    dynamics_command = BUILD / "bench/dynamics", vehicle_count
    for simd_width, name in (4, "avx2"), (8, "avx512f"):
        if name in cpu_flags:
            label = f"6-DOF steps per CPU second, {vehicle_count} vehicles, {name}"
            report_benchmark(
                label,
                make_command_benchmark(*dynamics_command, SHOAL_LANES=str(simd_width)),
                5,
                scalar=make_command_benchmark(*dynamics_command, SHOAL_LANES="1"),
            )

ns3_binary = BUILD / "bench/ns3-aloha"
libraries = [f"-lns3-{name}" for name in ("uan", "core", "network", "mobility")]
subprocess.run(
    ["g++", "-O2", "-std=c++17", BENCH_DIRECTORY / "ns3_aloha.cc", *libraries, "-o", ns3_binary],
    check=True,
)
for node_count in 16, 100, 400:
    label = f"acoustic receptions per CPU second, {node_count} nodes"
    report_benchmark(
        label,
        make_command_benchmark(BUILD / "bench/receptions", node_count),
        5,
        **{"ns-3": make_command_benchmark(ns3_binary, node_count)},
    )

in_process = make_run_benchmark(
    "mission", "sim_time_s", "--in-process", "--set=record.enabled=false"
)
report_benchmark("mission in one process, recording off: times real time", in_process, 9)
