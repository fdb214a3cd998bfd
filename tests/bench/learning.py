"""Compares the trainer's update rate with other frameworks, and times complete training runs."""

import sys
import tempfile

from measurement import (
    BENCH_DIRECTORY,
    BUILD,
    make_command_benchmark,
    measure_command,
    report_benchmark,
)

shoal_benchmark = BUILD / "bench/learning"
peer_command = (sys.executable, BENCH_DIRECTORY / "peers.py")
for hidden_size in 64, 256:
    label = f"DDPG, batch 256, two layers of {hidden_size}: updates per second"
    peers = {
        "JAX": make_command_benchmark(*peer_command, "jax", hidden_size),
        "SB3": make_command_benchmark(*peer_command, "sb3", hidden_size),
    }
    report_benchmark(
        label,
        make_command_benchmark(shoal_benchmark, "ddpg", hidden_size),
        3,
        limit=make_command_benchmark(shoal_benchmark, "limit", hidden_size),
        **peers,
    )
label = "LSTM, window 10, 32 units, batch 128: samples per second"
report_benchmark(
    label,
    make_command_benchmark(shoal_benchmark, "lstm"),
    3,
    PyTorch=make_command_benchmark(*peer_command, "torch"),
)

with tempfile.TemporaryDirectory() as directory:
    for method, scenario in ("ddpg", "capture"), ("ddpg", "surround"), ("aeeo", "follow"):
        seconds, _ = measure_command(
            "train", method, scenario, f"--out={directory}/{scenario}.model"
        )
        report_benchmark(
            f"training {scenario} from scratch: seconds", lambda seconds=seconds: seconds, 1
        )
